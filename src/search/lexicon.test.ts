import { expect, test } from "vitest";
import { LEXICON } from "./lexicon.ts";

test("every line has the exact shape that look-ups rely on", () => {
  const lines = LEXICON.split("\n").slice(1, -1);
  const shape = /^( [a-z\d-]+){2,}$|^( [a-z\d-]+)+ [>=]( [a-z\d]+)+$/;
  expect(lines.filter((line) => !shape.test(line))).toEqual([]);
});
