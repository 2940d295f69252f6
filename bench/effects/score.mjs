// Scores the built executable's guessed effects on model-labelled operations. See docs/effects.md. No request is sent.
//   node bench/effects/score.mjs --raw FOLDER [--misses] [LABELS.jsonl ...]
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { ROOT } from "../documents.mjs";
import { labelsFile, locateDocuments, printMisses, readLabels, summarise } from "./labels.mjs";

const options = { misses: { type: "boolean" }, raw: { type: "string" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });

const home = mkdtempSync(join(tmpdir(), "reins-effects-"));
process.on("exit", () => rmSync(home, { recursive: true }));

const reins = (argv, input) =>
  execFileSync(process.execPath, [join(ROOT, "dist/bin/reins.cjs"), ...argv], {
    env: { HOME: home, REINS_HOME: home },
    encoding: "utf8",
    input,
  });

/** The labels of one document, each with the effect that `describe` gives. */
function describeAll({ spec, file, labels }) {
  reins(["add", "api", file, "--base-url", "http://127.0.0.1:9"]);
  const lines = labels.map(({ operation }) => JSON.stringify({ argv: ["describe", operation] }));
  const replies = reins(["api", "batch", "--input-file", "-", "--pick", "effect"], lines.join("\n")).split("\n");
  reins(["remove", "api", "--yes"]);
  return labels.map((label, at) => ({ ...label, spec, got: JSON.parse(replies[at]).data.effect }));
}

for (const file of positionals.length ? positionals : [labelsFile("held-out")]) {
  const rows = locateDocuments(readLabels(file), values.raw).flatMap(describeAll);
  console.log(basename(file));
  if (values.misses) printMisses(rows);
  console.table(summarise(rows));
}
