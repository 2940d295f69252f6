/** Getting the pages of a walk: the first at its largest size, and later ones checked for being pages at all. */
import { APIError, type ReinsError, toError } from "../base/errors.ts";
import { isObject, type JsonObject, own, stringifyJson } from "../base/json.ts";
import { checkNotCutOff, discard, readJson } from "../http/reply.ts";
import { judgeValue } from "../http/verdict.ts";
import type { HttpRequest, Reply } from "../model/http.ts";
import { END, type PageResponse } from "./next.ts";
import { type Page, readPage } from "./page.ts";
import { inputWithRole, type PageInput } from "./page-input.ts";
import { largestPageSize } from "./page-size.ts";
import type { Pager } from "./pager.ts";
import { isBlank } from "./signals.ts";
import { applyStep, canApply, type InputStep, type Step, sentValue, toCount } from "./step.ts";

/** Formance refuses a cursor beside any other parameter, a page size included. */
const TAKES_NOTHING_ELSE = /\bno other param/i;

/** A page, and how it was reached. */
export interface Visit extends Pick<PageResponse, "request" | "reply" | "value"> {
  page: Page;
  /** Absent for the page that the command itself asks for. */
  step?: Step;
}

export interface FirstReply {
  request: HttpRequest;
  reply: Reply;
  /** The page size, if Reins chose it. */
  size?: InputStep;
}

export async function fetchFirst(
  given: HttpRequest,
  pager: Pager,
  fetch: (request: HttpRequest) => Promise<Reply>,
): Promise<FirstReply> {
  const plain = pager.mayProbe ? withFirstPage(given, pager) : given;
  const size = pager.mayProbe ? chooseSize(given, pager) : undefined;
  if (size) {
    const request = applyStep(plain, size);
    try {
      return { request, reply: await fetch(request), size };
    } catch (error) {
      // The document may promise a larger page than the server gives.
      if (![400, 413, 422].includes(toError(error).status ?? 0)) throw error;
    }
  }
  return { request: plain, reply: await fetch(plain) };
}

/** Some servers page only when they are given a page number. */
function withFirstPage(request: HttpRequest, { inputs, declared }: Pager): HttpRequest {
  const input = declared ? undefined : inputWithRole(inputs, "page");
  const hasOtherWays = inputs.some(({ roles }) => roles.some((role) => role !== "page" && role !== "size"));
  if (input?.first === undefined || hasOtherWays || sentValue(request, input) !== undefined) return request;
  const step = { input, value: input.first };
  return canApply(request, step) ? applyStep(request, step) : request;
}

function chooseSize(request: HttpRequest, { inputs, declared }: Pager): InputStep | undefined {
  const isSent = (input: PageInput) => sentValue(request, input) !== undefined;
  const sizes = inputs.filter(({ roles }) => roles.includes("size"));
  const ways = inputs.filter(({ roles }) => roles.length && !roles.includes("size"));
  // A page number means other items at another size, and a cursor may be a page number in disguise.
  const fixesSize = (input: PageInput) =>
    isSent(input) &&
    (input.roles.includes("page")
      ? toCount(sentValue(request, input)) !== (input.first ?? 1)
      : input.roles.includes("cursor"));
  const [input] = sizes;
  if (!input || declared?.style === "none" || sizes.some(isSent) || ways.some(fixesSize)) return undefined;
  if (ways.some(({ description }) => TAKES_NOTHING_ELSE.test(description ?? ""))) return undefined;
  // With no default and no way to page, a limit could only cut a list that would have come whole.
  if (input.assumed === undefined && !ways.length && !declared) return undefined;
  const value = largestPageSize(input);
  if (value === undefined || value <= (input.assumed ?? 0)) return undefined;
  const step = { input, value: input.schema?.types?.join() === "string" ? `${value}` : value };
  return canApply(request, step) ? step : undefined;
}

interface Later extends Pick<PageResponse, "request" | "before" | "scheme"> {
  reply: Reply;
  previous: Visit;
}

/** Reads a later page. Throws unless it is one. */
export async function readLater({ previous, ...response }: Later, pager: Pager): Promise<Omit<Visit, "step">> {
  const { request, reply, before = previous.page.before } = response;
  const { list, next } = previous.page;
  // 204 is a server's way to say that nothing is left, but it does not keep a promise.
  if (reply.status === 204 && next.more !== "yes") {
    return {
      request,
      reply,
      value: [],
      page: { list: { ...list, items: [], parts: [] }, count: 0, next: END, before },
    };
  }
  const parsed = await readJson(reply);
  await discard(reply);
  if (parsed === undefined) checkNotCutOff(reply);
  // Servers written in Go send an empty array as null.
  const value = parsed === null && Array.isArray(previous.value) ? [] : parsed;
  // A first page with no list in it cannot say where the list is.
  const path = list.parts.length || list.path.length ? list.path : undefined;
  const page =
    isObject(value) || Array.isArray(value)
      ? readPage({ ...response, value, path: path ?? emptyPath(value) }, pager)
      : undefined;
  if (page && !isErrorInstead({ value, page }, previous)) return { request, reply, value, page };
  throw incomplete(request, reply.head.length ? "A later page is not a list." : "A later page has no body.", value);
}

/** With no earlier path to go by, an object that holds nothing at all is an empty page. */
const emptyPath = (value: unknown) => (isObject(value) && !Object.keys(value).length ? [] : undefined);

const STATUS_FIELD = /^(status|state|stat|code|status_?code|result_?code|ret_?code|errcode|errno)$/i;

const isKeyed = ({ list }: Page) => list.parts.some(({ name, keys }) => keys && name === (list.path.at(-1) ?? ""));

/** True where a page differs from the one before it in a way that an error would. */
function isErrorInstead({ value, page }: Pick<Visit, "value" | "page">, previous: Visit): boolean {
  const { list, count } = page;
  const earlier = previous.value;
  if (!isObject(value)) return false;
  // Any object can pass for items by id.
  if (count > 0 && isKeyed(page)) {
    const wasArray = previous.page.count > 0 && !isKeyed(previous.page);
    return wasArray || !list.items.every(isObject) || judgeValue(value) !== undefined;
  }
  if (count > 0) return false;
  if (judgeValue(value) || !isObject(earlier)) return true;
  const differs = (key: string) => stringifyJson(value[key]) !== stringifyJson(own(earlier, key));
  const changed = Object.keys(value).filter((key) => !isEmpty(value[key]) && differs(key));
  if (changed.some((key) => STATUS_FIELD.test(key) && !/zero|empty|no_?(more|results)/i.test(`${value[key]}`)))
    return true;
  // Some servers leave an empty list out, but then they add nothing in its place.
  return list.parts.length === 0 && changed.some((key) => !Object.hasOwn(earlier, key));
}

const isEmpty = (field: unknown) =>
  isBlank(field) || (field instanceof Object && !Object.keys(field as JsonObject).length);

export const incomplete = ({ url }: HttpRequest, message: string, body?: unknown): ReinsError =>
  new APIError({ subtype: "pagination_incomplete", message, url, body });
