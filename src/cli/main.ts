/** The command line: arguments in, and a printed result and an exit code out. */
import { openSession } from "../app/session.ts";
import type { App, Session } from "../app/types.ts";
import { earlyFlags, route } from "../argv/route.ts";
import { exitCodeOf, toError } from "../base/errors.ts";
import { createSecrets } from "../base/secrets.ts";
import { type Host, ReaderGone } from "../host/host.ts";
import { createLocalFiles } from "../input/files.ts";
import type { Flags } from "../model/global-flags.ts";
import { errorText, noticeText, stackTrace, toErrorReport } from "../output/report.ts";
import { emit } from "./emit.ts";
import { invokeLine } from "./invoke-line.ts";
import { chooseStyle, presetFlags } from "./style.ts";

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

    const options = { files: createLocalFiles(host, { allowsFiles: true }), ownsTerminal: true };
    const { call, output } = await invokeLine(session, { command, line: { ...line, flags } }, options);
    if ("exitCode" in output) return output.exitCode;
    const style = chooseStyle(app, host, flags);
    const { notices } = await emit(call, output, style, host.stdout);
    if (notices.length) await tell(host, noticeText(session.secrets.redact(notices), style));
    return 0;
  } catch (thrown) {
    if (thrown instanceof ReaderGone) return 0;
    const error = toError(thrown);
    const secrets = session?.secrets ?? createSecrets();
    if (flags.trace) await tell(host, stackTrace(error, secrets));
    await tell(host, errorText(toErrorReport(error, secrets), chooseStyle(app, host, flags)));
    return exitCodeOf(error, app.exitCodes);
  }
}

/** Writes to stderr. A failure there changes nothing about how the command ended, and there is nowhere to report it. */
async function tell({ stderr }: Host, text: string): Promise<void> {
  await Promise.resolve(stderr.write(text)).catch(() => {});
}
