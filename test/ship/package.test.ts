import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { openapi, takes } from "../support/documents.ts";
import { dataOf, errorOf, noticeOf, printed } from "../support/outcome.ts";
import { machine, ROOT, registered, serve } from "../support/process.ts";
import { DOCUMENT, filesHolding, npm, project } from "./support.ts";

const commandsOf = async (box, bin, env?) => {
  const listed = dataOf(await box.exec([bin, "describe", "--all", "--no-envelope"], { env }));
  return Object.fromEntries(listed.map(({ path, method, command }) => [`${method} ${path}`, command]));
};

test("a built package installs and runs on a machine that has neither Reins nor the document", async () => {
  const broken = openapi({ "PUT /lids setLid": takes({ $ref: "missing.json" }) }).paths;
  const author = await registered({ ...DOCUMENT, paths: { ...DOCUMENT.paths, ...broken } }, () => ({ json: [1] }));
  printed(await author.reins("build demo --out built", { env: { DEMO_TOKEN: "s3cret-token", DEMO_READ_ONLY: "1" } }));
  const built = path.join(author.dir, "built");
  printed(await author.exec([path.join(built, "bin/demo.cjs"), "search", "bins"]));
  expect(filesHolding(built, ["s3cret-token", ROOT, author.dir, author.home.dir])).toEqual([]);
  expect(author.read("built/skills/demo/references/bins.md")).toContain("Make a bin");

  const user = machine();
  await npm(user, ["install", "--global", "--install-links", "--prefix", "prefix", built]);
  fs.rmSync(author.dir, { recursive: true });
  const demo = path.join(user.dir, "prefix/bin/demo");
  const readOnly = `${demo}-ro`;
  expect(dataOf(await user.exec([demo, "call", "createBin"], { env: { DEMO_TOKEN: "mine" } }))).toEqual([1]);
  errorOf(await user.exec([readOnly, "call", "createBin"]), 6);
  expect(author.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer mine"]);
  expect(printed(await user.exec([demo, "skills", "read", "demo"]))).toContain("demo search");
  expect(errorOf(await user.exec([demo, "refresh"]), 3).subtype).toBe("no_document");
});

test("a remote document stays fresh, with its overlay and the first base URL", async () => {
  let document = DOCUMENT;
  const api = await serve(({ url }) => ({ json: url === "/api.json" ? document : url }));
  const author = machine();
  const actions = [{ target: "$.paths['/bins'].get", update: { "x-reins-name": "stock get all" } }];
  const overlay = author.write("fix.json", { overlay: "1.0.0", info: { title: "Fix", version: "1" }, actions });
  printed(await author.reins(["add", "demo", `${api.url}/api.json`, "--overlay", overlay]));
  printed(await author.reins("build demo --out built"));
  fs.rmSync(overlay);
  const user = machine();
  const bin = path.join(author.dir, "built/bin/demo.cjs");

  api.requests.length = 0;
  expect(noticeOf(await user.exec([bin, "stock", "get", "all"]))).toBeUndefined();
  expect(api.requests.map(({ url }) => url)).toEqual(["/bins"]);
  const added = openapi({ "GET /lids listLids": {} }).paths;
  document = { ...DOCUMENT, servers: [{ url: "/moved" }], paths: { ...DOCUMENT.paths, ...added } };
  expect(dataOf(await user.exec([bin, "call", "listLids"]))).toBe("/lids");
  expect(dataOf(await user.exec([bin, "stock", "get", "all"]))).toBe("/bins");

  // A new version starts from its own catalog, and not from the one that the user has fetched.
  document = DOCUMENT;
  printed(await author.reins("remove demo"));
  printed(await author.reins(["add", "demo", `${api.url}/api.json`]));
  printed(await author.reins("build demo --out built --yes"));
  expect(await commandsOf(user, bin)).not.toHaveProperty("get /lids");
});

test("a document whose URL holds a credential ships as its catalog", async () => {
  const api = await serve(() => ({ json: DOCUMENT }));
  const box = machine();
  printed(await box.reins(["add", "demo", `${api.url}/api.json?access_token=s3cret-token`]));
  expect(dataOf(await box.reins("build demo --out built")).document).toBe("fixed");
  expect(filesHolding(path.join(box.dir, "built"), ["s3cret-token"])).toEqual([]);
});

test.each([
  ["only exports it", "export default app;"],
  ["only runs it", "await app.run(process.argv.slice(2));"],
  ["runs it and exports it", "await app.run(process.argv.slice(2)); export default app;"],
  ["runs it later", "setTimeout(() => app.run(process.argv.slice(2))); export default app;"],
])("the app of an entry that %s runs once", async (_, ending) => {
  const { build, exec, bin } = project(ending);
  await build();
  expect(await exec([bin, "greet", "you"])).toMatchObject({ stdout: '["hello","you"]\n', stderr: "", exitCode: 0 });
  errorOf(await exec([bin, "greet"]), 2);
});

test("a built entry has its project's name, its author's skills and its libraries' licences", async () => {
  const { build, exec, bin, read, write, dir } = project("export default app;", 'skillsDir: "skills"');
  write("skills/shop-tips/SKILL.md", "---\nname: shop-tips\ndescription: Tips\n---\nBe brief.\n");
  write("skills/shop-tips/.env", "s3cret-token");
  await build();
  fs.rmSync(path.join(dir, "skills"), { recursive: true });
  expect(JSON.parse(read("dist/package.json"))).toMatchObject({ name: "@acme/shop", version: "1.2.3" });
  expect(printed(await exec([bin, "skills", "read", "shop-tips"]))).toContain("Be brief.");
  expect(read("dist/THIRD-PARTY-NOTICES")).toMatch(/^zod 4/m);
  expect(filesHolding(path.join(dir, "dist"), ["s3cret-token", ROOT, dir])).toEqual([]);
});

test("a packed entry has its project's README, licence and repository, and can be compared with its source", async () => {
  const box = project("export default app;");
  const repository = { type: "git", url: "git+https://github.com/acme/shop.git" };
  box.write("package.json", { name: "shop", version: "1.2.3", license: "ISC", repository });
  box.write("Readme.md", "Our words");
  box.write("LICENCE.txt", "Our terms");
  box.write("license.js", "s3cret-token");
  await box.build();
  await npm(box, ["pack", "./dist"]);
  printed(await box.exec(["tar", "-xzf", "shop-1.2.3.tgz"]));
  expect(box.read("package/Readme.md")).toBe("Our words");
  expect(box.read("package/LICENCE.txt")).toBe("Our terms");
  expect(JSON.parse(box.read("package/package.json"))).toMatchObject({ license: "ISC", repository });
  expect(filesHolding(path.join(box.dir, "dist"), ["s3cret-token"])).toEqual([]);

  box.write("src/index.ts", box.read("src/index.ts").replace("z.string()", "z.string().max(3)"));
  for (const earlier of ["dist", "shop-1.2.3.tgz"]) {
    expect(dataOf(await box.reins(["diff", earlier, "src/index.ts"])).breaking).toEqual([
      { command: "greet", where: "<name>", message: "<name> now has a maximum length of 3." },
    ]);
  }
});

test("names stay put across builds on different machines, through the project's name map", async () => {
  const { build, reins, write, bin, dir } = project("export default app;", 'openapi: { source: "api.json" }');
  write("api.json", openapi({ "GET /v1/bins": {}, "GET /v1/lids": {} }));
  expect((await build()).names).toBe(path.join(dir, "shop.names.json"));
  const before = await commandsOf(machine(), bin);
  write("api.json", openapi({ "GET /bins": {}, "GET /v1/bins": {}, "GET /v2/bins": {}, "GET /v1/lids": {} }));
  printed(await reins("build src/index.ts --out dist --yes", { env: machine().env }));
  expect(await commandsOf(machine(), bin)).toMatchObject(before);
});

test("only an earlier build is replaced, and only with --yes", async () => {
  const { reins, write, read, dir } = await registered(DOCUMENT);
  write("used/lib/notes.txt", "precious");
  for (const out of ["used", "used/lib/notes.txt"])
    expect(errorOf(await reins(`build demo --out ${out} --yes`), 2).subtype).toBe("not_empty");
  expect(read("used/lib/notes.txt")).toBe("precious");
  expect(errorOf(await reins("build demo"), 2).hint).toBe("reins build demo --out PATH");
  printed(await reins("build demo --out built --dry-run"));
  expect(fs.existsSync(path.join(dir, "built"))).toBe(false);

  printed(await reins("build demo --out built"));
  errorOf(await reins("build demo --out built"), 10);
  printed(await reins("build demo --out built --yes"));
});

test("a build removes the earlier build's files, and none that were added", async () => {
  const { build, write, read, dir } = project("export default app;");
  const chunks = () => fs.readdirSync(path.join(dir, "dist/lib")).filter((name) => /^app-\w+\.cjs$/.test(name));
  await build();
  const before = chunks();
  const added = ["dist/bin/mine", "dist/lib/mine", "dist/skills/mine/SKILL.md"];
  for (const file of added) write(file, "mine");
  write("src/index.ts", read("src/index.ts").replace("hello", "hi"));
  await build();
  expect(added.map((file) => read(file))).toEqual(["mine", "mine", "mine"]);
  expect(chunks()).toHaveLength(before.length);
  expect(chunks()).not.toEqual(before);
});

test("a path through a file and a malformed package.json are named", async () => {
  const { reins, write } = project("export default app;");
  expect(errorOf(await reins("build src/index.ts --out package.json/x"), 2).subtype).toBe("not_a_folder");
  write("package.json", "{bad");
  expect(errorOf(await reins("build src/index.ts --out dist"), 3).message).toContain("package.json");
});

test("what an entry prints stays out of the build's result", async () => {
  expect((await project("console.log('noise'); export default app;").build()).name).toBe("shop");
});

test.each([
  ["process.exit(0);", "process.exit"],
  ["await new Promise(() => {});", "never happens"],
])("an entry that ends with `%s` fails the build", async (ending, reason) => {
  expect(errorOf(await project(ending).reins("build src/index.ts --out dist"), 3).message).toContain(reason);
});

test("a damaged code cache is made again, and one that cannot be written goes to the user's folder", async () => {
  const { reins, exec, dir, env } = await registered(DOCUMENT, () => ({ json: [1] }));
  printed(await reins("build demo --out built"));
  const call = async () => expect(dataOf(await exec(["built/bin/demo.cjs", "call", "listBins"]))).toEqual([1]);
  await call();
  const cache = path.join(dir, "built/lib/cache");
  const files = fs.readdirSync(cache).map((name) => path.join(cache, name));
  for (const file of files) fs.writeFileSync(file, fs.readFileSync(file).fill(0xab, 64));
  await call();
  expect(files.filter((file) => fs.readFileSync(file).includes(Buffer.alloc(64, 0xab)))).toEqual([]);

  fs.rmSync(cache, { recursive: true });
  fs.writeFileSync(cache, "");
  await call();
  expect(fs.readdirSync(path.join(env.REINS_HOME, "cache/code"))).toHaveLength(files.length);
});

test("each kind of command has its own cache of the core, and a run that fails makes none", async () => {
  const { reins, exec, dir } = await registered(DOCUMENT, () => ({ json: [1] }));
  printed(await reins("build demo --out built"));
  for (const line of ["call listBins", "search bins", "call listBins --jq ["])
    await exec(["built/bin/demo.cjs", ...line.split(" ")]);
  const caches = fs.readdirSync(path.join(dir, "built/lib/cache")).filter((name) => name.startsWith("core-"));
  expect(caches.map((name) => path.extname(name)).sort()).toEqual([".call", ".search"]);
});
