import fc from "fast-check";
import { expect, test } from "vitest";
import { escapePattern } from "../../base/text.ts";
import { compileRules, matchesWildcard, parseCommandRule } from "./rules.ts";

const textFrom = (...characters) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 7 });

test("a wildcard matches what the equivalent regular expression matches", () => {
  const property = fc.property(textFrom("a", "b", ".", "*"), textFrom("a", "b", "."), (pattern, text) => {
    const expression = new RegExp(`^${pattern.split("*").map(escapePattern).join(".*")}$`);
    expect(matchesWildcard(pattern, text)).toBe(expression.test(text));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("a rule's arguments are read back as they were written", () => {
  const argument = fc.record({
    name: fc.constantFrom("id", "a-b", "x[y]"),
    pattern: textFrom("a", " ", "=", "*", "é"),
  });
  const property = fc.property(fc.array(argument, { maxLength: 3 }), (args) => {
    const written = args.map(({ name, pattern }) =>
      /^\S+$/.test(pattern) ? `${name}=${pattern}` : `${name}="${pattern}"`,
    );
    expect(parseCommandRule([" bins  get *", ...written].join("  "))).toEqual({ commands: "bins get *", args });
  });
  fc.assert(property, { seed: 1 });
});

test.each(["bins * id=", "bins * =7", "bins * id=7 more", 'bins * id="7', "bins * id = 7"])(
  "%s is malformed",
  (rule) => {
    expect(() => parseCommandRule(rule)).toThrow("malformed");
  },
);

test.each([
  ["GET /repos/acme/**", true],
  ["GET /repos/*/web-*/issues", true],
  ["GET /**", true],
  ["GET /repos/acme/*", false],
  ["POST /repos/**", false],
])("%s grants some path of an operation: %s", (rule, expected) => {
  const rules = compileRules({ allow: [rule], ask: [], deny: [] });
  expect(rules.grantsSomePath("GET", "/repos/{owner}/{repo}/issues")).toBe(expected);
});
