import fc from "fast-check";
import { expect, test } from "vitest";
import { boolean, integer, list, number, record, string } from "../../test/support/documents.ts";
import { stringifyJson } from "../base/json.ts";
import { coerce, conform, findBrokenJson, splitCommaLists } from "./coerce.ts";

const SEEDED = { seed: 8259, numRuns: 300 };

const noRefs = () => undefined;
const read = (schema, ...texts) => stringifyJson(coerce(texts, schema, noRefs));
const either = (...anyOf) => ({ anyOf });
const nullable = { type: ["string", "null"] };
const anyObject = { type: "object" };

test("text for a string stays text, whatever it looks like", () =>
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.json()), (text) => {
      expect(read(string, text)).toBe(JSON.stringify(text));
      expect(findBrokenJson([text], string, noRefs)).toBeUndefined();
    }),
    SEEDED,
  ));

test("any value can be given as JSON to a field that takes any type", () =>
  fc.assert(
    fc.property(fc.json(), (json) => {
      expect(read({}, json)).toBe(json);
      expect(read(either(string, number, boolean, anyObject, list({}), { type: "null" }), json)).toBe(json);
    }),
    SEEDED,
  ));

test("an array or an object with faults inside never becomes text", () =>
  fc.assert(
    fc.property(fc.oneof(fc.array(fc.jsonValue()), fc.dictionary(fc.string(), fc.jsonValue())), (value) => {
      const json = JSON.stringify(value);
      expect(read(either(string, list(integer), record({ a: integer }, { required: ["a"] })), json)).toBe(json);
    }),
    SEEDED,
  ));

test("an array or an object that is cut short is found to be broken", () =>
  fc.assert(
    fc.property(
      fc.oneof(fc.array(fc.jsonValue()), fc.dictionary(fc.string(), fc.jsonValue())),
      fc.nat(),
      (value, cut) => {
        const json = JSON.stringify(value);
        expect(findBrokenJson([json.slice(0, 1 + (cut % (json.length - 1)))], {}, noRefs)).toBeDefined();
      },
    ),
    SEEDED,
  ));

test("a number keeps its digits", () =>
  fc.assert(
    fc.property(fc.stringMatching(/^-?[1-9]\d{0,25}(\.\d{1,20})?$/), (digits) => read(number, digits) === digits),
    SEEDED,
  ));

test("a repeated flag and a JSON array say the same", () =>
  fc.assert(
    fc.property(fc.array(fc.bigInt(), { minLength: 1 }), (items) => {
      expect(read(list(integer), ...items.map(String))).toBe(`[${items}]`);
      expect(read(list(integer), `[${items}]`)).toBe(`[${items}]`);
    }),
    SEEDED,
  ));

test("JSON arrays in a repeated flag are joined, unless the items are arrays", () => {
  expect(read(list(string), '["a","b"]', "c")).toBe('["a","b","c"]');
  expect(read(list(list(integer)), "[1]", "[2]")).toBe("[[1],[2]]");
});

test.each([
  [boolean, "false", "false"],
  [boolean, "no", '"no"'],
  [integer, "7.0", "7"],
  [integer, "0x10", '"0x10"'],
  [integer, "null", "null"],
  [nullable, "null", "null"],
  [nullable, '"null"', '"null"'],
  [nullable, '"a phrase"', '"\\"a phrase\\""'],
  [either(string, integer), "5", "5"],
  [either(string, integer), '"5"', '"5"'],
  [either(string, integer), "007", '"007"'],
  [either(string, integer), "1.0", '"1.0"'],
  [either(string, integer), "true", '"true"'],
  [either(string, { ...integer, minimum: 9 }), "5", "5"],
  [either(integer, number), "7.0", "7.0"],
  [either({ enum: ["now"] }, integer), "5", "5"],
  [either({ enum: ["all"] }, list(string)), "all", '"all"'],
  [either({ enum: ["all"] }, list(string)), "a", '["a"]'],
  [{ type: ["string", "integer"], allOf: [string] }, "5", '"5"'],
  [{ maxLength: 5 }, "12345", '"12345"'],
  [list(string), "[draft] a", '["[draft] a"]'],
  [list(string), "5", '["5"]'],
  [list(integer), "null", "null"],
  [{ prefixItems: [string], items: false }, "5", '["5"]'],
  [list({}), "5", "[5]"],
  [list(record({ a: integer })), '{"a":1}', '[{"a":1}]'],
  [{ enum: [1, 2] }, "2", "2"],
  [{}, "seven", '"seven"'],
])("%j reads %s as %s", (schema, text, expected) => expect(read(schema, text)).toBe(expected));

test.each(['["a",', "[a,b]", "['a']", "[1,2]]", '{"a":1}}', '{"a":1} {"b":2}', "{a:1}", "{'a':1}", '{\\"a\\":1}'])(
  "%s is broken JSON",
  (text) => expect(findBrokenJson([text], {}, noRefs)).toBeDefined(),
);

test.each(["[1] a note", "[[page]] moved", "[text](url)", "{name} is here", "{{name}}", "{ viewer { login } }"])(
  "%s is text",
  (text) => expect(findBrokenJson([text], {}, noRefs)).toBeUndefined(),
);

test("only the JSON that a field takes can be broken", () => {
  expect(findBrokenJson(['{"a":'], either(string, list(string)), noRefs)).toBeUndefined();
  expect(findBrokenJson(['{"a":'], list(anyObject), noRefs)).toBeDefined();
});

test.each([
  [either(string, integer), "5", '"5"'],
  [either(string, integer), '"5"', '"\\"5\\""'],
  [integer, "5", "5"],
  [string, 5, '"5"'],
  [list(string), "a", '["a"]'],
  [{ type: ["integer", "null"] }, "null", '"null"'],
])("%j takes the value %j as %s", (schema, value, expected) =>
  expect(stringifyJson(conform(value, schema, noRefs))).toBe(expected),
);

test.each([
  [integer, "1, 2", ["1", "2"]],
  [integer, "[1,2]", ["[1,2]"]],
  [{ enum: ["a", "b"] }, "a,c", ["a", "c"]],
  [{ enum: ["a,b"] }, "a,b", ["a,b"]],
  [{ ...string, format: "date" }, "2031-04-09,2031-04-10", ["2031-04-09", "2031-04-10"]],
  [{ ...string, pattern: "^\\w+$" }, "a,b", ["a", "b"]],
  [string, "Smith, Ann", ["Smith, Ann"]],
])("items of %j split %s into %j", (items, text, expected) =>
  expect(splitCommaLists([text], list(items), noRefs)).toEqual(expected),
);
