/** Fits a tool's reply into its budget. A client cannot read a file of ours, so nothing is written to disk. */
import type { ErrorReport } from "../../base/errors.ts";
import { isObject, parseJson, stringifyJson } from "../../base/json.ts";
import type { Notice } from "../../model/notice.ts";
import { toBrief } from "../../output/brief.ts";
import type { BriefSubject } from "../../output/brief-fields.ts";
import type { ToolResult } from "./tools.ts";

const sizeOf = (text: string) => Buffer.byteLength(text);

interface Fitted {
  json: string;
  notices?: Notice[];
}

const RETURN_LESS = "The script ran to its end, so do not repeat any writes. Return fewer items or fields.";

/** The result as it is, or else in its brief form, or else cut. */
export async function fitResult(result: ToolResult, budget: number, whenCut: string): Promise<Fitted> {
  const { json, notices = [], isFromScript } = result;
  const bytes = sizeOf(json);
  if (bytes <= budget) return { json, notices };
  const hint = isFromScript ? RETURN_LESS : whenCut;
  const subject = await result.briefSubject?.();
  const brief = subject && toBriefJson(json, subject);
  if (!brief || sizeOf(brief) > budget) return { json: shorten(json, budget, hint), notices };
  const message = `The result has ${bytes} bytes, which is too many, so this is its brief form: only the main fields.`;
  return { json: brief, notices: [{ type: "brief", message, hint }, ...notices] };
}

function toBriefJson(json: string, subject: BriefSubject): string | undefined {
  const brief = toBrief(parseJson(json), subject);
  // Nothing is left of a result that is all long text, and a preview of that says more.
  const isEmpty = [brief].flat().every((item) => isObject(item) && !Object.keys(item).length);
  return isEmpty ? undefined : stringifyJson(brief);
}

/** The parts of an error that have no bound of their own are a stream's values and a script's writes. */
export function fitError(error: ErrorReport & { received?: unknown }, budget: number): Fitted {
  const bounded = (value: unknown, hint: string) =>
    value === undefined ? undefined : parseJson(shorten(stringifyJson(value), budget, hint));
  const received = bounded(error.received, "Ask for less with --pick a,b.c or --max-items N.");
  const writes = bounded(error.writes, "These are only the first of the writes. Read the API to see what was done.");
  return { json: stringifyJson({ ok: false, error: { ...error, received, writes } }) };
}

/**
 * The JSON text if it has at most `budget` bytes. A larger one is replaced by a smaller value of the same shape, which
 * shows the fields to ask for.
 */
export function shorten(json: string, budget: number, hint: string): string {
  const bytes = sizeOf(json);
  if (bytes <= budget) return json;
  const value = parseJson(json);
  const note = { truncated: true, bytes, count: Array.isArray(value) ? value.length : undefined, hint };
  // Most callers will ask again, so a preview that filled the budget would be paid for twice.
  for (let scale = budget / 2; scale >= 1; scale *= 0.7) {
    const text = stringifyJson({ ...note, preview: scaleDown(value, scale) });
    if (sizeOf(text) <= Math.max(budget / 2, Math.min(budget, 2000))) return text;
  }
  return stringifyJson(note);
}

/** As the scale falls, lists go first, then long strings, and last the fields and the depth. */
function scaleDown(value: unknown, scale: number, depth = 0): unknown {
  const more = (left: number) => `… ${left} more`;
  if (typeof value === "string") {
    const length = Math.ceil(Math.max(scale, 20));
    return value.length > length ? value.slice(0, length).toWellFormed() + more(value.length - length) : value;
  }
  if (!Array.isArray(value) && !isObject(value)) return value;
  if (depth > Math.log2(scale)) return "…";
  if (Array.isArray(value)) {
    const items = value.slice(0, Math.ceil(scale / 100)).map((item) => scaleDown(item, scale, depth + 1));
    return items.length < value.length ? [...items, more(value.length - items.length)] : items;
  }
  const all = Object.entries(value);
  const fields = all.slice(0, Math.ceil(scale * 10)).map(([name, field]) => [name, scaleDown(field, scale, depth + 1)]);
  return Object.fromEntries(fields.length < all.length ? [...fields, ["…", more(all.length - fields.length)]] : fields);
}
