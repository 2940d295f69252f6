import { isUtf8 } from "node:buffer";
import { memorySink } from "../host/host.ts";
import { type ErrorReport, exitCodeOf, type ReinsError, toError } from "../model/errors.ts";
import { tryParseJson } from "../model/json.ts";
import type { Notice } from "../model/notice.ts";
import { createSecrets } from "../model/secrets.ts";
import { mergedNotice, reportOf } from "../output/report.ts";
import type { Rendered } from "../output/style.ts";
import type { Call, Embedding } from "./call.ts";
import { emit } from "./emit.ts";
import type { Flags } from "./input/flags.ts";
import { perform } from "./perform.ts";
import { earlyFlags, openingOf, route } from "./route.ts";
import type { Session } from "./session.ts";
import { styleOf } from "./style.ts";

export type Answer =
  /** `json` is the bare result as compact JSON text, so that its numbers keep their digits. */
  | { ok: true; json: string; notice?: Notice }
  /** `argv` is there if the input was sound, so that its secrets are known and have been redacted. */
  | { ok: false; error: ErrorReport; exitCode: number; argv?: readonly string[] };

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
  try {
    const opening = openingOf(app, argv);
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
    const stdout = memorySink();
    const format = flags.output === "csv" || flags.output === "human" ? flags.output : "compact";
    const style = styleOf(
      app,
      { stdout, env: {} },
      { output: format, json: format === "compact", envelope: false, pick: flags.pick, jq: flags.jq },
    );
    const { kind, notices } = await emit(call, "exitCode" in output ? { data: null } : output, style, stdout);
    return {
      ok: true,
      json: asJson(stdout.bytes(), kind),
      notice: notices[0] && session.secrets.redact(mergedNotice(notices)),
    };
  } catch (thrown) {
    return failed(toError(thrown), session, ran?.isChecked ? argv : undefined);
  }
}

export const failed = (error: ReinsError, { app, secrets }: Session, argv?: readonly string[]): Answer => ({
  ok: false,
  error: reportOf(error, secrets),
  exitCode: exitCodeOf(error, app.exitCodes),
  argv: secrets.redact(argv),
});

function asJson(bytes: Buffer, kind: Rendered["kind"]): string {
  if (kind === "bytes" && (!isUtf8(bytes) || bytes.includes(0)))
    return JSON.stringify({ base64: bytes.toString("base64") });
  const text = bytes.toString();
  if (kind === "lines") return `[${text.trimEnd().replaceAll("\n", ",")}]`;
  // A reply over 1 MiB is passed on without a parse, and must not be able to break the line that holds it.
  const isJson = kind === "json" && (bytes.length <= 2 ** 20 || tryParseJson(text) !== undefined);
  return !text ? "null" : isJson ? text.trimEnd() : JSON.stringify(text);
}
