import { type Draft, draftNames } from "./draft.ts";
import { givenNames, Register, storedNames } from "./given.ts";
import { listsOf, mergeDetails } from "./merge.ts";
import { type Precedence, precedence } from "./precedence.ts";
import { qualify, separateParents } from "./qualify.ts";
import { groupBy } from "./route.ts";
import type { Nameable, Named, Naming, NamingOptions } from "./types.ts";

export type { Nameable, Named, Naming, NamingOptions } from "./types.ts";

/** Gives every operation a command, in the order of the keys. The rule is explained in docs/naming.md. */
export function nameOperations(unordered: Nameable[], { context, reserved, previous }: NamingOptions): Naming {
  const operations = unordered.toSorted((a, b) => (a.key < b.key ? -1 : 1));
  const stored = storedNames(operations, previous);
  const drafts = draftNames(operations);
  const order = precedence(drafts, context, stored);
  const lists = listsOf(drafts, context, stored);
  const register = new Register(reserved, (a, b) => lists.get(a) === b || lists.get(b) === a);
  const clashes = givenNames(operations, stored, register);
  const details = mergeDetails(drafts, lists, register.names);
  const merged = new Set(details.values());
  const nameOf = (key: string) => register.names.get(key) ?? register.names.get(details.get(key) ?? "");

  const heads = drafts.filter(({ operation }) => !merged.has(operation.key));
  separateParents(heads, order);
  const unnamed = heads.filter(({ operation }) => !nameOf(operation.key));
  generateNames(unnamed, order, register, rivals(drafts, stored));

  const commands = operations.flatMap(({ key }): Named | [] => {
    if (merged.has(key)) return [];
    const name = nameOf(key) ?? "";
    const detailKey = details.get(key);
    return detailKey ? { name, key, detailKey } : { name, key };
  });
  return { commands, names: nameMap(commands, stored), clashes };
}

/** Finds who has a name now, or had it once. */
function rivals(drafts: Draft[], stored: Map<string, string>) {
  const byKey = new Map(drafts.map((draft) => [draft.operation.key, draft]));
  const former = new Map([...stored].map(([key, name]) => [name, key]));
  return (name: string, holder = former.get(name)): Draft | undefined => {
    if (holder === undefined) return undefined;
    const [method = "", path = ""] = holder.split(" ");
    return byKey.get(holder) ?? draftNames([{ key: holder, method: method.toLowerCase(), path, tags: [] }])[0];
  };
}

/** Works in rounds, so that a qualified name never takes the place of another operation's plain one. */
function generateNames(drafts: Draft[], order: Precedence, register: Register, rivalFor: ReturnType<typeof rivals>) {
  const wanted = groupBy(drafts, (draft) => {
    while (!register.isOpen(draft.module, draft.verb)) draft.module += "-api";
    return `${draft.module} ${draft.verb} ${draft.resource}`;
  });
  const losers: Draft[] = [];
  for (const [name, group] of wanted) {
    for (const draft of group.sort(order)) {
      const rival = rivalFor(name, register.obstacle(name));
      if (rival) losers.push(qualify(draft, rival));
      else register.add(draft.operation.key, name);
    }
  }
  if (losers.length > 0) generateNames(losers, order, register, rivalFor);
}

/** The names in use, and every name that once was, so that no other operation gets it later. */
function nameMap(commands: Named[], stored: Map<string, string>): Record<string, string> {
  const names: Record<string, string> = {};
  const byName = new Map<string, Named>();
  for (const command of commands) {
    names[command.key] = names[command.detailKey ?? command.key] = command.name;
    byName.set(command.name, command);
  }
  for (const [key, name] of stored) {
    const command = byName.get(name);
    if (!command) names[key in names ? `RETIRED ${name}` : key] = name;
    // A list that has lost its detail still shares its name with it, in case it comes back.
    else if (stored.get(command.key) === name) names[key] ??= name;
  }
  return names;
}
