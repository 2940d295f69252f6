/** The API's reply on its way to the client. */
import type { IncomingHttpHeaders, IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { Readable } from "node:stream";
import type { Secrets } from "../../base/secrets.ts";
import { encode, pathUnder } from "../../base/url.ts";
import { decompress } from "../../http/decompress.ts";
import { DROPPED_HEADER, UPSTREAM_HEADER } from "../../http/gateway.ts";
import { parseLinks } from "../../http/link-header.ts";
import { linkTarget } from "../../http/redirect.ts";
import { mediaKind } from "../../model/http.ts";
import type { GatewayExchange } from "../http/exchange.ts";
import { connectionOptions, type Guarded, HOP_BY_HOP, looseName, nameOfPair } from "../policy/inputs.ts";
import type { ForwardPlan } from "../policy/plan.ts";
import { MAX_PAGE_BYTES, nextInBody, watched } from "./next-page.ts";
import { scrubbed, scrubbedWhole, scrubberFor } from "./scrub.ts";
import type { UpstreamCredential } from "./upstream.ts";

export interface Forwarded {
  reply: IncomingMessage;
  credential: UpstreamCredential;
}

/** `vouch` is given the target of the next page, if the reply is a page of a list. */
export async function relay(
  exchange: GatewayExchange,
  plan: ForwardPlan,
  { reply, credential }: Forwarded,
  setting: ReplySetting,
  vouch: (target: string) => Promise<void>,
): Promise<void> {
  const status = reply.statusCode ?? 502;
  const headers = replyHeaders(reply.headers, setting);
  if (plan.dropped.length) headers[DROPPED_HEADER] = plan.dropped.map(encode).join(", ").slice(0, 500);

  // Most replies arrive whole with their headers, and a pipe costs more than all the checks on such a request.
  let body: Buffer | Readable = reply.complete ? (reply.read() ?? Buffer.alloc(0)) : reply;
  const length = Number(reply.headers["content-length"] ?? 0);
  const link = reply.headers.link && parseLinks(`${reply.headers.link}`).get("next")?.url;
  // This page is good even if the next one will be refused, so no failure to vouch is one of the reply's.
  if (plan.isRead && link) {
    const { target } = readLink(link, setting);
    if (target) await vouch(target).catch(() => {});
  } else if (plan.isRead && status === 200 && length <= MAX_PAGE_BYTES && isJson(reply)) {
    const look = (whole: Buffer) => vouchForBody(whole).catch(() => {});
    if (Buffer.isBuffer(body)) await look(body);
    else body = streamOf(watched(body, length, look));
  }

  async function vouchForBody(whole: Buffer): Promise<void> {
    const next = await nextInBody(whole, reply.headers, setting.url, plan.paging);
    const target = next && readLink(next, setting).target;
    // A body may hold what a client once wrote, so it cannot open another path.
    if (target && barePath(target) === barePath(plan.path)) await vouch(target);
  }

  const scrubber = scrubberFor(plan.method, reply, credential);
  if (!scrubber) return exchange.answer(status, headers, body);
  const encoding = headers["content-encoding"];
  if (encoding || !scrubber.keepsLength) {
    delete headers["content-length"];
    delete headers["content-encoding"];
  }
  if (!encoding && Buffer.isBuffer(body)) return exchange.answer(status, headers, scrubbedWhole(body, scrubber));
  const chunks = Buffer.isBuffer(body) ? [body] : body;
  const plain = encoding ? decompress(chunks, `${encoding}`, setting.url) : chunks;
  exchange.answer(status, headers, streamOf(scrubbed(plain, scrubber)));
}

const isJson = ({ headers }: IncomingMessage) => mediaKind(headers["content-type"]) === "json";
const barePath = (target: string) => target.replace(/\/?(\?.*)?$/, "");
const streamOf = (chunks: AsyncIterable<Uint8Array>) => Readable.from(chunks, { objectMode: false });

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
