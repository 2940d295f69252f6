import { ValidationError } from "../base/errors.ts";
import { own } from "../base/json.ts";
import { memoize } from "../base/memoize.ts";
import { didYouMean } from "../base/nearest.ts";
import { shellLine } from "../base/text.ts";
import { PLACEHOLDER } from "../base/url.ts";
import type { Catalog, CommandRecord, OperationRef } from "../catalog/catalog.ts";
import {
  type CommandInfo,
  type CommandSummary,
  catalogModuleOf,
  type Module,
  moduleOf,
  writes,
  YIELDING_BUILTINS,
} from "../model/command.ts";
import { operationKey } from "../model/operation.ts";
import { operationCommand } from "./operation-command.ts";
import type { App, Command, OperationCommand, Session } from "./types.ts";

/** An app's own command replaces the built-in of its name. */
export async function builtinsUnder({ builtins, commands }: App, word: string): Promise<Command[]> {
  const family = commands.has(word) ? [] : ((await own(builtins, word)?.()) ?? []);
  const isReplaced = (name: string) => [...commands.keys()].some((other) => `${other} `.startsWith(`${name} `));
  return family.filter(({ name }) => !isReplaced(name));
}

/** True if a word names built-ins. A newer one yields where the document has a module of its name. */
export async function isBuiltinWord(session: Session, word: string): Promise<boolean> {
  if (!own(session.app.builtins, word)) return false;
  if (!YIELDING_BUILTINS.includes(word)) return true;
  const catalog = await session.catalog().catch(() => undefined);
  return !catalog?.modules().some(({ name }) => name === word);
}

const commandsByRecord = new WeakMap<CommandRecord, OperationCommand>();

function generatedCommand(app: App, catalog: Catalog, name: string): OperationCommand | undefined {
  const record = catalog.command(name);
  if (!record) return undefined;
  const command = commandsByRecord.get(record) ?? {
    ...operationCommand(app, catalog, name, record.operation),
    detail: record.detail && operationCommand(app, catalog, name, record.detail),
  };
  commandsByRecord.set(record, command);
  return command;
}

/** The command with exactly this name. A declared one hides a generated one. */
export const namedCommand = (app: App, catalog: Catalog | undefined, name: string): Command | undefined =>
  app.commands.get(name) ?? (catalog && generatedCommand(app, catalog, name));

/** The command that `words` start with, and how many of them it takes. The catalog is opened only if it must be. */
export async function findCommand(
  session: Session,
  words: string[],
): Promise<{ command: Command; length: number } | undefined> {
  const { app } = session;
  const first = (lookup: (name: string) => Command | undefined) => {
    for (let length = 1; length <= Math.min(words.length, 8); length++) {
      const command = lookup(words.slice(0, length).join(" "));
      if (command) return { command, length };
    }
    return undefined;
  };
  const declared = app.commands.size ? first((name) => app.commands.get(name)) : undefined;
  if (declared || !words[0]) return declared;
  const module = moduleOf(words[0]);
  if (await isBuiltinWord(session, module)) {
    const family = await builtinsUnder(app, module);
    return first((name) => family.find((command) => command.name === name));
  }
  const catalog = await session.catalog();
  // Generated names have three words, unless a document says otherwise.
  const usual = catalog && words.length > 2 && generatedCommand(app, catalog, `${words[0]} ${words[1]} ${words[2]}`);
  return usual ? { command: usual, length: 3 } : catalog && first((name) => generatedCommand(app, catalog, name));
}

/** The one operation that an id or `GET /path` names, apart from any that it is merged with. */
export async function findOperation(session: Session, target: string): Promise<OperationCommand | undefined> {
  const catalog = await session.catalog();
  const refs = catalog ? findRefs(catalog, normaliseTarget(target)) : [];
  const keys = refs.map(({ key }) => key);
  if (keys.length > 1) throw ambiguousOperation(target, keys, `${session.app.bin} call ${shellLine(keys.slice(0, 1))}`);
  const [ref] = refs;
  const command = ref && catalog && generatedCommand(session.app, catalog, ref.command);
  if (!command?.detail?.operation) return command;
  if (operationKey(command.detail.operation) === ref?.key) return command.detail;
  return listAlone(command);
}

/** Someone who knows a path by heart need not know the names of its placeholders, or whether it ends in a slash. */
function findRefs(catalog: Catalog, target: string): OperationRef[] {
  const exact = catalog.operations(target);
  const [, method, path] = /^([A-Z]+) (\/.*)/.exec(target) ?? [];
  if (exact.length || !method || !path) return exact;
  const shapeOf = (template: string) => template.replace(PLACEHOLDER, "{}").replace(/\/$/, "");
  const routes = catalog.match(method, path).filter((route) => shapeOf(route.path) === shapeOf(path));
  return routes.flatMap((route) => catalog.operations(`${method} ${route.path}`));
}

const normaliseTarget = (target: string) =>
  target.replace(/^([a-z]+) +(?=\/)/i, (_, method) => `${method.toUpperCase()} `);

const ambiguousOperation = (target: string, keys: string[], hint: string) =>
  new ValidationError({
    subtype: "ambiguous_operation",
    message: `${keys.length} operations have the id ${target}: ${keys.join(", ")}.`,
    hint,
  });

const listAlone = memoize((command: OperationCommand): OperationCommand => ({ ...command, detail: undefined }));

/** Like `findOperation`, but refreshes the document once on a miss. Throws with the closest operation id. */
export async function requireOperation(session: Session, target: string): Promise<OperationCommand> {
  const command = await findOrRefresh(session, () => findOperation(session, target));
  if (command) return command;
  const ids = (await session.catalog())?.operationIds() ?? [];
  throw new ValidationError({
    subtype: "unknown_command",
    message: `There is no operation ${JSON.stringify(target)}.${didYouMean(target, ids)}`,
    hint: `${session.app.bin} search ${shellLine([target])}`,
  });
}

/** Like `requireOperation`, but also finds a hidden operation, which takes the name of the command that calls it. */
export async function requireOperationForCode(
  session: Session,
  target: string,
  caller: string,
): Promise<OperationCommand> {
  async function findHidden(): Promise<OperationCommand | undefined> {
    const catalog = await session.catalog();
    const found = catalog?.hidden(normaliseTarget(target)) ?? [];
    if (found.length > 1) throw ambiguousOperation(target, found.map(operationKey), "Call it by its method and path.");
    return catalog && found[0] && operationCommand(session.app, catalog, caller, found[0]);
  }
  const command = await findOrRefresh(session, async () => (await findOperation(session, target)) ?? findHidden());
  return command ?? requireOperation(session, target);
}

/** Runs `find`, and once more after checking a remote document for changes, since what was not found may be new. */
export async function findOrRefresh<T>(session: Session, find: () => Promise<T | undefined>): Promise<T | undefined> {
  return (await find()) ?? ((await (await session.catalogCache())?.lookAgain()) ? find() : undefined);
}

export const summarise = ({ name, summary, effect, operation, detail }: CommandInfo): CommandSummary => ({
  name,
  summary,
  effect,
  method: operation?.method,
  path: operation?.path,
  detailPath: detail?.operation?.path,
});

/** False for a write in read-only mode. */
export const isVisible = ({ readOnly }: Session, command: Pick<CommandSummary, "effect">): boolean =>
  !readOnly || !writes(command);

export const declaredCommands = (session: Session): Command[] =>
  [...session.app.commands.values()].filter((command) => isVisible(session, command));

/** The first words of all visible commands but the built-ins. The mount is one of them. */
export function listModules(session: Session, catalog: Catalog | undefined): Module[] {
  const all = listAllModules(session, catalog);
  const mount = catalog?.meta.api.mount;
  const mounted = all.filter(({ name }) => moduleOf(name) === mount);
  if (!mount || !mounted.length) return all;
  const total = (count: "commands" | "reads") => mounted.reduce((sum, module) => sum + module[count], 0);
  const description = "The other operations of the API, by module";
  return [
    ...all.filter((module) => !mounted.includes(module)),
    { name: mount, description, commands: total("commands"), reads: total("reads") },
  ];
}

/** Like `listModules`, but with the modules that are under the mount in its place. They come last. */
export function listAllModules(session: Session, catalog: Catalog | undefined): Module[] {
  const modules = new Map<string, Module>();
  for (const command of declaredCommands(session)) {
    const name = moduleOf(command.name);
    const { commands = 0, reads = 0 } = modules.get(name) ?? {};
    const description = name === command.name ? command.summary : undefined;
    modules.set(name, { name, description, commands: commands + 1, reads: reads + Number(!writes(command)) });
  }
  for (const module of catalog?.modules() ?? []) {
    const { commands = 0, reads = 0 } = modules.get(module.name) ?? {};
    const visible = session.readOnly ? module.reads : module.commands;
    if (visible) modules.set(module.name, { ...module, commands: commands + visible, reads: reads + module.reads });
  }
  const isMounted = ({ name }: Module) => Number(name.includes(" "));
  return [...modules.values()].sort((a, b) => isMounted(a) - isMounted(b));
}

/** The visible commands under some first words. With none, every command but the built-ins. */
export async function listCommands(session: Session, prefix = ""): Promise<CommandSummary[]> {
  const { app } = session;
  const word = moduleOf(prefix);
  const builtins = (await isBuiltinWord(session, word)) ? await builtinsUnder(app, word) : [];
  const catalog = builtins.length ? undefined : await session.catalog();
  const generated = prefix ? catalog?.list(catalogModuleOf(prefix, catalog.meta.api.mount)) : catalog?.commands();
  return [
    ...[...app.commands.values(), ...builtins].map(summarise),
    ...(generated ?? []).filter(({ name }) => !app.commands.has(name)),
  ].filter((command) => isVisible(session, command) && (!prefix || `${command.name} `.startsWith(`${prefix} `)));
}

/** The modules under a word. There are none unless it is the mount. */
export async function listMountedModules(session: Session, word: string): Promise<Module[]> {
  if (word.includes(" ") || (await isBuiltinWord(session, word))) return [];
  return listAllModules(session, await session.catalog()).filter(({ name }) => name.startsWith(`${word} `));
}
