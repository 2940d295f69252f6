/** A closer look at a 2xx reply that may be a failure: a web page, or JSON that says so. */

import type { Call } from "../app/types.ts";
import { APIError } from "../base/errors.ts";
import { type JsonObject, stringifyJson, tryParseJson } from "../base/json.ts";
import { EDGE_BYTES, readClosingFields, readOpeningFields } from "../http/edges.ts";
import { withOutcome } from "../http/outcome.ts";
import { findRateLimit } from "../http/quota.ts";
import { discard, isPlainUtf8, readReplyText } from "../http/reply.ts";
import { quoteServer } from "../http/server-message.ts";
import { type Circumstances, judgeValue, type Verdict } from "../http/verdict.ts";
import { bareMediaType, type HttpRequest, mediaKind, type Reply } from "../model/http.ts";
import type { Operation } from "../model/operation.ts";
import type { Success } from "../model/success.ts";
import { addNotice } from "./call.ts";

/** What a reply answers. */
export interface Answered {
  /** As the command built it. */
  built: HttpRequest;
  /** As it was last sent, after flags, plugins and redirects. */
  request: HttpRequest;
  operation?: Operation;
  isWrite: boolean;
}

type Case = Answered & { success?: Success };

export async function examineReply(call: Call, reply: Reply, answered: Case): Promise<Reply> {
  // A stored file may hold anything, an old error report too.
  if (/^attachment/i.test(reply.headers["content-disposition"] ?? "")) return reply;
  if (isWebPage(reply)) return examinePage(call, reply, answered);
  if (!isMeantAsJson(reply, answered)) return reply;

  const { built, isWrite, success } = answered;
  const asksForErrors = !isWrite && /errors(\.json)?\/?$/i.test(new URL(built.url).pathname);
  const circumstances: Circumstances = { success, isRead: !isWrite, asksForErrors };
  const settle = (value: unknown) => applyVerdict(call, reply, value, judgeValue(value, circumstances));

  if (reply.rest && isPlainUtf8(reply)) {
    const opening = readOpeningFields(reply.head.toString("utf8", 0, EDGE_BYTES));
    if (!needsWhole(opening, circumstances))
      return watchEnd(reply, reply.rest, (closing) => settle({ ...opening, ...closing }));
  }
  settle(tryParseJson(await readReplyText(reply)));
  return reply;
}

/** A large reply is read whole if it opens like a failure, since its data or its id may come later. */
function needsWhole(opening: JsonObject, circumstances: Circumstances): boolean {
  const { success } = circumstances;
  // The declared field may also lie inside the large value, which is the last that the opening has.
  const isInside = !!success && Object.keys(opening).at(-1) === success.field.split(".", 1)[0];
  return isInside || !!judgeValue(opening, circumstances)?.failed;
}

/** The same reply, which gives its last fields to `onEnd` once it has streamed past. */
function watchEnd(reply: Reply, rest: AsyncIterable<Uint8Array>, onEnd: (fields: JsonObject) => void): Reply {
  const source = rest[Symbol.asyncIterator]();
  let tail = keepEnd(Buffer.alloc(0), reply.head);
  const iterator: AsyncIterator<Uint8Array> = {
    async next() {
      const step = await source.next();
      if (step.done) onEnd(readClosingFields(tail.toString()));
      else tail = keepEnd(tail, step.value);
      return step;
    },
    return: source.return?.bind(source),
  };
  return { ...reply, rest: { [Symbol.asyncIterator]: () => iterator } };
}

/** The last bytes of both, copied, because the printer compacts a chunk in place. */
function keepEnd(before: Uint8Array, chunk: Uint8Array): Buffer {
  const excess = Math.max(before.length + chunk.length - EDGE_BYTES, 0);
  return Buffer.concat([before.subarray(excess), chunk.subarray(-EDGE_BYTES)]);
}

function applyVerdict(call: Call, { status, url, headers }: Reply, body: unknown, verdict?: Verdict): void {
  if (!verdict) return;
  const said = quoteServer(body, call.session.secrets);
  if (!verdict.failed) {
    const message = `The call may have failed, wholly or in part: ${verdict.sign}${said ? ` (${said})` : ""}.`;
    addNotice(call, { type: "possible_failure", message });
    return;
  }
  const limit = findRateLimit(status, headers, stringifyJson(body));
  throw new APIError({
    subtype: limit?.wait === undefined ? "error_reply" : "rate_limited",
    message: `HTTP ${status}, but the reply says that the call failed: ${said ?? verdict.sign}`,
    status,
    url,
    body,
    retryable: limit && !limit.isFinal,
    retry_after: limit?.wait,
  });
}

/** Servers label JSON as HTML, and login pages as JSON, so the start of the body must agree. */
function isWebPage({ headers, head }: Reply): boolean {
  const type = bareMediaType(headers["content-type"]);
  const start = head.toString("utf8", 0, 4096).trimStart();
  if (type === "text/html" || type === "application/xhtml+xml") return /^[^[{"<]*<[!?a-z]/i.test(start);
  return (!type || mediaKind(type) === "json") && /^<(!doctype html|html)/i.test(start);
}

const isJsonType = (type: string) => ["json", "ndjson", "events"].includes(mediaKind(type.trim()));

/** True where the document, or else the request's own `Accept`, allows nothing but JSON. */
function expectsOnlyJson({ operation, request }: Case): boolean {
  const asked = (request.headers.accept ?? "*/*").split(",");
  if (!operation?.accept) return asked.every(isJsonType);
  const { accept, offersOther, returns } = operation;
  // Swagger's `produces` often says JSON for a whole API, its downloads too.
  const isFile = returns?.format === "binary";
  const isOverridden = request.headers.accept !== accept && /html|text\/\*|^\*\/\*/.test(request.headers.accept ?? "");
  return accept.split(",").every(isJsonType) && !offersOther && !isFile && !isOverridden;
}

function isMeantAsJson({ headers, rest }: Reply, answered: Case): boolean {
  const type = bareMediaType(headers["content-type"]);
  if (mediaKind(type) === "json") return true;
  // PHP labels JSON as HTML unless it is told otherwise, and Go as plain text.
  const isDefaultLabel = !type || type === "text/html" || type === "text/plain";
  return isDefaultLabel && !rest && (answered.isWrite || expectsOnlyJson(answered));
}

async function examinePage(call: Call, reply: Reply, answered: Case): Promise<Reply> {
  const { operation, request, isWrite } = answered;
  const title = quoteServer(reply.head.toString("utf8", 0, EDGE_BYTES).trimStart(), call.session.secrets);
  const page = `The reply is a web page${title ? ` ("${title}")` : ""}`;
  if (!expectsOnlyJson(answered)) {
    const isInvited = !!operation?.offersOther || /html/.test(request.headers.accept ?? "");
    if (isWrite && !isInvited)
      addNotice(call, { type: "possible_failure", message: `${page}. If it is a login form, the write was not made.` });
    return reply;
  }
  await discard(reply);
  const error = new APIError({
    subtype: "html_reply",
    message: `${page}, where JSON was expected. It may be a login form, or the page of a proxy.`,
    hint: `Check the base URL and the credentials. To get the page itself, add --header 'Accept: text/html'.`,
    status: reply.status,
    url: reply.url,
  });
  throw withOutcome(error, isWrite);
}
