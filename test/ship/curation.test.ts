import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { openapi, record, ref, string, takes } from "../support/documents.ts";
import { dataOf, errorOf, printed } from "../support/outcome.ts";
import { machine, registered, serve } from "../support/process.ts";
import { DOCUMENT, filesHolding, overlay, project } from "./support.ts";

const WITH_OVERLAY = 'openapi: { source: "api.json", overlay: "fix.json" }';
const HIDE = overlay({ "$.paths['/backoffice/keys']": { "x-reins-hidden": true } });

/** Every part of it that belongs to the back office says so. */
const WITH_BACK_OFFICE = openapi(
  {
    "GET /bins listBins": {},
    "GET /backoffice/keys backofficeRotate": { tags: ["backoffice"], "x-reins-effect": "write" },
    "POST /backoffice/keys backofficeAdd": { ...takes(ref("Key")), security: [{ backofficeKey: [] }] },
    "PUT /backoffice/keys backofficeSet": takes(ref("Missing")),
  },
  {
    tags: [{ name: "backoffice", description: "The backoffice" }],
    components: {
      schemas: { Key: record({ backofficeLevel: string }) },
      securitySchemes: { backofficeKey: { type: "apiKey", in: "header", name: "backoffice-key" } },
    },
  },
);

test("a build holds no trace of operations that an earlier build still had", async () => {
  const { build, write, dir, read, exec, bin } = project("export default app;", `${WITH_OVERLAY}, skillsDir: "skills"`);
  write("api.json", WITH_BACK_OFFICE);
  write("fix.json", overlay({}));
  await build();
  printed(await exec([bin, "skills", "gen", "--dir", "skills"]));
  expect(filesHolding(path.join(dir, "skills"), ["backoffice"])).not.toEqual([]);
  write("fix.json", HIDE);
  const { problems } = await build();
  expect(filesHolding(path.join(dir, "dist"), ["backoffice"])).toEqual([]);
  // The project keeps their names, in case they come back.
  expect(read("shop.names.json")).toContain("POST /backoffice/keys");
  expect(problems[0]).toMatchObject({
    where: "GET /backoffice/keys",
    message: expect.stringContaining("its effect is write"),
  });
});

test("neither an overlay nor a stated effect gives a hidden operation away", async () => {
  const api = await serve(() => ({ json: WITH_BACK_OFFICE }));
  const { reins, write, dir, exec } = machine();
  const effects = ["--effect", "POST /backoffice/*=destructive", "--effect", "GET /lids=write"];
  printed(await reins(["add", "demo", `${api.url}/api.json`, "--overlay", write("fix.json", HIDE), ...effects]));
  expect(dataOf(await reins("build demo --out built")).document).toBe("fixed");
  expect(filesHolding(path.join(dir, "built"), ["backoffice"])).toEqual([]);
  errorOf(await exec(["built/bin/demo-ro.cjs", "request", "GET", "/lids"]), 6);
});

test("a hidden operation that the app's code calls is kept, and the build says so", async () => {
  const wrapper = 'namespaces: { add: defineCommand({ description: "Add", run: (ctx) => ctx.call("backofficeAdd") }) }';
  const { build, write, dir, exec, bin } = project("export default app;", `${WITH_OVERLAY}, ${wrapper}`);
  write("api.json", WITH_BACK_OFFICE);
  write("fix.json", HIDE);
  expect((await build()).hidden_but_called).toEqual(["POST /backoffice/keys"]);
  expect(filesHolding(path.join(dir, "dist"), ["backofficeRotate"])).toEqual([]);
  const api = await serve();
  printed(await exec([bin, "add"], { env: { SHOP_BASE_URL: api.url } }));
  expect(api.requests).toMatchObject([{ method: "POST", url: "/backoffice/keys" }]);
});

test("the document's problems go to the author, and not to a customer's doctor", async () => {
  const repeated = Array.from({ length: 13 }, (_, n) => [`GET /shelf${n} sameId`, {}]);
  const document = openapi({ ...Object.fromEntries(repeated), "PUT /lids": takes(ref("Missing")), "GET /search": {} });
  const api = await serve(() => ({ json: document }));
  const { reins, exec } = machine();
  printed(await reins(["add", "demo", `${api.url}/api.json`]));
  const result = dataOf(await reins("build demo --out built"));
  expect(result.problems).toHaveLength(10);
  expect(result).toMatchObject({ renamed: { search: "search-api" }, more: "3 more are listed with --all-problems." });
  expect(dataOf(await reins("build demo --out built --yes --all-problems")).problems).toHaveLength(13);

  const doctor = async () => dataOf(await exec(["built/bin/demo.cjs", "doctor"], { env: { DEMO_TOKEN: "mine" } }));
  expect(await doctor()).toMatchObject({ healthy: true, problems: [] });
  printed(await exec(["built/bin/demo.cjs", "refresh"]));
  expect(await doctor()).toMatchObject({ healthy: true, problems: [] });
});

const named = (name) => ({ "$.paths['/bins'].get": { "x-reins-name": name } });

test.each([
  ["an action that matches nothing", { "$.paths['/gone']": { summary: "Gone" } }, "", "matches nothing"],
  ["a name that a built-in has", named("search"), "", '"search" is not used'],
  ["one name for two operations", { "$.paths['/bins'].*": { "x-reins-name": "bins go" } }, "", "is not used"],
  ["a misspelt x-reins-name", { "$.paths['/bins'].get": { "x-reins-nmae": "bins list" } }, "", "x-reins-name"],
  ["a name that would move a module", named("bins create"), "", '"-api"'],
  [
    "an example that does not work",
    { "$.paths['/bins'].get": { "x-reins-examples": [{ summary: "Red", args: "--red" }] } },
    "",
    "--red",
  ],
  ["an alias that leads nowhere", {}, 'aliases: { ls: "lids list" }', "lids list"],
  ["a declared command that would move a module", {}, "namespaces: { bins: { create: greet } }", '"bins-api"'],
  [
    "a declared command with an operation's name",
    named("bins list"),
    "namespaces: { bins: { list: greet } }",
    "bins list",
  ],
])("%s fails the build", async (_, updates, more, reason) => {
  const { tryBuild, write, dir } = project("export default app;", `${WITH_OVERLAY}, ${more}`);
  write("api.json", DOCUMENT);
  write("fix.json", overlay(updates));
  expect(errorOf(await tryBuild(), 3)).toMatchObject({
    subtype: "invalid_curation",
    message: expect.stringContaining(reason),
    hint: expect.any(String),
  });
  expect(fs.readdirSync(dir).sort()).toEqual(["api.json", "fix.json", "node_modules", "package.json", "src"]);
});

test("a module that an earlier build has already moved stays where its users know it", async () => {
  const options = 'openapi: { source: "api.json" }, namespaces: { bins: { create: greet } }';
  const { build, write } = project("export default app;", options);
  write("api.json", DOCUMENT);
  write("shop.names.json", { version: 1, names: { "GET /bins": "bins-api get bins" } });
  expect((await build()).commands).toBe(4);
});

test("a registered app and a new project are held to the same rule", async () => {
  const { reins, write, url, dir } = await registered(DOCUMENT);
  write("fix.json", overlay({ "$.paths['/gone']": { summary: "Gone" } }));
  printed(await reins(["add", "demo", "api.json", "--base-url", url, "--overlay", "fix.json"]));
  expect(errorOf(await reins("build demo --out built"), 3).subtype).toBe("invalid_curation");
  expect(errorOf(await reins("init shop --openapi api.json --overlay fix.json"), 3).subtype).toBe("invalid_curation");
  expect(fs.readdirSync(dir).sort()).toEqual(["api.json", "fix.json"]);
});
