import type { App } from "../app/app.ts";
import { openSession, type Session } from "../app/session.ts";
import type { Flags } from "../argv/flags.ts";
import { earlyFlags, readLeadingArgs, route } from "../argv/route.ts";
import { exitCodeOf, toError } from "../base/errors.ts";
import { createSecrets } from "../base/secrets.ts";
import { perform } from "../exec/invoke.ts";
import { type Host, ReaderGone } from "../host/host.ts";
import { errorText, noticeText, toErrorReport } from "../output/report.ts";
import { emit } from "./emit.ts";
import { chooseStyle, presetFlags } from "./style.ts";

/** Runs one command line, prints its result or its error, and resolves to the exit code. It never rejects. */
export async function runApp(app: App, argv: readonly string[], host: Host): Promise<number> {
  const opening = readLeadingArgs(app, argv);
  let flags: Flags = {};
  let session: Session | undefined;
  try {
    flags = earlyFlags(app, opening);
    session = await openSession(app, host, flags.profile);
    const presets = presetFlags(session);
    flags = { ...presets, ...flags };
    const call = await route(session, argv, opening);
    flags = call.line.flags = { ...presets, ...call.line.flags };

    const output = await perform(call);
    if ("exitCode" in output) return output.exitCode;
    const style = chooseStyle(app, host, flags);
    const { notices } = await emit(call, output, style, host.stdout);
    if (notices.length) await tell(host, noticeText(session.secrets.redact(notices), style));
    return 0;
  } catch (thrown) {
    if (thrown instanceof ReaderGone) return 0;
    const error = toError(thrown);
    const text = errorText(toErrorReport(error, session?.secrets ?? createSecrets()), chooseStyle(app, host, flags));
    await tell(host, text);
    return exitCodeOf(error, app.exitCodes);
  }
}

/** Writes to stderr. A failure there changes nothing about how the command ended, and there is nowhere to report it. */
async function tell({ stderr }: Host, text: string): Promise<void> {
  await Promise.resolve(stderr.write(text)).catch(() => {});
}
