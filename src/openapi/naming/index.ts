import type { Effect } from "../../model/command.ts";
import { kebab } from "../../model/words.ts";
import { namedAsWrite } from "../../model/write-words.ts";
import type { Nameable, Naming, NamingOptions } from "./types.ts";

export type { Nameable, Named, Naming, NamingOptions } from "./types.ts";

const VERBS: Record<string, string> = { post: "create", put: "update", patch: "update", delete: "delete" };

export function nameOperations(operations: Nameable[], { reserved, previous }: NamingOptions): Naming {
  const names = { ...previous };
  const taken = new Set(Object.values(names));
  const keys = new Set(operations.map(({ key }) => key));
  const details = new Map<string, string>();
  for (const { key, method } of operations) {
    const list = key.replace(/\/\{[^}]*\}(\/?)$/, "$1");
    if (method === "get" && list !== key && keys.has(list)) details.set(list, key);
  }
  const merged = new Set(details.values());
  const commands = operations
    .filter(({ key }) => !merged.has(key))
    .map(({ key, method, path, tags, fixedName }) => {
      const words = path.split("/").filter((part) => part && !part.startsWith("{"));
      const module = kebab(tags[0] ?? words[0] ?? "") || "root";
      const start = `${reserved.includes(module) ? `${module}-api` : module} ${VERBS[method] ?? "get"}`;
      const plain = `${start} ${kebab(words.at(-1) ?? "") || module}`;
      const name = fixedName ?? names[key] ?? (taken.has(plain) ? `${start} ${kebab(key)}` : plain);
      taken.add(name);
      names[key] = name;
      return { name, key, detailKey: details.get(key) };
    });
  return { commands, names, clashes: [] };
}

export function effectOf({ method, path }: Nameable): Effect {
  if (method === "delete") return "destructive";
  return (method === "get" || method === "head") && !namedAsWrite(path) ? "read" : "write";
}
