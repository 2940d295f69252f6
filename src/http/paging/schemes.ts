/** The ways in which APIs page. Each reads a reply's clues, and passes with `undefined` if they are not its kind. */
import { isNumber, isObject, own, textOf, valueAt } from "../../model/json.ts";
import type { Paging } from "../../model/paging.ts";
import { throughGateway } from "../gateway.ts";
import { linkTarget } from "../redirect.ts";
import {
  type Clues,
  CURSOR_INPUT,
  ECHOED_CURSOR,
  END,
  FIRST_ID_INPUT,
  factsLike,
  fullness,
  inputLike,
  isBlank,
  isUrl,
  LAST_ID_INPUT,
  type More,
  NEXT_CURSOR,
  NEXT_URL,
  numberIn,
  type Outlook,
  sizeOf,
  TOTAL,
} from "./clues.ts";
import { parseLinks, plain } from "./items.ts";
import { OFFSET, PAGE, type PageInput, SIZE, sentValue } from "./pager.ts";

/** What the first scheme that fits says, or `undefined` if the reply and the operation show no sign of paging. */
export const outlookOf = (clues: Clues): Outlook | undefined =>
  clues.declared
    ? byDeclaration(clues, clues.declared)
    : (byLink(clues) ??
      byUrl(clues) ??
      byCursor(clues) ??
      byFirstId(clues) ??
      byLastId(clues) ??
      byCounting(clues) ??
      bySilence(clues));

function toUrl({ reply }: Clues, link: string): Outlook {
  const { pathname } = new URL(reply.url);
  const [linkPath = ""] = link.split("?", 1);
  // Some servers leave their own base path out of a link to the same list.
  const whole =
    linkPath.length > 1 && linkPath[0] === "/" && pathname.endsWith(linkPath)
      ? pathname + link.slice(linkPath.length)
      : throughGateway(link, reply);
  const url = linkTarget(whole, reply.url);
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
    if (!input && name === "scrollid" && clues.items.length) return { more: "maybe" };
    if (!input) continue;
    // Some servers mark the end by sending back the cursor that they were given.
    const isSame = textOf(sentValue(request, input)) === textOf(value);
    if (isSame && (!isPromise || !clues.items.length)) return flag ? { more: "yes" } : END;
    return { more: isPromise || flag ? "yes" : clues.items.length ? "maybe" : "unlikely", next: { input, value } };
  }
  const saysEnd = [...promised, ...factsLike(clues, NEXT_URL)].some(([, fact]) => isBlank(fact) || fact === 0);
  return saysEnd && !flag ? END : undefined;
}

/** A list that was asked for backwards goes on backwards. */
function byFirstId(clues: Clues): Outlook | undefined {
  const input = inputLike(clues, FIRST_ID_INPUT);
  if (!input || sentValue(clues.request, input) === undefined) return undefined;
  const value = valueAt(clues.items[0], ["id"]);
  return clues.items.length
    ? { more: clues.flag ? "yes" : fullness(clues), next: isBlank(value) ? undefined : { input, value } }
    : END;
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
  if (!items.length && !flag) return END;

  const byPage = declared ? declared.style === "page" : PAGE.test(input.key);
  const echoed = factsLike(clues, byPage ? PAGE : OFFSET)[0]?.[1];
  const at = numberIn(sentValue(request, input)) ?? numberIn(echoed) ?? input.assumed;
  // An empty page that promises more had its items filtered out, so the offset moves by the page size.
  const step = outlined ? undefined : items.length || numberIn(factsLike(clues, SIZE)[0]?.[1]) || sizeOf(clues);
  const next = byPage ? (at ?? 1) + 1 : step && (at ?? 0) + step;

  const more = flag ? "yes" : (byTotals(clues, byPage, at) ?? fullness(clues));
  return { more, guessed: byPage && at === undefined, next: next ? { input, value: next } : undefined };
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

function bySilence(clues: Clues): Outlook | undefined {
  const { items, flag, facts, value, before = 0, outlined } = clues;
  if (flag) return { more: "yes" };
  const byCursors = inputLike(clues, CURSOR_INPUT);
  // A server that pages by cursor leaves it out on the last page. One of a name that is not known may still be there.
  const hasStranger = factsLike(clues, /^(?!prev|start|before|.*sync).*(cursor|token|marker)/).some(
    ([, fact]) => !isBlank(fact),
  );
  if (byCursors && hasStranger && items.length) return { more: "maybe" };
  if (byCursors && (before || isObject(value) || !items.length)) return END;
  if (!items.length || outlined) return undefined;

  const range = /(\d+)\/(\d+)$/.exec(clues.reply.headers["content-range"] ?? "");
  if (range) return Number(range[1]) + 1 < Number(range[2]) ? { more: "yes" } : END;
  const total = numberIn(factsLike(clues, TOTAL)[0]?.[1]);
  if (total !== undefined) return total > before + items.length ? { more: "yes" } : END;
  // A bare `total` may as well be a sum of money.
  if (!("id" in Object(value)) && (numberIn(facts.get("total")) ?? 0) > before + items.length) return { more: "maybe" };
  return !before && (byCursors || items.length === sizeOf(clues)) ? { more: fullness(clues) } : undefined;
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
