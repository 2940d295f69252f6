/** Where the API is, and how the gateway adds its credentials to each request for it. */
import type { ClientRequest, IncomingMessage } from "node:http";
import { serverFor } from "../../app/operation-command.ts";
import type { Session } from "../../app/types.ts";
import { AUTH_SCHEMES, type Use } from "../../auth/schemes.ts";
import type { Secrets } from "../../base/secrets.ts";
import { splitUrl, withQuery } from "../../base/url.ts";
import { connectorFor } from "../../host/net/transport.ts";
import type { HttpRequest } from "../../model/http.ts";
import type { Operation } from "../../model/operation.ts";
import { Refusal } from "../refusal.ts";
import { askingReadably, type Scrubbers, scrubbersOf } from "./scrub.ts";

/** After a failure to get a credential, requests are refused for this long, so that clients cannot flood its source. */
const PAUSE_MS = 1000;

/** Credential sources renew a token well before it expires, so a header that holds one stays valid for this long. */
const REUSE_MS = 1000;

export interface Upstream {
  url: URL;
  /** The server's URL and its path, with no query or trailing slash. */
  base: string;
  /** The server's origin and the number of segments in its path, by which clients recognise its links. */
  outline: string;
  /** True where the credential signs the body, so that `authorize` must be given all of it. */
  needsWholeBody(): Promise<boolean>;
  /** Adds the API's credentials to one request. */
  authorize(request: AllowedRequest): Promise<UpstreamRequest>;
  /** After a 401: true if there is now a new credential to try. */
  renew(rejected: UpstreamRequest): Promise<boolean>;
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

export interface UpstreamRequest {
  /** This request with its credentials, or an earlier one whose credentials it reuses. */
  authorized: HttpRequest;
  /** The URL holds a credential, which the API may repeat in its links. */
  isInQuery: boolean;
  scrubbers: Scrubbers;
  /** Starts the request. The caller writes its body and ends it. */
  open(onReply: (reply: IncomingMessage) => void): ClientRequest;
}

/** What authorising one request added, where it would add the same to any other. */
interface ReusableCredential extends Pick<UpstreamRequest, "authorized" | "scrubbers"> {
  headers: Record<string, string>;
  until: number;
}

/** True for a credential that is only put in a header. A scheme with its own `apply` may depend on the request. */
const isPlainHeader = ({ slot }: Use) =>
  slot.in === "header" && slot.name !== "cookie" && !AUTH_SCHEMES[slot.takes].apply;

/** Throws for a credential that is set wrongly, so that the gateway does not start. Nothing is fetched or run. */
export async function checkUpstream({ credentials, endpoint, catalog }: Session): Promise<void> {
  await catalog();
  await credentials.setting.tlsFor((await endpoint()).url);
}

/** Without an operation, it is the API's own server, with the document's default security. */
export async function openUpstream(session: Session, operation: Partial<Operation> = {}): Promise<Upstream> {
  const { app, credentials, secrets } = session;
  const url = new URL(await serverFor(session, operation));
  const basePath = url.pathname.replace(/\/+$/, "");
  const base = url.origin + basePath;
  const connector = await connectorFor(url);
  let failure: { refusal: Refusal; until: number } | undefined;
  let reusable: ReusableCredential | undefined;
  let renewals = 0;

  function refuse(cause: unknown): never {
    const refusal = new Refusal("no_credential", "The gateway cannot get its credential for the API.", { cause });
    failure = { refusal, until: performance.now() + PAUSE_MS };
    throw refusal;
  }

  /** Choosing a credential for each small request measurably lowers throughput, so plain headers are reused. */
  async function authorize(request: AllowedRequest): Promise<UpstreamRequest> {
    if (reusable && performance.now() < reusable.until) return reuse(request, reusable);
    const renewalsBefore = renewals;
    const { uses } = await credentials.choice({ operation }).catch(refuse);
    const sent = await authorizeAfresh(request);
    const isReusable = !url.search && uses.every((use) => isPlainHeader(use) && !(use.slot.name in request.headers));
    if (isReusable && renewals === renewalsBefore) {
      const { authorized, scrubbers } = sent;
      const added = Object.entries(authorized.headers).filter(([name]) => uses.some(({ slot }) => slot.name === name));
      const headers = { ...app.headers, ...Object.fromEntries(added) };
      reusable = { authorized, scrubbers, headers, until: performance.now() + REUSE_MS };
    }
    return sent;
  }

  function reuse({ method, path, query, headers }: AllowedRequest, credential: ReusableCredential): UpstreamRequest {
    const { authorized, scrubbers } = credential;
    const options = {
      method,
      path: withQuery(basePath + path, query),
      headers: askingReadably(Object.assign({}, headers, credential.headers), { isInQuery: false }),
    };
    const open: UpstreamRequest["open"] = (onReply) =>
      connector.request(options, authorized.tls).once("response", onReply);
    return { authorized, isInQuery: false, scrubbers, open };
  }

  async function authorizeAfresh({ method, path, query, headers, body }: AllowedRequest): Promise<UpstreamRequest> {
    if (failure && performance.now() < failure.until) throw failure.refusal;
    const target = withQuery(withQuery(base + path, query), url.search.slice(1));
    const request = { method, url: target, headers: { ...headers, ...app.headers }, body };
    const authorized = await credentials.authorize(request, { operation }).catch(refuse);
    const isInQuery = hideQueryCredentials(authorized.url, query, secrets);
    const options = {
      method,
      path: authorized.url.slice(url.origin.length),
      headers: askingReadably(authorized.headers, { isInQuery }),
    };
    return {
      authorized,
      isInQuery,
      scrubbers: scrubbersOf(secrets),
      open: (onReply) => connector.request(options, authorized.tls).once("response", onReply),
    };
  }

  return {
    url,
    base,
    outline: `${url.origin} ${basePath.split("/").length - 1}`,
    authorize,
    needsWholeBody: () => credentials.signsBody({ operation }).catch(refuse),
    async renew({ authorized }) {
      const isRenewed = await credentials.renew(authorized).catch(refuse);
      if (isRenewed) {
        reusable = undefined;
        renewals++;
      }
      return isRenewed;
    },
  };
}

/** Registers the credentials in a URL as they are spelled there, since a URL quoted inside another is encoded twice. */
function hideQueryCredentials(url: string, clientQuery: string, secrets: Secrets): boolean {
  const { query } = splitUrl(url);
  if (query === clientQuery) return false;
  const fromClient = new Set(clientQuery.split("&"));
  const added = query.split("&").filter((pair) => !fromClient.has(pair) && secrets.isIn(pair));
  for (const pair of added) secrets.add(pair.slice(pair.indexOf("=") + 1));
  return added.length > 0;
}
