import { APIError, NetworkError, toError } from "../base/errors.ts";
import { tryParseJson } from "../base/json.ts";
import { type HttpResponse, mediaKind, type Reply } from "../model/http.ts";
import { ValueSplitter } from "./json-values.ts";
import { holdsSeveralValues, opensJson, watchForValues } from "./stalled.ts";

/** A reply this small is read whole before any of it is printed, so that a failure leaves stdout empty. */
const HELD_BACK = 2 ** 20;

/** A little under the longest string that V8 can make. */
export const MAX_IN_MEMORY = 500 * 2 ** 20;

const STREAMS = ["events", "ndjson"];

export const isStream = ({ headers, values }: Pick<Reply, "headers" | "values">): boolean =>
  values !== undefined || STREAMS.includes(mediaKind(headers["content-type"]));

export async function receive(response: HttpResponse, url: string): Promise<Reply> {
  const { status, statusText, headers } = response;
  const encoding = headers["content-encoding"];
  const body = encoding ? (await import("./decompress.ts")).decompress(response.body, encoding, url) : response.body;
  const reply = { status, statusText, headers, url };
  if (!(Symbol.asyncIterator in body)) return { head: Buffer.concat([...body]), ...reply };
  const iterator = body[Symbol.asyncIterator]();
  const source: Source = {
    next: () => iterator.next(),
    async return() {
      response.cancel?.();
      await iterator.return?.();
      return { done: true, value: undefined };
    },
  };
  if (status < 300 && isStream(response)) return { ...reply, head: Buffer.alloc(0), rest: resumed(source) };
  const mayStream = status < 300 && mediaKind(headers["content-type"]) === "json" && !headers["content-length"];
  return { ...reply, ...(await holdBack(source, mayStream)) };
}

type Source = AsyncIterator<Uint8Array>;

/** Reads up to the end of a body, or its first MiB, or the point at which it shows itself to be a stream. */
async function holdBack(source: Source, mayStream: boolean): Promise<Pick<Reply, "head" | "rest" | "values">> {
  const chunks: Uint8Array[] = [];
  const watch = mayStream ? watchForValues(chunks) : undefined;
  let pending: ReturnType<Source["next"]> | undefined;
  const asStream = (values: Reply["values"]) => ({
    head: Buffer.concat(chunks),
    rest: resumed(source, pending),
    values,
  });

  async function read(): Promise<Pick<Reply, "head" | "rest" | "values">> {
    for (let size = 0; size <= HELD_BACK; ) {
      pending = source.next();
      const step = await (watch ? Promise.race([pending, watch.found]) : pending);
      if (typeof step === "string") return asStream(step);
      if (step.done) return { head: Buffer.concat(chunks) };
      size += step.value.length;
      chunks.push(step.value);
    }
    pending = undefined;
    return asStream(mayStream && holdsSeveralValues(Buffer.concat(chunks)) ? "several" : undefined);
  }

  try {
    return await read();
  } catch (error) {
    // The values that came are kept, and the stream's reader meets the failure after them.
    const values = watch?.verdict();
    if (values === "several" || (values && toError(error).subtype === "timeout")) return asStream(values);
    throw error;
  } finally {
    watch?.stop();
  }
}

/** The rest of a body, starting with a read that may still be under way. */
function resumed(source: Source, pending?: ReturnType<Source["next"]>): AsyncIterable<Uint8Array> {
  let first = pending;
  first?.catch(() => {}); // The reader meets the failure, if there is to be a reader.
  function next() {
    const step = first ?? source.next();
    first = undefined;
    return step;
  }
  return { [Symbol.asyncIterator]: () => ({ ...source, next }) };
}

/** Lets go of a reply's connection without reading on. */
export const discard = async ({ rest }: Reply): Promise<void> => void (await rest?.[Symbol.asyncIterator]().return?.());

export async function* readChunks(reply: Reply): AsyncIterable<Uint8Array> {
  try {
    if (reply.head.length) yield reply.head;
    if (reply.rest) yield* reply.rest;
  } finally {
    await discard(reply);
  }
}

export const tooLargeToHold = (what = "The reply", hint = "Save it with --out FILE."): APIError =>
  new APIError({
    subtype: "reply_too_large",
    message: `${what} is over 500 MB, which is the limit for what must be held in memory.`,
    hint,
  });

export const cutOff = (): NetworkError =>
  new NetworkError({ message: "The reply ended in the middle of its JSON.", retryable: true });

/** Refuses at once a reply whose stated length is over the limit. */
export async function checkLength(
  reply: Reply,
  limit = MAX_IN_MEMORY,
  tooLarge: () => Error = tooLargeToHold,
): Promise<void> {
  if (!reply.rest || !(Number(reply.headers["content-length"]) > limit)) return;
  await discard(reply);
  throw tooLarge();
}

/** A reply's whole body. It is kept on the reply, so that it can be asked for again. */
export async function collect(
  reply: Reply,
  limit = MAX_IN_MEMORY,
  tooLarge: () => Error = tooLargeToHold,
): Promise<Buffer> {
  if (!reply.rest) return reply.head;
  await checkLength(reply, limit, tooLarge);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of readChunks(reply)) {
    size += chunk.length;
    if (size > limit) throw tooLarge();
    chunks.push(chunk);
  }
  reply.head = Buffer.concat(chunks);
  reply.rest = undefined;
  if (reply.values === "maybe") reply.values = undefined;
  return reply.head;
}

const charsetOf = ({ headers }: Reply): string =>
  /charset="?([\w-]+)/.exec(headers["content-type"]?.toLowerCase() ?? "")?.[1] ?? "utf-8";

/** True where a reply's bytes are UTF-8 with no byte order mark, as nearly all are. */
export const isPlainUtf8 = (reply: Reply): boolean => (reply.head[0] ?? 0) < 0xef && /^utf-?8$/.test(charsetOf(reply));

export async function readReplyText(reply: Reply): Promise<string> {
  const bytes = await collect(reply);
  return isPlainUtf8(reply)
    ? bytes.toString()
    : (await import("../base/encoding.ts")).decodeText(bytes, charsetOf(reply));
}

/** The value of a reply that is JSON by its own `Content-Type`, and in fact. One that holds several is marked as a stream. */
export async function readJson(reply: Reply): Promise<unknown> {
  if (mediaKind(reply.headers["content-type"]) !== "json" || reply.values === "several") return undefined;
  const value = tryParseJson(await readReplyText(reply));
  if (value === undefined && holdsSeveralValues(reply.head)) reply.values = "several";
  return value;
}

/** JSON that stops in the middle would otherwise pass as a reply of some other kind. Call it if the parse has failed. */
export function checkNotCutOff(reply: Reply): void {
  if (mediaKind(reply.headers["content-type"]) !== "json" || !opensJson(reply.head)) return;
  if (!new ValueSplitter().push(reply.head).length) throw cutOff();
}
