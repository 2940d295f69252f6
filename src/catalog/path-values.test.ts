import fc from "fast-check";
import { expect, test } from "vitest";
import { encode } from "../base/url.ts";
import { readPathValues } from "./path-values.ts";

test("a value that was encoded into a path is read back", () => {
  const value = fc.string({ unit: "grapheme", minLength: 1 }).filter((text) => !text.includes("\0"));
  const property = fc.property(value, value, (depot, name) => {
    const path = `/depots/${encode(depot)}/reports/${encode(name)}.csv`;
    const read = (placeholder) => readPathValues("/depots/{depot}/reports/{name}.csv", path, placeholder)?.[0];
    expect([read("depot"), read("name")]).toEqual([depot, name]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
