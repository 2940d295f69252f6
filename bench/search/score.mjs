// Scores the built CLI's `search` on model-labelled questions. See docs/search.md.
//   npm run bench:search -- [--misses] [QUESTIONS.jsonl ...]
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { documentPath } from "../documents.mjs";

const SETS = ["tuning.jsonl", "validation.jsonl", "held-out.jsonl"];

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const cli = here("../../dist/bin/reins.cjs");
const home = mkdtempSync(join(tmpdir(), "reins-search-"));
process.on("exit", () => rmSync(home, { recursive: true }));

const reins = (...argv) =>
  execFileSync(process.execPath, [cli, ...argv], { env: { HOME: home, REINS_HOME: home }, encoding: "utf8" });

const apps = new Map();

function appOf(spec) {
  if (!apps.has(spec)) {
    apps.set(spec, `api${apps.size}`);
    reins("add", apps.get(spec), documentPath(spec), "--base-url", "http://127.0.0.1:9");
  }
  return apps.get(spec);
}

/** Asks a question. Its `place` is that of the first right hit, from 1, or 0 if none of five is right. */
function ask(question) {
  const output = reins(appOf(question.spec), "search", "--", question.query);
  const hits = JSON.parse(output);
  const right = ({ method, path, detail_path }) =>
    [path, detail_path].some((route) => question.answers.includes(`${method?.toUpperCase()} ${route}`));
  return { ...question, place: hits.findIndex(right) + 1, first: hits[0]?.command, bytes: Buffer.byteLength(output) };
}

function summarise(results) {
  const mean = (of) => Math.round(results.reduce((sum, result) => sum + of(result), 0) / results.length);
  const within = (limit) => mean(({ place }) => (place && place <= limit ? 100 : 0));
  return {
    questions: results.length,
    "first %": within(1),
    "top five %": within(5),
    bytes: mean(({ bytes }) => bytes),
  };
}

const { values, positionals } = parseArgs({ options: { misses: { type: "boolean" } }, allowPositionals: true });
for (const file of positionals.length ? positionals : SETS.map(here)) {
  const lines = readFileSync(file, "utf8").trim().split("\n");
  const results = lines.map((line) => ask(JSON.parse(line)));
  console.log(basename(file));
  for (const { place, query, answers, first } of results)
    if (values.misses && place !== 1) console.log(`${place || "-"}\t${query}\twanted ${answers[0]}\tgot ${first}`);
  const kinds = [...new Set(results.map(({ kind }) => kind))];
  const rows = kinds.map((kind) => [kind, summarise(results.filter((result) => result.kind === kind))]);
  console.table({ ...Object.fromEntries(rows), all: summarise(results) });
}
