/** Masks the credentials that an API echoes in a successful result, before anything can shape or print it. */
import { isUtf8 } from "node:buffer";
import type { Call } from "../app/types.ts";
import type { Search } from "../base/secret-search.ts";
import { createStreamMasker, hideInValue, maskChunks, REDACTED } from "../base/secrets.ts";
import { readReplyText } from "../http/reply.ts";
import { bareMediaType, mediaKind, type Reply } from "../model/http.ts";
import type { ItemsOutput, Output } from "../model/result.ts";
import { addNotice } from "./call.ts";

const MESSAGE = `The result held a credential, which is shown as ${REDACTED}. Do not write that value back. --out FILE saves the exact reply.`;

/** The output without the session's credentials. The call gets a notice as soon as one is found. */
export async function maskOutput<T extends Output>(call: Call, output: T): Promise<T> {
  const { command, session, log } = call;
  // The other built-ins print only Reins' own words, and a preview is already redacted.
  if ((command.kind === "builtin" && !command.sendsAnyRequest) || log.preview) return output;
  const onMask = () => addNotice(call, { type: "credential_masked", message: MESSAGE });

  // The search is made anew for each value, since a token may be renewed between two pages.
  function mask<Value>(value: Value): Value {
    const masked = hideInValue(session.secrets.credentials(), value);
    if (!Object.is(masked, value)) onMask();
    return masked;
  }

  if ("reply" in output) {
    await maskReply(output.reply, session.secrets.credentials(), onMask);
    return output;
  }
  return "items" in output ? { ...output, ...maskItems(output, mask) } : mask(output);
}

function maskItems({ items, join, meta }: ItemsOutput, mask: <Value>(value: Value) => Value): ItemsOutput {
  async function* masked() {
    for await (const batch of items) yield mask(batch);
  }
  return { items: masked(), join: join && (() => join().then(mask)), meta: meta && (() => mask(meta())) };
}

/** The reply is changed in place, as `collect` changes it, because the code that describes its page holds it too. */
async function maskReply(reply: Reply, search: Search, onMask: () => void): Promise<void> {
  if (!search.secrets.length) return;
  if (isUtf16(reply)) return maskUtf16(reply, search, onMask);
  if (isBinary(reply)) return;
  const masker = createStreamMasker(search, { onMask });
  const { head, rest } = reply;
  reply.head = rest ? masker.push(head) : masker.end(head);
  if (!rest) return;
  const chunks = maskChunks(rest, masker);
  // A generator that has not started, or that waits for bytes, would not pass `return` on to the connection.
  const close = async () =>
    (await rest[Symbol.asyncIterator]().return?.()) ?? { done: true as const, value: undefined };
  reply.rest = { [Symbol.asyncIterator]: () => ({ next: () => chunks.next(), return: close }) };
}

/** A change to an archive or an image would corrupt it. Text that is only labelled as binary is searched. */
function isBinary({ headers, head, rest }: Reply): boolean {
  if (mediaKind(headers["content-type"]) !== "binary") return false;
  return head.includes(0) || (!rest && !isUtf8(head));
}

function isUtf16({ headers, head }: Reply): boolean {
  const type = headers["content-type"] ?? "";
  const hasBom = /^(fffe|feff)$/.test(head.toString("hex", 0, 2));
  return /charset="?utf-16/i.test(type) || (hasBom && mediaKind(type) !== "binary");
}

/** UTF-16 cannot be searched byte by byte. If it holds a credential, the reply becomes UTF-8. */
async function maskUtf16(reply: Reply, search: Search, onMask: () => void): Promise<void> {
  const text = Buffer.from(await readReplyText(reply));
  const masked = createStreamMasker(search, { onMask }).end(text);
  if (masked.equals(text)) return;
  reply.head = masked;
  reply.headers = { ...reply.headers, "content-type": bareMediaType(reply.headers["content-type"]) };
}
