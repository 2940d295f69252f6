/** Turning the request for one page into the request for another. */

import { isNumber, isObject, stringifyJson, textOf, tryParseJson, valueAt, withValueAt } from "../base/json.ts";
import { editQuery, encode, type Pair, replacePairs, splitUrl } from "../base/url.ts";
import { setHeader } from "../http/build.ts";
import { retarget } from "../http/redirect.ts";
import { type HttpRequest, mediaKind } from "../model/http.ts";
import { isCounter, type PageInput } from "./page-input.ts";

export interface InputStep {
  input: PageInput;
  value: unknown;
}

export interface UrlStep {
  url: string;
  /** Given where the reply says how to ask for the URL. Otherwise the request keeps its method and body. */
  method?: string;
  body?: unknown;
}

/** The way to another page. */
export type Step = InputStep | UrlStep;

/** A whole number, given as one or as its digits. */
export const toCount = (value: unknown): number | undefined =>
  (isNumber(value) || typeof value === "string") && /^\d+$/.test(`${value}`) ? Number(value) : undefined;

export const queryOf = (url: string): URLSearchParams => new URLSearchParams(splitUrl(url).query);

const isForm = ({ headers }: HttpRequest) => mediaKind(headers["content-type"]) === "form";

/** The value that a request gives an input. */
export function sentValue(request: HttpRequest, { name, in: place }: PageInput): unknown {
  if (place === "query") return queryOf(request.url).get(name) ?? undefined;
  if (place === "header") return request.headers[name.toLowerCase()];
  if (typeof request.body !== "string") return undefined;
  if (isForm(request)) return new URLSearchParams(request.body).get(name) ?? undefined;
  return valueAt(tryParseJson(request.body), name.split(".")) ?? undefined;
}

/** False where a step cannot be written into the request: its body is a file, XML or multipart. */
export function canApply(request: HttpRequest, step: Step): boolean {
  if (!("input" in step) || step.input.in !== "body" || request.body === undefined) return true;
  return typeof request.body === "string" && (isForm(request) || isObject(tryParseJson(request.body)));
}

export function applyStep(request: HttpRequest, step: Step): HttpRequest {
  if ("url" in step) return followUrl(request, step);
  const { input, value } = step;
  const pairs: Pair[] = [[encode(input.name), encode(textOf(value))]];
  if (input.in === "query") return { ...request, url: editQuery(request.url, pairs) };
  if (input.in === "header") {
    const headers = { ...request.headers };
    setHeader(headers, input.name, textOf(value));
    return { ...request, headers };
  }
  const text = typeof request.body === "string" ? request.body : "";
  if (isForm(request)) return { ...request, body: replacePairs(text, pairs) };
  // A header can only give a position as text.
  const typed = isCounter(input) && input.schema?.types?.join() !== "string" ? (toCount(value) ?? value) : value;
  return withJsonBody(request, withValueAt(tryParseJson(text), input.name.split("."), typed));
}

function followUrl(request: HttpRequest, { url, method, body }: UrlStep): HttpRequest {
  const next = { ...retarget(request, url), method: method ?? request.method };
  if (body !== undefined) return withJsonBody(next, body);
  if (next.method !== "GET" || request.method === "GET") return next;
  const { "content-type": _, ...headers } = next.headers;
  return { method: "GET", url, headers };
}

const withJsonBody = (request: HttpRequest, body: unknown): HttpRequest => ({
  ...request,
  headers: { "content-type": "application/json", ...request.headers },
  body: stringifyJson(body),
});

/** Equal for two requests that ask for the same page, whatever the order and the encoding of their queries. */
export function requestKey({ url, headers, body }: HttpRequest): string {
  const query = queryOf(url);
  query.sort();
  return [splitUrl(url).path, query, ...Object.values(headers), typeof body === "string" ? body : ""].join("\n");
}
