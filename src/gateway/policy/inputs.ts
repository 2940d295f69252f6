/** The parameters and headers of a request that reach the API. */
import type { IncomingHttpHeaders } from "node:http";
import { credentialPlaces } from "../../auth/schemes.ts";
import { decode, pairName, textBefore } from "../../base/url.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { fixedQuery, type Route } from "../../catalog/routes.ts";
import { type MediaKind, mediaKind } from "../../model/http.ts";
import type { Parameter } from "../../model/inputs.ts";
import type { Api, Operation } from "../../model/operation.ts";
import type { Resolve } from "../../model/schema.ts";
import { selectingHeader } from "../../policy/effect.ts";
import { isMethodField, looseName } from "../../policy/override.ts";
import { flatten, typesOf } from "../../schema/fold.ts";
import { Refusal } from "../refusal.ts";

/** Headers that mean the same to every API, and choose neither the operation nor the caller. */
const COMMON_HEADERS = (
  "accept accept-encoding accept-language cache-control content-disposition content-encoding content-language " +
  "content-md5 content-range content-type idempotency-key if-match if-modified-since if-none-match if-range " +
  "if-unmodified-since last-event-id prefer range traceparent tracestate user-agent x-request-id"
).split(" ");

export const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|http2-settings)$/;

/** A client may never set these, even if the document declares them. */
const OWN_HEADERS = /^(authorization|cookie|host|content-length|expect|via|forwarded|x-forwarded-.*|x-real-ip)$/;

/** The names that carry a credential or choose a user, as `looseName` spells them. */
export type Guarded = Record<"query" | "header" | "cookie", Set<string>>;

export function guardedNames(api?: Api, parameters: Parameter[] = []): Guarded {
  const places = credentialPlaces(api, parameters);
  const namesIn = (place: string) =>
    new Set(places.filter((one) => one.in === place).map(({ name }) => looseName(name)));
  return { query: namesIn("query"), header: namesIn("header"), cookie: namesIn("cookie") };
}

/** What an operation takes from a client. */
export interface AllowedInputs {
  guarded: Guarded;
  /** How often a query parameter may be given. */
  query(name: string): "never" | "once" | "many";
  headers: Set<string>;
  cookies: Set<string>;
  /** Absent where no document describes the request. */
  bodyKinds?: MediaKind[];
  bodyFields: Set<string>;
}

/** The inputs of a request that no document describes. The app's context headers go with every request. */
export function openInputs(api?: Api, parameters?: Parameter[]): AllowedInputs {
  const guarded = guardedNames(api, parameters);
  return {
    guarded,
    query: () => "many",
    headers: settableHeaders([...COMMON_HEADERS, ...(api?.contextHeaders ?? [])], guarded),
    cookies: new Set(),
    bodyFields: new Set(),
  };
}

function settableHeaders(names: string[], guarded: Guarded): Set<string> {
  const isReserved = (name: string) =>
    guarded.header.has(looseName(name)) ||
    [HOP_BY_HOP, OWN_HEADERS].some((pattern) => pattern.test(name.replaceAll("_", "-")));
  return new Set(names.map((name) => name.toLowerCase()).filter((name) => !isReserved(name)));
}

export function allowedInputs(route: Route, operation: Operation, { meta, resolve }: Catalog): AllowedInputs {
  const { parameters, body } = operation;
  const { guarded, headers } = openInputs(meta.api, parameters);
  const namesIn = (place: string) => parameters.filter((one) => one.in === place).map(({ name }) => name);
  const selector = selectingHeader(route);
  return {
    guarded,
    query: allowedQuery(route, operation, resolve),
    headers: settableHeaders([...headers, ...namesIn("header"), ...(selector ? [selector.name] : [])], guarded),
    cookies: new Set(namesIn("cookie").filter((name) => !guarded.cookie.has(looseName(name)))),
    bodyKinds: body?.content.map(({ mediaType }) => mediaKind(mediaType)) ?? [],
    bodyFields: new Set(body?.content.flatMap(({ schema }) => Object.keys(flatten(schema, resolve).properties ?? {}))),
  };
}

function allowedQuery(route: Route, { parameters, paging }: Operation, resolve: Resolve): AllowedInputs["query"] {
  const single = new Set(fixedQuery(route).map(([name]) => name));
  if (paging?.param && paging.in !== "body") single.add(paging.param);
  const repeated = new Set<string>();
  let takesAny = false;
  for (const parameter of parameters.filter((one) => one.in === "query")) {
    const { isSingle, fields } = describeShape(parameter, resolve);
    (isSingle ? single : repeated).add(parameter.name);
    for (const field of fields ?? []) repeated.add(field);
    takesAny ||= fields?.length === 0;
  }
  return (name) => {
    if (single.has(name)) return "once";
    return takesAny || repeated.has(name) || repeated.has(textBefore(name, "[")) ? "many" : "never";
  };
}

/** `fields` are the names under which an exploded object is sent. An object that lists none may use any name. */
function describeShape(
  { schema, style = "form", explode = style === "form", contentType }: Parameter,
  resolve: Resolve,
) {
  const view = flatten(schema, resolve);
  const types = typesOf(view);
  const isExploded = types?.includes("object") && explode && style === "form" && !contentType;
  return {
    isSingle: !!types && !types.includes("array") && !types.includes("object"),
    fields: isExploded ? Object.keys(view.properties ?? {}) : undefined,
  };
}

/** The decoded name in a query's or a form's `name=value`, where `+` is a space. */
export const nameOfPair = (pair: string): string => pairName(pair.replaceAll("+", " "));

/** The decoded value in a query's or a form's `name=value`, where `+` is a space. */
export const valueOfPair = (pair: string): string =>
  decode(pair.slice(textBefore(pair, "=").length + 1).replaceAll("+", " "));

/** The query to forward, without its `?`, and the undeclared names that were left out of it. */
export function filterQuery(query: string, inputs: AllowedInputs): { query: string; dropped: string[] } {
  const kept: string[] = [];
  const seen = new Set<string>();
  const dropped: string[] = [];
  for (const pair of query.split("&")) {
    if (!pair) continue;
    const name = nameOfPair(pair);
    if (isMethodField(name)) throw new Refusal("input_denied", "A method override is refused.");
    if (inputs.guarded.query.has(looseName(name))) continue;
    const times = inputs.query(name);
    // Servers disagree on which of two values counts.
    if (times === "once" && seen.has(name))
      throw new Refusal("malformed_request", `The parameter ${name} is given twice.`);
    if (times !== "never") kept.push(pair);
    else if (!seen.has(name)) dropped.push(name);
    seen.add(name);
  }
  // Some servers also split a query at ";".
  return { query: kept.join("&").replaceAll(";", "%3B"), dropped };
}

export function filterHeaders(given: IncomingHttpHeaders, inputs: AllowedInputs): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const name in withoutHopHeaders(given)) if (inputs.headers.has(name)) headers[name] = `${given[name]}`;
  const cookies = given.cookie
    ?.split(/; */)
    // Some servers also split cookies at a space, or at a comma before a name.
    .filter((pair) => inputs.cookies.has(textBefore(pair, "=")) && !/^[^\s,]*[\s,].*=/.test(pair));
  if (cookies?.length) headers.cookie = cookies.join("; ");
  return headers;
}

/** Leaves out the headers that `Connection` marks as meant for one hop. */
export function withoutHopHeaders(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const { connection = "keep-alive" } = headers;
  if (connection === "keep-alive") return headers;
  const marked = connection.toLowerCase().split(/\s*,\s*/);
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !marked.includes(name)));
}
