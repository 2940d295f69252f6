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
  /** What to ask for, separated by spaces. `APP_SCOPE` replaces it. */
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
  /** As its metadata states it. Absent where none was read. */
  issuer?: string;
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
}

/** What is known of an authorization server without asking it. */
export interface Authority {
  /** Where to discover what `server` lacks: an issuer, or the URL of its metadata. */
  discovery?: string;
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

/** Who issues tokens by one of these flows: as the app's settings say, or else as its document does. */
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
  const absolute = (url?: string) => {
    const href = url && URL.canParse(url, base) ? new URL(url, joinUrl(base, "/")).href : "";
    return isAbsoluteUrl(href) ? href : undefined;
  };
  const all = Object.values(schemes);
  const flow = flows
    .flatMap((name) => all.map((scheme) => scheme.flows?.[FLOW_PARTS[name].declared]))
    .find((one) => absolute(one?.tokenUrl));
  if (flow) {
    const [token, refresh] = [absolute(flow.tokenUrl), absolute(flow.refreshUrl)];
    const [authorization, device] = [absolute(flow.authorizationUrl), absolute(flow.deviceAuthorizationUrl)];
    return { server: { token, refresh, authorization, device } };
  }
  const discovery = all.map((scheme) => absolute(scheme.openIdConnectUrl ?? scheme.oauth2MetadataUrl)).find(Boolean);
  return discovery ? { discovery, server: {} } : undefined;
}

/** False for plain http to a host that is neither this machine nor one that a person typed. */
export function isSafeFor(url: string, typed: string[] = []): boolean {
  const parsed = new URL(url);
  return parsed.protocol === "https:" || isLoopback(parsed) || typed.includes(parsed.origin);
}
