/**
 * Every 2xx reply passes here on its way back from the client. Nearly all are plain successes, so this file only
 * screens them, and what examines the others is loaded when it is needed.
 */

import type { Call } from "../app/types.ts";
import { toError } from "../base/errors.ts";
import { withOutcome } from "../http/outcome.ts";
import { discard, isPlainUtf8, isStream } from "../http/reply.ts";
import { type HttpRequest, originOf, type Reply } from "../model/http.ts";
import type { Operation } from "../model/operation.ts";
import type { Success } from "../model/success.ts";
import { findRoute } from "../policy/effect.ts";
import { addNotice } from "./call.ts";
import type { Answered } from "./examine-reply.ts";

const NOTICE_HEADERS = ["warning", "deprecation", "sunset"];

/** Matches, at any depth, every field that http/verdict.ts could take for a sign. */
const POSSIBLE_SIGN =
  /"(?:(?:ok|success)"\s*:\s*"?false|err(?:ors?|(?:or)?[-_]?code)?"\s*:\s*(?!\s|null|false|0[,}\s]|""|\[\s*\])|stat(?:us)?"\s*:\s*"(?:error|fail|request_d|invalid_r|over_q))/i;

/** Throws if the reply says that the call failed, and notes what else the user should know of it. */
export async function judgeReply(call: Call, received: Reply, answered: Answered): Promise<Reply> {
  const reply = received.rest ? withOutcomeOfBreak(received, received.rest, answered.isWrite) : received;
  const { status, headers, head } = reply;
  const mayHaveLocation = (status === 201 || status === 202) && head.length < 16;
  if (mayHaveLocation || NOTICE_HEADERS.some((name) => headers[name])) {
    const { readHeaderNotices } = await import("../http/reply-notices.ts");
    for (const notice of readHeaderNotices(reply, call.session.secrets)) addNotice(call, notice);
  }
  if (reply.values !== "maybe") return judgeBody(call, reply, answered);
  // One whole value has come and the rest may never, so that value is judged by itself.
  try {
    await judgeBody(call, { ...reply, rest: undefined, values: undefined }, answered);
    return reply;
  } catch (error) {
    await discard(reply);
    throw error;
  }
}

async function judgeBody(call: Call, reply: Reply, answered: Answered): Promise<Reply> {
  if (!reply.head.length || reply.values || isStream(reply) || reply.status === 206) return reply;

  const operation = answered.operation ?? (await findDocumented(call, answered.built));
  const success = operation?.success ?? (await findApiSuccess(call, answered));
  if (success === false || !mayHaveFailed(reply, !!success)) return reply;
  return (await import("./examine-reply.ts")).examineReply(call, reply, { ...answered, operation, success });
}

/** How the whole API marks success. That says nothing about another server that a command's own code calls. */
async function findApiSuccess({ session }: Call, { operation, built }: Answered): Promise<Success | undefined> {
  const success = (await session.catalogCache())?.stored?.meta.api.success ?? session.app.success;
  if (success === undefined || operation) return success;
  const base = session.knownEndpoint();
  return !base || originOf(base.url) === originOf(built.url) ? success : undefined;
}

function mayHaveFailed(reply: Reply, isDeclared: boolean): boolean {
  if (!isPlainUtf8(reply) || reply.headers["content-type"]?.includes("html")) return true;
  const opening = reply.head.toString("latin1", 0, 1024).trimStart()[0];
  if (opening === "<") return true;
  return opening === "{" && (isDeclared || !!reply.rest || POSSIBLE_SIGN.test(reply.head.toString("latin1")));
}

/** The operation for a request that a command's own code built. */
async function findDocumented({ session }: Call, request: HttpRequest): Promise<Operation | undefined> {
  const route = await findRoute(session, request);
  if (!route?.command) return undefined;
  const { operation, detail } = (await session.catalog())?.command(route.command) ?? {};
  return [operation, detail].find((one) => one?.path === route.path);
}

/** The transport knows only that a request arrived. A reply that breaks off leaves a write in doubt, but not a read. */
function withOutcomeOfBreak(reply: Reply, rest: AsyncIterable<Uint8Array>, isWrite: boolean): Reply {
  const source = rest[Symbol.asyncIterator]();
  const iterator: AsyncIterator<Uint8Array> = {
    async next() {
      try {
        return await source.next();
      } catch (thrown) {
        throw withOutcome(toError(thrown), isWrite);
      }
    },
    return: source.return?.bind(source),
  };
  return { ...reply, rest: { [Symbol.asyncIterator]: () => iterator } };
}
