/** The ways in which a request can make a server run another method than it names. */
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

export const overridesMethod = (headers: object, url: string): boolean =>
  Object.keys(headers).some((name) => OVERRIDE_HEADERS.includes(name.toLowerCase().replaceAll("_", "-"))) ||
  new URLSearchParams(splitUrl(url).query).has("_method");

/** Rails and Laravel take `_method` from a POST's body too, and AWS takes `Action` from its form. */
export function overridesInBody({ body, url }: HttpRequest): boolean {
  if (typeof body !== "string" && !(body instanceof Uint8Array)) return false;
  const text = Buffer.from(body).toString();
  if (/^\s*[{[]/.test(text)) return /"_method"\s*:/.test(text);
  const form = new URLSearchParams(text);
  const action = new URLSearchParams(splitUrl(url).query).get("Action");
  return form.has("_method") || (action !== null && form.getAll("Action").some((other) => other !== action));
}
