/** Sends one request with `node:http`. `fetch` is avoided because loading it costs more than a whole call. */
import type { Agent, ClientRequest, IncomingMessage, RequestOptions } from "node:http";
import {
  abandoned,
  codeOf,
  isReinsError,
  messageOf,
  NetworkError,
  type ReinsError,
  ValidationError,
} from "../../base/errors.ts";
import {
  type HttpRequest,
  type HttpResponse,
  isUpload,
  type Limits,
  type Transport,
  type Upload,
} from "../../model/http.ts";

/** How to reach one origin. */
export interface Connector {
  isProxied: boolean;
  /** Starts a request. The agent keeps connections with different TLS options apart. */
  request(options: RequestOptions, tls?: HttpRequest["tls"]): ClientRequest;
}

/** Node.js stops at 16 KB, which long `Link` and `Set-Cookie` headers can pass. */
const MAX_HEADER_BYTES = 256 << 10;

/** How long an unused connection is kept, as with Node.js's global agent. */
const KEEP_ALIVE_MS = 5000;

const connectors = new Map<string, Promise<Connector>>();

export function connectorFor(url: URL, idle?: number): Promise<Connector> {
  const key = `${url.origin} ${idle}`;
  const connector = connectors.get(key) ?? createConnector(url, idle);
  connectors.set(key, connector);
  return connector;
}

const proxyVariable = (name: string) => process.env[name] || process.env[name.toUpperCase()];

async function findProxy(url: URL): Promise<string | undefined> {
  const proxy = proxyVariable(`${url.protocol.slice(0, -1)}_proxy`) || proxyVariable("all_proxy");
  const exceptions = proxyVariable("no_proxy");
  if (!proxy || !exceptions) return proxy;
  return (await import("./no-proxy.ts")).bypassesProxy(url, exceptions) ? undefined : proxy;
}

async function createConnector(url: URL, idle?: number): Promise<Connector> {
  const isSecure = url.protocol === "https:";
  const client = isSecure ? await import("node:https") : await import("node:http");
  const proxy = await findProxy(url);
  // Without a `servername`, the agent works one out for each request, even for plain http.
  const agent: Agent = proxy
    ? (await import("./proxy.ts")).proxyAgent(proxy, isSecure, idle)
    : new client.Agent({ keepAlive: true, timeout: KEEP_ALIVE_MS, ...(!isSecure && { servername: "" }) });
  const address = { protocol: url.protocol, host: url.hostname.replace(/^\[|\]$/g, ""), port: url.port, agent };
  return {
    isProxied: !!proxy,
    // In Node.js 20, an object that starts with a spread and then gains keys is slow to build and to read.
    request: (options, tls) =>
      client
        .request({ maxHeaderSize: MAX_HEADER_BYTES, ...address, ...options, ...tls })
        .on("response", retireAfterServerError),
  };
}

/** One request while it is under way. */
interface InFlight {
  url: URL;
  outgoing: ClientRequest;
  incoming?: IncomingMessage;
  isConnected: boolean;
  /** Why Reins itself ended it. */
  stopped?: ReinsError;
}

export const nodeTransport: Transport = async (request, limits) =>
  sendThrough(await connectorFor(new URL(request.url), limits.idle), request, limits);

export async function sendThrough(connector: Connector, request: HttpRequest, limits: Limits): Promise<HttpResponse> {
  const url = new URL(request.url);
  if (limits.signal?.aborted) throw abandoned();
  const outgoing = startRequest(connector, url, request, limits);
  const flight: InFlight = { url, outgoing, isConnected: outgoing.reusedSocket };

  const explain = (error: unknown) => {
    const failure = isReinsError(error) ? error : (flight.stopped ?? networkError(error, url));
    // The caller knows whether this was a write. Here it is only known that the request may have arrived.
    if (failure.type === "network")
      Object.assign(failure, { url: request.url, outcome: flight.isConnected ? "unknown" : undefined });
    return failure;
  };

  return new Promise((resolve, reject) => {
    const fail = (error: unknown) => reject(explain(error));
    watchConnection(flight);
    enforceLimits(flight, limits, connector.isProxied, (reason) => {
      flight.stopped = reason;
      fail(reason); // A request that still waits for its proxy reports nothing when destroyed.
      (flight.incoming ?? outgoing).destroy(reason);
    });
    // Otherwise the proxy's refusal would be taken for the API's own reply.
    outgoing.on("proxyConnect", ({ statusCode, statusText }) => {
      if (statusCode && statusCode !== 200) fail(refusedByProxy(url, `${statusCode} ${statusText}`));
    });
    // A switch of protocols ends a request with neither a response nor an error.
    outgoing.on("close", () => flight.incoming || fail(new Error("it sent no HTTP reply")));
    outgoing.on("error", (error) => flight.incoming || fail(error));
    outgoing.on("response", (response) => {
      flight.incoming = response;
      // Most bodies arrive with their headers, and are complete by the next tick. Ticks run before promises do, so a
      // body that is read then has freed its connection for the caller's next request.
      process.nextTick(() => resolve(toResponse(response, outgoing, explain)));
    });
    const { body } = request;
    if (isUpload(body)) upload(outgoing, body).catch((error) => outgoing.destroy(error));
    else outgoing.end(typeof body === "string" ? Buffer.from(body) : body);
  });
}

/**
 * Uvicorn closes a connection after an unhandled exception, and its reply does not say so. The next request on it would
 * be cut off, and a write's outcome would then be unknown.
 */
function retireAfterServerError(this: ClientRequest, { statusCode = 0 }: IncomingMessage): void {
  if (statusCode >= 500) this.shouldKeepAlive = false;
}

/** Notes when the request may first have reached the server. */
function watchConnection(flight: InFlight): void {
  const isSecure = flight.url.protocol === "https:";
  const markConnected = () => {
    flight.isConnected = true;
  };
  flight.outgoing.on("socket", (socket) => {
    if (flight.outgoing.reusedSocket || !(socket.connecting || isSecure)) markConnected();
    else socket.once(isSecure ? "secureConnect" : "connect", markConnected);
  });
}

/** Calls `stop` when the request runs out of time or is abandoned. */
function enforceLimits(flight: InFlight, limits: Limits, isProxied: boolean, stop: (reason: ReinsError) => void): void {
  const { outgoing, url } = flight;
  const { idle, deadline, signal } = limits;
  const timeOut = (message: string) =>
    stop(new NetworkError({ subtype: "timeout", message, hint: "Allow more time with --max-time SECONDS." }));
  const stall = () => timeOut(`${url.host} made no progress for ${idle / 1000} s.`);
  const abandon = () => stop(abandoned());
  let timer: NodeJS.Timeout | undefined;
  if (deadline !== undefined)
    timer = setTimeout(timeOut, deadline - Date.now(), `${url.host} did not finish within --max-time.`);
  // A request has no socket, and so no idle timer, until its proxy has answered.
  else if (isProxied) timer = setTimeout(() => flight.isConnected || stall(), idle);

  signal?.addEventListener("abort", abandon);
  // Unread bytes mean that our own reader is slow, which is no fault of the server.
  outgoing.on("timeout", () => (flight.incoming?.readableLength ? outgoing.socket?.setTimeout(idle) : stall()));
  outgoing.on("close", () => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abandon);
  });
}

function toResponse(
  response: IncomingMessage,
  outgoing: ClientRequest,
  explain: (error: unknown) => Error,
): HttpResponse {
  const headers = response.headers as Record<string, string>;
  if (response.headers["set-cookie"]) headers["set-cookie"] = response.headers["set-cookie"].join(", ");
  const isWhole = response.complete && !response.destroyed && outgoing.writableEnded;
  return {
    status: response.statusCode ?? 0,
    statusText: response.statusMessage,
    headers,
    body: isWhole ? [readBuffered(response)] : chunks(response, outgoing, explain),
    cancel: () => response.destroy(),
  };
}

/** Reads all that has arrived. From Node.js 26 on, one `read` returns only the first buffered chunk. */
export function readBuffered(response: IncomingMessage): Buffer {
  const parts: Buffer[] = [];
  for (let part = response.read(); part !== null; part = response.read()) parts.push(part);
  return parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts);
}

/** Node.js frames a GET's or a DELETE's body only when told how. */
function framingHeader({ body }: HttpRequest): HttpRequest["headers"] {
  if (body === undefined) return {};
  const length = isUpload(body) ? body.length : Buffer.byteLength(body);
  return length === undefined ? { "transfer-encoding": "chunked" } : { "content-length": `${length}` };
}

function startRequest(connector: Connector, url: URL, request: HttpRequest, { idle }: Limits): ClientRequest {
  const headers = { ...encodeHeaders(request.headers), ...framingHeader(request) };
  try {
    const options = { method: request.method, path: url.pathname + url.search, headers, timeout: idle };
    return connector.request(options, request.tls);
  } catch (error) {
    const message = `The request cannot be sent: ${messageOf(error)}`;
    throw new ValidationError({ subtype: "invalid_request", message, cause: error });
  }
}

const asBytes = (text: string) => (/^[ -~]*$/.test(text) ? text : Buffer.from(text).toString("latin1"));

/** Node.js writes a header's characters as single bytes, so text beyond ASCII is spelled out as UTF-8 first. */
const encodeHeaders = (headers: HttpRequest["headers"]): HttpRequest["headers"] =>
  Object.fromEntries(Object.entries(headers).map(([name, text]) => [name, asBytes(text)]));

async function upload(outgoing: ClientRequest, body: Upload): Promise<void> {
  const { pipeline } = await import("node:stream/promises");
  await pipeline(body.open(), outgoing);
}

async function* chunks(response: IncomingMessage, outgoing: ClientRequest, explain: (error: unknown) => Error) {
  try {
    yield* response as AsyncIterable<Buffer>;
  } catch (error) {
    throw explain(error);
  } finally {
    // A server may answer before it has read an upload.
    if (!outgoing.writableEnded) outgoing.destroy();
  }
}

const refusedByProxy = (url: URL, status: string) =>
  new NetworkError({
    subtype: "connection_refused",
    message: `The proxy refused a connection to ${url.host}: HTTP ${status}`,
    hint: "Check HTTPS_PROXY and the user and password in it, or list the host in NO_PROXY.",
  });

const FAILURES: [codes: RegExp, subtype: string, happened: string, hint: string][] = [
  [/^(ENOTFOUND|EAI_)/, "dns_failure", "could not be resolved", "Check the base URL, the network and HTTPS_PROXY."],
  [
    /^(ECONNREFUSED|ConnectionRefused|EHOSTUNREACH|ENETUNREACH|EADDRNOTAVAIL)/,
    "connection_refused",
    "could not be reached",
    "Check that the server is running, and the base URL and proxy variables.",
  ],
  [/^ETIMEDOUT/, "timeout", "did not answer", "Check the network, and try again."],
  [
    /CERT|TLS|SSL|EPROTO|UNABLE_TO_|SELF_SIGNED|INVALID_(CA|PURPOSE)/,
    "tls_error",
    "failed the TLS check",
    "For a private certificate authority, set the app's CA_CERT variable or NODE_EXTRA_CA_CERTS to its PEM file.",
  ],
];

export function networkError(error: unknown, url: URL): ReinsError {
  const code = codeOf(error) ?? "";
  const [, subtype, happened, hint] = FAILURES.find(([codes]) => codes.test(code)) ?? [];
  return new NetworkError({
    subtype,
    message: `${url.host} ${happened ?? "dropped the connection"}: ${messageOf(error).trim() || code}`,
    hint: hint ?? "Try again.",
    retryable: subtype !== "tls_error",
    cause: error,
  });
}
