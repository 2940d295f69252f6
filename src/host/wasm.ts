/** Running WebAssembly on the main thread. */
import { setFlagsFromString } from "node:v8";
import { type Context, createContext, runInContext } from "node:vm";

/**
 * True where WebAssembly must run in a worker thread. Work that has a signal is part of a server, whose main thread has
 * to serve others and hear of a cancellation. Bun cannot interrupt its main thread at all.
 */
export const needsThread = (signal?: AbortSignal): boolean => !!signal || !!process.versions.bun;

/**
 * Runs WebAssembly without V8's optimising compiler, which gains little on one run, and which the process would wait
 * for at its exit, for longer than all the rest takes. The flags are put back, since the code cache depends on them.
 */
export async function withoutOptimising<T>(work: () => Promise<T>): Promise<T> {
  setFlagsFromString("--no-wasm-tier-up --no-wasm-dynamic-tiering");
  try {
    return await work();
  } finally {
    setFlagsFromString("--wasm-tier-up --wasm-dynamic-tiering");
  }
}

let context: Context | undefined;

/** Runs synchronous work, and throws `timedOut` if it has not ended by the deadline. Ctrl-C still ends the process. */
export function runUntil<T>(deadline: number, timedOut: Error, work: () => T): T {
  context ??= createContext();
  context.work = work;
  try {
    return runInContext("work()", context, { timeout: millisecondsUntil(deadline), breakOnSigint: true });
  } catch (error) {
    // The error belongs to the other context, so it is no instance of this one's classes.
    const { code } = Object(error);
    if (code === "ERR_SCRIPT_EXECUTION_INTERRUPTED") process.emit("SIGINT", "SIGINT");
    throw code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? timedOut : error;
  }
}

/** The time that is left, in the range that timers take. */
export const millisecondsUntil = (deadline: number): number =>
  Math.min(Math.max(Math.ceil(deadline - Date.now()), 1), 2 ** 31 - 1);
