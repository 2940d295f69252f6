import fs from "node:fs";
import path from "node:path";
import { validate } from "skills-ref";
import { expect, test } from "vitest";
import { dataOf, printed } from "./support/outcome.ts";
import { machine, ROOT } from "./support/process.ts";

const FILES = ["SKILL.md", "references/sdk.md"];

test("reins installs its own skill and reins-builder, and both are valid", async () => {
  const { reins, dir, home } = machine();
  home.write(".claude/settings.json", "{}");
  expect(dataOf(await reins("skills list")).map(({ name }) => name)).toEqual(["reins", "reins-builder"]);
  const installed = dataOf(await reins("skills sync --project")).map((outcome) => outcome.path);
  expect(installed).toContain(path.join(dir, ".claude/skills/reins-builder"));
  const skills = installed.filter((file) => path.basename(file) !== "AGENTS.md");
  for (const skill of skills) expect(await validate(skill)).toEqual([]);
});

test("the examples compile in a new project, and their tests pass", async () => {
  const box = machine();
  printed(await box.reins("init jot"));
  for (const sample of ["src", "test"]) fs.rmSync(path.join(box.dir, "jot", sample), { recursive: true });
  for (const file of FILES) {
    const text = printed(await box.reins(`skills read reins-builder/${file}`));
    for (const [, name, source] of text.matchAll(/^```ts\n\/\/ (\S+)\n(.*?)^```/gms)) box.write(`jot/${name}`, source);
  }
  // Links stand in for `npm install`.
  const modules = path.join(box.dir, "jot/node_modules");
  fs.mkdirSync(modules);
  fs.symlinkSync(ROOT, path.join(modules, "reins"));
  for (const name of ["zod", "vitest", "@types"])
    fs.symlinkSync(path.join(ROOT, "node_modules", name), path.join(modules, name));

  for (const [tool, ...argv] of [["tsc"], ["vitest", "run"]]) {
    const result = await box.exec([path.join(ROOT, "node_modules/.bin", tool), ...argv], {
      cwd: path.dirname(modules),
    });
    expect(result.exitCode, result.stdout + result.stderr).toBe(0);
  }
});
