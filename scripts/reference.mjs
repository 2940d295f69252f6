// Writes docs/reference/ with the product's own `docs` command. With --check it writes nothing, and fails on drift.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const root = path.resolve(import.meta.dirname, "..");
// An empty home, so that nothing of the developer's own set-up reaches the pages.
const home = fs.mkdtempSync(path.join(os.tmpdir(), "reins-reference-"));
process.on("exit", () => fs.rmSync(home, { recursive: true, force: true }));

/** An app with no command of its own, whose reference is therefore that of the built-ins. */
const emptyApp = path.join(home, "app.mjs");
fs.writeFileSync(
  emptyApp,
  `import { defineCli } from ${JSON.stringify(import.meta.resolve("../dist/sdk/index.js"))};
  const description = "Stands for any CLI made with Reins, and APP_ for its variables' prefix.";
  await defineCli({ name: "app", description, envelope: false }).run(process.argv.slice(2));`,
);

const PROGRAMS = { reins: path.join(root, "dist/bin/reins.cjs"), app: emptyApp };
const check = process.argv.includes("--check") ? ["--check"] : [];

for (const [name, program] of Object.entries(PROGRAMS)) {
  const argv = [program, "docs", "--dir", path.join(root, "docs/reference", name), ...check];
  try {
    execFileSync(process.execPath, argv, { cwd: home, env: { HOME: home, REINS_HOME: home }, stdio: "inherit" });
  } catch {
    if (check.length) console.error("Run `npm run docs` to bring the reference up to date.");
    process.exitCode = 1;
  }
}
