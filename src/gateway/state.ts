/** What a gateway remembers. One process keeps it in its state folder and its memory; replicas share it in Redis. */
import { join } from "node:path";
import { markOf } from "../catalog/source.ts";
import type { Host } from "../host/host.ts";
import { stored } from "../host/stored.ts";
import { isObject } from "../model/json.ts";
import { recent } from "./recent.ts";
import { type Grant, newKey } from "./tokens.ts";

export interface State {
  /** Signs and checks tokens. */
  key: string;
  isRevoked(grant: Grant): boolean | Promise<boolean>;
  /** Every gateway on this state refuses the token by the time this resolves. */
  revoke(id: string, expires: number): Promise<void>;
  /** Counts a request. Resolves to the subject's count in this period, and the milliseconds that are left of it. */
  count(subject: string, period: number): Promise<[count: number, left: number]>;
  /** Notes that the API gave a token this target as the next page of a command's list. */
  vouch(grant: Grant, target: string, command: string): Promise<void>;
  voucher(grant: Grant, target: string): Promise<string | undefined>;
  /** Rejects unless the state can be read. */
  check(): Promise<void>;
}

/** How long a gateway trusts what it last read of the revocations. */
const TRUST_MS = 25;

export const gatewayState = (appState: string): string => join(appState, "gateway");

export async function localState(host: Host, appState: string): Promise<State> {
  const folder = gatewayState(appState);
  const keys = stored<{ key: string }>(
    join(folder, "key.json"),
    1,
    ({ key }) => typeof key === "string" && key.length >= 32,
  );
  const { key } = (await keys.read()) ?? (await keys.update((found) => found ?? { key: newKey() }));
  const file = stored<{ revoked: Record<string, number> }>(join(folder, "revoked.json"), 1, ({ revoked }) =>
    isObject(revoked),
  );
  const periods = new Map<string, { count: number; ends: number }>();
  const vouched = recent<string>(4_000_000);
  let known: { revoked: object; mark: string; at: number } | undefined;

  async function readRevoked(): Promise<object> {
    const [at, mark] = [performance.now(), markOf(file.path)];
    const revoked = known?.mark === mark ? known.revoked : ((await file.read())?.revoked ?? {});
    known = { revoked, mark, at };
    return revoked;
  }

  return {
    key,
    isRevoked: ({ id }) =>
      known && performance.now() - known.at < TRUST_MS ? id in known.revoked : readRevoked().then((ids) => id in ids),
    async revoke(id, expires) {
      await file.update((before) => {
        const live = Object.entries(before?.revoked ?? {}).filter(([, until]) => until > Date.now());
        return { revoked: { ...Object.fromEntries(live), [id]: expires } };
      });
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
    vouch: async ({ id }, target, command) => void vouched.keep(`${id} ${target}`, command),
    voucher: async ({ id }, target) => vouched.get(`${id} ${target}`),
    check: async () => void (await readRevoked()),
  };
}
