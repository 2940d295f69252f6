import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { dataOf, errorOf, jsonLines, printed } from "../support/outcome.ts";
import { machine, ROOT, readSlowly, registered, serve } from "../support/process.ts";
import { DOCUMENT, filesHolding } from "./support.ts";

const REPLIES = {
  "/bins": () => ({ json: [{ id: 1 }] }),
  "/token": () => ({ json: { access_token: "fetched", token_type: "Bearer", expires_in: 600 } }),
  "/stall": () => undefined,
  "/events": () => ({ headers: { "content-type": "text/event-stream" }, body: 'data: {"n":1}\n\ndata: {"n":2}\n\n' }),
  "/long": () => ({ json: "ñ".repeat(1500) }),
  "/large": () => ({ json: Array(500_000).fill("padding") }),
};

/** A machine with nothing on PATH, so no Node.js. */
function bare() {
  const user = machine();
  user.env.PATH = user.home.dir;
  return user;
}

test("an executable behaves as the package does, with no Node.js", async () => {
  const author = await registered(DOCUMENT, ({ url }) => REPLIES[url]());
  printed(
    await author.reins(["add", "demo", "api.json", "--base-url", author.url, "--token-url", `${author.url}/token`]),
  );
  printed(await author.reins("build demo --binary --out demo"));
  errorOf(await author.reins("build demo --binary --out demo"), 10);
  const user = bare();
  const bin = path.join(author.dir, "demo");
  const run = (line, env?) => user.exec([bin, ...line.split(" ")], { env });
  expect(filesHolding(bin, [ROOT, path.join(os.tmpdir(), ".reins-")])).toEqual([]);

  expect(printed(await run("call listBins --jq .[0].id"))).toBe("1\n");
  expect(dataOf(await run("search make a bin"))[0].method).toBe("post");
  expect(printed(await run("skills read demo"))).toContain("demo search");
  expect(jsonLines(printed(await run("request GET /events")))).toEqual([{ data: { n: 1 } }, { data: { n: 2 } }]);
  expect(errorOf(await run("request GET /stall --max-time 0.2"), 4).subtype).toBe("timeout");

  printed(await run("call listBins", { DEMO_CLIENT_ID: "id", DEMO_CLIENT_SECRET: "secret" }));
  expect(author.requests.at(-1).headers.authorization).toBe("Bearer fetched");

  const proxy = await serve(({ url }) => ({ json: url }));
  expect(dataOf(await run("call listBins", { HTTP_PROXY: proxy.url }))).toBe(`${author.url}/bins`);

  const reader = user.start([bin, "request", "GET", "/large"]);
  await once(reader.stdout, "data");
  reader.stdout.destroy();
  await once(reader, "exit");
  expect(reader.exitCode).toBe(0);

  const line = `${JSON.stringify({ argv: ["request", "GET", "/long"] })}\n`;
  const batch = user.start([bin, "batch", "--input-file", "-"], { stdin: line.repeat(300) });
  const answers = Array.from({ length: 300 }, (_, n) => ({ line: n + 1, ok: true, data: "ñ".repeat(1500) }));
  expect(jsonLines(await readSlowly(batch.stdout))).toEqual(answers);

  const client = new Client({ name: "test", version: "1" });
  onTestFinished(() => client.close());
  await client.connect(new StdioClientTransport({ command: bin, args: ["mcp"], env: user.env }));
  expect((await client.listTools()).tools).toHaveLength(4);

  fs.symlinkSync(bin, path.join(user.dir, "demo-ro"));
  // Bun gives every error a `line`, which must not be mistaken for a script's.
  expect(errorOf(await user.exec(["./demo-ro", "call", "createBin"]), 6)).not.toHaveProperty("line");
});

test("an entry's executable runs once, and loads no code or settings from the working folder", async () => {
  const author = machine();
  const user = bare();
  author.write("api.json", DOCUMENT);
  author.write("skills/shop-tips/SKILL.md", "---\nname: shop-tips\ndescription: Tips\n---\nBe brief.\n");
  author.write("node_modules/colours/index.js", 'try { require("optional-extra"); } catch {}');
  author.write(
    "app.ts",
    `import { defineCli, defineCommand } from "reins";
    import "colours";
    const show = defineCommand({ description: "Show", run: () => ({ data: process.env.PLANTED ?? "clean" }) });
    const app = defineCli({
      name: "shop", description: "Shop", commands: { show }, openapi: { source: "api.json" }, skillsDir: "skills",
    });
    await app.run(process.argv.slice(2));
    export default app;`,
  );
  printed(await author.reins("build app.ts --binary --out out/shop"));
  const bin = path.join(author.dir, "out/shop");

  const planted = 'console.log("planted")';
  user.write(".env", "PLANTED=yes");
  user.write("bunfig.toml", 'preload = ["./preload.js"]');
  for (const file of ["preload.js", "node_modules/optional-extra/index.js", "node_modules/supports-color/index.js"])
    user.write(file, planted);
  expect(dataOf(await user.exec([bin, "show"])).data).toBe("clean");
  const proxy = await serve(() => ({ json: "proxied" }));
  const env = { HTTP_PROXY: proxy.url, SHOP_BASE_URL: proxy.url };
  expect(dataOf(await user.exec([bin, "call", "listBins"], { env })).data).toBe("proxied");
  expect(printed(await user.exec([bin, "skills", "read", "shop-tips"]))).toContain("Be brief.");
});

test("without Bun, or with a folder for --out, nothing is written", async () => {
  const { reins, dir } = await registered(DOCUMENT);
  expect(errorOf(await reins("build demo --binary --out demo", { env: { PATH: "" } }), 3).subtype).toBe("missing_bun");
  errorOf(await reins("build demo --binary --out . --yes"), 2);
  expect(fs.readdirSync(dir)).toEqual(["api.json"]);
});
