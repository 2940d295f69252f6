import fc from "fast-check";
import { expect, test } from "vitest";
import { readClosingFields, readOpeningFields } from "./edges.ts";

const awkward = fc.string({ unit: fc.constantFrom('"', "\\", ",", ":", "{", "}", "[", "]", "a") });
const { value } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 2 }, awkward, fc.nat(), fc.array(tie("value")), fc.dictionary(awkward, tie("value"))),
}));

test("wherever the middle field is cut, the fields before it and after it are read", () => {
  const property = fc.property(value, value, value, fc.nat(), fc.boolean(), (first, middle, last, place, indents) => {
    const text = JSON.stringify({ first, middle: [middle], last }, null, indents ? 1 : 0);
    const start = text.indexOf("[", text.indexOf('"middle"'));
    const cut = start + (place % (text.lastIndexOf("]", text.indexOf('"last"')) - start + 1));
    expect(readOpeningFields(text.slice(0, cut))).toEqual({ first, middle: [{}] });
    expect(readClosingFields(text.slice(cut))).toEqual({ last });
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});

test("an end that lies inside one value has no fields", () => {
  expect(readClosingFields('1},{"ok":false,"error":"x"}]}')).toEqual({});
});
