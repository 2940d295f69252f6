import type { Format } from "../model/global-flags.ts";
import type { Notice } from "../model/notice.ts";
import type { BriefSubject } from "./brief-fields.ts";

/** How one result is to be printed. */
export interface Style {
  format: Exclude<Format, "auto" | "brief">;
  /** Only the brief fields are kept. */
  isBrief?: boolean;
  /** What the brief fields, and the columns of a table, are chosen by. */
  subject?: BriefSubject;
  /** The app's name, where the result is wrapped. */
  envelope?: string;
  /** Goes into the envelope's `meta`. */
  notice?(): Notice | undefined;
  terminal: boolean;
  columns?: number;
  colour: boolean;
  /** JSON was asked for, so that even jq's strings are quoted. */
  json?: boolean;
  pick?: string[];
  jq?: string;
  /** When `--max-time` runs out, as `Date.now()` gives it. */
  deadline?: number;
  /** Stops `--jq`. */
  signal?: AbortSignal;
  humanFormat?(data: unknown): string;
}

/** A result that is ready to be written. */
export interface Rendered {
  chunks: Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;
  /** `lines` is one JSON value a line. */
  kind: "json" | "lines" | "text" | "bytes";
  contentType: string;
  /** It is in an envelope, which says for itself what it lacks. */
  wrapped?: boolean;
}

export const unshaped = (style: Style): Style => ({
  ...style,
  isBrief: false,
  pick: undefined,
  jq: undefined,
  humanFormat: undefined,
});

export const paint = (text: string, code: number, { colour }: Pick<Style, "colour">): string =>
  colour ? `\x1b[${code}m${text}\x1b[0m` : text;

export const BOLD = 1;
export const DIM = 2;
export const RED = 31;
export const GREEN = 32;
export const YELLOW = 33;
