/** The headers of the API's reply, as the client may see them. */
import type { IncomingHttpHeaders, OutgoingHttpHeaders } from "node:http";
import type { Secrets } from "../../base/secrets.ts";
import { pathUnder } from "../../base/url.ts";
import { UPSTREAM_HEADER } from "../../http/gateway.ts";
import { linkTarget } from "../../http/redirect.ts";
import { connectionOptions, type Guarded, HOP_BY_HOP, looseName, nameOfPair } from "../policy/inputs.ts";

/** These hold a session or a credential, or speak for the API's own origin. */
const WITHHELD = /^(set-cookie2?|authorization|authentication-info|alt-svc|strict-transport-security|x-reins-.*)$/;

/** These cannot hold a secret, and one that happens to be short must not garble them. */
const PLAIN = new Set(["content-length", "content-type", "content-encoding", "content-range", "date"]);

const LOCATIONS = new Set(["location", "content-location", "operation-location", "azure-asyncoperation"]);

export interface ReplySetting {
  /** The URL that was asked of the API, and the base URLs that the gateway stands for, the operation's own first. */
  url: string;
  bases: [string, ...string[]];
  /** The gateway's URL or path as its clients see it. Empty for the root of whatever host they used. */
  publicUrl: string;
  /** The value for `UPSTREAM_HEADER`. */
  announcement: string;
  guarded: Guarded;
  secrets: Secrets;
}

export function replyHeaders(given: IncomingHttpHeaders, setting: ReplySetting): OutgoingHttpHeaders {
  const { guarded, secrets } = setting;
  const headers: OutgoingHttpHeaders = { [UPSTREAM_HEADER]: setting.announcement };
  for (const name in given) {
    const value = `${given[name]}`;
    if (PLAIN.has(name)) headers[name] = value;
    else if (HOP_BY_HOP.test(name) || WITHHELD.test(name) || guarded.header.has(looseName(name))) continue;
    else if (LOCATIONS.has(name)) headers[name] = rewriteLink(value, setting);
    else if (name !== "link") headers[name] = secrets.redact(value);
    else headers.link = secrets.redact(value.replace(/<([^<>]*)>/g, (_, link) => `<${rewriteLink(link, setting)}>`));
  }
  for (const name of connectionOptions(given)) delete headers[name];
  return headers;
}

/** A link as an absolute URL with no credential of the API's in its query, and its target on the gateway if it has one. */
export function readLink(link: string, { url, bases, guarded, secrets }: ReplySetting) {
  // Node.js hands over a header's bytes one to a character.
  const absolute = linkTarget(Buffer.from(link, "latin1").toString(), url);
  if (!absolute) return { href: link };
  const base = bases.find((one) => pathUnder(one, absolute));
  const parsed = new URL(absolute);
  // Another host's `token` is that host's own, such as the signature of a download.
  const isCredential = (pair: string) =>
    secrets.redact(pair) !== pair || (base !== undefined && guarded.query.has(looseName(nameOfPair(pair))));
  const pairs = parsed.search.slice(1).split("&");
  parsed.search = pairs.filter((pair) => !isCredential(pair)).join("&");
  // A target that starts with two slashes would be read as a host.
  return { href: parsed.href, target: base && pathUnder(base, parsed.href)?.replace(/^\/+/, "/") };
}

function rewriteLink(link: string, setting: ReplySetting): string {
  const { href, target } = readLink(link, setting);
  return setting.secrets.redact(target ? setting.publicUrl + target : href);
}
