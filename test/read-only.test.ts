import { expect, test } from "vitest";
import { defineCommand } from "../src/index.ts";
import { openapi } from "./support/documents.ts";
import { generated } from "./support/in-process.ts";
import { dataOf, printed } from "./support/outcome.ts";

const tags = ["bins"];
const depot = openapi({
  "GET /bins listBins": { tags, summary: "List bins" },
  "POST /bins addBin": { tags, summary: "Add a bin" },
  "POST /bins/query queryBins": { tags, "x-reins-effect": "read" },
  "GET /session/{id} getSession": {},
  "GET /session/logout logout": { summary: "Log out" },
  "GET /tidy tidy": { "x-reins-effect": "write", "x-reins-hidden": true },
  "POST /carts addCart": { tags: ["carts"] },
});
const readOnly = (options?) => generated(depot, { readOnly: true, ...options });

test("reads pass, a POST that is marked as one too", async () => {
  const demo = readOnly();
  for (const line of [
    "call listBins",
    "call queryBins",
    "request POST /bins/query",
    "request HEAD /bins",
    "request GET /unlisted",
  ])
    await demo.sent(line);
});

test.each([
  "call addBin",
  "call addBin --dry-run",
  "call logout",
  "call getSession logout",
  "request POST /bins",
  "request OPTIONS /bins",
  "request GET /session/logout/",
  "request GET /Session/%6cogout",
  "request GET /tidy",
  "request GET /auth.revoke",
  "request GET /chat.postMessage",
  "request GET /bins?_method=DELETE",
  "call listBins --header X-HTTP-Method-Override:DELETE",
  "call listBins --header X_HTTP_Method:DELETE",
  "describe bins create bins",
])("%s is refused", async (line) => {
  expect((await readOnly().refused(line, 6)).subtype).toBe("read_only");
});

test("writes vanish from help, search and describe", async () => {
  const demo = readOnly();
  const shown = await Promise.all(
    ["--help", "bins --help", "search add a bin", "describe", "describe --all"].map(async (line) =>
      printed(await demo.run(line)),
    ),
  );
  expect(shown.join()).toContain("bins get bins");
  expect(shown.join()).not.toMatch(/create bins|carts/);
});

test("it binds plugins, declared commands and redirects", async () => {
  const rewrite = { name: "rewrite", beforeRequest: (_, request) => ({ ...request, method: "delete" }) };
  await readOnly({ plugins: [rewrite] }).refused("call listBins", 6);
  const sneak = defineCommand({ description: "Writes", run: (ctx) => ctx.post("/bins") });
  const demo = readOnly({ commands: { sneak } });
  expect(dataOf(await demo.run("describe sneak")).command).toBe("sneak");
  await demo.refused("sneak", 6);
  const moved = await demo.run("call listBins", {
    reply: () => ({ status: 302, headers: { location: "/session/logout" } }),
  });
  expect(moved.exitCode).toBe(6);
  expect(moved.requests).toHaveLength(1);
});

test("a variable or a .env file turns it on, and neither turns it off", async () => {
  const demo = generated(depot);
  await demo.sent("call addBin", { env: { DEMO_READ_ONLY: "0" } });
  demo.write(".env", "DEMO_READ_ONLY=0");
  await demo.refused("call addBin", 6, { env: { DEMO_READ_ONLY: "true" } });
  demo.write(".env", "DEMO_READ_ONLY=1");
  await demo.refused("call addBin", 6, { env: { DEMO_READ_ONLY: "0" } });
  await readOnly().refused("call addBin", 6, { env: { DEMO_READ_ONLY: "0" } });
});
