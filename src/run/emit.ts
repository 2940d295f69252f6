import { join } from "node:path";
import { ReaderGone, type Sink } from "../host/host.ts";
import { withOutcome } from "../http/outcome.ts";
import { collect, isStream } from "../http/reply.ts";
import { toError } from "../model/errors.ts";
import type { Notice } from "../model/notice.ts";
import type { ReplyOutput } from "../model/result.ts";
import { asResult, type Printable, type Rendering, render } from "../output/render.ts";
import { type Rendered, type Style, unshaped } from "../output/style.ts";
import type { Call } from "./call.ts";
import { hasHook, transformOutput } from "./hooks.ts";
import { failureNotice, staleNotice } from "./notices.ts";
import { pagingNotices } from "./paging-notices.ts";

const outOf = ({ command, line }: Call) => (command.ownsOut ? undefined : line.flags.out);

/** Fails now for what would otherwise fail only after the request: a wrong `--jq`, or an `--out` that cannot be used. */
export async function checkOutput(call: Call): Promise<void> {
  const [{ jq }, out] = [call.line.flags, outOf(call)];
  if (jq !== undefined) await (await import("../output/jq.ts")).checkJq(jq);
  if (out !== undefined) await (await import("./out-file.ts")).checkOut(call, out);
}

export interface Emitted {
  kind: Rendered["kind"];
  /** What the result does not say for itself. */
  notices: Notice[];
}

const NOTHING: Rendering = { chunks: [], kind: "text", contentType: "text/plain" };

/** Shapes a command's output and writes it. A write that has succeeded never fails here, or it would be repeated. */
export async function emit(call: Call, output: Printable, style: Style, sink: Sink): Promise<Emitted> {
  let hasStarted = false;
  function put(chunk: string | Uint8Array) {
    hasStarted = true;
    return chunk.length ? sink.write(chunk) : undefined;
  }
  async function write(rendering: Rendering): Promise<Emitted> {
    const maxBytes = "text" in output ? undefined : call.line.flags["max-bytes"];
    const { chunks, kind, wrapped } = maxBytes ? await budgeted(call, rendering, maxBytes) : rendering;
    if (Array.isArray(chunks)) for (const chunk of chunks) await put(chunk);
    else for await (const chunk of chunks) await put(chunk);
    const unsaid = wrapped ? [] : [...pagingNotices(rendering.meta?.()), staleNotice(call)];
    return {
      kind,
      notices: [failureNotice(call), ...unsaid, ...call.notices].filter((notice) => notice !== undefined),
    };
  }
  if (call.preview || "text" in output) return write(await render(output, unshaped(style)));

  let source: Printable = output;
  try {
    const transforms = hasHook(call, "transformOutput");
    if (call.wrote || transforms) source = await held(call, output, style, transforms);
    const final =
      transforms && "data" in source ? { ...source, data: await transformOutput(call, source.data ?? null) } : source;
    if (showsDownload(call, final, style))
      (await import("../output/progress.ts")).showDownload(final.reply, call.session.host.stderr);
    return await write(await shaped(call, final, style));
  } catch (error) {
    const failure = toError(error);
    if (error instanceof ReaderGone || !call.wrote || failure.type === "api") throw error;
    if (failure.type === "network") throw withOutcome(failure, true);
    call.outputFault ??= failure;
    // What was partly read cannot be read again.
    const isSpent = hasStarted || "items" in source || ("reply" in source && source.reply.rest);
    const plain = {
      ...unshaped(style),
      format: style.format === "human" ? (style.terminal ? "pretty" : "compact") : style.format,
    };
    return write(isSpent ? NOTHING : await render(source, plain).catch(() => NOTHING));
  }
}

/** The output as one value, where a hook needs that, or where a write's result must outlast a failure to shape it. */
async function held(call: Call, output: Printable, { pick, jq }: Style, transforms: boolean): Promise<Printable> {
  const mayFail = call.wrote && (pick ?? jq ?? outOf(call)) !== undefined;
  if (mayFail && "reply" in output && isStream(output.reply)) await collect(output.reply);
  const needsValue = transforms || (mayFail && "items" in output);
  return (needsValue && (await asResult(output))) || output;
}

const showsDownload = ({ embedding, session }: Call, output: Printable, { terminal }: Style): output is ReplyOutput =>
  "reply" in output && !!output.reply.rest && !terminal && !embedding && session.host.stderr.isTerminal;

function shaped(call: Call, output: Printable, given: Style): Promise<Rendering> {
  const style = { ...given, humanFormat: call.command.humanFormat, notice: staleNotice(call) };
  const out = outOf(call);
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
