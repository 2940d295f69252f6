/** One reply as a page of a list. */

import { isObject, valueAt } from "../base/json.ts";
import { parseLinks } from "../http/link-header.ts";
import { opensJson } from "../http/stalled.ts";
import { mediaKind } from "../model/http.ts";
import { askedSize, itemsBefore } from "./counting.ts";
import { judgeUnexplained } from "./doubts.ts";
import { findArray, findKeyed, isWrapper, type List, listWithSiblings, singleList, subjectsOf } from "./list.ts";
import { type Doubt, END, type Next, type PageContext, type PageResponse, type Range } from "./next.ts";
import { isSameList, stepToUrl } from "./next-url.ts";
import { isCounter, locatesPage } from "./page-input.ts";
import type { Pager } from "./pager.ts";
import { findNext } from "./schemes.ts";
import {
  findPartial,
  isBlank,
  isUrl,
  numberWithRole,
  readMoreFlag,
  readSignals,
  readTotal,
  signalsWithRole,
  type Total,
} from "./signals.ts";
import { canApply, sentValue } from "./step.ts";

export interface Page {
  list: List;
  /** The number of its items, related records aside. */
  count: number;
  next: Next;
  before: Range;
  total?: Total;
  pageCount?: number;
  /** It has a flag such as `has_more`. */
  hasFlag?: boolean;
  /** The field in which the server admits that it left something out. */
  partial?: Doubt;
}

const PAGING_WORDS = /next|more|pag|cursor|link|meta|offset|after|token|marker|skip|start|trunc|contin/i;

/** Reads a reply as a page, or returns `undefined` if it is no list. */
export function readPage(given: PageResponse, pager: Pager): Page | undefined {
  const response = { ...given, value: withFactsBesideList(given.value) };
  const isKnownList = !!(pager.declared ?? response.path);
  if (!isKnownList && !mayBeList(response, pager)) return undefined;
  const list = locateList(response, pager);
  if (!list) return undefined;
  const page = createContext(response, pager, list);
  const found = findNext(page) ?? judgeUnpaged(page, isKnownList);
  const next = found && !pager.mayProbe ? withoutRepeatedWrite(found, page) : found;
  if (!next) return undefined;

  const partial = findPartial(page.signals);
  return {
    list,
    count: page.count,
    next: next.step && !canApply(response.request, next.step) ? { more: next.more } : next,
    before: startsMidway(response, next) ? { least: 0, most: Infinity } : itemsBefore(page),
    total: page.total,
    hasFlag: page.hasMore !== undefined,
    pageCount: numberWithRole(page.signals, "pageCount"),
    partial: partial && { name: partial.name, isAdmission: true },
  };
}

/** `[{ page, pages }, [items]]` as the wrapper that it stands for. */
function withFactsBesideList(value: unknown): unknown {
  if (!Array.isArray(value) || value.length !== 2) return value;
  const [facts, items] = value;
  return isObject(facts) && "page" in facts && Array.isArray(items) ? { ...facts, items } : value;
}

/** What follows a reply that no scheme pages, or `undefined` if it is no list after all. */
function judgeUnpaged(page: PageContext, isKnownList: boolean): Next | undefined {
  const { value, list, reply } = page;
  const next = judgeUnexplained(page);
  const isEntity = isObject(value) && "id" in value;
  const isKeyed = !!list.parts.find(({ isRelated }) => !isRelated)?.keys;
  // An entity with arrays of its own, or an object of objects, is a list only where the reply suggests more.
  if (!isKnownList && (isEntity || isKeyed) && !isAboutReply(next, reply.status)) return undefined;
  return next ?? (isWrapper(value, list.path) ? END : undefined);
}

/** True where the first request already set the input that has turned out to be the cursor. */
function startsMidway({ before, request }: PageResponse, { step }: Next): boolean {
  if (before || !step || !("input" in step)) return false;
  return !isCounter(step.input) && sentValue(request, step.input) !== undefined;
}

/** True where the reply itself, and not only the document, suggests more. */
const isAboutReply = (next: Next | undefined, status: number) =>
  !!next && next.more !== "no" && (!next.doubt?.isInput || status === 206);

/** The quick answer for most replies that are no list. */
function mayBeList({ value, reply }: PageResponse, pager: Pager): boolean {
  // What a write has made may hold arrays and links of its own.
  if (!pager.mayProbe && reply.status === 201) return false;
  if (!isObject(value)) return Array.isArray(value);
  if (value.ok === false || value.success === false) return false;
  if (!("id" in value) || reply.headers.link || Object.keys(value).some((key) => PAGING_WORDS.test(key))) return true;
  return pager.inputs.some(({ roles }) => roles.length);
}

function locateList(
  { value, request, reply, path: earlier }: PageResponse,
  { declared, inputs }: Pager,
): List | undefined {
  const subjects = subjectsOf(request.url);
  const declaredPath = declared?.items?.split(".");
  if (declaredPath) return singleList(value, declaredPath);
  if (earlier && valueAt(value, earlier) instanceof Object) return listWithSiblings(value, earlier, subjects);

  const path = findArray(value, subjects) ?? findKeyed(value);
  // A server that leaves an empty list out may send another beside it, but not one from elsewhere in the reply.
  const isBeside = !earlier || `${path?.slice(0, -1)}` === `${earlier.slice(0, -1)}`;
  if (path && isBeside) return listWithSiblings(value, path, subjects);
  const empty: List = { path: earlier ?? [], items: [], parts: [] };
  if (earlier || declared) return empty;
  const hasCursor = signalsWithRole(readSignals(value, undefined, reply.headers), "nextCursor").some(
    (signal) => !isBlank(signal.value),
  );
  return hasCursor && inputs.length > 0 && Object.keys(Object(value)).length <= 3 ? empty : undefined;
}

function createContext(response: PageResponse, pager: Pager, list: List): PageContext {
  const { value, reply } = response;
  const signals = readSignals(value, list, reply.headers);
  const declaredFlag = pager.declared?.more;
  return {
    ...response,
    ...pager,
    list,
    signals,
    count: list.parts.reduce((sum, { items, isRelated }) => sum + (isRelated ? 0 : items.length), 0),
    hasMore: declaredFlag ? !!valueAt(value, declaredFlag.split(".")) : readMoreFlag(signals),
    total: readTotal(signals, list, reply.headers),
  };
}

/** What may be a write is sent again only where the server hands over a cursor, or a link to the same list. */
function withoutRepeatedWrite(next: Next, page: PageContext): Next | undefined {
  const { inputs, reply, value, count } = page;
  const { more, step, isGuess } = next;
  const isOwnLink = step && "url" in step && isSameList(step.url, reply.url) && step.url.includes("?");
  const isCursor = step && "input" in step && !isCounter(step.input);
  if (more === "yes" && !isGuess && (isOwnLink || isCursor)) return next;
  const isPaged = count === askedSize(page) || inputs.some(locatesPage);
  return Array.isArray(value) || isPaged ? { more, doubt: next.doubt } : undefined;
}

/** What a reply that is no JSON list says about more pages: CSV, XML, or JSON with nothing in it to join. */
export function readUnjoinable(response: PageResponse, pager: Pager): Next {
  const { reply, request } = response;
  // What a write has made may link onwards for its own reasons.
  if (!pager.mayProbe || pager.declared?.style === "none") return END;
  const link = parseLinks(reply.headers.link).get("next");
  if (link && link.parameters.get("results") !== "false") {
    return {
      more: "yes",
      step: request.method === "GET" ? stepToUrl({ request, reply, inputs: pager.inputs }, link.url) : undefined,
    };
  }
  if (promisesMore(response)) return { more: "yes" };
  const inner = findPartialInside(response.value);
  if (inner) return { more: "maybe", doubt: { name: inner, isAdmission: true } };
  const input = holdsRows(reply) && pager.inputs.find(locatesPage);
  return input ? { more: "maybe", doubt: { name: input.name, isInput: true } } : END;
}

/** The field of a record that holds only the first page of a list, as a playlist does its tracks. */
function findPartialInside(value: unknown): string | undefined {
  const goesOn = (field: unknown) =>
    isObject(field) && Object.values(field).some(Array.isArray) && (field.has_more === true || isUrl(field.next));
  return isObject(value) ? Object.keys(value).find((name) => goesOn(value[name])) : undefined;
}

const XML_PROMISE = /<IsTruncated>true<|<[Nn]ext(Token|Marker)>[^<]/;

function promisesMore({ reply, value }: PageResponse): boolean {
  if (mediaKind(reply.headers["content-type"]) === "xml" && XML_PROMISE.test(reply.head.toString("latin1")))
    return true;
  const signals = readSignals(isObject(value) && !("id" in value) ? value : undefined, undefined, reply.headers);
  // With no list beside them, a bare `next` or `truncated` is as likely to be about something else.
  return (
    signalsWithRole(signals, "nextCursor").some((signal) => signal.key !== "next" && !isBlank(signal.value)) ||
    signalsWithRole(signals, "hasMore").some((signal) => signal.key !== "truncated" && signal.value === true)
  );
}

/** True for a reply in a format that lists things, unless it says that it is whole. */
function holdsRows({ headers, head }: PageResponse["reply"]): boolean {
  const type = headers["content-type"] ?? "";
  const isList =
    ["xml", "ndjson"].includes(mediaKind(type)) ||
    /csv|tab-separated/.test(type) ||
    (mediaKind(type) !== "json" && opensJson(head));
  return isList && head.length > 0 && !head.includes("<IsTruncated>false<");
}
