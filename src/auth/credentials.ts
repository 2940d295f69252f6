import type { Host } from "../host/host.ts";
import { type HttpRequest, originOf } from "../model/http.ts";
import type { Api, Requirement } from "../model/operation.ts";
import type { Secrets } from "../model/secrets.ts";
import type { Endpoint } from "./endpoint.ts";
import type { NamedProfile } from "./profiles.ts";
import type { TokenStore } from "./token-store.ts";
import type { Variables } from "./variables.ts";

export interface CredentialSetting {
  host: Host;
  bin: string;
  /** The app's state folder. */
  state: string;
  variables: Variables;
  profile?: NamedProfile;
  secrets: Secrets;
  store: TokenStore;
  /** These two are absent until a first catalog exists, unless the app was given a base URL. */
  endpoint(): Endpoint | undefined;
  api(): Api | undefined;
}

export interface Need {
  /** Absent for the document's default. */
  security?: Requirement[];
  /** The request is only to be shown, so no token is fetched and no command is run for it. */
  preview?: boolean;
}

export interface Credentials {
  /** The request with the credentials that belong to its origin. Each is made known to the redaction step. */
  authorize(request: HttpRequest, need?: Need): Promise<HttpRequest>;
  /** After a 401 to this request: true if a fresh credential is now at hand. */
  renew(rejected: HttpRequest): Promise<boolean>;
  /** What to do about a 401 to this request. */
  hint(rejected: HttpRequest, need?: Need): string;
  /** Tells one caller's view of the document from another's. */
  account(): Promise<string | undefined>;
  /** The variables that can hold a credential. Those of one inner list go together. */
  variables(): string[][];
  /** A person can log in through a browser. */
  canLogin(): boolean;
}

export function createCredentials({ variables, secrets, endpoint }: CredentialSetting): Credentials {
  const token = () => variables.find(endpoint()?.gateway ? "GATEWAY_TOKEN" : "TOKEN")?.value;
  return {
    async authorize(request, need) {
      const base = endpoint();
      secrets.add(token());
      if (!token() || !base || originOf(base.url) !== originOf(request.url) || need?.security?.length === 0)
        return request;
      return { ...request, headers: { authorization: `Bearer ${token()}`, ...request.headers } };
    },
    renew: async () => false,
    hint: () => `Set ${variables.nameOf("TOKEN")}.`,
    account: async () => token(),
    variables: () => [[variables.nameOf("TOKEN")]],
    canLogin: () => false,
  };
}
