import fc from "fast-check";
import { expect, test } from "vitest";
import { boolean, integer, list, number, record, string } from "../../test/support/documents.ts";
import { parseJson } from "../base/json.ts";
import { validate } from "./validate.ts";

const SEEDED = { seed: 2020, numRuns: 400 };

const faults = (value, schema, shared = {}) =>
  validate(value, schema, (ref) => shared[ref]).map(({ kind, path }) => `${kind} ${path.join(".")}`.trim());

/** A schema, a value that fits it, and one that does not, with the place of its fault. */
const { example } = fc.letrec((tie) => ({
  example: fc.oneof(
    { maxDepth: 4 },
    fc.integer().map((n) => ({ schema: { ...integer, maximum: n }, good: n, bad: n + 1, at: [] })),
    fc.string({ unit: "binary" }).map((s) => ({
      schema: { ...string, maxLength: [...s].length },
      good: s,
      bad: `${s}x`,
      at: [],
    })),
    fc.string().map((s) => ({ schema: { enum: [s] }, good: s, bad: `${s}x`, at: [] })),
    tie("example").map(({ schema, good, bad, at }) => ({
      schema: list(schema),
      good: [good],
      bad: [good, bad],
      at: [1, ...at],
    })),
    fc
      .tuple(fc.constantFrom("a", "constructor", "__proto__"), tie("example"))
      .map(([key, { schema, good, bad, at }]) => ({
        schema: record({ [key]: schema }, { required: [key] }),
        good: { [key]: good },
        bad: { [key]: bad },
        at: [key, ...at],
      })),
    tie("example").map((inner) => ({ ...inner, schema: { allOf: [{}, inner.schema] } })),
    tie("example").map((inner) => ({ ...inner, schema: { oneOf: [boolean, inner.schema] } })),
  ),
}));

test("a value that fits passes, and one wrong part is found in its place", () =>
  fc.assert(
    fc.property(example, ({ schema, good, bad, at }) => {
      expect(faults(good, schema)).toEqual([]);
      expect(validate(bad, schema, () => undefined).map(({ path }) => path)).toEqual([at]);
    }),
    SEEDED,
  ));

test("any JSON against any schema gives faults that read as sentences", () =>
  fc.assert(
    fc.property(example, fc.jsonValue(), ({ schema }, value) => {
      for (const { message } of validate(value, schema, () => undefined)) expect(message).toMatch(/^(must|is) /);
    }),
    SEEDED,
  ));

const [cat, dog] = ["cat", "dog"].map((kind) => record({ kind: { const: kind }, [`${kind}Age`]: integer }));

test.each([
  ["an unlisted field", { b: 1 }, record({ a: string }), ["unknown b"]],
  ["any field where none is listed", { b: 1 }, { type: "object" }, []],
  ["other fields by their schema", { b: "x" }, record({ a: string }, { additionalProperties: integer }), ["type b"]],
  [
    "fields from each part of an allOf",
    { a: "", b: 1 },
    { allOf: [record({ a: string }), record({ b: integer })] },
    [],
  ],
  ["a required readOnly field", {}, record({ id: { readOnly: true } }, { required: ["id", "n"] }), ["missing n"]],
  ["the alternative that a tag points to", { kind: "dog", dogAge: "x" }, { oneOf: [cat, dog] }, ["type dogAge"]],
  ["a value that fits two alternatives", 1, { oneOf: [integer, number] }, []],
  ["null where the choices omit it", null, { type: ["string", "null"], enum: ["a"] }, []],
  ["numbers listed as a string's choices", "1", { ...string, enum: [1] }, []],
  ["a choice whose accent is typed apart", "e\u0308", { enum: ["\u00eb"] }, []],
  [
    "a field that only an alternative requires",
    { b: 1 },
    record({ a: string }, { anyOf: [{ required: ["a"] }, { required: ["b"] }] }),
    [],
  ],
  [
    "a field that a pattern matches",
    { "x-a": "" },
    { patternProperties: { "^x-": string }, additionalProperties: integer },
    [],
  ],
  ["a wrong field that a pattern matches", { "x-a": 1 }, { patternProperties: { "^x-": string } }, ["type x-a"]],
  ["items by position, then the rest", ["a", 1, "b"], { prefixItems: [string], items: integer }, ["type 2"]],
  ["a constant whose fields are in another order", parseJson('{"b":1.0,"a":2}'), { const: { a: 2, b: 1 } }, []],
  ["a long integer", parseJson("9007199254740993"), integer, []],
  ["an exclusive bound", 0, { ...number, exclusiveMinimum: 0 }, ["value"]],
  ["a pattern that needs loose syntax", "a.b", { pattern: "^[\\w-.]+$" }, []],
  ["a pattern that needs Unicode", "1", { pattern: "^\\p{L}$" }, ["value"]],
  ["a pattern in another dialect", "abc", { pattern: "\\A[a-z]+\\z" }, []],
  ["a pattern that does not compile", "abc", { pattern: "(?i)(" }, []],
  ["a pattern that runs away", `${"a".repeat(60)}!`, { pattern: "^(a+)+$" }, []],
  ["long texts against a pattern", ["ab".repeat(20), "ba".repeat(20)], list({ pattern: "^(ab)+$" }), ["value 1"]],
  [
    "a long text against alternative patterns",
    "c".repeat(20),
    { anyOf: [{ pattern: "^(a)+$" }, { pattern: "^(b)+$" }] },
    ["value"],
  ],
])("%s", (_, value, schema, expected) => expect(faults(value, schema)).toEqual(expected));

test("a parent that lists its children, which inherit from it, ends", () => {
  const shared = {
    Pet: record({ name: string }, { oneOf: [{ $ref: "Cat" }] }),
    Cat: { allOf: [{ $ref: "Pet" }, record({ lives: integer })] },
  };
  expect(faults({ name: "a", lives: "x" }, { $ref: "Pet" }, shared)).toEqual(["type lives"]);
});

test("alternatives inside alternatives do not multiply the work", () => {
  const Node = { anyOf: [1, 2, 3].map(() => record({ next: { $ref: "Node" } })) };
  const value = Array.from({ length: 60 }).reduce((next) => ({ next }), 1);
  expect(faults(value, Node, { Node })).toHaveLength(1);
});
