/** A command line that runs inside another command: a line of a batch, or a call of an MCP tool. */
import { isUtf8 } from "node:buffer";
import type { CallOptions, RunnableCommand, Session } from "../app/types.ts";
import { flagsToTokens, flagToken, inheritFlags } from "../argv/flags.ts";
import type { Line } from "../argv/line.ts";
import { earlyFlags, type Routed, route } from "../argv/route.ts";
import { type ErrorReport, exitCodeOf, PolicyError, type ReinsError, toError } from "../base/errors.ts";
import { tryParseJson } from "../base/json.ts";
import { createSecrets } from "../base/secrets.ts";
import { kebab } from "../base/text.ts";
import type { Outcome } from "../exec/outcome.ts";
import { memorySink } from "../host/host.ts";
import { checkLength, MAX_IN_MEMORY, tooLargeToHold } from "../http/reply.ts";
import { createLocalFiles } from "../input/files.ts";
import { badFlag } from "../input/problems.ts";
import type { Flags } from "../model/global-flags.ts";
import type { Notice } from "../model/notice.ts";
import { mergeNotices, stackTrace, toErrorReport } from "../output/report.ts";
import type { Rendered } from "../output/style.ts";
import { emit } from "./emit.ts";
import { invokeLine } from "./invoke-line.ts";
import { chooseStyle } from "./style.ts";

/** What the outer command gives each line, and what it allows. */
export interface Embedding
  extends Pick<CallOptions, "readOnly" | "signal" | "beforeWrite" | "onProgress" | "checkOnly"> {
  /** The outer command, which has stdin and the terminal. */
  by: string;
  allowsFiles: boolean;
  /** These hold for each line, unless it gives its own. */
  flags: Flags;
  context?: Record<string, string>;
  /** Hints will be run outside the outer command, so they must spell out what it gave. */
  hintsStandAlone?: boolean;
  /** Why a command may not run there, if it may not. */
  refuses?(command: RunnableCommand): string | undefined;
}

export type Answer =
  /** `json` is the bare result as compact JSON text, so that its numbers keep their digits. `unshapedBy` is the command, if no flag shaped the result. */
  | { ok: true; json: string; notice?: Notice; unshapedBy?: RunnableCommand }
  /**
   * `argv` is there if the input was valid, so that its secrets are known and have been redacted. `received` is what a
   * stream gave before a time limit.
   */
  | { ok: false; error: ErrorReport & { received?: unknown }; exitCode: number; argv?: readonly string[] };

/** Runs the line, and returns what it would have printed. It never rejects. */
export async function runEmbedded(outer: Session, argv: readonly string[], embedding: Embedding): Promise<Answer> {
  let session = outer;
  try {
    const { profile } = earlyFlags(outer.app, argv);
    if (profile !== undefined) session = await outer.withProfile(profile);
    const routed = await route(session, argv, session.readOnly || !!embedding.readOnly);
    if (routed.line.flags.forEach !== undefined) throw badFlag("for-each", `cannot be used inside ${embedding.by}.`);
    return await runRouted(session, routed, argv, embedding);
  } catch (thrown) {
    return toFailedAnswer(toError(thrown), session);
  }
}

/** Like `runEmbedded`, for a line whose command has been found. A failure shows `argv`. */
export async function runRouted(
  outer: Session,
  routed: Routed,
  argv: readonly string[],
  embedding: Embedding,
): Promise<Answer> {
  const { by, allowsFiles, readOnly, signal, beforeWrite, onProgress, checkOnly } = embedding;
  // A line's own passwords are forgotten with it, or each line would be searched for all before it.
  const session = { ...outer, secrets: createSecrets(outer.secrets) };
  const line = inherit(routed.line, embedding);
  let validArgv: readonly string[] | undefined;
  const beforeRun = () => {
    validArgv = argv;
  };
  try {
    checkEmbeddable(routed.command, embedding);
    const files = createLocalFiles(session.host, { allowsFiles, stdinOwner: by });
    const options = { files, readOnly, signal, beforeWrite, onProgress, checkOnly, beforeRun };
    const outcome = await invokeLine(session, { ...routed, line }, options);
    return checkOnly ? { ok: true, json: "null" } : await toAnswer(outcome, argv);
  } catch (thrown) {
    const error = toError(thrown);
    if (line.flags.trace) await session.host.stderr.write(stackTrace(error, session.secrets));
    return toFailedAnswer(error, session, validArgv);
  }
}

function checkEmbeddable(command: RunnableCommand, { by, refuses }: Embedding): void {
  const isStandalone = command.kind === "builtin" && command.standalone;
  const message = isStandalone ? `"${command.name}" cannot run inside ${by}.` : refuses?.(command);
  if (message) throw new PolicyError({ subtype: "not_embeddable", message });
}

function inherit(line: Line, embedding: Embedding): Line {
  const flags = inheritFlags(embedding.flags, line.flags);
  const context = { ...embedding.context, ...line.context };
  const inherited = Object.entries(context).filter(([name]) => !Object.hasOwn(line.context, name));
  // A context flag may also be the flag of one of the command's parameters, so it is read as if the line had it.
  const ownTokens = [...inherited.map(([name, value]) => flagToken(kebab(name), value)), ...line.ownTokens];
  const globalTokens = embedding.hintsStandAlone ? flagsToTokens(flags) : line.globalTokens;
  return { ...line, flags, context, ownTokens, globalTokens };
}

async function toAnswer({ call, output }: Outcome, argv: readonly string[]): Promise<Answer> {
  const { session, options } = call;
  const { pick, jq } = options;
  if ("reply" in output) await checkLength(output.reply);
  const format = options.output === "csv" || options.output === "human" ? options.output : "compact";
  const stdout = boundedSink();
  const style = chooseStyle(
    session.app,
    { stdout, env: {} },
    { output: options.output === "brief" ? "brief" : format, json: format === "compact", envelope: false, pick, jq },
  );
  try {
    const { kind, notices } = await emit(call, "exitCode" in output ? { data: null } : output, style, stdout);
    const unshapedBy = (pick ?? jq ?? options.output) === undefined ? call.command : undefined;
    return {
      ok: true,
      json: asJson(stdout.bytes(), kind),
      unshapedBy,
      notice: session.secrets.redact(mergeNotices(notices)),
    };
  } catch (error) {
    const failure = "failure" in output ? output.failure?.() : undefined;
    if (!failure || failure !== error) throw error;
    const received = tryParseJson(asJson(stdout.bytes(), format === "csv" ? "text" : "lines"));
    return toFailedAnswer(failure, session, argv, received);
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
  argv: argv && secrets.redactArgv(argv),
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
  if (!text) return "null";
  return isJson ? text.trimEnd() : JSON.stringify(text);
}
