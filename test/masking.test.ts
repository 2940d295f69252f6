// A credential that the API echoes in a successful reply.
import { once } from "node:events";
import http from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { defineCommand } from "../src/index.ts";
import { integer, openapi, param } from "./support/documents.ts";
import { BASE, generated } from "./support/in-process.ts";
import { dataOf, jsonLines, noticeOf, printed } from "./support/outcome.ts";
import { ended, registered } from "./support/process.ts";

const KEY = "s3cret/0123456789+abc";
const env = { DEMO_API_KEY: KEY };
const rows = openapi(
  { "GET /rows list": { parameters: [param("page", integer)] }, "POST /rows make": {} },
  { components: { securitySchemes: { k: { type: "apiKey", in: "query", name: "appid" } } }, security: [{ k: [] }] },
);
const echo = ({ url }) => ({ json: [{ id: 1, name: KEY, self: url }] });
const run = (line, reply = echo, more?) => generated(rows, { reply }).run(line, { env, ...more });

test.each([
  "",
  "--output pretty",
  "--output ndjson",
  "--output csv",
  "--output human",
  "--output brief",
  "--pick name,self",
  "--all-pages --max-items 1",
  "--all-pages --max-items 1 --output ndjson",
  "--jq .[0].name|ascii_downcase",
])("is masked, with a notice: call list %s", async (flags) => {
  const result = await run(`call list ${flags}`);
  expect(printed(result)).toMatch("[redacted]");
  expect(result.stdout).not.toMatch("s3cret");
  expect(result.stderr).toMatch("The result held a credential");
});

test("is masked before --jq can encode it", async () => {
  expect(printed(await run("call list --jq .[0].name|@base64"))).toBe(`${btoa("[redacted]")}\n`);
});

const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

test.each([
  ["text/plain", `key ${KEY}`, "key [redacted]"],
  ["application/xml", `<k>${KEY.replace("/", "&#x2F;")}</k>`, "<k>[redacted]</k>"],
  ["application/octet-stream", `token: ${KEY}`, "token: [redacted]"],
  ["application/x-ndjson", `"${KEY}"\n1\n`, '"[redacted]"\n1\n'],
  ["text/event-stream", `data: ${KEY}\n\n`, '{"data":"[redacted]"}\n'],
  ["application/json; charset=utf-16", utf16(`["${KEY}"]`), '["[redacted]"]\n'],
  ["application/json", `[1.10,"${KEY.replace("/", "\\/")}"]`, '[1.10,"[redacted]"]\n'],
  ["application/x-tar", `\0${KEY}`, `\0${KEY}`],
])("a reply of type %s", async (type, body, expected) => {
  expect(printed(await run("call list", () => ({ headers: { "content-type": type }, body })))).toBe(expected);
});

test("a reply with no echo is unchanged, and has no notice", async () => {
  const reply = () => ({ json: { role: "admin", admin: "administrators" } });
  const result = await run("call make", reply, { env: { DEMO_API_KEY: "admin" } });
  expect(dataOf(result)).toEqual(reply().json);
  expect(result.stderr).toBe("");
});

test("--out stays exact", async () => {
  const app = generated(rows, { reply: echo });
  expect(noticeOf(await app.run("call make --out made.json", { env }))).toBeUndefined();
  expect(JSON.parse(app.read("made.json"))[0].name).toBe(KEY);
});

test("a walk follows the real link, and a hint to go on holds no key and no marker", async () => {
  const reply = ({ url }) => ({ json: url.includes("page=2") ? { rows: [2] } : { rows: [1], next: `${url}&page=2` } });
  expect(dataOf(await run("call list --all-pages", reply))).toEqual([1, 2]);
  const page = await run("call list", reply);
  expect(dataOf(page).next).toBe(`${BASE}/rows?appid=[redacted]&page=2`);
  expect(noticeOf(page).next).toMatch(/^demo call list --page[ =]2$/);
});

test("a batch line is masked, and carries the notice", async () => {
  const [line] = jsonLines(printed(await run("batch --input-file -", echo, { stdin: '{"argv":["call","make"]}' })));
  expect(line.data[0].name).toBe("[redacted]");
  expect(line.notice.type).toBe("credential_masked");
});

test("a declared command's code gets the real value, and its result is masked", async () => {
  const show = defineCommand({
    description: "Show a row",
    async run(ctx) {
      const [{ name }] = (await ctx.call("make")).data;
      return { data: { name, isReal: name === KEY } };
    },
  });
  const result = await generated(rows, { reply: echo, commands: { show }, envelope: true }).run("show", { env });
  expect(dataOf(result).data).toEqual({ name: "[redacted]", isReal: true });
  expect(dataOf(result).meta.notice.type).toBe("credential_masked");
});

test("a large reply is masked as it streams, and so is a result over MCP", async () => {
  const large = Array.from({ length: 60_000 }, () => ({ key: KEY }));
  const app = await registered(rows, ({ method }) => ({ json: method === "GET" ? large : { key: KEY } }));
  expect(dataOf(await app.run("call list", { env }))).toEqual(large.map(() => ({ key: "[redacted]" })));

  const params = { name: "write", arguments: { argv: ["call", "make"] } };
  const stdin = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params })}\n`;
  const answer = printed(await app.run("mcp", { env, stdin }));
  expect(answer).toMatch("credential_masked");
  expect(answer).not.toMatch("s3cret");
});

test("a live stream is not held up, and a key is found across its chunks", async () => {
  const server = http.createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const app = await registered(rows, () => ({ json: {} }));
  const requested = once(server, "request");
  const child = app.startDemo("call list", {
    env: { ...env, DEMO_BASE_URL: `http://127.0.0.1:${server.address().port}` },
  });
  const result = ended(child);
  const [, response] = await requested;
  response.writeHead(200, { "content-type": "application/x-ndjson" }).write(`"first"\n"${KEY.slice(0, 9)}`);
  await once(child.stdout, "data");
  response.end(`${KEY.slice(9)}"\n`);
  expect(jsonLines(printed(await result))).toEqual(["first", "[redacted]"]);
});
