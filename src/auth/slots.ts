import { REDACTED } from "../base/secrets.ts";
import { decode, encode, pairName, withQuery } from "../base/url.ts";
import { setHeader } from "../http/build.ts";
import type { Parameter } from "../model/command.ts";
import type { HttpRequest } from "../model/http.ts";
import type { SecurityScheme } from "../model/operation.ts";

/** A place in a request that holds a credential. */
export interface Slot {
  /** An `extra`, such as a user to act as or a one-time code, proves nothing alone. Only its own variable fills it. */
  takes: "bearer" | "basic" | "key" | "extra" | "unsupported";
  /** The document's name for it. */
  scheme?: string;
  in: string;
  name: string;
  /** The word before the value. */
  prefix?: string;
}

export const BEARER: Slot = { takes: "bearer", in: "header", name: "authorization", prefix: "Bearer" };
export const BASIC: Slot = { ...BEARER, takes: "basic", prefix: "Basic" };

/** These need a handshake or a signature, and not a value that can be copied into a request. */
const HANDSHAKES = ["mutualtls", "digest", "negotiate", "ntlm", "hoba", "mutual", "dpop"];

const EXTRAS = ["sudo", "impersonate", "impersonation", "otp", "totp"];

export function slotOf(scheme: string, declared: SecurityScheme = { type: "" }): Slot {
  const { type, name, in: place = "header", scheme: word = "bearer", description = "" } = declared;
  if (HANDSHAKES.includes(type === "http" ? word : type.toLowerCase()))
    return { ...BEARER, scheme, takes: "unsupported" };
  if (type === "http" && word === "basic") return { ...BASIC, scheme };
  if (type === "http" && !["bearer", "jwt", "oauth2"].includes(word))
    return { ...BEARER, scheme, takes: "key", prefix: word.charAt(0).toUpperCase() + word.slice(1) };
  if (type.toLowerCase() !== "apikey" || !name) return { ...BEARER, scheme };

  const words = name.toLowerCase().replaceAll("_", "-").split("-");
  const slot: Slot = {
    takes: words.some((one) => EXTRAS.includes(one)) ? "extra" : "key",
    scheme,
    ...placed(place, name),
  };
  return isAuthorization(slot) ? { ...slot, prefix: prefixIn(`${scheme} ${description}`) } : slot;
}

const placed = (place: string, name: string) => ({ in: place, name: place === "header" ? name.toLowerCase() : name });

/** OpenAPI has no field for the word before a key, so documents say it in prose. */
const prefixIn = (prose: string) =>
  /(?:prefix|prepend)[^"'`]{0,20}["'`](\w+) ?["'`]/i.exec(prose)?.[1] ?? (/bearer/i.test(prose) ? "Bearer" : undefined);

/** The slot of a parameter that is really a credential. */
export function parameterSlot({ name, in: place }: Parameter, declared: Slot[]): Slot {
  const own = declared.find((slot) => slot.in === place && slot.name.toLowerCase() === name.toLowerCase());
  const takes = name.endsWith("token") ? "bearer" : "key";
  return own ?? { takes, ...placed(place, name) };
}

export const isAuthorization = (slot: Slot): boolean => slot.in === "header" && slot.name === "authorization";

const pairsOf = (text: string | undefined, separator: RegExp) => text?.split(separator).filter(Boolean) ?? [];
const isNamed = (pair: string, name: string) => pairName(pair) === name;
const splitUrl = (url: string) => url.split(/\?(.*)/s, 2);

/** The values that the request has there already. One that was copied from redacted output does not count. */
export function valuesIn({ url, headers }: HttpRequest, { in: place, name }: Slot): string[] {
  if (place === "header") return name in headers ? [headers[name] ?? ""] : [];
  const pairs = place === "query" ? pairsOf(splitUrl(url)[1], /&/) : pairsOf(headers.cookie, /; */);
  return pairs
    .filter((pair) => isNamed(pair, name))
    .map((pair) => decode(pair.replace(/^[^=]*=?/, "")))
    .filter((value) => !value.endsWith(REDACTED));
}

const SCHEME_WORD = /^(bearer|token|basic|bot|oauth|jwt|key|api-?key|ssws|digest|dpop|negotiate) /i;

const hasOwnPrefix = (value: string, prefix: string) =>
  SCHEME_WORD.test(value) || value.toLowerCase().startsWith(`${prefix.toLowerCase()} `);

/** The request with a credential in its slot. */
export function fill(request: HttpRequest, { in: place, name, prefix }: Slot, value: string): HttpRequest {
  const headers = Object.assign({}, request.headers);
  if (place === "query") {
    const [path = "", query] = splitUrl(request.url);
    const others = pairsOf(query, /&/).filter((pair) => !isNamed(pair, name));
    const pair = `${encode(name)}=${value === REDACTED ? value : encode(value)}`;
    return { ...request, headers, url: withQuery(path, [...others, pair].join("&")) };
  }
  if (place === "cookie") setHeader(headers, "cookie", [headers.cookie, `${name}=${value}`].filter(Boolean).join("; "));
  else setHeader(headers, name, prefix && !hasOwnPrefix(value, prefix) ? `${prefix} ${value}` : value);
  return { ...request, headers };
}
