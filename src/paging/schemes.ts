/** The ways to another page. Each scheme reads a reply, and returns `undefined` if the reply is not of its kind. */
import { isObject, type JsonObject, own, textOf, valueAt } from "../base/json.ts";
import { parseLinks } from "../http/link-header.ts";
import type { Paging } from "../model/paging.ts";
import { isFieldRole, isInputRole, plainName } from "./conventions.ts";
import { byCounting, judgeLength, judgeTotal } from "./counting.ts";
import { idOf } from "./item-id.ts";
import { END, type More, type Next, type PageContext } from "./next.ts";
import { stepToUrl } from "./next-url.ts";
import { inputWithRole, isCounter, type PageInput } from "./page-input.ts";
import { isBlank, isUrl, leadsOnwards, type Signal, signalsWithRole } from "./signals.ts";
import { queryOf, sentValue, toCount } from "./step.ts";

/** What the first scheme that fits says. Once a scheme has led to a page, only that scheme reads it. */
export function findNext(page: PageContext): Next | undefined {
  if (page.declared) return byDeclaration(page, page.declared) ?? withoutWay(page);
  if (page.scheme) return page.scheme(page) ?? withoutWay(page);
  const linked = byLinkHeader(page) ?? byPreviousUrl(page) ?? byNextUrl(page);
  if (linked) return linked;
  if (page.hasMore === false) return END;
  return byCursor(page) ?? byItemId(page) ?? byCounting(page) ?? bySortValues(page) ?? byFieldNamedAsInput(page);
}

/** A scheme that is known to be in use names no next page. */
const withoutWay = ({ hasMore }: PageContext): Next => (hasMore ? { more: "yes" } : END);

function byLinkHeader(page: PageContext): Next | undefined {
  const links = parseLinks(page.reply.headers.link);
  const next = links.get("next");
  if (next?.parameters.get("results") === "false") return END;
  if (next) return { ...toUrl(page, next.url, byLinkHeader), lastUrl: links.get("last")?.url };
  const isPaged = ["prev", "previous", "first", "last"].some((relation) => links.has(relation));
  return isPaged && !page.hasMore ? END : undefined;
}

function toUrl(page: PageContext, link: string, scheme?: Next["scheme"], how?: JsonObject): Next {
  const step = stepToUrl(page, link, how);
  return { more: "yes", step, scheme };
}

/** A link that is named as the way back leads on if it starts from the page's last item. */
function byPreviousUrl(page: PageContext): Next | undefined {
  const { signals, list, scheme } = page;
  const link = signals.find(({ key, value }) => isFieldRole(key, "previousUrl") && isUrl(value))?.value;
  // On a page of one item, the last is also the first.
  if (!link || (list.items.length < 2 && !scheme)) return undefined;
  const id = idOf(list.items.at(-1));
  const startsFromLast = [...queryOf(`${link}`)].some(
    ([name, value]) => isInputRole(plainName(name), "beforeId") && value === textOf(id),
  );
  return startsFromLast ? { ...toUrl(page, `${link}`, byPreviousUrl), more: judgeLength(page) } : undefined;
}

function byNextUrl(page: PageContext): Next | undefined {
  const { signals, inputs, hasMore } = page;
  if (hasMore === false) return undefined;
  // A cursor in base64 may start with a slash, so a field that fits an input is left for that input.
  const isCursor = ({ key, value }: Signal) =>
    key === "next" && !/\?|^http/.test(`${value}`) && !!inputWithRole(inputs, "cursor");
  const field = signalsWithRole(signals, "nextUrl").find((signal) => isUrl(signal.value) && !isCursor(signal));
  if (field) {
    const last = signals.find(({ key, value }) => /^(hydra)?last(pageurl)?$/.test(key) && isUrl(value));
    return { ...toUrl(page, `${field.value}`, byNextUrl), lastUrl: last && `${last.value}` };
  }
  const links = signals.find(({ key, value, isRemote }) => /^links?$/.test(key) && Array.isArray(value) && !isRemote);
  const next = [links?.value].flat().find((link) => isObject(link) && (link.rel ?? link.relation) === "next");
  const url = isObject(next) && (next.href ?? next.url);
  return isObject(next) && typeof url === "string" ? toUrl(page, url, byNextUrl, next) : undefined;
}

/** Several APIs end a list with a cursor of 0 or -1. */
const isEndMark = (value: unknown) => isBlank(value) || (typeof value !== "object" && /^(0|-1)$/.test(`${value}`));

function byCursor(page: PageContext): Next | undefined {
  const { signals, inputs } = page;
  const namesItsInput = signals.filter(
    (signal) => !signal.isRemote && leadsOnwards(signal) && inputs.some(({ key }) => signal.key === `next${key}`),
  );
  // Of a cursor and a page number, the cursor is the one that stays right while the list changes.
  namesItsInput.sort((a, b) => Number(toCount(a.value) !== undefined) - Number(toCount(b.value) !== undefined));
  const promises = [...namesItsInput, ...signalsWithRole(signals, "nextCursor")].filter(isCursorValue);
  // Without "next" in its name a number is the page's own position, if the list is paged by counting.
  const echoes = signalsWithRole(signals, "cursor").filter(
    (signal) => isCursorValue(signal) && (toCount(signal.value) === undefined || !isPosition(signal, inputs)),
  );
  for (const signal of [...promises, ...echoes].filter(({ value }) => !isEndMark(value))) {
    const input = inputFor(signal, inputs);
    const isPromise = promises.includes(signal);
    if (input) return followCursor(signal.name, input, isPromise)(page);
    if (isPromise && signal.key !== "next" && signal.key !== "nextid") return guessCursorInput(page, signal);
  }
  const saysEnd =
    [...promises, ...signalsWithRole(signals, "nextUrl")].some(({ value }) => isEndMark(value)) ||
    echoes.some((signal) => isEndMark(signal.value) && inputFor(signal, inputs) && !inputs.some(isCounter));
  return saysEnd && !page.hasMore ? END : undefined;
}

/** An object is a cursor only as a whole key. Otherwise its own fields are the signals. */
const isCursorValue = ({ key, value }: Signal) => value !== true && (!isObject(value) || key.endsWith("key"));

const isPosition = ({ key }: Signal, inputs: PageInput[]) =>
  !!inputWithRole(inputs, "offset") || (key === "offset" && !inputs.some((input) => input.key === key));

function inputFor({ key, value }: Signal, inputs: PageInput[]): PageInput | undefined {
  const named = inputs.find((input) => !input.roles.includes("size") && [input.key, `next${input.key}`].includes(key));
  const counted = /offset|start/.test(key) ? "offset" : "page";
  const counter = toCount(value) === undefined ? undefined : (inputWithRole(inputs, counted) ?? inputs.find(isCounter));
  return (
    named ??
    (/^next(page|pagenumber|pagestart|start|offset)$/.test(key) ? counter : undefined) ??
    inputWithRole(inputs, "cursor") ??
    counter ??
    findOnlyLikelyCursor(inputs) ??
    // Vercel takes both `since` and `until`, and lists the newest first.
    inputs.find((input) => input.key === "until") ??
    inputWithRole(inputs, "afterId") ??
    inputs.find((input) => input.key === "token" || (input.key === "offset" && key.endsWith("offset")))
  );
}

function findOnlyLikelyCursor(inputs: PageInput[]): PageInput | undefined {
  const [only, other] = inputs.filter(({ mayBeCursor }) => mayBeCursor);
  return only && !other ? { ...only, roles: ["cursor"] } : undefined;
}

/** The scheme that sends the value of one field as one input. */
function followCursor(field: string, input: PageInput, isPromise: boolean): (page: PageContext) => Next | undefined {
  return function scheme(page) {
    const value = page.signals.find(({ name }) => name === field)?.value;
    if (isEndMark(value) || page.hasMore === false) return undefined;
    const isEmpty = page.count === 0;
    // Some servers mark the end by sending back the cursor that they were given.
    const isSame = textOf(sentValue(page.request, input)) === textOf(value);
    if (isSame && isEmpty) return withoutWay(page);
    // On a first page, an unchanged value may be a mere echo, with the real cursor somewhere else.
    if (isSame && !isPromise && !page.scheme) return undefined;
    const silent: More = isEmpty || judgeTotal(page) === "unlikely" ? "unlikely" : "maybe";
    return { more: isPromise || page.hasMore ? "yes" : silent, step: { input, value }, scheme };
  };
}

/** Where the document lacks the input, `next_NAME` may still be sent as `NAME`. The next page shows if that worked. */
function guessCursorInput(page: PageContext, signal: Signal): Next {
  const word = /(?:^|\.)next[_-]?([a-z][\w-]*)$/i.exec(signal.name)?.[1];
  if (!word || signal.isHeader || page.request.method !== "GET") return { more: "yes", doubt: signal };
  const name = word.charAt(0).toLowerCase() + word.slice(1);
  const input: PageInput = { name, in: "query", key: plainName(name), roles: ["cursor"] };
  return { ...followCursor(signal.name, input, true)(page), more: "yes", isGuess: true, doubt: signal };
}

const takesOnlyNumbers = ({ schema }: PageInput) => !!schema?.types && !schema.types.includes("string");

/** What the reply itself gives to stand for its last item. */
function statedLastItem(signals: Signal[]): unknown {
  const isToken = ({ value }: Signal) =>
    typeof value === "string" && !isUrl(value) && !/^(true|false|\d*)$/.test(value);
  return (signalsWithRole(signals, "lastId")[0] ?? signalsWithRole(signals, "lastItem").find(isToken))?.value;
}

/** The scheme that sends a field of the first or the last item. The default is its id. */
function followItem(input: PageInput, end: 0 | -1, field?: string): (page: PageContext) => Next {
  return function scheme(page) {
    const { list, signals, hasMore } = page;
    if (hasMore === false || (!list.items.length && !hasMore)) return END;
    const stated = end === -1 && (field ?? "id") === "id" ? statedLastItem(signals) : undefined;
    const item = list.items.at(end);
    const value = stated ?? (field === undefined ? idOf(item) : valueAt(item, field.split(".")));
    // An input that takes a number is a time, where the ids are text.
    const fits =
      !isBlank(value) && (!takesOnlyNumbers(input) || typeof value !== "string" || toCount(value) !== undefined);
    return { more: judgeLength(page), step: fits ? { input, value } : undefined, scheme };
  };
}

function byItemId(page: PageContext): Next | undefined {
  const { inputs, request, hasMore, signals } = page;
  const after = inputWithRole(inputs, "afterId");
  const before = inputWithRole(inputs, "beforeId");
  const goesBack = before !== undefined && sentValue(request, before) !== undefined;
  // These names leave no doubt about the direction.
  if (goesBack && before.key === "endingbefore") return followItem(before, 0)(page);
  const namesLastId = after?.key.startsWith("start") || signalsWithRole(signals, "lastId").length > 0;
  if (after && !goesBack && namesLastId) return followItem(after, -1)(page);
  if (inputs.some(isCounter)) return undefined;
  if (after && !before && hasMore) return followItem(after, -1)(page);
  return guessDirection(page, goesBack ? undefined : after, before);
}

/** `after` and `before` may follow the list's order or run against it, so each is tried until one brings new items. */
function guessDirection(page: PageContext, after?: PageInput, before?: PageInput): Next | undefined {
  const goesBack = before && sentValue(page.request, before) !== undefined;
  const schemes = [after && followItem(after, -1), before && followItem(before, -1), goesBack && followItem(before, 0)];
  const [first, ...others] = schemes.flatMap((scheme) => (scheme ? [scheme(page)] : [])).filter(({ step }) => step);
  return first && { ...first, isGuess: true, others };
}

function bySortValues(page: PageContext): Next | undefined {
  const input = inputWithRole(page.inputs, "sortValues");
  const next = input && followItem(input, -1, "sort")(page);
  return next?.step || next === END ? next : undefined;
}

/** A field that is named as an input is its cursor, where a flag promises more or the input has to do with paging. */
function byFieldNamedAsInput(page: PageContext): Next | undefined {
  const { hasMore, signals, inputs, request } = page;
  for (const signal of signals) {
    const { key, name, value } = signal;
    const input = inputs.find((one) => one.key === key && !one.roles.includes("size"));
    if (!input || typeof value !== "string") continue;
    const isNew = value !== "" && value !== sentValue(request, input);
    if (hasMore && isNew) return { ...followCursor(name, input, true)(page), more: "yes", isGuess: true };
    if (hasMore || signal.isRemote || !leadsOnwards(signal) || !isNamedAsCursor(input)) continue;
    const next = value === "" ? END : followCursor(name, input, false)(page);
    if (next) return next;
  }
  return undefined;
}

const isNamedAsCursor = ({ key, roles }: PageInput) => roles.length > 0 && /cursor|continu|scroll|token/.test(key);

function byDeclaration(page: PageContext, paging: Paging): Next | undefined {
  const { style, next } = paging;
  if (style === "none" || page.hasMore === false) return END;
  if (style === "link") return byLinkHeader(page);
  const input = declaredInput(paging, page.inputs);
  if (style === "page" || style === "offset") return byCounting(page, input);
  if (style === "last-id") return input ? followItem(input, -1, next)(page) : byItemId(page);
  if (style === "url") return next ? byDeclaredField(page, next, "url") : byNextUrl(page);
  return byDeclaredCursor(page, input, next);
}

function byDeclaredCursor(page: PageContext, input?: PageInput, next?: string): Next | undefined {
  if (!next) return byCursor(input ? { ...page, inputs: [input] } : page);
  return byDeclaredField(page, next, input ?? inputWithRole(page.inputs, "cursor"));
}

/** Follows the field or the header that a declaration names, as a URL or as the value of an input. */
function byDeclaredField(page: PageContext, next: string, target: PageInput | "url" | undefined): Next | undefined {
  const field = isObject(page.value) ? (own(page.value, next) ?? valueAt(page.value, next.split("."))) : undefined;
  const value = field ?? own(page.reply.headers, next.toLowerCase());
  if (isBlank(value)) return undefined;
  if (target === "url") return toUrl(page, textOf(value));
  return { more: "yes", step: target && { input: target, value } };
}

function declaredInput({ style, param, start, in: place }: Paging, inputs: PageInput[]): PageInput | undefined {
  const role = style === "page" || style === "offset" ? style : "cursor";
  const known = param === undefined ? inputWithRole(inputs, role) : inputs.find(({ name }) => name === param);
  const name = param ?? (style === "last-id" ? undefined : known?.name);
  if (name === undefined) return undefined;
  const first = start ?? known?.first;
  return {
    ...known,
    name,
    in: place ?? known?.in ?? "query",
    key: plainName(name),
    roles: [role],
    assumed: first,
    first,
  };
}
