import { createRequire } from "node:module";
import { join } from "node:path";
import { compileFunction } from "node:vm";
import { statOf } from "../fs/files.ts";
import { packageRoot } from "../fs/paths.ts";

/** The folder that Reins is installed in. */
export const reinsRoot = (): string => packageRoot(import.meta.filename);

/** A package as `file` would find it, or `undefined` if it is not installed there. */
export function installedFor<Exports>(file: string, name: string): Exports | undefined {
  const require = createRequire(file);
  return require.resolve.paths(name)?.some((folder) => statOf(join(folder, name))) ? require(name) : undefined;
}

/** The exports of CommonJS code, run as if it were `file`. */
export function evaluate<Exports>(code: string, file: string): Exports {
  const module = { exports: {} };
  compileFunction(code, ["module", "require"], { filename: file })(module, createRequire(file));
  return module.exports as Exports;
}
