import { isObject, parseJson, stringifyJson } from "../../base/json.ts";
import { sizeOf } from "../../manual/manual.ts";

/**
 * The JSON text if it has at most `budget` bytes. A client cannot read a file of ours, so a larger one is replaced by
 * a smaller value of the same shape, which shows the fields to ask for.
 */
export function shortened(json: string, budget: number, hint: string): string {
  const bytes = sizeOf(json);
  if (bytes <= budget) return json;
  const value = parseJson(json);
  const note = { truncated: true, bytes, count: Array.isArray(value) ? value.length : undefined, hint };
  // Most callers will ask again, so a preview that filled the budget would be paid for twice.
  for (let scale = budget / 2; scale >= 1; scale *= 0.7) {
    const text = stringifyJson({ ...note, preview: scaled(value, scale) });
    if (sizeOf(text) <= Math.max(budget / 2, Math.min(budget, 2000))) return text;
  }
  return stringifyJson(note);
}

/** As the scale falls, lists go first, then long strings, and last the fields and the depth. */
function scaled(value: unknown, scale: number, depth = 0): unknown {
  const more = (left: number) => `… ${left} more`;
  if (typeof value === "string") {
    const length = Math.ceil(Math.max(scale, 20));
    return value.length > length ? value.slice(0, length).toWellFormed() + more(value.length - length) : value;
  }
  if (!Array.isArray(value) && !isObject(value)) return value;
  if (depth > Math.log2(scale)) return "…";
  if (Array.isArray(value)) {
    const items = value.slice(0, Math.ceil(scale / 100)).map((item) => scaled(item, scale, depth + 1));
    return items.length < value.length ? [...items, more(value.length - items.length)] : items;
  }
  const all = Object.entries(value);
  const fields = all.slice(0, Math.ceil(scale * 10)).map(([name, field]) => [name, scaled(field, scale, depth + 1)]);
  return Object.fromEntries(fields.length < all.length ? [...fields, ["…", more(all.length - fields.length)]] : fields);
}
