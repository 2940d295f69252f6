import { expect, test } from "vitest";
import { openapi, param, record, string, takes } from "./support/documents.ts";
import { BASE, generated } from "./support/in-process.ts";
import { printed } from "./support/outcome.ts";

const password = { ...string, format: "password", default: "s3cret-default" };
const Login = record({ user: string, password, inner: record({ password }) });
const accounts = openapi(
  {
    "POST /users add": takes(Login),
    "POST /form form": takes(Login, "application/x-www-form-urlencoded"),
    "POST /xml xml": takes({ ...Login, xml: { name: "login" } }, "application/xml"),
    "GET /users list": { parameters: [param("pin", password)] },
    "DELETE /users drop": takes(Login),
  },
  { components: { securitySchemes: { key: { type: "apiKey", in: "query", name: "key" } } }, security: [{ key: [] }] },
);
const echo = (request) => ({ status: 400, json: request });

test.each([
  [["call", "drop", "--header", "Authorization: Bearer s3cret"]],
  [["call", "drop", "--json-body", '{"password":"s3cret\\u00f1"}']],
  ['call add --inner {"password":"s3cret"'],
  ["call add --password s3cret'&\"/ñ"],
  [`call add --password s3cret${"+/".repeat(9000)}`],
  ["call xml --password s3cret&<x --dry-run"],
  ["call form --body-file - --dry-run", "user=a&password=s3cret%2B"],
  ['request POST /users --json-body {"password":"s3cret"} --dry-run'],
  ["request GET /users?pin=s3cret --trace"],
  ["describe add"],
  ["call list --help"],
  [
    "batch --input-file -",
    [
      '["call","ad","--password","s3cret"]',
      '["call","add","x","--password","s3cret"]',
      '["call","add","--password","s3cret"]',
    ]
      .map((argv) => `{"argv":${argv}}`)
      .join("\n"),
  ],
])("no secret is shown (%#)", async (line, stdin) => {
  const { stdout, stderr, exitCode } = await generated(accounts, { reply: echo }).run(line, { stdin });
  expect(exitCode).not.toBe(5);
  expect((stdout + stderr).length).toBeGreaterThan(50);
  expect(stdout + stderr).not.toContain("s3cret");
});

test("a token that a plugin adds is redacted too", async () => {
  const plugins = [
    { name: "p", beforeRequest: (_, request) => ({ ...request, headers: { authorization: "Bearer s3cret" } }) },
  ];
  expect((await generated(accounts, { plugins, reply: echo }).run("call list")).stderr).toContain("Bearer [redacted]");
});

test.each([
  (url) => ({ status: 302, headers: { location: url } }),
  (url) => ({ json: [1], headers: { link: `<${url}>; rel=next` } }),
])("a key that the API copies into a link stays away from the other origin (%#)", async (lead) => {
  const reply = ({ url }) =>
    url.startsWith(BASE) ? lead(`${url.replace(BASE, "https://other.test")}&page=2`) : { json: [2] };
  const result = await generated(accounts, { reply }).run("call list --all-pages", { env: { DEMO_API_KEY: "s3cret" } });
  printed(result);
  expect(result.requests.map(({ url }) => url)).toEqual([
    `${BASE}/users?key=s3cret`,
    "https://other.test/users?page=2",
  ]);
});
