/** The API's reply on its way to the client. */

import type { IncomingHttpHeaders, IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { Readable } from "node:stream";
import type { Secrets } from "../../base/secrets.ts";
import { encode, pathUnder, splitUrl } from "../../base/url.ts";
import { readBuffered } from "../../host/net/transport.ts";
import { decompress } from "../../http/decompress.ts";
import { DROPPED_HEADER, UPSTREAM_HEADER } from "../../http/gateway.ts";
import { parseLinks } from "../../http/link-header.ts";
import { linkTarget } from "../../http/redirect.ts";
import { mediaKind } from "../../model/http.ts";
import { looseName } from "../../policy/override.ts";
import type { GatewayExchange } from "../http/exchange.ts";
import { HOP_BY_HOP, nameOfPair, withoutHopHeaders } from "../policy/inputs.ts";
import type { ForwardPlan } from "../policy/plan.ts";
import { findNextInBody, inspectWhole, MAX_PAGE_BYTES, mayLinkToNext } from "./next-page.ts";
import { scrubbed, scrubbedWhole, scrubberFor } from "./scrub.ts";
import type { UpstreamRequest } from "./upstream.ts";

export interface Forwarded {
  sent: UpstreamRequest;
  reply: IncomingMessage;
}

export interface ReplyContext {
  plan: ForwardPlan;
  /** The URL that was requested from the API. */
  url: string;
  /** The base URLs that the gateway stands for. The operation's own comes first. */
  bases: [string, ...string[]];
  /** The gateway's URL as its clients see it. If it is empty, links are relative to whatever host they used. */
  publicUrl: string;
  /** The value for `UPSTREAM_HEADER`. */
  upstreamHeader: string;
  secrets: Secrets;
  /** Is given the target of the next page, if the reply is a page of a list. */
  vouch(target: string): Promise<void>;
}

export async function relay(
  exchange: GatewayExchange,
  { sent, reply }: Forwarded,
  context: ReplyContext,
): Promise<void> {
  const status = reply.statusCode ?? 502;
  const headers = filterReplyHeaders(reply.headers, context);
  // Most replies arrive whole with their headers, and a pipe costs more than all the checks on such a request.
  const received: Buffer | Readable = reply.complete ? readBuffered(reply) : reply;
  const body = mayBePage(reply, received, context.plan) ? await vouchForNextPage(reply, received, context) : received;

  const scrubber = scrubberFor(context.plan.method, reply, sent);
  if (!scrubber) return exchange.answer(status, headers, body);
  const encoding = headers["content-encoding"];
  if (encoding || !scrubber.keepsLength) {
    delete headers["content-length"];
    delete headers["content-encoding"];
  }
  if (!encoding && Buffer.isBuffer(body)) {
    const masked = scrubbedWhole(body, scrubber);
    if (reply.headers["content-length"]) headers["content-length"] = masked.length;
    return exchange.answer(status, headers, masked);
  }
  const chunks = Buffer.isBuffer(body) ? [body] : body;
  const plain = encoding ? decompress(chunks, `${encoding}`, context.url) : chunks;
  exchange.answer(status, headers, toStream(scrubbed(plain, scrubber)));
}

const toStream = (chunks: AsyncIterable<Uint8Array>) => Readable.from(chunks, { objectMode: false });
const barePath = (target: string) => splitUrl(target).path.replace(/\/$/, "");

/** The quick answer for most replies, which arrive whole and link to nothing. */
function mayBePage({ headers }: IncomingMessage, body: Buffer | Readable, { isRead, paging }: ForwardPlan): boolean {
  if (!isRead) return false;
  if (headers.link || headers["content-encoding"] || !Buffer.isBuffer(body)) return true;
  return mayLinkToNext(body.toString("latin1"), paging);
}

/**
 * Vouches for the next-page link in a reply's `Link` header or JSON body, and returns the body to send on. Failures are
 * ignored, because this page is valid even if the next one will be refused.
 */
async function vouchForNextPage(
  { headers, statusCode }: IncomingMessage,
  body: Buffer | Readable,
  context: ReplyContext,
): Promise<Buffer | Readable> {
  const link = headers.link && parseLinks(`${headers.link}`).get("next")?.url;
  if (link) {
    const { target } = readLink(link, context);
    if (target) await context.vouch(target).catch(() => {});
    return body;
  }
  const length = Number(headers["content-length"] ?? 0);
  if (statusCode !== 200 || length > MAX_PAGE_BYTES || mediaKind(headers["content-type"]) !== "json") return body;
  const inspect = (whole: Buffer) => vouchForLinkInBody(whole, headers, context).catch(() => {});
  if (!Buffer.isBuffer(body)) return toStream(inspectWhole(body, length, inspect));
  await inspect(body);
  return body;
}

async function vouchForLinkInBody(body: Buffer, headers: IncomingHttpHeaders, context: ReplyContext): Promise<void> {
  const { url, plan } = context;
  const next = await findNextInBody(body, headers, url, plan.paging);
  const target = next && readLink(next, context).target;
  // A body may hold text that a client wrote earlier, so a link in it may not open another path.
  if (target && barePath(target) === barePath(plan.path)) await context.vouch(target);
}

/** These headers hold a session or a credential, or apply only to the API's own origin. */
const WITHHELD = /^(set-cookie2?|authorization|authentication-info|alt-svc|strict-transport-security|x-reins-.*)$/;

/** These headers cannot hold a secret, and masking a short secret could corrupt them. */
const PLAIN = new Set(["content-length", "content-type", "content-encoding", "content-range", "date"]);

/** Headers whose value is a URL. The last two are how Azure points to a long-running operation. */
const LOCATIONS = new Set(["location", "content-location", "operation-location", "azure-asyncoperation"]);

function filterReplyHeaders(given: IncomingHttpHeaders, context: ReplyContext): OutgoingHttpHeaders {
  const headers: OutgoingHttpHeaders = { [UPSTREAM_HEADER]: context.upstreamHeader };
  for (const name in withoutHopHeaders(given)) {
    const value = rewriteHeader(name, `${given[name]}`, context);
    if (value !== undefined) headers[name] = value;
  }
  const { dropped } = context.plan;
  if (dropped.length) headers[DROPPED_HEADER] = dropped.map(encode).join(", ").slice(0, 500);
  return headers;
}

/** Returns a header's value as the client may see it, or `undefined` if the header is withheld. */
function rewriteHeader(name: string, value: string, context: ReplyContext): string | undefined {
  const { plan, secrets } = context;
  if (PLAIN.has(name)) return value;
  if (HOP_BY_HOP.test(name) || WITHHELD.test(name) || plan.inputs.guarded.header.has(looseName(name))) return undefined;
  if (LOCATIONS.has(name)) return rewriteLink(value, context);
  if (name !== "link") return secrets.redact(value);
  return secrets.redact(value.replace(/<([^<>]*)>/g, (_, link) => `<${rewriteLink(link, context)}>`));
}

/** Makes a link absolute and removes the API's credential from its query. `target` is its place on the gateway, if any. */
function readLink(link: string, { url, bases, plan, secrets }: ReplyContext): { href: string; target?: string } {
  // Node.js decodes a header's bytes as Latin-1.
  const absolute = linkTarget(Buffer.from(link, "latin1").toString(), url);
  if (!absolute) return { href: link };
  const base = bases.find((one) => pathUnder(one, absolute));
  const parsed = new URL(absolute);
  // A `token` in a link to another host belongs to that host, such as the signature of a download.
  const isCredential = (pair: string) =>
    secrets.isIn(pair) || (base !== undefined && plan.inputs.guarded.query.has(looseName(nameOfPair(pair))));
  const pairs = parsed.search.slice(1).split("&");
  parsed.search = pairs.filter((pair) => !isCredential(pair)).join("&");
  // A target that starts with two slashes would be read as a host.
  return { href: parsed.href, target: base && pathUnder(base, parsed.href)?.replace(/^\/+/, "/") };
}

function rewriteLink(link: string, context: ReplyContext): string {
  const { href, target } = readLink(link, context);
  return context.secrets.redact(target ? context.publicUrl + target : href);
}
