import { join } from "node:path";
import { isObject } from "../../base/json.ts";
import { stored } from "../../host/fs/stored.ts";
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
