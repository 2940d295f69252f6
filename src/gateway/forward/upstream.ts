/** Where the API is, and the credentials that the gateway adds for it. */
import type { Agent, ClientRequest, IncomingMessage, request } from "node:http";
import { serverFor } from "../../app/operation-command.ts";
import type { Session } from "../../app/types.ts";
import { routeTo } from "../../host/net/transport.ts";
import type { HttpRequest } from "../../model/http.ts";
import type { Operation } from "../../model/operation.ts";
import { Refusal } from "../refusal.ts";
import { askingReadably, type Scrubbers, scrubbersOf } from "./scrub.ts";

/** The credential chain renews a token well before it expires, so its answer is good for this long. */
const REUSE_MS = 1000;

export interface Upstream {
  url: URL;
  /** The server's URL and its path, with no query or trailing slash. */
  base: string;
  basePath: string;
  /** What clients are told of it, so that they can tell its links. */
  outline: string;
  send: typeof request;
  address: { hostname: string; port: string; agent: Agent };
  credential(): Promise<UpstreamCredential>;
  /** True where the credential signs the body, so that `authorize` must be given all of it. */
  needsWholeBody(): Promise<boolean>;
  /** Adds the API's credentials to one request. */
  authorize(request: AllowedRequest): Promise<UpstreamRequest>;
  /** After a 401: true if there is now a fresh credential. */
  renew(rejected: UpstreamCredential): Promise<boolean>;
}

/** A request for the server itself, with credentials. Its headers and query are added to each forwarded request. */
export interface UpstreamCredential extends HttpRequest {
  query: string;
  isInQuery: boolean;
  scrubbers: Scrubbers;
}

/** What the gateway's policy lets through of a client's request. */
export interface AllowedRequest {
  method: string;
  path: string;
  /** Without its `?`. */
  query: string;
  headers: Record<string, string>;
  body?: Buffer;
}

export interface UpstreamRequest extends UpstreamCredential {
  /** Starts the request. The caller writes its body and ends it. */
  open(onReply: (reply: IncomingMessage) => void): ClientRequest;
}

/** Without an operation, it is the API's own server, with the document's default security. */
export async function openUpstream(session: Session, operation: Partial<Operation> = {}): Promise<Upstream> {
  const { credentials, secrets } = session;
  const url = new URL(await serverFor(session, operation));
  const basePath = url.pathname.replace(/\/+$/, "");
  const { request: send, agent, host: hostname, port } = await routeTo(url);
  let current: { credential: Promise<UpstreamCredential>; until: number } | undefined;

  const unavailable = (cause: unknown): never => {
    throw new Refusal("no_credential", "The gateway cannot get its credential for the API.", { cause });
  };
  function fetchCredential() {
    const fetching = { credential: authorize(), until: Infinity };
    const settle = () => (fetching.until = performance.now() + REUSE_MS);
    fetching.credential.then(settle, settle);
    return fetching;
  }
  const authorize = () =>
    credentials.authorize({ method: "GET", url: url.href, headers: {} }, { operation }).then((sent) => {
      const query = new URL(sent.url).search.slice(1);
      const keys = query
        .split("&")
        .map((pair) => pair.slice(pair.indexOf("=") + 1))
        .filter((value) => secrets.redact(value) !== value);
      // A URL that is quoted inside another one is encoded twice.
      for (const key of keys) secrets.add(key);
      return { ...sent, query, isInQuery: keys.length > 0, scrubbers: scrubbersOf(secrets) };
    }, unavailable);

  const upstream: Upstream = {
    url,
    basePath,
    send,
    base: url.origin + basePath,
    outline: `${url.origin} ${basePath.split("/").length - 1}`,
    address: { hostname, port, agent },
    credential() {
      if (!current || current.until < performance.now()) current = fetchCredential();
      return current.credential;
    },
    needsWholeBody: async () => false,
    async authorize({ method, path, query, headers: given }) {
      const credential = await upstream.credential();
      const headers = { ...askingReadably(given, credential), ...credential.headers };
      if (given.cookie && credential.headers.cookie) headers.cookie = `${credential.headers.cookie}; ${given.cookie}`;
      const search = [query, credential.query].filter(Boolean).join("&");
      const target = basePath + path + (search && `?${search}`);
      return {
        ...credential,
        open: (onReply) => send({ hostname, port, agent, method, path: target, headers }, onReply),
      };
    },
    async renew(rejected) {
      const isRenewed = await credentials.renew(rejected).catch(unavailable);
      if (isRenewed) current = undefined;
      return isRenewed;
    },
  };
  return upstream;
}
