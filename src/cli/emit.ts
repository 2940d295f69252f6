import { join } from "node:path";
import type { Call } from "../app/types.ts";
import { toError } from "../base/errors.ts";
import { hasHook, transformOutput } from "../exec/hooks.ts";
import { maskOutput } from "../exec/mask.ts";
import { ReaderGone, type Sink } from "../host/host.ts";
import { withOutcome } from "../http/outcome.ts";
import { collect, isStream } from "../http/reply.ts";
import type { Notice } from "../model/notice.ts";
import type { ReplyOutput } from "../model/result.ts";
import { asResult, type Printable, type Rendering, render } from "../output/render.ts";
import { type Rendered, type Style, unshaped } from "../output/style.ts";
import { envelopeNotice, failureNotice, staleNotice } from "./notices.ts";
import { pagingNotices } from "./paging-notices.ts";

const outFile = ({ command, options }: Call) =>
  command.kind === "builtin" && command.ownsOut ? undefined : options.out;

/** Fails now for what would otherwise fail only after the request: a wrong `--jq`, or an `--out` that cannot be used. */
export async function checkOutput(call: Call): Promise<void> {
  const { jq } = call.options;
  const out = outFile(call);
  if (jq !== undefined) await (await import("../output/jq.ts")).checkJq(jq, call.options.signal);
  if (out !== undefined) await (await import("./out-file.ts")).checkOut(call, out);
}

export interface Emitted {
  kind: Rendered["kind"];
  /** What the result does not say for itself. */
  notices: Notice[];
  /** Nothing was written. */
  isEmpty: boolean;
}

const NOTHING: Rendering = { chunks: [], kind: "text", contentType: "text/plain" };

/** Shapes a command's output and writes it. A stream that a time limit ended is written as far as it came, and then fails. */
export async function emit(call: Call, output: Printable, style: Style, sink: Sink): Promise<Emitted> {
  const emitted = await writeOutput(call, output, style, sink);
  const failure = "failure" in output ? output.failure?.() : undefined;
  if (failure) throw failure;
  return emitted;
}

/** A write that has succeeded never fails here, or it would be repeated. */
async function writeOutput(call: Call, output: Printable, style: Style, sink: Sink): Promise<Emitted> {
  let hasStarted = false;
  let isEmpty = true;
  function put(chunk: string | Uint8Array) {
    hasStarted = true;
    isEmpty &&= chunk.length === 0;
    return chunk.length ? sink.write(chunk) : undefined;
  }
  async function write(rendering: Rendering): Promise<Emitted> {
    const maxBytes = "text" in output ? undefined : call.options.maxBytes;
    const { chunks, kind, wrapped } = maxBytes ? await budgeted(call, rendering, maxBytes) : rendering;
    if (Array.isArray(chunks)) for (const chunk of chunks) await put(chunk);
    else for await (const chunk of chunks) await put(chunk);
    const unsaid = wrapped ? [] : [...pagingNotices(rendering.meta?.()), staleNotice(call)];
    return {
      kind,
      isEmpty,
      notices: [failureNotice(call), ...unsaid, ...call.log.notices].filter((notice) => notice !== undefined),
    };
  }
  if (call.log.preview || "text" in output) return write(await render(output, unshaped(style)));

  let source: Printable = output;
  try {
    source = await hold(call, output, style);
    return await write(await shape(call, await transform(call, source), style));
  } catch (error) {
    const fault = excuse(call, error);
    call.log.outputFault ??= fault;
    return write(hasStarted ? NOTHING : await renderPlainly(await maskOutput(call, source), style));
  }
}

/** The fault, where it only kept a successful write's result from being shown. Any other is thrown. */
function excuse({ log: { wrote } }: Call, thrown: unknown): Error {
  const failure = toError(thrown);
  if (thrown instanceof ReaderGone || !wrote || failure.type === "api") throw thrown;
  if (failure.type === "network") throw withOutcome(failure, true);
  return failure;
}

/** A result without the flags that failed to shape it. */
async function renderPlainly(source: Printable, style: Style): Promise<Rendering> {
  // What was partly read cannot be read again.
  if ("items" in source || ("reply" in source && source.reply.rest)) return NOTHING;
  const json = style.terminal ? "pretty" : "compact";
  const format = style.format === "human" ? json : style.format;
  return render(source, { ...unshaped(style), format }).catch(() => NOTHING);
}

async function transform(call: Call, output: Printable): Promise<Printable> {
  if (!hasHook(call, "transformOutput") || !("data" in output)) return output;
  return { ...output, data: await transformOutput(call, output.data ?? null) };
}

/** The output as one value, where a hook needs that, or where a write's result must outlast a failure to shape it. */
async function hold(call: Call, output: Printable, { pick, jq }: Style): Promise<Printable> {
  const mayFail = call.log.wrote && (pick ?? jq ?? outFile(call)) !== undefined;
  if (mayFail && "reply" in output && isStream(output.reply)) await collect(output.reply);
  const needsValue = hasHook(call, "transformOutput") || (mayFail && "items" in output);
  return (needsValue && (await asResult(output))) || output;
}

const showsDownload = ({ options, session }: Call, output: Printable, { terminal }: Style): output is ReplyOutput =>
  "reply" in output && !!output.reply.rest && !terminal && !!options.ownsTerminal && session.host.stderr.isTerminal;

async function shape(call: Call, whole: Printable, given: Style): Promise<Rendering> {
  if (showsDownload(call, whole, given))
    (await import("../output/progress.ts")).showDownload(whole.reply, call.session.host.stderr);
  const brief = given.isBrief || given.format === "human" ? await import("./brief.ts") : undefined;
  const subject = await brief?.briefSubject(call);
  const output = brief && subject && given.isBrief ? await brief.briefOutput(whole, subject) : whole;
  const style: Style = {
    subject,
    humanFormat: call.command.kind === "declared" ? call.command.humanFormat : undefined,
    deadline: call.deadline(),
    signal: call.options.signal,
    // The envelope is written after the last page of a walk, which may add notices.
    notice: () => envelopeNotice(call),
    ...given,
  };
  const out = outFile(call);
  return out === undefined
    ? render(output, style)
    : import("./out-file.ts").then(({ saveTo }) => saveTo(call, out, output, style));
}

async function budgeted({ session }: Call, rendering: Rendered, maxBytes: number): Promise<Rendered> {
  return (await import("../output/budget.ts")).withinBudget(
    rendering,
    maxBytes,
    join(session.host.dirs.cache, "results"),
  );
}
