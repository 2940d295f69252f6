/** The parameters and headers of a request that reach the API. */
import type { IncomingHttpHeaders } from "node:http";
import { pairName, textBefore } from "../../base/url.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { fixedQuery, type Route } from "../../catalog/routes.ts";
import type { Parameter, Resolve } from "../../model/command.ts";
import { type MediaKind, mediaKind } from "../../model/http.ts";
import type { Api, Operation } from "../../model/operation.ts";
import { flatten, typesOf } from "../../schema/fold.ts";
import { Refusal } from "../refusal.ts";

/** Headers that mean the same to every API, and choose neither the operation nor the caller. */
const COMMON_HEADERS = (
  "accept accept-encoding accept-language cache-control content-disposition content-encoding content-language " +
  "content-md5 content-range content-type idempotency-key if-match if-modified-since if-none-match if-range " +
  "if-unmodified-since last-event-id prefer range traceparent tracestate user-agent x-request-id"
).split(" ");

export const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|http2-settings)$/;

/** A document that declares one of these does not make it the client's to set. */
const OWN_HEADERS = /^(authorization|cookie|host|content-length|expect|via|forwarded|x-forwarded-.*|x-real-ip)$/;

/** A name as the most lenient servers read it: PHP takes `a.b` for `a_b`, CGI takes `A-B` for it, and `a[0]` sets `a`. */
export const looseName = (name: string): string =>
  name
    .toLowerCase()
    .replace(/^[\s[\]]+|[[\]\0].*/gs, "")
    .trimEnd()
    .replace(/[-. ]/g, "_");

/** The names that carry a credential or choose a user, as `looseName` spells them. */
export type Guarded = Record<"query" | "header" | "cookie", Set<string>>;

/** Those of the API's security schemes, and those of an operation's `parameters` that are really credentials. */
export function guardedNames(api?: Api, parameters: Parameter[] = []): Guarded {
  const slots = [...Object.values(api?.schemes ?? {}), ...parameters.filter(({ credential }) => credential)];
  const named = (place: string) => slots.flatMap(({ in: at, name }) => (at === place && name ? looseName(name) : []));
  // RFC 6750 lets any server that takes a bearer token take it as `access_token`.
  return {
    query: new Set([...named("query"), "access_token"]),
    header: new Set(named("header")),
    cookie: new Set(named("cookie")),
  };
}

/** What an operation takes from a client. */
export interface Inputs {
  guarded: Guarded;
  /** How often a query parameter may be given. */
  query(name: string): "never" | "once" | "many";
  headers: Set<string>;
  cookies: Set<string>;
  /** Absent where no document describes the request. */
  bodyKinds?: MediaKind[];
  bodyFields: Set<string>;
}

/** The inputs of a request that no document describes. */
export const openInputs = (guarded: Guarded): Inputs => ({
  guarded,
  query: () => "many",
  headers: new Set(COMMON_HEADERS.filter((name) => !guarded.header.has(looseName(name)))),
  cookies: new Set(),

  bodyFields: new Set(),
});

export function allowedInputs(route: Route, operation: Operation, { meta, resolve }: Catalog): Inputs {
  const { parameters, paging, body } = operation;
  const guarded = guardedNames(meta.api, parameters);
  const namesIn = (place: "header" | "cookie") =>
    parameters.flatMap(({ name, in: at }) => (at === place && !guarded[place].has(looseName(name)) ? name : []));
  const headers = namesIn("header")
    .map((name) => name.toLowerCase())
    .filter((name) => ![HOP_BY_HOP, OWN_HEADERS].some((pattern) => pattern.test(name.replaceAll("_", "-"))));

  const single = new Set(fixedQuery(route).map(([name]) => name));
  if (paging?.param && paging.in !== "body") single.add(paging.param);
  const repeated = new Set<string>();
  let takesAny = false;
  for (const parameter of parameters.filter((one) => one.in === "query")) {
    const { isSingle, fields } = shapeOf(parameter, resolve);
    (isSingle ? single : repeated).add(parameter.name);
    for (const field of fields ?? []) repeated.add(field);
    takesAny ||= fields?.length === 0;
  }
  const isRepeated = (name: string) => takesAny || repeated.has(name) || repeated.has(name.replace(/\[.*/s, ""));
  return {
    guarded,
    query: (name) => (single.has(name) ? "once" : isRepeated(name) ? "many" : "never"),
    headers: new Set([...openInputs(guarded).headers, ...headers]),
    cookies: new Set(namesIn("cookie")),
    bodyKinds: body?.content.map(({ mediaType }) => mediaKind(mediaType)) ?? [],
    bodyFields: new Set(body?.content.flatMap(({ schema }) => Object.keys(flatten(schema, resolve).properties ?? {}))),
  };
}

/** `fields` are the names under which an exploded object is sent. One that lists none may use any. */
function shapeOf({ schema, style = "form", explode = style === "form", contentType }: Parameter, resolve: Resolve) {
  const view = flatten(schema, resolve);
  const types = typesOf(view);
  const isExploded = types?.includes("object") && explode && style === "form" && !contentType;
  return {
    isSingle: !!types && !types.includes("array") && !types.includes("object"),
    fields: isExploded ? Object.keys(view.properties ?? {}) : undefined,
  };
}

export const nameOfPair = (pair: string): string => pairName(pair.replaceAll("+", " "));

/** The query to forward, without its `?`, and the undeclared names that were left out of it. */
export function filterQuery(query: string, inputs: Inputs): { query: string; dropped: string[] } {
  const kept: string[] = [];
  const [seen, dropped] = [new Set<string>(), new Set<string>()];
  for (const pair of query.split("&").filter(Boolean)) {
    const name = nameOfPair(pair);
    const loose = looseName(name);
    if (loose === "_method") throw new Refusal("input_denied", "A method override is refused.");
    if (inputs.guarded.query.has(loose)) continue;
    const times = inputs.query(name);
    // Servers disagree on which of two values counts.
    if (times === "once" && seen.has(name))
      throw new Refusal("malformed_request", `The parameter ${name} is given twice.`);
    seen.add(name);
    if (times === "never") dropped.add(name);
    // Some servers also split a query at ";".
    else kept.push(pair.replaceAll(";", "%3B"));
  }
  return { query: kept.join("&"), dropped: [...dropped] };
}

export function filterHeaders(given: IncomingHttpHeaders, inputs: Inputs): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const name in given) if (inputs.headers.has(name)) headers[name] = `${given[name]}`;
  for (const name of connectionOptions(given)) delete headers[name];
  const cookies = given.cookie
    ?.split(/; */)
    // Some servers also split cookies at a space, or at a comma before a name.
    .filter((pair) => inputs.cookies.has(textBefore(pair, "=")) && !/^[^\s,]*[\s,].*=/.test(pair));
  if (cookies?.length) headers.cookie = cookies.join("; ");
  return headers;
}

/** The headers that `Connection` marks as meant for one hop. */
export const connectionOptions = ({ connection = "keep-alive" }: IncomingHttpHeaders): string[] =>
  connection === "keep-alive" ? [] : connection.toLowerCase().split(/\s*,\s*/);
