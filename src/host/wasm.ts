import { setFlagsFromString } from "node:v8";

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
