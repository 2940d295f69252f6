import { groupBy } from "../base/group.ts";
import { type Draft, draftNames } from "./draft.ts";
import { claimGivenNames, describeClash, MOVED, NameTable, readFixedName, readStoredNames } from "./given.ts";
import { findLists, mergeDetails } from "./merge.ts";
import { createPrecedence, type Precedence } from "./precedence.ts";
import { qualify, separateParents } from "./qualify.ts";
import type { Nameable, Named, Naming, NamingOptions } from "./types.ts";

export type { Nameable, Named, Naming, NamingOptions } from "./types.ts";

/** Gives every operation a command, in the order of the keys. The rule is explained in docs/naming.md. */
export function nameOperations(unordered: Nameable[], options: NamingOptions): Naming {
  const operations = unordered.toSorted((a, b) => (a.key < b.key ? -1 : 1));
  return options.mount ? nameUnderMount(operations, options, options.mount) : nameAtTop(operations, options);
}

/**
 * Under a mount, every operation gets a generated name, which no other command can disturb. Those with an
 * `x-reins-name` then leave for the top.
 */
function nameUnderMount(operations: Nameable[], options: NamingOptions, mount: string): Naming {
  const { context, previous } = options;
  const fixed = operations.filter(({ fixedName }) => fixedName !== undefined);
  // A map from before the mount holds each `x-reins-name` as its operation's name.
  const fixedNames = new Map(fixed.map((operation) => [operation.key, readFixedName(operation)]));
  const stored = Object.entries(previous).filter(([key, name]) => fixedNames.get(key) !== name);
  const generated = nameAtTop(
    operations.map((operation) => ({ ...operation, fixedName: undefined })),
    { context, reserved: [], previous: Object.fromEntries(stored) },
  );
  const mountedName = (key: string) => `${mount} ${generated.names[key]}`;

  const lists = findLists(draftNames(operations), context, new Map());
  for (const { key, detailKey } of generated.commands) if (detailKey) lists.set(detailKey, key);
  const table = new NameTable(options, isPairIn(lists));
  for (const { key } of operations) if (!fixedNames.has(key)) table.add(key, mountedName(key));
  const clashes = fixed.flatMap((operation) => {
    const reason = table.claim(operation.key, fixedNames.get(operation.key) ?? "");
    return reason ? describeClash(operation, reason) : [];
  });
  // An `x-reins-name` may start with the mount, so the generated name of a refused one may have gone too.
  for (const { key } of clashes) {
    if (table.claim(key, mountedName(key))) table.add(key, findNumberedName(mountedName(key), table));
  }

  const commands = [...groupBy(operations, ({ key }) => table.names.get(key) ?? "")].map(([name, group]): Named => {
    const [key = "", other] = group.map((operation) => operation.key);
    if (!other) return { name, key };
    return lists.get(key) === other ? { name, key: other, detailKey: key } : { name, key, detailKey: other };
  });
  return { commands, names: generated.names, clashes, displaced: [] };
}

function findNumberedName(name: string, table: NameTable): string {
  let number = 2;
  while (table.findHolder(`${name}-${number}`)) number++;
  return `${name}-${number}`;
}

const isPairIn = (lists: Map<string, string>) => (a: string, b: string) => lists.get(a) === b || lists.get(b) === a;

function nameAtTop(operations: Nameable[], options: NamingOptions): Naming {
  const { context, previous } = options;
  const stored = readStoredNames(operations, previous);
  const drafts = draftNames(operations);
  const precedence = createPrecedence(drafts, context, stored);
  const lists = findLists(drafts, context, stored);
  const table = new NameTable(options, isPairIn(lists));
  const clashes = claimGivenNames(operations, stored, table);

  const details = mergeDetails(drafts, lists, table.names);
  const mergedKeys = new Set(details.values());
  const findName = (key: string) => table.names.get(key) ?? table.names.get(details.get(key) ?? "");
  // A merged detail has no command of its own.
  const commandDrafts = drafts.filter(({ operation }) => !mergedKeys.has(operation.key));
  separateParents(commandDrafts, precedence);
  const unnamed = commandDrafts.filter(({ operation }) => !findName(operation.key));
  const displaced = placeModules(unnamed, table);
  generateNames(unnamed, table, precedence, createRivalFinder(drafts, stored, table));

  const commands = commandDrafts.map(({ operation: { key } }): Named => {
    const name = findName(key);
    if (!name) throw new Error(`${key} was given no name.`);
    const detailKey = details.get(key);
    return detailKey ? { name, key, detailKey } : { name, key };
  });
  // A move that a declared command caused is not stored, so that it ends when the command is renamed or a mount is set.
  const atHome = commands.map((command) => {
    const home = table.homes.get(command.key) ?? table.homes.get(command.detailKey ?? "");
    const hasMoved = home && !command.name.startsWith(`${home} `);
    return hasMoved ? { ...command, name: command.name.replace(/^\S+/, home) } : command;
  });
  return { commands, names: buildNameMap(atHome, stored), clashes, displaced };
}

/** Moves the drafts whose first words are taken. Returns the keys of those that a given name has moved. */
function placeModules(drafts: Draft[], table: NameTable): string[] {
  const displaced = new Set<string>();
  for (const draft of drafts) {
    const { key } = draft.operation;
    draft.module = table.placeModule(key, draft.module);
    while (!table.allowsPrefix(draft.module, draft.verb)) {
      draft.module = table.placeModule(key, draft.module + MOVED);
      displaced.add(key);
    }
  }
  return [...displaced];
}

/** Finds the operation that has a name now, or once had it. */
type RivalFinder = (name: string) => Draft | undefined;

function createRivalFinder(drafts: Draft[], stored: Map<string, string>, table: NameTable): RivalFinder {
  const draftsByKey = new Map(drafts.map((draft) => [draft.operation.key, draft]));
  const formerHolders = new Map([...stored].map(([key, name]) => [name, key]));
  return (name) => {
    const key = table.findHolder(name) ?? formerHolders.get(name);
    if (key === undefined) return undefined;
    // Of an operation that has left the document, only the key is known.
    const [method = "", path = ""] = key.split(" ");
    return draftsByKey.get(key) ?? draftNames([{ key, method: method.toLowerCase(), path, tags: [] }])[0];
  };
}

const spellName = ({ module, verb, resource }: Draft) => `${module} ${verb} ${resource}`;

/** Names the drafts in rounds, so that a qualified name never takes the place of another operation's plain one. */
function generateNames(drafts: Draft[], table: NameTable, precedence: Precedence, findRival: RivalFinder): void {
  const indistinct: Draft[] = [];
  let waiting = drafts;
  while (waiting.length > 0) {
    const round = [...groupBy(waiting, spellName).values()].flatMap((group) => group.sort(precedence));
    waiting = [];
    for (const draft of round) {
      const rival = findRival(spellName(draft));
      if (!rival) table.add(draft.operation.key, spellName(draft));
      else if (qualify(draft, rival)) waiting.push(draft);
      else indistinct.push(draft);
    }
  }
  numberNames(indistinct, table, findRival);
}

/** Numbers, from 2, the operations that nothing in the document tells from their rivals. */
function numberNames(drafts: Draft[], table: NameTable, findRival: RivalFinder): void {
  for (const [name, group] of groupBy(drafts, spellName)) {
    let number = 2;
    for (const { operation } of group) {
      while (findRival(`${name}-${number}`)) number++;
      table.add(operation.key, `${name}-${number}`);
    }
  }
}

/** The names in use, and every name that was once in use, so that no other operation gets it later. */
function buildNameMap(commands: Named[], stored: Map<string, string>): Record<string, string> {
  const names: Record<string, string> = {};
  for (const { name, key, detailKey } of commands) {
    if (detailKey) names[detailKey] = name;
    names[key] = name;
  }
  const commandsByName = new Map(commands.map((command) => [command.name, command]));
  for (const [key, name] of stored) {
    const command = commandsByName.get(name);
    if (!command) names[key in names ? `RETIRED ${name}` : key] = name;
    // A list that has lost its detail still shares its name with it, in case it comes back.
    else if (stored.get(command.key) === name) names[key] ??= name;
  }
  return names;
}
