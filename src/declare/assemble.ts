import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { isRemote } from "../app/document.ts";
import type { App, Command } from "../app/types.ts";
import { isObject } from "../base/json.ts";
import { kebab, variableName } from "../base/text.ts";
import { API_BUILTINS } from "../builtins/index.ts";
import { namesFile } from "../catalog/source.ts";
import { checkBaseUrl } from "../config/endpoint.ts";
import { cliFolders, expandHome, packageRoot, startsAtHome } from "../host/fs/paths.ts";
import { moduleOf } from "../model/command.ts";
import { findFormFault } from "../model/curation.ts";
import { EFFECT_PATTERN, EFFECTS } from "../model/effects.ts";
import { isGlobalFlag } from "../model/global-flags.ts";
import { findSuccessFault, SUCCESS_FORM } from "../model/success.ts";
import { badDefinition, declaredCommand } from "./declared-command.ts";
import type { CommandDefinition } from "./define-command.ts";
import type { Namespaces, Plugin } from "./define-plugin.ts";
import type { CliAppOptions } from "./options.ts";

export type Options = Omit<CliAppOptions, "dir"> & { dir?: string };

const WORD = /^\w[\w.:-]*$/;
const ORDER = { pre: 0, normal: 1, post: 2 };

/** Builds the app that the options declare. `entry` is the file that declares it. */
export function assemble(options: Options, entry: string): App {
  const { name, openapi, baseUrl, dir, context = [], flagAliases = {} } = options;
  checkOptions(options);
  checkMount(openapi?.mount);
  checkSkillsTargets(options.skillsTargets);

  let root: string | undefined;
  /** Resolves a path from the options against the app's package. */
  const locate = (path: string) => {
    if (isRemote(path)) return path;
    if (startsAtHome(path)) return expandHome(path, homedir());
    root ??= packageRoot(entry);
    return resolve(root, path);
  };
  const plugins = (options.plugins ?? []).toSorted(
    (a, b) => ORDER[a.enforce ?? "normal"] - ORDER[b.enforce ?? "normal"],
  );
  const source = openapi && locate(openapi.source);

  return {
    name,
    context,
    flagAliases,
    plugins,
    bin: options.bin ?? name,
    description: options.description,
    version: options.version,
    envPrefix: options.envPrefix?.replace(/_$/, "") ?? variableName(name),
    envNames: options.envNames,
    endpoint: baseUrl ? { url: checkBaseUrl(baseUrl, "baseUrl"), source: "app" } : undefined,
    oauth: plugins.find((plugin) => plugin.oauth)?.oauth,
    callsApi: true,
    // A local document is the author's own, so it may change the API's URLs. A remote one may not.
    document:
      source === undefined
        ? undefined
        : {
            source,
            overlay: openapi?.overlay && locate(openapi.overlay),
            pinned: isRemote(source),
            names: locate(namesFile(name)),
          },
    mount: openapi?.mount,
    objectQuery: openapi?.objectQuery,
    commands: collectCommands(options, plugins),
    builtins: API_BUILTINS,
    envelope: options.envelope ?? true,
    defaultFormat: options.defaultFormat,
    errorOnStatus: options.errorOnStatus,
    success: options.success,
    exitCodes: options.exitCodes,
    effects: options.effects,
    confirm: options.confirm ?? true,
    readOnly: options.readOnly ?? false,
    skillsDir: options.skillsDir && locate(options.skillsDir),
    // `~` is expanded later, on the machine where the app runs.
    skillsTargets: options.skillsTargets?.map(({ key, dir }) => ({ key, dir: startsAtHome(dir) ? dir : locate(dir) })),
    folders: ({ dirs }) => (dir ? { state: locate(dir), cache: join(locate(dir), "cache") } : cliFolders(dirs, name)),
  };
}

function checkOptions({ name, context = [], flagAliases = {}, effects = {}, success }: Options): void {
  if (typeof name !== "string" || !/^\w[\w.-]*$/.test(name))
    throw badDefinition("An app's `name` takes letters, digits, `.`, `_` and `-`.");
  for (const [alias, flag] of Object.entries(flagAliases)) {
    if (isGlobalFlag(alias) || !isGlobalFlag(flag))
      throw badDefinition(`flagAliases: "${alias}" must be a new name, and "${flag}" a global flag.`);
  }
  const taken = context.find((one) => isGlobalFlag(kebab(one)));
  if (taken) throw badDefinition(`The context parameter "${taken}" is named like a global flag.`);
  for (const [key, effect] of Object.entries(effects)) {
    if (!EFFECT_PATTERN.test(key) || !EFFECTS.includes(effect))
      throw badDefinition(`effects: "${key}" must look like "GET /path/{id}", and be one of: ${EFFECTS.join(", ")}.`);
  }
  const fault = success === undefined ? undefined : findSuccessFault(success);
  if (fault) throw badDefinition(`success ${fault}. ${SUCCESS_FORM}`);
}

function checkMount(mount: string | undefined): void {
  const fault = findFormFault("mount", mount);
  if (fault) throw badDefinition(`openapi.mount ${fault}.`);
  if (mount && (mount === "help" || Object.hasOwn(API_BUILTINS, mount)))
    throw badDefinition(`openapi.mount cannot be "${mount}", which is a built-in. Choose another word.`);
}

function checkSkillsTargets(targets: unknown = []): void {
  const form = 'Write a list such as [{ key: "claude", dir: "~/.claude/skills" }].';
  if (!Array.isArray(targets)) throw badDefinition(`skillsTargets is not a list. ${form}`);
  const keys = new Set<string>();
  for (const [index, target] of targets.entries()) {
    const lacking = ["key", "dir"].find((field) => typeof target?.[field] !== "string" || !target[field]);
    if (lacking) throw badDefinition(`skillsTargets[${index}] has no \`${lacking}\`. ${form}`);
    if (keys.has(target.key)) throw badDefinition(`skillsTargets has the key "${target.key}" twice.`);
    keys.add(target.key);
  }
}

const isDefinition = (value: CommandDefinition | Namespaces): value is CommandDefinition =>
  typeof value.run === "function" || typeof value.description === "string";

/** Who declared each name, and whether it is a command or a namespace. Only a namespace can be shared. */
type Owners = Map<string, { owner: string; isCommand: boolean }>;

function claimName(owners: Owners, name: string, isCommand: boolean, plugin?: Plugin): void {
  const owner = plugin ? `the plugin "${plugin.name}"` : "the app";
  const other = owners.get(name);
  if (other && (isCommand || other.isCommand)) {
    throw badDefinition(`"${name}" is declared twice, by ${other.owner} and by ${owner}. Rename one of them.`);
  }
  owners.set(name, { owner, isCommand });
}

/** Collects the commands and aliases of the app and its plugins, by their full names. */
function collectCommands(options: Options, plugins: Plugin[]): Map<string, Command> {
  const { context = [], aliases = {} } = options;
  const commands = new Map<string, Command>();
  const owners: Owners = new Map();

  function add(tree: Namespaces | undefined, prefix = "", plugin?: Plugin): void {
    for (const [word, value] of Object.entries(tree ?? {})) {
      const name = prefix + word;
      if (!WORD.test(word))
        throw badDefinition(`"${name}" cannot be typed as a command. Use one word of letters, digits and "-".`);
      if (!isObject(value)) throw badDefinition(`"${name}" must be a command or a namespace.`);
      claimName(owners, name, isDefinition(value), plugin);
      if (isDefinition(value)) commands.set(name, declaredCommand(name, value, context, plugin));
      else add(value, `${name} `, plugin);
    }
  }

  // `commands` and `namespaces` are one tree here. They are separate options only for compatibility.
  add(options.commands);
  add(options.namespaces);
  for (const plugin of plugins) {
    add(plugin.provides?.commands, "", plugin);
    add(plugin.provides?.namespaces, "", plugin);
  }
  for (const [name, meaning] of Object.entries(aliases)) {
    checkAlias(name, meaning, aliases, commands);
    commands.set(name, aliasCommand(name, splitAtSpaces(meaning)));
  }
  const underMount = [...commands.keys()].find((name) => moduleOf(name) === options.openapi?.mount);
  if (underMount)
    throw badDefinition(`"${underMount}" starts with the word of openapi.mount. Rename it, or choose another mount.`);
  return commands;
}

const splitAtSpaces = (text: string) => text.trim().split(/\s+/);

const startsWithWords = (words: string, start: string) => `${words} `.startsWith(`${start} `);

/** An alias may not lead to another, so that replacing them always comes to an end. */
function checkAlias(name: string, meaning: unknown, aliases: object, commands: Map<string, Command>): void {
  if (!name.split(" ").every((word) => WORD.test(word)))
    throw badDefinition(`aliases: "${name}" must be words of letters, digits and "-", with one space between them.`);
  const words = typeof meaning === "string" ? splitAtSpaces(meaning) : [];
  if (!WORD.test(words[0] ?? "") || Object.keys(aliases).some((alias) => startsWithWords(words.join(" "), alias)))
    throw badDefinition(`aliases: "${name}" must stand for a command, and not for another alias.`);
  const other = [...commands.keys()].find((one) => startsWithWords(one, name) || startsWithWords(name, one));
  if (other) throw badDefinition(`aliases: "${name}" clashes with "${other}". Rename one of them.`);
}

const aliasCommand = (name: string, standsFor: string[]): Command => ({
  kind: "alias",
  name,
  standsFor,
  summary: `Alias for: ${standsFor.join(" ")}`,
  parameters: [],
  resolve: () => undefined,
});
