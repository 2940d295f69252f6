// One call sends the same request, or is refused for the same reason, through every interface.
import { describe, expect, test } from "vitest";
import { defineCommand } from "../src/index.ts";
import { integer, list, openapi, param, record, string, takes } from "./support/documents.ts";
import { guarded, sandbox } from "./support/gateway.ts";
import { generated } from "./support/in-process.ts";
import { jsonLines } from "./support/outcome.ts";
import { serve } from "./support/process.ts";

const document = openapi({
  "GET /bins listBins": {
    parameters: [param("tag", list(string)), param("limit", integer), param("X-Depot", string, { in: "header" })],
  },
  "GET /bins/{id} getBin": {},
  "POST /bins addBin": takes(record({ label: string, size: record({ grams: integer }) }, { required: ["label"] })),
  "POST /bins/search searchBins": { summary: "Search bins", ...takes(record({ q: string })) },
  "GET /bins/{id}/lend lendBin": { "x-reins-effect": "write" },
  "DELETE /bins deleteBins": { parameters: [param("label")] },
});

/** `argv` follows `call ID`. `params` and `body` are the same input as code gives it. */
const CASES = [
  {
    id: "listBins",
    argv: ["--tag", "a b", "--tag", "c&d", "--limit", "2", "--x-depot", "north"],
    params: { tag: ["a b", "c&d"], limit: 2, "X-Depot": "north" },
    sends: "GET /bins?tag=a%20b&tag=c%26d&limit=2 north",
  },
  { id: "getBin", argv: ["a b?c"], params: { id: "a b?c" }, sends: "GET /bins/a%20b%3Fc" },
  {
    id: "addBin",
    argv: ["--label", "5", "--size.grams", "7"],
    body: { label: "5", size: { grams: 7 } },
    sends: 'POST /bins {"label":"5","size":{"grams":7}}',
    writes: true,
  },
  { id: "searchBins", argv: ["--q", "tin"], body: { q: "tin" }, sends: 'POST /bins/search {"q":"tin"}' },
  { id: "lendBin", argv: ["7"], params: { id: "7" }, sends: "GET /bins/7/lend", writes: true },
  {
    id: "deleteBins",
    argv: ["--label", "old", "--yes"],
    params: { label: "old" },
    sends: "DELETE /bins?label=old",
    writes: true,
  },
  { id: "deleteBins", argv: ["--label", "", "--yes"], params: { label: "" }, fails: "empty_filter", writes: true },
  { id: "addBin", argv: ["--size.grams", "7"], body: { size: { grams: 7 } }, fails: "missing_input", writes: true },
  { id: "getBin", argv: [".."], params: { id: ".." }, fails: "invalid_path" },
  { id: "listBins", argv: ["--limit", "many"], params: { limit: "many" }, fails: "invalid_input" },
];

const show = ({ method, url, headers, body }) =>
  [method, url.replace(/^https:\/\/[^/]+/, ""), headers["x-depot"], body].filter(Boolean).join(" ");
const argvFor = ({ id, argv }) => ["call", id, ...argv];
const errorIn = (text) => jsonLines(text)[0]?.error?.subtype;

/** Runs a line in-process, and reads its error with `findError`. */
const inProcess = (start, findError) => async (readOnly) => async (one) => {
  const result = await start(one, { env: { DEMO_READ_ONLY: readOnly ? "1" : "0" } });
  return { sent: result.requests.map(show), error: findError(result) };
};

const INTERFACES = {
  "the command line": inProcess(
    (one, options) => generated(document).run(argvFor(one), options),
    ({ stderr }) => errorIn(stderr),
  ),
  "a batch": inProcess(
    (one, options) =>
      generated(document).run("batch --input-file -", { ...options, stdin: JSON.stringify({ argv: argvFor(one) }) }),
    ({ stdout }) => errorIn(stdout),
  ),
  "ctx.call": inProcess(
    ({ id, params, body }, options) => {
      const go = defineCommand({ description: "Go", run: (ctx) => ctx.call(id, params, body) });
      return generated(document, { commands: { go } }).run("go", options);
    },
    ({ stderr }) => errorIn(stderr),
  ),
  MCP: inProcess(
    (one, options) => {
      const name = options.env.DEMO_READ_ONLY === "1" ? "read" : "write";
      const params = { name, arguments: { argv: argvFor(one), ...(name === "write" && { yes: true }) } };
      if (name === "read") params.arguments.argv = params.arguments.argv.filter((word) => word !== "--yes");
      return generated(document).run("mcp", {
        stdin: `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params })}\n`,
      });
    },
    ({ stdout }) => errorIn(JSON.parse(stdout).result.content[0].text),
  ),
  async "the gateway"(readOnly) {
    const gateway = await guarded(document, undefined, {
      env: { DEMO_TOKEN: "s3cret", DEMO_READ_ONLY: readOnly ? "1" : "0" },
    });
    const client = sandbox("demo", gateway.url, await gateway.token("--allow", "* /**"));
    return async (one) => {
      const error = errorIn((await client.run(argvFor(one))).stderr);
      return { sent: gateway.requests.splice(0).map(show), error: error === "gateway_denied" ? "read_only" : error };
    };
  },
};

describe.each(Object.entries(INTERFACES))("through %s", (_, open) => {
  test("each call sends its request, or is refused for its reason", async () => {
    const run = await open(false);
    for (const one of CASES)
      expect(await run(one), one.argv.join(" ")).toEqual({ sent: one.sends ? [one.sends] : [], error: one.fails });
  });

  test("read-only mode passes the reads and refuses the writes", async () => {
    const run = await open(true);
    for (const one of CASES.filter(({ sends }) => sends)) {
      expect(await run(one), one.id).toEqual(
        one.writes ? { sent: [], error: "read_only" } : { sent: [one.sends], error: undefined },
      );
    }
  });
});

describe("a line of a batch", () => {
  const batch = (demo, flags, ...argv) =>
    demo.run(["batch", "--input-file", "-", ...flags], { stdin: JSON.stringify({ argv }) });

  test("has hints that keep the batch's profile", async () => {
    const demo = generated(document);
    await demo.run(["profile", "set", "staging", "--base-url", (await serve()).url]);
    const { stdout } = await batch(demo, ["--profile", "staging"], "call", "deleteBins");
    expect(JSON.parse(stdout).error.hint).toBe("demo call deleteBins --profile staging --yes");
  });

  test("adds its headers to the batch's, and replaces one of the same name", async () => {
    const flags = ["--header", "X-Tenant: acme", "--header", "X-Mode: a"];
    const { requests } = await batch(generated(document), flags, "call", "listBins", "--header", "X-Mode: b");
    expect(requests[0].headers).toMatchObject({ "x-tenant": "acme", "x-mode": "b" });
  });

  test("cannot leave the batch's dry run", async () => {
    const { requests } = await batch(generated(document), ["--dry-run"], "call", "listBins", "--dry-run=false");
    expect(requests).toEqual([]);
  });
});

describe("a declared command", () => {
  const running = (run, body = "{}") =>
    generated(document, { commands: { go: defineCommand({ description: "Go", run }) }, reply: () => ({ body }) });

  test("gets a plain number wherever its value fits one", async () => {
    const types = async (ctx) => ({ data: (await ctx.get("/prices")).data.map((price) => typeof price) });
    const { stdout } = await running(types, "[10.0,1e3,9007199254740993,0.12345678901234567890]").run("go");
    expect(JSON.parse(stdout)).toEqual(["number", "number", "object", "object"]);
  });

  test("shows the stack of its bug under --trace, and only then", async () => {
    const demo = running(() => JSON.parse("null").price);
    expect((await demo.run("go")).stderr).not.toContain("interfaces.test.ts");
    expect((await demo.run("go --trace")).stderr).toContain("interfaces.test.ts");
  });
});
