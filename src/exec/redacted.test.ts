import { expect, test } from "vitest";
import { refuseRedacted } from "./redacted.ts";

const variables = { find: () => undefined, nameOf: (suffix) => `DEMO_${suffix}` };
const throughGateway = { variables, knownEndpoint: () => ({ gateway: true }) };
const operation = { parameters: [{ name: "pin", in: "query" }] };
const get = (query) => ({ method: "GET", url: `https://gateway.test/rows?${query}`, headers: {} });

test("through a gateway, a link may keep the marker of the API's credential", () => {
  expect(() => refuseRedacted(throughGateway, get("appid=[redacted]&page=2"), operation)).not.toThrow();
});

test("through a gateway, a marker in the operation's own parameter is refused", () => {
  expect(() => refuseRedacted(throughGateway, get("pin=%5Bredacted%5D"), operation)).toThrow('parameter "pin"');
});

test("a marker in a field of a multipart body is refused", () => {
  const body = { open() {}, preview: { password: "[redacted]" } };
  expect(() => refuseRedacted(throughGateway, { ...get(""), body })).toThrow('field "body.password"');
});
