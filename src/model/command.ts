import { textBefore } from "../base/url.ts";
import type { Effect } from "./effects.ts";
import type { Body, Example, Parameter } from "./inputs.ts";
import type { Operation } from "./operation.ts";
import type { Resolve, Schema } from "./schema.ts";

/** A command as lists and search results show it. */
export interface CommandSummary {
  /** Its words, joined by spaces. */
  name: string;
  summary: string;
  /** Absent for a declared command with no policy: only its requests will tell. */
  effect?: Effect;
  method?: string;
  path?: string;
  detailPath?: string;
}

/** The commands that share a first word. */
export interface Module {
  name: string;
  description?: string;
  commands: number;
  /** How many of them read-only mode keeps. */
  reads: number;
}

/** All that can be said about a command without running it, wherever it came from. */
export interface CommandInfo {
  name: string;
  summary: string;
  description?: string;
  effect?: Effect;
  /** Needs `--yes`. */
  confirm?: boolean;
  /** A declared command that leads a search among hits that are about equally good. An operation has its own field. */
  featured?: boolean;
  parameters: Parameter[];
  body?: Body;
  returns?: Schema;
  /** The fields of tables and of brief output, as dotted paths, where an author has chosen them. */
  columns?: string[];
  examples?: Example[];
  /** The API operation that it sends, if it is one. */
  operation?: Operation;
  /** The same command with one more argument, where a list and its detail are merged. */
  detail?: CommandInfo;
  resolve: Resolve;
}

/** True for a command that read-only mode hides. */
export const writes = ({ effect }: { effect?: Effect }): boolean => effect === "write" || effect === "destructive";

export const moduleOf = (name: string): string => textBefore(name, " ");

/** A command's module as a catalog names it: the first word, or under the mount the first two. */
export const catalogModuleOf = (name: string, mount: string | undefined): string =>
  moduleOf(name) === mount ? name.split(" ", 2).join(" ") : moduleOf(name);

/** A module's own word, without the mount. */
export const lastWord = (name: string): string => name.slice(name.lastIndexOf(" ") + 1);

/** Reads one value of a catalog, or of an index built in memory. */
export type Lookup = (key: string) => Uint8Array | undefined;

/** Built-ins whose word is not reserved: an app's own module or command of the same name keeps it. */
export const YIELDING_BUILTINS = ["run-script", "import"];
