import type { ExitCodes } from "../base/errors.ts";
import type { CommandInfo, CommandSummary, Module } from "../model/command.ts";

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
  /** The word that generated commands stand under, if there is one. */
  mount?: string;
  /** Every module, with those under the mount. Read-only mode has already been applied to these four lists. */
  modules: Module[];
  /** Every first word but those of built-ins. */
  firstWords: Module[];
  /** The commands that an author has declared, or named with `x-reins-name`. */
  featured: CommandInfo[];
  aliases: CommandSummary[];
  builtins: string[];
  /** The variables that can hold a credential. Those of one inner list go together. */
  credentials: string[][];
  /** True if a person can log in through a browser. */
  login: boolean;
}

/** What is typed before a generated command's module. */
export const beforeModule = ({ bin, mount }: Manual): string => (mount ? `${bin} ${mount}` : bin);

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

/** An app's own command may have taken the word `call`, and then it takes no method and path either. */
export const takesPaths = ({ generated, builtins }: Manual): boolean => generated && builtins.includes("call");
