/** What a gateway remembers about tokens. One process uses its state folder and its memory, and replicas use Redis. */

import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { ConfigError } from "../../base/errors.ts";
import { isObject } from "../../base/json.ts";
import { fileSignature } from "../../catalog/source.ts";
import { stored } from "../../host/fs/stored.ts";
import type { Host } from "../../host/host.ts";
import { generateKey, type TokenClaims } from "./jwt.ts";

/** A record that the API gave a token some link as the next page of a list. */
export interface Voucher {
  command: string | null;
  /** The page before it needed approval, so this one does too. */
  needsApproval: boolean;
}

export interface GatewayState {
  /** Signs and verifies tokens. */
  key: string;
  isRevoked(token: Pick<TokenClaims, "id" | "issued">): Promise<boolean>;
  /** Every gateway that uses this state refuses the token by the time this resolves. */
  revoke(id: string, expires: number): Promise<void>;
  /** Counts a request. Resolves to the subject's count in this period, and the milliseconds that are left of it. */
  count(subject: string, period: number): Promise<[count: number, left: number]>;
  vouch(token: TokenClaims, target: string, voucher: Voucher): Promise<void>;
  findVoucher(token: TokenClaims, target: string): Promise<Voucher | undefined>;
  /** Rejects unless the state can be read. */
  check(): Promise<void>;
}

/** How long a gateway uses the revocations that it has read, before it looks at their file again. */
const REVOCATION_CACHE_MS = 25;

/** When each revoked token expires, by its id. */
type Revoked = Record<string, number>;

const withoutExpired = (revoked: Revoked = {}): Revoked =>
  Object.fromEntries(Object.entries(revoked).filter(([, until]) => until > Date.now()));

export async function openLocalState(host: Host, folder: string): Promise<GatewayState> {
  const keyFile = stored<{ key: string }>(
    join(folder, "key.json"),
    1,
    ({ key }) => typeof key === "string" && key.length >= 32,
  );
  const { key } = (await keyFile.read()) ?? (await keyFile.update((found) => found ?? { key: generateKey() }));
  const file = stored<{ revoked: Revoked }>(join(folder, "revoked.json"), 1, ({ revoked }) => isObject(revoked));
  const vouchers = new LRUCache<string, Voucher>({ maxSize: 4_000_000, sizeCalculation: (_, name) => name.length });
  let cached: { revoked: Revoked; signature: string; readAt: number } | undefined;

  /** A revocation that was read once is remembered even if its file is lost. */
  async function readRevoked(): Promise<Revoked> {
    const readAt = performance.now();
    const signature = `${fileSignature(file.path)},${fileSignature(keyFile.path)}`;
    if (cached?.signature === signature) {
      cached.readAt = readAt;
      return cached.revoked;
    }
    const listed = (await file.read())?.revoked;
    // Without the key in its file, `revoke` could no longer revoke this gateway's tokens.
    if ((await keyFile.read())?.key !== key) {
      const message = `The signing key in ${keyFile.path} is gone or has changed. Start the gateway again.`;
      throw new ConfigError({ subtype: "key_changed", message });
    }
    cached = { revoked: withoutExpired({ ...cached?.revoked, ...listed }), signature, readAt };
    return cached.revoked;
  }

  return {
    key,
    async isRevoked({ id }) {
      if (cached && performance.now() - cached.readAt < REVOCATION_CACHE_MS) return id in cached.revoked;
      return id in (await readRevoked());
    },
    async revoke(id, expires) {
      await file.update((before) => ({ revoked: { ...withoutExpired(before?.revoked), [id]: expires } }));
      await host.sleep(REVOCATION_CACHE_MS);
    },
    count: createRateCounter(),
    vouch: async ({ id }, target, voucher) => void vouchers.set(`${id} ${target}`, voucher),
    findVoucher: async ({ id }, target) => vouchers.get(`${id} ${target}`),
    check: async () => void (await readRevoked()),
  };
}

function createRateCounter(): GatewayState["count"] {
  // The map's order is the order in which the periods end.
  const periods = new Map<string, { count: number; ends: number }>();
  return async (subject, period) => {
    const now = Date.now();
    for (const [name, { ends }] of periods) {
      if (ends > now) break;
      periods.delete(name);
    }
    const current = periods.get(subject) ?? { count: 0, ends: now + period };
    current.count++;
    periods.set(subject, current);
    return [current.count, current.ends - now];
  };
}
