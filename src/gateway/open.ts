/** Opens what every gateway command needs: the app's session, and the state on this machine or in Redis. */
import { join } from "node:path";
import { openSession } from "../app/session.ts";
import type { App, Session } from "../app/types.ts";
import { stored } from "../host/fs/stored.ts";
import type { Host } from "../host/host.ts";
import { type ApprovalStore, createFileApprovals, createRedisApprovals } from "./approvals/store.ts";
import { type GatewayState, openLocalState } from "./tokens/state.ts";

/** The record that this machine has used a Redis. Without it, a command with no `--redis` could not know of replicas. */
interface RedisUse {
  address: string;
  /** Redis has this machine's signing key, so replicas accept the tokens that are signed here. */
  sharesKey: boolean;
}

export interface OpenGateway {
  session: Session;
  /** The folder for the gateway's files. */
  folder: string;
  state: GatewayState;
  approvals: ApprovalStore;
  /** Present if this machine has used a Redis, and this command was not given one. */
  skippedRedis?: RedisUse & { file: string };
  /** Returns warnings about ways in which the state could be lost. */
  checkPersistence(): Promise<string[]>;
}

/** Runs `work` with an app's gateway. Its state is in Redis if `redisFlag` or a variable names one. */
export async function withGateway<T>(
  app: App,
  host: Host,
  redisFlag: string | undefined,
  work: (gateway: OpenGateway) => Promise<T>,
): Promise<T> {
  const session = await openSession(app, host);
  const folder = join(session.folders.state, "gateway");
  const local = await openLocalState(host, folder);
  const useFile = stored<RedisUse>(join(folder, "redis.json"), 1, ({ address }) => typeof address === "string");
  const used = await useFile.read();
  const url = redisFlag ?? session.variables.findTrusted("GATEWAY_REDIS");
  if (url === undefined) {
    const approvals = createFileApprovals(join(folder, "approvals"));
    const skippedRedis = used && { ...used, file: useFile.path };
    return work({ session, folder, state: local, approvals, skippedRedis, checkPersistence: async () => [] });
  }

  const { checkPersistence, connectRedis } = await import("./redis.ts");
  const { createSharedTokenStore, openSharedState } = await import("./tokens/redis.ts");
  const redis = await connectRedis(url, app.name);
  try {
    const wasShared = used?.sharesKey ?? false;
    const state = await openSharedState(redis, local, wasShared);
    const sharesKey = wasShared || state.key === local.key;
    if (used?.address !== redis.address || sharesKey !== wasShared)
      await useFile.write({ address: redis.address, sharesKey });
    return await work({
      session: await openSession(app, host, undefined, {
        tokenStore: (file) => createSharedTokenStore(redis, host, session.profile?.name ?? "", file),
      }),
      folder,
      state,
      approvals: createRedisApprovals(redis),
      checkPersistence: () => checkPersistence(redis),
    });
  } finally {
    redis.close();
  }
}
