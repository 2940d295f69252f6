/** What can be said of a list that no scheme explains. It is whole only if nothing suggests paging. */

import { isObject } from "../base/json.ts";
import type { HttpRequest } from "../model/http.ts";
import { isFieldRole } from "./conventions.ts";
import { itemsBefore, judgeLength } from "./counting.ts";
import { isListName, isWrapper } from "./list.ts";
import { type Doubt, END, type Next, type PageContext } from "./next.ts";
import { absoluteLink, isSameList } from "./next-url.ts";
import { inputWithRole, type PageInput } from "./page-input.ts";
import { isBlank, isUrl, leadsOnwards, numberWithRole, type Signal } from "./signals.ts";
import { queryOf, toCount } from "./step.ts";

const PAGING_FIELD =
  /^next(?!js|cloud|billing|action|run|build)|next(page|token|marker|link|url)|cursor|continu(e|ation)|marker|scroll|resum|truncated|^(has|is)?more|^pag(e|ing|ination)(token|key|state)|^last(key|token)$/;
const BACKWARDS = /^(start|before|first|self|current|last$)/;
/** Fields that every kind of reply has, and that cannot be a cursor. */
const ORDINARY_FIELD =
  /^(id|kind|object|type|etag|status|state|code|message|msg|name|title|url|href|self|path|query|sort|order|result|apiversion|resourceversion|version|.*(request|trace|correlation)id|.*(sync|delta).*|odata.*|.*(time|date|timestamp|at|link))$/;

export function judgeUnexplained(page: PageContext): Next | undefined {
  if (page.hasMore) return { more: "yes" };
  const field = findPagingField(page);
  if (field) return { more: "maybe", doubt: field };
  const shortfall = findShortfall(page);
  if (shortfall) return { more: "maybe", doubt: { name: shortfall.name, isCount: true } };
  if (page.count === 0) return undefined;
  return judgeHighTotal(page) ?? judgeRange(page) ?? judgeInputs(page) ?? (describesPages(page) ? END : undefined);
}

function judgeHighTotal(page: PageContext): Next | undefined {
  const { total, value } = page;
  if (!total || judgeLength(page) !== "yes") return undefined;
  if (!total.isDoubtful) return { more: "yes" };
  // A bare `total` or `count` may as well be a sum of money.
  return isObject(value) && "id" in value ? undefined : { more: "maybe", doubt: { name: "total", isCount: true } };
}

function judgeInputs(page: PageContext): Next | undefined {
  const input = findPagingInput(page);
  if (!input) return undefined;
  const doubt = { name: input.name, isInput: true, isCount: input.roles.includes("size") };
  return judgeLength(page) === "unlikely" ? END : { more: "maybe", doubt };
}

/** True where the operation or the reply shows that this is a list, though nothing says that it goes on. */
const describesPages = (page: PageContext) =>
  page.inputs.some(({ roles }) => roles.length) ||
  numberWithRole(page.signals, "size") !== undefined ||
  itemsBefore(page).most + page.count === page.total?.value;

function findPagingField(page: PageContext): Doubt | undefined {
  return page.signals.find((signal) => {
    const { key, value } = signal;
    if (isBlank(value) || toCount(value) === 0 || value === "false" || typeof value === "object") return false;
    if (!leadsOnwards(signal) || BACKWARDS.test(key) || /(^|\.)_?(self|first|last|prev\w*)\./.test(signal.name))
      return false;
    if (isFieldRole(key, "pageCount")) return (toCount(value) ?? 0) > 1;
    return PAGING_FIELD.test(key) || linksToAnotherPage(page, signal);
  });
}

const COUNT_FIELD = /total|count$|^num|^size$|found$/;
const CUT_IF_TRUE = /exceed|partial|incomplete|limited|capped|overflow/;
const CUT_IF_FALSE = /^(is)?(complete|finished|final|exhaustive)$/;

/** A count or a flag under a name that no convention has, beside a list that is plainly the reply's subject. */
function findShortfall(page: PageContext): Doubt | undefined {
  const { value, list, count, signals, total } = page;
  if (!isWrapper(value, list.path) && !isListName(list.path.at(-1) ?? "")) return undefined;
  const shown = itemsBefore(page).most + count;
  return signals.find(({ key, value: field, isRemote }) => {
    if (isRemote || isFieldRole(key, "partial")) return false;
    if (typeof field === "boolean") return (field ? CUT_IF_TRUE : CUT_IF_FALSE).test(key);
    return (
      !total &&
      count > 0 &&
      COUNT_FIELD.test(key) &&
      !/limit|retry|request|page/.test(key) &&
      (toCount(field) ?? 0) > shown
    );
  });
}

/** True for a link to the same list with a query value that the request did not send. */
function linksToAnotherPage(page: PageContext, { key, value }: Signal): boolean {
  const url = isUrl(value) && !ORDINARY_FIELD.test(key) && absoluteLink(page, value);
  return !!url && isSameList(url, page.reply.url) && changesQuery(page.request, url);
}

function changesQuery(request: HttpRequest, url: string): boolean {
  const sent = queryOf(request.url);
  return [...queryOf(url)].some(([name, value]) => !sent.getAll(name).includes(value));
}

function judgeRange({ reply }: PageContext): Next | undefined {
  const [, last, total] = /(\d+)\/(\d+|\*)$/.exec(reply.headers["content-range"] ?? "") ?? [];
  if (total !== undefined && total !== "*") return Number(last) + 1 < Number(total) ? { more: "yes" } : END;
  const isPartial = total === "*" || reply.status === 206;
  return isPartial ? { more: "maybe", doubt: { name: "content-range", isHeader: true } } : undefined;
}

/** An input that pages, and that the reply gave no way to use. */
function findPagingInput({ inputs, signals, value, documentsCursor }: PageContext): PageInput | undefined {
  const cursor = inputWithRole(inputs, "cursor");
  if (!cursor) {
    const paging = inputs.filter(({ roles }) => roles.length > 0 && !isOnlyFilter(roles));
    return paging.find(({ roles }) => !roles.includes("size")) ?? paging[0];
  }
  // A server that pages by cursor leaves it out of the last page. But it may be there under a name that is not known.
  const mayBeCursor = ({ key, value: field, isHeader }: Signal) =>
    !isHeader &&
    typeof field === "string" &&
    /^\S+$/.test(field) &&
    !ORDINARY_FIELD.test(key) &&
    !/prev|before|start|count$/.test(key);
  const looksAbsent = !signals.some((signal) => !signal.isRemote && mayBeCursor(signal));
  return isObject(value) && (documentsCursor?.() ?? looksAbsent) ? undefined : cursor;
}

/** Items with no id cannot be paged by one, so `after` and `before` then filter by something else. */
const isOnlyFilter = (roles: PageInput["roles"]) => roles.every((role) => role === "afterId" || role === "beforeId");
