// What every benchmark shares: a server, a scratch home, and interleaved whole-process timing.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { ROOT } from "./documents.mjs";

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const node = (file, ...argv) => [process.execPath, path.resolve(ROOT, file), ...argv];
export const reins = (...argv) => node("dist/bin/reins.cjs", ...argv);
export const job = (...argv) => node("bench/floors/jobs.cjs", ...argv);
export const row = (name, ours, floor, target, unit = "ms") => ({
  name,
  ours,
  floor,
  unit,
  ratio: ours / floor,
  target,
});

export async function createRig() {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "reins-bench-"));
  const server = spawn(process.execPath, [path.join(ROOT, "bench/server.mjs")], { stdio: ["pipe", "pipe", "inherit"] });
  const url = `${(await once(server.stdout, "data"))[0]}`.trim();
  // Nothing else is inherited: NODE_EXTRA_CA_CERTS alone would add more to each start than is being measured.
  const env = {
    PATH: `${path.dirname(process.execPath)}${path.delimiter}${process.env.PATH}`,
    HOME: dir,
    REINS_HOME: path.join(dir, "reins"),
  };

  /** Runs a command to its end, reading its output as a pipe would. Any failure stops the benchmark. */
  async function run([program, ...argv], { keep, ...options } = {}) {
    const started = performance.now();
    const child = spawn(program, argv, {
      cwd: dir,
      ...options,
      env: { ...env, ...options.env },
      stdio: ["ignore", "pipe", "pipe", "pipe"],
      timeout: 600_000,
    });
    const reading = [keep ? text(child.stdout) : child.stdout.resume(), text(child.stderr), text(child.stdio[3])];
    const [[code], stdout, stderr, peak] = await Promise.all([once(child, "close"), ...reading]);
    if (code !== 0) throw new Error(`${[program, ...argv].join(" ")} exited with ${code}: ${stderr}`);
    return { ms: performance.now() - started, stdout, megabytes: Number(peak) / 1024 };
  }

  return {
    dir,
    url,
    env,
    run,
    output: async (argv, options) => (await run(argv, { ...options, keep: true })).stdout,
    write(name, content) {
      fs.writeFileSync(
        path.join(dir, name),
        typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
      );
      return path.join(dir, name);
    },
    add: (name, file) => run(reins("add", name, file, "--base-url", url)),
    /** Median milliseconds of each command. They take turns, after one round to warm up, so that noise falls on all alike. */
    async time(commands, rounds, options) {
      const samples = Object.fromEntries(Object.keys(commands).map((name) => [name, []]));
      for (let round = 0; round <= rounds; round++) {
        for (const [name, argv] of Object.entries(commands)) samples[name].push((await run(argv, options)).ms);
      }
      return Object.fromEntries(Object.entries(samples).map(([name, times]) => [name, median(times.slice(1))]));
    },
    /** The peak megabytes of a Node.js command. */
    peak: async ([program, ...argv], options) =>
      (await run([program, "--require", path.join(ROOT, "bench/floors/peak.cjs"), ...argv], options)).megabytes,
    close() {
      server.stdin.end();
      fs.rmSync(dir, { recursive: true, force: true });
    },
  };
}
