import { join } from "node:path";
import type { App } from "../app/types.ts";
import { ValidationError } from "../base/errors.ts";
import { didYouMean } from "../base/nearest.ts";
import { VERSION } from "../base/version.ts";
import { DISCOVERY_BUILTINS } from "../builtins/index.ts";
import { appOf, defineCli } from "../declare/define-cli.ts";
import type { Host } from "../host/host.ts";
import { reinsRoot } from "../host/process/modules.ts";
import { moduleOf } from "../model/command.ts";
import { add } from "./add.ts";
import { appNames, listCommand, removeCommand } from "./apps.ts";
import { diff } from "./diff/command.ts";
import { commands as gateway } from "./gateway.ts";
import { importCommand } from "./import.ts";
import { build, init, link } from "./ship/commands.ts";
import { types } from "./types/command.ts";

const cli = defineCli({
  name: "reins",
  description: "turns any HTTP API into a CLI. Add a document, then run `reins NAME …`",
  version: VERSION,
  envelope: false,
});

/** `reins` itself. It has no API, so it has none of the built-ins that are about one. */
const reins: App = {
  ...appOf(cli),
  ...{ callsApi: false, builtins: DISCOVERY_BUILTINS, appNames, shippedSkills: join(reinsRoot(), "skills") },
  // These have plain JSON Schema for their inputs, where `defineCommand` would need Zod.
  commands: new Map(
    [add, importCommand, listCommand, removeCommand, link, init, build, diff, types, ...gateway].map((command) => [
      command.name,
      command,
    ]),
  ),
};

/**
 * `reins` for a command line whose first word is no registered app. If that word is no command either, it becomes one
 * that fails with the reason: the app's file is damaged, or the name is misspelled.
 */
export function reinsFor(host: Host, word = "help", damage?: Error): App {
  const known = ["help", ...Object.keys(reins.builtins), ...[...reins.commands.keys()].map(moduleOf)];
  if (known.includes(word)) return reins;
  const fail = () => {
    const message = `"${word}" is neither a command nor a registered app.${didYouMean(word, [...appNames(host), ...known])}`;
    return Promise.reject(damage ?? new ValidationError({ subtype: "unknown_command", message, hint: "reins list" }));
  };
  return { ...reins, builtins: { [word]: fail } };
}
