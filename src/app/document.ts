import { join } from "node:path";
import { addCredentialHint, type LastAttempt } from "../auth/credentials.ts";
import { ConfigError, type ReinsError, toError } from "../base/errors.ts";
import { hashText } from "../base/hash.ts";
import { isAbsoluteUrl, joinUrl } from "../base/url.ts";
import type { CatalogSource } from "../catalog/source.ts";
import { GATEWAY_PATHS, wantsGatewayToken } from "../http/gateway.ts";
import { DEFAULT_IDLE, defaultHeaders, send } from "../http/send.ts";
import { YIELDING_BUILTINS } from "../model/command.ts";
import { type HttpRequest, originOf, type Reply } from "../model/http.ts";
import type { App, Session } from "./types.ts";

/** How long a check may hold up a command that has an old catalog to fall back on. */
const HURRIED_IDLE = 3000;

/** The start of a source that is a path below the base URL, and so moves with it. */
const ON_API = "~api/";

export const isRemote = (source = ""): boolean => isAbsoluteUrl(source) || source.startsWith(ON_API);

/** Where a session's catalog comes from. */
export async function catalogSource(session: Session): Promise<CatalogSource> {
  const { app } = session;
  const endpoint = session.knownEndpoint();
  const isServed = endpoint?.gateway && isRemote(app.document?.source);
  return {
    ...(isServed ? servedDocument(session, endpoint.url) : await ownDocument(session)),
    ...catalogSettings(app),
    download: (url, headers, patient) => download(session, url, headers, patient),
  };
}

/** What a catalog depends on, beside its document. */
export const catalogSettings = (app: App) => ({
  context: app.context,
  effects: app.effects,
  reserved: reservedWords(app),
  declared: [...app.commands.keys()],
  mount: app.mount,
});

async function ownDocument({ app, folders, credentials, knownEndpoint }: Session) {
  const given = app.document?.source;
  const source = given?.startsWith(ON_API) ? joinUrl(knownEndpoint()?.url ?? "", given.slice(ON_API.length)) : given;
  const isOnApi = source && isAbsoluteUrl(source) && originOf(source) === originOf(knownEndpoint()?.url ?? source);
  return { ...app.document, source, folders, account: isOnApi ? await credentials.account() : undefined };
}

/**
 * A sandbox cannot reach a remote document, so it takes the gateway's, which is already overlaid and named. It is the
 * same for every token, and is kept apart so that it never pins a URL or a name for calls that go straight to the API.
 */
function servedDocument({ folders }: Session, gateway: string) {
  const folder = gatewayFolder(folders.cache, gateway);
  return { source: joinUrl(gateway, GATEWAY_PATHS.document), folders: { state: folder, cache: folder } };
}

/** Where a client keeps what one gateway has told it. */
export const gatewayFolder = (cache: string, gateway: string): string => join(cache, `gateway-${hashText(gateway)}`);

/** The first words that only built-ins may have. */
const reservedWords = ({ builtins }: App): string[] =>
  [...Object.keys(builtins).filter((word) => !YIELDING_BUILTINS.includes(word)), "help"].sort();

/** The headers of `reins add --header` go to the API and to the document's own server, and to no other. */
function storedHeaders({ app, knownEndpoint }: Session, url: string): App["headers"] {
  const homes = [app.document?.source ?? "", knownEndpoint()?.url ?? ""].filter(isAbsoluteUrl);
  return homes.some((home) => originOf(home) === originOf(url)) ? app.headers : undefined;
}

/** Downloads a document, with credentials if it is on the API's origin. Unless `patient`, it gives up soon. */
export async function download(
  session: Session,
  url: string,
  extra: Record<string, string>,
  patient: boolean,
): Promise<Reply> {
  const { app, host, credentials } = session;
  const headers = {
    ...defaultHeaders(app),
    accept: "application/vnd.oai.openapi+json, application/json, */*;q=0.8",
    ...storedHeaders(session, url),
    ...extra,
  };
  const limits = { idle: patient ? DEFAULT_IDLE : HURRIED_IDLE };
  const first: HttpRequest = { method: "GET", url, headers };
  let last: LastAttempt = { request: first };
  try {
    return await send(first, {
      transport: host.transport,
      sleep: host.sleep,
      limits,
      retries: patient ? undefined : 0,
      secrets: session.secrets,
      admit: () => true,
      authorize: (request) => credentials.authorize(request, { watch: { limits } }),
      trust: credentials.trust,
      unauthorized: ({ request }) => credentials.renew(request),
      async observe(attempt) {
        last = attempt;
      },
    });
  } catch (thrown) {
    const error = toError(thrown);
    if (url === app.document?.source && !session.knownEndpoint() && mayNeedCredentials(session, error)) {
      await session.presumeApiAt(originOf(url));
      return download(session, url, extra, patient);
    }
    if (error.subtype === "token_request_failed") throw error;
    if (error.url !== undefined) error.message = `${url} cannot be downloaded: ${error.message}`;
    await addCredentialHint(credentials, error, last);
    if (error.type !== "api") throw error;
    const { message, status } = error;
    throw new ConfigError({ subtype: "document_unavailable", message, status, url, cause: error });
  }
}

/** A server that gets no client certificate breaks off the handshake, or answers 400 as nginx does. */
function mayNeedCredentials({ variables, profile }: Session, error: ReinsError): boolean {
  if (error.status === 401 || error.status === 403) return !wantsGatewayToken(error);
  const hasCertificate = !!(profile?.clientCertificate ?? variables.find("CLIENT_CERT"));
  return hasCertificate && (error.status === 400 || ["tls_error", "connection_reset"].includes(error.subtype));
}
