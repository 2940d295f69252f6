/** A request's body on its way to the API. Its bytes are counted and watched, and never changed. */
import type { ClientRequest, IncomingMessage } from "node:http";
import { createFormScanner, type FormScanner } from "../policy/forms.ts";
import type { ForwardPlan } from "../policy/plan.ts";
import { Refusal } from "../refusal.ts";

/** A body this small is read before it is sent, so that it can be sent again with a renewed credential. */
const MAX_HELD = 65_536;

export interface IncomingBody {
  /** The header that says where it ends. */
  framing: Record<string, string>;
  canResend: boolean;
  /** Rejects if the body breaks a rule or is cut short. The API then never gets its end. */
  sendTo(outgoing: ClientRequest): Promise<void>;
}

const tooLarge = (limit: number) =>
  new Refusal("body_too_large", `The body is larger than the gateway's limit of ${limit} bytes.`);

export const hasBody = ({ headers }: IncomingMessage): boolean =>
  headers["transfer-encoding"] !== undefined || Number(headers["content-length"] ?? 0) > 0;

/** Throws for a body that can be refused by its headers. `invite` is called before the first byte is awaited. */
export async function openBody(
  request: IncomingMessage,
  headers: Record<string, string>,
  { method, inputs }: ForwardPlan,
  limit: number,
  invite: () => void,
): Promise<IncomingBody> {
  const { "content-length": length, "transfer-encoding": coding } = request.headers;
  if (coding !== undefined && coding.toLowerCase() !== "chunked")
    throw new Refusal("malformed_request", "The only transfer coding that the gateway takes is chunked.");
  if (Number(length) > limit) throw tooLarge(limit);
  // A server that does not expect a body may take it for the next request, or for more parameters.
  if ((method === "GET" || method === "HEAD") && !inputs.bodyKinds?.length)
    throw new Refusal("input_denied", `This ${method} does not take a body.`);
  const watch = createFormScanner(headers, inputs);
  invite();

  const chunks = checked(request, limit, watch);
  const framing: IncomingBody["framing"] = length
    ? { "content-length": `${Number(length)}` }
    : { "transfer-encoding": "chunked" };
  if (!length || Number(length) > MAX_HELD) return { framing, canResend: false, sendTo: (to) => write(chunks, to) };
  const held: Buffer[] = [];
  for await (const chunk of chunks) held.push(chunk);
  return { framing, canResend: true, sendTo: async (outgoing) => void outgoing.end(Buffer.concat(held)) };
}

async function* checked(request: IncomingMessage, limit: number, watch?: FormScanner): AsyncGenerator<Buffer> {
  let size = 0;
  try {
    // The connection must outlast a refused body, to carry the refusal.
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      size += chunk.length;
      if (size > limit) throw tooLarge(limit);
      yield watch ? watch(chunk) : chunk;
    }
    if (watch) yield watch();
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal("client_gone", "The client left before its body was sent.");
  } finally {
    request.resume();
  }
}

async function write(chunks: AsyncIterable<Buffer>, outgoing: ClientRequest): Promise<void> {
  let resume = () => {};
  for (const event of ["drain", "close"]) outgoing.on(event, () => resume());
  for await (const chunk of chunks) {
    if (outgoing.destroyed) return;
    if (!outgoing.write(chunk)) await new Promise<void>((resolve) => (resume = resolve));
  }
  outgoing.end();
}
