/** Values as OpenAPI's styles write them, which follow RFC 6570. */

import { isObject, type JsonObject, own, stringifyJson, textOf } from "../base/json.ts";
import { decode, encode, encodePathValue, type Pair } from "../base/url.ts";
import { mediaKind } from "../model/http.ts";
import type { Serialisation } from "../model/inputs.ts";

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

const keepEscapes = (encoded: string) => encoded.replace(/%25([\dA-Fa-f]{2})/g, "%$1");

/** Reserved characters stay, but for those that would end the value or change its meaning in a query. */
const encodeReserved: Encode = (text) =>
  keepEscapes(encode(text).replace(/%(2F|3A|3F|40|21|24|27|28|29|2A|2C|3B|3D)/g, decodeURIComponent));

/** The `[name, value]` pairs of a query parameter, a cookie or a form field, each encoded with `escapeName`. */
export function formPairs(name: string, value: unknown, how: Serialisation, escapeName = encode): Pair[] {
  const { style = "form", explode = style === "form" || style === "cookie", contentType } = how;
  const escaped = how.allowReserved && escapeName === encode ? encodeReserved : escapeName;
  const pair = (key: string, field: unknown): Pair => [escapeName(key), escaped(scalar(field))];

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

/** True where a form field's encoding names a style. Without one, an object is written as JSON. */
export const isStyled = ({ style, explode, allowReserved }: Serialisation = {}): boolean =>
  style !== undefined || explode !== undefined || allowReserved !== undefined;

/** The name under which a form sends a field. */
export const wireName = (field: string, value: unknown, how: Serialisation): string =>
  how.brackets && Array.isArray(value) ? `${field}[]` : field;

/** The pairs of a whole form, each field written by its own encoding. */
export function formFieldPairs(fields: JsonObject, encoding: Serialisation["encoding"]): Pair[] {
  return entriesOf(fields).flatMap(([field, value]) => {
    const how = own(encoding, field) ?? {};
    const name = wireName(field, value, how);
    if (isStyled(how)) return formPairs(name, value, { ...how, contentType: undefined });
    const isJson = isObject(value) || (typeof value !== "string" && mediaKind(how.contentType) === "json");
    return formPairs(name, value, isJson ? { contentType: "application/json" } : {});
  });
}

/** The query string that an OpenAPI 3.2 `querystring` parameter stands for. With no content type it is a form. */
export function wholeQueryValue(value: unknown, { contentType, encoding }: Serialisation): string {
  if (contentType) return encode(asContent(value, contentType));
  if (isObject(value)) return joinPairs(formFieldPairs(value, encoding));
  // Text is a form that is already written, so only what a URL cannot hold is encoded.
  return textOf(value).replace(/[^&+]+/g, encodeReserved);
}

/** `a[b][0]=c`. An empty array or object is an empty value, which is how such APIs clear a field. */
function nestedPairs(name: string, value: unknown): [string, unknown][] {
  if (!Array.isArray(value) && !isObject(value)) return [[name, value]];
  const inner = entriesOf(value).flatMap(([key, field]) => nestedPairs(`${name}[${key}]`, field));
  return inner.length ? inner : [[name, ""]];
}

/** OpenAPI 3.2's `cookie` style encodes nothing, but a value must not be able to start another cookie. */
export const cookiePairs = (name: string, value: unknown, how: Serialisation): Pair[] =>
  formPairs(name, value, how, how.style === "cookie" ? (text) => text.replace(/[^!-:<-~]+/g, encode) : encode);

export const joinPairs = (pairs: Pair[], separator = "&"): string =>
  pairs.map((pair) => pair.join("=")).join(separator);

export function headerValue(value: unknown, { explode = false, style = "", contentType }: Serialisation): string {
  if (contentType) return asContent(value, contentType);
  return pieces(value, explode, String).join(decodeURIComponent(DELIMITERS[style] ?? ","));
}

/** Encodes one piece of a path value. `label` is what an error calls it. */
function encodeInPath(text: string, label: string, { allowReserved, spansSegments }: Serialisation): string {
  const encoded = encodePathValue(text, label);
  if (!allowReserved) return spansSegments ? encoded.replaceAll("%2F", "/") : encoded;
  // Escapes pass through, so the value is checked again as the server will read it.
  encodePathValue(decode(text), label);
  return keepEscapes(encoded.replace(/%(2F|3A|40|21|24|26|27|28|29|2A|2B|2C|3B|3D)/g, decodeURIComponent));
}

export function pathValue(name: string, value: unknown, how: Serialisation): string {
  const { style = "simple", explode = false, contentType } = how;
  const whole: Encode = (text) => encodePathValue(text, `<${name}>`);
  const escaped: Encode = (text) => encodeInPath(text, `<${name}>`, how);
  if (contentType) return whole(asContent(value, contentType));
  const parts = pieces(value, explode, escaped);
  if (!parts.length) whole("");
  if (style === "label") return `.${parts.join(explode ? "." : ",")}`;
  if (style !== "matrix") return parts.join(DELIMITERS[style] ?? ",");
  if (!explode) return `;${encode(name)}=${parts.join(",")}`;
  return parts.map((part) => (isObject(value) ? `;${part}` : `;${encode(name)}=${part}`)).join("");
}
