/** The stored tokens of an app, and their renewal by one caller at a time. */
import { join } from "node:path";
import { toError } from "../../base/errors.ts";
import { isObject, valueAt } from "../../base/json.ts";
import type { Secrets } from "../../base/secrets.ts";
import { stored } from "../../host/fs/stored.ts";
import { holdSignals } from "../../host/process/signals.ts";
import type { Parties } from "./settings.ts";

/** An access token, and what is needed to renew it. Times are as `Date.now()` gives them. */
export interface Grant {
  accessToken: string;
  refreshToken?: string;
  expiresAt?: number;
  renewAt?: number;
  /** The server and the client that renew and revoke it. Only an OAuth login has them. */
  parties?: Parties;
  /** Identifies the login, and stays the same through renewals. */
  account?: string;
}

export interface DeviceLogin {
  parties: Parties;
  expiresAt: number;
  deviceCode: string;
  /** The seconds to wait between two polls. */
  interval: number;
  /** When `--resume` last polled. */
  polledAt?: number;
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

/** Stands for the origin of an API whose base URL is not yet known. No request is ever sent to it. */
export const UNKNOWN_API = "https://unknown.invalid";

/** Where an app's tokens are kept. Processes that share a store share each renewal. */
export interface TokenStore {
  read(): Promise<Tokens | undefined>;
  /**
   * Reads, changes and writes under a lock that is released if its holder dies. `change` may wait for a token request,
   * and is called once. If it throws, or returns what it was given, nothing is written.
   */
  update(change: (tokens: Tokens | undefined) => Promise<Tokens>): Promise<Tokens>;
}

export type LoginFiles = Record<"config" | "credentials", string>;

export function loginFiles(state: string, namespace: string, profile?: string): LoginFiles {
  const name = `${namespace}${profile ? `@${profile}` : ""}.json`;
  return { config: join(state, "config", name), credentials: join(state, "credentials", name) };
}

const isGrant = (grant: unknown) => isObject(grant) && typeof grant.accessToken === "string";

export const fileTokenStore = (path: string): TokenStore =>
  stored<Tokens>(
    path,
    1,
    ({ grants, pending = {} }) => isObject(grants) && Object.values(grants).every(isGrant) && isObject(pending),
  );

/** How long a process reuses what it last read, so that a long-lived one sees a login or a logout made elsewhere. */
const CACHE_MS = 1000;
/** How long it waits after a failed renewal before it tries again, while the old token still works. */
const PAUSE_MS = 10_000;

/** Gets the grant that replaces this one, or `undefined` if there is no way to. */
export type Obtain = (old: Grant | undefined) => Promise<Grant | undefined>;

export interface Grants {
  find(key: string): Promise<Grant | undefined>;
  /** Finds the grant, and renews it first if that is due. */
  fresh(key: string, obtain: Obtain): Promise<Grant | undefined>;
  /** Renews the grant, unless another caller has already replaced the token that was rejected. */
  after(rejected: string, key: string, obtain: Obtain): Promise<Grant | undefined>;
  change(change: (tokens: Tokens) => Tokens | Promise<Tokens>): Promise<Tokens>;
}

const hasPassed = (time = Infinity) => time <= Date.now();
export const isExpired = (grant: Grant): boolean => hasPassed(grant.expiresAt);

/** The OAuth error code with which a server refused a request. */
export function readErrorCode(thrown: unknown): string | undefined {
  const code = valueAt(toError(thrown).body, ["error"]);
  return typeof code === "string" ? code : undefined;
}

/** A copy of the entries with `key` set to `value`, or without `key` if there is no value. */
export function withEntry<T>(entries: Record<string, T> = {}, key: string, value?: T): Record<string, T> {
  const { [key]: _, ...others } = entries;
  return value ? { ...others, [key]: value } : others;
}

/** Finds the login for an API. One that was made before any base URL was known goes to the first API that asks. */
export async function findLogin(grants: Grants, key: string): Promise<Grant | undefined> {
  const unboundKey = `${UNKNOWN_API} login`;
  const own = await grants.find(key);
  if (own || !(await grants.find(unboundKey))) return own;
  const changed = await grants.change((tokens) => {
    const login = tokens.grants[key] ?? tokens.grants[unboundKey];
    return { ...tokens, grants: withEntry(withEntry(tokens.grants, unboundKey), key, login) };
  });
  return changed.grants[key];
}

/** An outage, a rate limit or a wrong setting may pass. Only the server's own word ends a login. */
async function endsLogin(thrown: unknown): Promise<boolean> {
  const { interpretErrorCode } = await import("./providers.ts");
  return interpretErrorCode(readErrorCode(thrown)) === "grant_ended" && !toError(thrown).retryable;
}

export function createGrants(store: TokenStore, secrets: Secrets): Grants {
  const renewals = new Map<string, Promise<Grant | undefined>>();
  let cached: { tokens: Tokens | undefined; at: number } | undefined;
  let pausedUntil = 0;

  /** Caches what the store holds, and makes its secrets known. */
  function remember<T extends Tokens | undefined>(tokens: T): T {
    cached = { tokens, at: Date.now() };
    for (const { accessToken, refreshToken, parties } of Object.values(tokens?.grants ?? {}))
      for (const secret of [accessToken, refreshToken, parties?.client.secret]) secrets.add(secret);
    return tokens;
  }

  async function find(key: string): Promise<Grant | undefined> {
    const tokens = cached && Date.now() - cached.at < CACHE_MS ? cached.tokens : remember(await store.read());
    return tokens?.grants[key];
  }

  const change: Grants["change"] = async (alter) =>
    remember(await store.update(async (tokens) => alter(remember(tokens) ?? { grants: {} })));

  async function renewUnderLock(key: string, obtain: Obtain, rejected?: string): Promise<Grant | undefined> {
    let refusal: unknown;
    let releaseSignals = () => {};
    const { grants } = await change(async (tokens) => {
      const old = tokens.grants[key];
      if (old && old.accessToken !== rejected && !hasPassed(old.renewAt)) return tokens;
      // The server may replace a refresh token as it is used, and the login is lost unless the new one is saved.
      if (old?.refreshToken) releaseSignals = holdSignals();
      const grant = await obtain(old).catch(async (thrown) => {
        if (!(await endsLogin(thrown))) throw thrown;
        refusal = thrown;
        return undefined;
      });
      return grant || (old && refusal) ? { ...tokens, grants: withEntry(tokens.grants, key, grant) } : tokens;
    }).finally(() => releaseSignals());
    if (refusal) throw refusal;
    return grants[key];
  }

  /** Callers in one process that need the same renewal wait for one request. */
  function renew(key: string, obtain: Obtain, rejected?: string): Promise<Grant | undefined> {
    const id = `${key} ${rejected}`;
    const renewal = renewals.get(id) ?? renewUnderLock(key, obtain, rejected).finally(() => renewals.delete(id));
    renewals.set(id, renewal);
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
