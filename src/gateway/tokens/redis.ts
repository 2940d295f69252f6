/** The state that replicas share. Whatever Redis does not answer in time is a failure, and never a guess. */
import { randomUUID } from "node:crypto";
import { createClient } from "redis";
import type { TokenStore, Tokens } from "../../auth/oauth/store.ts";
import { ConfigError, messageOf } from "../../base/errors.ts";
import type { Host } from "../../host/host.ts";
import type { GatewayState } from "./state.ts";

const ANSWER_MS = 2000;
const LOCK_MS = 5000;
const LOCK_WAIT_MS = 60_000;

/** A Redis that has lost the signing key has lost the revocations too, so every earlier token counts as revoked. */
const IS_REVOKED = `
if redis.call("SET", KEYS[1], ARGV[1], "NX") then redis.call("SET", KEYS[2], ARGV[2]) end
if tonumber(ARGV[3]) < tonumber(redis.call("GET", KEYS[2]) or 0) then return 1 end
return redis.call("EXISTS", KEYS[3])`;

const COUNT = `
local count = redis.call("INCR", KEYS[1])
if count == 1 then redis.call("PEXPIRE", KEYS[1], ARGV[1]) end
return { count, redis.call("PTTL", KEYS[1]) }`;

/** Sets a lock's time to live, if it is still the caller's. Zero releases it. */
const HOLD = `if redis.call("GET", KEYS[1]) == ARGV[1] then redis.call("PEXPIRE", KEYS[1], ARGV[2]) end`;

export interface Redis {
  /** An app's key. The braces keep them all on one node of a cluster, and the number is the format's version. */
  key(name: string): string;
  send<Reply>(...command: (string | number)[]): Promise<Reply>;
  close(): void;
}

export async function connectRedis(url: string, app: string): Promise<Redis> {
  if (!/^rediss?:\/\//.test(url) || !URL.canParse(url))
    throw new ConfigError({ subtype: "invalid_redis_url", message: "Redis needs a redis:// or rediss:// URL." });
  let hasConnected = false;
  const client = createClient({
    url,
    disableOfflineQueue: true,
    commandsQueueMaxLength: 10_000,
    socket: { reconnectStrategy: (_, cause) => (hasConnected ? 200 : cause) },
  });
  client.on("error", () => {}); // Each command that meets the fault reports it.
  const close = () => void (client.isOpen && client.destroy());

  const inTime = <T>(answer: Promise<T>) =>
    new Promise<T>((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`no answer in ${ANSWER_MS / 1000} s`)), ANSWER_MS);
      answer.then(resolve, reject).finally(() => clearTimeout(timer));
    }).catch((error) => {
      if (!hasConnected) close();
      const message = `Redis at ${new URL(url).host} cannot be used: ${messageOf(error)}.`;
      throw new ConfigError({ subtype: "redis_unavailable", message, retryable: true });
    });

  await inTime(client.connect().then(() => client.ping()));
  hasConnected = true;
  return {
    key: (name) => `reins:1:{${app}}:${name}`,
    send: (...command) => inTime(client.sendCommand(command.map(String))),
    close,
  };
}

/** The first to use a Redis gives it the signing key. A revocation in this machine's own file holds as well. */
export async function sharedState({ key: named, send }: Redis, local: GatewayState): Promise<GatewayState> {
  await send("SET", named("key"), local.key, "NX");
  const key = await send<string>("GET", named("key"));
  return {
    key,
    async isRevoked(grant) {
      const keys = ["key", "lost", `revoked:${grant.id}`].map(named);
      return !!(await send("EVAL", IS_REVOKED, 3, ...keys, key, Date.now(), grant.issued)) || local.isRevoked(grant);
    },
    // It is kept for an hour longer, for a replica whose clock is behind.
    revoke: (id, expires) =>
      send("SET", named(`revoked:${id}`), 1, "PX", Math.max(expires - Date.now(), 0) + 3_600_000),
    count: (subject, period) => send("EVAL", COUNT, 1, named(`rate:${subject}`), period),
    vouch: ({ id, expires }, target, command) =>
      send("SET", named(`link:${id} ${target}`), command, "PX", Math.max(expires - Date.now(), 1)),
    findVoucher: async ({ id }, target) =>
      (await send<string | null>("GET", named(`link:${id} ${target}`))) ?? undefined,
    check: () => send("PING").then(local.check),
  };
}

interface SharedTokens extends Tokens {
  /** The logins that were taken from some replica's file. A file's copy of one goes stale at its first renewal. */
  adopted: string[];
}

/** The API's tokens, so that one replica renews them for all. */
export function sharedTokens(redis: Redis, host: Host, name: string, file: TokenStore): TokenStore {
  const key = redis.key(`tokens:${name}`);

  async function read(): Promise<SharedTokens> {
    const text = await redis.send<string | null>("GET", key);
    const shared: SharedTokens = text ? JSON.parse(text) : { grants: {}, adopted: [] };
    for (const [entry, grant] of Object.entries((await file.read())?.grants ?? {})) {
      if (!grant.account || shared.adopted.includes(grant.account)) continue;
      shared.grants[entry] = grant;
      shared.adopted.push(grant.account);
    }
    return shared;
  }

  const update: TokenStore["update"] = (change) =>
    withRedisLock(redis, host, `${key}:lock`, async () => {
      const before = await read();
      const after = await change(before);
      if (after !== before) await redis.send("SET", key, JSON.stringify({ ...after, adopted: before.adopted }));
      return after;
    });
  return { read, update };
}

async function withRedisLock<T>({ send }: Redis, host: Host, key: string, work: () => Promise<T>): Promise<T> {
  const holder = randomUUID();
  for (const giveUpAt = Date.now() + LOCK_WAIT_MS; !(await send("SET", key, holder, "NX", "PX", LOCK_MS)); ) {
    if (Date.now() > giveUpAt) throw new ConfigError({ subtype: "locked", message: `Another replica holds ${key}.` });
    await host.sleep(50);
  }
  // If this fails the lock lapses by itself.
  const hold = (milliseconds: number) => send("EVAL", HOLD, 1, key, holder, milliseconds).catch(() => {});
  const renewing = setInterval(hold, LOCK_MS / 3, LOCK_MS);
  try {
    return await work();
  } finally {
    clearInterval(renewing);
    await hold(0);
  }
}
