/** The requests that need no person: client credentials, renewal, revocation and registration. */
import * as oauth from "oauth4webapi";
import { toError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { GRACE_MS } from "../../host/process/signals.ts";
import { commandFor } from "../hints.ts";
import { type AuthContext, lookUp } from "../sources.ts";
import { resolveServer } from "./discovery.ts";
import {
  exchange,
  isClientRejected,
  type LibraryArguments,
  type OAuthRequest,
  withSecretFallback,
} from "./exchange.ts";
import type { Authority, Client, Parties, Server } from "./settings.ts";
import type { Grant } from "./store.ts";

/** A token is renewed this long before it expires, or at half its life if that is later. */
const RENEWAL_MARGIN_MS = 60_000;

/** What a token is asked for. */
export interface TokenTarget {
  scope?: string;
  /** The API's name at servers such as Auth0. */
  audience?: string;
  /** The resource indicators of RFC 8707. */
  resources?: string[];
}

export const readTokenTarget = (context: AuthContext, scope: string | undefined): TokenTarget => ({
  scope,
  audience: lookUp(context, "AUDIENCE")?.value.trim(),
  resources: lookUp(context, "RESOURCE")?.value.match(/\S+/g) ?? undefined,
});

export function toParameters({ scope, audience, resources = [] }: TokenTarget): URLSearchParams {
  const parameters = new URLSearchParams();
  if (scope) parameters.set("scope", scope);
  if (audience) parameters.set("audience", audience);
  for (const resource of resources) parameters.append("resource", resource);
  return parameters;
}

/** Keeps only the fields that are used, so that no other can make the library refuse a token that works. */
function normaliseTokenReply({ access_token, refresh_token, expires_in }: JsonObject): JsonObject {
  const seconds = Number(`${expires_in}`);
  return { access_token, refresh_token, token_type: "bearer", expires_in: seconds >= 0 ? seconds : undefined };
}

/** Asks the token endpoint for a grant. The options that `send` is given name the login's resources. */
export async function requestGrant(
  context: AuthContext,
  parties: Parties,
  settings: Pick<OAuthRequest, "hint" | "repeatable" | "retries">,
  send: (given: LibraryArguments) => Promise<Response>,
): Promise<Grant> {
  const askedAt = Date.now();
  const request = { ...settings, subject: "The token request", normalise: normaliseTokenReply };
  const reply = await exchange(context, parties, request, async (given) => {
    const options = { ...given.options, additionalParameters: toParameters({ resources: parties.resources }) };
    return oauth.processGenericTokenEndpointResponse(given.server, given.client, await send({ ...given, options }));
  });
  const grant = { accessToken: reply.access_token, refreshToken: reply.refresh_token };
  if (reply.expires_in === undefined) return grant;
  const life = reply.expires_in * 1000;
  const expiresAt = askedAt + life;
  return { ...grant, expiresAt, renewAt: expiresAt - Math.min(RENEWAL_MARGIN_MS, life / 2) };
}

export async function clientGrant(
  context: AuthContext,
  authority: Authority,
  client: Client,
  scope?: string,
): Promise<Grant> {
  const server = await resolveServer(context, authority, ["token"]);
  const hint = `Check ${["CLIENT_ID", "CLIENT_SECRET"].map(context.variables.nameOf).join(" and ")}.`;
  const parameters = toParameters(readTokenTarget(context, scope));
  const ask = (parties: Parties) =>
    requestGrant(context, parties, { hint, repeatable: true }, (given) =>
      oauth.clientCredentialsGrantRequest(given.server, given.client, given.auth, parameters, given.options),
    );
  // This request spends nothing, so it is worth repeating after any refusal.
  const isRefused = (thrown: unknown) => [400, 401].includes(toError(thrown).status ?? 0) || isClientRejected(thrown);
  const grant = await withSecretFallback({ server, client }, ask, isRefused);
  return { ...grant, refreshToken: undefined };
}

export async function refreshedGrant(context: AuthContext, old: Grant): Promise<Grant | undefined> {
  const { parties, refreshToken, account } = old;
  if (!parties || !refreshToken) return undefined;
  const server = { ...parties.server, token: parties.server.refresh ?? parties.server.token };
  // Giving up on the reply could lose the only refresh token that still works.
  const { idle, deadline } = context.watch.limits;
  const limits = { idle: Math.max(idle, GRACE_MS), deadline: deadline && deadline + GRACE_MS };
  const grant = await requestGrant(
    { ...context, watch: { ...context.watch, limits } },
    { ...parties, server },
    { hint: commandFor(context, "auth login") },
    (given) => oauth.refreshTokenGrantRequest(given.server, given.client, given.auth, refreshToken, given.options),
  );
  return { ...grant, refreshToken: grant.refreshToken ?? refreshToken, parties, account };
}

/** Resolves to false if the server has no revocation endpoint. */
export async function revokeGrant(context: AuthContext, grant: Grant): Promise<boolean> {
  const { parties, accessToken, refreshToken } = grant;
  if (!parties?.server.revocation) return false;
  const request = { subject: "Revocation", hint: "Revoke the login at the server.", repeatable: true };
  const revoke = (token: string, token_type_hint: string) =>
    exchange(context, parties, request, async ({ server, client, auth, options }) => {
      const withHint = { ...options, additionalParameters: { token_type_hint } };
      await oauth.processRevocationResponse(await oauth.revocationRequest(server, client, auth, token, withHint));
    });
  if (refreshToken) await revoke(refreshToken, "refresh_token");
  await revoke(accessToken, "access_token").catch((thrown) => {
    // A server must revoke refresh tokens, and need not revoke access tokens (RFC 7009, section 2).
    if (!refreshToken) throw thrown;
  });
  return true;
}

export async function registerClient(
  context: AuthContext,
  server: Server,
  metadata: Partial<oauth.Client>,
): Promise<Client> {
  const request: OAuthRequest = {
    subject: "Registration",
    hint: "Ask the server's operator for a client id.",
    status: 201,
    normalise: (reply) => ({ client_secret_expires_at: 0, ...reply }),
  };
  const reply = await exchange(context, { server, client: { id: "" } }, request, async (given) =>
    oauth.processDynamicClientRegistrationResponse(
      await oauth.dynamicClientRegistrationRequest(given.server, metadata, given.options),
    ),
  );
  const { client_id: id, client_secret: secret, token_endpoint_auth_method: method } = reply;
  if (typeof secret !== "string" || method === "none") return { id: `${id}` };
  return { id: `${id}`, secret, auth: method === "client_secret_post" ? "post" : "basic" };
}
