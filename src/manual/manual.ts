import type { ExitCodes } from "../base/errors.ts";
import type { CommandSummary, Module } from "../model/command.ts";

/** What the manual's pages know of an app. It needs no credential, and can do without a catalog. */
export interface Manual {
  name: string;
  /** What the user types to run it. */
  bin: string;
  description: string;
  /** What its document says about the API. */
  about?: string;
  version?: string;
  envPrefix: string;
  envelope: boolean;
  readOnly: boolean;
  /** The variable that turns read-only mode on. */
  readOnlyVariable: string;
  /** What needs `--yes`: every destructive call, only the declared commands that ask for it, or nothing. */
  confirms: "destructive" | "declared" | "none";
  /** Some of the generated commands that it shows may take a body. */
  takesBodies: boolean;
  /** It prints text even into a pipe. */
  prefersText: boolean;
  exitCodes?: ExitCodes;
  /** Some commands come from a document. */
  generated: boolean;
  /** It calls an API at all. */
  callsApi: boolean;
  context: string[];
  /** Every first word but those of built-ins. Read-only mode has already been applied. */
  modules: Module[];
  declared: CommandSummary[];
  builtins: string[];
  /** The variables that can hold a credential. Those of one inner list go together. */
  credentials: string[][];
  /** A person can log in through a browser. */
  login: boolean;
}

export const sizeOf = (text: string): number => Buffer.byteLength(text);

/** As many of the items as fit in `bytes`, and the number left out. */
export function fitting(items: string[], bytes: number, separator: string): { text: string; left: number } {
  let used = 0;
  const kept = items.filter((item) => (used += sizeOf(item + separator)) <= bytes);
  return { text: kept.join(separator), left: items.length - kept.length };
}
