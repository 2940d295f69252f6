/** The places in a request that hold a credential, and how a value is put there. */
import { REDACTED } from "../base/secrets.ts";
import { decode, editQuery, encode, pairName, splitUrl } from "../base/url.ts";
import { setHeader } from "../http/build.ts";
import type { HttpRequest } from "../model/http.ts";

/** The rows of `AUTH_SCHEMES`. */
export type SchemeKind = "unsupported" | "certificate" | "aws" | "extra" | "key" | "basic" | "bearer";

/** A place in a request that holds a credential. */
export interface Slot {
  takes: SchemeKind;
  /** The document's name for its scheme. */
  scheme?: string;
  /** `header`, `query`, `cookie`, or `tls` for the connection itself. */
  in: string;
  /** In lower case for a header. */
  name: string;
  /** The text around the value, such as `Bearer ` with its space. */
  prefix?: string;
  suffix?: string;
}

export const BEARER: Slot = { takes: "bearer", in: "header", name: "authorization", prefix: "Bearer " };
export const BASIC: Slot = { ...BEARER, takes: "basic", prefix: "Basic " };
export const CERTIFICATE: Slot = { takes: "certificate", in: "tls", name: "certificate" };

export const isAuthorization = (slot: Slot): boolean => slot.in === "header" && slot.name === "authorization";

/** The values that the request already has in a slot. One that was copied from redacted output does not count. */
export function valuesIn({ url, headers }: HttpRequest, { in: place, name }: Slot): string[] {
  if (place === "header") return name in headers ? [headers[name] ?? ""] : [];
  if (place === "tls") return [];
  const pairs = place === "query" ? splitUrl(url).query.split("&") : (headers.cookie ?? "").split(/; */);
  return pairs
    .filter((pair) => pairName(pair) === name)
    .map((pair) => decode(pair.replace(/^[^=]*=?/, "")))
    .filter((value) => !value.endsWith(REDACTED));
}

const SCHEME_WORD = /^(bearer|token|basic|bot|oauth|jwt|key|api-?key|ssws|digest|dpop|negotiate) /i;

/** A value that starts with a scheme's word was given whole. */
function formatValue({ prefix, suffix = "" }: Slot, value: string): string {
  if (!prefix || SCHEME_WORD.test(value)) return value;
  const word = prefix.slice(0, prefix.indexOf(" ") + 1);
  return value.toLowerCase().startsWith(word.toLowerCase()) ? value : prefix + value + suffix;
}

/** Returns a copy of the request with a value in a slot. */
export function fill(request: HttpRequest, slot: Slot, value: string): HttpRequest {
  const { in: place, name } = slot;
  const headers = { ...request.headers };
  if (place === "query") {
    const url = editQuery(request.url, [[encode(name), value === REDACTED ? value : encode(value)]]);
    return { ...request, headers, url };
  }
  // Of two cookies with one name, most servers read the first.
  if (place === "cookie") setHeader(headers, "cookie", [`${name}=${value}`, headers.cookie].filter(Boolean).join("; "));
  else setHeader(headers, name, formatValue(slot, value));
  return { ...request, headers };
}
