// Runs the shell commands on stdin as one turn of a trial, and logs what was typed and read.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

/** Agents' shells cut a long output at about this length. */
const MAX_OUTPUT = 30_000;

const folder = process.argv[2];
const { env } = JSON.parse(fs.readFileSync(path.join(folder, "trial.json"), "utf8"));
const command = fs.readFileSync(0, "utf8");
const options = {
  cwd: path.join(folder, "work"),
  env,
  encoding: "utf8",
  timeout: 300_000,
  maxBuffer: 2 ** 28,
  input: "",
};
const { stdout } = spawnSync("bash", ["-c", `exec 2>&1\n${command}`], options);
const output = stdout.length > MAX_OUTPUT ? `${stdout.slice(0, MAX_OUTPUT)}\n(cut)\n` : stdout;
fs.appendFileSync(path.join(folder, "turns.jsonl"), `${JSON.stringify({ command, output })}\n`);
process.stdout.write(output);
