import { expect, test } from "vitest";
import { createSecrets } from "../../base/secrets.ts";
import { scrubbedWhole, scrubberFor, scrubbersOf } from "./scrub.ts";

function scrub(body, credentials, statusCode = 200) {
  const secrets = createSecrets();
  for (const credential of credentials) secrets.add(credential);
  const reply = { statusCode, headers: { "content-type": "application/json" } };
  const scrubber = scrubberFor("GET", reply, { isInQuery: false, scrubbers: scrubbersOf(secrets) });
  return `${scrubbedWhole(Buffer.from(body), scrubber)}`;
}

test.each([
  ["k3y-42", '{"echo":"k3y-42","id":"k3y-421"}', '{"echo":"[redacted]","id":"k3y-421"}'],
  ["admin", '{"role":"admin","token":"admin"}', '{"role":"admin","token":"[redacted]"}'],
  ["s3cret/key/0123456789", '"s3cret/key/0123456789"', '"[redacted]***********"'],
])("a successful reply that echoes %s is masked", (credential, body, masked) => {
  expect(scrub(body, [credential])).toBe(masked);
});

test("a failure loses a word-like credential wherever it is a whole word, but keeps its keys", () => {
  expect(scrub('{"admin":"admin is not among the administrators"}', ["admin"], 401)).toBe(
    '{"admin":"[redacted] is not among the administrators"}',
  );
});

test("after many renewals, the first secret and the latest are still found", () => {
  const tokens = Array.from({ length: 1000 }, (_, n) => `token-${`${n}`.padStart(10, "0")}`);
  expect(scrub(`${tokens[0]} ${tokens[999]}`, tokens)).toBe("[redacted]****** [redacted]******");
});
