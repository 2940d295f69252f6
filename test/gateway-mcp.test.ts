// The gateway's MCP endpoint, through the real clients.
import { Client as OlderClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { openapi, param, record, string, takes } from "./support/documents.ts";
import { connectMcp, guarded, issue } from "./support/gateway.ts";
import { printed } from "./support/outcome.ts";
import { serve } from "./support/process.ts";

const named = (name, summary, more?) => ({ "x-reins-name": name, summary, ...more });
const DOCUMENT = openapi(
  {
    "GET /bins listBins": named("bins get all", "List bins", { parameters: [param("page"), param("sudo")] }),
    "GET /bins/{id} getBin": named("bins get one", "Get a bin"),
    "POST /bins addBin": named("bins create one", "Add a bin", takes(record({ name: string }))),
    "DELETE /bins/{id} deleteBin": named("bins delete one", "Delete a bin"),
    "GET /keys listKeys": named("admin get keys", "List the keys of bins"),
  },
  {
    components: {
      securitySchemes: {
        bearer: { type: "http", scheme: "bearer" },
        sudo: { type: "apiKey", in: "query", name: "sudo" },
      },
    },
  },
);
const RULES = ["--allow", "bins get *", "--ask", "bins create *"];

async function setUp(reply?, flags = "") {
  const gateway = await guarded(DOCUMENT, reply, { flags });
  const issued = await issue(gateway.api, "demo", ...RULES);
  return { ...gateway, issued, ...(await connectMcp(gateway.url, issued.token)) };
}

test("clients of each protocol revision get the four tools, and only with a valid token", async () => {
  const { url, issued, client, api, outcome } = await setUp();
  const older = new OlderClient({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${issued.token}` } };
  await older.connect(new StreamableHTTPClientTransport(new URL(`${url}/.reins/mcp`), { requestInit }));
  onTestFinished(() => older.close());
  const newest = await connectMcp(url, issued.token, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  for (const one of [client, older, newest.client]) {
    expect((await one.listTools()).tools.map(({ name }) => name)).toEqual(["search", "describe", "read", "write"]);
    expect((await one.callTool({ name: "read", arguments: { argv: ["call", "getBin", "7"] } })).content[0].text).toBe(
      "{}",
    );
  }

  const post = (body, headers?) => outcome("POST /.reins/mcp", issued.token, { body, headers });
  expect(await outcome("POST /.reins/mcp")).toBe("no_gateway_token");
  expect(await post("{")).toBe("malformed_request");
  expect(await post("[]")).toBe("malformed_request");
  expect(await post("{}", { origin: "https://page.example" })).toBe("address_denied");
  printed(await api.reins(`gateway revoke demo ${issued.id}`));
  expect(await post("{}")).toBe("revoked_token");
});

test("search, describe and help show only what the token may run", async () => {
  const { call, client } = await setUp();
  const names = (entries) => entries.map(({ command }) => command).sort();
  expect(names(await call("describe", { command: "bins" }))).toEqual([
    "bins create one",
    "bins get all",
    "bins get one",
  ]);
  expect(await call("describe", {})).toMatchObject([{ module: "bins", commands: 3 }]);
  expect(await call("search", { query: "list the keys of bins", limit: 1 })).toMatchObject([
    { command: "bins get all" },
  ]);
  expect((await call("describe", { command: "deleteBin" })).error.subtype).toBe("unknown_command");
  expect(JSON.stringify(await call("describe", { command: "bins get all" }))).not.toContain("sudo");
  for (const line of [
    "search keys",
    "describe --all",
    "--help",
    "admin get keys --help",
    "admin get key",
    "GET /key",
  ]) {
    const { content } = await client.callTool({ name: "read", arguments: { argv: line.split(" ") } });
    expect(content[0].text, line).not.toMatch(/keys of bins|\/keys|: admin get keys/);
  }
});

test("a call by path that the token may not make is refused by the gateway", async () => {
  const { call } = await setUp();
  expect((await call("read", { argv: ["GET", "/keys"] })).error.subtype).toBe("gateway_denied");
});

test("what a tool or a script sends is judged, held for approval, limited and audited", async () => {
  const { call, api, requests, decisions } = await setUp(undefined, "--rate-limit 6/h");
  expect((await call("write", { argv: ["call", "deleteBin", "7"], yes: true })).error.subtype).toBe("gateway_denied");
  expect((await call("read", { code: 'return call("admin get keys")' })).error.subtype).toBe("gateway_denied");
  expect((await call("write", { argv: ["request", "POST", "/.reins/mcp"] })).error.subtype).toBe("gateway_denied");
  const create = () => call("write", { code: 'return call("bins create one", { name: "a" })', yes: true });
  const { error } = await create();
  expect(error).toMatchObject({ subtype: "approval_required", hint: expect.stringContaining("Ask a person") });
  printed(await api.reins(`gateway approve demo ${error.body.approval_id}`));
  expect(await create()).toEqual({});
  const flood = await call("read", { code: 'for (const id of "123") await call("bins get one", { id })' });
  expect(flood.error.subtype).toBe("rate_limited");

  expect(requests.map(({ method, headers }) => `${method} ${headers.authorization}`)).toEqual([
    "POST Bearer s3cret",
    "GET Bearer s3cret",
  ]);
  const caused = () => decisions().filter(({ via }) => via);
  await expect
    .poll(() => caused().map(({ reason, status }) => reason ?? status))
    .toEqual(["not_allowed", "not_allowed", "unknown_operation", "approval_required", 200, 200, "rate_limited"]);
  expect(caused()[0]).toMatchObject({ subject: "bot", client: "127.0.0.1", command: "bins delete one" });
});

test.each(["", "--public-url https://proxy.example/depot"])(
  "a tool follows pages through the gateway %s",
  async (flags) => {
    const { call } = await setUp(({ url, headers }) => {
      const link = `<http://${headers.host}/bins?page=2>; rel="next"`;
      return url.includes("page=2") ? { json: [2] } : { body: "[1]".padEnd(500_000), headers: { link } };
    }, flags);
    expect(await call("read", { argv: ["call", "listBins", "--all-pages"] })).toEqual([1, 2]);
  },
);

test("a tool reaches no other host and no file, and cannot fill the gateway's memory", async () => {
  const other = await serve();
  const { call, api } = await setUp(({ url }) =>
    url === "/bins/far" ? { status: 302, json: {}, headers: { location: other.url } } : { body: " ".repeat(65 << 20) },
  );
  expect((await call("read", { argv: ["call", "getBin", "far"] })).error.message).toContain("another host");
  expect(other.requests).toEqual([]);
  const fromFile = await call("write", { argv: ["call", "addBin", "--body-file", `${api.dir}/api.json`] });
  expect(fromFile.error.type).toBe("policy");
  expect((await call("read", { argv: ["call", "getBin", "big"] })).error.subtype).toBe("reply_too_large");
});

test("a script that never ends stalls no other client, and stops when its own client leaves", async () => {
  let hasLeft = false;
  const { url, issued, call, outcome, requests } = await setUp(({ url }, response) => {
    if (url !== "/bins/held") return { json: {} };
    response.on("close", () => {
      hasLeft = true;
    });
  });
  const busy = await connectMcp(url, issued.token);
  const code = 'const held = call("getBin", { id: "held" }); await call("getBin", { id: "1" }); for (;;);';
  const running = busy.call("read", { code }).catch(() => "closed");
  await expect.poll(() => requests, { timeout: 10_000 }).toHaveLength(2);
  expect(await outcome("GET /bins", issued.token)).toBe(200);
  expect(await call("read", { code: "return 6 * 7" })).toBe(42);
  await busy.client.close();
  expect(await running).toBe("closed");
  await expect.poll(() => hasLeft, { timeout: 10_000 }).toBe(true);
});

test("a token may have only so many calls running", async () => {
  const { call, requests, outcome, issued } = await setUp(() => undefined);
  for (let id = 0; id < 16; id++) call("read", { argv: ["call", "getBin", `${id}`] }).catch(() => {});
  await expect.poll(() => requests, { timeout: 10_000 }).toHaveLength(16);
  expect(await outcome("POST /.reins/mcp", issued.token, { body: "{}" })).toBe("rate_limited");
});
