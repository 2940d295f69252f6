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
  const byName = new Map<string, Part[]>();
  for await (const { parts } of batches) {
    for (const part of parts) {
      if (!byName.has(part.name)) byName.set(part.name, []);
      byName.get(part.name)?.push(part);
    }
  }
  const joined = [...byName].map(([name, parts]) => joinParts(name, parts));
  const [only, other] = joined;
  if (!only) return [];
  if (!other && (!only.keys || only.name === "")) return partValue(only);
  return Object.fromEntries(joined.map((part) => [part.name || "items", partValue(part)]));
}

function joinParts(name: string, parts: Part[]): Part {
  const isKeyed = parts.some(({ keys }) => keys?.length);
  return {
    name,
    items: parts.flatMap(({ items }) => items),
    keys: isKeyed ? parts.flatMap(({ keys = [] }) => keys) : undefined,
  };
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
