import { join } from "node:path";
import type { App, Builtins } from "../app/types.ts";
import { ValidationError } from "../base/errors.ts";
import { didYouMean } from "../base/nearest.ts";
import { VERSION } from "../base/version.ts";
import { DISCOVERY_BUILTINS, lazyBuiltins } from "../builtins/index.ts";
import { cliFolders, reinsRoot } from "../host/fs/paths.ts";
import type { Host } from "../host/host.ts";
import { moduleOf } from "../model/command.ts";
import { add, install } from "./add.ts";
import { appNames, listCommand, removeCommand } from "./apps.ts";
import { diff } from "./diff/command.ts";
import { commands as gateway } from "./gateway.ts";
import { importCommand } from "./import.ts";
import { build, init, link } from "./ship/commands.ts";
import { types } from "./types/command.ts";

/** `reins` has no API of its own. These built-ins act on the registered apps. */
const builtins: Builtins = {
  ...DISCOVERY_BUILTINS,
  search: lazyBuiltins(() => import("./across/search.ts")),
  describe: lazyBuiltins(() => import("./across/describe.ts")),
  skills: lazyBuiltins(() => import("./across/skills.ts")),
  "run-script": lazyBuiltins(() => import("./across/run-script.ts")),
  mcp: lazyBuiltins(() => import("./across/mcp.ts")),
};

const reins: App = {
  name: "reins",
  bin: "reins",
  description: "turns any HTTP API into a CLI. Add a document, then run `reins NAME …`",
  version: VERSION,
  envPrefix: "REINS",
  envelope: false,
  confirm: true,
  readOnly: false,
  context: [],
  plugins: [],
  folders: ({ dirs }) => cliFolders(dirs, "reins"),
  callsApi: false,
  builtins,
  appNames,
  shippedSkills: join(reinsRoot(), "skills"),
  // These have plain JSON Schema for their inputs, where `defineCommand` would need Zod.
  commands: new Map(
    [add, install, importCommand, listCommand, removeCommand, link, init, build, diff, types, ...gateway].map(
      (command) => [command.name, command],
    ),
  ),
};

/**
 * `reins` for a command line whose first word is no registered app. If that word is no command either, it becomes one
 * that fails with the reason: the app's file is damaged, or the name is misspelled.
 */
export function reinsFor(host: Host, words: string[], damage?: Error): App {
  const [word = "help"] = words;
  const known = ["help", ...Object.keys(builtins), ...[...reins.commands.keys()].map(moduleOf)];
  // An app keeps a name that a command has too, even while its file is damaged.
  if (known.includes(word) && !(damage && appNames(host).includes(word))) return reins;
  const fail = async () => Promise.reject(damage ?? (await unknownWord(host, words, known)));
  return { ...reins, commands: new Map(), builtins: { [word]: fail } };
}

/** If the word is near no name, the words may be a command whose app was left out. */
async function unknownWord(host: Host, words: string[], known: string[]): Promise<ValidationError> {
  const [word = ""] = words;
  const nearest = didYouMean(word, [...appNames(host), ...known]);
  const { createAppSet } = await import("./across/app-set.ts");
  const { suggestAcross } = await import("./across/locate.ts");
  return new ValidationError({
    subtype: "unknown_command",
    message: `"${word}" is neither a command nor a registered app.${nearest}`,
    hint: "reins list",
    suggestions: nearest ? undefined : await suggestAcross(createAppSet({ host, readOnly: false }), words),
  });
}
