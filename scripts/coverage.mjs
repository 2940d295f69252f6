// Runs the quick tests, and fails unless they run 90% of the source's lines, in their own process or in a child.
//   npm run test:coverage -- [--lines]      --lines also lists the lines that never ran
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const LEAST_PERCENT = 90;

process.chdir(path.resolve(import.meta.dirname, ".."));
const folder = path.resolve(".cache/coverage");
const run = (script, argv, env) =>
  execFileSync(process.execPath, [script, ...argv], { stdio: "inherit", env: { ...process.env, ...env } });

/** For each file of a report, whether each line that starts a statement ran. */
function readLines(report) {
  const files = Object.values(JSON.parse(fs.readFileSync(path.join(folder, report, "coverage-final.json"), "utf8")));
  return new Map(
    files.map(({ path: file, statementMap, s: counts }) => {
      const lines = new Map();
      for (const [id, { start }] of Object.entries(statementMap))
        lines.set(start.line, lines.get(start.line) || counts[id] > 0);
      return [path.relative(".", file), lines];
    }),
  );
}

fs.rmSync(folder, { recursive: true, force: true });
const raw = path.join(folder, "raw");
try {
  run("scripts/build.mjs", ["--coverage"]);
  run("node_modules/vitest/vitest.mjs", ["run", "--project", "fast", "--coverage"], { CHILD_COVERAGE: raw });
  const options = ["--temp-directory", raw, "--reports-dir", path.join(folder, "children"), "--reporter", "json"];
  run("node_modules/c8/bin/c8.js", ["report", ...options, "--include", "dist/bin/*.cjs", "--merge-async"]);
} finally {
  // It takes gigabytes.
  fs.rmSync(raw, { recursive: true, force: true });
  run("scripts/build.mjs", []);
}

// The in-process report knows every file and its statements. A child's can only add to the lines that ran.
const children = readLines("children");
const files = [...readLines("in-process")].map(([file, lines]) => {
  const missed = [...lines].filter(([line, ran]) => !ran && !children.get(file)?.get(line)).map(([line]) => line);
  return { file, lines: lines.size, missed };
});
const sum = (count) => files.reduce((total, file) => total + count(file), 0);
const percent = 100 - (100 * sum(({ missed }) => missed.length)) / sum(({ lines }) => lines);

for (const { file, lines, missed } of files.toSorted((a, b) => b.missed.length - a.missed.length).slice(0, 25)) {
  const which = process.argv.includes("--lines") ? `: ${missed.join(" ")}` : "";
  console.log(`${file} has ${missed.length} of ${lines} lines that never ran${which}`);
}
console.log(`${percent.toFixed(1)}% of lines ran. The least that passes is ${LEAST_PERCENT}%.`);
process.exitCode = percent >= LEAST_PERCENT ? 0 : 1;
