import { ConfigError } from "../base/errors.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { builtin } from "./builtin.ts";

const refresh = builtin({
  name: "refresh",
  summary: "Read the document again, and show what changed",
  changesFiles: true,
  async run({ session }) {
    const keeper = await session.catalogCache();
    if (!keeper) throw new ConfigError({ subtype: "no_document", message: "This app has no document." });
    const old = keeper.stored;
    const fresh = await keeper.refresh();
    const [before, after] = [namesIn(old), namesIn(fresh)];
    const hasChanged = old && changeTest(old, fresh);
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

const namesIn = (catalog?: Catalog) => new Set(catalog?.commands().map(({ name }) => name));

const refsIn = (json = "") =>
  [...json.matchAll(/"\$ref":("(?:[^"\\]|\\.)*")/g)].map(([, ref = '""']): string => JSON.parse(ref));

/** A command has changed if its record has, or any schema that it leads to. Each schema is compared once. */
function changeTest(old: Catalog, fresh: Catalog): (name: string) => boolean {
  const unchanged = new Set<string>();
  const changed = new Set<string>();
  return (name) => {
    const record = JSON.stringify(fresh.command(name));
    if (record !== JSON.stringify(old.command(name))) return true;
    // The loop also visits the entries that it adds. Each leads back to the schema that named it.
    const reached = new Map<string, string | undefined>(refsIn(record).map((ref) => [ref, undefined]));
    for (const ref of reached.keys()) {
      if (unchanged.has(ref)) continue;
      const schema = JSON.stringify(fresh.resolve(ref));
      if (changed.has(ref) || schema !== JSON.stringify(old.resolve(ref))) {
        for (let at: string | undefined = ref; at !== undefined; at = reached.get(at)) changed.add(at);
        return true;
      }
      for (const inner of refsIn(schema)) if (!reached.has(inner)) reached.set(inner, ref);
    }
    for (const ref of reached.keys()) unchanged.add(ref);
    return false;
  };
}

export const commands = [refresh];
