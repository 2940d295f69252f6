import { once } from "node:events";
import path from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { shorten } from "../src/builtins/mcp/shorten.ts";
import { openapi, record, string, takes } from "./support/documents.ts";
import { jsonLines, printed } from "./support/outcome.ts";
import { machine, REINS, ROOT, registered } from "./support/process.ts";

const document = openapi({
  "GET /bins listBins": { tags: ["bins"], summary: "List bins" },
  "POST /bins addBin": { tags: ["bins"], summary: "Add a bin", ...takes(record({ label: string })) },
  "DELETE /bins/{id} deleteBin": { tags: ["bins"], summary: "Delete a bin" },
});

const CURRENT = "2026-07-28";
const INFO = { name: "test", version: "1" };
const launch = (box, args, env?) => ({ command: process.execPath, args, cwd: box.dir, env: { ...box.env, ...env } });

async function connect(box, args, env?, revision = CURRENT) {
  const pinned =
    revision === CURRENT
      ? { versionNegotiation: { mode: { pin: revision } } }
      : { supportedProtocolVersions: [revision] };
  const client = new Client(INFO, pinned);
  await client.connect(new StdioClientTransport(launch(box, args, env)));
  onTestFinished(() => client.close());
  async function use(name, input, options?) {
    const { content, isError } = await client.callTool({ name, arguments: input }, options);
    const [value, extra] = content.map(({ text }) => JSON.parse(text));
    return { text: content[0].text, ...(isError ? { error: value.error } : { value }), ...extra };
  }
  const run = (tool, line, more?) => use(tool, { argv: line.split(" "), ...more });
  return { client, use, run };
}

async function served(reply?, { flags = [], env, revision } = {}) {
  const box = await registered(document, reply);
  return { ...box, ...(await connect(box, [REINS, "demo", "mcp", ...flags], env, revision)) };
}

const REVISIONS = [CURRENT, "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

test.each(REVISIONS)("under %s, four small tools lead to a reply that keeps its digits", async (revision) => {
  const { client, use, run } = await served(() => ({ body: '[{"id":9007199254740993}]' }), { revision });
  expect(client.getNegotiatedProtocolVersion()).toBe(revision);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(["search", "describe", "read", "write"]);
  expect(JSON.stringify(tools).length).toBeLessThan(1600);
  const [hit] = (await use("search", { query: "list bins" })).value;
  expect((await use("describe", { command: hit.command })).value.path).toBe("/bins");
  expect((await run("read", hit.command)).text).toBe('[{"id":9007199254740993}]');
  expect((await run("read", hit.usage)).error).toBeUndefined();
  expect((await use("read", { argv: "bins get bins" })).error.message).toContain("argv");
});

test("read cannot write, and read-only mode has no write tool", async () => {
  const { run, requests } = await served();
  for (const line of ["bins create bins", "call addBin", "request POST /bins"])
    expect((await run("read", line)).error).toMatchObject({ subtype: "read_only", hint: "Use the write tool." });
  expect(requests).toEqual([]);
  await expect(
    (await served(undefined, { env: { DEMO_READ_ONLY: "1" } })).run("write", "bins create bins"),
  ).rejects.toThrow("no tool");
});

test("only a write's own yes confirms it", async () => {
  const { run, requests } = await served(undefined, { flags: ["--yes"] });
  expect((await run("write", "bins delete bins 7")).error.hint).toContain('"yes": true');
  expect((await run("write", "bins delete bins 7 --yes")).error.type).toBe("policy");
  expect((await run("write", "bins delete bins 7 --yes=true", { yes: false })).error.type).toBe("policy");
  expect(requests).toEqual([]);
  await run("write", "bins delete bins 7", { yes: true });
  expect(requests).toMatchObject([{ method: "DELETE", url: "/bins/7" }]);
});

test("nothing local can be read or changed", async () => {
  const { run, requests } = await served();
  const flags = [
    "--out x",
    "--body-file api.json",
    "--from-file label=api.json",
    "--params-file api.json",
    "--max-bytes 9",
    "--profile p",
  ];
  const lines = ["skills sync", "docs", "context clear", "refresh", "mcp", "batch --input-file -"];
  for (const line of [...lines, ...flags.map((flag) => `bins create bins ${flag}`)])
    expect((await run("write", line, { yes: true })).error?.type, line).toBe("policy");
  expect((await run("write", "bins create bins --body-file -")).error.message).toContain("stdin");
  expect(requests).toEqual([]);
});

const bins = (length) => Array.from({ length }, (_, id) => ({ id, name: `Bin ${id}`, notes: "x".repeat(400) }));

test("a large reply comes in brief and says so, unless its fields were chosen", async () => {
  const { run, use } = await served(() => ({ json: bins(100), headers: { link: '</bins?page=2>; rel="next"' } }));
  const { value, notice } = await run("read", "bins get bins");
  expect(value).toEqual(bins(100).map(({ id, name }) => ({ id, name })));
  expect(notice).toMatchObject({ type: "brief", also: [{ type: "more_pages" }] });
  expect((await run("read", "bins get bins --pick id,notes")).value.truncated).toBe(true);
  expect((await run("write", "bins create bins")).notice.hint).toContain("do not repeat");
  expect((await use("read", { code: 'return call("listBins")' })).notice.type).toBe("brief");
});

test("a reply that is too large even in brief becomes a preview that shows what to ask for", async () => {
  const json = bins(1500);
  const { run } = await served(() => ({ json, headers: { link: '</bins?page=2>; rel="next"' } }));
  const { text, value, notice } = await run("read", "bins get bins");
  expect(text.length).toBeLessThan(20_000);
  expect(value).toMatchObject({ truncated: true, count: 1500, hint: expect.stringContaining("--pick") });
  expect(value.preview[0]).toEqual(json[0]);
  expect(notice.type).toBe("more_pages");
  expect((await run("read", "bins get bins --pick id")).value).toHaveLength(1500);
  expect((await run("write", "bins create bins")).value.hint).toContain("do not repeat");
});

test("any value is shortened to JSON within the budget", () => {
  const property = fc.property(
    fc.json({ size: "large", maxDepth: 3 }),
    fc.integer({ min: 100, max: 3000 }),
    (json, budget) => {
      const text = shorten(json, budget, "Less.");
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(budget);
      expect(text === json || JSON.parse(text).truncated).toBe(true);
    },
  );
  fc.assert(property, { seed: 7 });
});

test("a server started with --dry-run sends nothing", async () => {
  const { run, requests } = await served(undefined, { flags: ["--dry-run"] });
  expect((await run("write", "bins create bins --dry-run=false")).value.dry_run).toBe(true);
  expect(requests).toEqual([]);
});

test("a call that is under way when stdin closes is still answered", async () => {
  const box = await registered(document, () => ({ json: [1] }));
  const params = { name: "read", arguments: { argv: ["call", "listBins"] } };
  const stdin = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params })}\n`;
  expect(jsonLines(printed(await box.run("mcp", { stdin })))[0].result.content[0].text).toBe("[1]");
});

test("an app's own `search` runs through read, and the search tool still finds commands", async () => {
  const box = machine();
  const entry = box.write(
    "app.mjs",
    `import { defineCli } from ${JSON.stringify(path.join(ROOT, "dist/sdk/index.js"))};
    const search = { description: "Find parcels", run: () => ({ data: "parcels" }) };
    await defineCli({ name: "shop", description: "Shop", commands: { search } }).run(process.argv.slice(2));`,
  );
  const { use, run } = await connect(box, [entry, "mcp"]);
  expect((await use("search", { query: "parcels" })).value[0].command).toBe("search");
  expect((await run("read", "search")).value).toBe("parcels");
});

test("a 200 that says it failed is a tool error, and a warning comes beside a result", async () => {
  const { run } = await served(({ method }) =>
    method === "POST" ? { json: { ok: false, error: "full" } } : { json: [], headers: { warning: '299 - "old"' } },
  );
  expect((await run("write", "call addBin --label a")).error.subtype).toBe("error_reply");
  expect((await run("read", "call listBins")).notice.type).toBe("server_warning");
});

test("the client of the previous SDK works", async () => {
  const box = await registered(document, () => ({ json: [1] }));
  const client = new OldClient(INFO);
  await client.connect(new OldTransport(launch(box, [REINS, "demo", "mcp"])));
  onTestFinished(() => client.close());
  const { content } = await client.callTool({ name: "read", arguments: { argv: ["call", "listBins"] } });
  expect(content).toEqual([{ type: "text", text: "[1]" }]);
});

test("read and write run a script, with the consent of their own tool", async () => {
  const { use, requests } = await served(() => ({ body: '{"id":9007199254740993}' }));
  const read = await use("read", { code: 'console.log("seen"); return (await call("listBins")).id + 1n' });
  expect(read).toMatchObject({ text: "9007199254740994", log: "seen" });
  expect((await use("read", { code: 'await call("addBin")' })).error.hint).toBe("Use the write tool.");
  expect((await use("read", {})).error.message).toContain("argv or code");
  expect((await use("read", { argv: ["call", "listBins"], code: "1" })).error.message).toContain("argv or code");

  const remove = (options) => `await call("deleteBin", { id: 7 }, ${options})`;
  expect((await use("write", { code: remove("{ yes: true }") })).error.type).toBe("confirmation");
  expect((await use("write", { code: remove("{}"), yes: true })).error.type).toBe("confirmation");
  expect((await use("write", { code: remove("{}"), dry_run: true })).value.method).toBe("DELETE");
  expect(requests).toHaveLength(1);
  const { error } = await use("write", { code: `${remove("{ yes: true }")};\nthrow new Error()`, yes: true });
  expect(error).toMatchObject({ line: 2, writes: [{ command: "deleteBin", inputs: { id: 7 } }] });
});

const WRITES = [{ argv: ["call", "addBin"] }, { code: 'for (;;) await call("addBin").catch(() => {})' }];

test.each([CURRENT, "2025-11-25"])("under %s, a cancelled write is not sent again", async (revision) => {
  for (const input of WRITES) {
    const cancel = new AbortController();
    const box = await registered(document, () => ({ status: 429, headers: { "retry-after": "20" }, json: {} }));
    const transport = new StdioClientTransport({ ...launch(box, [REINS, "demo", "mcp", "--trace"]), stderr: "pipe" });
    const client = new Client(INFO, revision === CURRENT ? { versionNegotiation: { mode: { pin: revision } } } : {});
    await client.connect(transport);
    const answer = client.callTool({ name: "write", arguments: input }, { signal: cancel.signal });
    // The trace shows that the server has the 429, and is waiting to retry.
    await once(transport.stderr, "data");
    cancel.abort();
    await expect(answer).rejects.toThrow();
    await client.listTools();
    await client.close();
    expect(box.requests).toHaveLength(1);
  }
});

test("an endless script or filter holds up no other call, and ends when it is cancelled", async () => {
  const box = await registered(document, () => ({ json: [1] }));
  const child = box.startDemo("mcp");
  const tell = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const read = (id, input) => tell({ id, method: "tools/call", params: { name: "read", arguments: input } });
  read(1, { code: 'await call("listBins"); for (;;);' });
  read(2, { argv: ["call", "listBins", "--jq", "last(repeat(1))"] });
  await expect.poll(() => box.requests.length, { timeout: 30_000 }).toBe(2);
  read(3, { argv: ["call", "listBins", "--jq", "length"] });
  expect(JSON.parse((await once(child.stdout, "data"))[0])).toMatchObject({
    id: 3,
    result: { content: [{ text: "1" }] },
  });
  for (const requestId of [1, 2]) tell({ method: "notifications/cancelled", params: { requestId } });
  // The server ends only once its calls have.
  child.stdin.end();
  expect((await once(child, "exit"))[0]).toBe(0);
});

test("an endless script or filter ends at its limit of time or memory, and the next one runs", async () => {
  const { use, run } = await served(() => ({ json: [1] }));
  expect((await run("read", "call listBins --jq last(repeat(1)) --max-time 0.3")).error.subtype).toBe("timeout");
  expect((await run("read", "call listBins --jq .[0]")).value).toBe(1);
  expect((await run("read", "call listBins --jq .[")).error.subtype).toBe("invalid_jq");
  const greedy = await run("read", 'call listBins --jq [range(9)|"x"*(1e8+.)]|length');
  expect(greedy.error.message).toContain("512 MB");
  await use("read", { code: "globalThis.left = 1" });
  expect((await use("read", { code: "return typeof left" })).value).toBe("undefined");
  const limited = await served(undefined, { flags: ["--max-time", "0.3"] });
  expect((await limited.use("read", { code: "for (;;);" })).error.subtype).toBe("script_timeout");
});

test.each([CURRENT, "2025-11-25"])("under %s, a walk and a script report progress", async (revision) => {
  const page = ({ url }) => ({
    json: [{ url }],
    headers: url === "/bins" ? { link: '</bins?page=2>; rel="next"' } : {},
  });
  const { use } = await served(page, { revision });
  const heard = [];
  const options = { onprogress: ({ message }) => heard.push(message) };
  await use("read", { argv: ["call", "listBins", "--all-pages"] }, options);
  expect(heard[0]).toMatch(/^Page 1/);
  await use("read", { code: 'await call("listBins"); await sleep(50)' }, options);
  expect(heard.at(-1)).toBe("1 of 1 calls");
});
