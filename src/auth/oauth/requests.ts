/** The requests that need no person: client credentials, renewal, revocation and registration. */

import * as oauth from "oauth4webapi";
import { toError } from "../../base/errors.ts";
import { GRACE_MS } from "../../host/process/signals.ts";
import { commandFor } from "../hints.ts";
import type { AuthContext } from "../sources.ts";
import { resolveServer } from "./discovery.ts";
import { type Arguments, exchange, type OAuthRequest } from "./exchange.ts";
import type { Authority, Client, Parties, Server } from "./settings.ts";
import type { Grant } from "./store.ts";

/** A token is renewed this long before it expires, or at half its life if that is later. */
const MARGIN_MS = 60_000;

/** Asks the token endpoint for a grant. */
export async function requestGrant(
  setting: AuthContext,
  parties: Parties,
  how: Pick<OAuthRequest, "hint" | "repeatable">,
  request: (given: Arguments) => Promise<Response>,
): Promise<Grant> {
  const asked = Date.now();
  // Only these are used, so no other field can make the library refuse a token that works.
  const mend: OAuthRequest["mend"] = ({ access_token, refresh_token, expires_in }) => ({
    access_token,
    refresh_token,
    token_type: "bearer",
    expires_in: Number(`${expires_in}`) >= 0 ? Number(`${expires_in}`) : undefined,
  });
  const reply = await exchange(setting, parties, { ...how, what: "The token request", mend }, async (given) =>
    oauth.processGenericTokenEndpointResponse(given.server, given.client, await request(given)),
  );
  const grant = { accessToken: reply.access_token, refreshToken: reply.refresh_token };
  if (reply.expires_in === undefined) return grant;
  const life = reply.expires_in * 1000;
  return { ...grant, expiresAt: asked + life, renewAt: asked + life - Math.min(MARGIN_MS, life / 2) };
}

export async function clientGrant(
  setting: AuthContext,
  authority: Authority,
  client: Client,
  scope?: string,
): Promise<Grant> {
  const server = await resolveServer(setting, authority, ["token"]);
  const hint = `Check ${["CLIENT_ID", "CLIENT_SECRET"].map(setting.variables.nameOf).join(" and ")}.`;
  const ask = (auth: Client["auth"]) =>
    requestGrant(setting, { server, client: { ...client, auth } }, { hint, repeatable: true }, (given) =>
      oauth.clientCredentialsGrantRequest(
        given.server,
        given.client,
        given.auth,
        scope ? { scope } : {},
        given.options,
      ),
    );
  const grant = await ask(client.auth).catch((thrown) => {
    // A document does not say how its server takes the secret.
    const isUnsure = !client.auth && !server.clientAuth && [400, 401].includes(toError(thrown).status ?? 0);
    return isUnsure ? ask("post") : Promise.reject(thrown);
  });
  return { ...grant, refreshToken: undefined };
}

export async function refreshedGrant(setting: AuthContext, old: Grant): Promise<Grant | undefined> {
  const { parties, refreshToken, account } = old;
  if (!parties || !refreshToken) return undefined;
  const server = { ...parties.server, token: parties.server.refresh ?? parties.server.token };
  // To give up on the reply could be to lose the only refresh token that still works.
  const { idle, deadline } = setting.watch.limits;
  const limits = { idle: Math.max(idle, GRACE_MS), deadline: deadline && deadline + GRACE_MS };
  const grant = await requestGrant(
    { ...setting, watch: { ...setting.watch, limits } },
    { ...parties, server },
    { hint: commandFor(setting, "auth login") },
    (given) => oauth.refreshTokenGrantRequest(given.server, given.client, given.auth, refreshToken, given.options),
  );
  return { ...grant, refreshToken: grant.refreshToken ?? refreshToken, parties, account };
}

/** False if the server has no way to revoke. */
export async function revokeGrant(
  setting: AuthContext,
  { parties, accessToken, refreshToken }: Grant,
): Promise<boolean> {
  if (!parties?.server.revocation) return false;
  const how = { what: "Revocation", hint: "Revoke the login at the server.", repeatable: true };
  const ask = (token: string, token_type_hint: string) =>
    exchange(setting, parties, how, async ({ server, client, auth, options }) => {
      const more = { ...options, additionalParameters: { token_type_hint } };
      await oauth.processRevocationResponse(await oauth.revocationRequest(server, client, auth, token, more));
    });
  if (refreshToken) await ask(refreshToken, "refresh_token");
  // A server must revoke refresh tokens, and need not revoke access tokens (RFC 7009, section 2).
  await ask(accessToken, "access_token").catch((thrown) => refreshToken ?? Promise.reject(thrown));
  return true;
}

export async function registerClient(
  setting: AuthContext,
  server: Server,
  metadata: Partial<oauth.Client>,
): Promise<Client> {
  const how: OAuthRequest = {
    what: "Registration",
    hint: "Ask the server's operator for a client id.",
    status: 201,
    mend: (reply) => ({ client_secret_expires_at: 0, ...reply }),
  };
  const reply = await exchange(setting, { server, client: { id: "" } }, how, async (given) =>
    oauth.processDynamicClientRegistrationResponse(
      await oauth.dynamicClientRegistrationRequest(given.server, metadata, given.options),
    ),
  );
  const { client_id: id, client_secret: secret, token_endpoint_auth_method: method } = reply;
  const hasSecret = typeof secret === "string" && method !== "none";
  return { id: `${id}`, ...(hasSecret && { secret, auth: method === "client_secret_post" ? "post" : "basic" }) };
}
