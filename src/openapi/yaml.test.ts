import fc from "fast-check";
import { dump } from "js-yaml";
import { describe, expect, test } from "vitest";
import { stringifyJson } from "../base/json.ts";
import { countKeys, findRepeatedKeys, scanJson } from "./json-scan.ts";
import { parseYaml } from "./yaml.ts";

const asJson = (text) => stringifyJson(parseYaml(text, "data").documents[0]);

test.each([
  ["[1.0, 9007199254740993, -1e3]", "[1.0,9007199254740993,-1e3]"],
  ["[+1, .5, -.5, 2., 0x1F, 0o644]", "[1,0.5,-0.5,2.0,31,420]"],
  ["[0644, NO, 2031-04-09, 12:30, .inf, 1_000]", '["0644","NO","2031-04-09","12:30",".inf","1_000"]'],
  ["{1.10: a}", '{"1.10":"a"}'],
  ["[!!int '3', !!str 3]", '[3,"3"]'],
  ["{a: &a {b: 1, c: 2}, d: {<<: *a, c: 3}}", '{"a":{"b":1,"c":2},"d":{"b":1,"c":3}}'],
])("the data %s is %s", (text, json) => expect(asJson(text)).toBe(json));

test("every document that is not empty is returned", () => {
  expect(parseYaml("---\na: 1\n---\n# nothing\n---\nb: 2\n---\n", "data").documents).toEqual([{ a: 1 }, { b: 2 }]);
});

test("an error gives the place, and quotes no value", () => {
  expect(() => parseYaml("a: 1\nb: s3cret: c", "data")).toThrow(/^[a-z ]+ at line 2, column \d+$/);
});

test("a tag of another tool is refused, since its value would be misread", () => {
  expect(() => parseYaml("a: !include b.yaml", "data")).toThrow(/unknown tag/);
});

describe("repeated keys", () => {
  test.each([
    ["a: 1\nb: 2\n'a' : 3", [{ key: "a", line: 3 }]],
    ["- {a: 1,\n   a: 2}", [{ key: "a", line: 2 }]],
    ["200: a\n'200': b", [{ key: "200", line: 2 }]],
    ["a: {a: a}\nb: [a: 1, a: 2]\nc:\n- a: 1\n- a: 2", []],
    ["a: &a {b: 1}\nc: {<<: *a, b: 2}", []],
  ])("in %j", (text, expected) => expect(parseYaml(text, "data").repeatedKeys).toEqual(expected));

  test("none is found where there is none", () => {
    fc.assert(
      fc.property(fc.jsonValue(), (value) => {
        const text = JSON.stringify(value, null, 1);
        expect(findRepeatedKeys(text)).toEqual([]);
        expect(scanJson(text).keyCount).toBe(countKeys(JSON.parse(text)));
        expect(parseYaml(dump(value), "data").repeatedKeys).toEqual([]);
      }),
      { seed: 1 },
    );
  });

  test("one is found whatever lies between", () => {
    fc.assert(
      fc.property(fc.string(), fc.jsonValue(), (key, value) => {
        const text = `{${JSON.stringify(key)}: ${JSON.stringify(value)},\n${JSON.stringify(key)}: 1}`;
        expect(findRepeatedKeys(text)).toEqual([{ key, line: 2 }]);
        expect(scanJson(text).keyCount).toBeGreaterThan(countKeys(JSON.parse(text)));
        expect(parseYaml(text, "data").repeatedKeys).toEqual([{ key, line: 2 }]);
      }),
      { seed: 1 },
    );
  });
});
