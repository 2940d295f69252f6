// Scores the built CLI's `search` on questions, and its suggestions on guessed commands. See docs/search.md.
//   npm run bench:search -- [--misses] [FILE.jsonl ...]
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { documentPath, ROOT } from "../documents.mjs";

const cli = join(ROOT, "dist/bin/reins.cjs");
const home = mkdtempSync(join(tmpdir(), "reins-search-"));
process.on("exit", () => rmSync(home, { recursive: true }));

const options = { env: { HOME: home, REINS_HOME: home }, encoding: "utf8" };
const reins = (...argv) => execFileSync(process.execPath, [cli, ...argv], options);

const apps = new Map();

/** Registers a document the first time that it is asked for, and returns its app's name. */
function register(spec) {
  if (!apps.has(spec)) {
    apps.set(spec, `api${apps.size}`);
    reins("add", apps.get(spec), documentPath(spec), "--base-url", "http://127.0.0.1:9");
  }
  return apps.get(spec);
}

function search(app, query) {
  const output = reins(app, "search", "--limit", "5", "--", query);
  return { output, hits: JSON.parse(output) };
}

/** Types a guess, and describes each command that the error suggests. Nothing is sent. */
function guess(app, words) {
  const { stderr } = spawnSync(process.execPath, [cli, app, ...words.split(" "), "--dry-run"], options);
  const names = JSON.parse(stderr || "{}").error?.suggestions?.map(({ command }) => command) ?? [];
  return { output: stderr, hits: names.map((name) => JSON.parse(reins(app, "describe", ...name.split(" ")))) };
}

/** Runs one row. Its `place` is that of the first right hit, from 1, or 0 if none is right. */
function scoreRow(row) {
  const app = register(row.spec);
  const { output, hits } = row.guess ? guess(app, row.guess) : search(app, row.query);
  const isRight = ({ method, path, detail_path }) =>
    [path, detail_path].some((route) => row.answers.includes(`${method?.toUpperCase()} ${route}`));
  return { ...row, place: hits.findIndex(isRight) + 1, first: hits[0]?.command, bytes: Buffer.byteLength(output) };
}

function summarise(results) {
  const mean = (read) => Math.round(results.reduce((sum, result) => sum + read(result), 0) / results.length);
  const within = (limit) => mean(({ place }) => (place && place <= limit ? 100 : 0));
  return {
    rows: results.length,
    "first %": within(1),
    "top five %": within(5),
    bytes: mean(({ bytes }) => bytes),
  };
}

const { values, positionals } = parseArgs({ options: { misses: { type: "boolean" } }, allowPositionals: true });
const folder = join(ROOT, "bench/search");
const sets = readdirSync(folder).filter((name) => name.endsWith(".jsonl"));
for (const file of positionals.length ? positionals : sets.map((name) => join(folder, name))) {
  const lines = readFileSync(file, "utf8").trim().split("\n");
  const results = lines.map((line) => scoreRow(JSON.parse(line)));
  console.log(basename(file));
  for (const { place, query, guess, answers, first } of values.misses ? results : []) {
    if (place !== 1) console.log(`${place || "-"}\t${query ?? guess}\twanted ${answers[0]}\tgot ${first}`);
  }
  const kinds = [...new Set(results.flatMap(({ kind }) => kind ?? []))];
  const rows = kinds.map((kind) => [kind, summarise(results.filter((result) => result.kind === kind))]);
  console.table({ ...Object.fromEntries(rows), all: summarise(results) });
}
