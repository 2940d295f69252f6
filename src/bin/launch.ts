#!/usr/bin/env node
/** A built package's executable is this file, followed by a call of `launch`. */
import type { Program } from "../tool/ship/program.ts";
import type { Manifest, runShipped } from "../tool/ship/shipped.ts";
import { createLoader } from "./loader.ts";

/** The bundler fills this in. */
declare const FIRST_CHUNK: string;

export function launch(manifest: Manifest, readOnly: boolean): Promise<void> {
  // Exiting as soon as nothing is left to do saves the time that Node.js takes to free the heap.
  process.on("beforeExit", () => process.listenerCount("beforeExit") === 1 && process.exit());
  const root = __dirname.slice(0, -"/bin".length);
  const load = createLoader(`${root}/lib`, require);
  const program = manifest.program === undefined ? undefined : (load(manifest.program) as Program);
  return (load(FIRST_CHUNK) as { runShipped: typeof runShipped }).runShipped(manifest, { root, readOnly, program });
}
