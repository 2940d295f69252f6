/** The OAuth library's requests, sent over the host's transport. */
import * as oauth from "oauth4webapi";
import { AuthenticationError, isReinsError, messageOf, type ReinsError } from "../../base/errors.ts";
import { isObject, type JsonObject, tryParseJson } from "../../base/json.ts";
import { encode } from "../../base/url.ts";
import { collect, readReplyText } from "../../http/reply.ts";
import { send } from "../../http/send.ts";
import { type HttpRequest, originOf } from "../../model/http.ts";
import type { AuthContext } from "../sources.ts";
import type { Parties } from "./settings.ts";

const MAX_REPLY = 2 ** 20;
const SECRET_FIELDS = [
  "access_token",
  "refresh_token",
  "id_token",
  "device_code",
  "client_secret",
  "registration_access_token",
];

export interface OAuthRequest {
  /** Completes "… failed". */
  what: string;
  /** What to do if the server refuses. */
  hint: string;
  /** It may be sent twice. A refresh token or a code may not: the first try may have spent it. */
  repeatable?: boolean;
  /** The status that the library expects, and the fields that it demands but servers leave out. */
  status?: number;
  mend?(reply: JsonObject): JsonObject;
}

/** Sends one request, and resolves to the fields of its reply. No plugin sees it, and read-only mode allows it. */
export async function fieldsFrom(setting: AuthContext, request: HttpRequest, repeatable = false): Promise<JsonObject> {
  const { host, secrets, watch } = setting;
  const reply = await send(
    { ...request, headers: { ...request.headers, ...setting.headers, accept: "application/json" } },
    {
      transport: host.transport,
      sleep: host.sleep,
      ...watch,
      admit({ url }) {
        if (originOf(url) === originOf(request.url)) return repeatable;
        throw new Error(`it was redirected to ${originOf(url)}, which its secrets are not for`);
      },
    },
  );
  await collect(reply, MAX_REPLY, () => new Error("the reply is over 1 MiB"));
  const body = tryParseJson(await readReplyText(reply));
  const fields = Object.entries(isObject(body) ? body : {}).filter(([, value]) => value !== null && value !== "");
  for (const [name, value] of fields) if (SECRET_FIELDS.includes(name)) secrets.add(`${value}`);
  // Some servers refuse with a 200.
  if (isObject(body) && body.error)
    throw new AuthenticationError({ message: "it was refused", status: reply.status, url: request.url, body });
  return Object.fromEntries(fields);
}

/** The library's first arguments for a request between these parties, and its options. */
function argumentsFor(setting: AuthContext, { server, client }: Parties, { repeatable, status, mend }: OAuthRequest) {
  const { id, secret } = client;
  // The library's own Basic escapes even `-` and `_`, and many servers do not decode at all.
  const basic: oauth.ClientAuth = (_server, _client, _body, headers) => {
    const pair = Buffer.from(`${encode(id)}:${encode(secret ?? "")}`).toString("base64");
    setting.secrets.add(pair);
    headers.set("authorization", `Basic ${pair}`);
  };
  const usesPost = (client.auth ?? server.clientAuth) === "post";
  return {
    server: metadataOf(server),
    client: { client_id: id },
    auth: secret === undefined ? oauth.None() : usesPost ? oauth.ClientSecretPost(secret) : basic,
    options: {
      // Each URL was checked when it was resolved, by a rule that allows loopback.
      [oauth.allowInsecureRequests]: true,
      async [oauth.customFetch](url: string, { method, headers, body }: oauth.CustomFetchOptions<string, unknown>) {
        const fields = await fieldsFrom(setting, { method, url, headers, body: `${body}` }, repeatable);
        return Response.json(mend?.(fields) ?? fields, { status });
      },
    },
  };
}

export type Arguments = ReturnType<typeof argumentsFor>;

export const metadataOf = (server: Parties["server"]): oauth.AuthorizationServer => ({
  issuer: server.issuer ?? server.token ?? "unknown",
  token_endpoint: server.token,
  device_authorization_endpoint: server.device,
  revocation_endpoint: server.revocation,
  registration_endpoint: server.registration,
});

/** Runs one of the library's request-and-response pairs. */
export function exchange<T>(
  setting: AuthContext,
  parties: Parties,
  how: OAuthRequest,
  run: (given: Arguments) => Promise<T>,
): Promise<T> {
  return run(argumentsFor(setting, parties, how)).catch((thrown) => Promise.reject(failure(thrown, how)));
}

export function failure(thrown: unknown, { what, hint }: Pick<OAuthRequest, "what" | "hint">): ReinsError {
  const cause = isReinsError(thrown) ? thrown : undefined;
  const { status = 0, url, body, retry_after } = cause ?? {};
  const { error, error_description } = isObject(body) ? body : ({} as JsonObject);
  const said = [error, error_description].filter((text) => typeof text === "string").join(": ");
  // A long text is left out and not cut, since half a secret could not be redacted.
  const message = `${what} failed: ${messageOf(thrown)}${said && said.length < 300 ? ` (${said})` : ""}`;
  // The API itself was not called, so nothing there is in doubt.
  if (cause?.type === "network")
    return Object.assign(cause, { message, outcome: undefined, hint: "Check the network, and try again." });
  const retryable = status === 429 || status >= 500 || undefined;
  return new AuthenticationError({
    subtype: "token_request_failed",
    message,
    status: cause?.status,
    url,
    body,
    retryable,
    retry_after,
    hint: retryable ? "Try again later." : hint,
  });
}
