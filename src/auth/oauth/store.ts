import { join } from "node:path";
import { toError } from "../../base/errors.ts";
import { isObject, valueAt } from "../../base/json.ts";
import type { Secrets } from "../../base/secrets.ts";
import { stored } from "../../host/fs/stored.ts";
import { holdSignals } from "../../host/process/signals.ts";
import type { Parties } from "./settings.ts";

/** An access token, and what keeps it alive. Times are as `Date.now()` gives them. */
export interface Grant {
  accessToken: string;
  refreshToken?: string;
  expiresAt?: number;
  renewAt?: number;
  /** Who renews and revokes it. Only an OAuth login has them. */
  parties?: Parties;
  /** Tells one login from another, and outlasts renewals. */
  account?: string;
}

export interface DeviceLogin {
  parties: Parties;
  expiresAt: number;
  deviceCode: string;
  /** Seconds between two questions to the server. */
  interval: number;
}

export interface CodeLogin {
  parties: Parties;
  expiresAt: number;
  verifier: string;
  state: string;
  redirectUri: string;
}

/** A login that waits for a person's approval. */
export type PendingLogin = DeviceLogin | CodeLogin;

/** Plain JSON. Every key starts with the origin of the API that the entry is for. */
export interface Tokens {
  grants: Record<string, Grant>;
  pending?: Record<string, PendingLogin>;
}

/** Where an app's tokens are kept. All who share one share each renewal. */
export interface TokenStore {
  read(): Promise<Tokens | undefined>;
  /**
   * Reads, changes and writes under a lock that survives the death of its holder. `change` may wait for a token
   * request, and is called once. If it throws, or returns what it was given, nothing is written.
   */
  update(change: (tokens: Tokens | undefined) => Promise<Tokens>): Promise<Tokens>;
}

const isGrant = (grant: unknown) => isObject(grant) && typeof grant.accessToken === "string";

export type LoginFiles = Record<"config" | "credentials", string>;

export function loginFiles(state: string, namespace: string, profile?: string): LoginFiles {
  const name = `${namespace}${profile ? `@${profile}` : ""}.json`;
  return { config: join(state, "config", name), credentials: join(state, "credentials", name) };
}

export const fileTokenStore = (path: string): TokenStore =>
  stored<Tokens>(
    path,
    1,
    ({ grants, pending = {} }) => isObject(grants) && Object.values(grants).every(isGrant) && isObject(pending),
  );

/** How long a process trusts what it last read, so that a long-lived one sees a login or a logout made elsewhere. */
const TRUSTED_MS = 1000;
/** How long it leaves a token endpoint alone after a failure, while the old token still works. */
const PAUSE_MS = 10_000;

/** Gets the grant that follows this one, or `undefined` if there is no way to. */
export type Obtain = (old: Grant | undefined) => Promise<Grant | undefined>;

/** The grants of a store, and their renewal by one caller at a time. */
export interface Grants {
  find(key: string): Promise<Grant | undefined>;
  /** The grant, renewed first if that is due. */
  fresh(key: string, obtain: Obtain): Promise<Grant | undefined>;
  /** The grant, renewed unless someone else has already replaced the token that was rejected. */
  after(rejected: string, key: string, obtain: Obtain): Promise<Grant | undefined>;
  change(change: (tokens: Tokens) => Tokens | Promise<Tokens>): Promise<Tokens>;
}

const hasPassed = (time = Infinity) => time <= Date.now();
export const isExpired = (grant: Grant): boolean => hasPassed(grant.expiresAt);

/** The OAuth error code with which a server refused a request. */
export const refusalOf = (thrown: unknown): unknown => valueAt(toError(thrown).body, ["error"]);

/** The entries with one set, or with `undefined` removed. */
export function withEntry<T>(entries: Record<string, T> = {}, key: string, value?: T): Record<string, T> {
  const { [key]: _, ...others } = entries;
  return value ? { ...others, [key]: value } : others;
}

export function createGrants(store: TokenStore, secrets: Secrets): Grants {
  const renewals = new Map<string, Promise<Grant | undefined>>();
  let seen: { tokens: Tokens | undefined; at: number } | undefined;
  let pausedUntil = 0;

  function see<T extends Tokens | undefined>(tokens: T): T {
    seen = { tokens, at: Date.now() };
    for (const { accessToken, refreshToken, parties } of Object.values(tokens?.grants ?? {}))
      for (const secret of [accessToken, refreshToken, parties?.client.secret]) secrets.add(secret);
    return tokens;
  }

  const find: Grants["find"] = async (key) =>
    (seen && Date.now() - seen.at < TRUSTED_MS ? seen.tokens : see(await store.read()))?.grants[key];

  const change: Grants["change"] = async (alter) =>
    see(await store.update(async (tokens) => alter(see(tokens) ?? { grants: {} })));

  async function renewLocked(key: string, obtain: Obtain, rejected?: string): Promise<Grant | undefined> {
    let refusal: unknown;
    let release = () => {};
    const { grants } = await change(async (tokens) => {
      const old = tokens.grants[key];
      if (old && old.accessToken !== rejected && !hasPassed(old.renewAt)) return tokens;
      // The server may replace a refresh token as it is used, and the login is lost unless the new one is saved.
      if (old?.refreshToken) release = holdSignals();
      const grant = await obtain(old).catch((thrown) => {
        // An outage, a rate limit or a wrong setting may pass. Only this answer says that the login is over.
        if (refusalOf(thrown) !== "invalid_grant" || toError(thrown).retryable) throw thrown;
        refusal = thrown;
        return undefined;
      });
      return grant || (old && refusal) ? { ...tokens, grants: withEntry(tokens.grants, key, grant) } : tokens;
    }).finally(() => release());
    if (refusal) throw refusal;
    return grants[key];
  }

  function renew(key: string, obtain: Obtain, rejected?: string): Promise<Grant | undefined> {
    const flight = `${key} ${rejected}`;
    const renewal = renewals.get(flight) ?? renewLocked(key, obtain, rejected).finally(() => renewals.delete(flight));
    renewals.set(flight, renewal);
    return renewal;
  }

  return {
    find,
    change,
    after: (rejected, key, obtain) => renew(key, obtain, rejected),
    async fresh(key, obtain) {
      const grant = await find(key);
      if (grant && !hasPassed(grant.renewAt)) return grant;
      if (!grant || isExpired(grant)) return renew(key, obtain);
      if (!hasPassed(pausedUntil)) return grant;
      return renew(key, obtain).catch(() => {
        pausedUntil = Date.now() + PAUSE_MS;
        return grant;
      });
    },
  };
}
