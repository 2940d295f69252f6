import fc from "fast-check";
import { expect, test } from "vitest";
import { memoryFile, readPack, writePack } from "./pack.ts";

test("a pack gives back each value, and nothing for any other key", () => {
  const key = fc.string({ unit: "grapheme", maxLength: 3 });
  const property = fc.property(
    fc.array(fc.tuple(key, fc.oneof(fc.uint8Array(), key)), { maxLength: 300, size: "max" }),
    key,
    (pairs, other) => {
      const entries = new Map(pairs);
      const lookup = readPack(memoryFile(writePack(entries)));
      for (const [name, value] of entries) expect(Buffer.compare(lookup(name), Buffer.from(value))).toBe(0);
      expect(lookup(other) !== undefined).toBe(entries.has(other));
    },
  );
  fc.assert(property, { seed: 3, numRuns: 50 });
});

test("a file that is cut short, or is no pack, is not opened", () => {
  const pack = writePack(new Map([["a", "b"]]));
  for (const bytes of [pack.subarray(0, -1), Buffer.alloc(0), Buffer.alloc(pack.length)])
    expect(readPack(memoryFile(bytes))).toBeUndefined();
});
