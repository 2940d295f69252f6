/** A walk's items as one value, or as lines. */
import { type JsonObject, setOwn, withValueAt } from "../base/json.ts";
import { type Part, partKey } from "./list.ts";
import type { Batch } from "./walk.ts";

const pathTo = ({ within, name }: Part) => (within === undefined ? [name || "items"] : [within, name]);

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
      if (!byName.has(partKey(part))) byName.set(partKey(part), []);
      byName.get(partKey(part))?.push(part);
    }
  }
  const joined = [...byName.values()].map(joinParts);
  const [only, other] = joined;
  if (!only) return [];
  if (!other && (!only.keys || only.name === "")) return partValue(only);
  return joined.reduce((whole: unknown, part) => withValueAt(whole, pathTo(part), partValue(part)), {});
}

function joinParts(parts: Part[]): Part {
  const { name = "", within } = parts[0] ?? {};
  const isKeyed = parts.some(({ keys }) => keys?.length);
  return {
    name,
    within,
    items: parts.flatMap(({ items }) => items),
    keys: isKeyed ? parts.flatMap(({ keys = [] }) => keys) : undefined,
  };
}

/** An item a line. From the first page that shows a second part, each line is the joined object with one item in it. */
export async function* linesOfBatches(batches: AsyncIterable<Batch>): AsyncIterable<unknown[]> {
  const names = new Set<string>();
  for await (const { parts } of batches) {
    for (const part of parts) names.add(partKey(part));
    yield parts.flatMap((part) => {
      const { name, items, keys } = part;
      if (names.size === 1 && !keys) return items;
      return items.map((item, index) => {
        const value = partValue({ items: [item], keys: keys?.slice(index, index + 1) });
        return name ? withValueAt({}, pathTo(part), value) : value;
      });
    });
  }
}
