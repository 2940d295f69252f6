/** Starts a gateway, keeps it up to date while it runs, and stops it. */
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Session } from "../app/types.ts";
import { ConfigError, messageOf } from "../base/errors.ts";
import { fileFault, readBytes } from "../host/fs/files.ts";
import { stopRequested } from "../host/process/signals.ts";
import { badFlag } from "../input/problems.ts";
import { createApprovalGate } from "./approvals/gate.ts";
import { defaultAuditPath, openAudit, rememberAuditPath, writeAuditLine } from "./audit.ts";
import { checkUpstream } from "./forward/upstream.ts";
import { listen, type ServerOptions } from "./http/server.ts";
import type { OpenGateway } from "./open.ts";
import { createGateway } from "./pipeline.ts";
import { parseSettings, type ServeFlags } from "./settings.ts";

const REFRESH_MS = 1000;
const SWEEP_MS = 5000;

/** The same fault is reported at most once in this time. */
const QUIET_MS = 10_000;

interface FileFlags {
  audit?: string;
  "tls-cert"?: string;
  "tls-key"?: string;
}

/** Serves until the process is asked to stop, and resolves to its exit code. */
export async function serveGateway(opened: OpenGateway, flags: ServeFlags & FileFlags): Promise<number> {
  const { session, state, folder } = opened;
  const { app, host, variables } = session;
  const webhook = flags["approval-webhook"] ?? variables.findTrusted("GATEWAY_APPROVAL_WEBHOOK");
  const settings = parseSettings({ ...flags, "approval-webhook": webhook });
  const tls = readTls(host.cwd, flags);
  if (session.knownEndpoint()?.gateway) {
    const hint = `Unset ${variables.nameOf("GATEWAY_URL")}, and register it without --gateway.`;
    throw new ConfigError({ message: `${app.name} is itself set to go through a gateway.`, hint });
  }
  const warn = createWarner(session);
  const auditPath = flags.audit === undefined ? defaultAuditPath(folder) : resolve(host.cwd, flags.audit);
  writeAuditLine(auditPath, "start", { app: app.name });
  const audit = openAudit(auditPath, warn);
  await state.check();
  await checkUpstream(session);
  for (const message of await opened.checkPersistence()) printNotice(session, "gateway_warning", message);

  const gate = createApprovalGate(opened, settings.approvals, audit, warn);
  const gateway = await createGateway(opened, settings, gate);
  const isHealthy = () => state.check().then(audit.isWritable, () => false);
  const server = await listen(gateway, { ...settings, tls, audit, warn, isHealthy });

  async function refresh(): Promise<void> {
    await gateway.refresh();
    const stale = session.staleness();
    if (stale) warn(stale);
  }

  const running = new AbortController();
  async function repeat(period: number, job: () => unknown): Promise<void> {
    while (await sleep(period, true, { signal: running.signal }).catch(() => false))
      await Promise.resolve().then(job).catch(warn);
  }
  void repeat(REFRESH_MS, audit.maintain);
  void repeat(REFRESH_MS, refresh);
  // Behind a proxy, Redis can restart without the connection closing.
  void repeat(REFRESH_MS, state.check);
  void repeat(SWEEP_MS, gate.sweep);
  try {
    const stopping = stopRequested();
    await rememberAuditPath(folder, auditPath);
    await host.stdout.write(`${JSON.stringify({ url: server.url, audit: auditPath })}\n`);
    return await stopping;
  } finally {
    await server.stop();
    running.abort();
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

function printNotice({ host }: Session, type: string, message: string): void {
  host.stderr.write(`${JSON.stringify({ notice: { type, message } })}\n`)?.catch(() => {});
}

/** Reports faults to the operator on stderr, without repeating one for every request that meets it. */
function createWarner(session: Session): (error: unknown) => void {
  const reported = new Set<string>();
  let since = 0;
  return (error) => {
    if (Date.now() - since > QUIET_MS) {
      reported.clear();
      since = Date.now();
    }
    const message = session.secrets.redact(messageOf(error));
    if (!reported.has(message)) printNotice(session, "gateway_fault", message);
    reported.add(message);
  };
}
