/** The client's side: an app that is known only by a gateway's address. */
import { join } from "node:path";
import { download, gatewayFolder } from "../app/document.ts";
import { openSession } from "../app/session.ts";
import type { App } from "../app/types.ts";
import { isObject } from "../base/json.ts";
import { joinUrl } from "../base/url.ts";
import { statOf } from "../host/fs/files.ts";
import { stored } from "../host/fs/stored.ts";
import type { Host } from "../host/host.ts";
import { GATEWAY_PATHS } from "../http/gateway.ts";
import { readJson } from "../http/reply.ts";

const HOUR = 3_600_000;

/** The settings that affect a command line and are not part of the document. */
type Served = Pick<App, "context" | "objectQuery" | "success">;

const isServed = (value: unknown): value is Served => isObject(value) && Array.isArray(value.context);

/** Adds the gateway's settings to the app. If they cannot be fetched, the command that follows reports why. */
export async function withServedSettings(app: App, host: Host): Promise<App> {
  const served = await servedSettings(app, host).catch(() => undefined);
  if (!served) return app;
  const { objectQuery, success } = served;
  return { ...app, context: [...new Set([...app.context, ...served.context])], objectQuery, success };
}

async function servedSettings(app: App, host: Host): Promise<Served | undefined> {
  const session = await openSession(app, host);
  const { url, gateway } = await session.endpoint();
  if (!gateway) return undefined;
  const file = stored<Served>(join(gatewayFolder(session.folders.cache, url), "app.json"), 1, isServed);
  if (Date.now() - (statOf(file.path)?.mtimeMs ?? 0) < HOUR) return file.read();
  const fresh = await download(session, joinUrl(url, GATEWAY_PATHS.settings), {}, false).then(
    readJson,
    () => undefined,
  );
  if (!isServed(fresh)) return file.read();
  const served = { context: fresh.context, objectQuery: fresh.objectQuery, success: fresh.success };
  await file.write(served).catch(() => {}); // It is a cache.
  return served;
}
