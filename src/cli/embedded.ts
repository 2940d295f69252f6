import { isUtf8 } from "node:buffer";
import type { Session } from "../app/session.ts";
import type { Flags } from "../argv/flags.ts";
import { earlyFlags, readLeadingArgs, route } from "../argv/route.ts";
import { type ErrorReport, exitCodeOf, type ReinsError, toError } from "../base/errors.ts";
import { tryParseJson } from "../base/json.ts";
import { createSecrets } from "../base/secrets.ts";
import type { Call, Embedding } from "../exec/call.ts";
import { perform } from "../exec/invoke.ts";
import { memorySink } from "../host/host.ts";
import { checkLength, MAX_IN_MEMORY, tooLargeToHold } from "../http/reply.ts";
import type { Notice } from "../model/notice.ts";
import { mergeNotices, toErrorReport } from "../output/report.ts";
import type { Rendered } from "../output/style.ts";
import { emit } from "./emit.ts";
import { chooseStyle } from "./style.ts";

export type Answer =
  /** `json` is the bare result as compact JSON text, so that its numbers keep their digits. */
  | { ok: true; json: string; notice?: Notice }
  /** `argv` is there if the input was sound, so that its secrets are known and have been redacted. `received` is what a stream gave before a time limit. */
  | { ok: false; error: ErrorReport & { received?: unknown }; exitCode: number; argv?: readonly string[] };

/** Runs one command line inside another command, through the same pipeline, and returns what it would have printed. */
export async function runEmbedded(
  outer: Session,
  argv: readonly string[],
  embedding: Embedding,
  presets: Flags = {},
): Promise<Answer> {
  const { app } = outer;
  let session = outer;
  let ran: Call | undefined;
  let received: unknown;
  try {
    const opening = readLeadingArgs(app, argv);
    const { profile } = earlyFlags(app, opening);
    if (profile !== undefined) session = await outer.withProfile(profile);
    // A line's own passwords are forgotten with it, or each line would be searched for all before it.
    session = { ...session, secrets: createSecrets(session.secrets) };
    const call = await route(session, argv, opening, embedding);
    // A line cannot opt out of a dry run.
    const flags: Flags = Object.assign({}, presets, call.line.flags);
    if (presets["dry-run"]) flags["dry-run"] = true;
    call.line.flags = flags;
    ran = call;
    const output = await perform(call);
    if ("reply" in output) await checkLength(output.reply);
    const format = flags.output === "csv" || flags.output === "human" ? flags.output : "compact";
    const stdout = boundedSink();
    const style = chooseStyle(
      app,
      { stdout, env: {} },
      { output: format, json: format === "compact", envelope: false, pick: flags.pick, jq: flags.jq },
    );
    const printable = "exitCode" in output ? { data: null } : output;
    const { kind, notices } = await emit(call, printable, style, stdout).catch((error) => {
      const isInterrupted = "failure" in output && output.failure?.() === error;
      if (isInterrupted) received = tryParseJson(asJson(stdout.bytes(), format === "csv" ? "text" : "lines"));
      throw error;
    });
    const json = asJson(stdout.bytes(), kind);
    return { ok: true, json, notice: notices[0] && session.secrets.redact(mergeNotices(notices)) };
  } catch (thrown) {
    return toFailedAnswer(toError(thrown), session, ran?.isChecked ? argv : undefined, received);
  }
}

export const toFailedAnswer = (
  error: ReinsError,
  { app, secrets }: Session,
  argv?: readonly string[],
  received?: unknown,
): Answer => ({
  ok: false,
  error: { ...toErrorReport(error, secrets), received },
  exitCode: exitCodeOf(error, app.exitCodes),
  argv: secrets.redact(argv),
});

/** An embedded result is held in memory, so it has the limit of a reply that is. */
function boundedSink(): ReturnType<typeof memorySink> {
  const sink = memorySink();
  let size = 0;
  function write(chunk: string | Uint8Array): void {
    size += chunk.length;
    if (size > MAX_IN_MEMORY) throw tooLargeToHold();
    sink.write(chunk);
  }
  return { ...sink, write };
}

function asJson(bytes: Buffer, kind: Rendered["kind"]): string {
  if (kind === "bytes" && (!isUtf8(bytes) || bytes.includes(0)))
    return JSON.stringify({ base64: bytes.toString("base64") });
  const text = bytes.toString();
  if (kind === "lines") return `[${text.trimEnd().replaceAll("\n", ",")}]`;
  // A reply over 1 MiB is passed on without a parse, and must not be able to break the line that holds it.
  const isJson = kind === "json" && (bytes.length <= 2 ** 20 || tryParseJson(text) !== undefined);
  return !text ? "null" : isJson ? text.trimEnd() : JSON.stringify(text);
}
