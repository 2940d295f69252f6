import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import type { App } from "../../app/types.ts";
import type { Options } from "../../declare/assemble.ts";
import { appOf, cliFor, type Runner } from "../../declare/define-cli.ts";
import * as sdk from "../../index.ts";

/** A bundled entry. It is handed its `reins` and its `import.meta`, and resolves to its exports. */
export type Program = (reins: object, meta: object) => Promise<{ default?: unknown }>;

/** Runs an entry's top level as if it were `file`, with `run` in place of its apps' own. Resolves to the exported app. */
export async function startProgram(program: Program, file: string, run: Runner): Promise<App | undefined> {
  const defineCli = (options: Options) => cliFor(options, file, run);
  const exports = await program(
    { ...sdk, defineCli, defineCliApp: async (options: Options) => defineCli(options) },
    {
      filename: file,
      dirname: dirname(file),
      main: true,
      get url() {
        return pathToFileURL(file).href;
      },
    },
  );
  return appOf(await exports.default);
}

/** Runs an entry's app exactly once: as the entry itself does, or else when its top level has ended. */
export async function runProgram(program: Program, file: string, argv: string[], run: Runner): Promise<void> {
  const runByEntry = new Set<App>();
  const runHere = new Map<App, Promise<void>>();
  const exported = await startProgram(program, file, (app, line) => {
    runByEntry.add(app);
    return runHere.get(app) ?? run(app, line);
  });
  if (!exported || runByEntry.has(exported)) return;
  const running = run(exported, argv);
  runHere.set(exported, running);
  await running;
}
