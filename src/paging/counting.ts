/** Page numbers and offsets, and what a page's length and a total say about the end of a list. */
import { isObject } from "../base/json.ts";
import { plainName } from "./conventions.ts";
import { END, type More, type Next, type PageContext, type Range } from "./next.ts";
import { inputWithRole, isCounter, locatesPage, type PageInput } from "./page-input.ts";
import { isBlank, numberWithRole, type Signal, signalsWithRole } from "./signals.ts";
import { sentValue, toCount } from "./step.ts";

/** The page size that was asked for, or else the server's own. */
export function askedSize({ inputs, request }: Pick<PageContext, "inputs" | "request">): number | undefined {
  const input = inputWithRole(inputs, "size");
  return input && (toCount(sentValue(request, input)) || input.assumed);
}

/** How many items lie before a page, going by its request. */
export function itemsBefore(page: PageContext): Range {
  if (page.before) return page.before;
  const input = page.inputs.find((one) => locatesPage(one) && sentValue(page.request, one) !== undefined);
  if (!input) return { least: 0, most: linksBack(page) ? Infinity : 0 };
  const at = toCount(sentValue(page.request, input));
  if (at === undefined || !isCounter(input)) return { least: 0, most: Infinity };
  if (input.roles.includes("offset")) {
    const mayCountFromOne = input.first === undefined && input.key === "startindex";
    const most = Math.max(at - (input.first ?? 0), 0);
    return { least: mayCountFromOne ? Math.max(most - 1, 0) : most, most };
  }
  // Earlier pages were at least as long as this one, and at most as long as was asked for.
  const earlier = Math.max(at - (input.first ?? 1), 0);
  return { least: earlier * page.count, most: earlier && earlier * Math.max(askedSize(page) ?? Infinity, page.count) };
}

/** True for a page that names one before it, however its own position was given. */
function linksBack({ signals, reply }: PageContext): boolean {
  const namesPrevious = ({ key, value }: Signal) =>
    /^(hydra)?prev(ious)?(page)?(url|uri|link)?$/.test(key) && !isBlank(value);
  return signals.some(namesPrevious) || /rel="?prev/.test(reply.headers.link ?? "");
}

/** What a stated total says about a page, where it can be believed. */
export function judgeTotal(page: PageContext): More | undefined {
  const { total, count } = page;
  if (!total) return undefined;
  const { least, most } = itemsBefore(page);
  if (total.value > most + count) return "yes";
  // Some servers give the page's own length as the total. That can be suspected only where the page looks full.
  const looksFull = count % 10 === 0 || count % 25 === 0 || count === askedSize(page);
  if (total.value === count && (looksFull || total.isDoubtful)) return undefined;
  const isExact = total.value === least + count || (total.value === most + count && most - least > 1);
  return isExact ? "unlikely" : undefined;
}

/** Whether more items follow, going by the reply's flag, its total and the page's length. */
export function judgeLength(page: PageContext): More {
  if (page.hasMore) return "yes";
  const byTotal = judgeTotal(page);
  if (byTotal) return byTotal;
  // Servers cap the size that is asked for, so a page is known to be short only beside a size that they state.
  const stated = numberWithRole(page.signals, "size");
  const known = stated ?? inputWithRole(page.inputs, "size")?.assumed ?? 0;
  // A stated size that is the one asked for may be a mere echo.
  const isEcho = stated !== undefined && stated === askedSize(page) && stated > 100;
  return (countInGroups(page) ?? page.count) < Math.min(known, askedSize(page) ?? known) && !isEcho
    ? "unlikely"
    : "maybe";
}

/** The counter that the request already uses, or else the operation's first. */
function findCounter({ inputs, request }: PageContext): PageInput | undefined {
  const counters = inputs.filter(isCounter);
  const sent = counters.find((input) => sentValue(request, input) !== undefined);
  return sent ?? inputWithRole(counters, "page") ?? counters[0];
}

/** Where the document lacks the input, a reply that tells its own position may take one under the same name. */
function echoedCounter(page: PageContext): PageInput | undefined {
  for (const role of ["page", "offset"] as const) {
    const echo = signalsWithRole(page.signals, role).find(({ value }) => toCount(value) !== undefined);
    const name = role === "page" ? "page" : echo?.name.split(".").at(-1);
    if (echo && name && page.request.method === "GET")
      return { name, in: "query", key: plainName(name), roles: [role] };
  }
  return undefined;
}

export function byCounting(page: PageContext, declared?: PageInput): Next | undefined {
  const input = declared ?? findCounter(page);
  if (input) return byCounter(page, input, !!declared);
  const echoed = echoedCounter(page);
  const next = echoed && followCounter(echoed)(page);
  if (!next || next.more === "no" || next.more === "unlikely") return next && { more: next.more };
  return { ...next, isGuess: true, doubt: { name: echoed.name } };
}

function byCounter(page: PageContext, input: PageInput, isDeclared: boolean): Next {
  const sent = sentValue(page.request, input);
  // The input has been given a cursor, and the reply has no other.
  if (sent !== undefined && toCount(sent) === undefined) return page.hasMore ? { more: "yes" } : END;
  const next = followCounter(input)(page);
  if (isDeclared) return next;
  if (holdsPages(page, input)) return { more: "maybe", doubt: { name: input.name, isInput: true } };
  if (input.mayCountPages && next.step) return guessPagesFirst(page, input, next);
  return sent === undefined && isOpenToDoubt(input, page) ? { ...next, isGuess: true } : next;
}

/** An item that repeats the offset and the page size is itself a page, so it is not what the offset counts. */
function holdsPages({ list, inputs }: PageContext, { name }: PageInput): boolean {
  const [item] = list.items;
  const size = inputWithRole(inputs, "size");
  return list.items.length === 1 && isObject(item) && !!size && name in item && size.name in item;
}

/** One more than this offset is a new page if it counts pages, and nearly the same page if it counts items. */
function guessPagesFirst(page: PageContext, input: PageInput, byItems: Next): Next {
  const first = input.first ?? 0;
  const byPages = followCounter({ ...input, roles: ["page"], first, assumed: first })(page);
  return { ...byPages, more: byItems.more, isGuess: true, others: [byItems] };
}

/** An offset that is typed as text may be a cursor, and one that is named as in SCIM may count from 1. */
function isOpenToDoubt({ roles, key, first, schema }: PageInput, { total }: PageContext): boolean {
  if (!roles.includes("offset") || first !== undefined) return false;
  return key === "startindex" || (schema?.types?.join() === "string" && !total);
}

function followCounter(input: PageInput): (page: PageContext) => Next {
  return function scheme(page) {
    if (page.hasMore === false || (page.count === 0 && !page.hasMore)) return END;
    const role = input.roles.includes("page") ? "page" : "offset";
    const at = toCount(sentValue(page.request, input)) ?? numberWithRole(page.signals, role) ?? input.assumed;
    return { ...(role === "page" ? nextPageNumber(page, input, at) : nextOffset(page, input, at)), scheme };
  };
}

function nextPageNumber(page: PageContext, input: PageInput, at: number | undefined): Next {
  const more = judgePageCount(page, input, at) ?? judgeLength(page);
  // Where nothing says whether pages count from 0 or from 1, page 1 tells: it is the second page, or the first again.
  return { more, step: { input, value: (at ?? 0) + 1 }, isGuess: at === undefined };
}

function nextOffset(page: PageContext, input: PageInput, at = 0): Next {
  const distance = offsetDistance(page);
  return { more: judgeLength(page), step: distance ? { input, value: at + distance } : undefined };
}

/** Where a page's items come sorted into `groups`, its size and its offset count the items. */
function countInGroups({ list }: PageContext): number | undefined {
  if (list.path.at(-1) !== "groups") return undefined;
  const inner = list.items.map((group) => (isObject(group) && !("id" in group) ? group.items : undefined));
  return inner.every(Array.isArray) ? inner.reduce((sum, items) => sum + items.length, 0) : undefined;
}

/** Of several lists, the shortest is the safe one to count by: a step that is too short only repeats items. */
function offsetDistance(page: PageContext): number | undefined {
  const grouped = countInGroups(page);
  if (grouped) return grouped;
  const lengths = page.list.parts
    .filter(({ isRelated, items }) => !isRelated && items.length)
    .map(({ items }) => items.length);
  const size = askedSize(page);
  if (lengths.length) return lengths.find((length) => length === size) ?? Math.min(...lengths);
  // An empty page that promises more had its items filtered out, so the offset moves by the page size.
  return numberWithRole(page.signals, "size") || size;
}

function judgePageCount(page: PageContext, input: PageInput, at: number | undefined): More | undefined {
  const pageCount = numberWithRole(page.signals, "pageCount");
  if (pageCount === undefined || page.hasMore) return undefined;
  const pagesSoFar = at === undefined ? 1 : Math.max(at + 1 - (input.first ?? 1), 1);
  if (pageCount > pagesSoFar) return "yes";
  // Pages that count from 0 are further on than they seem, which errs towards more and not towards an end.
  return "unlikely";
}
