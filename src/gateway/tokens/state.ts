/** What a gateway remembers. One process keeps it in its state folder and its memory; replicas share it in Redis. */

import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { ConfigError } from "../../base/errors.ts";
import { isObject } from "../../base/json.ts";
import { fileSignature } from "../../catalog/source.ts";
import { stored } from "../../host/fs/stored.ts";
import type { Host } from "../../host/host.ts";
import { newKey, type TokenClaims } from "./jwt.ts";

export interface GatewayState {
  /** Signs and checks tokens. */
  key: string;
  isRevoked(grant: TokenClaims): boolean | Promise<boolean>;
  /** Every gateway on this state refuses the token by the time this resolves. */
  revoke(id: string, expires: number): Promise<void>;
  /** Counts a request. Resolves to the subject's count in this period, and the milliseconds that are left of it. */
  count(subject: string, period: number): Promise<[count: number, left: number]>;
  /** Notes that the API gave a token this target as the next page of a command's list. */
  vouch(grant: TokenClaims, target: string, command: string): Promise<void>;
  findVoucher(grant: TokenClaims, target: string): Promise<string | undefined>;
  /** Rejects unless the state can be read. */
  check(): Promise<void>;
}

/** How long a gateway trusts what it last read of the revocations. */
const TRUST_MS = 25;

/** When each revoked token expires, by its id. */
type Revoked = Record<string, number>;

const unexpired = (revoked: Revoked = {}): Revoked =>
  Object.fromEntries(Object.entries(revoked).filter(([, until]) => until > Date.now()));

export const gatewayFolderIn = (appState: string): string => join(appState, "gateway");

export async function localState(host: Host, appState: string): Promise<GatewayState> {
  const folder = gatewayFolderIn(appState);
  const keys = stored<{ key: string }>(
    join(folder, "key.json"),
    1,
    ({ key }) => typeof key === "string" && key.length >= 32,
  );
  const { key } = (await keys.read()) ?? (await keys.update((found) => found ?? { key: newKey() }));
  const file = stored<{ revoked: Revoked }>(join(folder, "revoked.json"), 1, ({ revoked }) => isObject(revoked));
  const periods = new Map<string, { count: number; ends: number }>();
  const vouched = new LRUCache<string, string>({ maxSize: 4_000_000, sizeCalculation: (_, key) => key.length });
  let known: { revoked: Revoked; mark: string; at: number } | undefined;

  /** A revocation outlives its file here, and a state that has lost its key can no longer be told of new ones. */
  async function readRevoked(): Promise<Revoked> {
    const [at, mark] = [performance.now(), `${fileSignature(file.path)},${fileSignature(keys.path)}`];
    if (known?.mark === mark) return Object.assign(known, { at }).revoked;
    const listed = (await file.read())?.revoked;
    if ((await keys.read())?.key !== key) {
      const message = `The signing key in ${keys.path} is gone or has changed. Start the gateway again.`;
      throw new ConfigError({ subtype: "key_changed", message });
    }
    known = { revoked: unexpired({ ...known?.revoked, ...listed }), mark, at };
    return known.revoked;
  }

  return {
    key,
    isRevoked: ({ id }) =>
      known && performance.now() - known.at < TRUST_MS ? id in known.revoked : readRevoked().then((ids) => id in ids),
    async revoke(id, expires) {
      await file.update((before) => ({ revoked: { ...unexpired(before?.revoked), [id]: expires } }));
      await host.sleep(TRUST_MS);
    },
    async count(subject, period) {
      const now = Date.now();
      // They are in the order in which they end.
      for (const [name, { ends }] of periods) {
        if (ends > now) break;
        periods.delete(name);
      }
      const current = periods.get(subject) ?? { count: 0, ends: now + period };
      periods.set(subject, current);
      return [++current.count, current.ends - now];
    },
    vouch: async ({ id }, target, command) => void vouched.set(`${id} ${target}`, command),
    findVoucher: async ({ id }, target) => vouched.get(`${id} ${target}`),
    check: async () => void (await readRevoked()),
  };
}
