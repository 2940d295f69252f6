import { APIError, type ReinsError, toError } from "../../model/errors.ts";
import type { HttpRequest, Reply } from "../../model/http.ts";
import { isObject, stringifyJson } from "../../model/json.ts";
import { discard, jsonOf } from "../reply.ts";
import { isFailure, type Page, readPage, saysMore } from "./page.ts";
import { OFFSET, PAGE, type Pager, sentValue, type Turn, turned } from "./pager.ts";

/** A place in a list: the way to its page, and the items to leave out there. */
export interface Position {
  /** Absent for the page that the command itself asks for. */
  turn?: Turn;
  skip: number;
  /** The number of items before it, from the command's own first page. */
  index: number;
}

export interface WalkOptions extends Pager {
  fetch(request: HttpRequest): Promise<Reply>;
  skipItems: number;
  maxItems: number;
  maxPages: number;
  /** Tells how to go on after a page has failed. */
  hintFor(position: Position): string;
}

export interface Walk {
  items: AsyncIterable<unknown[]>;
  /** These are final once the items have ended. */
  count: number;
  stoppedAt?: Position;
  /** The walk ended without reaching an end that the server confirmed. */
  unsure?: boolean;
}

const MAX_EMPTY_PAGES = 1000;

/** Starts on a list. A first reply that holds none is returned as it is. */
export async function startWalk(start: HttpRequest, options: WalkOptions): Promise<Walk | Reply> {
  const request = withFirstPage(start, options);
  const reply = await options.fetch(request);
  const page = readPage({ request, reply, value: await jsonOf(reply) }, options);
  if (!page && options.mayProbe && saysMore({ request, reply })) {
    await discard(reply);
    throw incomplete(
      request,
      "The reply says that there is more, but it is not a JSON list that pages could be added to.",
    );
  }
  if (!page) return reply;
  const walk: Walk = { count: 0, items: { [Symbol.asyncIterator]: () => follow(walk, request, page, options) } };
  return walk;
}

/** Some servers page only when they are given a page number. */
function withFirstPage(request: HttpRequest, { inputs, declared }: Pager): HttpRequest {
  const input = declared ? undefined : inputs.find(({ key, isNumber }) => isNumber && PAGE.test(key));
  const isOpen = input?.assumed !== undefined && inputs.every((one) => !/cursor|token|offset|after/.test(one.key));
  return isOpen && sentValue(request, input) === undefined ? turned(request, { input, value: input.assumed }) : request;
}

async function* follow(walk: Walk, request: HttpRequest, first: Page, options: WalkOptions): AsyncGenerator<unknown[]> {
  const visited = new Set([keyOf(request)]);
  let page = first;
  let turn: Turn | undefined;
  let [pages, index, largest, empties] = [0, 0, 0, 0];
  let skip = options.skipItems;

  for (;;) {
    const from = Math.min(skip, page.items.length);
    const taken = page.items.slice(from, from + options.maxItems - walk.count);
    skip -= from;
    walk.count += taken.length;
    if (taken.length) yield taken;
    if (taken.length || !page.items.length) pages++;
    const used = from + taken.length;
    if (used < page.items.length) {
      walk.stoppedAt = { turn, skip: used, index: index + used };
      return;
    }
    index += used;
    largest = Math.max(largest, used);
    if (page.more === "no") return;

    const { next, more, guessed } = page;
    // A filter can empty many pages in a row, but some servers offer a next page for ever.
    empties = used ? 0 : empties + 1;
    if (empties > (more !== "yes" ? 1 : page.itemsPath.length || !(next && "url" in next) ? MAX_EMPTY_PAGES : 3)) {
      walk.unsure = more === "yes";
      return;
    }
    if (!next || (more !== "yes" && !options.mayProbe)) {
      if (more === "yes") throw incomplete(request, "The reply says that there is more, but not how to get it.");
      walk.unsure = more === "maybe";
      return;
    }
    const position = { turn: guessed ? undefined : next, skip: guessed ? index : skip, index };
    // With enough items and no word from the server, one more page tells whether the list is whole.
    if ((walk.count >= options.maxItems && more === "yes") || pages >= options.maxPages) {
      if (more !== "unlikely") walk.stoppedAt = position;
      return;
    }

    // Nothing says whether pages count from 0 or from 1. Page 1 tells: it is either the second page, or the first again.
    turn = guessed && "input" in next ? { ...next, value: 1 } : next;
    request = turned(request, turn);
    const last = page;
    try {
      page = await nextPage(request, last, index, options);
    } catch (thrown) {
      const error = toError(thrown);
      const wasLast = more === "unlikely" || used < largest;
      if (wasLast && more !== "yes" && [400, 404, 416, 422].includes(error.status ?? 0)) return;
      error.hint = options.hintFor(position);
      throw error;
    }
    if (guessed && (holds(last, page.items[0]) || holds(page, last.items[0]))) {
      [skip, index] = [skip + index, 0];
    } else if (isRepeat(page, last) || isRepeat(page, first) || visited.has(keyOf(request))) {
      walk.unsure = more === "yes";
      return;
    } else if ("input" in turn && OFFSET.test(turn.input.key) && overlaps(last, page)) {
      // Offsets that count from 1, where nothing said so.
      [skip, index] = [skip + 1, index - 1];
    }
    visited.add(keyOf(request));
  }
}

async function nextPage(request: HttpRequest, last: Page, before: number, options: WalkOptions): Promise<Page> {
  const reply = await options.fetch(request);
  const value = reply.head.length ? await jsonOf(reply) : [];
  // A first page with no list in it cannot say where the list is.
  const itemsPath = before || last.itemsPath.length ? last.itemsPath : undefined;
  const page = readPage({ request, reply, value, itemsPath, before }, options);
  const isList = value === null || Array.isArray(value) || (isObject(value) && !isFailure(value));
  if (value === undefined || (!page?.items.length && !isList)) {
    throw incomplete(request, "A later page is not a list.", value);
  }
  return page ?? { items: [], itemsPath: [], more: "no" };
}

const keyOf = ({ url, body }: HttpRequest) => (typeof body === "string" ? `${url} ${body}` : url);

const same = (a: unknown, b: unknown) =>
  isObject(a) && isObject(b) && a.id !== undefined
    ? stringifyJson(a.id) === stringifyJson(b.id)
    : stringifyJson(a) === stringifyJson(b);

const holds = ({ items }: Page, item: unknown) => item !== undefined && items.some((one) => same(one, item));

const overlaps = ({ items }: Page, { items: [first] }: Page) =>
  isObject(first) && "id" in first && same(first, items.at(-1));

const isRepeat = ({ items }: Page, other: Page) =>
  items.length > 0 &&
  items.length === other.items.length &&
  items.every((item, at) => stringifyJson(item) === stringifyJson(other.items[at]));

const incomplete = ({ url }: HttpRequest, message: string, body?: unknown): ReinsError =>
  new APIError({
    subtype: "pagination_incomplete",
    message,
    hint: "Get one page at a time, or declare the scheme: x-reins-paging in an overlay, or the last argument of ctx.paginate.",
    url,
    body,
  });
