/** The two flows in which a person approves a login. Each has a start and a finish, which may be in two processes. */
import * as oauth from "oauth4webapi";
import { AuthenticationError, messageOf, toError } from "../../base/errors.ts";
import { commandFor } from "../hints.ts";
import type { AuthContext } from "../sources.ts";
import { exchange, metadataOf, type OAuthRequest } from "./exchange.ts";
import { requestGrant } from "./requests.ts";
import type { Parties } from "./settings.ts";
import { type CodeLogin, type DeviceLogin, type Grant, refusalOf } from "./store.ts";

const DEFAULT_LIFE_SECONDS = 600;

export const DEFAULT_REDIRECT = "http://127.0.0.1/callback";

/** What the person is shown. */
export interface Invitation {
  verification_uri: string;
  verification_uri_complete?: string;
  user_code?: string;
  expires_in: number;
}

export interface Started<Login> {
  login: Login;
  invitation: Invitation;
}

export const loginFailed = (setting: AuthContext, subtype: string, message: string): AuthenticationError =>
  new AuthenticationError({ subtype, message, hint: commandFor(setting, "auth login") });

export const expired = (setting: AuthContext): AuthenticationError =>
  loginFailed(setting, "expired_token", "The login was not approved in time.");

export async function startDevice(
  setting: AuthContext,
  parties: Parties,
  scope?: string,
): Promise<Started<DeviceLogin>> {
  const how: OAuthRequest = {
    what: "The device authorization request",
    hint: "Check the client id and the scope, and that the client may use the device flow.",
    repeatable: true,
    mend: ({ interval, verification_url, ...reply }) => ({
      expires_in: DEFAULT_LIFE_SECONDS,
      verification_uri: verification_url,
      ...reply,
      interval: Number(interval) > 0 ? Number(interval) : undefined,
    }),
  };
  const reply = await exchange(setting, parties, how, async ({ server, client, auth, options }) => {
    const response = await oauth.deviceAuthorizationRequest(server, client, auth, scope ? { scope } : {}, options);
    return oauth.processDeviceAuthorizationResponse(server, client, response);
  });
  const { device_code, interval = 5, verification_uri, verification_uri_complete, user_code, expires_in } = reply;
  return {
    login: { parties, deviceCode: device_code, interval, expiresAt: Date.now() + expires_in * 1000 },
    invitation: { verification_uri, verification_uri_complete, user_code, expires_in },
  };
}

/** Asks once whether the person has approved. */
export async function askDevice(
  setting: AuthContext,
  login: DeviceLogin,
): Promise<Grant | "authorization_pending" | "slow_down"> {
  setting.secrets.add(login.deviceCode);
  try {
    return await requestGrant(setting, login.parties, { hint: commandFor(setting, "auth login") }, (given) =>
      oauth.deviceCodeGrantRequest(given.server, given.client, given.auth, login.deviceCode, given.options),
    );
  } catch (thrown) {
    const refusal = refusalOf(thrown);
    if (refusal === "authorization_pending" || refusal === "slow_down") return refusal;
    if (refusal === "access_denied") throw loginFailed(setting, refusal, "The login was denied.");
    throw refusal === "expired_token" ? expired(setting) : thrown;
  }
}

export async function awaitDevice(setting: AuthContext, login: DeviceLogin, until: number): Promise<Grant> {
  let interval = login.interval * 1000;
  // The waits are counted as well as the clock, since a host in a test does not really sleep.
  for (let left = until - Date.now(); left > 0; left = Math.min(left - interval, until - Date.now())) {
    await setting.host.sleep(Math.min(interval, left));
    const answer = await askDevice(setting, login).catch((thrown) => {
      // An outage is no reason to make the person start again (RFC 8628, section 3.5).
      if (toError(thrown).type === "network" || toError(thrown).retryable) return "slow_down" as const;
      throw thrown;
    });
    if (typeof answer === "object") return answer;
    if (answer === "slow_down") interval += 5000;
  }
  throw expired(setting);
}

export async function startCode(parties: Parties, redirectUri: string, scope?: string): Promise<Started<CodeLogin>> {
  const [verifier, state] = [oauth.generateRandomCodeVerifier(), oauth.generateRandomState()];
  const url = new URL(parties.server.authorization ?? "");
  const query = {
    response_type: "code",
    client_id: parties.client.id,
    redirect_uri: redirectUri,
    scope,
    state,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
    // Without it, an OpenID provider issues no refresh token (OpenID Connect Core, section 11).
    prompt: scope?.split(" ").includes("offline_access") ? "consent" : undefined,
  };
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
  return {
    login: { parties, verifier, state, redirectUri, expiresAt: Date.now() + DEFAULT_LIFE_SECONDS * 1000 },
    invitation: { verification_uri: url.href, expires_in: DEFAULT_LIFE_SECONDS },
  };
}

/** Trades the code in the address that the browser was sent back to. */
export function finishCode(setting: AuthContext, login: CodeLogin, address: URL): Promise<Grant> {
  const { parties, verifier, redirectUri } = login;
  for (const secret of [verifier, address.searchParams.get("code")]) setting.secrets.add(secret ?? undefined);
  const answer = checkedAnswer(setting, login, new URLSearchParams(address.search));
  return requestGrant(
    setting,
    parties,
    { hint: commandFor(setting, "auth login") },
    ({ server, client, auth, options }) =>
      oauth.authorizationCodeGrantRequest(server, client, auth, answer, redirectUri, verifier, options),
  );
}

function checkedAnswer(setting: AuthContext, { parties, state }: CodeLogin, query: URLSearchParams): URLSearchParams {
  // With endpoints that were named and not discovered, there is no issuer to compare.
  if (!parties.server.issuer) query.delete("iss");
  try {
    return oauth.validateAuthResponse(metadataOf(parties.server), { client_id: parties.client.id }, query, state);
  } catch (thrown) {
    if (!(thrown instanceof oauth.AuthorizationResponseError))
      throw loginFailed(
        setting,
        "invalid_callback",
        `That address is not the answer to this login: ${messageOf(thrown)}.`,
      );
    const said = [thrown.error, thrown.error_description].filter(Boolean).join(": ");
    throw loginFailed(setting, "access_denied", `The login was refused (${said}).`);
  }
}
