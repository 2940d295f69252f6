/** The state that replicas share in Redis: the signing key, revocations, rate limits, links and the API's tokens. */
import { randomUUID } from "node:crypto";
import type { TokenStore, Tokens } from "../../auth/oauth/store.ts";
import { ConfigError } from "../../base/errors.ts";
import type { Host } from "../../host/host.ts";
import { type Redis, readServerInfo } from "../redis.ts";
import type { GatewayState } from "./state.ts";

const LOCK_MS = 5000;
const LOCK_WAIT_MS = 60_000;

/** A revocation is kept this long after its token expires, for a replica whose clock is behind. */
const CLOCK_MARGIN_MS = 3_600_000;

/** Redis reports its uptime in whole seconds, from a clock that it caches. */
const UPTIME_MARGIN_S = 2;

/**
 * Returns the signing key, which the first client provides. If Redis may have lost revocations, it also moves `lost`,
 * the time before which every token counts as revoked. That is so when the key is gone, and when Redis has restarted
 * without an append-only file, because a snapshot lacks the latest writes.
 */
const CHECK_SERVER = `
local key, now, run, hasLog, started, wasShared = unpack(ARGV)
local isEmpty = redis.call("SET", KEYS[1], key, "NX")
local before = redis.call("HMGET", KEYS[3], "run", "log")
local lost = 0
if isEmpty then
  if wasShared == "true" then lost = now end
elseif not before[1] then
  if hasLog ~= "1" then lost = started end
elseif before[1] ~= run and not (hasLog == "1" and before[2] == "1") then
  lost = now
end
if tonumber(lost) > tonumber(redis.call("GET", KEYS[2]) or 0) then redis.call("SET", KEYS[2], lost) end
if before[1] ~= run or before[2] ~= hasLog then redis.call("HSET", KEYS[3], "run", run, "log", hasLog) end
return redis.call("GET", KEYS[1])`;

/** Returns 1 for a revoked token, and -1 if Redis now has another signing key. It also notices an emptied Redis. */
const IS_REVOKED = `
if redis.call("SET", KEYS[1], ARGV[1], "NX") then redis.call("SET", KEYS[2], ARGV[2]) end
if redis.call("GET", KEYS[1]) ~= ARGV[1] then return -1 end
if tonumber(ARGV[3]) < tonumber(redis.call("GET", KEYS[2]) or 0) then return 1 end
return redis.call("EXISTS", KEYS[3])`;

const COUNT = `
local count = redis.call("INCR", KEYS[1])
if count == 1 then redis.call("PEXPIRE", KEYS[1], ARGV[1]) end
return { count, redis.call("PTTL", KEYS[1]) }`;

/** Sets a lock's time to live, if it is still the caller's. Zero releases it. */
const HOLD = `if redis.call("GET", KEYS[1]) == ARGV[1] then redis.call("PEXPIRE", KEYS[1], ARGV[2]) end`;

/** Runs `CHECK_SERVER`. `wasShared` says that a Redis has had this key before. */
async function checkServer(redis: Redis, key: string, wasShared: boolean): Promise<string> {
  const { run_id: run, aof_enabled: hasLog = "0", uptime_in_seconds: uptime = 0 } = await readServerInfo(redis);
  if (!run) {
    const message = `Redis at ${redis.address} does not report a run_id, so its restarts cannot be noticed.`;
    throw new ConfigError({ subtype: "redis_unavailable", message });
  }
  const now = Date.now();
  const started = now - (Number(uptime) + UPTIME_MARGIN_S) * 1000;
  const keys = ["key", "lost", "server"].map(redis.key);
  return redis.send("EVAL", CHECK_SERVER, 3, ...keys, key, now, run, hasLog, started, `${wasShared}`);
}

/** A revocation in this machine's own file holds too. `wasShared` says that a Redis has had the local key before. */
export async function openSharedState(redis: Redis, local: GatewayState, wasShared: boolean): Promise<GatewayState> {
  const { send } = redis;
  const key = await checkServer(redis, local.key, wasShared);
  let isChecked = true;
  redis.onReconnect(() => {
    isChecked = false;
  });

  const keyChanged = () =>
    new ConfigError({
      subtype: "key_changed",
      message: `Redis at ${redis.address} now has another signing key. Start the gateway again.`,
    });

  async function recheck(): Promise<void> {
    if ((await checkServer(redis, key, true)) !== key) throw keyChanged();
    isChecked = true;
  }

  return {
    key,
    async isRevoked(token) {
      if (!isChecked) await recheck();
      const keys = ["key", "lost", `revoked:${token.id}`].map(redis.key);
      const answer = await send<number>("EVAL", IS_REVOKED, 3, ...keys, key, Date.now(), token.issued);
      if (answer < 0) throw keyChanged();
      return answer > 0 || local.isRevoked(token);
    },
    async revoke(id, expires) {
      await send("SET", redis.key(`revoked:${id}`), 1, "PX", Math.max(expires - Date.now(), 0) + CLOCK_MARGIN_MS);
      // A gateway that runs on this machine without Redis accepts the same tokens.
      if (key === local.key) await local.revoke(id, expires);
    },
    count: (subject, period) => send("EVAL", COUNT, 1, redis.key(`rate:${subject}`), period),
    vouch: ({ id, expires }, target, voucher) =>
      send("SET", redis.key(`next:${id} ${target}`), JSON.stringify(voucher), "PX", Math.max(expires - Date.now(), 1)),
    async findVoucher({ id }, target) {
      const text = await send<string | null>("GET", redis.key(`next:${id} ${target}`));
      return text ? JSON.parse(text) : undefined;
    },
    check: () => recheck().then(local.check),
  };
}

interface SharedTokens extends Tokens {
  /** The logins that were copied from some replica's file. The copy in the file goes stale at the first renewal. */
  adopted: string[];
}

/** Keeps the API's OAuth tokens in Redis, so that one replica renews them for all. */
export function createSharedTokenStore(redis: Redis, host: Host, name: string, file: TokenStore): TokenStore {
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
  // If this fails, the lock expires by itself.
  const hold = (milliseconds: number) => send("EVAL", HOLD, 1, key, holder, milliseconds).catch(() => {});
  const renewing = setInterval(hold, LOCK_MS / 3, LOCK_MS);
  try {
    return await work();
  } finally {
    clearInterval(renewing);
    await hold(0);
  }
}
