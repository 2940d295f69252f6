import fc from "fast-check";
import { expect, test } from "vitest";
import { boolean, integer, list, number, record, string } from "../../test/support/documents.ts";
import { stringifyJson } from "../model/json.ts";
import { coerce } from "./coerce.ts";

const SEEDED = { seed: 8259, numRuns: 300 };

const read = (schema, ...texts) => stringifyJson(coerce(texts, schema, () => undefined));

test("text for a string stays text, whatever it looks like", () =>
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.json()), (text) => read(string, text) === JSON.stringify(text)),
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

test.each([
  [boolean, "false", "false"],
  [boolean, "no", '"no"'],
  [integer, "7.0", "7"],
  [integer, "0x10", '"0x10"'],
  [{ type: ["string", "null"] }, "null", "null"],
  [{ type: ["string", "integer"] }, "5", '"5"'],
  [{ anyOf: [{ enum: ["now"] }, integer] }, "5", "5"],
  [{ anyOf: [record({ a: integer }), string] }, '{"a":"x"}', '{"a":"x"}'],
  [list(string), "[draft] a", '["[draft] a"]'],
  [list(record({ a: integer })), '{"a":1}', '[{"a":1}]'],
  [{ enum: [1, 2] }, "2", "2"],
  [{}, "7", '"7"'],
  [{}, "[7]", "[7]"],
])("%j reads %s as %s", (schema, text, expected) => expect(read(schema, text)).toBe(expected));
