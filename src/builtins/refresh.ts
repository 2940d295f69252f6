import { ConfigError } from "../base/errors.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { builtin } from "./builtin.ts";

const refresh = builtin({
  name: "refresh",
  summary: "Read the document again, and show what changed",
  changesFiles: true,
  async run({ session }) {
    const cache = await session.catalogCache();
    if (!cache) throw new ConfigError({ subtype: "no_document", message: "This app has no document." });
    const old = cache.stored;
    const fresh = await cache.refresh();
    const before = listNames(old);
    const after = listNames(fresh);
    const hasChanged = old && createChangeTest(old, fresh);
    return {
      data: {
        commands: after.size,
        added: old ? [...after].filter((name) => !before.has(name)) : [],
        changed: [...after].filter((name) => before.has(name) && hasChanged?.(name)),
        removed: [...before].filter((name) => !after.has(name)),
      },
    };
  },
});

const listNames = (catalog?: Catalog) => new Set(catalog?.commands().map(({ name }) => name));

const findRefs = (json = "") =>
  [...json.matchAll(/"\$ref":("(?:[^"\\]|\\.)*")/g)].map(([, ref = '""']): string => JSON.parse(ref));

/** A command has changed if its record has, or any schema that it leads to. Each schema is compared once. */
function createChangeTest(old: Catalog, fresh: Catalog): (name: string) => boolean {
  const unchanged = new Set<string>();
  const changed = new Set<string>();

  /** Searches the schemas breadth first. `referrers` maps each to the schema that led to it, and grows in the loop. */
  function findChangedSchema(referrers: Map<string, string | undefined>): string | undefined {
    for (const ref of referrers.keys()) {
      if (unchanged.has(ref)) continue;
      const schema = JSON.stringify(fresh.resolve(ref));
      if (changed.has(ref) || schema !== JSON.stringify(old.resolve(ref))) return ref;
      const unseen = findRefs(schema).filter((inner) => !referrers.has(inner));
      for (const inner of unseen) referrers.set(inner, ref);
    }
    return undefined;
  }

  return (name) => {
    const record = JSON.stringify(fresh.command(name));
    if (record !== JSON.stringify(old.command(name))) return true;
    const referrers = new Map<string, string | undefined>(findRefs(record).map((ref) => [ref, undefined]));
    const found = findChangedSchema(referrers);
    if (found === undefined) {
      for (const ref of referrers.keys()) unchanged.add(ref);
      return false;
    }
    for (let ref: string | undefined = found; ref !== undefined; ref = referrers.get(ref)) changed.add(ref);
    return true;
  };
}

export const commands = [refresh];
