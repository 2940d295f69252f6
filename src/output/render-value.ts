import { isObject, parseJson, stringifyJson } from "../base/json.ts";
import { stripControlChars } from "../base/text.ts";
import type { Meta } from "../model/result.ts";
import { createPicker } from "./pick.ts";
import type { Rendered, Style } from "./style.ts";

/** JSON escapes only some of the characters that a terminal acts on. */
export const jsonFor = (value: unknown, { terminal }: Pick<Style, "terminal">, indent?: number): string => {
  const json = stringifyJson(value, indent);
  return terminal
    ? json.replace(/[^\n -~]/g, (c) => stripControlChars(c) || `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`)
    : json;
};

export const jsonLines = (values: unknown[], style: Pick<Style, "terminal">): string =>
  values.map((value) => `${jsonFor(value, style)}\n`).join("");

export function renderText(text: string, { terminal }: Pick<Style, "terminal">, contentType = "text/plain"): Rendered {
  return { chunks: [terminal ? stripControlChars(text) : text], kind: "text", contentType };
}

const withFinalNewline = (text: string) => text && `${text.replace(/\n+$/, "")}\n`;

/** Renders a value that is wholly in memory. `undefined` is an empty reply. */
export async function renderValue(whole: unknown, meta: Meta | undefined, style: Style): Promise<Rendered> {
  const picker = style.pick && createPicker(style.pick);
  const data = picker ? picker.pick(whole) : whole;
  const fault = picker?.fault();
  if (fault) throw fault;
  if (style.jq !== undefined) return renderJq(data, meta, style.jq, style);

  const { format } = style;
  if (format === "compact" || format === "pretty") return renderJson(data, meta, style);
  if (data === undefined) return renderText("", style);
  if (format === "ndjson")
    return { chunks: [jsonLines([data].flat(), style)], kind: "lines", contentType: "application/x-ndjson" };
  if (format === "csv") return renderText((await import("./csv.ts")).toCsv(data), style, "text/csv");
  // An author's formatter may add colours, so control characters are removed from its input and not its output.
  const text =
    style.humanFormat && !picker
      ? `${style.humanFormat(withoutControlChars(data))}`
      : (await import("./table.ts")).toTable(data, style);
  return { chunks: [withFinalNewline(text)], kind: "text", contentType: "text/plain" };
}

function renderJson(data: unknown, meta: Meta | undefined, style: Style): Rendered {
  const { format, envelope } = style;
  const value = envelope
    ? { ok: true, source: envelope, data: data ?? null, meta: { ...withCount(data, meta), notice: style.notice?.() } }
    : data;
  const chunks = value === undefined ? [] : [`${jsonFor(value, style, format === "pretty" ? 2 : undefined)}\n`];
  return { chunks, kind: "json", contentType: "application/json", wrapped: !!envelope };
}

const withCount = (data: unknown, meta?: Meta): Meta =>
  Array.isArray(data) ? { count: data.length, ...meta } : { ...meta };

async function runFilter(program: string, json: string, style: Style): Promise<string[]> {
  return (await import("./jq.ts")).runJq(program, json, style);
}

const printsJson = ({ format, json }: Style) => format === "csv" || format === "ndjson" || json;

/** One of jq's outputs as jq itself would print it with `--raw-output`. */
function rawLine(json: string, { format }: Pick<Style, "format">): string {
  if (json.startsWith('"')) return `${JSON.parse(json)}\n`;
  return `${format === "compact" ? json : stringifyJson(parseJson(json), 2)}\n`;
}

async function renderJq(data: unknown, meta: Meta | undefined, program: string, style: Style): Promise<Rendered> {
  const outputs = await runFilter(program, stringifyJson(data), style);
  if (!printsJson(style)) return renderText(outputs.map((json) => rawLine(json, style)).join(""), style);
  const values = outputs.map(parseJson);
  const rest = { ...style, jq: undefined, pick: undefined, envelope: undefined };
  if (values.length === 1) return renderValue(values[0], meta, rest);
  if (style.format === "csv") return renderValue(values, meta, rest);
  return { chunks: [jsonLines(values, style)], kind: "lines", contentType: "application/x-ndjson" };
}

/** Runs a filter on each of a stream's values, and gives a line for each output. */
export async function jqLines(values: unknown[], program: string, style: Style): Promise<string> {
  // The stream itself ends at the time limit, and what came before it must still be filtered.
  const deadline = style.deadline && Math.max(style.deadline, Date.now() + 1000);
  const outputs = await runFilter(program, jsonLines(values, { terminal: false }), { ...style, deadline });
  if (printsJson(style)) return jsonLines(outputs.map(parseJson), style);
  const text = outputs.map((json) => rawLine(json, { format: "compact" })).join("");
  return style.terminal ? stripControlChars(text) : text;
}

function withoutControlChars(value: unknown): unknown {
  if (typeof value === "string") return stripControlChars(value);
  if (Array.isArray(value)) return value.map(withoutControlChars);
  if (!isObject(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [stripControlChars(key), withoutControlChars(field)]),
  );
}
