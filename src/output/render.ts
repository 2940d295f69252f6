import { isUtf8 } from "node:buffer";
import { type ReinsError, ValidationError } from "../base/errors.ts";
import { tryParseJson } from "../base/json.ts";
import {
  checkNotCutOff,
  collect,
  discard,
  isPlainUtf8,
  isStream,
  MAX_IN_MEMORY,
  readChunks,
  readJson,
  readReplyText,
  tooLargeToHold,
} from "../http/reply.ts";
import { opensJson } from "../http/stalled.ts";
import { mediaKind, type Reply } from "../model/http.ts";
import type { ExitOutput, ItemsOutput, Meta, Output, ReplyOutput, Result } from "../model/result.ts";
import { createCompactor } from "./compact.ts";
import { createPicker } from "./pick.ts";
import { jqLines, jsonLines, renderText, renderValue } from "./render-value.ts";
import { streamOutput, untilTimeLimit } from "./stream.ts";
import type { Rendered, Style } from "./style.ts";

export type Printable = Exclude<Output, ExitOutput>;

/** `meta` is final once the chunks have been read. */
export type Rendering = Rendered & { meta?(): Meta | undefined };

export const render = (output: Printable, style: Style): Promise<Rendering> =>
  "reply" in output ? renderReply(output, style) : renderOwn(output, style);

async function renderOwn(output: Exclude<Printable, ReplyOutput>, style: Style): Promise<Rendering> {
  if ("text" in output) return renderText(output.text.replace(/\n*$/, "\n"), style);
  if ("items" in output && printsLines(output, style)) return renderLines(output, style);
  if ("items" in output && output.live) return renderStreamAsTable(output, style);
  const { data, meta } = "items" in output ? await gather(output) : output;
  return { meta: () => meta, ...(await renderValue(data, meta, style)) };
}

const printsLines = ({ live }: ItemsOutput, { format, jq }: Style) =>
  live ? format !== "csv" : format === "ndjson" && jq === undefined;

export async function gather({ items, join, meta }: ItemsOutput): Promise<Result> {
  const data = join ? await join() : await concatenate(items);
  return { data, meta: meta?.() };
}

export async function concatenate(batches: AsyncIterable<unknown[]>): Promise<unknown[]> {
  const all: unknown[] = [];
  for await (const batch of batches) for (const item of batch) all.push(item);
  return all;
}

/** CSV needs all of its rows to know its columns. */
async function renderStreamAsTable(output: ItemsOutput, style: Style): Promise<Rendering> {
  const rows: unknown[] = [];
  let size = 0;
  for await (const chunk of renderLines(output, { ...style, format: "compact", json: true }).chunks) {
    size += chunk.length;
    if (size > MAX_IN_MEMORY) throw tooLargeToHold("The stream", "Leave out --output csv.");
    for (const line of `${chunk}`.split("\n")) if (line) rows.push(tryParseJson(line));
  }
  return { meta: output.meta, ...(await renderValue(rows, undefined, { ...style, pick: undefined, jq: undefined })) };
}

/** An output as one value, unless it has none: text, bytes, or a stream with no end. */
export async function asResult(output: Output): Promise<Result | undefined> {
  if ("items" in output) return output.live ? undefined : gather(output);
  if (!("reply" in output)) return "data" in output ? output : undefined;
  const { reply, inspect } = output;
  if (isStream(reply)) return undefined;
  const data = await readJson(reply);
  return data === undefined && !isEmpty(reply) ? undefined : { data, meta: inspect?.(data) };
}

const isEmpty = ({ head, rest }: Reply) => !head.length && !rest;

/** A reply's own bytes. They fail if they stop in the middle of a JSON value, and a list says if it is not whole. */
export function renderExactly(output: ReplyOutput): Rendering {
  const { reply, inspect } = output;
  const contentType = reply.headers["content-type"] ?? "application/octet-stream";
  const plain = { kind: "bytes" as const, contentType, meta: () => inspect?.(undefined) };
  if (isStream(reply)) return { ...plain, chunks: exactStream(output) };
  if (mediaKind(contentType) !== "json" || !opensJson(reply.head)) return { ...plain, chunks: readChunks(reply) };
  const compactor = createCompactor();
  async function* chunks() {
    for await (const chunk of readChunks(reply)) {
      compactor.push(Buffer.from(chunk));
      yield chunk;
    }
    compactor.end();
  }
  const meta = () => inspect?.(reply.rest ? compactor.outline() : tryParseJson(`${reply.head}`));
  return { ...plain, chunks: chunks(), meta };
}

async function* exactStream(output: ReplyOutput): AsyncIterable<Uint8Array> {
  const { createEndCheck } = await import("../http/events.ts");
  const check = createEndCheck(output.reply);
  let failure: ReinsError | undefined;
  output.failure = () => failure;
  for await (const chunk of untilTimeLimit(readChunks(output.reply), (error) => (failure = error))) {
    check.push(chunk);
    yield chunk;
  }
  if (!failure) check.end();
}

async function renderReply(output: ReplyOutput, style: Style): Promise<Rendering> {
  const { reply } = output;
  const isJson = mediaKind(reply.headers["content-type"]) === "json" && isPlainUtf8(reply);
  const isShaped = (style.pick ?? style.jq) !== undefined;
  const asItCame = isJson && style.format === "compact" && !style.envelope && !style.terminal && !isShaped;
  if (asItCame && reply.rest && !isStream(reply) && opensJson(reply.head)) return renderLarge(output);

  const result = await asResult(output);
  if (isStream(reply)) return render(streamOutput(output), style);
  if (!result) return renderOther(output, style);
  if (!asItCame || isEmpty(reply)) return render(result, style);
  return { chunks: [compacted(reply.head)], kind: "json", contentType: "application/json", meta: () => result.meta };
}

/** A reply that is not JSON. */
async function renderOther({ reply, inspect }: ReplyOutput, style: Style): Promise<Rendering> {
  checkNotCutOff(reply);
  const meta = () => inspect?.(undefined);
  const isShaped = (style.pick ?? style.jq) !== undefined;
  if (!isShaped && !style.terminal) return { ...renderExactly({ reply }), meta };

  const type = reply.headers["content-type"];
  const isText = mediaKind(type) !== "binary" || (!reply.rest && isUtf8(reply.head));
  if (!isShaped && isText && !(await collect(reply)).includes(0))
    return { ...(await render({ text: await readReplyText(reply) }, style)), meta };
  await discard(reply);
  throw new ValidationError({
    subtype: isShaped ? "not_json" : "binary_output",
    message: `The reply is ${type ?? "of no stated type"}, ${isShaped ? "and --pick and --jq need JSON" : "which a terminal cannot show"}.`,
    hint: isShaped ? "Leave them out to get its bytes." : "Save it with --out FILE, or pipe it.",
  });
}

const LINE_END = Buffer.from("\n");

/** JSON on one line. Throws if it stops in the middle. */
function compacted(bytes: Buffer): Uint8Array {
  const compactor = createCompactor(false);
  const line = compactor.push(Buffer.concat([bytes, LINE_END]));
  compactor.end();
  return line;
}

function renderLarge({ reply, inspect }: ReplyOutput): Rendering {
  const compactor = createCompactor();
  async function* chunks() {
    for await (const chunk of readChunks(reply)) yield compactor.push(chunk);
    yield compactor.end();
  }
  return {
    chunks: chunks(),
    kind: "json",
    contentType: "application/json",
    meta: () => inspect?.(compactor.outline() ?? [{}]),
  };
}

/** How many items of a list may wait for a sign that every picked name exists. */
const PICK_PATIENCE = 1000;

function renderLines({ items, live, ended, meta }: ItemsOutput, style: Style): Rendering {
  const picker = style.pick && createPicker(style.pick);
  const { jq } = style;
  const print = (values: unknown[]) => (jq === undefined ? jsonLines(values, style) : jqLines(values, jq, style));
  async function* chunks() {
    let waiting = "";
    let count = 0;
    for await (const batch of items) {
      waiting += await print(picker ? batch.map(picker.pick) : batch);
      count += batch.length;
      if ((!live || ended) && count < PICK_PATIENCE && picker?.fault()) continue;
      yield waiting;
      waiting = "";
    }
    const fault = picker?.fault();
    if (fault) throw fault;
    yield waiting;
  }
  const isText = jq !== undefined && !style.json && style.format !== "ndjson";
  return {
    chunks: chunks(),
    kind: isText ? "text" : "lines",
    contentType: isText ? "text/plain" : "application/x-ndjson",
    meta,
  };
}
