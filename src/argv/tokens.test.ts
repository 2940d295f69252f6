import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { shellLine } from "../base/text.ts";
import { toArgv } from "./line.ts";
import { isWord, tokenise } from "./tokens.ts";

const text = fc.oneof(fc.string({ unit: "grapheme" }), fc.stringMatching(/^[-=a5 '"$`\\\n*]{0,6}$/));

test("any words and values come back from the arguments that spell them", () => {
  const property = fc.property(fc.array(text), fc.array(text), (words, values) => {
    const tokens = tokenise(
      toArgv(
        { head: [], words },
        values.map((value) => ({ raw: [`--flag=${value}`] })),
      ),
      () => true,
    );
    expect(tokens.filter(isWord).map(({ word }) => word)).toEqual(words);
    expect(tokens.filter((token) => !isWord(token)).map(({ value }) => value)).toEqual(values);
  });
  fc.assert(property, { seed: 5 });
});

test("a shell reads a quoted line as the words that made it", () => {
  const words = fc.sample(text, { seed: 5, numRuns: 300 });
  expect(
    execFileSync("sh", ["-c", `printf '%s\\0' ${shellLine(words)}`], { encoding: "utf8" })
      .split("\0")
      .slice(0, -1),
  ).toEqual(words);
});
