/** The command line: arguments in, and a printed result and an exit code out. */
import { openSession } from "../app/session.ts";
import type { App, LocalFiles, Session } from "../app/types.ts";
import { earlyFlags, type Routed, route } from "../argv/route.ts";
import { exitCodeOf, toError } from "../base/errors.ts";
import { createSecrets } from "../base/secrets.ts";
import { type Host, ReaderGone } from "../host/host.ts";
import { createLocalFiles } from "../input/files.ts";
import { badFlag } from "../input/problems.ts";
import type { Flags } from "../model/global-flags.ts";
import { errorText, noticeText, stackTrace, toErrorReport } from "../output/report.ts";
import { emit } from "./emit.ts";
import { invokeLine } from "./invoke-line.ts";
import { chooseStyle, presetFlags, speaksToPerson } from "./style.ts";

/** Runs one command line, prints its result or its error, and resolves to the exit code. It never rejects. */
export async function runApp(app: App, argv: readonly string[], host: Host): Promise<number> {
  let flags: Flags = {};
  let session: Session | undefined;
  try {
    flags = earlyFlags(app, argv);
    session = await openSession(app, host, flags.profile);
    const presets = presetFlags(session);
    flags = { ...presets, ...flags };
    const { command, line } = await route(session, argv);
    flags = { ...presets, ...line.flags };

    const routed = { command, line: { ...line, flags } };
    const files = createLocalFiles(host, { allowsFiles: true });
    if (flags.forEach === undefined) return await runOnce(session, routed, files);
    return await (await import("./for-each.ts")).runForEach(session, routed, flags.forEach, files);
  } catch (thrown) {
    if (thrown instanceof ReaderGone) return 0;
    const error = toError(thrown);
    const secrets = session?.secrets ?? createSecrets();
    if (flags.trace) await tell(host, stackTrace(error, secrets));
    const style = chooseStyle(app, host, flags);
    const format = speaksToPerson(host, flags, style)
      ? (await import("../output/human-report.ts")).errorForPerson
      : errorText;
    await tell(host, format(toErrorReport(error, secrets), style));
    return exitCodeOf(error, app.exitCodes);
  }
}

async function runOnce(session: Session, routed: Routed, files: LocalFiles): Promise<number> {
  const { app, host, secrets } = session;
  const { flags } = routed.line;
  if (flags.concurrency !== undefined)
    throw badFlag("concurrency", "needs --for-each.", "For pages, use --page-concurrency.");
  if (flags.onlyFailures && routed.command.name !== "batch")
    throw badFlag("only-failures", "needs --for-each, or batch.");
  const { call, output } = await invokeLine(session, routed, { files, ownsTerminal: true });
  if ("exitCode" in output) return output.exitCode;
  const style = chooseStyle(app, host, flags);
  const { notices, isEmpty } = await emit(call, output, style, host.stdout);
  const forPerson = speaksToPerson(host, flags, style) ? await import("../output/human-report.ts") : undefined;
  if (forPerson && isEmpty && call.log.wrote && host.stderr.isTerminal)
    await tell(host, forPerson.doneForPerson(style));
  if (notices.length) await tell(host, (forPerson?.noticesForPerson ?? noticeText)(secrets.redact(notices), style));
  return 0;
}

/** Writes to stderr. A failure there changes nothing about how the command ended, and there is nowhere to report it. */
async function tell({ stderr }: Host, text: string): Promise<void> {
  await Promise.resolve(stderr.write(text)).catch(() => {});
}
