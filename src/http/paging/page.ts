import type { HttpRequest, Reply } from "../../model/http.ts";
import { isNumber, isObject, own, textOf, valueAt } from "../../model/json.ts";
import type { Paging } from "../../model/operation.ts";
import { throughGateway } from "../gateway.ts";
import { linkTarget } from "../redirect.ts";
import { findItems, pagingFacts, parseLinks, plain } from "./items.ts";
import { OFFSET, PAGE, type PageInput, type Pager, SIZE, sentValue, type Turn } from "./pager.ts";

/** `maybe` and `unlikely` are both silence from the server: the first on a page that may be full. */
export type More = "yes" | "no" | "maybe" | "unlikely";

interface Outlook {
  more: More;
  next?: Turn;
  /** `next` counts from a first page whose number nobody has stated. */
  guessed?: boolean;
}

export interface Page extends Outlook {
  items: unknown[];
  itemsPath: string[];
}

export interface Sighting {
  request: HttpRequest;
  reply: Pick<Reply, "headers" | "url">;
  value: unknown;
  /** Where earlier pages kept their items, and how many they held. */
  itemsPath?: string[];
  before?: number;
  /** The value's arrays hold only a stand-in, so their length and last item are unknown. */
  outlined?: boolean;
}

interface Clues extends Sighting, Pager {
  items: unknown[];
  facts: Map<string, unknown>;
  /** What a flag such as `has_more` says. */
  flag?: boolean;
}

const NEXT_URL = /^(odata)?next(page|records|results)?(url|uri|link|href|path)?$/;
const NEXT_CURSOR =
  /^(next(page)?(cursor|token|marker|key|offset|after|start(at|ingafter)?|id|continuationtoken)?|continu(e|ation(token)?)|mscontinuation|lastevaluatedkey)$/;
const ECHOED_CURSOR = /^(endcursor|aftercursor|cursor|after|marker|bookmark|scrollid|pag(e|ing|ination)token|offset)$/;
const CURSOR_INPUT =
  /^((page|start|next|after)?cursor|(next)?(page|pagination|paging|continuation|next|skip|starting)token|continu(e|ation)|marker|bookmark|scrollid|exclusivestartkey|(page)?after|next)$/;
const LAST_ID_INPUT = /^(start(ing)?after(id)?|after(id)?|sinceid|idafter)$/;
const MORE_FLAG =
  /^(has(more|next)(pages?|results|items)?|more(results|items|available|itemsincollection)?|istruncated)$/;
const LAST_FLAG = /^(islast(page)?|lastpage|last|endofstream)$/;
const TOTAL = /^total(count|results|items|size|elements|records|entries)$|^(odatacount|paginationtotalcount)$/;

/** A reply as one page of a list, or `undefined` if it holds no list. */
export function readPage(sighting: Sighting, pager: Pager): Page | undefined {
  const { value, reply } = sighting;
  const { declared } = pager;
  if (!declared && !sighting.itemsPath && isOneThing(sighting, pager)) return undefined;
  const known = sighting.itemsPath ?? declared?.items?.split(".");
  const found =
    known && Array.isArray(valueAt(value, known)) ? known : sighting.itemsPath ? undefined : findItems(value);
  const facts = pagingFacts(value, found ?? known ?? [], reply.headers);
  // Some servers leave an empty list out, and still send a cursor.
  const itemsPath = found ?? known ?? (isObject(value) && facts.get("nextpagetoken") ? [] : undefined);
  if (!itemsPath) return undefined;
  const listed = valueAt(value, itemsPath);
  const items = Array.isArray(listed) ? listed : [];
  const clues = { ...sighting, ...pager, items, facts, flag: flagOf(facts, value, declared) };
  const outlook = declared
    ? byDeclaration(clues, declared)
    : (byLink(clues) ?? byUrl(clues) ?? byCursor(clues) ?? byLastId(clues) ?? byCounting(clues) ?? bySilence(clues));
  return { items, itemsPath, ...outlook };
}

/** An object with its own id and no sign of paging is no list, whatever arrays it holds. */
const isOneThing = ({ value, reply }: Sighting, { inputs }: Pager) =>
  isObject(value) &&
  "id" in value &&
  !reply.headers.link &&
  !/next|more|pag|cursor|link|meta|offset|after/i.test(`${Object.keys(value)} ${inputs.map(({ key }) => key)}`);

const END: Outlook = { more: "no" };
const isBlank = (value: unknown) => value === undefined || value === null || value === "" || value === false;
const isUrl = (value: unknown): value is string =>
  typeof value === "string" && /^(https?:\/\/|\?|\/[^?]*[?/-])|\?[\w%$[\]]+=/.test(value);
const factsLike = ({ facts }: Clues, name: RegExp) => [...facts].filter(([key]) => name.test(key));
const inputLike = ({ inputs }: Clues, name: RegExp) => inputs.find(({ key }) => name.test(key));
const numberIn = (value: unknown) => (isNumber(value) || /^\d+$/.test(`${value}`) ? Number(value) : undefined);

function flagOf(facts: Map<string, unknown>, value: unknown, declared?: Paging): boolean | undefined {
  if (declared?.more) return !!valueAt(value, declared.more.split("."));
  for (const [name, fact] of facts) {
    const said = fact === true || fact === "true" ? true : fact === false || fact === "false" ? false : undefined;
    if (said !== undefined && MORE_FLAG.test(name)) return said;
    if (said !== undefined && LAST_FLAG.test(name)) return !said;
  }
  return undefined;
}

function toUrl({ reply }: Clues, link: string): Outlook {
  const url = linkTarget(throughGateway(link, reply), reply.url);
  return { more: "yes", next: url ? { url } : undefined };
}

function byLink(clues: Clues): Outlook | undefined {
  if (!clues.reply.headers.link) return undefined;
  const links = parseLinks(clues.reply.headers.link);
  const next = links.get("next");
  if (next !== undefined) return toUrl(clues, next);
  return !clues.flag && ["prev", "previous", "first", "last"].some((relation) => links.has(relation)) ? END : undefined;
}

function byUrl(clues: Clues): Outlook | undefined {
  if (clues.flag === false) return END;
  // A cursor in base64 may start with a slash, so a field that fits an input is left for that input.
  const isCursor = (name: string, fact: string) =>
    name === "next" && !/[?]|^http/.test(fact) && inputLike(clues, CURSOR_INPUT);
  const [, link] = factsLike(clues, NEXT_URL).find(([name, fact]) => isUrl(fact) && !isCursor(name, fact)) ?? [];
  return typeof link === "string" ? toUrl(clues, link) : undefined;
}

function byCursor(clues: Clues): Outlook | undefined {
  const { inputs, request, flag } = clues;
  const named = (name: string) => inputs.find(({ key }) => key === name || `next${key}` === name);
  const promised = factsLike(clues, NEXT_CURSOR);
  // Without "next" in its name, a field may only repeat the request, and a number is a position.
  const echoed = factsLike(clues, ECHOED_CURSOR).filter(
    ([, fact]) =>
      (typeof fact === "string" && numberIn(fact) === undefined) || (!isBlank(fact) && !inputLike(clues, OFFSET)),
  );

  for (const [name, value] of [...promised, ...echoed]) {
    if (isBlank(value) || value === true || (isNumber(value) && Number(value) <= 0)) continue;
    const counted = numberIn(value) === undefined ? undefined : (inputLike(clues, PAGE) ?? inputLike(clues, OFFSET));
    const input =
      named(name) ??
      inputLike(clues, CURSOR_INPUT) ??
      counted ??
      inputLike(clues, LAST_ID_INPUT) ??
      inputLike(clues, /^token$/);
    const isPromise = NEXT_CURSOR.test(name);
    if (!input && isPromise && name !== "next" && name !== "nextid") return { more: "yes" };
    if (!input) continue;
    if (!isPromise && textOf(sentValue(request, input)) === textOf(value)) return flag ? { more: "yes" } : END;
    return { more: isPromise || flag ? "yes" : clues.items.length ? "maybe" : "no", next: { input, value } };
  }
  const saysEnd = [...promised, ...factsLike(clues, NEXT_URL)].some(([, fact]) => isBlank(fact) || fact === 0);
  return saysEnd && !flag ? END : undefined;
}

function byLastId(clues: Clues, input = inputLike(clues, LAST_ID_INPUT), field = "id"): Outlook | undefined {
  const { items, flag, declared } = clues;
  if (!input) return undefined;
  const idOf = (item: unknown) => valueAt(item, field.split("."));
  const value = clues.outlined ? undefined : (clues.facts.get("lastid") ?? idOf(items.at(-1)));
  // `after` and `since_id` may be filters, and then the newest item often comes first.
  const ascends = Number(idOf(items[0])) <= Number(value) && !inputLike(clues, PAGE);
  if (!declared && !flag && !ascends && !input.key.startsWith("start")) return undefined;
  if (!items.length && !flag) return END;
  return { more: flag ? "yes" : fullness(clues), next: isBlank(value) ? undefined : { input, value } };
}

function byCounting(clues: Clues, declaredInput?: PageInput): Outlook | undefined {
  const { items, flag, request, declared, outlined } = clues;
  const numbered = (role: RegExp) => clues.inputs.filter(({ key, isNumber }) => isNumber && role.test(key));
  const candidates = [...numbered(PAGE), ...numbered(OFFSET)];
  const input = declaredInput ?? candidates.find((one) => sentValue(request, one) !== undefined) ?? candidates[0];
  if (!input) return undefined;
  if (!items.length) return END;

  const byPage = declared ? declared.style === "page" : PAGE.test(input.key);
  const echoed = factsLike(clues, byPage ? PAGE : OFFSET)[0]?.[1];
  const at = numberIn(sentValue(request, input)) ?? numberIn(echoed) ?? input.assumed;
  const next = byPage ? (at ?? 1) + 1 : outlined ? undefined : (at ?? 0) + items.length;

  const more = flag ? "yes" : (byTotals(clues, byPage, at) ?? fullness(clues));
  return { more, guessed: byPage && at === undefined, next: next === undefined ? undefined : { input, value: next } };
}

/** What a stated number of pages or items says about a page, where it can be believed. */
function byTotals(clues: Clues, byPage: boolean, at = Number(byPage)): More | undefined {
  const { facts, items, before = 0 } = clues;
  const pages = numberIn(factsLike(clues, /^(totalpages|pagecount|lastpage|pages)$/)[0]?.[1]);
  const isFromZero = inputLike(clues, PAGE)?.assumed === 0;
  const earlier = byPage ? Math.max(at - Number(!isFromZero), 0) : at;
  if (byPage && pages !== undefined) return pages > earlier + 1 ? "yes" : "unlikely";
  const stated = factsLike(clues, TOTAL)[0]?.[1] ?? facts.get("total");
  const total = numberIn(stated ?? facts.get("count"));
  if (total === undefined || clues.outlined) return undefined;

  // Earlier pages were at least as long as this one, and at most as long as was asked for.
  const least = Math.max(before, byPage ? earlier * items.length : earlier) + items.length;
  const size = byPage && !before && earlier ? sizeOf(clues) : 0;
  const most = Math.max(least, earlier * (size ?? Infinity) + items.length);
  if (total > most) return "yes";
  // Some servers give the page's own length as the total. That can be suspected only where the page looks full.
  const looksFull = items.length % 10 === 0 || items.length % 25 === 0 || items.length === sizeOf(clues);
  if (total === items.length && (looksFull || stated === undefined)) return undefined;
  return total === least || total === most ? "unlikely" : undefined;
}

function bySilence(clues: Clues): Outlook {
  const { items, flag, before = 0, outlined } = clues;
  // A server that pages by cursor leaves it out on the last page.
  const byCursors = inputLike(clues, CURSOR_INPUT);
  if (flag) return { more: "yes" };
  if (!items.length || outlined || (byCursors && (before || isObject(clues.value)))) return END;
  const total = numberIn(factsLike(clues, TOTAL)[0]?.[1]);
  if (total !== undefined) return total > before + items.length ? { more: "yes" } : END;
  return !before && (byCursors || items.length === sizeOf(clues)) ? { more: fullness(clues) } : END;
}

function byDeclaration(clues: Clues, { style, param = "", next, start, in: place = "query" }: Paging): Outlook {
  const known = clues.inputs.find(({ name }) => name === param);
  const input = { name: param, in: place, key: plain(param), ...known, assumed: start ?? known?.assumed };
  const fact =
    next && isObject(clues.value) ? (own(clues.value, next) ?? valueAt(clues.value, next.split("."))) : undefined;
  const found = (outlook?: Outlook) => outlook ?? (clues.flag ? { more: "yes" as const } : END);
  if (style === "none" || clues.flag === false) return END;
  if (style === "link") return found(byLink(clues));
  if (style === "url") return found(!next ? byUrl(clues) : isBlank(fact) ? undefined : toUrl(clues, textOf(fact)));
  if (style === "last-id") return found(byLastId(clues, input, next));
  if (style !== "cursor") return found(byCounting(clues, param ? input : undefined));
  if (!next) return found(byCursor(param ? { ...clues, inputs: [{ ...input, key: "cursor" }] } : clues));
  return found(isBlank(fact) ? undefined : { more: "yes", next: { input, value: fact } });
}

/** The page size that was asked for, or else the server's own. */
function sizeOf(clues: Clues): number | undefined {
  const input = inputLike(clues, SIZE);
  return input && (numberIn(sentValue(clues.request, input)) ?? input.assumed);
}

/** Servers cap the size that is asked for, so only a page shorter than their own default is known to be short. */
function fullness(clues: Clues): More {
  const assumed = inputLike(clues, SIZE)?.assumed;
  const isShort =
    assumed !== undefined && !clues.outlined && clues.items.length < Math.min(assumed, sizeOf(clues) ?? assumed);
  return isShort ? "unlikely" : "maybe";
}
