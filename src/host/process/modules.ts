/** Finds and runs JavaScript that is not Reins' own: an app's entry, and the tools that its project has installed. */
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { compileFunction } from "node:vm";
import { statOf } from "../fs/files.ts";

/** Loads a package as `file` would, or returns `undefined` if it is not installed there. */
export function installedFor<Exports>(file: string, name: string): Exports | undefined {
  const require = createRequire(file);
  return require.resolve.paths(name)?.some((folder) => statOf(join(folder, name))) ? require(name) : undefined;
}

/** Runs CommonJS code as if it were `file`, and returns its exports. */
export function evaluate<Exports>(code: string, file: string): Exports {
  const module = { exports: {} };
  compileFunction(code, ["module", "require"], { filename: file })(module, createRequire(file));
  return module.exports as Exports;
}

/** Runs an app author's code. It cannot exit this process, and what it writes to stdout goes to stderr. */
export async function runAsGuest<T>(code: () => Promise<T>): Promise<T> {
  const { exit, stdout, stderr } = process;
  const { write } = stdout;
  process.exit = () => {
    throw new Error("it called process.exit()");
  };
  stdout.write = stderr.write.bind(stderr);
  let onIdle = () => {};
  try {
    return await new Promise<T>((resolve, reject) => {
      onIdle = () => reject(new Error("it waits for something that never happens"));
      process.on("beforeExit", onIdle);
      code().then(resolve, reject);
    });
  } finally {
    process.off("beforeExit", onIdle);
    process.exit = exit;
    stdout.write = write;
  }
}

/** The file that called `callee`. Under a test runner or a launcher, that is not the process's own entry. */
export function callerFile(callee: (...args: never[]) => unknown): string {
  const { prepareStackTrace } = Error;
  const trace: { stack?: NodeJS.CallSite[] } = {};
  Error.prepareStackTrace = (_, sites) => sites;
  Error.captureStackTrace(trace, callee);
  const file = trace.stack?.[0]?.getFileName() ?? process.argv[1] ?? ".";
  Error.prepareStackTrace = prepareStackTrace;
  return file.startsWith("file:") ? fileURLToPath(file) : resolve(file);
}
