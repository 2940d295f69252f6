import { expect, test, vi } from "vitest";
import { send } from "./send.ts";

const GET = { method: "GET", url: "https://api.test/bins", headers: {} };

/** Sends a request to a transport that gives these replies in turn. */
function sending(replies, more?, request = GET) {
  const transport = vi.fn(async () => ({ status: 200, headers: {}, body: [], ...replies.shift() }));
  const sleep = vi.fn(async () => {});
  const sent = send(request, { transport, sleep, limits: { idle: 1000 }, admit: () => true, ...more });
  return { sent, transport, sleep };
}

test("a retry waits until the quota's reset", async () => {
  const { sent, sleep } = sending([{ status: 429, headers: { "ratelimit-remaining": "0", "ratelimit-reset": "7" } }]);
  await sent;
  expect(sleep).toHaveBeenCalledExactlyOnceWith(7000, undefined);
});

test.each([
  [{ status: 429 }, 1],
  [{ headers: { "x-ratelimit-remaining": "2", "x-ratelimit-limit": "60" } }, 1],
  [{ headers: { "x-ratelimit-remaining": "50", "x-ratelimit-limit": "60" } }, 0],
  [{ status: 503 }, 0],
])("%j tells of a rate limit %d times", async (reply, times) => {
  const onRateLimit = vi.fn();
  await sending([reply], { onRateLimit }).sent;
  expect(onRateLimit).toHaveBeenCalledTimes(times);
});

test("a request that is abandoned while it waits is not sent again", async () => {
  const controller = new AbortController();
  const more = { limits: { idle: 1000, signal: controller.signal }, sleep: async () => controller.abort() };
  const { sent, transport } = sending([{ status: 503 }], more);
  await expect(sent).rejects.toMatchObject({ subtype: "abandoned" });
  expect(transport).toHaveBeenCalledOnce();
});

test.each([
  [301, { method: "QUERY", body: "q" }],
  [302, { method: "QUERY", body: "q" }],
  [303, { method: "GET" }],
])("a QUERY that is redirected with %d becomes %j", async (status, expected) => {
  const query = { ...GET, method: "QUERY", body: "q" };
  const { sent, transport } = sending([{ status, headers: { location: "/found" } }], {}, query);
  await sent;
  expect(transport.mock.lastCall[0]).toMatchObject({ ...expected, url: "https://api.test/found" });
});
