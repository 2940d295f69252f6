/** A request's body on its way to the API. Its bytes are counted and scanned, and never changed. */
import type { ClientRequest, IncomingMessage, ServerResponse } from "node:http";
import type { BodyScanner } from "../policy/forms.ts";
import { Refusal } from "../refusal.ts";

/** A body of up to this size is read before it is sent, so that it can be sent again with a renewed credential. */
const MAX_HELD = 65_536;

export interface IncomingBody {
  /** The header that says where the body ends. */
  framing: Record<string, string>;
  /** Absent for a body that is streamed, which can be sent only once. */
  whole?: Buffer;
  /** Rejects if the body breaks a rule or is cut short. The API then never receives its end. */
  sendTo(outgoing: ClientRequest): Promise<void>;
}

export interface BodyLimit {
  bytes: number;
  /** Why the body must be read whole before it is sent. It completes "the gateway's limit of N bytes for …". */
  wholeFor?: string;
}

function tooLarge({ bytes, wholeFor }: BodyLimit): Refusal {
  const scope = wholeFor ? ` for ${wholeFor}` : "";
  return new Refusal("body_too_large", `The body is larger than the gateway's limit of ${bytes} bytes${scope}.`);
}

export const hasBody = ({ headers }: IncomingMessage): boolean =>
  headers["transfer-encoding"] !== undefined || Number(headers["content-length"] ?? 0) > 0;

/** Throws for a body that can be refused by its headers, before the client is told to send it. */
export async function openBody(
  { request, response }: { request: IncomingMessage; response: ServerResponse },
  limit: BodyLimit,
  scan?: BodyScanner,
): Promise<IncomingBody> {
  const { "content-length": length, "transfer-encoding": coding, expect } = request.headers;
  if (coding !== undefined && coding.toLowerCase() !== "chunked")
    throw new Refusal("malformed_request", "The only transfer coding that the gateway takes is chunked.");
  if (Number(length) > limit.bytes) throw tooLarge(limit);
  if (expect) response.writeContinue();

  const chunks = readChecked(request, limit, scan);
  if (limit.wholeFor || (length && Number(length) <= MAX_HELD)) return holdBody(chunks);
  return {
    framing: length ? { "content-length": `${Number(length)}` } : { "transfer-encoding": "chunked" },
    sendTo: (outgoing) => writeChunks(chunks, outgoing),
  };
}

async function holdBody(chunks: AsyncIterable<Buffer>): Promise<IncomingBody> {
  const held: Buffer[] = [];
  for await (const chunk of chunks) held.push(chunk);
  const whole = Buffer.concat(held);
  return {
    framing: { "content-length": `${whole.length}` },
    whole,
    sendTo: async (outgoing) => void outgoing.end(whole),
  };
}

async function* readChecked(request: IncomingMessage, limit: BodyLimit, scan?: BodyScanner): AsyncGenerator<Buffer> {
  let size = 0;
  try {
    // The connection must stay open after a refused body, to carry the refusal.
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      size += chunk.length;
      if (size > limit.bytes) throw tooLarge(limit);
      yield scan ? scan(chunk) : chunk;
    }
    if (scan) yield scan();
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal("client_gone", "The client left before its body was sent.");
  } finally {
    request.resume();
  }
}

async function writeChunks(chunks: AsyncIterable<Buffer>, outgoing: ClientRequest): Promise<void> {
  let resume = () => {};
  for (const event of ["drain", "close"]) outgoing.on(event, () => resume());
  for await (const chunk of chunks) {
    if (outgoing.destroyed) return;
    if (outgoing.write(chunk)) continue;
    await new Promise<void>((resolve) => {
      resume = resolve;
    });
  }
  outgoing.end();
}
