import path from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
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

async function connect(box, args, env?) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd: box.dir, env: { ...box.env, ...env } }),
  );
  onTestFinished(() => client.close());
  async function use(name, input) {
    const { content, isError } = await client.callTool({ name, arguments: input });
    const [value, extra] = content.map(({ text }) => JSON.parse(text));
    return { text: content[0].text, ...(isError ? { error: value.error } : { value }), ...extra };
  }
  const run = (tool, line, more?) => use(tool, { argv: line.split(" "), ...more });
  return { client, use, run };
}

async function served(reply?, { flags = [], env } = {}) {
  const box = await registered(document, reply);
  return { ...box, ...(await connect(box, [REINS, "demo", "mcp", ...flags], env)) };
}

test("four small tools lead from a question to a reply that keeps its digits", async () => {
  const { client, use, run } = await served(() => ({ body: '[{"id":9007199254740993}]' }));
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

test("a large reply becomes a preview that shows what to ask for, and a page says that it is one", async () => {
  const json = Array.from({ length: 500 }, (_, id) => ({ id, notes: "x".repeat(200) }));
  const { run } = await served(() => ({ json, headers: { link: '</bins?page=2>; rel="next"' } }));
  const { text, value, notice } = await run("read", "bins get bins");
  expect(text.length).toBeLessThan(20_000);
  expect(value).toMatchObject({ truncated: true, count: 500, hint: expect.stringContaining("--pick") });
  expect([value.preview[0], notice.type]).toEqual([json[0], "more_pages"]);
  expect((await run("read", "bins get bins --pick id")).value).toHaveLength(500);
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
