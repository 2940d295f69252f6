import type { Agent, ClientRequest, IncomingMessage } from "node:http";
import { getProxyForUrl } from "proxy-from-env";
import { codeOf, isReinsError, messageOf, NetworkError, type ReinsError, ValidationError } from "../model/errors.ts";
import { type HttpRequest, isUpload, type Limits, type Transport } from "../model/http.ts";

interface Route {
  request: typeof import("node:http").request;
  agent?: Agent;
}

/** Node.js stops at 16 KB, which long `Link` and `Set-Cookie` headers can pass. */
const MAX_HEADER_BYTES = 256 << 10;

const routes = new Map<string, Promise<Route>>();

/** How to reach an origin. `fetch` is avoided because loading it costs more than a whole call. */
export function routeTo(url: URL, idle?: number): Promise<Route> {
  const key = `${url.origin} ${idle}`;
  const route = routes.get(key) ?? openRoute(url, idle);
  routes.set(key, route);
  return route;
}

async function openRoute(url: URL, idle?: number): Promise<Route> {
  const secure = url.protocol === "https:";
  const { request } = secure ? await import("node:https") : await import("node:http");
  const proxy = getProxyForUrl(url.href);
  return { request, agent: proxy ? (await import("./proxy.ts")).proxyAgent(proxy, secure, idle) : undefined };
}

export const nodeTransport: Transport = async (request, limits) => {
  const url = new URL(request.url);
  const route = await routeTo(url, limits.idle);
  const outgoing = open(route, url, request, limits);
  let incoming: IncomingMessage | undefined;
  let connected = false;
  let timedOut: ReinsError | undefined;

  const explain = (error: unknown) => {
    const failure = isReinsError(error) ? error : (timedOut ?? networkError(error, url));
    // The caller knows whether this was a write; here it is only known that it may have arrived.
    if (failure.type === "network")
      Object.assign(failure, { url: request.url, outcome: connected ? "unknown" : undefined });
    return failure;
  };

  return new Promise((resolve, reject) => {
    const giveUp = (message: string) => {
      timedOut = new NetworkError({ subtype: "timeout", message, hint: "Allow more time with --max-time SECONDS." });
      reject(explain(timedOut)); // A request that still waits for its proxy reports nothing when destroyed.
      (incoming ?? outgoing).destroy(timedOut);
    };
    const stall = () => giveUp(`${url.host} made no progress for ${limits.idle / 1000} s.`);
    const timer =
      limits.deadline !== undefined
        ? setTimeout(giveUp, limits.deadline - Date.now(), `${url.host} did not finish within --max-time.`)
        : route.agent && setTimeout(() => connected || stall(), limits.idle);

    outgoing.on("socket", (socket) => {
      if (outgoing.reusedSocket || !(socket.connecting || url.protocol === "https:")) connected = true;
      else socket.once(url.protocol === "https:" ? "secureConnect" : "connect", () => (connected = true));
    });
    // Unread bytes mean that our own reader is slow, which is no fault of the server.
    outgoing.on("timeout", () => (incoming?.readableLength ? outgoing.socket?.setTimeout(limits.idle) : stall()));
    // Otherwise the proxy's refusal would pass for the API's own answer.
    outgoing.on("proxyConnect", ({ statusCode, statusText }) => {
      if (statusCode && statusCode !== 200) reject(explain(refusedByProxy(url, `${statusCode} ${statusText}`)));
    });
    outgoing.on("close", () => {
      clearTimeout(timer);
      // A switch of protocols ends a request with neither a response nor an error.
      if (!incoming) reject(explain(new Error("it sent no HTTP reply")));
    });
    outgoing.on("error", (error) => reject(explain(error)));
    outgoing.on("response", (response) => {
      incoming = response;
      const headers = response.headers as Record<string, string>;
      if (response.headers["set-cookie"]) headers["set-cookie"] = response.headers["set-cookie"].join(", ");
      const body = chunks(response, outgoing, explain);
      resolve({ status: response.statusCode ?? 0, statusText: response.statusMessage, headers, body });
    });
    write(outgoing, request).catch((error) => outgoing.destroy(error));
  });
};

function open(route: Route, url: URL, { method, headers, body }: HttpRequest, { idle }: Limits): ClientRequest {
  const length = isUpload(body) ? body.length : body === undefined ? undefined : Buffer.byteLength(body);
  // Node.js frames a GET's or a DELETE's body only when told how.
  const framing = length === undefined ? body && { "transfer-encoding": "chunked" } : { "content-length": length };
  try {
    return route.request({
      protocol: url.protocol,
      hostname: url.hostname.replace(/^\[|\]$/g, ""),
      port: url.port,
      path: url.pathname + url.search,
      method,
      headers: { ...asBytes(headers), ...framing },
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
  if (!/[\x80-\uffff]/.test(Object.values(headers).join())) return headers;
  return Object.fromEntries(
    Object.entries(headers).map(([name, text]) => [name, Buffer.from(text).toString("latin1")]),
  );
}

async function write(outgoing: ClientRequest, { body }: HttpRequest): Promise<void> {
  if (!isUpload(body)) return void outgoing.end(typeof body === "string" ? Buffer.from(body) : body);
  const { pipeline } = await import("node:stream/promises");
  await pipeline(body.open(), outgoing);
}

async function* chunks(response: IncomingMessage, outgoing: ClientRequest, explain: (error: unknown) => Error) {
  try {
    if (response.complete && !response.destroyed) {
      // Most replies arrive with their headers, and a stream's iterator costs more than the rest of such a call.
      const whole: Buffer[] = [];
      await new Promise((end) => response.on("data", (chunk) => whole.push(chunk)).on("close", end));
      yield* whole;
    } else yield* response as AsyncIterable<Buffer>;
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
