/** The three forms in which a walk's items are given: as one value, as lines, and as a flat list. */
import { type JsonObject, setOwn } from "../base/json.ts";
import type { Part } from "./list.ts";
import type { Batch } from "./walk.ts";

/** The items that limits and totals count. */
export const countedItems = ({ parts }: Batch): unknown[] =>
  parts.flatMap((part) => (part.isRelated ? [] : part.items));

function partValue({ items, keys }: Pick<Part, "items" | "keys">): unknown {
  if (!keys) return items;
  const byKey: JsonObject = {};
  for (const [index, key] of keys.entries()) setOwn(byKey, key, items[index]);
  return byKey;
}

/** One array, or, where pages hold several lists or items by id, one object with each part joined. */
export async function joinBatches(batches: AsyncIterable<Batch>): Promise<unknown> {
  const joined = new Map<string, Part>();
  for await (const { parts } of batches) {
    for (const { name, items, keys } of parts) {
      const whole = joined.get(name) ?? { name, items: [] };
      joined.set(name, whole);
      for (const item of items) whole.items.push(item);
      if (keys) whole.keys ??= [];
      for (const key of keys ?? []) whole.keys?.push(key);
    }
  }
  const [only, other] = joined.values();
  if (!only) return [];
  if (!other && (!only.keys || only.name === "")) return partValue(only);
  return Object.fromEntries([...joined.values()].map((part) => [part.name || "items", partValue(part)]));
}

/** An item a line. From the first page that shows a second part, each line is the joined object with one item in it. */
export async function* linesOfBatches(batches: AsyncIterable<Batch>): AsyncIterable<unknown[]> {
  const names = new Set<string>();
  for await (const { parts } of batches) {
    for (const { name } of parts) names.add(name);
    yield parts.flatMap(({ name, items, keys }) => {
      if (names.size === 1 && !keys) return items;
      return items.map((item, index) => {
        const value = partValue({ items: [item], keys: keys?.slice(index, index + 1) });
        return name ? { [name]: value } : value;
      });
    });
  }
}
