import { isUtf8 } from "node:buffer";
import { chunksOf, collect, discard, isPlainUtf8, isStream, jsonOf, textOfReply } from "../http/reply.ts";
import { ValidationError } from "../model/errors.ts";
import { mediaKind, type Reply } from "../model/http.ts";
import { tryParseJson } from "../model/json.ts";
import type { ExitOutput, ItemsOutput, Meta, Output, ReplyOutput, Result } from "../model/result.ts";
import { createCompactor } from "./compact.ts";
import { createPicker } from "./pick.ts";
import { jsonLines, renderText, renderValue } from "./render-value.ts";
import type { Rendered, Style } from "./style.ts";

export type Printable = Exclude<Output, ExitOutput>;

/** `meta` is final once the chunks have been read. */
export type Rendering = Rendered & { meta?(): Meta | undefined };

export const render = (output: Printable, style: Style): Promise<Rendering> =>
  "reply" in output ? renderReply(output, style) : renderOwn(output, style);

async function renderOwn(output: Exclude<Printable, ReplyOutput>, style: Style): Promise<Rendering> {
  if ("text" in output) return renderText(output.text.replace(/\n*$/, "\n"), style);
  if ("items" in output && style.jq === undefined && streams(output, style)) return renderLines(output, style);
  const { data, meta } = "items" in output ? await gather(output) : output;
  return { meta: () => meta, ...(await renderValue(data, meta, style)) };
}

const streams = ({ live }: ItemsOutput, { format }: Style) => format === "ndjson" || (live && format !== "csv");

export async function gather({ items, meta }: ItemsOutput): Promise<Result<unknown[]>> {
  const data: unknown[] = [];
  for await (const batch of items) for (const item of batch) data.push(item);
  return { data, meta: meta?.() };
}

/** An output as one value, unless it has none: text, bytes, or a stream with no end. */
export async function asResult(output: Output): Promise<Result | undefined> {
  if ("items" in output) return output.live ? undefined : gather(output);
  if (!("reply" in output)) return "data" in output ? output : undefined;
  const { reply, inspect } = output;
  const data = await jsonOf(reply);
  return data === undefined && !isEmpty(reply) ? undefined : { data, meta: inspect?.(data, false) };
}

const isEmpty = ({ head, rest }: Reply) => !head.length && !rest;

/** A reply's own bytes. A list among them still says if it is not whole. */
export function renderExactly({ reply, inspect }: ReplyOutput): Rendering {
  const contentType = reply.headers["content-type"] ?? "application/octet-stream";
  if (!inspect || mediaKind(contentType) !== "json") {
    return { chunks: chunksOf(reply), kind: "bytes", contentType, meta: () => inspect?.(undefined, false) };
  }
  const compactor = createCompactor();
  async function* chunks() {
    for await (const chunk of chunksOf(reply)) {
      compactor.push(Buffer.from(chunk));
      yield chunk;
    }
  }
  const meta = () => inspect(reply.rest ? compactor.outline() : tryParseJson(`${reply.head}`), !!reply.rest);
  return { chunks: chunks(), kind: "bytes", contentType, meta };
}

async function renderReply(output: ReplyOutput, style: Style): Promise<Rendering> {
  const { reply } = output;
  const meta = () => output.inspect?.(undefined, false) ?? {};
  if (isStream(reply))
    return render(
      { items: (await import("../http/events.ts")).valuesOf(reply), live: true, ended: !reply.rest, meta },
      style,
    );
  const isJson = mediaKind(reply.headers["content-type"]) === "json" && isPlainUtf8(reply);
  const isShaped = style.pick ?? style.jq;
  const asItCame = isJson && style.format === "compact" && !style.envelope && !style.terminal && isShaped === undefined;
  if (asItCame && reply.rest && opensJson(reply)) return renderLarge(output);

  const result = await asResult(output);
  if (result && (!asItCame || isEmpty(reply))) return render(result, style);
  if (result) {
    return { chunks: [compacted(reply.head)], kind: "json", contentType: "application/json", meta: () => result.meta };
  }
  // JSON that stops in the middle would otherwise pass as a reply of some other kind.
  if (isJson && opensJson(reply)) compacted(reply.head);
  if (isShaped === undefined && !style.terminal) return { ...renderExactly({ reply }), meta };

  const type = reply.headers["content-type"];
  const isText = mediaKind(type) !== "binary" || (!reply.rest && isUtf8(reply.head));
  if (isShaped === undefined && isText && !(await collect(reply)).includes(0))
    return { ...(await render({ text: await textOfReply(reply) }, style)), meta };
  await discard(reply);
  throw new ValidationError({
    subtype: isShaped ? "not_json" : "binary_output",
    message: `The reply is ${type ?? "of no stated type"}, ${isShaped ? "and --pick and --jq need JSON" : "which a terminal cannot show"}.`,
    hint: isShaped ? "Leave them out to get its bytes." : "Save it with --out FILE, or pipe it.",
  });
}

const opensJson = ({ head }: Reply) => /^\s*[[{]/.test(head.toString("latin1", 0, 256));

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
    for await (const chunk of chunksOf(reply)) yield compactor.push(chunk);
    yield compactor.end();
  }
  return {
    chunks: chunks(),
    kind: "json",
    contentType: "application/json",
    meta: () => inspect?.(compactor.outline() ?? [{}], true),
  };
}

/** How many items of a list may wait for a sign that every picked name exists. */
const PICK_PATIENCE = 1000;

function renderLines({ items, live, ended, meta }: ItemsOutput, style: Style): Rendering {
  const picker = style.pick && createPicker(style.pick);
  async function* chunks() {
    let [waiting, count] = ["", 0];
    for await (const batch of items) {
      waiting += jsonLines(picker ? batch.map(picker.pick) : batch, style);
      count += batch.length;
      if ((!live || ended) && count < PICK_PATIENCE && picker?.fault()) continue;
      yield waiting;
      waiting = "";
    }
    const fault = picker?.fault();
    if (fault) throw fault;
    yield waiting;
  }
  return { chunks: chunks(), kind: "lines", contentType: "application/x-ndjson", meta };
}
