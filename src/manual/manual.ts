import type { ExitCodes } from "../base/errors.ts";
import type { CommandSummary, Module } from "../model/command.ts";

/** The facts about an app that help, skills and docs are written from. It needs no credential and no catalog. */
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
  /** True if a visible generated command may take a body. */
  takesBodies: boolean;
  /** True if the app prints text even into a pipe. */
  prefersText: boolean;
  exitCodes?: ExitCodes;
  /** True if some commands come from a document. */
  generated: boolean;
  /** True if the app calls an API. */
  callsApi: boolean;
  context: string[];
  /** Every first word but those of built-ins. Read-only mode has already been applied. */
  modules: Module[];
  declared: CommandSummary[];
  builtins: string[];
  /** The variables that can hold a credential. Those of one inner list go together. */
  credentials: string[][];
  /** True if a person can log in through a browser. */
  login: boolean;
}

export const sizeOf = (text: string): number => Buffer.byteLength(text);

/** Joins as many of the first items as fit in `bytes`, and returns the number left out. */
export function joinWithin(items: string[], bytes: number, separator: string): { text: string; left: number } {
  const kept: string[] = [];
  let used = 0;
  for (const item of items) {
    used += sizeOf(item + separator);
    if (used > bytes) break;
    kept.push(item);
  }
  return { text: kept.join(separator), left: items.length - kept.length };
}
