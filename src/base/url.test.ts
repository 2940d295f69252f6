import fc from "fast-check";
import { expect, test } from "vitest";
import { editQuery, encode, joinUrl, splitUrl } from "./url.ts";

test("a URL is split at its first question mark", () => {
  expect(splitUrl("/echo?return=/a?b=1&keep=2")).toEqual({ path: "/echo", query: "return=/a?b=1&keep=2" });
  expect(splitUrl("/echo")).toEqual({ path: "/echo", query: "" });
});

test("a base URL keeps its query", () => {
  expect(joinUrl("https://a.test/v1/?to=/a?b", "/bins?x=1")).toBe("https://a.test/v1/bins?x=1&to=/a?b");
});

test("a new pair replaces every pair of its name, however that was encoded", () => {
  expect(editQuery("/a?id[]=1&x=+&id%5b%5d=2", [["id%5B%5D", "3"]])).toBe("/a?x=+&id%5B%5D=3");
});

test("editing a query keeps the bytes of the other pairs", () => {
  const pair = fc.stringMatching(/^[a-c?=%+/[\]]{1,8}$/);
  fc.assert(
    fc.property(fc.array(pair, { minLength: 1 }), fc.string(), (pairs, value) => {
      const url = `/a?${pairs.join("&")}`;
      expect(editQuery(url, [["page", encode(value)]])).toBe(`${url}&page=${encode(value)}`);
    }),
    { seed: 1 },
  );
});
