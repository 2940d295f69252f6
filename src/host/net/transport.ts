import type { Agent, ClientRequest, IncomingMessage } from "node:http";
import type { Agent as SecureAgent } from "node:https";
import { getProxyForUrl } from "proxy-from-env";
import {
  abandoned,
  codeOf,
  isReinsError,
  messageOf,
  NetworkError,
  type ReinsError,
  ValidationError,
} from "../../base/errors.ts";
import { type HttpRequest, isUpload, type Limits, type Transport, type Upload } from "../../model/http.ts";

interface Route {
  request: typeof import("node:http").request;
  agent: Agent;
  isProxied: boolean;
  host: string;
  port: string;
}

/** Node.js stops at 16 KB, which long `Link` and `Set-Cookie` headers can pass. */
const MAX_HEADER_BYTES = 256 << 10;

const routes = new Map<string, Promise<Route>>();

/** How to reach an origin. `fetch` is avoided because loading it costs more than a whole call. */
export function routeTo(url: URL, idle?: number): Promise<Route> {
  const key = `${url.origin} ${idle}`;
  let route = routes.get(key);
  if (!route) routes.set(key, (route = openRoute(url, idle)));
  return route;
}

async function openRoute(url: URL, idle?: number): Promise<Route> {
  const secure = url.protocol === "https:";
  const { request, Agent } = secure ? await import("node:https") : await import("node:http");
  const proxy = getProxyForUrl(url.href);
  const agent = proxy ? (await import("./proxy.ts")).proxyAgent(proxy, secure, idle) : directAgent(Agent, secure);
  return { request, agent, isProxied: !!proxy, host: url.hostname.replace(/^\[|\]$/g, ""), port: url.port };
}

/** Like Node.js's global agent, but for one origin, whose names it need not work out again for each request. */
function directAgent(Kind: typeof SecureAgent | typeof Agent, secure: boolean): Agent {
  const agent = new Kind({ keepAlive: true, timeout: 5000, ...(!secure && { servername: "" }) });
  return Object.assign(agent, { getName: () => "origin" });
}

export const nodeTransport: Transport = async (request, limits) => {
  const url = new URL(request.url);
  const route = await routeTo(url, limits.idle);
  if (limits.signal?.aborted) throw abandoned();
  const outgoing = open(route, url, request, limits);
  let incoming: IncomingMessage | undefined;
  let connected = outgoing.reusedSocket;
  let stopped: ReinsError | undefined;

  const explain = (error: unknown) => {
    const failure = isReinsError(error) ? error : (stopped ?? networkError(error, url));
    // The caller knows whether this was a write; here it is only known that it may have arrived.
    if (failure.type === "network")
      Object.assign(failure, { url: request.url, outcome: connected ? "unknown" : undefined });
    return failure;
  };

  return new Promise((resolve, reject) => {
    const stop = (reason: ReinsError) => {
      stopped = reason;
      reject(explain(reason)); // A request that still waits for its proxy reports nothing when destroyed.
      (incoming ?? outgoing).destroy(reason);
    };
    const giveUp = (message: string) =>
      stop(new NetworkError({ subtype: "timeout", message, hint: "Allow more time with --max-time SECONDS." }));
    const abandon = () => stop(abandoned());
    limits.signal?.addEventListener("abort", abandon);
    const stall = () => giveUp(`${url.host} made no progress for ${limits.idle / 1000} s.`);
    const timer =
      limits.deadline !== undefined
        ? setTimeout(giveUp, limits.deadline - Date.now(), `${url.host} did not finish within --max-time.`)
        : route.isProxied && setTimeout(() => connected || stall(), limits.idle);

    if (!connected)
      outgoing.on("socket", (socket) => {
        if (outgoing.reusedSocket || !(socket.connecting || url.protocol === "https:")) connected = true;
        else socket.once(url.protocol === "https:" ? "secureConnect" : "connect", () => (connected = true));
      });
    // Unread bytes mean that our own reader is slow, which is no fault of the server.
    outgoing.on("timeout", () => (incoming?.readableLength ? outgoing.socket?.setTimeout(limits.idle) : stall()));
    // Otherwise the proxy's refusal would pass for the API's own answer.
    if (route.isProxied)
      outgoing.on("proxyConnect", ({ statusCode, statusText }) => {
        if (statusCode && statusCode !== 200) reject(explain(refusedByProxy(url, `${statusCode} ${statusText}`)));
      });
    outgoing.on("close", () => {
      if (timer) clearTimeout(timer);
      limits.signal?.removeEventListener("abort", abandon);
      // A switch of protocols ends a request with neither a response nor an error.
      if (!incoming) reject(explain(new Error("it sent no HTTP reply")));
    });
    outgoing.on("error", (error) => incoming || reject(explain(error)));
    outgoing.on("response", (response) => {
      incoming = response;
      const headers = response.headers as Record<string, string>;
      if (response.headers["set-cookie"]) headers["set-cookie"] = response.headers["set-cookie"].join(", ");
      // Most bodies arrive with their headers, and a stream's iterator costs more than the rest of such a call. Ticks
      // run before promises do, so a body that is read in one has freed its connection for the caller's next request.
      process.nextTick(() => {
        const isWhole = response.complete && !response.destroyed && outgoing.writableEnded;
        const body = isWhole ? [response.read() ?? Buffer.alloc(0)] : chunks(response, outgoing, explain);
        resolve({
          status: response.statusCode ?? 0,
          statusText: response.statusMessage,
          headers,
          body,
          cancel: () => response.destroy(),
        });
      });
    });
    const { body } = request;
    if (isUpload(body)) upload(outgoing, body).catch((error) => outgoing.destroy(error));
    else outgoing.end(typeof body === "string" ? Buffer.from(body) : body);
  });
};

function open(route: Route, url: URL, { method, headers, body }: HttpRequest, { idle }: Limits): ClientRequest {
  const length = isUpload(body) ? body.length : body === undefined ? undefined : Buffer.byteLength(body);
  // Node.js frames a GET's or a DELETE's body only when told how.
  const framing = length === undefined ? body && { "transfer-encoding": "chunked" } : { "content-length": `${length}` };
  try {
    return route.request({
      protocol: url.protocol,
      host: route.host,
      port: route.port,
      path: url.pathname + url.search,
      method,
      headers: framing ? Object.assign({}, asBytes(headers), framing) : asBytes(headers),
      agent: route.agent,
      timeout: idle,
      maxHeaderSize: MAX_HEADER_BYTES,
    });
  } catch (error) {
    throw new ValidationError({
      subtype: "invalid_request",
      message: `The request cannot be sent: ${messageOf(error)}`,
    });
  }
}

/** Node.js writes a header's characters as single bytes, so text beyond ASCII is spelled out as UTF-8 first. */
function asBytes(headers: HttpRequest["headers"]): HttpRequest["headers"] {
  let spelled = headers;
  for (const name in headers) {
    const text = headers[name] ?? "";
    if (/[\x80-\uffff]/.test(text)) spelled = { ...spelled, [name]: Buffer.from(text).toString("latin1") };
  }
  return spelled;
}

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
    "For a private certificate authority, set NODE_EXTRA_CA_CERTS to its PEM file.",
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
  });
}
