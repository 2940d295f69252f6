import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { dataOf, errorOf, printed } from "../support/outcome.ts";
import { machine, ROOT, serve } from "../support/process.ts";
import { DOCUMENT, npm } from "./support.ts";

/** A Git repository of the checkout's files as they are now. npm builds in a copy, so other tests keep their dist/. */
async function repository(box) {
  const repo = path.join(box.dir, "repo");
  const listed = printed(
    await box.exec(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: ROOT }),
  );
  for (const file of listed.split("\0").filter((name) => name && fs.existsSync(path.join(ROOT, name))))
    fs.cpSync(path.join(ROOT, file), path.join(repo, file));
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  for (const argv of [["init"], ["add", "."], [...author, "commit", "-m", "Test"]])
    printed(await box.exec(["git", ...argv], { cwd: repo }));
  return repo;
}

async function tarball(box) {
  const repo = await repository(box);
  fs.symlinkSync(path.join(ROOT, "node_modules"), path.join(repo, "node_modules"));
  await npm(box, ["pack", "--pack-destination", box.dir], repo);
  return path.join(
    box.dir,
    fs.readdirSync(box.dir).find((name) => name.endsWith(".tgz")),
  );
}

const gitUrl = async (box) => `git+${pathToFileURL(await repository(box))}`;

async function expectACall(box, reins) {
  const api = await serve(() => ({ json: [{ id: 1 }] }));
  printed(await box.exec([reins, "add", "demo", box.write("api.json", DOCUMENT), "--base-url", api.url]));
  expect(printed(await box.exec([reins, "demo", "call", "listBins", "--jq", ".[0].id"]))).toBe("1\n");
  return api;
}

test.each([
  ["a tarball", tarball],
  ["a Git URL", gitUrl],
])("Reins installs from %s, globally and as a dependency", async (_, make) => {
  const box = machine();
  const spec = await make(box);
  await npm(box, ["install", "--global", "--install-links", "--prefix", "prefix", spec]);
  const reins = path.join(box.dir, "prefix/bin/reins");
  const api = await expectACall(box, reins);
  expect(dataOf(await box.exec([reins, "skills", "list"])).map(({ name }) => name)).toContain("reins-builder");
  printed(await box.exec([reins, "init", "fresh"]));
  printed(await box.exec([reins, "build", "demo", "--out", "built"]));

  const entry = box.write(
    "user/app.mjs",
    `import { defineCli, defineCommand } from "reins";
    import { z } from "zod";
    const get = defineCommand({ description: "Get", args: { schema: z.object({}) }, run: (ctx) => ctx.get("/bins") });
    await defineCli({ name: "shop", description: "Shop", baseUrl: "${api.url}", commands: { get } }).run(["get"]);`,
  );
  box.write("user/package.json", { private: true });
  await npm(box, ["install", spec], path.dirname(entry));
  expect(fs.readdirSync(path.join(box.dir, "user/node_modules")).filter((name) => name[0] !== ".")).toEqual([
    "reins",
    "zod",
  ]);
  expect(dataOf(await box.exec([process.execPath, entry])).data).toEqual([{ id: 1 }]);
  expect(errorOf(await box.exec([reins, "build", entry, "--out", "out"]), 3).hint).toContain("rolldown");
});

test("the package passes publint and arethetypeswrong", async () => {
  const box = machine();
  const file = await tarball(box);
  const tool = (name) => path.join(ROOT, "node_modules/.bin", name);
  for (const argv of [
    [tool("publint"), "--strict", file],
    [tool("attw"), "--profile", "esm-only", file],
  ]) {
    const { exitCode, stdout, stderr } = await box.exec(argv);
    expect(exitCode, stdout + stderr).toBe(0);
  }
});
