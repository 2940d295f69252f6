import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { openapi, takes } from "../support/documents.ts";
import { dataOf, errorOf, printed } from "../support/outcome.ts";
import { machine, ROOT, serve } from "../support/process.ts";
import { DOCUMENT, filesHolding, npm, overlay, tryNpm } from "./support.ts";

const SOURCES = {
  "no document": () => [],
  "a document in two files": (box) => {
    box.write("specs/shared/bin.json", { type: "object", properties: { size: { type: "integer" } } });
    const document = openapi({ "POST /bins createBin": takes({ $ref: "../shared/bin.json" }) });
    return ["--openapi", box.write("specs/v1/api.json", document)];
  },
  "a remote document and an overlay": (box, api) => {
    const file = box.write("specs/fix.json", overlay({ "$.paths['/bins'].get": { "x-reins-effect": "read" } }));
    return ["--openapi", `${api.url}/api.json`, "--overlay", file];
  },
};

test.each(Object.entries(SOURCES))(
  "a project with %s can be moved, installed, tested and built",
  async (_, flagsFor) => {
    const box = machine();
    const api = await serve(({ url }) => ({ json: url === "/api.json" ? DOCUMENT : { id: 1 } }));
    const flags = flagsFor(box, api);
    printed(await box.reins(["init", "My Shop", "--base-url", api.url, ...flags]));
    const project = path.join(box.dir, "moved");
    fs.renameSync(path.join(box.dir, "My Shop"), project);
    fs.rmSync(path.join(box.dir, "specs"), { recursive: true, force: true });
    expect(filesHolding(project, [ROOT, box.dir])).toEqual([]);

    const skill = box.read("moved/skills/my-shop/SKILL.md");
    for (const argv of [["install"], ["test"], ["run", "build"], ["run", "skill"]]) await npm(box, argv, project);
    expect(box.read("moved/skills/my-shop/SKILL.md")).toBe(skill);
    const app = path.join(project, "dist/bin/my-shop.cjs");
    const line = flags.length ? ["call", "createBin"] : ["get", "1"];
    expect(dataOf(await box.exec([app, ...line])).data).toEqual({ id: 1 });
    expect(dataOf(await box.exec([app, "doctor"])).data.healthy).toBe(true);
  },
);

test("init writes nothing for a folder in use, a bad name, a bad document or a URL with a credential", async () => {
  const box = machine();
  box.write("used/notes.txt", "precious");
  expect(errorOf(await box.reins("init used --yes"), 2).subtype).toBe("not_empty");
  expect(errorOf(await box.reins("init 42"), 2).subtype).toBe("invalid_name");
  expect(errorOf(await box.reins("init shop --openapi used/notes.txt"), 3).subtype).toBe("invalid_document");
  expect(errorOf(await box.reins("init shop --openapi http://127.0.0.1:1/a?token=x"), 2).subtype).toBe(
    "holds_credential",
  );
  expect(errorOf(await box.reins("init shop --overlay used/notes.txt"), 2).subtype).toBe("missing_flag");
  expect(fs.readdirSync(box.dir, { recursive: true })).toEqual(["used", "used/notes.txt"]);
});

test("a project's tests fail on a change that breaks its last release, until the next version accepts it", async () => {
  const box = machine();
  const project = path.join(box.dir, "shop");
  const curation = box.write("fix.json", overlay({ "$.paths['/bins'].get": { "x-reins-name": "bins list" } }));
  printed(await box.reins(["init", "shop", "--openapi", box.write("api.json", DOCUMENT), "--overlay", curation]));
  const git = async (...argv) => printed(await box.exec(["git", ...argv], { cwd: project }));
  await npm(box, ["install"], project);
  await git("init");
  await git("config", "user.name", "Test");
  await git("config", "user.email", "test@example.com");
  await git("add", ".");
  await git("commit", "-m", "Start");
  await npm(box, ["version", "minor"], project);
  expect(box.read("shop/RELEASE_NOTES.md")).toContain("- `bins list`: New command");
  expect(JSON.parse(await git("show", "v0.2.0:released.json")).release).toBe("0.2.0");

  box.write("shop/openapi/api.json", openapi({ "GET /bins listBins": {} }));
  const failed = await tryNpm(box, ["test"], project);
  expect(failed.exitCode).toBe(2);
  expect(failed.stderr).toContain("bins create bins");
  await git("commit", "-am", "Remove an operation");
  await npm(box, ["version", "major"], project);
  expect(box.read("shop/RELEASE_NOTES.md")).toContain("- `bins create bins`: The command was removed.");
  expect(await git("status", "--porcelain")).toBe("");
  await npm(box, ["run", "posttest"], project);
});

test("a project's workflow and this repository's own pass actionlint", async () => {
  const box = machine();
  printed(await box.reins("init shop"));
  const workflows = ["shop/.github/workflows/release.yml", path.join(ROOT, ".github/workflows/test.yml")];
  expect(await box.exec(["actionlint", ...workflows])).toMatchObject({ stdout: "", stderr: "", exitCode: 0 });
});
