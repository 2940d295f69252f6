/** Sends the OAuth library's requests over the host's transport. */
import * as oauth from "oauth4webapi";
import { AuthenticationError, isReinsError, messageOf, type ReinsError, toError } from "../../base/errors.ts";
import { isObject, type JsonObject, tryParseJson } from "../../base/json.ts";
import { encode } from "../../base/url.ts";
import { collect, readReplyText } from "../../http/reply.ts";
import { send } from "../../http/send.ts";
import { type HttpRequest, originOf } from "../../model/http.ts";
import type { AuthContext } from "../sources.ts";
import { interpretErrorCode } from "./providers.ts";
import type { Parties } from "./settings.ts";
import { readErrorCode } from "./store.ts";

const MAX_REPLY_BYTES = 2 ** 20;
const SECRET_FIELDS = [
  "access_token",
  "refresh_token",
  "id_token",
  "device_code",
  "client_secret",
  "registration_access_token",
];

export interface OAuthRequest {
  /** The subject of the error message "… failed". */
  subject: string;
  /** What to do if the server refuses. */
  hint: string;
  /** The request may be sent twice. One with a refresh token or a code may not, since the first try may spend it. */
  repeatable?: boolean;
  /** How often a transient failure is retried, where that is not the usual number. */
  retries?: number;
  /** The status that the library expects. */
  status?: number;
  /** Adds the fields that the library demands and that servers leave out. */
  normalise?(reply: JsonObject): JsonObject;
}

/** Sends one request, and resolves to the fields of its reply. No plugin sees it, and read-only mode allows it. */
export async function fetchFields(
  context: AuthContext,
  request: HttpRequest,
  { repeatable = false, retries }: Pick<OAuthRequest, "repeatable" | "retries">,
): Promise<JsonObject> {
  const { host, secrets, watch } = context;
  const headers = { ...request.headers, ...context.headers, accept: "application/json" };
  const reply = await send(
    { ...request, headers, tls: await context.tlsFor(request.url) },
    {
      transport: host.transport,
      sleep: host.sleep,
      retries,
      ...watch,
      admit({ url }) {
        if (originOf(url) === originOf(request.url)) return repeatable;
        throw new Error(`it was redirected to ${originOf(url)}, which may not receive its secrets`);
      },
    },
  );
  await collect(reply, MAX_REPLY_BYTES, () => new Error("the reply is over 1 MiB"));
  const body = tryParseJson(await readReplyText(reply));
  const fields = Object.entries(isObject(body) ? body : {}).filter(([, value]) => value !== null && value !== "");
  for (const [name, value] of fields) if (SECRET_FIELDS.includes(name)) secrets.add(`${value}`, name);
  // GitHub and Slack refuse with a 200.
  if (isObject(body) && body.error)
    throw new AuthenticationError({ message: "it was refused", status: reply.status, url: request.url, body });
  return Object.fromEntries(fields);
}

function chooseClientAuth(context: AuthContext, { server, client }: Parties): oauth.ClientAuth {
  const { id, secret } = client;
  if (secret === undefined) return oauth.None();
  if ((client.auth ?? server.clientAuth) === "post") return oauth.ClientSecretPost(secret);
  // The library's own Basic escapes even `-` and `_`, and many servers do not decode at all.
  return (_server, _client, _body, headers) => {
    const pair = Buffer.from(`${encode(id)}:${encode(secret)}`).toString("base64");
    context.secrets.add(pair);
    headers.set("authorization", `Basic ${pair}`);
  };
}

/** The arguments that each of the library's request functions takes. */
function buildLibraryArguments(context: AuthContext, parties: Parties, request: OAuthRequest) {
  return {
    server: toLibraryServer(parties.server),
    client: { client_id: parties.client.id },
    auth: chooseClientAuth(context, parties),
    options: {
      // Each URL was checked when it was resolved, by a rule that allows loopback.
      [oauth.allowInsecureRequests]: true,
      async [oauth.customFetch](url: string, { method, headers, body }: oauth.CustomFetchOptions<string, unknown>) {
        const fields = await fetchFields(context, { method, url, headers, body: `${body}` }, request);
        return Response.json(request.normalise?.(fields) ?? fields, { status: request.status });
      },
    },
  };
}

export type LibraryArguments = ReturnType<typeof buildLibraryArguments>;

export const toLibraryServer = (server: Parties["server"]): oauth.AuthorizationServer => ({
  issuer: server.issuer ?? server.token ?? "unknown",
  token_endpoint: server.token,
  device_authorization_endpoint: server.device,
  revocation_endpoint: server.revocation,
  registration_endpoint: server.registration,
});

/** Runs one of the library's request-and-response pairs. */
export async function exchange<T>(
  context: AuthContext,
  parties: Parties,
  request: OAuthRequest,
  run: (given: LibraryArguments) => Promise<T>,
): Promise<T> {
  try {
    return await run(buildLibraryArguments(context, parties, request));
  } catch (thrown) {
    throw toOAuthError(context, thrown, request);
  }
}

/** True if the server turned the client away, and so has not spent the code that the request carried. */
export function isClientRejected(thrown: unknown): boolean {
  const code = readErrorCode(thrown);
  const meaning = interpretErrorCode(code);
  const { status } = toError(thrown);
  if (meaning) return meaning === "client_rejected";
  return status === 401 || (status === 400 && code === undefined);
}

/**
 * A document does not say how its server takes a client's secret. So a request whose Basic header is refused is sent
 * again with the secret in the form. `run` is given the parties to use, and to store for later requests.
 */
export async function withSecretFallback<T>(
  parties: Parties,
  run: (parties: Parties) => Promise<T>,
  shouldRetry = isClientRejected,
): Promise<T> {
  const { server, client } = parties;
  try {
    return await run(parties);
  } catch (thrown) {
    const isUnknown = client.secret !== undefined && !client.auth && !server.clientAuth;
    if (!isUnknown || !shouldRetry(thrown)) throw thrown;
    return run({ ...parties, client: { ...client, auth: "post" } });
  }
}

/** A longer reason stays in the error's `body`. */
const MAX_REASON_LENGTH = 300;

export function toOAuthError(
  { secrets }: AuthContext,
  thrown: unknown,
  { subject, hint }: Pick<OAuthRequest, "subject" | "hint">,
): ReinsError {
  const typed = isReinsError(thrown) ? thrown : undefined;
  const { status = 0, url, body, retry_after } = typed ?? {};
  const reasons = isObject(body) ? [body.error, body.error_description] : [];
  const reason = secrets.redactQuoted(reasons.filter((text) => typeof text === "string").join(": "));
  const quoted = reason && reason.length < MAX_REASON_LENGTH ? ` (${reason})` : "";
  const message = `${subject} failed: ${messageOf(thrown)}${quoted}`;
  // The API itself was not called, so no write is in doubt.
  if (typed?.type === "network")
    return Object.assign(typed, { message, outcome: undefined, hint: "Check the network, and try again." });
  const retryable = status === 429 || status >= 500 || undefined;
  return new AuthenticationError({
    subtype: "token_request_failed",
    message,
    status: typed?.status,
    url,
    body,
    retryable,
    retry_after,
    hint: retryable ? "Try again later." : hint,
    cause: thrown,
  });
}
