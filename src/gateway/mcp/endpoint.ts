/** `/.reins/mcp`: the four tools over streamable HTTP. Each request gets a server of its own, so nothing is kept. */
import type { IncomingMessage, RequestListener } from "node:http";
import { Readable } from "node:stream";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { memoize } from "../../base/memoize.ts";
import { createMcpServer } from "../../builtins/mcp/server.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { GATEWAY_PATHS } from "../../http/gateway.ts";
import { originOf } from "../../model/http.ts";
import { openBody } from "../forward/body.ts";
import type { GatewayExchange } from "../http/exchange.ts";
import type { OpenGateway } from "../open.ts";
import { Refusal } from "../refusal.ts";
import type { ServeSettings } from "../settings.ts";
import { bearerToken, type TokenClaims } from "../tokens/jwt.ts";
import { filterCatalog, serveToken } from "./token-view.ts";
import { createPipelineTransport } from "./transport.ts";

/** A call that runs a script or a filter has a thread of its own, so their number is limited. */
const MAX_CALLS_PER_TOKEN = 16;
const MAX_MESSAGE_BYTES = 4 * 2 ** 20;
const KEEP_ALIVE_MS = 15_000;

/** Stands for the gateway in the tools' URLs, unless it has a public URL. No connection is ever made to it. */
const PLACEHOLDER_URL = "https://gateway.invalid";

export interface McpRequest {
  exchange: GatewayExchange;
  token: TokenClaims;
  catalog?: Catalog;
  /** Puts a request that a tool causes through the pipeline. */
  onToolRequest: RequestListener;
}

export type McpEndpoint = (request: McpRequest) => Promise<void>;

export function createMcpEndpoint(gateway: OpenGateway, settings: ServeSettings): McpEndpoint {
  const { readOnly } = gateway.session;
  const base = settings.publicUrl || PLACEHOLDER_URL;
  const inFlight = new Map<string, number>();
  const allowedCatalog = memoize((catalog: Catalog) =>
    memoize(({ rules }: TokenClaims) => filterCatalog(catalog, { rules, readOnly })),
  );

  /** Counts a call against its token. The signal is aborted when the answer has ended or the client has left. */
  function startCall({ response }: GatewayExchange, { id }: TokenClaims): AbortSignal {
    if (response.closed) throw new Refusal("client_gone", "The client left before the answer.");
    const count = inFlight.get(id) ?? 0;
    if (count >= MAX_CALLS_PER_TOKEN)
      throw new Refusal("rate_limited", `This token already has ${count} MCP calls running.`, { retryAfter: 1 });
    inFlight.set(id, count + 1);
    const ended = new AbortController();
    response.once("close", () => {
      const left = (inFlight.get(id) ?? 1) - 1;
      if (left) inFlight.set(id, left);
      else inFlight.delete(id);
      ended.abort();
    });
    return ended.signal;
  }

  return async ({ exchange, token, catalog, onToolRequest }) => {
    const { request } = exchange;
    // MCP requires this check, against web pages that rebind their own name to the server's address.
    if (request.headers.origin !== undefined && request.headers.origin !== originOf(base))
      throw new Refusal("address_denied", "The gateway takes no MCP requests from web pages of another origin.");
    const signal = startCall(exchange, token);
    const parsedBody = request.method === "POST" ? await readMessage(exchange, settings.maxBody) : undefined;
    const view = {
      bearer: bearerToken(request.headers.authorization) ?? "",
      base,
      transport: createPipelineTransport(base, onToolRequest),
      catalog,
      allowed: catalog && allowedCatalog(catalog)(token),
    };
    // A stream's keep-alive comments stop the idle timeout from ending a long script.
    const handler = createMcpHandler(async () => createMcpServer(await serveToken(gateway, view), { signal }), {
      responseMode: "sse",
      keepAliveMs: Math.min(KEEP_ALIVE_MS, settings.idle / 2),
    });
    signal.addEventListener("abort", () => void handler.close());
    const reply = await handler.fetch(toWebRequest(request, signal), { parsedBody });
    const body = reply.body ? Readable.fromWeb(reply.body, { signal }).on("error", () => {}) : Buffer.alloc(0);
    exchange.answer(reply.status, Object.fromEntries(reply.headers), body);
  };
}

async function readMessage(exchange: GatewayExchange, maxBody: number): Promise<unknown> {
  const { whole } = await openBody(exchange, {
    bytes: Math.min(maxBody, MAX_MESSAGE_BYTES),
    wholeFor: "an MCP message",
  });
  let message: unknown;
  try {
    message = JSON.parse(`${whole}`);
  } catch {
    throw new Refusal("malformed_request", "The body is not JSON.");
  }
  // MCP dropped batches in its 2025-06-18 revision, and one would start many calls while counting as one.
  if (Array.isArray(message)) throw new Refusal("malformed_request", "Send one JSON-RPC message in each request.");
  return message;
}

function toWebRequest({ method, headers }: IncomingMessage, signal: AbortSignal): Request {
  if (method !== "POST" && method !== "GET" && method !== "DELETE")
    throw new Refusal("malformed_request", "Send MCP messages with POST.");
  const entries = Object.entries(headers).map(([name, value]): [string, string] => [name, `${value}`]);
  return new Request(PLACEHOLDER_URL + GATEWAY_PATHS.mcp, { method, headers: entries, signal });
}
