import { APIError } from "../model/errors.ts";
import { type HttpResponse, mediaKind, type Reply } from "../model/http.ts";
import { tryParseJson } from "../model/json.ts";

/** A reply this small is read whole before any of it is printed, so that a failure leaves stdout empty. */
const HELD_BACK = 2 ** 20;

/** A little under the longest string that V8 can make. */
const MAX_IN_MEMORY = 500 * 2 ** 20;

const STREAMS = ["events", "ndjson"];

export const isStream = ({ headers }: Pick<Reply, "headers">): boolean =>
  STREAMS.includes(mediaKind(headers["content-type"]));

export async function receive(response: HttpResponse, url: string): Promise<Reply> {
  const { status, statusText, headers } = response;
  const encoding = headers["content-encoding"];
  const body = encoding ? (await import("./decompress.ts")).decompress(response.body, encoding, url) : response.body;
  const source = Symbol.asyncIterator in body ? body[Symbol.asyncIterator]() : body[Symbol.iterator]();
  const chunks: Uint8Array[] = [];
  const live = status < 300 && isStream(response);
  for (let size = 0; !live && size <= HELD_BACK; ) {
    const step = source.next();
    const { done, value } = "then" in step ? await step : step;
    if (done) return { status, statusText, headers, url, head: Buffer.concat(chunks) };
    size += value.length;
    chunks.push(value);
  }
  const rest = { [Symbol.asyncIterator]: () => source as AsyncIterator<Uint8Array> };
  return { status, statusText, headers, url, head: Buffer.concat(chunks), rest };
}

/** Lets go of a reply's connection without reading on. */
export const discard = async ({ rest }: Reply): Promise<void> => void (await rest?.[Symbol.asyncIterator]().return?.());

export async function* chunksOf(reply: Reply): AsyncIterable<Uint8Array> {
  try {
    if (reply.head.length) yield reply.head;
    if (reply.rest) yield* reply.rest;
  } finally {
    await discard(reply);
  }
}

const tooLargeToHold = () =>
  new APIError({
    subtype: "reply_too_large",
    message: "The reply is over 500 MB, which is the limit for one that must be held in memory.",
    hint: "Save it with --out FILE.",
  });

/** A reply's whole body. It is kept on the reply, so that it can be asked for again. */
export async function collect(
  reply: Reply,
  limit = MAX_IN_MEMORY,
  tooLarge: () => Error = tooLargeToHold,
): Promise<Buffer> {
  if (!reply.rest) return reply.head;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunksOf(reply)) {
    size += chunk.length;
    if (size > limit) throw tooLarge();
    chunks.push(chunk);
  }
  [reply.head, reply.rest] = [Buffer.concat(chunks), undefined];
  return reply.head;
}

const charsetOf = ({ headers }: Reply): string =>
  /charset="?([\w-]+)/.exec(headers["content-type"]?.toLowerCase() ?? "")?.[1] ?? "utf-8";

/** True where a reply's bytes are UTF-8 with no byte order mark, as nearly all are. */
export const isPlainUtf8 = (reply: Reply): boolean => (reply.head[0] ?? 0) < 0xef && /^utf-?8$/.test(charsetOf(reply));

export async function textOfReply(reply: Reply): Promise<string> {
  const bytes = await collect(reply);
  return isPlainUtf8(reply) ? bytes.toString() : (await import("../host/text.ts")).decodeText(bytes, charsetOf(reply));
}

/** The value of a reply that is JSON by its own `Content-Type`, and in fact. */
export const jsonOf = async (reply: Reply): Promise<unknown> =>
  mediaKind(reply.headers["content-type"]) === "json" ? tryParseJson(await textOfReply(reply)) : undefined;

/** A reply as code wants it: parsed JSON, an array of a stream's values, text, bytes, or `null` if it is empty. */
export async function dataOf(reply: Reply): Promise<unknown> {
  if (isStream(reply)) {
    const values: unknown[][] = [];
    for await (const batch of (await import("./events.ts")).valuesOf(reply)) values.push(batch);
    return values.flat();
  }
  const bytes = await collect(reply);
  const json = bytes.length ? await jsonOf(reply) : null;
  if (json !== undefined) return json;
  const type = reply.headers["content-type"];
  return type && mediaKind(type) === "binary" ? bytes : textOfReply(reply);
}
