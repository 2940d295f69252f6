import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import type { Worker } from "node:worker_threads";
import type { ReinsError } from "../base/errors.ts";

const OPTIMISING = ["wasm-tier-up", "wasm-dynamic-tiering"];

/**
 * Runs WebAssembly without V8's optimising compiler, which gains little on one run, and which the process would wait
 * for at its exit, for longer than all the rest takes. The flags are put back, since the code cache depends on them.
 */
export async function withoutOptimising<T>(work: () => Promise<T>): Promise<T> {
  const set = (prefix: string) =>
    process.versions.bun ?? setFlagsFromString(OPTIMISING.map((flag) => prefix + flag).join(" "));
  set("--no-");
  try {
    return await work();
  } finally {
    set("--");
  }
}

/** Runs synchronous work, and throws `timedOut` if it takes longer than that. Ctrl-C still ends the process. */
export async function runWithin<T>(milliseconds: number, timedOut: ReinsError, work: () => T): Promise<T> {
  const timeout = Math.max(Math.ceil(milliseconds), 1);
  if (process.versions.bun) return runUnderWatchdog(timeout, timedOut, work);
  try {
    return runInNewContext("work()", { work }, { timeout, breakOnSigint: true });
  } catch (error) {
    const { code } = Object(error);
    if (code === "ERR_SCRIPT_EXECUTION_INTERRUPTED") process.emit("SIGINT", "SIGINT");
    throw code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? timedOut : error;
  }
}

const WATCHDOG = `require("node:worker_threads").parentPort.on("message", ({ finished, timeout, report }) => {
  if (Atomics.wait(finished, 0, 0, timeout) !== "timed-out") return;
  require("node:fs").writeSync(2, report);
  process.kill(process.pid, "SIGKILL");
});`;

let watchdog: Worker | undefined;

/** Bun cannot interrupt WebAssembly, and a thread cannot set the exit code, so one reports the error and kills the process. */
async function runUnderWatchdog<T>(
  timeout: number,
  { type, subtype, message, hint }: ReinsError,
  work: () => T,
): Promise<T> {
  if (!watchdog) {
    watchdog = new (await import("node:worker_threads")).Worker(WATCHDOG, { eval: true });
    watchdog.unref();
  }
  const finished = new Int32Array(new SharedArrayBuffer(4));
  const report = `${JSON.stringify({ ok: false, error: { type, subtype, message, hint } })}\n`;
  watchdog.postMessage({ finished, timeout, report });
  try {
    return work();
  } finally {
    Atomics.store(finished, 0, 1);
    Atomics.notify(finished, 0);
  }
}
