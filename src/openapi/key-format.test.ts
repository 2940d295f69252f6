import { expect, test } from "vitest";
import { readKeyFormat } from "./key-format.ts";

const format = (header, prose) => {
  const { prefix = "", suffix = "" } = readKeyFormat(header, prose);
  return `${prefix}K${suffix}`;
};

test.each([
  ["Send `Authorization: SSWS {key}` with each call", "SSWS K"],
  ["Example:\n\n  Authorization: DeepL-Auth-Key [yourAuthKey]", "DeepL-Auth-Key K"],
  ["Authorization: Token key_xxxxxxxx", "Token K"],
  ["In the format `Token token=<KEY>`", "Token token=K"],
  ['Authorization: Token token="YOUR_KEY"', 'Token token="K"'],
  ["Of the form 'GenieKey $apiKey'", "GenieKey K"],
  ['It has the required prefix "Token"', "Token K"],
  ['The word "OAuth" followed by the key', "OAuth K"],
  ["The key, prefixed with SSWS.", "SSWS K"],
  ["API key - Insight {token}", "Insight K"],
  ["A JWT, by the bearer scheme", "Bearer K"],
  ["Your key, from [the console](https://example.test)", "K"],
  ["Send it as `Authorization: <key>`", "K"],
  ["The user's key <b>must</b> stay private", "K"],
  ['Keys have the prefix "sk_" and 32 letters', "K"],
])("an Authorization key described as %j is sent as %s", (prose, expected) => {
  expect(format("Authorization", prose)).toBe(expected);
});

test("another header gets a prefix only where it is shown whole", () => {
  expect(format("X-Auth", "Send `x-auth: Key <key>`")).toBe("Key K");
  expect(format("X-Auth", "Unlike `Authorization: Bearer <token>`, it has no prefix")).toBe("K");
});
