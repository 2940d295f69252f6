import type { App } from "../app/types.ts";
import { runApp } from "../cli/main.ts";
import { callerFile } from "../host/process/modules.ts";
import { runAsProcess } from "../host/process/process-host.ts";
import { assemble, type Options } from "./assemble.ts";
import type { Cli, CliAppOptions, CliOptions } from "./options.ts";

// A shared symbol, because an app's entry may bring its own copy of this module.
const APP = Symbol.for("reins.app");

/** Returns the app behind a CLI, or `undefined` for any other value. */
export function appOf(cli: Cli): App;
export function appOf(cli: unknown): App | undefined;
export function appOf(cli: unknown): App | undefined {
  return (cli as { [APP]?: App } | undefined)?.[APP];
}

/** What a CLI's `run` does. */
export type Runner = (app: App, argv: readonly string[]) => Promise<void>;

const runAsCli: Runner = (app, argv) => runAsProcess((host) => runApp(app, argv, host));

/** Builds the CLI that the options declare in the file `entry`. */
export function cliFor(options: Options, entry: string, run = runAsCli): Cli {
  const app = assemble(options, entry);
  const cli: Cli = { name: app.name, run: (argv) => run(app, argv) };
  return Object.assign(cli, { [APP]: app });
}

/**
 * Declares a CLI. A wrong declaration throws here, and says what to change.
 * @example
 * const app = defineCli({ name: "shop", description: "Parcels", baseUrl: "https://shop.example", commands: { get } });
 * await app.run(process.argv.slice(2));
 */
export function defineCli(options: CliOptions): Cli {
  return cliFor(options, callerFile(defineCli));
}

/** Like `defineCli`, but the CLI keeps its state in `dir`. It returns a promise only for compatibility. */
export async function defineCliApp(options: CliAppOptions): Promise<Cli> {
  return cliFor(options, callerFile(defineCliApp));
}
