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
