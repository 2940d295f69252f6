import { textBefore } from "../base/url.ts";
import type { HttpRequest } from "./http.ts";
import type { Operation } from "./operation.ts";

/** JSON Schema 2020-12, as far as Reins reads it. Documents in older dialects are brought to this form. */
export interface Schema {
  $ref?: string;
  type?: string | string[];
  title?: string;
  description?: string;
  format?: string;
  enum?: unknown[];
  const?: unknown;
  default?: unknown;
  readOnly?: boolean;
  writeOnly?: boolean;
  deprecated?: boolean;
  properties?: Record<string, Schema>;
  patternProperties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  /** The first items, by position. `items` applies to the rest. */
  prefixItems?: Schema[];
  items?: Schema;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  pattern?: string;
  xml?: {
    name?: string;
    prefix?: string;
    namespace?: string;
    attribute?: boolean;
    wrapped?: boolean;
    nodeType?: string;
  };
  subtypes?: Subtypes;
  /** The letter of a short flag, on the schema of a parameter or of a top-level field. */
  "x-reins-short"?: string;
}

/** An OpenAPI discriminator, with every subtype that the document has for it. */
export interface Subtypes {
  /** The field whose value names the subtype. */
  field: string;
  byTag: Record<string, Schema>;
  /** The subtype of a value whose tag is missing or is not listed. */
  fallback?: Schema;
}

/** Finds the schema that a `$ref` names. */
export type Resolve = (ref: string) => Schema | undefined;

export type Effect = "read" | "write" | "destructive";

/** Where a parameter goes: into a request, or (`args`) to the command's own code. */
export type Place = "path" | "query" | "header" | "cookie" | "args";

/** How a value is written into a URL, a header or a form. */
export interface Serialisation {
  style?: string;
  explode?: boolean;
  allowReserved?: boolean;
  /** The value is written as this media type, and not by a style. */
  contentType?: string;
  /** A path value keeps its slashes. */
  spansSegments?: boolean;
  /** The value is the whole query string, and its name is not sent. */
  wholeQuery?: boolean;
  /** Each item of a list in a form is sent as `name[]`. */
  brackets?: boolean;
  /** How the fields of a form or the named parts of a multipart value are written. */
  encoding?: Record<string, Serialisation>;
  /** How the first parts of a multipart array are written, and how the rest are. */
  prefixEncoding?: Serialisation[];
  itemEncoding?: Serialisation;
  /** A part's headers that have one fixed value. */
  headers?: Record<string, string>;
}

export interface Parameter extends Serialisation {
  name: string;
  in: Place;
  schema: Schema;
  required?: boolean;
  description?: string;
  /** Given by position, not by a flag. A positional array takes all remaining words. */
  positional?: boolean;
  /** Comes from the app's context unless its flag is given. */
  context?: boolean;
  /** Comes from the app's credentials unless its flag is given. */
  credential?: boolean;
}

export interface Content extends Pick<Serialisation, "encoding" | "prefixEncoding" | "itemEncoding"> {
  mediaType: string;
  schema: Schema;
}

export interface Body {
  required?: boolean;
  /** The media types on offer, the preferred one first. */
  content: [Content, ...Content[]];
  /** The body is one document from `--input`, `--input-file` or stdin, and its fields have no flags. */
  document?: boolean;
}

/** A command's input, typed by its schemas. */
export interface Args {
  params: Map<Parameter, unknown>;
  /** The body's value. A field that is a file holds an `Upload`. */
  body?: unknown;
  /** The body as it was given, where it can be sent untouched. */
  raw?: HttpRequest["body"];
  /** The media type chosen for the body. */
  content?: Content;
}

/** Parameter values by name. */
export const namedValues = ({ params }: Args): Record<string, unknown> =>
  Object.fromEntries([...params].map(([{ name }, value]) => [name, value]));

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

/** One way to run a command, as help shows it. */
export interface Example {
  summary: string;
  /** What follows the command's words, as it is typed in a POSIX shell. */
  args: string;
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
