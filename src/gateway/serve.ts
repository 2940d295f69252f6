import { join, resolve } from "node:path";
import type { Session } from "../app/types.ts";
import { ConfigError, messageOf } from "../base/errors.ts";
import { fileFault, readBytes } from "../host/fs/files.ts";
import { stopRequested } from "../host/process/signals.ts";
import { badFlag } from "../input/problems.ts";
import { openAudit, writeAuditLine } from "./audit.ts";
import { listen, type ServerOptions } from "./http/server.ts";
import type { OpenGateway } from "./open.ts";
import { createGateway } from "./pipeline.ts";
import { parseSettings, type ServeFlags } from "./settings.ts";
import { gatewayFolderIn } from "./tokens/state.ts";

const TEND_MS = 1000;
const QUIET_MS = 10_000;

interface FileFlags {
  audit?: string;
  "tls-cert"?: string;
  "tls-key"?: string;
}

/** Serves until the process is asked to stop, and resolves to its exit code. */
export async function serveGateway(opened: OpenGateway, flags: ServeFlags & FileFlags): Promise<number> {
  const { session, state } = opened;
  const { app, host, folders, variables } = session;
  const [settings, tls] = [parseSettings(flags), readTls(host.cwd, flags)];
  if (session.knownEndpoint()?.gateway) {
    const hint = `Unset ${variables.nameOf("GATEWAY_URL")}, and register it without --gateway.`;
    throw new ConfigError({ message: `${app.name} is itself set to go through a gateway.`, hint });
  }
  const warn = warner(session);
  const auditPath = resolve(host.cwd, flags.audit ?? join(gatewayFolderIn(folders.state), "audit.jsonl"));
  writeAuditLine(auditPath, "start", { app: app.name });
  const audit = openAudit(auditPath, warn);
  await state.check();
  const gateway = await createGateway(opened, settings, audit);
  const isHealthy = () => state.check().then(audit.isWritable, () => false);
  const server = await listen(gateway, { ...settings, tls, audit, warn, isHealthy });

  async function tend(): Promise<void> {
    audit.maintain();
    await gateway.refresh();
    const stale = session.staleness();
    if (stale) warn(stale);
  }
  const tending = setInterval(() => tend().catch(warn), TEND_MS);
  try {
    const stopping = stopRequested();
    await host.stdout.write(`${JSON.stringify({ url: server.url, audit: auditPath })}\n`);
    return await stopping;
  } finally {
    await server.stop();
    clearInterval(tending);
  }
}

function readTls(cwd: string, flags: FileFlags): ServerOptions["tls"] {
  if (flags["tls-cert"] === undefined && flags["tls-key"] === undefined) return undefined;
  const read = (flag: "tls-cert" | "tls-key") => {
    const path = flags[flag];
    if (path === undefined) throw badFlag(flag, "is needed too.");
    try {
      return readBytes(resolve(cwd, path));
    } catch (error) {
      throw badFlag(flag, `names ${path}, which cannot be read: ${fileFault(error)}.`);
    }
  };
  return { cert: read("tls-cert"), key: read("tls-key") };
}

/** Tells the operator of a fault on stderr. One that goes on is not repeated for every request that meets it. */
function warner({ host, secrets }: Session): (error: unknown) => void {
  let told = new Set<string>();
  let since = 0;
  return (error) => {
    if (Date.now() - since > QUIET_MS) [told, since] = [new Set(), Date.now()];
    const message = secrets.redact(messageOf(error));
    if (told.has(message)) return;
    told.add(message);
    host.stderr.write(`${JSON.stringify({ notice: { type: "gateway_fault", message } })}\n`)?.catch(() => {});
  };
}
