import fc from "fast-check";
import { expect, test } from "vitest";
import { createCompactor } from "../output/compact.ts";
import { ExactNumber, parseJson, stringifyJson, withValueAt } from "./json.ts";

const seeded = { seed: 7, numRuns: 300 };

/** JSON as tokens, with numbers in every spelling and strings that look like numbers or structure. */
const { tokens } = fc.letrec((tie) => {
  const text = fc
    .oneof(fc.string({ unit: "binary" }), fc.stringMatching(/^[\\" [\]{}:,1.0]*$/))
    .map((one) => JSON.stringify(one));
  const joined = (parts) => parts.flatMap((part, index) => (index ? [",", ...part] : part));
  return {
    tokens: fc.oneof(
      { maxDepth: 4 },
      fc.stringMatching(/^-?(0|[1-9]\d{0,22})(\.\d{1,20})?([eE][+-]?\d{1,3})?$/).map((one) => [one]),
      fc.oneof(text, fc.constantFrom("true", "null")).map((one) => [one]),
      fc.array(tie("tokens"), { maxLength: 4 }).map((items) => ["[", ...joined(items), "]"]),
      fc
        .array(tie("tokens"), { maxLength: 4 })
        .map((values) => ["{", ...joined(values.map((value, index) => [`"k${index} 1.0"`, ":", ...value])), "}"]),
    ),
  };
});

test("parsing and writing gives back every digit", () => {
  fc.assert(
    fc.property(tokens, (parts) => stringifyJson(parseJson(parts.join(" \n"))) === parts.join("")),
    seeded,
  );
});

test("the compactor drops exactly the white space outside strings, wherever the chunks are cut", () => {
  const property = fc.property(tokens, fc.integer({ min: 1, max: 9 }), (parts, size) => {
    const bytes = Buffer.from(`{ "a" :\t[ ${parts.join("\r\n ")} ], "next": 1 }\n`);
    const compactor = createCompactor();
    const output = [];
    for (let at = 0; at < bytes.length; at += size) output.push(compactor.push(bytes.subarray(at, at + size)));
    output.push(Buffer.from(compactor.end()));
    expect(`${Buffer.concat(output)}`).toEqual(`{"a":[${parts.join("")}],"next":1}\n`);
    expect(compactor.outline()).toEqual({ a: [{}], next: 1 });
  });
  fc.assert(property, seeded);
});

test("the compactor keeps values that follow each other apart, and notices a cut", () => {
  const compactor = createCompactor();
  const output = ['{"a": 1}\n{"a": 2}\n', '[3]\n{"a"'].map((text) => compactor.push(Buffer.from(text)));
  expect(`${Buffer.concat(output)}`).toBe('{"a":1}\n{"a":2}\n[3]\n{"a"');
  expect(compactor.end).toThrow("middle");
});

test("what is not JSON is still refused", () => {
  for (const text of ["{1.0:2}", "[01.0]", "[1.]", "[1.0,]", "-", '"a'])
    expect(() => parseJson(text), text).toThrow(SyntaxError);
  expect(() => parseJson(`${"[".repeat(513)}${"]".repeat(513)}`)).toThrow("512");
});

test("an exact number does arithmetic, and keeps its digits as a string outside Reins", () => {
  const price = parseJson("1.10");
  expect(price instanceof ExactNumber).toBe(true);
  expect(price * 2).toEqual(2.2);
  expect(JSON.stringify(price)).toBe('"1.10"');
  expect(stringifyJson([2n ** 64n])).toBe("[18446744073709551616]");
});

test("__proto__ is a name like any other", () => {
  expect(stringifyJson(withValueAt(parseJson('{"__proto__":{"a":1.0}}'), ["__proto__", "b"], 2))).toBe(
    '{"__proto__":{"a":1.0,"b":2}}',
  );
  expect({}.b).toBeUndefined();
});
