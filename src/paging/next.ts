/** The types that the schemes share. */
import type { HttpRequest, Reply } from "../model/http.ts";
import type { List } from "./list.ts";
import type { Pager } from "./pager.ts";
import type { Signal, Total } from "./signals.ts";
import type { Step } from "./step.ts";

/**
 * Whether more items follow. `yes` and `no` are the server's word. Where it is silent, `unlikely` is a page that its
 * length or a total shows to be the last, and `maybe` is any other.
 */
export type More = "yes" | "no" | "maybe" | "unlikely";

/** A field, a header or an input that suggests paging which Reins cannot follow. */
export interface Doubt {
  name: string;
  isHeader?: boolean;
  isInput?: boolean;
  /** It is a page size or a total, and so no part of the way to another page. */
  isCount?: boolean;
  /** It is no paging at all: the server says there that it left something out. */
  isAdmission?: boolean;
}

/** What follows a page. */
export interface Next {
  more: More;
  step?: Step;
  /** Reads the page that `step` leads to. */
  scheme?(page: PageContext): Next | undefined;
  /** Nothing says that `step` is right. Only the page that it leads to can show that. */
  isGuess?: boolean;
  /** The guesses to try if this one is wrong. */
  others?: Next[];
  /** The last page's URL, as the reply spells it. */
  lastUrl?: string;
  doubt?: Doubt;
}

export const END: Next = { more: "no" };

/** How many items of the list lie before a page. Both are the same where that is known exactly. */
export interface Range {
  least: number;
  most: number;
}

/** A reply, and what earlier pages have shown. */
export interface PageResponse {
  request: HttpRequest;
  reply: Pick<Reply, "status" | "headers" | "url" | "head">;
  value: unknown;
  /** Where earlier pages kept their items. */
  path?: string[];
  before?: Range;
  /** The scheme that led here. */
  scheme?: Next["scheme"];
}

/** All that a scheme may read. */
export interface PageContext extends PageResponse, Pager {
  list: List;
  /** The number of items on the page, related records aside. */
  count: number;
  signals: Signal[];
  /** What a flag such as `has_more` says. */
  hasMore?: boolean;
  total?: Total;
}
