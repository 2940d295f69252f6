/** Completes what is known of an authorization server from its metadata. */
import { ConfigError, toError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { isAbsoluteUrl, joinUrl } from "../../base/url.ts";
import { originOf } from "../../model/http.ts";
import type { AuthContext } from "../sources.ts";
import { fetchFields, toOAuthError } from "./exchange.ts";
import { isSameButForTenant } from "./providers.ts";
import { type Authority, isSafeFor, type OAuthEndpoints, type Server } from "./settings.ts";

const METADATA_FIELDS: Record<keyof OAuthEndpoints, string> = {
  token: "token_endpoint",
  authorization: "authorization_endpoint",
  device: "device_authorization_endpoint",
  revocation: "revocation_endpoint",
  registration: "registration_endpoint",
};

/** Reads the server's metadata if an endpoint that is `needed` is not known. Throws if one is still missing. */
export async function resolveServer(
  context: AuthContext,
  authority: Authority,
  needed: (keyof OAuthEndpoints)[],
): Promise<Server> {
  const { server: known, discovery, typed } = authority;
  const mustDiscover = discovery && needed.some((name) => !known[name]);
  const server = mustDiscover ? await addMetadata(context, authority, discovery) : known;
  checkEndpoints(server, typed);
  const missing = needed.find((name) => !server[name]);
  if (missing) throw missingEndpoint(missing, discovery);
  return server;
}

/**
 * A login also reads the metadata that a document names beside its flows, for the issuer and the revocation endpoint.
 * It can do without them, so a failure to get them is ignored.
 */
export async function resolveLoginServer(
  context: AuthContext,
  authority: Authority,
  needed: (keyof OAuthEndpoints)[],
): Promise<Server> {
  const server = await resolveServer(context, authority, needed);
  const { discovery, isMetadataUrl, typed } = authority;
  if (!discovery || !isMetadataUrl || server !== authority.server) return server;
  try {
    const completed = await addMetadata(context, authority, discovery);
    checkEndpoints(completed, typed);
    return completed;
  } catch {
    return server;
  }
}

async function addMetadata(context: AuthContext, authority: Authority, discovery: string): Promise<Server> {
  checkSecure(discovery, authority.typed);
  const isMetadataUrl = authority.isMetadataUrl || discovery.includes("/.well-known/");
  const discovered = await discoverServer(context, discovery, isMetadataUrl);
  const known = Object.entries(authority.server).filter(([, value]) => value !== undefined);
  return { ...discovered, ...Object.fromEntries(known) };
}

function checkEndpoints({ token, refresh, device, revocation, registration }: Server, typed: string[]): void {
  for (const url of [token, refresh, device, revocation, registration]) if (url) checkSecure(url, typed);
}

function checkSecure(url: string, typed: string[]): void {
  if (isSafeFor(url, typed)) return;
  throw new ConfigError({
    subtype: "insecure_url",
    message: `${url} is plain http, and you did not type it, so no secret is sent there.`,
    hint: "Name the server yourself, with --token-url or --issuer.",
  });
}

export const missingEndpoint = (name: keyof OAuthEndpoints, issuer = "The authorization server"): ConfigError =>
  new ConfigError({
    subtype: "no_oauth_endpoint",
    message: `${issuer} has no ${name} endpoint.`,
    hint: name === "registration" ? "Ask its operator for a client id." : "Choose another --flow or --issuer.",
  });

/** OpenID Connect puts the well-known path after the issuer's own, and RFC 8414 puts it before. */
function listMetadataUrls(issuer: string): string[] {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, "");
  return [
    joinUrl(issuer, ".well-known/openid-configuration"),
    `${origin}/.well-known/oauth-authorization-server${path}`,
  ];
}

/** `location` is an issuer, or else the URL of the metadata itself. */
export async function discoverServer(context: AuthContext, location: string, isMetadataUrl = false): Promise<Server> {
  const request = { subject: `Discovery at ${location}`, hint: "Check the issuer's URL.", repeatable: true };
  let fault: unknown = new Error("it has no OAuth metadata");
  for (const url of isMetadataUrl ? [location] : listMetadataUrls(location)) {
    const metadata = await fetchFields(context, { method: "GET", url, headers: {} }, request).catch((thrown) => {
      if (toError(thrown).type === "network") throw toOAuthError(context, thrown, request);
      fault = thrown;
    });
    if (typeof metadata?.issuer !== "string") continue;
    if (isMetadataUrl || isSameIssuer(metadata.issuer, location)) return readMetadata(metadata, metadata.issuer, url);
    // Metadata that speaks for another issuer could send the client's secret there (RFC 8414, section 3.3).
    throw toOAuthError(context, new Error(`the metadata is that of ${metadata.issuer}`), request);
  }
  throw toOAuthError(context, fault, request);
}

const normaliseUrl = (url: string) => (URL.canParse(url) ? new URL(url).href.replace(/\/$/, "") : url);

const isSameIssuer = (stated: string, asked: string) =>
  normaliseUrl(stated) === normaliseUrl(asked) || isSameButForTenant(stated, asked);

function readMetadata(metadata: JsonObject, issuer: string, source: string): Server {
  const urls = Object.entries(METADATA_FIELDS).map(([name, field]) => [name, `${metadata[field]}`] as const);
  const methods = [metadata.token_endpoint_auth_methods_supported].flat();
  const takesOnlyPost = methods.includes("client_secret_post") && !methods.includes("client_secret_basic");
  // No server may borrow another's identifier (RFC 9207, section 4).
  const isOwnIssuer = URL.canParse(issuer) && originOf(issuer) === originOf(source);
  return {
    ...Object.fromEntries(urls.filter(([, url]) => isAbsoluteUrl(url) && URL.canParse(url))),
    issuer: isOwnIssuer ? issuer : undefined,
    sendsIssuer: metadata.authorization_response_iss_parameter_supported === true || undefined,
    clientAuth: takesOnlyPost ? "post" : undefined,
  };
}
