/** The listening socket: the address filter, malformed HTTP, the health check, and a graceful stop. */
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse, STATUS_CODES } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import { ConfigError, codeOf, messageOf } from "../../base/errors.ts";
import { splitUrl, textBefore } from "../../base/url.ts";
import { GATEWAY_PATHS } from "../../http/gateway.ts";
import type { RequestFacts } from "../audit.ts";
import type { Gateway } from "../pipeline.ts";
import { Refusal, refusalReply } from "../refusal.ts";
import { familyOf, type ServeSettings } from "../settings.ts";
import { type ExchangeOptions, type GatewayExchange, startExchange } from "./exchange.ts";

const HEADERS_MS = 10_000;
const DRAIN_MS = 25_000;

export interface ServerOptions extends ServeSettings, Omit<ExchangeOptions, "collectFacts"> {
  tls?: { cert: Buffer; key: Buffer };
  isHealthy(): Promise<boolean>;
}

export interface Listening {
  url: string;
  /** Takes no new request, and resolves once those under way have ended or run out of time. */
  stop(): Promise<void>;
}

export async function listen(gateway: Gateway, options: ServerOptions): Promise<Listening> {
  const { audit, allowFrom, hostname, port, tls } = options;
  const server = createListener(options);
  const run = randomBytes(4).toString("hex");
  const latest = new WeakMap<Socket, GatewayExchange>();
  let count = 0;

  const collectFacts = (client: string | undefined, request?: IncomingMessage): RequestFacts => ({
    request: `${run}-${++count}`,
    client,
    subject: null,
    token_id: undefined,
    command: null,
    method: request?.method,
    // A target that is a URL may hold a password.
    path: request?.url?.startsWith("/")
      ? gateway.maskPath(splitUrl(textBefore(request.url, "#")).path).slice(0, 500)
      : undefined,
  });

  const exchangeOptions = { ...options, collectFacts };

  function onRequest(request: IncomingMessage, response: ServerResponse): void {
    if (request.url === GATEWAY_PATHS.health) return void answerHealth(response, options);
    const facts = collectFacts(request.socket.remoteAddress, request);
    const exchange = startExchange(request, response, facts, exchangeOptions);
    const { client = "" } = facts;
    latest.set(request.socket, exchange);
    if (allowFrom?.check(client, familyOf(client)) === false)
      exchange.fail(new Refusal("address_denied", `The gateway takes no requests from ${client}.`));
    else gateway.handle(exchange).catch(exchange.fail);
  }

  function refuse(socket: Socket, refusal: Refusal, request?: IncomingMessage): void {
    const { status, reason } = refusal;
    audit.forRequest(collectFacts(socket.remoteAddress, request)).decide({ decision: "deny", status, reason });
    const { headers, body } = refusalReply(refusal);
    const lines = Object.entries({ ...headers, connection: "close" }).map(([name, value]) => `${name}: ${value}\r\n`);
    socket.on("error", () => {}).write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${lines.join("")}\r\n${body}`);
    socket.destroySoon();
  }

  function onClientError(error: Error, socket: Socket): void {
    const refusal = explainClientError(codeOf(error) ?? "");
    const exchange = latest.get(socket);
    if (!refusal || !socket.writable) return void socket.destroy();
    if (exchange && !(exchange.response.writableEnded && exchange.request.complete)) exchange.fail(refusal);
    else refuse(socket, refusal);
    socket.destroySoon();
  }

  for (const event of ["request", "checkContinue", "checkExpectation"]) server.on(event, onRequest);
  server.on("clientError", (error, socket) => onClientError(error, socket as Socket));
  server.on("connect", (request, socket) =>
    refuse(socket as Socket, new Refusal("malformed_request", "The gateway opens no tunnels."), request),
  );
  await once(server.listen(port, hostname), "listening").catch((error) => {
    const message = `The gateway cannot listen on ${hostname}:${port}: ${messageOf(error)}`;
    throw new ConfigError({
      subtype: "cannot_listen",
      message,
      hint: "Choose another address with --listen.",
      cause: error,
    });
  });
  server.on("error", options.warn);

  const bound = server.address() as AddressInfo;
  return {
    url: `${tls ? "https" : "http"}://${hostname.includes(":") ? `[${hostname}]` : hostname}:${bound.port}`,
    async stop() {
      const sweeping = setInterval(() => server.closeIdleConnections(), 50);
      const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
      await once(server.close(), "close");
      clearInterval(sweeping);
      clearTimeout(deadline);
    },
  };
}

function createListener({ tls, idle, timeLimit }: ServerOptions): Server {
  const limits = {
    headersTimeout: Math.min(HEADERS_MS, idle, timeLimit),
    // Each exchange enforces its own time limit.
    requestTimeout: 0,
    connectionsCheckingInterval: 500,
    // This is longer than load balancers keep a connection, so that they close it first.
    keepAliveTimeout: 65_000,
    requireHostHeader: false,
    insecureHTTPParser: false,
  };
  try {
    return tls ? createSecureServer({ ...limits, ...tls, handshakeTimeout: HEADERS_MS }) : createServer(limits);
  } catch (error) {
    const message = `--tls-cert and --tls-key must be a PEM certificate and its key: ${messageOf(error)}`;
    throw new ConfigError({ subtype: "invalid_certificate", message, cause: error });
  }
}

/** Returns the refusal for a fault that Node.js found in a connection, or nothing if the client has simply left. */
function explainClientError(code: string): Refusal | undefined {
  if (code === "ERR_HTTP_REQUEST_TIMEOUT") return new Refusal("slow_client", "The request did not arrive in time.");
  if (code === "HPE_HEADER_OVERFLOW") return new Refusal("headers_too_large", "The request's headers are too large.");
  return code.startsWith("HPE_")
    ? new Refusal("malformed_request", `The request is not valid HTTP: ${code}.`)
    : undefined;
}

async function answerHealth(response: ServerResponse, { isHealthy }: ServerOptions): Promise<void> {
  const ok = await isHealthy();
  response.writeHead(ok ? 200 : 503, { "content-type": "application/json" }).end(JSON.stringify({ ok }));
}
