/** Values as OpenAPI's styles write them, which follow RFC 6570. */
import type { Serialisation } from "../model/command.ts";
import { mediaKind } from "../model/http.ts";
import { isObject, stringifyJson, textOf } from "../model/json.ts";
import { encode, encodePathValue } from "../model/path.ts";

type Encode = (text: string) => string;

const DELIMITERS: Record<string, string> = { spaceDelimited: "%20", pipeDelimited: "%7C", tabDelimited: "%09" };

/** What a style cannot spell, such as an object inside an array, is JSON. */
const scalar = (value: unknown) => (value === null ? "" : textOf(value));

const asContent = (value: unknown, contentType: string) =>
  mediaKind(contentType) === "json" ? stringifyJson(value) : textOf(value);

const entriesOf = (value: object) => Object.entries(value).filter(([, field]) => field !== undefined);

/** The pieces of an array or an object. An exploded object's are `key=value`; otherwise keys and values alternate. */
function pieces(value: unknown, explode: boolean, escaped: Encode): string[] {
  if (Array.isArray(value)) return value.map((item) => escaped(scalar(item)));
  if (!isObject(value)) return [escaped(scalar(value))];
  const pairs = entriesOf(value).map(([key, field]) => [escaped(key), escaped(scalar(field))]);
  return explode ? pairs.map((pair) => pair.join("=")) : pairs.flat();
}

/** Reserved characters stay, but for those that would end the value or change its meaning in a query. */
const encodeReserved: Encode = (text) =>
  encode(text)
    .replace(/%(2F|3A|3F|40|21|24|27|28|29|2A|2C|3B|3D)/g, decodeURIComponent)
    .replace(/%25([\dA-Fa-f]{2})/g, "%$1");

/** The `[name, value]` pairs of a query parameter, a cookie or a form field, each encoded with `escapeName`. */
export function formPairs(name: string, value: unknown, how: Serialisation, escapeName = encode): [string, string][] {
  const { style = "form", explode = style === "form" || style === "cookie", contentType } = how;
  const escaped = how.allowReserved && escapeName === encode ? encodeReserved : escapeName;
  const pair = (key: string, field: unknown): [string, string] => [escapeName(key), escaped(scalar(field))];

  if (contentType) return [pair(name, asContent(value, contentType))];
  if (style === "deepObject") return nestedPairs(name, value).map(([key, field]) => pair(key, field));
  if (explode && Array.isArray(value)) return value.map((item) => pair(name, item));
  if (explode && isObject(value)) {
    return entriesOf(value).flatMap(([key, field]) => [field].flat().map((item) => pair(key, item)));
  }
  const delimiter = DELIMITERS[style] ?? ",";
  const parts = pieces(value, false, escaped);
  return parts.length
    ? [[escapeName(name), parts.join(escapeName(decodeURIComponent(delimiter)).replace("%2C", ","))]]
    : [];
}

/** `a[b][0]=c`. An empty array or object is an empty value, which is how such APIs clear a field. */
function nestedPairs(name: string, value: unknown): [string, unknown][] {
  if (!Array.isArray(value) && !isObject(value)) return [[name, value]];
  const inner = entriesOf(value).flatMap(([key, field]) => nestedPairs(`${name}[${key}]`, field));
  return inner.length ? inner : [[name, ""]];
}

/** OpenAPI 3.2's `cookie` style encodes nothing, but a value must not be able to start another cookie. */
export const cookiePairs = (name: string, value: unknown, how: Serialisation): [string, string][] =>
  formPairs(name, value, how, how.style === "cookie" ? (text) => text.replace(/[^!-:<-~]+/g, encode) : encode);

export const joinPairs = (pairs: [string, string][], separator = "&"): string =>
  pairs.map((pair) => pair.join("=")).join(separator);

export function headerValue(value: unknown, { explode = false, style = "", contentType }: Serialisation): string {
  if (contentType) return asContent(value, contentType);
  return pieces(value, explode, String).join(decodeURIComponent(DELIMITERS[style] ?? ","));
}

export function pathValue(name: string, value: unknown, how: Serialisation): string {
  const { style = "simple", explode = false, contentType } = how;
  const whole: Encode = (text) => encodePathValue(text, `<${name}>`);
  const escaped: Encode = how.allowReserved ? (text) => whole(text).replaceAll("%2F", "/") : whole;
  if (contentType) return whole(asContent(value, contentType));
  const parts = pieces(value, explode, escaped);
  if (!parts.length) whole("");
  if (style === "label") return `.${parts.join(explode ? "." : ",")}`;
  if (style !== "matrix") return parts.join(DELIMITERS[style] ?? ",");
  if (!explode) return `;${encode(name)}=${parts.join(",")}`;
  return parts.map((part) => (isObject(value) ? `;${part}` : `;${encode(name)}=${part}`)).join("");
}
