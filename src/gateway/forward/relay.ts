/** The API's reply on its way to the client. */
import type { IncomingMessage } from "node:http";
import { Readable } from "node:stream";
import { encode } from "../../base/url.ts";
import { decompress } from "../../http/decompress.ts";
import { DROPPED_HEADER } from "../../http/gateway.ts";
import { parseLinks } from "../../http/link-header.ts";
import { mediaKind } from "../../model/http.ts";
import type { GatewayExchange } from "../http/exchange.ts";
import type { ForwardPlan } from "../policy/plan.ts";
import { MAX_PAGE_BYTES, nextInBody, watched } from "./next-page.ts";
import { type ReplySetting, readLink, replyHeaders } from "./reply-headers.ts";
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
