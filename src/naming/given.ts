/** The names that the rule does not choose: those that are stored, and those of `x-reins-name`. */
import { groupBy } from "../base/group.ts";
import { kebab } from "../base/text.ts";
import { moduleOf } from "../model/command.ts";
import { shortenModule } from "./draft.ts";
import { pathShape } from "./route.ts";
import type { Nameable, Naming, NamingOptions } from "./types.ts";

/** The stored name map. Where an operation's path parameters were renamed, its entry moves to its new key. */
export function readStoredNames(operations: Nameable[], previous: Record<string, string>): Map<string, string> {
  const stored = new Map(Object.entries(previous));
  const currentKeys = new Set(operations.map(({ key }) => key));
  const goneByShape = groupBy([...stored.keys()].filter((key) => !currentKeys.has(key)).sort(), pathShape);
  for (const key of currentKeys) {
    const formerKey = stored.has(key) ? undefined : goneByShape.get(pathShape(key))?.shift();
    const name = formerKey && stored.get(formerKey);
    if (!formerKey || !name) continue;
    stored.delete(formerKey);
    stored.set(key, name);
  }
  return stored;
}

/** What is added to a module whose word is taken. */
export const MOVED = "-api";

/** True for a name that generated names may start with, such as `issue` or `issue create`. */
export const hidesModule = (name: string): boolean => /^\S+( (get|create|update|delete))?$/.test(name);

/** The first word of a name, its first two words, and so on, without the whole name. */
function listPrefixes(name: string): string[] {
  const words = name.split(" ");
  return words.slice(1).map((_, at) => words.slice(0, at + 1).join(" "));
}

/** The names in use. No name may be a prefix of another, or a command's arguments could be read as its words. */
export class NameTable {
  /** The name of each operation, by its key. */
  readonly names = new Map<string, string>();
  /** The module that each operation would be in, if a declared command had not taken its word. */
  readonly homes = new Map<string, string>();
  readonly #reserved: Set<string>;
  readonly #declared: Set<string>;
  readonly #keysByName = new Map<string, string>();
  readonly #keysByPrefix = new Map<string, string>();
  /** The names that a list and its detail both have. */
  readonly #shared = new Set<string>();
  readonly #arePaired: (key: string, other: string) => boolean;

  /** `arePaired` says whether two operations are a list and its detail, which may share a name. */
  constructor(
    { reserved, declared = [] }: Pick<NamingOptions, "reserved" | "declared">,
    arePaired: (key: string, other: string) => boolean,
  ) {
    this.#reserved = new Set(reserved);
    this.#declared = new Set(declared.filter(hidesModule).map(moduleOf));
    this.#arePaired = arePaired;
  }

  /** Returns the word for an operation's module: its own, unless a built-in or a declared command has that. */
  placeModule(key: string, module: string): string {
    if (this.#reserved.has(module)) return this.placeModule(key, module + MOVED);
    if (!this.#declared.has(module)) return module;
    const placed = this.placeModule(key, module + MOVED);
    this.homes.set(key, module);
    return placed;
  }

  /** Whether a new name may begin with these two words. */
  allowsPrefix(module: string, verb: string): boolean {
    return !this.#keysByName.has(module) && !this.#keysByName.has(`${module} ${verb}`);
  }

  /** The key of an operation whose name is this one, or begins with it. */
  findHolder(name: string): string | undefined {
    return this.#keysByName.get(name) ?? this.#keysByPrefix.get(name);
  }

  add(key: string, name: string): void {
    this.names.set(key, name);
    this.#keysByName.set(name, key);
    for (const prefix of listPrefixes(name)) this.#keysByPrefix.set(prefix, key);
  }

  /** Adds a name that the rule did not choose. If the name is not available, returns the reason. */
  claim(key: string, name: string): string | undefined {
    const [first = ""] = name.split(" ", 1);
    if (!first) return "it has no letter or digit";
    if (this.#reserved.has(first)) return `"${first}" is another command`;
    const prefixHolders = listPrefixes(name).map((prefix) => this.#keysByName.get(prefix));
    const holder = this.findHolder(name) ?? prefixHolders.find(Boolean);
    if (holder) {
      const holderName = this.names.get(holder);
      const canShare = holderName === name && !this.#shared.has(name) && this.#arePaired(key, holder);
      if (!canShare) return `${holder} is named "${holderName}"`;
      this.#shared.add(name);
    }
    this.add(key, name);
    return undefined;
  }
}

/** An operation's `x-reins-name`, spelled as a command. */
export function readFixedName({ fixedName }: Nameable): string | undefined {
  const words = fixedName?.split(/\s+/).map(kebab).filter(Boolean);
  return words?.map((word, at) => (at === 0 ? shortenModule(word) : word)).join(" ");
}

/** Adds the stored names to the table, and then each new `x-reins-name`. Returns those of the latter that were refused. */
export function claimGivenNames(
  operations: Nameable[],
  stored: Map<string, string>,
  table: NameTable,
): Naming["clashes"] {
  const claimStored = (key: string, mayMove = true) => {
    // A module whose word has since been taken moves as a whole.
    const name = stored.get(key)?.replace(/^\S+/, (first) => (mayMove ? table.placeModule(key, first) : first));
    if (name) table.claim(key, name);
  };
  const renamed: Nameable[] = [];
  for (const operation of operations) {
    const name = readFixedName(operation);
    if (name === undefined || name === stored.get(operation.key)) claimStored(operation.key, name === undefined);
    if (name !== undefined && name !== table.names.get(operation.key)) renamed.push(operation);
  }
  // Operations with a stored name to fall back on go first, before a new operation can take that name.
  renamed.sort((a, b) => Number(stored.has(b.key)) - Number(stored.has(a.key)));
  return renamed.flatMap((operation) => {
    const { key } = operation;
    const reason = table.claim(key, readFixedName(operation) ?? "");
    if (!reason) return [];
    claimStored(key);
    return describeClash(operation, reason);
  });
}

export const describeClash = ({ key, fixedName }: Nameable, reason: string): Naming["clashes"][number] => ({
  key,
  message: `x-reins-name ${JSON.stringify(fixedName)} is not used: ${reason}.`,
});
