import { ConfigError } from "../base/errors.ts";
import { REDACTED, withoutScheme } from "../base/secrets.ts";
import type { Endpoint } from "../config/endpoint.ts";
import { type HttpRequest, originOf } from "../model/http.ts";
import type { Choice } from "./match.ts";
import { isSafeFor } from "./oauth/settings.ts";
import { fill, isAuthorization, type Slot, valuesIn } from "./slots.ts";
import {
  type AuthContext,
  type CredentialSource,
  clientAccount,
  fromLogin,
  type RequestLimits,
  serviceClient,
} from "./sources.ts";
import { type Asker, type Supply, supplyOf } from "./supply.ts";

export interface CredentialRequest {
  /** Absent for the document's default security. Some of its parameters may be credentials. */
  operation?: Asker;
  /** The request is only to be shown, so no token is fetched and no command is run for it. */
  preview?: boolean;
  watch?: RequestLimits;
}

export interface Credentials {
  readonly setting: AuthContext;
  /** The request with the credentials that belong to its origin. Each is made known to the redaction step. */
  authorize(request: HttpRequest, need?: CredentialRequest): Promise<HttpRequest>;
  /** After a 401 to a request that `authorize` returned: true if a fresh credential is now at hand. */
  renew(rejected: HttpRequest): Promise<boolean>;
  /** What to do about a 401 to this request. */
  hint(rejected: HttpRequest, need?: CredentialRequest): Promise<string>;
  /** What a request to the API would carry. Nothing is fetched or run to find out. */
  choice(need?: CredentialRequest): Promise<Choice>;
  /** Tells one caller's view of the document from another's. */
  account(): Promise<string | undefined>;
  /** The variables that can hold a credential. Those of one inner list go together. */
  variables(): Promise<string[][]>;
  /** A person can log in through a browser. */
  canLogin(): Promise<boolean>;
}

interface Sent {
  credential: CredentialSource;
  value: string;
  watch?: RequestLimits;
}

const ANY_OPERATION: Asker = {};

const advice = () => import("./hints.ts");

export function createCredentials(setting: AuthContext): Credentials {
  /** By a request's headers, which stay the same object when its body is wrapped. */
  const sent = new WeakMap<HttpRequest["headers"], Sent[]>();
  let known: Supply | undefined;

  function supply(): Supply {
    if (!known || known.api !== setting.api() || known.url !== setting.endpoint()?.url) known = supplyOf(setting);
    return known;
  }

  async function choice({ operation }: CredentialRequest = {}): Promise<Choice> {
    const { plain, withLogin } = await supply().offerFor(operation ?? ANY_OPERATION);
    const login = withLogin && (await fromLogin(setting));
    return login ? withLogin(login) : plain;
  }

  async function authorize(request: HttpRequest, need: CredentialRequest = {}): Promise<HttpRequest> {
    const endpoint = setting.endpoint();
    if (!endpoint || originOf(endpoint.url) !== originOf(request.url)) return request;
    hideGiven(setting, request, supply().slotsFor(need.operation ?? ANY_OPERATION));
    const { uses, complete } = await choice(need);
    if (setting.oauth?.required && !need.preview && !complete && !uses.length && !request.headers.authorization)
      throw (await advice()).noCredentials(setting, need.operation?.security);

    const carried: Sent[] = [];
    let authorized = request;
    for (const { slot, credential } of uses) {
      if (valuesIn(authorized, slot).length) continue;
      if (!need.preview) checkChannel(setting, endpoint);
      const value = need.preview ? REDACTED : await credential.value(need.watch);
      if (value === undefined) continue;
      authorized = fill(authorized, slot, value);
      carried.push({ credential, value, watch: need.watch });
    }
    if (carried.length) sent.set(authorized.headers, carried);
    return authorized;
  }

  return {
    setting,
    authorize,
    choice,
    async renew({ headers }) {
      for (const { credential, value, watch } of sent.get(headers) ?? [])
        if (((await credential.renew?.(value, watch)) ?? value) !== value) return true;
      return false;
    },
    async hint(rejected, need) {
      const carried = sent.get(rejected.headers)?.map(({ credential }) => credential) ?? [];
      return (await advice()).rejectedHint(setting, rejected, carried, need?.operation?.security);
    },
    async account() {
      const [given] = await supply().chain;
      // A client is known by its id even before the document has said where its tokens come from.
      const client = !given && !setting.endpoint()?.gateway && serviceClient(setting);
      if (client) return clientAccount(client);
      // A damaged file is reported by the request that needs it, and does not stop help or search.
      return (given ?? (await fromLogin(setting).catch(() => undefined)))?.account;
    },
    variables: async () => (await advice()).variablesFor(setting),
    canLogin: async () => (await advice()).canLogin(setting),
  };
}

/** A value that the user or a plugin has put in a credential's place is a secret too. */
function hideGiven({ secrets }: AuthContext, request: HttpRequest, slots: Slot[]): void {
  for (const slot of slots)
    for (const value of valuesIn(request, slot)) secrets.add(isAuthorization(slot) ? withoutScheme(value) : value);
}

/** Throws if a credential would cross the network in the clear to a URL that nobody typed. */
export function checkChannel({ variables }: AuthContext, { url, source }: Endpoint): void {
  if (source !== "document" || isSafeFor(url)) return;
  throw new ConfigError({
    subtype: "insecure_url",
    message: `The document names ${url}, and credentials are not sent over plain http to a URL that you did not type.`,
    hint: `Set ${variables.nameOf("BASE_URL")} to its https form, or to that very URL if you trust the network.`,
  });
}
