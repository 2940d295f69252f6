import { ValidationError } from "./errors.ts";

/** A `{name}` in a path as a document spells it. */
export const PLACEHOLDER = /\{([^{}]+)\}/g;

/** The parameter that a placeholder names: `{+name}`, `{name+}` and `{name=a/*}` all stand for `name`. */
export const placeholderName = (inner: string): string => inner.replace(/^[+*]|[+*]$|=.*/g, "");

/** True for a placeholder that is declared to span several segments. */
export const spansSegments = (inner: string): boolean => placeholderName(inner) !== inner;

/** Percent-encodes all but the unreserved characters of RFC 3986. */
export const encode = (text: string): string =>
  /^[\w.~-]*$/.test(text)
    ? text
    : encodeURIComponent(text.toWellFormed()).replace(
        /[!'()*]/g,
        (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`,
      );

/** Decodes what can be decoded, and leaves a stray `%` as it is. */
export const decode = (text: string): string =>
  text.includes("%")
    ? text.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString())
    : text;

/** The text before the first `mark`, or all of it. */
export function textBefore(text: string, mark: string): string {
  const end = text.indexOf(mark);
  return end < 0 ? text : text.slice(0, end);
}

/** The decoded name in a query's or a cookie's `name=value`. */
export const pairName = (pair: string): string => decode(textBefore(pair, "="));

/** Some servers read `\` as `/`, and drop `;parameters` from a segment. */
export const hasDotSegment = (path: string): boolean => /(^|[/\\])\.\.?([/\\;]|$)/.test(path);

/** A value, percent-encoded whole for a path. */
export function encodePathValue(value: string, name: string): string {
  // URL parsers fold ".." even when it is percent-encoded, so encoding cannot make it safe.
  const problem = value === "" ? "be empty" : hasDotSegment(value) && 'contain a "." or ".." segment';
  if (!problem) return encode(value);
  const message = `${name} may not ${problem}.`;
  throw new ValidationError({ subtype: "invalid_path", message, params: [{ param: name, message }] });
}

export const isAbsoluteUrl = (text: string): boolean => /^https?:\/\//i.test(text);

/** A path after the base URL's own. A query on the base URL is kept. */
export function joinUrl(base: string, path: string): string {
  const { path: root, query } = splitUrl(base);
  const joined = root.replace(/\/+$/, "") + (/^(\/|\?|$)/.test(path) ? path : `/${path}`);
  return withQuery(joined, query);
}

/** Splits a URL at its first `?`. A later one belongs to the query. Nothing is decoded or normalised. */
export function splitUrl(url: string): { path: string; query: string } {
  const path = textBefore(url, "?");
  return { path, query: url.slice(path.length + 1) };
}

export const pathSegments = (path: string): string[] => path.split("/").filter(Boolean);

/** Appends an encoded query to the one that `url` may already have. */
export const withQuery = (url: string, query: string): string =>
  query ? `${url}${url.includes("?") ? "&" : "?"}${query}` : url;

/** A name and a value, both already percent-encoded. */
export type Pair = [name: string, value: string];

/** Appends pairs to a query or a form, in place of any of the same names. The other pairs keep their bytes. */
export function replacePairs(query: string, pairs: Pair[]): string {
  const replaced = new Set(pairs.map(([name]) => decode(name)));
  const kept = query.split("&").filter((pair) => pair && !replaced.has(pairName(pair)));
  return [...kept, ...pairs.map((pair) => pair.join("="))].join("&");
}

/** Applies `replacePairs` to a URL's query. */
export function editQuery(url: string, pairs: Pair[]): string {
  if (!pairs.length) return url;
  const { path, query } = splitUrl(url);
  return withQuery(path, replacePairs(query, pairs));
}

/** The path and query that follow `base` in `url`, or `undefined` if `url` is not under it. */
export function pathUnder(base: string, url: string): string | undefined {
  const from = new URL(base);
  const to = new URL(url);
  const prefix = from.pathname.replace(/\/+$/, "");
  if (from.origin !== to.origin || !`${to.pathname}/`.startsWith(`${prefix}/`)) return undefined;
  return (to.pathname.slice(prefix.length) || "/") + to.search;
}
