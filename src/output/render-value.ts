import { isObject, parseJson, stringifyJson } from "../model/json.ts";
import type { Meta } from "../model/result.ts";
import { inert } from "../model/words.ts";
import { createPicker } from "./pick.ts";
import type { Rendered, Style } from "./style.ts";

/** JSON escapes only some of the characters that a terminal acts on. */
export const jsonFor = (value: unknown, { terminal }: Pick<Style, "terminal">, indent?: number): string => {
  const json = stringifyJson(value, indent);
  return terminal
    ? json.replace(/[^\n -~]/g, (c) => inert(c) || `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`)
    : json;
};

export const jsonLines = (values: unknown[], style: Style): string =>
  values.map((value) => `${jsonFor(value, style)}\n`).join("");

export function renderText(text: string, { terminal }: Pick<Style, "terminal">, contentType = "text/plain"): Rendered {
  return { chunks: [terminal ? inert(text) : text], kind: "text", contentType };
}

const ended = (text: string) => text && `${text.replace(/\n+$/, "")}\n`;

/** A value that is all in memory. `undefined` is an empty reply. */
export async function renderValue(whole: unknown, meta: Meta | undefined, style: Style): Promise<Rendered> {
  const picker = style.pick && createPicker(style.pick);
  const data = picker ? picker.pick(whole) : whole;
  const fault = picker?.fault();
  if (fault) throw fault;
  if (style.jq !== undefined) return renderJq(data, meta, style.jq, style);

  const { format, envelope } = style;
  if (format === "compact" || format === "pretty") {
    const value = envelope
      ? { ok: true, source: envelope, data: data ?? null, meta: { ...withCount(data, meta), notice: style.notice } }
      : data;
    const chunks = value === undefined ? [] : [`${jsonFor(value, style, format === "pretty" ? 2 : undefined)}\n`];
    return { chunks, kind: "json", contentType: "application/json", wrapped: !!envelope };
  }
  if (data === undefined) return renderText("", style);
  if (format === "ndjson")
    return { chunks: [jsonLines([data].flat(), style)], kind: "lines", contentType: "application/x-ndjson" };
  if (format === "csv") return renderText((await import("./csv.ts")).toCsv(data), style, "text/csv");
  // An author's own colours stay, so it is the data that is made harmless, before they see it.
  const text =
    style.humanFormat && !picker
      ? `${style.humanFormat(inertData(data))}`
      : (await import("./table.ts")).toTable(data, style);
  return { chunks: [ended(text)], kind: "text", contentType: "text/plain" };
}

const withCount = (data: unknown, meta?: Meta): Meta =>
  Array.isArray(data) ? { count: data.length, ...meta } : { ...meta };

async function renderJq(data: unknown, meta: Meta | undefined, program: string, style: Style): Promise<Rendered> {
  const outputs = await (await import("./jq.ts")).runJq(program, stringifyJson(data));
  if (style.format === "csv" || style.format === "ndjson" || style.json) {
    const values = outputs.map(parseJson);
    const rest = { ...style, jq: undefined, pick: undefined, envelope: undefined };
    if (values.length === 1 || style.format === "csv")
      return renderValue(values.length === 1 ? values[0] : values, meta, rest);
    return { chunks: [jsonLines(values, style)], kind: "lines", contentType: "application/x-ndjson" };
  }
  const print = (json: string) =>
    json[0] === '"' ? JSON.parse(json) : style.format === "compact" ? json : stringifyJson(parseJson(json), 2);
  return renderText(outputs.map((json) => `${print(json)}\n`).join(""), style);
}

function inertData(value: unknown): unknown {
  if (typeof value === "string") return inert(value);
  if (Array.isArray(value)) return value.map(inertData);
  if (!isObject(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [inert(key), inertData(field)]));
}
