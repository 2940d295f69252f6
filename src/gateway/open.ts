import { openSession } from "../app/session.ts";
import type { App, Session } from "../app/types.ts";
import type { Host } from "../host/host.ts";
import { type GatewayState, localState } from "./tokens/state.ts";

export interface OpenGateway {
  session: Session;
  state: GatewayState;
}

/** Runs `work` with an app's session and its gateway's state, which is in Redis if a flag or a variable names one. */
export async function withGateway<T>(
  app: App,
  host: Host,
  flag: string | undefined,
  work: (opened: OpenGateway) => Promise<T>,
): Promise<T> {
  const session = await openSession(app, host);
  const local = await localState(host, session.folders.state);
  // A folder that was cloned from someone else may not choose where keys and tokens are kept.
  const url =
    flag ??
    session.variables.layers
      .find(({ source, get }) => source !== "./.env" && get("GATEWAY_REDIS"))
      ?.get("GATEWAY_REDIS");
  if (url === undefined) return work({ session, state: local });

  const { connectRedis, sharedState, sharedTokens } = await import("./tokens/redis.ts");
  const redis = await connectRedis(url, app.name);
  try {
    return await work({
      session: await openSession(app, host, undefined, {
        tokenStore: (file) => sharedTokens(redis, host, session.profile?.name ?? "", file),
      }),
      state: await sharedState(redis, local),
    });
  } finally {
    redis.close();
  }
}
