import { join } from "node:path";
import { fileFault, statOf } from "../host/files.ts";
import { ReaderGone, type Sink } from "../host/host.ts";
import { collect, isStream } from "../http/reply.ts";
import { withOutcome } from "../http/send.ts";
import { isReinsError, messageOf, toError, ValidationError } from "../model/errors.ts";
import type { Meta, Notice } from "../model/result.ts";
import { asResult, type Printable, type Rendering, render, renderExactly } from "../output/render.ts";
import { mergedNotice } from "../output/report.ts";
import type { Rendered, Style } from "../output/style.ts";
import { type Call, confirm } from "./call.ts";
import { hasHook, transformOutput } from "./hooks.ts";
import { localPath } from "./input/files.ts";

/** Fails now for what would otherwise fail only after the request: a wrong `--jq`, or an `--out` that cannot be used. */
export async function checkOutput(call: Call): Promise<void> {
  const { jq, out, "dry-run": isDryRun } = call.line.flags;
  if (jq !== undefined) await (await import("../output/jq.ts")).runJq(jq);
  if (out === undefined || call.command.ownsOut) return;
  const path = localPath(call, out, "--out");
  try {
    if (statOf(path)?.isDirectory() || out === "-")
      throw new Error(out === "-" ? "leave out --out to write to stdout" : "it is a folder");
    (await import("../host/save.ts")).checkWritable(path);
  } catch (error) {
    throw new ValidationError({
      subtype: "unwritable_file",
      message: `--out: ${out} cannot be written: ${fileFault(error)}.`,
    });
  }
  if (statOf(path)?.isFile() && !isDryRun) await confirm(call, `overwrite ${out}`);
}

export interface Emitted {
  kind: Rendered["kind"];
  /** What the result does not say for itself. */
  notices: Notice[];
}

/** Shapes a command's output and writes it. */
export async function emit(call: Call, output: Printable, style: Style, sink: Sink): Promise<Emitted> {
  const plain = { ...style, pick: undefined, jq: undefined, humanFormat: undefined };
  const stale = call.session.staleness();
  const notices: Notice[] = stale
    ? [{ type: "stale_catalog", message: `These commands may be out of date. ${stale}` }]
    : [];
  let hasStarted = false;
  let source = output;

  async function write(rendering: Rendering): Promise<Emitted> {
    const maxBytes = call.line.flags["max-bytes"];
    const folder = () => join(call.session.host.dirs.cache, "results");
    const { chunks, kind } =
      maxBytes && !("text" in output)
        ? await (await import("../output/budget.ts")).withinBudget(rendering, maxBytes, folder())
        : rendering;
    for await (const chunk of chunks) {
      hasStarted = true;
      if (chunk.length) await sink.write(chunk);
    }
    const isWrapped = rendering.wrapped && chunks === rendering.chunks;
    const failure: Notice[] = call.outputFault
      ? [{ type: "output_failed", message: `The write succeeded, so do not repeat it. ${messageOf(call.outputFault)}` }]
      : [];
    return { kind, notices: [...failure, ...(isWrapped ? [] : [...pagingNotice(rendering.meta?.()), ...notices])] };
  }

  try {
    if (call.preview || "text" in output) return await write(await render(output, plain));
    // A write's result is held whole, so that it can still be printed if shaping it fails.
    if (call.wrote && "reply" in output && isStream(output.reply) && (style.pick ?? style.jq))
      await collect(output.reply);
    const transforms = hasHook(call, "transformOutput");
    const result = transforms || (call.wrote && "items" in output) ? await asResult(output) : undefined;
    source = result ?? output;
    const shaped =
      result && transforms ? { ...result, data: await transformOutput(call, result.data ?? null) } : source;
    const rendering = await renderFor(call, await withProgress(call, shaped, style), {
      ...style,
      humanFormat: call.command.humanFormat,
      notice: mergedNotice(notices),
    });
    return await write(rendering);
  } catch (error) {
    const failure = toError(error);
    if (error instanceof ReaderGone || !call.wrote || failure.type === "api") throw error;
    if (failure.type === "network") throw withOutcome(failure, true);
    call.outputFault ??= failure;
    const nothing: Rendering = { chunks: [], kind: "text", contentType: "text/plain" };
    // A stream that was partly read cannot be read again.
    const isSpent = hasStarted || ("reply" in source && source.reply.rest) || "items" in source;
    const format = style.format === "human" ? (style.terminal ? "pretty" : "compact") : style.format;
    return write(isSpent ? nothing : await render(source, { ...plain, format }).catch(() => nothing));
  }
}

async function renderFor(call: Call, output: Printable, style: Style): Promise<Rendering> {
  const { out, output: format, pick, jq } = call.line.flags;
  if (out === undefined || call.command.ownsOut) return render(output, style);

  const isShaped = (pick ?? jq) !== undefined || format === "csv" || format === "ndjson";
  const bare = {
    ...style,
    envelope: undefined,
    format: style.format === "human" && format !== "human" ? "compact" : style.format,
  };
  const rendering: Rendering = "reply" in output && !isShaped ? renderExactly(output) : await render(output, bare);
  const path = localPath(call, out, "--out");
  const bytes = await (await import("../host/save.ts")).saveStream(path, rendering.chunks).catch((error) => {
    throw isReinsError(error)
      ? error
      : new ValidationError({
          subtype: "unwritable_file",
          message: `--out: ${out} cannot be written: ${fileFault(error)}.`,
        });
  });
  const saved = { data: { path, bytes, content_type: rendering.contentType }, meta: rendering.meta?.() };
  return render(saved, {
    ...style,
    pick: undefined,
    jq: undefined,
    humanFormat: undefined,
    format: isShaped && style.format !== "pretty" ? "compact" : style.format,
  });
}

async function withProgress(
  { session: { host }, embedded }: Call,
  output: Printable,
  { terminal }: Style,
): Promise<Printable> {
  const rest = "reply" in output && output.reply.rest;
  if (!rest || terminal || embedded || !host.stderr.isTerminal) return output;
  const { headers, head } = output.reply;
  const total = headers["content-encoding"] ? undefined : Number(headers["content-length"]);
  output.reply.rest = (await import("../output/progress.ts")).withBytesProgress(
    rest,
    host.stderr,
    "Receiving",
    total,
    head.length,
  );
  return output;
}

function pagingNotice({ pagination, count }: Meta = {}): Notice[] {
  if (!pagination || pagination.complete) return [];
  const these = count === undefined ? "these items" : `these ${count}`;
  return [
    pagination.unknown
      ? { type: "paging_unknown", message: `More may follow ${these}.`, next: pagination.next }
      : { type: "more_pages", message: `More follow ${these}.`, next: pagination.next },
  ];
}
