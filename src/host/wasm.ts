import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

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

/** Runs synchronous work, and stops it with `ERR_SCRIPT_EXECUTION_TIMEOUT` after that many milliseconds. */
export function runWithin<T>(milliseconds: number, work: () => T): T {
  const timeout = Math.max(Math.ceil(milliseconds), 1);
  return runInNewContext("work()", { work }, { timeout });
}
