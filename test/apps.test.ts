import fs from "node:fs";
import path from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, onTestFinished, test } from "vitest";
import { openapi } from "./support/documents.ts";
import { dataOf, errorOf, noticeOf, printed } from "./support/outcome.ts";
import { machine, REINS, serve } from "./support/process.ts";

const DOCUMENTS = {
  depot: openapi({
    "GET /bins listBins": { tags: ["bins"], summary: "List bins" },
    "POST /bins addBin": { tags: ["bins"], summary: "Add a bin" },
    "GET /orders listOrders": { tags: ["orders"], summary: "List orders" },
  }),
  shop: openapi({
    "GET /carts listCarts": { tags: ["carts"], summary: "List carts" },
    "DELETE /carts/{cart_id} deleteCart": { tags: ["carts"], summary: "Delete a cart" },
    "POST /carts/{cart_id}/checkout checkout": { tags: ["carts"], summary: "Check out a cart" },
    "GET /orders listOrders": { tags: ["orders"], summary: "List orders" },
  }),
};
const TOKENS = { DEPOT_TOKEN: "depot-token-1234", SHOP_TOKEN: "shop-token-5678" };

async function twoApps() {
  const box = machine();
  const echo = ({ headers }) => ({ json: { sent: headers.authorization } });
  const servers = { depot: await serve(echo), shop: await serve(echo) };
  const adding = Object.entries(servers).map(([name, { url }]) =>
    box.reins(["add", name, box.write(`${name}.json`, DOCUMENTS[name]), "--base-url", url]),
  );
  (await Promise.all(adding)).forEach(printed);
  const damage = (name) => box.home.write(`reins/config/apps/${name}/app.json`, "{");
  return { ...box, ...servers, damage };
}

describe("search and describe", () => {
  test("hits come from every app and from Reins, with names and usages that can be run", async () => {
    const box = await twoApps();
    const hits = dataOf(
      await box.reins(["search", "list bins; check out a cart; register a document", "--limit", "1"]),
    );
    expect(hits.map(({ command }) => command.split(" ")[0])).toEqual(["depot", "shop", "add"]);
    printed(await box.reins(hits[0].usage.replace(/^reins /, "")));
    expect(box.depot.requests).toHaveLength(1);
    expect(hits[1].needs).toEqual(["shop carts get carts"]);
    expect(dataOf(await box.reins(["describe", hits[1].command])).command).toBe(hits[1].command);
  });

  test("a question that names an app gets that app's command first", async () => {
    const box = await twoApps();
    const hits = dataOf(await box.reins(["search", "list orders in shop; depot list orders", "--limit", "1"]));
    expect(hits.map(({ command }) => command)).toEqual(["shop orders get orders", "depot orders get orders"]);
  });

  test("a broken app is named in a notice, and a read-only one hides its writes", async () => {
    const box = await twoApps();
    box.damage("shop");
    const result = await box.reins("search bins", { env: { DEPOT_READ_ONLY: "1" } });
    expect(dataOf(result).flatMap(({ method }) => method ?? [])).toEqual(["get"]);
    expect(noticeOf(result)).toMatchObject({ type: "app_unavailable", message: expect.stringContaining('"shop"') });
  });

  test("describe lists the apps and their modules, and words without an app get suggestions", async () => {
    const box = await twoApps();
    expect(dataOf(await box.reins("describe"))).toContainEqual(
      expect.objectContaining({ module: "shop", commands: 4 }),
    );
    expect(dataOf(await box.reins("describe shop")).map(({ module }) => module)).toEqual(["shop carts", "shop orders"]);
    for (const line of ["carts list", "describe carts list"])
      expect(errorOf(await box.reins(line), 2).suggestions[0].command).toBe("shop carts get carts");
  });
});

describe("scripts and MCP", () => {
  test("a script calls across apps, each with its own token and policy", async () => {
    const box = await twoApps();
    const run = (code, env?) => box.reins(["run-script", "--eval", code], { env: { ...TOKENS, ...env } });
    const result = await run('return [await call("depot listBins"), await call("shop carts get carts")]');
    expect(printed(result)).not.toContain("-token-");
    expect(box.depot.requests[0].headers.authorization).toBe(`Bearer ${TOKENS.DEPOT_TOKEN}`);
    expect(box.shop.requests[0].headers.authorization).toBe(`Bearer ${TOKENS.SHOP_TOKEN}`);

    const writes = 'await call("depot addBin"); await call("shop checkout", { cart_id: "1" })';
    expect(errorOf(await run(writes, { SHOP_READ_ONLY: "1" }), 6).writes).toMatchObject([{ command: "depot addBin" }]);
    expect(box.shop.requests).toHaveLength(1);
  });

  test("a header for all apps, an app that is not registered, and no app at all are refused", async () => {
    const box = machine();
    for (const command of [["mcp"], ["run-script", "--eval", "1"]])
      expect(errorOf(await box.reins([...command, "--header", "X-A: 1"]), 2).message).toContain("every app");
    expect(errorOf(await box.reins("mcp shop"), 2).subtype).toBe("unknown_app");
    expect(errorOf(await box.reins("mcp"), 2).subtype).toBe("no_apps");
  });

  test("--profile says that a profile belongs to one app", async () => {
    const { hint } = errorOf(await machine().reins("mcp --profile x"), 3);
    expect(hint).toContain("reins NAME … --profile");
    expect(hint).not.toContain("profile set");
  });

  async function connect(box, names, env?) {
    const client = new Client({ name: "test", version: "1" });
    const launch = {
      command: process.execPath,
      args: [REINS, "mcp", ...names],
      env: { ...box.env, ...TOKENS, ...env },
    };
    await client.connect(new StdioClientTransport({ ...launch, cwd: box.dir, stderr: "ignore" }));
    onTestFinished(() => client.close());
    async function use(name, input) {
      const { content } = await client.callTool({ name, arguments: input });
      const [value, extra] = content.map(({ text }) => JSON.parse(text));
      return { value, ...extra };
    }
    return { client, use };
  }

  test("four tools serve every app that works", async () => {
    const box = await twoApps();
    box.damage("broken");
    const { use } = await connect(box, [], { DEPOT_READ_ONLY: "1" });
    const found = await use("search", { query: "list carts" });
    expect(found.notice.message).toContain('"broken"');
    expect((await use("describe", {})).value.map(({ module }) => module)).toEqual(["depot", "shop"]);
    expect((await use("describe", { command: found.value[0].command })).value.path).toBe("/carts");
    expect((await use("read", { argv: ["reins", "shop", "call", "listCarts"] })).value.sent).toContain("[redacted]");
    expect((await use("read", { argv: ["carts", "list"] })).value.error.suggestions[0].command).toMatch(/^shop /);
    expect((await use("write", { argv: ["depot", "call", "addBin"] })).value.error.subtype).toBe("read_only");
    const removal = { argv: ["shop", "call", "deleteCart", "1"] };
    expect((await use("write", removal)).value.error.type).toBe("confirmation");
    await use("write", { ...removal, yes: true });
    expect(box.shop.requests.at(-1).method).toBe("DELETE");
    const { log } = await use("read", { code: `await call("shop listCarts"); console.log("${TOKENS.SHOP_TOKEN}")` });
    expect(log).toBe("[redacted]");
  });

  test("only the named apps are served, and if all are read-only there is no write tool", async () => {
    const box = await twoApps();
    const { client, use } = await connect(box, ["depot"], { DEPOT_READ_ONLY: "1" });
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["search", "describe", "read"]);
    expect((await use("read", { argv: ["shop", "call", "listCarts"] })).value.error).toBeDefined();
    await use("read", { argv: ["call", "listBins"] });
    expect(box.shop.requests).toEqual([]);
    expect(box.depot.requests).toHaveLength(1);
  });

  test.each(["install", "run-script", "mcp"])("an app that is registered as %s keeps its name", async (name) => {
    const box = machine();
    const { url, requests } = await serve();
    const stored = { version: 1, source: box.write("api.json", DOCUMENTS.depot), baseUrl: url, context: [] };
    box.home.write(`reins/config/apps/${name}/app.json`, stored);
    printed(await box.reins(`add ${name}`));
    printed(await box.reins(`${name} call listBins`));
    expect(requests).toHaveLength(1);
  });
});

describe("skills", () => {
  test("sync installs every app's skill, and remove finds it when CLAUDE_CONFIG_DIR is no longer set", async () => {
    const box = await twoApps();
    box.damage("broken");
    const isInstalled = (file) => fs.existsSync(path.join(box.home.dir, file));
    const result = await box.reins("skills sync", { env: { CLAUDE_CONFIG_DIR: path.join(box.home.dir, "work") } });
    expect(noticeOf(result).message).toContain('"broken"');
    const skills = [".agents/skills/reins", ".agents/skills/shop", "work/skills/depot", "work/skills/shop"];
    expect(skills.filter(isInstalled)).toEqual(skills);
    printed(await box.reins("remove shop"));
    expect(skills.filter(isInstalled)).toEqual([".agents/skills/reins", "work/skills/depot"]);
    printed(await box.reins("skills remove"));
    expect(skills.filter(isInstalled)).toEqual([]);
  });

  test("--project keeps one line for each app in AGENTS.md", async () => {
    const box = await twoApps();
    box.write("AGENTS.md", "# Ours\n");
    printed(await box.reins("skills sync shop depot --project"));
    expect(box.read("AGENTS.md")).toMatch(/^# Ours\n\n<!--.*`reins depot search WORDS`.*`reins shop search.*-->\n$/s);
    printed(await box.reins("remove shop", { cwd: box.home.dir }));
    expect(box.read("AGENTS.md")).not.toContain("shop");
    printed(await box.reins("skills remove depot --project"));
    expect(box.read("AGENTS.md")).toBe("# Ours\n");
  });

  test("a skill that the read-only launcher installed stays read-only", async () => {
    const box = await twoApps();
    const bin = path.join(box.dir, "bin");
    printed(await box.reins(["link", "shop", "--dir", bin]));
    printed(await box.exec([path.join(bin, "shop-ro"), "skills", "sync"]));
    expect(dataOf(await box.reins("skills sync"))).toContainEqual(
      expect.objectContaining({ skill: "shop", status: "skipped" }),
    );
    expect(box.home.read(".agents/skills/shop/SKILL.md")).toContain("shop-ro search");
  });
});
