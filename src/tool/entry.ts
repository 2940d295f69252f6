import { resolve } from "node:path";
import type { App } from "../app/types.ts";
import { isReinsError, messageOf, ValidationError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { realPath, statOf } from "../host/fs/files.ts";
import { packageRoot } from "../host/fs/paths.ts";
import type { Host } from "../host/host.ts";
import { evaluate, runAsGuest } from "../host/process/modules.ts";
import { type Bundle, bundleEntry, unusableEntry } from "./ship/bundle.ts";
import { packageIn } from "./ship/files.ts";
import { type Program, startProgram } from "./ship/program.ts";

interface Entry {
  app: App;
  bundle: Bundle;
  /** Its project's folder. */
  root: string;
  /** Its project's package.json. */
  project: JsonObject;
}

/** True for an argument that names a source file, and not a registered app. */
export const isEntry = (target: string): boolean => /\.[cm]?[jt]s$/.test(target);

/** Loads the app that an entry exports or runs, without running it. */
export const loadEntry = async (path: string, host: Host): Promise<App> => (await readEntry(path, host)).app;

export async function readEntry(path: string, host: Host): Promise<Entry> {
  const given = resolve(host.cwd, path);
  if (!statOf(given)?.isFile())
    throw new ValidationError({ subtype: "no_such_file", message: `${given} is not a file.` });
  const file = realPath(given);
  const root = packageRoot(file);
  // This is read first, since Node.js reads it too as it looks for the bundler, and would fail less clearly.
  const project = packageIn(root);
  const bundle = await bundleEntry(file);
  const app = await runAsGuest(
    () =>
      new Promise<App | undefined>((found, fail) => {
        // The entry's `run` never ends, since what follows it may well be `process.exit()`.
        const hold = (running: App) => new Promise<void>(() => found(running));
        startProgram(evaluate<Program>(bundle.code, file), file, hold).then(found, fail);
      }),
  ).catch((error) => {
    throw isReinsError(error)
      ? error
      : unusableEntry(file, `failed as it was loaded: ${messageOf(error)}`, { cause: error });
  });
  if (!app)
    throw unusableEntry(file, "neither exports nor runs an app.", {
      hint: "End it with: export default defineCli({ … })",
    });
  return { app, bundle, root, project };
}
