import fc from "fast-check";
import { expect, test } from "vitest";
import { collection, DEPOT, entry, har, imported, item, replySchema } from "./support/captures.ts";

/** It looks like ordinary words, so only having seen it as a credential can give it away. */
const SECRET = "correct-horse-battery";

const places = (secret) => [
  entry(`GET /hooks/${secret}/events`),
  entry(`GET /${secret}`),
  entry(`GET /bot${secret}/send`),
  entry(`GET /bins?${secret}&state=${secret}`, { headers: { [secret]: "1", "X-Version": secret } }),
  entry("POST /bins", { sent: { [secret]: { note: secret } }, reply: { [secret]: 1, list: [{ [secret]: 2 }] } }),
  entry("POST /notes", { postData: { mimeType: "application/x-www-form-urlencoded", text: secret } }),
];

test.each([
  ["a bearer token", { headers: { Authorization: `Bearer ${SECRET}` } }],
  ["a password in Basic", { headers: { Authorization: `Basic ${btoa(`ada:${SECRET}`)}` } }],
  ["a key in a header", { headers: { "X-Auth-Token": SECRET } }],
  ["a cookie", { headers: { Cookie: `theme=dark; s=${SECRET}` } }],
  ["a cookie that is set", { replyHeaders: { "Set-Cookie": `s=${SECRET}; Path=/` } }],
  ["a password in a body", { sent: { user: { password: SECRET } } }],
  ["a token in a reply", { reply: { access_token: SECRET } }],
])("%s is nowhere in the document, even if another origin showed it", async (_, shown) => {
  const capture = har(...places(SECRET), entry("POST https://login.example/session", shown));
  const { text } = await imported(capture, { baseUrl: DEPOT });
  expect(text).not.toContain("horse");
});

test("a random token is nowhere in the document, though nothing says that it is one", async () => {
  const bytes = fc.uint8Array({ minLength: 16, maxLength: 32 });
  const token = fc.tuple(bytes, fc.constantFrom("hex", "base64url"));
  await fc.assert(
    fc.asyncProperty(fc.noBias(token), async ([random, encoding]) => {
      const secret = Buffer.from(random).toString(encoding);
      expect((await imported(har(...places(secret)))).text).not.toContain(secret);
      const described = item(`Call ${secret}`, "GET /bins", { description: `Try ${secret}.` });
      expect((await imported(collection([described]))).text).not.toContain(secret);
    }),
    { seed: 23, numRuns: 60 },
  );
});

test.each([
  [{ "ada@depot.example": 1 }],
  [{ 4711: 1 }],
  [{ "ada07c1e-7a4b-4a3c-9d1e-5f6a7b8c9d0e": 1 }],
  [{ ada: { role: "x" }, grace: { role: "y" } }],
  [{ countByUser: { ada: 1 } }],
  [{ scores: { ada: 1, grace: 2 }, owner: "ada" }],
  [{ stock: { ada: 1 }, items: [{ sku: "ada" }] }],
])("the keys of %j are data, and are not copied", async (reply) => {
  const { text, document } = await imported(har(entry("GET /bins", { reply })));
  expect(text).not.toMatch(/ada|grace|4711/);
  expect(JSON.stringify(replySchema(document.paths["/bins"].get))).toContain("additionalProperties");
});

test.each([
  ["a variable", { variable: [{ key: "apiToken", value: SECRET }] }],
  ["a secret variable", { variable: [{ key: "x", value: SECRET, type: "secret" }] }],
  ["its authentication", { auth: { type: "noauth", basic: [{ key: "password", value: SECRET }] } }],
  [
    "a variable of its authentication",
    { variable: [{ key: "x", value: SECRET }], auth: { bearer: { token: "{{x}}" } } },
  ],
])("a secret in %s of a collection is removed from its prose", async (_, more) => {
  const prose = `Send ${SECRET} along`;
  const request = item(prose, `GET /bins/{{x}}/${SECRET}`, {
    description: prose,
    header: [{ key: "X-Note", value: SECRET, description: prose }],
  });
  request.response = [{ name: prose, body: JSON.stringify({ note: SECRET }) }];
  const info = { name: prose, description: prose };
  const { text } = await imported(
    collection([{ name: prose, description: prose, item: [request] }], { ...more, info }),
  );
  expect(text).not.toContain("horse");
  expect(text).toContain("Send [redacted] along");
});

test.each([
  "Log in with password: hunter2",
  "The password is hunter2 for now",
  'It answers {"token": "hunter2"}',
  "Open https://x.example/?a=1&api_key=hunter2&b=2",
  "Open https://ada:hunter2@localhost/",
  "curl -u ada:hunter2 URL",
  "Authorization: Token hunter2",
  "Cookie: a=hunter2",
  "Ask hunter2@depot.example",
])("a secret that only a description shows is removed: %s", async (description) => {
  expect((await imported(collection([item("List", "GET /bins", { description })]))).text).not.toContain("hunter2");
});

test("prose about credentials is kept", async () => {
  const description =
    "The token is valid for a day. Send `Authorization: Bearer <token>`, or ask support@depot.example.";
  const { document } = await imported(collection([item("List", "GET /bins", { description })]));
  expect(document.paths["/bins"].get.description).toBe(description);
});

test("a credential in a URL stays out of the server", async () => {
  const command = `curl https://ada:${SECRET}@depot.example/${SECRET}/bins -H 'X-Api-Key: ${SECRET}'`;
  expect((await imported(command)).text).not.toContain("horse");
  expect((await imported(command, { baseUrl: `https://depot.example/${SECRET}` })).text).not.toContain("horse");
});
