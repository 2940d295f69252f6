/** An app's OAuth settings, and the authorization server that they or its document name. */
import { isAbsoluteUrl, joinUrl } from "../../base/url.ts";
import { type Endpoint, isLoopback } from "../../config/endpoint.ts";
import { originOf } from "../../model/http.ts";
import type { Api } from "../../model/operation.ts";

export const FLOWS = ["device", "authorization_code", "client_credentials"] as const;

export type Flow = (typeof FLOWS)[number];

export interface OAuthEndpoints {
  /** Issues and renews tokens. */
  token?: string;
  /** The page that a browser is sent to in the `authorization_code` flow. */
  authorization?: string;
  /** Starts the `device` flow. */
  device?: string;
  /** Where `auth logout` revokes tokens. */
  revocation?: string;
  /** Where `auth register` registers a client. */
  registration?: string;
}

/** How an app gets OAuth tokens: from `defineAuth`, or from `reins add --token-url`. */
export interface OAuthSettings {
  /** Names the files that hold the login. The default is the app's name. */
  credentialNamespace?: string;
  /** The issuer, where endpoints are discovered. The default is the API's base URL, wherever the user points it. */
  baseUrl?: string;
  /** The scopes to ask for, separated by spaces. `APP_SCOPE` replaces it. A login's default is the document's. */
  scope?: string;
  /** How `auth login` works. The default is `device`. */
  flow?: Flow;
  /** `APP_CLIENT_ID` replaces it. With neither, `auth register` gets one. */
  clientId?: string;
  /** Only for a confidential client. Anyone who has the app can read it. */
  clientSecret?: string;
  /** Sends the client's secret in a Basic header, or in the form. The default is what the server takes. */
  clientAuth?: "basic" | "post";
  /** Endpoints that need no discovery: absolute URLs, or paths that follow `baseUrl`. */
  endpoints?: OAuthEndpoints;
  /** The loopback URL that a browser returns to. The default is `http://127.0.0.1/callback`, on any free port. */
  redirectUri?: string;
  /** With no credential, a request fails as `authentication/no_credentials` instead of being sent. */
  required?: boolean;
}

/** An authorization server, with absolute URLs. */
export interface Server extends OAuthEndpoints {
  /** Renews tokens, where that is not the token endpoint. */
  refresh?: string;
  /** The identifier that its own metadata states. It is absent if none was read. */
  issuer?: string;
  /** Its metadata promises an `iss` parameter in every authorization response (RFC 9207). */
  sendsIssuer?: boolean;
  /** How it takes a client's secret, where its metadata allows only one way. */
  clientAuth?: OAuthSettings["clientAuth"];
}

export interface Client {
  id: string;
  secret?: string;
  auth?: OAuthSettings["clientAuth"];
}

/** The two ends of every OAuth request. */
export interface Parties {
  server: Server;
  client: Client;
  /** The resources that the login was made for, which each of its token requests names again (RFC 8707). */
  resources?: string[];
}

/** What is known of an authorization server without asking it. */
export interface Authority {
  /** Where to discover what `server` lacks: an issuer, or the URL of its metadata. */
  discovery?: string;
  /** `discovery` is a document's `oauth2MetadataUrl`. */
  isMetadataUrl?: boolean;
  server: Server;
  /** The origins that a person typed, which may be reached over plain http. */
  typed: string[];
}

/** For each flow, a document's name for it, and the endpoint that starts it. */
export const FLOW_PARTS = {
  device: { declared: "deviceAuthorization", start: "device" },
  authorization_code: { declared: "authorizationCode", start: "authorization" },
  client_credentials: { declared: "clientCredentials", start: "token" },
} as const;

/** Finds the server that issues tokens by one of these flows, in the app's settings or else in its document. */
export function authorityFor(
  flows: Flow[],
  settings: OAuthSettings | undefined,
  schemes: Api["schemes"],
  endpoint: Endpoint,
): Authority | undefined {
  const typed = endpoint.source === "document" ? [] : [originOf(endpoint.url)];
  const declared = declaredAuthority(flows, schemes, endpoint.url);
  const { baseUrl, endpoints = {} } = settings ?? {};
  const isStated = baseUrl || flows.some((flow) => endpoints[FLOW_PARTS[flow].start]);
  if (!settings || (declared && !isStated)) return declared && { ...declared, typed };

  const discovery = baseUrl ?? endpoint.url;
  const named = Object.entries(endpoints).filter((entry): entry is [string, string] => !!entry[1]);
  const absolute = [baseUrl ?? "", ...named.map(([, url]) => url)].filter(isAbsoluteUrl);
  return {
    discovery,
    server: Object.fromEntries(named.map(([name, url]) => [name, isAbsoluteUrl(url) ? url : joinUrl(discovery, url)])),
    typed: [...typed, ...absolute.map(originOf)],
  };
}

function declaredAuthority(flows: Flow[], schemes: Api["schemes"], base: string): Omit<Authority, "typed"> | undefined {
  function resolve(url?: string): string | undefined {
    const href = url && URL.canParse(url, base) ? new URL(url, joinUrl(base, "/")).href : "";
    return isAbsoluteUrl(href) ? href : undefined;
  }
  const all = Object.values(schemes);
  const declared = flows
    .flatMap((name) => all.map((scheme) => ({ scheme, flow: scheme.flows?.[FLOW_PARTS[name].declared] })))
    .find(({ flow }) => resolve(flow?.tokenUrl));
  if (declared?.flow) {
    const { scheme, flow } = declared;
    const server = {
      token: resolve(flow.tokenUrl),
      refresh: resolve(flow.refreshUrl),
      authorization: resolve(flow.authorizationUrl),
      device: resolve(flow.deviceAuthorizationUrl),
    };
    return { server, discovery: resolve(scheme.oauth2MetadataUrl), isMetadataUrl: true };
  }
  for (const { openIdConnectUrl, oauth2MetadataUrl } of all) {
    const discovery = resolve(openIdConnectUrl ?? oauth2MetadataUrl);
    if (discovery) return { server: {}, discovery, isMetadataUrl: !openIdConnectUrl };
  }
  return undefined;
}

/** False for plain http to a host that is neither this machine nor one that a person typed. */
export function isSafeFor(url: string, typed: string[] = []): boolean {
  const parsed = new URL(url);
  return parsed.protocol === "https:" || isLoopback(parsed) || typed.includes(parsed.origin);
}
