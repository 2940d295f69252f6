/** The ways in which a request can make a server run another operation than its method and URL name. */
import { isObject, tryParseJson } from "../base/json.ts";
import { memoizeText } from "../base/memoize.ts";
import { splitUrl } from "../base/url.ts";
import type { HttpRequest } from "../model/http.ts";

/** Headers that make some servers run another method, or another path, than the request names. */
const OVERRIDE_HEADERS = [
  "x-http-method-override",
  "x-http-method",
  "x-method-override",
  "x-original-url",
  "x-rewrite-url",
];

const OVERRIDE_HEADER = new RegExp(`^(${OVERRIDE_HEADERS.join("|").replaceAll("-", "[-_]")})$`, "i");

/** Rails and Laravel take the method from this field of a query or a body. */
const METHOD_FIELD = "_method";

/** AWS's query APIs take the operation from this field, in the query or in a form. */
export const ACTION_FIELD = "Action";

/** A name as the most lenient servers read it: PHP takes `a.b` for `a_b`, CGI takes `A-B` for it, and `a[0]` sets `a`. */
export const looseName = memoizeText((name) =>
  name
    .toLowerCase()
    .replace(/^[\s[\]]+|[[\]\0].*/gs, "")
    .trimEnd()
    .replace(/[-. ]/g, "_"),
);

export const isMethodField = (name: string): boolean => looseName(name) === METHOD_FIELD;

export const hasOverrideHeader = (headers: object): boolean =>
  Object.keys(headers).some((name) => OVERRIDE_HEADER.test(name));

/** True if a form's field names another action than the query does. A value that is not known counts as different. */
export function overridesAction(name: string, value: unknown, query: string): boolean {
  if (name !== ACTION_FIELD) return false;
  const action = new URLSearchParams(query).get(ACTION_FIELD);
  return action !== null && action !== value;
}

const queryFields = (url: string) => [...new URLSearchParams(splitUrl(url).query)];

/** True if a header or a query parameter overrides the method. */
export const overridesMethod = ({ headers, url }: HttpRequest): boolean =>
  hasOverrideHeader(headers) || queryFields(url).some(([name]) => isMethodField(name));

/** The top-level fields of a body that is in memory. Any body that is not JSON is read as a form. */
function bodyFields({ body }: HttpRequest): { json: [string, unknown][]; form: [string, string][] } {
  const text = typeof body === "string" || body instanceof Uint8Array ? Buffer.from(body).toString() : "";
  if (!/^\s*[{[]/.test(text)) return { json: [], form: [...new URLSearchParams(text)] };
  const value = tryParseJson(text);
  return { json: isObject(value) ? Object.entries(value) : [], form: [] };
}

/** True if a field of the body overrides the method or the action. */
export function overridesInBody(request: HttpRequest): boolean {
  const { json, form } = bodyFields(request);
  const { query } = splitUrl(request.url);
  return (
    [...json, ...form].some(([name]) => isMethodField(name)) ||
    form.some(([name, value]) => overridesAction(name, value, query))
  );
}

/**
 * True if a server may run the request as a DELETE. Any header or parameter with "method" in its name counts, because
 * some APIs have a name of their own for it, such as `?method=delete` in Facebook's Graph API.
 */
export function overridesToDelete(request: HttpRequest): boolean {
  const { json, form } = bodyFields(request);
  const inHead = [...Object.entries(request.headers), ...queryFields(request.url)];
  const overrides = [
    ...inHead.filter(([name]) => /method/i.test(name)),
    ...[...json, ...form].filter(([name]) => isMethodField(name)),
  ];
  return overrides.some(([, value]) => typeof value === "string" && value.trim().toUpperCase() === "DELETE");
}
