import { isObject, type JsonObject, textOf } from "../base/json.ts";
import { findArray, listWithSiblings } from "../paging/list.ts";

/** The list in an object that only wraps one, such as `{ total, items }`. */
export function wrappedList(data: unknown): [name: string, items: unknown[]] | undefined {
  if (!isObject(data) || "id" in data) return undefined;
  const path = findArray(data) ?? [];
  const [name, deeper] = path;
  if (name === undefined || deeper !== undefined) return undefined;
  const { items, parts } = listWithSiblings(data, path, []);
  return isObject(items[0]) && parts.filter((part) => isObject(part.items[0])).length === 1 ? [name, items] : undefined;
}

/** An item's fields as text, nested ones under dotted names. */
export function cellsOf(item: unknown, cells = new Map<string, unknown>(), prefix = ""): Map<string, unknown> {
  if (!isObject(item) || (prefix && !Object.keys(item).length)) return cells.set(prefix.slice(0, -1) || "value", item);
  for (const [key, field] of Object.entries(item as JsonObject)) cellsOf(field, cells, `${prefix}${key}.`);
  return cells;
}

export const cellText = (value: unknown): string => (value === null || value === undefined ? "" : textOf(value));

/** Every column that any row has, less those that only stand for an object which other rows spell out. */
export function columnsOf(rows: Map<string, unknown>[]): string[] {
  const filled = new Map<string, boolean>();
  for (const row of rows) for (const [name, value] of row) filled.set(name, filled.get(name) || value !== null);
  const names = [...filled.keys()];
  const parents = new Set(names.flatMap((name) => [...name.matchAll(/\./g)].map(({ index }) => name.slice(0, index))));
  return names.filter((name) => filled.get(name) || !parents.has(name));
}
