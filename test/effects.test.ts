import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { list, openapi, param, record, string, takes } from "./support/documents.ts";
import { guarded } from "./support/gateway.ts";
import { declared, generated } from "./support/in-process.ts";
import { dataOf, errorOf, jsonLines, printed } from "./support/outcome.ts";
import { ended, registered } from "./support/process.ts";

const READ_ONLY = { env: { DEMO_READ_ONLY: "1" } };
const depot = openapi({
  "POST /bins/filter filterBins": {},
  "POST /carts/filter filterCarts": { summary: "Get a new cart" },
  "POST /carts/{id} changeCart": {},
  "GET /loans/{id}/back giveBack": {},
  "POST /jobs/{id}/go go": {},
  "DELETE /stars/{id} unstar": {},
});
const STATED = [
  "POST /*/filter=read",
  "GET /loans/*/back=write",
  "POST /jobs/live/go=destructive",
  "post /unlisted = read",
  "DELETE /stars/{id}=write",
].flatMap((effect) => ["--effect", effect]);

describe("--effect", () => {
  const CASES = [
    [["call", "filterCarts"], "POST /carts/filter", true],
    [["request", "POST", "/carts/filter"], "POST /carts/filter", true],
    [["request", "POST", "/unlisted"], "POST /unlisted", true],
    [["call", "giveBack", "7"], "GET /loans/7/back", false],
    [["request", "GET", "/LOANS/7/b%61ck/"], "GET /LOANS/7/b%61ck/", false],
    [["request", "HEAD", "/loans/7/back"], "HEAD /loans/7/back", false],
  ];
  const allowed = CASES.filter(([, , isRead]) => isRead).map(([, request]) => request);
  const sent = ({ requests }) => requests.map(({ method, url }) => `${method} ${url}`);

  test("holds on the command line", async () => {
    const demo = await registered(depot, undefined, STATED);
    for (const [argv, , isRead] of CASES) expect((await demo.run(argv, READ_ONLY)).exitCode).toBe(isRead ? 0 : 6);
    expect(sent(demo)).toEqual(allowed);
  });

  test("holds in a batch", async () => {
    const demo = await registered(depot, undefined, STATED);
    const stdin = CASES.map(([argv]) => JSON.stringify({ argv })).join("\n");
    const { stdout } = await demo.run("batch --input-file -", { ...READ_ONLY, stdin });
    expect(jsonLines(stdout).map(({ ok }) => ok)).toEqual(CASES.map(([, , isRead]) => isRead));
    expect(sent(demo).sort()).toEqual(allowed);
  });

  test("holds for the read tool of MCP", async () => {
    const demo = await registered(depot, undefined, STATED);
    const clientInfo = { name: "test", version: "1" };
    const messages = [
      { id: 0, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } },
      ...CASES.map(([argv], at) => ({
        id: at + 1,
        method: "tools/call",
        params: { name: "read", arguments: { argv } },
      })),
    ];
    const child = demo.startDemo("mcp");
    let replies = "";
    child.stdout.on("data", (chunk) => (replies += chunk));
    child.stdin.write(messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join(""));
    await expect.poll(() => replies.split("\n").length, { timeout: 10_000 }).toBe(messages.length + 1);
    child.stdin.end();
    await ended(child);
    expect(sent(demo).sort()).toEqual(allowed);
  });

  test("holds in a read-only gateway", async () => {
    const gateway = await guarded(depot, undefined, {
      add: STATED,
      env: { DEMO_TOKEN: "s3cret", DEMO_READ_ONLY: "1" },
    });
    const token = await gateway.token("--allow", "* /**");
    for (const [, request, isRead] of CASES)
      expect(await gateway.outcome(request, token), request).toBe(isRead ? 200 : "read_only");
  });

  test("for one value of a parameter binds a gateway's default token", async () => {
    const gateway = await guarded(openapi({ "GET /loans/{id}": {} }), undefined, {
      add: ["--effect", "GET /loans/all=write"],
    });
    const token = await gateway.token();
    expect(await gateway.outcome("GET /loans/7", token)).toBe(200);
    expect(await gateway.outcome("GET /loans/all", token)).toBe("not_allowed");
  });

  test("decides what needs --yes", async () => {
    const demo = await registered(depot, undefined, STATED);
    printed(await demo.run("call unstar 7"));
    printed(await demo.run("call go test"));
    errorOf(await demo.run("call go live"), 10);
    errorOf(await demo.run("request POST /jobs/live/go"), 10);
  });

  test("is kept with the other options when the name is added again", async () => {
    const demo = await registered(depot, undefined, ["--context", "id", "--effect", "GET /loans/*/back=write"]);
    const overlay = { overlay: "1.0.0", actions: [{ target: "$.paths.*.delete", update: { "x-reins-hidden": true } }] };
    printed(await demo.reins(["add", "demo", "--overlay", demo.write("overlay.json", overlay)]));
    const again = dataOf(await demo.reins(["add", "demo", "api.json", "--effect", "POST /carts/filter=read"]));
    expect(again.kept).toEqual(["--base-url", "--context", "--overlay"]);
    expect(again.base_url).toBe(demo.url);
    expect(again.effects).toEqual({ "GET /loans/*/back": "write", "POST /carts/filter": "read" });
    expect(errorOf(await demo.run("call unstar --id 7"), 2).subtype).toBe("unknown_command");
  });

  test("is taken away by an empty value", async () => {
    const demo = await registered(depot, undefined, STATED);
    const effectsAfter = async (effect) => dataOf(await demo.reins(["add", "demo", "--effect", effect])).effects;
    expect(await effectsAfter("POST /*/filter=")).not.toHaveProperty(["POST /*/filter"]);
    expect(await effectsAfter("")).toBeUndefined();
  });

  test.each(["POST /x=reed", "/x=read", "POST x=read", "POST /x", "POST /never="])("%j is refused", async (effect) => {
    const demo = await registered(depot);
    expect(errorOf(await demo.reins(["add", "demo", "--effect", effect]), 2).message).toContain(effect);
  });

  test("that matches no operation is said", async () => {
    const demo = await registered(depot);
    const { warnings } = dataOf(await demo.reins(["add", "demo", "--effect", "GET /lons/*/back=write"]));
    expect(warnings).toEqual([expect.stringContaining("GET /lons/*/back")]);
  });

  test("that takes a confirmation away by a wildcard is said, until the operation is named", async () => {
    const demo = await registered(openapi({ "POST /index/lookup": {}, "POST /index/purge": {} }));
    const warningsAfter = async (effect) => dataOf(await demo.reins(["add", "demo", "--effect", effect])).warnings;
    expect(await warningsAfter("POST /index/*=read")).toEqual([
      expect.stringMatching(/^POST \/index\/purge: .*"POST \/index\/\*" makes it a read/),
    ]);
    expect(await warningsAfter("POST /index/purge=write")).toBeUndefined();
  });

  test("is named by the refusal of a likely read, and by doctor", async () => {
    const demo = await registered(depot);
    const advice = "reins add demo --effect 'POST /carts/filter=read'";
    expect(errorOf(await demo.run("call filterCarts", READ_ONLY), 6).hint).toContain(advice);
    expect(errorOf(await demo.run("request POST /carts/filter", READ_ONLY), 6).hint).toContain(advice);
    expect(errorOf(await demo.run("call changeCart 7", READ_ONLY), 6).hint).not.toContain("--effect");
    expect(dataOf(await demo.run("doctor")).doubtful_effects.operations).toMatchObject([
      { operation: "POST /carts/filter", effect: "write", maybe: "read" },
    ]);
  });

  test("can be added to an app that was stored without effects", async () => {
    const demo = await registered(depot);
    const stored = { version: 1, source: path.join(demo.dir, "api.json"), baseUrl: demo.url, context: [] };
    fs.writeFileSync(path.join(demo.env.REINS_HOME, "config/apps/demo/app.json"), JSON.stringify(stored));
    printed(await demo.run("call giveBack 7", READ_ONLY));
    printed(await demo.reins(["add", "demo", "--effect", "GET /loans/*/back=write"]));
    errorOf(await demo.run("call giveBack 7", READ_ONLY), 6);
  });
});

describe("a stated effect", () => {
  const effectOf = async (app, id) => dataOf(await app.run(["describe", id])).effect;

  test("with more fixed text wins", async () => {
    const app = generated(depot, { effects: { "POST /carts/filter": "read", "POST /**": "destructive" } });
    expect(await effectOf(app, "filterCarts")).toBe("read");
    expect(await effectOf(app, "filterBins")).toBe("destructive");
  });

  test("with a wildcard does not lift the document's own guard", async () => {
    const document = openapi({ "GET /tidy tidy": { "x-reins-effect": "write" } });
    expect(await effectOf(generated(document, { effects: { "GET /*": "read" } }), "GET /tidy")).toBe("write");
    expect(await effectOf(generated(document, { effects: { "GET /tidy": "read" } }), "GET /tidy")).toBe("read");
  });

  test.each(["POST /**", "POST /*/*"])("%s=write blocks guessed reads, and still asks before a loss", async (all) => {
    const document = openapi({ "POST /bins/search": {}, "POST /bins/count": {}, "POST /bins/purge purge": {} });
    const app = generated(document, { effects: { [all]: "write", "POST /bins/count": "read" } });
    await app.refused("request POST /bins/search", 6, READ_ONLY);
    await app.sent("request POST /bins/search");
    await app.sent("request POST /bins/count", READ_ONLY);
    await app.refused("call purge", 10);
    await app.refused("request POST /bins/purge", 10);
    await app.refused("request POST /unlisted/purge", 10);
    await app.sent("request POST /unlisted/paint");
  });

  test("that names a destructive call takes its confirmation away", async () => {
    const app = generated(openapi({ "POST /bins/purge purge": {} }), { effects: { "POST /*/purge": "write" } });
    await app.sent("call purge");
  });

  test("with a wildcard does not admit a write whose value spells it", async () => {
    const app = generated(openapi({ "POST /carts/{id}": {} }), { effects: { "POST /*/filter": "read" } });
    await app.refused("request POST /carts/filter", 6, READ_ONLY);
  });
});

describe("a POST that reads", () => {
  const target = (name) => ({
    parameters: [param("X-Amz-Target", { type: "string", enum: [name] }, { in: "header", required: true })],
  });
  const tables = openapi({
    "POST /#X-Amz-Target=Db.ListTables ListTables": target("Db.ListTables"),
    "POST /#X-Amz-Target=Db.DeleteTable DeleteTable": target("Db.DeleteTable"),
  });

  test("is told from a write to the same URL by its header", async () => {
    const app = generated(tables, { readOnly: true });
    await app.sent("call ListTables");
    await app.sent("request POST / --header X-Amz-Target:Db.ListTables");
    await app.refused("request POST / --header X-Amz-Target:Db.DeleteTable", 6);
    await app.refused("call ListTables --header X-Amz-Target:Db.DeleteTable");
  });

  test("cannot carry a method override in its body", async () => {
    const app = generated(openapi({ "POST /bins/search": {} }), { readOnly: true });
    await app.sent(["request", "POST", "/bins/search", "--json-body", '{"q":"a"}']);
    await app.refused(["request", "POST", "/bins/search", "--json-body", '{"_method":"DELETE"}'], 6);
  });
});

describe("a guard that cannot be read", () => {
  const withKeys = (keys, more?) => generated(openapi({ "GET /tidy tidy": keys, "GET /bins bins": {} }, more));
  const problems = async (app) => dataOf(await app.run("doctor")).problems.map(({ message }) => message);

  test.each([
    [{ "x-reins-effect": "wirte" }, "wirte"],
    [{ "x-reins-effect": null }, "null"],
    [{ "x-reins-efect": "write" }, "Did you mean x-reins-effect?"],
    [{ "X-Reins-Effect": "write" }, "Did you mean x-reins-effect?"],
    [{ "x-riens-effect": "write" }, "Did you mean x-reins-effect?"],
    [{ "x-reins-destructive": true }, "x-reins-destructive"],
    [{ responses: { 200: { "x-reins-effect": "write" } } }, "responses.200.x-reins-effect"],
  ])("%j holds at its strictest, and is reported", async (keys, said) => {
    const app = withKeys(keys);
    await app.refused("call tidy", 6, READ_ONLY);
    await app.refused("call tidy", 10);
    await app.sent("call bins");
    expect(await problems(app)).toEqual([expect.stringContaining(said)]);
  });

  test.each([{ "x-reins-hidden": "true" }, { "x-reins-hiden": true }])("%j hides, and is reported", async (keys) => {
    const app = withKeys(keys);
    expect((await app.refused("call tidy")).subtype).toBe("unknown_command");
    expect(await problems(app)).toEqual([expect.stringContaining("hidden")]);
  });

  test("outside any operation makes the document unusable", async () => {
    const app = withKeys({}, { tags: [{ name: "admin", "x-reins-hidden": true }] });
    expect((await app.refused("call bins", 3)).message).toContain("tags.0.x-reins-hidden");
  });

  test("is not seen in another letter case of a value, or in the API's own names", async () => {
    const app = withKeys({ "x-reins-effect": "Write", ...takes(record({ "x-reins-effect": string })) });
    expect(dataOf(await app.run(["describe", "GET /tidy"])).effect).toBe("write");
    expect(await problems(app)).toEqual([]);
  });
});

describe("a destructive call", () => {
  const bins = openapi({
    "DELETE /depots/{depot}/bins empty": { parameters: [param("label"), param("ids", list(string))] },
    "POST /bins/purge purge": takes(record({ filter: { type: "object" }, reason: string })),
  });
  const app = (options?) => generated(bins, { context: ["depot"], ...options });
  const north = { env: { DEMO_DEPOT: "north" } };

  test("shows its method and URL, with context and filters", async () => {
    const { message } = await app().refused("call empty --label old", 10, north);
    expect(message).toContain("DELETE https://api.test/depots/north/bins?label=old");
  });

  test("shows the filters of its body", async () => {
    const { message } = await app().refused(["call", "purge", "--filter", '{"age":3}', "--reason", "tidy"], 10);
    expect(message).toContain('POST https://api.test/bins/purge with {"filter":{"age":3}},');
  });

  test.each([
    [["call", "empty", "--label", ""]],
    [["call", "empty", "--label", " "]],
    [["call", "empty", "--params", '{"ids":[]}']],
    [["call", "purge", "--filter", "{}"]],
    [["call", "purge", "--json-body", '{"filter":{"ids":[]}}']],
    [["request", "DELETE", "/depots/north/bins?label="]],
    [["request", "DELETE", "/unlisted", "--query.label", ""]],
  ])("%j is refused, even with --yes or without confirmations", async (argv) => {
    expect((await app().refused([...argv, "--yes"], 2, north)).subtype).toBe("empty_filter");
    expect((await app({ confirm: false }).refused(argv, 2, north)).subtype).toBe("empty_filter");
  });

  test.each([[["call", "empty"]], [["call", "purge", "--reason", ""]], [["request", "DELETE", "/bucket?cors"]]])(
    "%j has no empty filter",
    (argv) => app().sent([...argv, "--yes"], north),
  );

  test("that the document lacks needs --yes by its path", () => app().refused("request POST /queue/purge", 10));
});

describe("the guide", () => {
  const guide = async (app) => printed(await app.run(["agents", "--full"]));

  test("says that calls need --yes only where they do", async () => {
    expect(await guide(generated(depot))).toContain("Destructive calls need `--yes`");
    expect(await guide(generated(depot, { confirm: false }))).not.toMatch(/need `--yes`/);
  });

  test("shows --yes in its short form only where it is needed", async () => {
    expect(printed(await generated(depot).run("agents"))).toContain("--yes");
    expect(printed(await generated(depot, { confirm: false }).run("agents"))).not.toContain("--yes");
  });

  test("teaches no built-in that the app has replaced", async () => {
    const search = { description: "Search the shop", run: () => ({ data: [] }) };
    expect(await guide(declared({}))).toContain("demo search");
    expect(await guide(declared({ commands: { search } }))).not.toContain("demo search");
  });

  test("has the app's own variable and format", async () => {
    const text = await guide(declared({ envNames: { READ_ONLY: "SHOP_SAFE" }, defaultFormat: "human" }));
    expect(text).toContain("SHOP_SAFE=1");
    expect(text).toContain("With `--json`, stdout is JSON");
  });
});
