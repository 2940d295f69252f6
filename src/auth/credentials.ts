/** Adds an app's credentials to the requests that may carry them. The command line and the gateway both call this. */
import { ConfigError, type ReinsError } from "../base/errors.ts";
import { REDACTED, withoutScheme } from "../base/secrets.ts";
import type { Endpoint } from "../config/endpoint.ts";
import type { Attempt } from "../http/send.ts";
import { type HttpRequest, originOf } from "../model/http.ts";
import type { Choice } from "./match.ts";
import { isSafeFor } from "./oauth/settings.ts";
import { clientAccount, fromLogin } from "./oauth-sources.ts";
import { AUTH_SCHEMES, applyScheme, parameterSlots, schemeSlots, type Use } from "./schemes.ts";
import { createSelector, type OperationSecurity } from "./select.ts";
import { fill, isAuthorization, valuesIn } from "./slots.ts";
import { type AuthContext, type CredentialSource, type RequestLimits, serviceClient } from "./sources.ts";
import { createTrust, trustsWorkingFolder } from "./tls.ts";

export interface CredentialRequest {
  /** Absent for the document's default security. Some of its parameters may be credentials. */
  operation?: OperationSecurity;
  /** The request is only to be shown, so no token is fetched and no command is run for it. */
  preview?: boolean;
  watch?: RequestLimits;
}

/** The request that failed, as it was sent, and its reply if one came. */
export type LastAttempt = Pick<Attempt, "request" | "reply">;

export interface Credentials {
  readonly setting: AuthContext;
  /** Returns the request with the credentials that belong to its origin, and registers each for redaction. */
  authorize(request: HttpRequest, need?: CredentialRequest): Promise<HttpRequest>;
  /** Returns the request with the app's private authority, and with no credential. */
  trust(request: HttpRequest): Promise<HttpRequest>;
  /** After a 401 to a request that `authorize` returned: true if there is now a new credential to try. */
  renew(rejected: HttpRequest): Promise<boolean>;
  /** What to do about a 401, a 403 or a failed TLS handshake. */
  advise(error: ReinsError, last: LastAttempt, need?: CredentialRequest): Promise<string | undefined>;
  /** What a request to the API would carry. Nothing is fetched or run to find out. */
  choice(need?: CredentialRequest): Promise<Choice>;
  /** True if `authorize` must be given the request's whole body. */
  signsBody(need?: CredentialRequest): Promise<boolean>;
  /** Identifies the caller, since a server may give each its own version of the document. */
  account(): Promise<string | undefined>;
  /** The variables that can hold a credential. Those of one inner list go together. */
  variables(): Promise<string[][]>;
  /** True if a person can log in through a browser. */
  canLogin(): Promise<boolean>;
}

interface Carried {
  credential: CredentialSource;
  value: string;
  watch?: RequestLimits;
}

const loadHints = () => import("./hints.ts");

export function createCredentials(given: Omit<AuthContext, "tlsFor">): Credentials {
  const setting: AuthContext = { ...given, tlsFor };
  const selector = createSelector(setting);
  const authoritiesFor = createTrust(setting);
  /** The key is a request's headers, which stay the same object when its body is wrapped. */
  const carriedBy = new WeakMap<HttpRequest["headers"], Carried[]>();

  const choice = ({ operation = {} }: CredentialRequest = {}) => selector.select(operation);

  /** The API's endpoint, if the URL is on its origin. No credential goes anywhere else. */
  function endpointAt(url: string): Endpoint | undefined {
    const endpoint = setting.endpoint();
    if (!endpoint || url.startsWith(`${endpoint.url}/`)) return endpoint;
    return originOf(endpoint.url) === originOf(url) ? endpoint : undefined;
  }

  async function tlsFor(url: string): ReturnType<AuthContext["tlsFor"]> {
    const authorities = await authoritiesFor(url);
    const certificate = endpointAt(url) && (await selector.list()).find(({ identity }) => identity);
    return certificate ? { ...authorities, ...(await certificate.identity?.()) } : authorities;
  }

  async function trust(request: HttpRequest): Promise<HttpRequest> {
    const tls = await authoritiesFor(request.url);
    return tls ? { ...request, tls } : request;
  }

  async function authorize(original: HttpRequest, need: CredentialRequest = {}): Promise<HttpRequest> {
    let request = await trust(original);
    const endpoint = endpointAt(request.url);
    if (!endpoint) return request;
    hideGivenValues(setting, request, need.operation);
    const { uses, complete } = await choice(need);
    if (need.preview) return uses.reduce(showPlaceholder, request);
    if (setting.oauth?.required && !complete && !uses.length && !request.headers.authorization)
      throw (await loadHints()).noCredentials(setting, need.operation?.security);

    const carried: Carried[] = [];
    // A signature covers the request, so it is added after everything else.
    for (const use of uses.toSorted((a, b) => Number(signs(a)) - Number(signs(b)))) {
      if (valuesIn(request, use.slot).length) continue;
      checkChannel(setting, endpoint, use.credential);
      const value = await use.credential.value(need.watch);
      if (value === undefined) continue;
      request = await applyScheme(request, use, value, setting);
      carried.push({ credential: use.credential, value, watch: need.watch });
    }
    carriedBy.set(request.headers, carried);
    return request;
  }

  return {
    setting,
    authorize,
    trust,
    choice,
    signsBody: async (need) => (await choice(need)).uses.some(signs),
    async renew({ headers }) {
      for (const { credential, value, watch } of carriedBy.get(headers) ?? []) {
        const renewed = await credential.renew?.(value, watch);
        if (renewed !== undefined && renewed !== value) return true;
      }
      return false;
    },
    async advise(error, { request, reply }, need) {
      const carried = carriedBy.get(request.headers)?.map(({ credential }) => credential) ?? [];
      const rejection = { error, request, replyHeaders: reply?.headers, carried, security: need?.operation?.security };
      return (await loadHints()).adviseOnRejection(setting, rejection);
    },
    async account() {
      // A damaged token file is reported by the request that needs it, and does not stop help or search.
      const sources = await selector.list().catch(ignoreDamagedFile);
      const first = sources?.find(({ kind }) => kind !== "certificate");
      // A client is known by its id even before the document has said where its tokens come from.
      const client = !first && !setting.endpoint()?.gateway && serviceClient(setting);
      if (client) return clientAccount(client);
      return (first ?? (await fromLogin(setting).catch(() => undefined)) ?? sources?.[0])?.account;
    },
    variables: async () => (await loadHints()).variablesFor(setting),
    canLogin: async () => (await loadHints()).canLogin(setting),
  };
}

/** Gives an error its hint, if it is a 401, a 403 or a failed TLS handshake of the request that was last sent. */
export async function addCredentialHint(
  credentials: Credentials,
  error: ReinsError,
  last: LastAttempt,
  need?: CredentialRequest,
): Promise<void> {
  const isRefusal = !error.hint && (error.status === 401 || (error.status === 403 && error.type === "authorization"));
  if (isRefusal || error.subtype === "tls_error") error.hint = await credentials.advise(error, last, need);
}

function ignoreDamagedFile(error: unknown): undefined {
  if (!(error instanceof ConfigError && error.subtype === "damaged_file")) throw error;
}

const signs = ({ slot }: Use) => !!AUTH_SCHEMES[slot.takes].signsBody;

const showPlaceholder = (request: HttpRequest, { slot }: Use) =>
  slot.in === "tls" || valuesIn(request, slot).length ? request : fill(request, slot, REDACTED);

/** A value that the user or a plugin has put in a credential's place is a secret too. */
function hideGivenValues({ secrets, api }: AuthContext, request: HttpRequest, operation?: OperationSecurity): void {
  for (const slot of [...schemeSlots(api()), ...parameterSlots(api(), operation?.parameters)]) {
    if (slot.takes === "extra") continue;
    for (const value of valuesIn(request, slot))
      secrets.add(isAuthorization(slot) ? withoutScheme(value) : value, slot.name);
  }
}

/** Throws if someone on the network could read a credential, through a setting that the user may not have made. */
export function checkChannel(setting: AuthContext, { url, source }: Endpoint, credential?: CredentialSource): void {
  const { nameOf } = setting.variables;
  if (source === "document" && !isSafeFor(url)) {
    throw new ConfigError({
      subtype: "insecure_url",
      message: `The document names ${url}, and credentials are not sent over plain http to a URL that you did not type.`,
      hint: `Set ${nameOf("BASE_URL")} to its https form, or to that very URL if you trust the network.`,
    });
  }
  if (credential && credential.source !== "./.env" && trustsWorkingFolder(setting)) {
    throw new ConfigError({
      subtype: "untrusted_authority",
      message: `${nameOf("CA_CERT")} comes from ./.env, so only credentials from that file can be sent.`,
      hint: `If you trust that authority, set ${nameOf("CA_CERT")} in the environment.`,
    });
  }
}
