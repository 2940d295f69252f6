import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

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
