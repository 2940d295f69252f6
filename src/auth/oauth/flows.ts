/** The two flows in which a person approves a login. Each has a start and a finish, which may be in two processes. */
import * as oauth from "oauth4webapi";
import { AuthenticationError, ConfigError, messageOf, type ReinsError, toError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { isAbsoluteUrl, pathUnder } from "../../base/url.ts";
import { originOf } from "../../model/http.ts";
import { commandFor } from "../hints.ts";
import type { AuthContext } from "../sources.ts";
import { discoverServer } from "./discovery.ts";
import { exchange, type OAuthRequest, toLibraryServer, withSecretFallback } from "./exchange.ts";
import { DEVICE_FIELD_ALIASES, interpretErrorCode, isSameButForTenant, takesConsentPrompt } from "./providers.ts";
import { requestGrant, type TokenTarget, toParameters } from "./requests.ts";
import { isSafeFor, type Parties, type Server } from "./settings.ts";
import { type CodeLogin, type DeviceLogin, type Grant, readErrorCode } from "./store.ts";

const DEFAULT_LIFE_SECONDS = 600;

/** RFC 8628 sets both: the wait between two polls where the server names none, and what `slow_down` adds to it. */
const DEFAULT_INTERVAL_SECONDS = 5;
const SLOW_DOWN_SECONDS = 5;

export const DEFAULT_REDIRECT = "http://127.0.0.1/callback";

/** What the person is shown. */
export interface Invitation {
  verification_uri: string;
  verification_uri_complete?: string;
  user_code?: string;
  expires_in: number;
}

export interface StartedLogin<Login> {
  login: Login;
  invitation: Invitation;
}

const loginFailed = (context: AuthContext, subtype: string, message: string, cause?: unknown) =>
  new AuthenticationError({ subtype, message, hint: commandFor(context, "auth login"), cause });

export const loginExpired = (context: AuthContext): AuthenticationError =>
  loginFailed(context, "expired_token", "The login was not approved in time.");

/** The device flow must use TLS (RFC 8628, section 3.1), so not even a URL that was typed may be plain http. */
export const findPlainDeviceUrl = ({ device, token }: Server): string | undefined =>
  [device, token].find((url) => url && !isSafeFor(url));

function normaliseDeviceReply(reply: JsonObject): JsonObject {
  const aliased = Object.fromEntries(DEVICE_FIELD_ALIASES.map(({ alias, field }) => [field, reply[alias]]));
  const interval = Number(reply.interval);
  return { expires_in: DEFAULT_LIFE_SECONDS, ...aliased, ...reply, interval: interval > 0 ? interval : undefined };
}

export function startDevice(
  context: AuthContext,
  given: Parties,
  target: TokenTarget,
): Promise<StartedLogin<DeviceLogin>> {
  const plainUrl = findPlainDeviceUrl(given.server);
  if (plainUrl) {
    throw new ConfigError({
      subtype: "insecure_url",
      message: `${plainUrl} is plain http, and the device flow needs https.`,
      hint: "Use the server's https address, or --flow authorization_code.",
    });
  }
  const request: OAuthRequest = {
    subject: "The device authorization request",
    hint: "Check the client id and the scope, and that the client may use the device flow.",
    repeatable: true,
    normalise: normaliseDeviceReply,
  };
  return withSecretFallback(given, async (parties) => {
    const reply = await exchange(context, parties, request, async ({ server, client, auth, options }) => {
      const response = await oauth.deviceAuthorizationRequest(server, client, auth, toParameters(target), options);
      return oauth.processDeviceAuthorizationResponse(server, client, response);
    });
    const { verification_uri, verification_uri_complete, user_code, expires_in } = reply;
    const interval = reply.interval ?? DEFAULT_INTERVAL_SECONDS;
    return {
      login: { parties, deviceCode: reply.device_code, interval, expiresAt: Date.now() + expires_in * 1000 },
      invitation: { verification_uri, verification_uri_complete, user_code, expires_in },
    };
  });
}

/** The login is to be polled again after `interval` seconds. `outage` is set if the server gave no OAuth answer. */
export interface StillPending {
  interval: number;
  outage?: ReinsError;
}

/** Asks once whether the person has approved. If it throws, polling must stop (RFC 8628, section 3.5). */
export async function pollDevice(context: AuthContext, login: DeviceLogin): Promise<Grant | StillPending> {
  const { parties, deviceCode } = login;
  context.secrets.add(deviceCode, "device_code");
  // A retry would come sooner than the interval allows.
  const settings = { hint: commandFor(context, "auth login"), retries: 0 };
  try {
    const grant = await requestGrant(context, parties, settings, (given) =>
      oauth.deviceCodeGrantRequest(given.server, given.client, given.auth, deviceCode, given.options),
    );
    return { ...grant, parties };
  } catch (thrown) {
    return interpretPollFailure(context, toError(thrown), login.interval);
  }
}

function interpretPollFailure(context: AuthContext, error: ReinsError, interval: number): StillPending {
  const code = readErrorCode(error);
  switch (interpretErrorCode(code)) {
    case "pending":
      return { interval };
    case "slow_down":
      return { interval: interval + SLOW_DOWN_SECONDS };
    case "denied":
      throw loginFailed(context, "access_denied", "The login was denied.", error);
    case "expired":
      throw loginExpired(context);
  }
  // An outage is no reason to make the person start again.
  const isOutage = code === undefined && (error.type === "network" || error.retryable);
  if (!isOutage) throw error;
  return { interval: Math.max(interval * 2, error.retry_after ?? 0), outage: error };
}

export async function awaitDevice(context: AuthContext, login: DeviceLogin, until: number): Promise<Grant> {
  let { interval } = login;
  let left = until - Date.now();
  while (interval * 1000 <= left) {
    await context.host.sleep(interval * 1000);
    const answer = await pollDevice(context, { ...login, interval });
    if ("accessToken" in answer) return answer;
    // The waits are counted as well as the clock, since a host in a test does not really sleep.
    left = Math.min(left - interval * 1000, until - Date.now());
    interval = answer.interval;
  }
  await context.host.sleep(Math.max(left, 0));
  throw loginExpired(context);
}

export async function startCode(
  parties: Parties,
  redirectUri: string,
  target: TokenTarget,
): Promise<StartedLogin<CodeLogin>> {
  const verifier = oauth.generateRandomCodeVerifier();
  const state = oauth.generateRandomState();
  const url = new URL(parties.server.authorization ?? "");
  const query = new URLSearchParams([
    ["response_type", "code"],
    ["client_id", parties.client.id],
    ["redirect_uri", redirectUri],
    ...toParameters(target),
    ["state", state],
    ["code_challenge", await oauth.calculatePKCECodeChallenge(verifier)],
    ["code_challenge_method", "S256"],
  ]);
  // Without this prompt, an OpenID provider issues no refresh token (OpenID Connect Core, section 11).
  const wantsRefresh = target.scope?.split(" ").includes("offline_access");
  if (wantsRefresh && !url.searchParams.has("prompt") && takesConsentPrompt(url)) query.set("prompt", "consent");
  for (const name of query.keys()) url.searchParams.delete(name);
  for (const [name, value] of query) url.searchParams.append(name, value);
  return {
    login: { parties, verifier, state, redirectUri, expiresAt: Date.now() + DEFAULT_LIFE_SECONDS * 1000 },
    invitation: { verification_uri: url.href, expires_in: DEFAULT_LIFE_SECONDS },
  };
}

/** Exchanges the code in the address that the browser was sent back to. */
export async function finishCode(context: AuthContext, login: CodeLogin, address: URL): Promise<Grant> {
  const { verifier, redirectUri } = login;
  context.secrets.add(verifier);
  context.secrets.add(address.searchParams.get("code") ?? undefined, "code");
  const response = await validateCallback(context, login, new URLSearchParams(address.search));
  return withSecretFallback(login.parties, async (parties) => {
    const grant = await requestGrant(context, parties, { hint: commandFor(context, "auth login") }, (given) => {
      const { server, client, auth, options } = given;
      return oauth.authorizationCodeGrantRequest(server, client, auth, response, redirectUri, verifier, options);
    });
    return { ...grant, parties };
  });
}

async function validateCallback(context: AuthContext, login: CodeLogin, query: URLSearchParams) {
  const { server, client } = login.parties;
  try {
    // This comes first, since not even an error is believed from another issuer.
    await checkIssuer(context, server, query.getAll("iss"));
    query.delete("iss");
    return oauth.validateAuthResponse(toLibraryServer(server), { client_id: client.id }, query, login.state);
  } catch (thrown) {
    if (thrown instanceof oauth.AuthorizationResponseError) {
      const reason = [thrown.error, thrown.error_description].filter(Boolean).join(": ");
      throw loginFailed(context, "access_denied", `The login was refused (${reason}).`, thrown);
    }
    const message = `That address is not the answer to this login: ${messageOf(thrown)}.`;
    throw loginFailed(context, "invalid_callback", message, thrown);
  }
}

/** Checks the `iss` parameters of an authorization response, as RFC 9207 requires. */
async function checkIssuer(context: AuthContext, server: Server, [issuer, ...others]: string[]): Promise<void> {
  if (issuer === undefined) {
    if (server.sendsIssuer) throw new Error('it has no "iss", which this server always sends');
    return;
  }
  if (others.some((other) => other !== issuer)) throw new Error('it has several values for "iss"');
  if (server.issuer === undefined) {
    if (await ownsTokenEndpoint(context, issuer, server)) return;
    throw new Error(`${server.token} is not known to belong to its "iss", ${issuer}. If it does, log in with --issuer`);
  }
  const fillsTemplate = server.issuer.includes("{") && isSameButForTenant(server.issuer, issuer);
  if (issuer !== server.issuer && !fillsTemplate) throw new Error(`its "iss" is ${issuer}, and not ${server.issuer}`);
}

/**
 * Where endpoints were named and no metadata states an issuer, the code may go only to a token endpoint of the issuer
 * that answered. That is one under the issuer's URL, or the one that the issuer's own metadata names.
 */
async function ownsTokenEndpoint(context: AuthContext, issuer: string, server: Server): Promise<boolean> {
  const { token, authorization } = server;
  if (!token || !authorization || !isAbsoluteUrl(issuer) || !URL.canParse(issuer)) return false;
  if (pathUnder(issuer, token)) return true;
  // The address is not trusted, so it cannot send a request to any other host.
  if (originOf(issuer) !== originOf(authorization)) return false;
  const discovered = await discoverServer(context, issuer).catch(() => undefined);
  return discovered?.token === token;
}
