import type { ReinsError } from "../base/errors.ts";
import type { Reply } from "./http.ts";

/** Whether a list is whole, and how to go on if it is not. */
export interface Pagination {
  complete: boolean;
  /** The command that continues the list. */
  next?: string;
  /** The cursor of the next page. */
  next_token?: string;
  /** The page may be the last: the server did not say. */
  unknown?: true;
  /** The number of items that the server says the list has. */
  total?: number;
  /** Why Reins is unsure, and how to declare the way that the list pages. */
  hint?: string;
  /** Present where the items do not agree with the server's totals. */
  count_mismatch?: CountMismatch;
}

export interface CountMismatch {
  /** The number of distinct items that came. */
  received: number;
  /** The total on the first page, if it changed during the walk. */
  first_total?: number;
  /** The number of items that came twice and had changed, or that may have come twice. */
  repeated?: number;
}

/** Facts about a result, shown beside it in the envelope. */
export interface Meta {
  /** The number of items in a list. */
  count?: number;
  /** Whether the list is whole. */
  pagination?: Pagination;
  [name: string]: unknown;
}

/** What a command returns. */
export interface Result<Data = unknown> {
  /** The answer. It is printed as JSON, and numbers keep their digits. */
  data: Data;
  /** Shown beside `data` in the envelope. */
  meta?: Meta;
}

/** Plain text, such as help. */
export interface TextOutput {
  text: string;
}

interface Interruptible {
  /** The time limit that ended a stream, if one did. It is thrown once all that arrived has been written. */
  failure?(): ReinsError | undefined;
}

/** An API's reply, left unparsed for as long as nothing needs its value. */
export interface ReplyOutput extends Interruptible {
  reply: Reply;
  /** Reads paging signals from the reply's value, or from its outline if it is too large to parse. */
  inspect?(value: unknown): Meta | undefined;
}

/** Values that arrive in batches. */
export interface ItemsOutput extends Interruptible {
  items: AsyncIterable<unknown[]>;
  /** Reads them all as one value, in place of `items`, where that need not be their array. */
  join?(): Promise<unknown>;
  /** They have no end to wait for, so each is printed on its own line as it comes. */
  live?: boolean;
  /** All of a live stream has already arrived. */
  ended?: boolean;
  /** Known once the items have ended. */
  meta?(): Meta;
}

/** A command that did its own printing. */
export interface ExitOutput {
  exitCode: number;
}

export type Output = Result | TextOutput | ReplyOutput | ItemsOutput | ExitOutput;
