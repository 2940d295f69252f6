import { kebab } from "../base/text.ts";
import { moduleWord } from "./draft.ts";
import { groupBy, shapeOf } from "./route.ts";
import type { Nameable, Naming } from "./types.ts";

/** The stored name map, with the entry of an operation whose parameters were renamed moved to its new key. */
export function storedNames(operations: Nameable[], previous: Record<string, string>): Map<string, string> {
  const stored = new Map(Object.entries(previous));
  const live = new Set(operations.map(({ key }) => key));
  const gone = groupBy([...stored.keys()].filter((key) => !live.has(key)).sort(), shapeOf);
  for (const key of gone.size > 0 ? live : []) {
    const former = stored.has(key) ? undefined : gone.get(shapeOf(key))?.shift();
    const name = former && stored.get(former);
    if (!former || !name) continue;
    stored.delete(former);
    stored.set(key, name);
  }
  return stored;
}

/** Each run of a name's first words, short of the whole. */
function prefixesOf(name: string): string[] {
  const prefixes = [];
  for (let end = name.indexOf(" "); end > 0; end = name.indexOf(" ", end + 1)) prefixes.push(name.slice(0, end));
  return prefixes;
}

/** The names in use. None may begin another, or a command's arguments could be read as its words. */
export class Register {
  /** By key. */
  readonly names = new Map<string, string>();
  readonly reserved: Set<string>;
  readonly #holders = new Map<string, string>();
  readonly #groups = new Map<string, string>();
  readonly #shared = new Set<string>();
  readonly #paired: (key: string, other: string) => boolean;

  /** `paired` says whether two operations are a list and its detail, which may have one name. */
  constructor(reserved: string[], paired: (key: string, other: string) => boolean) {
    this.reserved = new Set(reserved);
    this.#paired = paired;
  }

  /** Whether names may begin with these two words. */
  isOpen(module: string, verb: string): boolean {
    return !this.reserved.has(module) && !this.#holders.has(module) && !this.#holders.has(`${module} ${verb}`);
  }

  /** The key of an operation whose name is this one, or begins with it. */
  obstacle(name: string): string | undefined {
    return this.#holders.get(name) ?? this.#groups.get(name);
  }

  add(key: string, name: string): void {
    this.names.set(key, name);
    this.#holders.set(name, key);
    for (const prefix of prefixesOf(name)) this.#groups.set(prefix, key);
  }

  /** Adds a name that the rule did not choose, or says why it cannot be had. */
  claim(key: string, name: string): string | undefined {
    const [first = ""] = name.split(" ", 1);
    if (!first) return "it has no letter or digit";
    if (this.reserved.has(first)) return `"${first}" is another command`;
    const other =
      this.obstacle(name) ??
      prefixesOf(name)
        .map((prefix) => this.#holders.get(prefix))
        .find(Boolean);
    const theirs = other && this.names.get(other);
    if (other) {
      if (theirs !== name || this.#shared.has(name) || !this.#paired(key, other))
        return `${other} is named "${theirs}"`;
      this.#shared.add(name);
    }
    this.add(key, name);
    return undefined;
  }
}

function fixedNameOf({ fixedName }: Nameable): string | undefined {
  const words = fixedName?.split(/\s+/).map(kebab).filter(Boolean);
  return words?.map((word, at) => (at === 0 ? moduleWord(word) : word)).join(" ");
}

/** Registers the stored names, and then those of `x-reins-name` that are new. Returns the ones that it had to refuse. */
export function givenNames(operations: Nameable[], stored: Map<string, string>, register: Register): Naming["clashes"] {
  const keep = (key: string) => {
    // A module that has since become reserved moves as a whole.
    const name = stored.get(key)?.replace(/^\S+/, (first) => (register.reserved.has(first) ? `${first}-api` : first));
    if (name) register.claim(key, name);
  };
  const unsettled = operations.filter((operation) => {
    const name = fixedNameOf(operation);
    if (name === undefined || name === stored.get(operation.key)) keep(operation.key);
    return name !== undefined && name !== register.names.get(operation.key);
  });
  // Those with a name to fall back on go first, before a newcomer can take it.
  unsettled.sort((a, b) => Number(stored.has(b.key)) - Number(stored.has(a.key)));
  return unsettled.flatMap((operation) => {
    const { key, fixedName } = operation;
    const reason = register.claim(key, fixedNameOf(operation) ?? "");
    if (!reason) return [];
    keep(key);
    return { key, message: `x-reins-name ${JSON.stringify(fixedName)} is not used: ${reason}.` };
  });
}
