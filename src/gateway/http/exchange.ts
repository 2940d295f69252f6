/** One request, from its arrival to the end of its reply. It is audited exactly once. */

import type { ClientRequest, IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import type { Readable } from "node:stream";
import { networkError } from "../../host/net/transport.ts";
import type { Audit, RequestFacts } from "../audit.ts";
import type { IncomingBody } from "../forward/body.ts";
import type { UpstreamRequest } from "../forward/upstream.ts";
import { Refusal, refusalReply, toRefusal } from "../refusal.ts";

/** How long a client may keep sending a body after the answer. Closing at once could make it miss the answer. */
const LINGER_MS = 5000;

export interface GatewayExchange {
  request: IncomingMessage;
  response: ServerResponse;
  facts: RequestFacts;
  /** Starts the exchange of a request that this one causes, as an MCP tool does. */
  startChild(request: IncomingMessage, response: ServerResponse): GatewayExchange;
  /** Rejects if the audit log cannot be written, and then the request must not be sent. */
  logForward(): Promise<void>;
  /** Sends the request to the API at `server`, and resolves to its reply. */
  send(request: UpstreamRequest, server: URL, body?: IncomingBody): Promise<IncomingMessage>;
  /** Answers the client with the API's reply, or with a body of the gateway's own. */
  answer(status: number, headers: OutgoingHttpHeaders, body: Readable | Buffer): void;
  /** Ends the exchange with a refusal, or by closing the connection if the answer has begun. */
  fail(thrown: unknown): void;
}

export interface ExchangeOptions {
  audit: Audit;
  /** Milliseconds to wait without progress. */
  idle: number;
  /** Milliseconds for the whole exchange. */
  timeLimit: number;
  warn(error: unknown): void;
  /** Returns what is known of a request when it arrives. */
  collectFacts(client: string | undefined, request: IncomingMessage): RequestFacts;
}

export function startExchange(
  request: IncomingMessage,
  response: ServerResponse,
  facts: RequestFacts,
  options: ExchangeOptions,
): GatewayExchange {
  const { audit, idle, timeLimit, warn, collectFacts } = options;
  const log = audit.forRequest(facts);
  const started = Date.now();
  let outgoing: ClientRequest | undefined;
  let isDecided = false;

  function decide(decision: "allow" | "deny", status: number, reason?: Refusal["reason"]): Promise<boolean> {
    isDecided = true;
    return log.decide({ decision, status, reason, ms: Date.now() - started });
  }

  function fail(thrown: unknown): void {
    if (response.writableEnded) return;
    outgoing?.destroy();
    if (isDecided) return void response.destroy();
    const refusal = toRefusal(thrown);
    if (refusal.cause) warn(refusal.cause);
    // If the API may have received the whole request, it is logged as allowed, however it ended.
    const wasSent = outgoing && (outgoing.writableEnded || refusal.status >= 500);
    decide(wasSent ? "allow" : "deny", refusal.status, refusal.reason);
    clearTimeout(timer);
    const { headers, body } = refusalReply(refusal);
    if (refusal.reason === "slow_client") response.shouldKeepAlive = false;
    response.writeHead(refusal.status, headers).end(body);
  }

  function timeOut(): void {
    if (response.writableEnded) return void request.socket.destroy();
    const isClientsFault = !request.complete && !outgoing?.writableNeedDrain;
    fail(
      isClientsFault
        ? new Refusal("slow_client", "The request did not arrive in time.")
        : new Refusal("upstream_timeout", "The API did not answer in time."),
    );
  }

  const timer = setTimeout(timeOut, timeLimit).unref();
  response.setTimeout(idle, timeOut).on("close", () => {
    clearTimeout(timer);
    if (!request.complete) setTimeout(() => request.complete || request.socket.destroy(), LINGER_MS).unref();
    if (!response.writableEnded) fail(new Refusal("client_gone", "The client left before the answer."));
    // The API may answer before it has read an upload.
    else if (!outgoing?.writableEnded) outgoing?.destroy();
  });

  return {
    request,
    response,
    facts,
    fail,
    logForward: log.forward,
    startChild: (child, childResponse) =>
      startExchange(child, childResponse, { ...collectFacts(facts.client, child), via: facts.request }, options),
    send: (authorized, server, body) =>
      new Promise((resolve, reject) => {
        if (isDecided) return reject(new Refusal("client_gone", "The exchange has ended."));
        outgoing = authorized.open(resolve);
        outgoing.on("error", (error) => {
          const cause = networkError(error, server);
          reject(new Refusal("upstream_failed", `The gateway cannot reach the API: ${cause.subtype}.`, { cause }));
        });
        if (body) body.sendTo(outgoing).catch(fail);
        else outgoing.end();
      }),
    answer(status, headers, body) {
      if (isDecided) return;
      if (!Buffer.isBuffer(body) && body.errored) throw new Refusal("upstream_failed", "The API's reply broke off.");
      response.writeHead(status, headers);
      const logged = decide("allow", status);
      // The replies of one turn leave together after its one write to the log, which is faster than one by one.
      if (Buffer.isBuffer(body)) return void logged.then(() => response.end(body));
      // The first event of a stream may be a long time coming.
      if (headers["content-length"] === undefined && !body.readableLength) response.flushHeaders();
      body.on("error", fail).pipe(response);
    },
  };
}
