/** Running WebAssembly on the main thread. */
import { setFlagsFromString } from "node:v8";
import { runInThisContext } from "node:vm";

/**
 * True where WebAssembly must run in a worker thread. Work that has a signal is part of a server, whose main thread has
 * to serve others and hear of a cancellation. Bun cannot interrupt its main thread at all.
 */
export const needsThread = (signal?: AbortSignal): boolean => !!signal || !!process.versions.bun;

/**
 * Runs WebAssembly without V8's optimising compiler, which gains little on one run, and which the process would wait
 * for at its exit, for longer than all the rest takes. V8 compiles each function at its first call, so this must
 * surround both loading and running. The flags are put back, since the code cache depends on them.
 */
export async function withoutOptimising<T>(work: () => T | Promise<T>): Promise<T> {
  setFlagsFromString("--no-wasm-tier-up --no-wasm-dynamic-tiering --wasm-lazy-validation");
  try {
    return await work();
  } finally {
    setFlagsFromString("--wasm-tier-up --wasm-dynamic-tiering --no-wasm-lazy-validation");
  }
}

/** Only a script can be given a time limit, and it reaches the work through this global. */
const WORK = "reins.work";

/** Runs synchronous work, and throws `timedOut` if it has not ended by the deadline. Ctrl-C still ends the process. */
export async function runUntil<T>(deadline: number, timedOut: Error, work: () => T): Promise<T> {
  // Node.js drops a Ctrl-C that it has not yet delivered when the work starts. Two turns include one poll for signals.
  await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
  try {
    return await withoutOptimising(() => {
      Reflect.set(globalThis, Symbol.for(WORK), work);
      const options = { timeout: millisecondsUntil(deadline), breakOnSigint: true };
      return runInThisContext(`globalThis[Symbol.for("${WORK}")]()`, options);
    });
  } catch (error) {
    const { code } = Object(error);
    if (code === "ERR_SCRIPT_EXECUTION_INTERRUPTED") process.emit("SIGINT", "SIGINT");
    throw code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? timedOut : error;
  } finally {
    Reflect.deleteProperty(globalThis, Symbol.for(WORK));
  }
}

/** The time that is left, in the range that timers take. */
export const millisecondsUntil = (deadline: number): number =>
  Math.min(Math.max(Math.ceil(deadline - Date.now()), 1), 2 ** 31 - 1);
