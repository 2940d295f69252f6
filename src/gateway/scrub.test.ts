import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createSecrets } from "../model/secrets.ts";
import { scrubbed } from "./scrub.ts";

const secrets = createSecrets();
secrets.add("s3cret/key");

test("a secret is taken out wherever the chunks end, and every other byte stays", async () => {
  const other = fc.uint8Array().map((bytes) => Buffer.from(bytes).toString("latin1"));
  const spelling = fc.constantFrom("s3cret/key", "s3cret%2Fkey", "s3cret\\/key");
  const property = fc.asyncProperty(
    fc.array(other),
    spelling,
    fc.integer({ min: 1, max: 40 }),
    async (parts, key, size) => {
      const bytes = Buffer.from(parts.join(key), "latin1");
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
        bytes.subarray(n * size, (n + 1) * size),
      );
      expect((await buffer(scrubbed(chunks, secrets, 12))).toString("latin1")).toBe(parts.join("[redacted]"));
    },
  );
  await fc.assert(property, { seed: 7 });
});

test("a whole line is passed on at once", async () => {
  const { value } = await scrubbed([Buffer.from("data: 1\n\nda"), Buffer.from("ta")], secrets, 50).next();
  expect(`${value}`).toBe("data: 1\n\n");
});
