import fc from "fast-check";
import { expect, test } from "vitest";
import { ValueSplitter } from "./json-values.ts";

const values = fc.array(fc.jsonValue({ stringUnit: "binary" }));

test("values are found whatever stands between them, and wherever the chunks end", () => {
  const property = fc.property(
    values,
    fc.constantFrom("\n", " ", "\r\n\x1e"),
    fc.nat(2),
    fc.integer({ min: 1, max: 9 }),
    (given, gap, indent, size) => {
      const texts = given.map((value) => JSON.stringify(value, null, indent));
      const bytes = Buffer.from(texts.map((text) => text + gap).join(""));
      const splitter = new ValueSplitter();
      const found = [];
      for (let at = 0; at < bytes.length; at += size) found.push(...splitter.push(bytes.subarray(at, at + size)));
      expect(found.map((text) => text.trimEnd())).toEqual(texts);
      expect(splitter.hasRest).toBe(false);
    },
  );
  fc.assert(property, { seed: 14 });
});

test("an array that is cut anywhere is not a value", () => {
  const property = fc.property(values, fc.nat(), (given, cut) => {
    const bytes = Buffer.from(JSON.stringify(given));
    const splitter = new ValueSplitter();
    expect(splitter.push(bytes.subarray(0, 1 + (cut % (bytes.length - 1))))).toEqual([]);
    expect(splitter.hasRest).toBe(true);
  });
  fc.assert(property, { seed: 14 });
});
