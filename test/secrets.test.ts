import { describe, expect, test } from "vitest";
import * as z from "zod";
import { defineCommand } from "../src/index.ts";
import { openapi, param, record, string, takes } from "./support/documents.ts";
import { BASE, declared, generated } from "./support/in-process.ts";
import { errorOf, jsonLines, printed } from "./support/outcome.ts";

const password = { ...string, format: "password", default: "s3cret-default" };
const Login = record({ user: string, password, inner: record({ password }) });
const accounts = openapi(
  {
    "POST /users add": takes(Login),
    "POST /form form": takes(Login, "application/x-www-form-urlencoded"),
    "POST /xml xml": takes({ ...Login, xml: { name: "login" } }, "application/xml"),
    "GET /users list": { parameters: [param("pin", password)] },
    "DELETE /users drop": takes(Login),
    "POST /plain plain": {
      ...takes(record({ newPassword: string, requirePassword: { enum: ["always"] }, token: string, extra: {} })),
      parameters: [param("client_secret", string)],
    },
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
  ["call plain --new-password s3cret --dry-run"],
  ["call plain --client-secret s3cret --trace"],
  ['call plain --extra {"db":[{"passphrase":"s3cret"}]}'],
  ['request POST /unknown --json-body {"password_confirmation":"s3cret"} --dry-run'],
  ["request GET /unknown?password=s3cret --dry-run"],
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

test("a preview shows a choice that is named like a password, and a field named token", async () => {
  const preview = printed(await generated(accounts).run("call plain --require-password always --token USDC --dry-run"));
  expect(JSON.parse(preview).body).toEqual({ requirePassword: "always", token: "USDC" });
});

test.each([
  [1000, expect.objectContaining({ extra: expect.any(Array) })],
  [1001, "[redacted] (it holds over 1000 passwords)"],
])("a preview of %d passwords shows none, and past the limit no body", async (length, body) => {
  const extra = Array.from({ length }, (_, at) => ({ password: `s3cret-${at}` }));
  const line = ["call", "plain", "--json-body", JSON.stringify({ extra }), "--dry-run"];
  const preview = printed(await generated(accounts).run(line));
  expect(JSON.parse(preview).body).toEqual(body);
  expect(preview).not.toContain("s3cret");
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

test("a header is secret by the whole words of its name", async () => {
  const line = ["call", "list", "--dry-run", "--header", "X-Nextcloud-Token: s3cret", "--header", "X-Page-Token: p2"];
  const { headers } = JSON.parse(printed(await generated(accounts).run(line)));
  expect(headers).toMatchObject({ "x-nextcloud-token": "[redacted]", "x-page-token": "p2" });
});

test("a word-like key is hidden in its own parameter, and our words stay", async () => {
  const app = generated(accounts, { reply: () => ({ status: 400, json: { users: "No key users" } }) });
  const error = errorOf(await app.run("call list", { env: { DEMO_API_KEY: "users" } }), 1);
  expect(error.url).toBe(`${BASE}/users?key=[redacted]`);
  expect(error.body).toEqual({ users: "No key [redacted]" });
  expect(error.hint).toMatch("demo describe users get users");
});

describe("a redacted value is never sent", () => {
  const BATCH = "batch --input-file -";
  const failOnce = (_, index) => ({ status: index ? 200 : 500, json: {} });

  async function feedBack(argv, env) {
    const app = generated(accounts);
    const { stdout } = await app.run(BATCH, { env, stdin: JSON.stringify({ argv }), reply: failOnce });
    return app.run(BATCH, { env, stdin: stdout });
  }

  test.each(["admin", "administrators"])("a failed batch line keeps %s, though the key is admin", async (user) => {
    const { requests } = await feedBack(["call", "add", "--user", user], { DEMO_API_KEY: "admin" });
    expect(requests.map(({ body }) => JSON.parse(body).user)).toEqual([user]);
  });

  test.each([
    ["add", "--password", "s3cret"],
    ["add", "--password=word"],
    ["add", "--user", "my key is k3y-42, thanks"],
    ["add", "--json-body", '{"password":"s3cret"}'],
    ["add", "--header", "Authorization: Bearer s3cret"],
    ["form", "--password", "s3cret"],
    ["xml", "--password", "s3cret"],
  ])("a failed batch line that held a secret is refused: %s %s %s", async (...words) => {
    const { requests, stdout } = await feedBack(["call", ...words], { DEMO_API_KEY: "k3y-42" });
    expect(requests).toEqual([]);
    expect(jsonLines(stdout)[0].error.subtype).toBe("redacted_value");
  });

  test("a hint that is run again is refused", async () => {
    const app = generated(accounts);
    const { hint } = await app.refused("call drop --password word", 10);
    expect(hint).toBe("demo call drop --password '[redacted]' --yes");
    const { message } = await app.refused(hint.replaceAll("'", "").replace("demo ", ""));
    expect(message).toMatch('The field "body.password" holds [redacted]');
  });

  test.each([
    ["call list --pin [redacted]", 'The query parameter "pin"'],
    ["request GET /users/[redacted]", "The path"],
    ["call add --user https://a.test/?key=[redacted]****", 'The field "body.user"'],
  ])("%s is refused", async (line, place) => {
    expect((await generated(accounts).refused(line)).message).toMatch(place);
  });

  test("a link with a masked key gets the real key back", async () => {
    const sent = await generated(accounts).sent("request GET /users?key=[redacted]", {
      env: { DEMO_API_KEY: "k3y-42" },
    });
    expect(sent.url).toBe(`${BASE}/users?key=k3y-42`);
  });

  test("the user's own text is sent: in a sentence, or with the variable", async () => {
    const app = generated(accounts);
    expect((await app.sent(["call", "add", "--user", "It says [redacted] there"])).body).toMatch("[redacted]");
    const env = { DEMO_ALLOW_REDACTED: "1" };
    expect((await app.sent("call add --user [redacted]", { env })).body).toMatch("[redacted]");
  });
});

test("the default of a declared password is applied, and never shown", async () => {
  const secret = z.string().default("s3cret-default");
  const schema = z.object({
    user: z.string().default("guest"),
    password: secret,
    passphrase: secret.nullable(),
    pin: z.string().meta({ format: "password" }).default("s3cret-pin"),
    proxy: z.object({ clientSecret: z.string() }).default({ clientSecret: "s3cret-inner" }),
  });
  const run = (_, { password }) => ({ data: { length: password.length } });
  const app = declared({
    commands: { login: defineCommand({ description: "Log in", policy: { mode: "read" }, args: { schema }, run }) },
  });
  for (const argv of ["login --help", "describe login", "describe login --full"]) {
    const shown = printed(await app.run(argv));
    expect(shown).toContain("guest");
    expect(shown).not.toContain("s3cret");
  }
  expect(printed(await app.run("login"))).toContain('"length":14');
});

test("the search of a declared default for passwords leaves its fields' types as they are", async () => {
  const since = z.date().meta({ id: "Since" });
  const schema = z.object({ period: z.object({ since }).default({ since: new Date(0) }) });
  const run = (_, { period }) => ({ data: { year: period.since.getUTCFullYear() } });
  const app = declared({
    commands: { show: defineCommand({ description: "Show", policy: { mode: "read" }, args: { schema }, run }) },
  });
  expect(printed(await app.run('show --period {"since":"2020-06-01T00:00:00Z"}'))).toContain('"year":2020');
});
