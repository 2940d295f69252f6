import { type Draft, draftNames } from "./draft.ts";
import { claimGivenNames, NameTable, readStoredNames } from "./given.ts";
import { findLists, mergeDetails } from "./merge.ts";
import { createPrecedence, type Precedence } from "./precedence.ts";
import { qualify, separateParents } from "./qualify.ts";
import { groupBy } from "./route.ts";
import type { Nameable, Named, Naming, NamingOptions } from "./types.ts";

export type { Nameable, Named, Naming, NamingOptions } from "./types.ts";

/** Gives every operation a command, in the order of the keys. The rule is explained in docs/naming.md. */
export function nameOperations(unordered: Nameable[], { context, reserved, previous }: NamingOptions): Naming {
  const operations = unordered.toSorted((a, b) => (a.key < b.key ? -1 : 1));
  const stored = readStoredNames(operations, previous);
  const drafts = draftNames(operations);
  const precedence = createPrecedence(drafts, context, stored);
  const lists = findLists(drafts, context, stored);
  const table = new NameTable(reserved, (a, b) => lists.get(a) === b || lists.get(b) === a);
  const clashes = claimGivenNames(operations, stored, table);

  const details = mergeDetails(drafts, lists, table.names);
  const mergedKeys = new Set(details.values());
  const findName = (key: string) => table.names.get(key) ?? table.names.get(details.get(key) ?? "");
  // A merged detail has no command of its own.
  const commandDrafts = drafts.filter(({ operation }) => !mergedKeys.has(operation.key));
  separateParents(commandDrafts, precedence);
  const unnamed = commandDrafts.filter(({ operation }) => !findName(operation.key));
  generateNames(unnamed, table, precedence, createRivalFinder(drafts, stored, table));

  const commands = commandDrafts.map(({ operation: { key } }): Named => {
    const name = findName(key);
    if (!name) throw new Error(`${key} was given no name.`);
    const detailKey = details.get(key);
    return detailKey ? { name, key, detailKey } : { name, key };
  });
  return { commands, names: buildNameMap(commands, stored), clashes };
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
  for (const draft of drafts) {
    while (!table.allowsPrefix(draft.module, draft.verb)) draft.module += "-api";
  }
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
