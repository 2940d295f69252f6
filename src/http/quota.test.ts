import { expect, test } from "vitest";
import { findRateLimit, isNearlySpent } from "./quota.ts";

// A server whose clock is years from ours, so that nothing here depends on ours.
const date = "Sun, 06 Nov 2011 08:00:00 GMT";
const epoch = Date.parse(date) / 1000;

test.each([
  ["GitHub", { "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${epoch + 900}` }],
  ["X", { "x-rate-limit-remaining": "0", "x-rate-limit-reset": `${epoch + 900}` }],
  ["a reset in milliseconds", { "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${(epoch + 900) * 1000}` }],
  ["Discord", { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1", "x-ratelimit-reset-after": "900.0" }],
  ["the draft 06", { "ratelimit-remaining": "0", "ratelimit-reset": "900" }],
  ["the draft 07", { ratelimit: "limit=100, remaining=0, reset=900" }],
  ["the draft 08", { ratelimit: '"a, b;t=1";r=0;t=900, "day";r=7;t=80000, "second";r=0;t=1' }],
  [
    "OpenAI",
    {
      "x-ratelimit-remaining-requests": "59",
      "x-ratelimit-reset-requests": "2h0m0s",
      "x-ratelimit-remaining-tokens": "0",
      "x-ratelimit-reset-tokens": "15m0s",
    },
  ],
  [
    "Anthropic",
    { "anthropic-ratelimit-tokens-remaining": "0", "anthropic-ratelimit-tokens-reset": "2011-11-06T08:15:00Z" },
  ],
  ["Retry-After, before a reset", { "retry-after": "900", ratelimit: '"a";r=0;t=5' }],
  ["Azure", { "retry-after-ms": "900000" }],
])("%s: a 403 or a 429 waits for the reset, by the server's clock", (_, headers) => {
  for (const status of [403, 429]) expect(findRateLimit(status, { date, ...headers }, "")?.wait).toBe(900);
});

test("a 429 waits for a reset that comes without a count, but not for a quota that has room", () => {
  expect(findRateLimit(429, { "x-ratelimit-reset": "40" }, "")?.wait).toBe(40);
  expect(findRateLimit(429, { "x-ratelimit-reset": "40", "x-ratelimit-remaining": "9" }, "")?.wait).toBeUndefined();
});

test.each([
  ["GitHub", 403, '{"message":"You have exceeded a secondary rate limit."}'],
  ["Google", 403, '{"error":{"errors":[{"reason":"userRateLimitExceeded"}]}}'],
  ["AWS", 400, '{"__type":"com.amazon.coral.availability#ThrottlingException"}'],
  ["S3", 503, "<Error><Code>SlowDown</Code></Error>"],
  ["Slack", 200, '{"ok":false,"error":"ratelimited"}'],
])("%s reports a rate limit in words", (_, status, text) => {
  expect(findRateLimit(status, {}, text)).toBeDefined();
});

test.each([
  ["a 403 with calls left", 403, { "x-ratelimit-remaining": "12" }, ""],
  ["a 403 whose quota is not counted", 403, { "x-ratelimit-remaining-tokens": "-1" }, ""],
  ["a 404 that took the last call", 404, { "x-ratelimit-remaining": "0" }, ""],
  ["a full resource quota in Kubernetes", 403, {}, '{"message":"pods is forbidden: exceeded quota: compute"}'],
])("%s is no rate limit", (_, status, headers, text) => {
  expect(findRateLimit(status, headers, text)).toBeUndefined();
});

test("no wait restores a spent credit", () => {
  expect(findRateLimit(429, {}, '{"error":{"code":"insufficient_quota"}}')?.isFinal).toBe(true);
});

test.each([
  [{ "x-ratelimit-remaining": "500", "x-ratelimit-limit": "5000" }, true],
  [{ "x-ratelimit-remaining": "501", "x-ratelimit-limit": "5000" }, false],
  [{ ratelimit: '"day";r=50', "ratelimit-policy": '"hour";q=60, "day";q=1000' }, true],
  [{ "ratelimit-remaining": "3" }, true],
  [{}, false],
])("%j is nearly spent: %s", (headers, expected) => {
  expect(isNearlySpent(headers)).toBe(expected);
});
