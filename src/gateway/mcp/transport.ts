/**
 * Sends the requests of MCP's tools into the gateway's own pipeline. They travel as HTTP over an in-memory connection,
 * so they are parsed, judged, limited and audited by the same code as any client's. No other host can be reached.
 */
import { createServer, request as httpRequest, type RequestListener } from "node:http";
import type { Socket } from "node:net";
import { Duplex, PassThrough } from "node:stream";
import { PolicyError } from "../../base/errors.ts";
import { pathUnder } from "../../base/url.ts";
import { sendThrough } from "../../host/net/transport.ts";
import type { HttpResponse, Transport } from "../../model/http.ts";

/** A tool holds its replies in the gateway's memory, so one call may receive only this much. */
const MAX_RECEIVED_MB = 64;

/** Returns the two ends of a connection. */
function createSocketPair(): [Socket, Socket] {
  const up = new PassThrough();
  const down = new PassThrough();
  const createEnd = (readable: PassThrough, writable: PassThrough) => {
    // Node.js's HTTP code reports a broken connection on the request itself.
    const end = Duplex.from({ readable, writable }).on("error", () => {});
    // The tool call has a time limit, so the connection needs no idle timer.
    return Object.assign(end, { setTimeout: () => end }) as unknown as Socket;
  };
  return [createEnd(down, up), createEnd(up, down)];
}

/** Creates the transport for one tool call. `base` is the URL by which the tools know the gateway. */
export function createPipelineTransport(base: string, onRequest: RequestListener): Transport {
  const server = createServer(onRequest);
  let received = 0;

  function connect(): Socket {
    const [clientEnd, serverEnd] = createSocketPair();
    server.emit("connection", serverEnd);
    return clientEnd;
  }

  async function* countBytes(body: HttpResponse["body"]): AsyncGenerator<Uint8Array> {
    for await (const chunk of body) {
      received += chunk.length;
      if (received > MAX_RECEIVED_MB * 2 ** 20) throw receivedTooMuch();
      yield chunk;
    }
  }

  return async (request, limits) => {
    const path = pathUnder(base, request.url);
    if (!path) throw outsideApi(request.url);
    const connector = {
      isProxied: false,
      request: (options: object) => httpRequest({ ...options, path, createConnection: connect }),
    };
    // A compressed reply would be counted as smaller than it is.
    const headers = { ...request.headers, "accept-encoding": "identity" };
    const response = await sendThrough(connector, { ...request, headers }, limits);
    return { ...response, body: countBytes(response.body) };
  };
}

const outsideApi = (url: string) =>
  new PolicyError({
    subtype: "gateway_denied",
    message: "The reply leads to another host, and the gateway's tools reach only the API.",
    hint: "Give the URL to the user, or fetch it by other means.",
    url,
  });

const receivedTooMuch = () =>
  new PolicyError({
    subtype: "reply_too_large",
    message: `One tool call may receive at most ${MAX_RECEIVED_MB} MiB through the gateway.`,
    hint: "Ask for less, with a filter or --max-items N.",
  });
