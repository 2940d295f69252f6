import fc from "fast-check";
import { expect, test } from "vitest";
import { bypassesProxy } from "./no-proxy.ts";

test.each([
  ["example.com", "http://example.com", true],
  ["example.com", "https://api.eu.example.com:8443", true],
  ["example.com", "http://notexample.com", false],
  [".example.com", "http://example.com", true],
  ["*.example.com", "http://api.example.com", true],
  ["EXAMPLE.com.", "http://api.example.com", true],
  ["example.com", "http://api.example.com.", true],
  [" a.test , b.test c.test,,", "http://c.test", true],
  [",. ,", "http://a.test", false],
  ["*", "http://10.0.0.1", true],
  ["example.com:443", "https://example.com", true],
  ["example.com:8080", "http://example.com", false],
  ["10.0.0.0/8", "http://10.200.3.4", true],
  ["10.0.0.0/8", "http://11.0.0.1", false],
  ["10.0.0.0/33", "http://10.0.0.0", false],
  ["10.0.0.1:81", "http://10.0.0.1:81", true],
  ["0.1", "http://10.0.0.1", false],
  ["127.0.0.0/8", "http://localhost", false],
  ["::1", "http://[::1]:8080", true],
  ["[::1]:8080", "http://[::1]:8080", true],
  ["FD00::/8", "http://[fd12::7]", true],
  ["::/0", "http://10.0.0.1", false],
])("NO_PROXY=%j and %s: %s", (list, url, expected) => {
  expect(bypassesProxy(new URL(url), list)).toBe(expected);
});

test("a range covers exactly the addresses that share its first bits", () => {
  const bitsOf = (address) =>
    address.replace(/\d+\.?/g, (part) => Number.parseInt(part, 10).toString(2).padStart(8, "0"));
  const property = fc.property(fc.ipV4(), fc.ipV4(), fc.integer({ min: 0, max: 32 }), (address, network, bits) => {
    const expected = bitsOf(address).startsWith(bitsOf(network).slice(0, bits));
    expect(bypassesProxy(new URL(`http://${address}`), `${network}/${bits}`)).toBe(expected);
  });
  fc.assert(property, { seed: 1 });
});
