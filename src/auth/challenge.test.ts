import fc from "fast-check";
import { expect, test } from "vitest";
import { parseChallenges } from "./challenge.ts";

const parse = (header) =>
  parseChallenges(header).map(({ scheme, parameters }) => [scheme, Object.fromEntries(parameters)]);

test("a comma may separate challenges, separate parameters, or be quoted", () => {
  expect(parse('Negotiate abc, Bearer Realm="a, Basic b", error = bad,BASIC realm=c')).toEqual([
    ["negotiate", {}],
    ["bearer", { realm: "a, Basic b", error: "bad" }],
    ["basic", { realm: "c" }],
  ]);
});

test("any challenges survive being written and read", () => {
  const word = fc.stringMatching(/^[a-z]{1,8}$/);
  const challenges = fc.array(fc.tuple(word, fc.dictionary(word, fc.string(), { noNullPrototype: true })));
  const writeParameter = ([name, value]) => `${name}="${value.replace(/["\\]/g, "\\$&")}"`;
  const write = ([scheme, parameters]) => `${scheme} ${Object.entries(parameters).map(writeParameter).join(", ")}`;
  fc.assert(
    fc.property(challenges, (given) => {
      expect(parse(given.map(write).join(", "))).toEqual(given);
    }),
    { seed: 1 },
  );
});
