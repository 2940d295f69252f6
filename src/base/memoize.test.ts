import { expect, test } from "vitest";
import { memoizeText } from "./memoize.ts";

test("a text's value is made once", () => {
  const wrap = memoizeText((text) => ({ text }));
  expect(wrap("a")).toBe(wrap("a"));
});

test("a long text's value is not kept", () => {
  const wrap = memoizeText((text) => ({ text }));
  expect(wrap("a".repeat(1000))).not.toBe(wrap("a".repeat(1000)));
});

test("a text's value is forgotten after many others", () => {
  const wrap = memoizeText((text) => ({ text }));
  const first = wrap("a");
  for (let n = 0; n < 1000; n++) wrap(`${n}`);
  expect(wrap("a")).not.toBe(first);
});
