import { ConfigError, toError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { isAbsoluteUrl, joinUrl } from "../../base/url.ts";
import type { AuthContext } from "../sources.ts";
import { failure, fieldsFrom } from "./exchange.ts";
import { type Authority, isSafeFor, type OAuthEndpoints, type Server } from "./settings.ts";

const FIELDS: Record<keyof OAuthEndpoints, string> = {
  token: "token_endpoint",
  authorization: "authorization_endpoint",
  device: "device_authorization_endpoint",
  revocation: "revocation_endpoint",
  registration: "registration_endpoint",
};

/** The server, with its metadata read unless the endpoints that are `needed` are known. It fails if one is missing. */
export async function resolveServer(
  setting: AuthContext,
  { server: known, discovery, typed }: Authority,
  needed: (keyof OAuthEndpoints)[],
): Promise<Server> {
  const check = (url?: string) => {
    if (!url || isSafeFor(url, typed)) return;
    const message = `${url} is plain http, and you did not type it, so no secret is sent there.`;
    throw new ConfigError({
      subtype: "insecure_url",
      message,
      hint: "Name the server yourself, with --token-url or --issuer.",
    });
  };
  const asks = discovery && needed.some((name) => !known[name]);
  if (asks) check(discovery);
  const server = asks ? { ...(await discover(setting, discovery)), ...known } : known;
  for (const url of [server.token, server.refresh, server.device, server.revocation, server.registration]) check(url);
  const missing = needed.find((name) => !server[name]);
  if (missing) throw missingEndpoint(missing, discovery);
  return server;
}

export const missingEndpoint = (name: keyof OAuthEndpoints, issuer = "The authorization server"): ConfigError =>
  new ConfigError({
    subtype: "no_oauth_endpoint",
    message: `${issuer} has no ${name} endpoint.`,
    hint: name === "registration" ? "Ask its operator for a client id." : "Choose another --flow or --issuer.",
  });

/** OpenID Connect puts the well-known path after the issuer's own, and RFC 8414 before it. */
function metadataUrls(issuer: string): string[] {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, "");
  return [
    joinUrl(issuer, ".well-known/openid-configuration"),
    `${origin}/.well-known/oauth-authorization-server${path}`,
  ];
}

async function discover(setting: AuthContext, where: string): Promise<Server> {
  const isIssuer = !where.includes("/.well-known/");
  const how = { what: `Discovery at ${where}`, hint: "Check the issuer's URL." };
  let fault: unknown = new Error("it has no OAuth metadata");
  for (const url of isIssuer ? metadataUrls(where) : [where]) {
    const metadata = await fieldsFrom(setting, { method: "GET", url, headers: {} }, true).catch((thrown) => {
      if (toError(thrown).type === "network") throw failure(thrown, how);
      fault = thrown;
    });
    if (typeof metadata?.issuer !== "string") continue;
    // Metadata that speaks for another issuer could send the client's secret there (RFC 8414, section 3.3).
    if (!isIssuer || normal(metadata.issuer) === normal(where)) return serverOf(metadata, metadata.issuer);
    throw failure(new Error(`the metadata is that of ${metadata.issuer}`), how);
  }
  throw failure(fault, how);
}

const normal = (url: string) => (URL.canParse(url) ? new URL(url).href.replace(/\/$/, "") : url);

function serverOf(metadata: JsonObject, issuer: string): Server {
  const urls = Object.entries(FIELDS).map(([name, field]) => [name, `${metadata[field]}`] as const);
  const methods = [metadata.token_endpoint_auth_methods_supported].flat();
  const onlyPost = methods.includes("client_secret_post") && !methods.includes("client_secret_basic");
  return {
    ...Object.fromEntries(urls.filter(([, url]) => isAbsoluteUrl(url) && URL.canParse(url))),
    issuer,
    clientAuth: onlyPost ? "post" : undefined,
  };
}
