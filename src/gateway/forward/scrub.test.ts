import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createSecrets } from "../../base/secrets.ts";
import { scrubbed, scrubbersOf } from "./scrub.ts";

function scrubbersFor(...values) {
  const secrets = createSecrets();
  for (const value of values) secrets.add(value);
  return scrubbersOf(secrets);
}

test.each([
  ["every", "s3cret/key", () => "[redacted]"],
  ["every", "/s3cret/key", () => "[redacted]"],
  ["long", "s3cret/key/0123456789", ({ length }) => "[redacted]".padEnd(length, "*")],
])("%s: %s is taken out wherever the chunks end, and every other byte stays", async (kind, secret, mask) => {
  const scrubber = scrubbersFor(secret)[kind];
  const bytes = fc.uint8Array().map((some) => Buffer.from(some).toString("latin1"));
  const property = fc.asyncProperty(
    fc.array(fc.oneof(bytes, fc.constant("s3c"))),
    fc.constantFrom("/", "%2F", "\\/", "\\u002f").map((slash) => secret.replaceAll("/", slash)),
    fc.integer({ min: 1, max: 40 }),
    async (parts, key, size) => {
      const whole = Buffer.from(parts.join(key), "latin1");
      const chunks = Array.from({ length: Math.ceil(whole.length / size) }, (_, n) =>
        whole.subarray(n * size, (n + 1) * size),
      );
      expect((await buffer(scrubbed(chunks, scrubber))).toString("latin1")).toBe(parts.join(mask(key)));
    },
  );
  await fc.assert(property, { seed: 7 });
});

test.each([
  ["Once upon", "Once upon"],
  ["data: s3\n\nkey=s3c", "data: s3\n\nkey="],
])("of %j, only what may start a secret waits", async (first, passed) => {
  const { value } = await scrubbed([Buffer.from(first), Buffer.from("!")], scrubbersFor("s3cret/key").every).next();
  expect(`${value}`).toBe(passed);
});

test("after many renewals, the first secret and the latest are still found", () => {
  const tokens = Array.from({ length: 1000 }, (_, n) => `token-${`${n}`.padStart(10, "0")}`);
  expect(scrubbersFor(...tokens).long.hide(`${tokens[0]} ${tokens[999]}`)).toBe("[redacted]****** [redacted]******");
});
