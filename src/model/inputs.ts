/** What a command takes: its parameters and its body, and their values. */
import type { HttpRequest } from "./http.ts";
import type { Schema } from "./schema.ts";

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

/** One way to run a command, as help shows it. */
export interface Example {
  summary: string;
  /** What follows the command's words, as it is typed in a POSIX shell. */
  args: string;
}
