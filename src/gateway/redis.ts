/** The connection to the Redis that replicas share. A command that is not answered in time fails. */
import { createClient } from "redis";
import { ConfigError, messageOf } from "../base/errors.ts";

const ANSWER_MS = 2000;

export interface Redis {
  /** The server's host and port, for messages. The URL itself may hold a password. */
  address: string;
  /** Names one of the app's keys. The braces keep them on one node of a cluster, and 1 is the format's version. */
  key(name: string): string;
  send<Reply>(...command: (string | number)[]): Promise<Reply>;
  /** Calls `listener` after each reconnection, before any command is sent on the new connection. */
  onReconnect(listener: () => void): void;
  close(): void;
}

export async function connectRedis(url: string, app: string): Promise<Redis> {
  if (!/^rediss?:\/\//.test(url) || !URL.canParse(url))
    throw new ConfigError({ subtype: "invalid_redis_url", message: "Redis needs a redis:// or rediss:// URL." });
  const address = new URL(url).host;
  let hasConnected = false;
  const client = createClient({
    url,
    disableOfflineQueue: true,
    commandsQueueMaxLength: 10_000,
    socket: { reconnectStrategy: (_, cause) => (hasConnected ? 200 : cause) },
  });
  client.on("error", () => {}); // Each command that meets the fault reports it.
  const close = () => void (client.isOpen && client.destroy());

  const withTimeout = <T>(answer: Promise<T>) =>
    new Promise<T>((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`no answer in ${ANSWER_MS / 1000} s`)), ANSWER_MS);
      answer.then(resolve, reject).finally(() => clearTimeout(timer));
    }).catch((cause) => {
      if (!hasConnected) close();
      const message = `Redis at ${address} cannot be used: ${messageOf(cause)}.`;
      // HELLO, with which the client opens a connection, came with Redis 6.
      const hint = /unknown command .hello/i.test(message) ? "The gateway needs Redis 6.0 or later." : undefined;
      throw new ConfigError({ subtype: "redis_unavailable", message, hint, retryable: !hint, cause });
    });

  await withTimeout(client.connect().then(() => client.ping()));
  hasConnected = true;
  return {
    address,
    key: (name) => `reins:1:{${app}}:${name}`,
    send: (...command) => withTimeout(client.sendCommand(command.map(String))),
    onReconnect: (listener) => void client.on("ready", listener),
    close,
  };
}

/** The fields of `INFO`, such as `run_id`. */
export async function readServerInfo({ send }: Redis): Promise<Record<string, string | undefined>> {
  const lines = `${await send("INFO")}`.matchAll(/^(\w+):(.*)$/gm);
  return Object.fromEntries([...lines].map(([, name, value]) => [name, value]));
}

/** Returns a warning for each setting with which this Redis may lose data. */
export async function checkPersistence(redis: Redis): Promise<string[]> {
  const info = await readServerInfo(redis);
  // Hosted services often disable CONFIG.
  const config = await redis.send<{ appendfsync?: string }>("CONFIG", "GET", "appendfsync").catch(() => undefined);
  const warnings: string[] = [];
  if (info.aof_enabled !== "1")
    warnings.push('runs without "appendonly yes", so each restart of it will void every token and approval');
  else if (config?.appendfsync !== "always")
    warnings.push('may lose its last revocations and approvals if its machine crashes. Set "appendfsync always"');
  if (info.maxmemory !== "0" && info.maxmemory_policy !== "noeviction")
    warnings.push('may evict a revocation when it is full. Set "maxmemory-policy noeviction"');
  return warnings.map((warning) => `Redis at ${redis.address} ${warning}.`);
}
