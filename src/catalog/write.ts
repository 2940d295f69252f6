/** Lays a compiled document out as the entries that `openCatalog` reads. */
import { type CommandSummary, catalogModuleOf, lastWord, type Module, writes } from "../model/command.ts";
import { type Operation, operationKey } from "../model/operation.ts";
import type { Resolve } from "../model/schema.ts";
import type { Compiled, CompiledCommand } from "../openapi/compile.ts";
import { searchFields } from "../schema/search-fields.ts";
import { buildIndex } from "../search/build.ts";
import type { SearchEntry } from "../search/entry.ts";
import { type CatalogMeta, type CommandRecord, type DoubtfulEffect, KEYS, type OperationRef } from "./catalog.ts";
import { writePack } from "./pack.ts";
import { type Route, routeBucket } from "./routes.ts";

/** Collects the entries of a catalog. */
class CatalogEntries {
  readonly #values = new Map<string, string | Uint8Array>();
  readonly #lists = new Map<string, unknown[]>();

  put(key: string, value: unknown): void {
    this.#values.set(key, value instanceof Uint8Array ? value : JSON.stringify(value));
  }

  /** Adds an item to the list that is stored under a key. */
  append(key: string, item: unknown): void {
    const list = this.#lists.get(key);
    if (list) list.push(item);
    else this.#lists.set(key, [item]);
  }

  pack(): Buffer {
    for (const [key, list] of this.#lists) this.put(key, list);
    return writePack(this.#values);
  }
}

/** The bytes of a catalog file. */
export function writeCatalog(compiled: Compiled, meta: CatalogMeta): Buffer {
  const entries = new CatalogEntries();
  const commands = compiled.commands.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  for (const command of commands) addCommand(entries, command, compiled.api.mount);
  for (const operation of compiled.hidden) addHidden(entries, operation);
  for (const [ref, schema] of compiled.schemas) entries.put(KEYS.schema + ref, schema);

  const resolve: Resolve = (ref) => compiled.schemas.get(ref);
  const index = buildIndex(commands.map((command) => toSearchEntry(command, resolve)));
  for (const [key, value] of index) entries.put(KEYS.index + key, value);
  entries.put(KEYS.modules, countModules(commands, compiled));
  entries.put(KEYS.problems, compiled.problems);
  entries.put(KEYS.doubts, commands.flatMap(listDoubts));
  entries.put(KEYS.meta, meta);
  return entries.pack();
}

/** Adds a command's record, its line in its module's list, and the look-ups by id, key and route. */
function addCommand(entries: CatalogEntries, { name, operation, detail }: CompiledCommand, mount?: string): void {
  const record: CommandRecord = {
    name,
    operation: storeReplyApart(entries, operation),
    detail: detail && storeReplyApart(entries, detail),
  };
  entries.put(KEYS.command + name, record);
  const { summary, effect, method, path } = operation;
  const line: CommandSummary = { name, summary, effect, method, path, detailPath: detail?.path };
  entries.append(KEYS.module + catalogModuleOf(name, mount), line);
  if (operation.featured) entries.append(KEYS.featured, line);

  for (const one of detail ? [operation, detail] : [operation]) {
    const ref: OperationRef = { command: name, key: operationKey(one) };
    entries.append(KEYS.operation + ref.key, ref);
    if (one.id && one.id !== ref.key) entries.append(KEYS.operation + one.id, ref);
    if (one.id) entries.append(KEYS.ids, one.id);
    addRoute(entries, one, name);
  }
}

/** A hidden operation has no command, but the app's own code can call it. */
function addHidden(entries: CatalogEntries, operation: Operation): void {
  const record = storeReplyApart(entries, operation);
  for (const name of new Set([operationKey(operation), operation.id])) {
    if (name) entries.append(KEYS.hidden + name, record);
  }
  addRoute(entries, operation);
}

function addRoute(entries: CatalogEntries, { method, path, effect, maybe }: Operation, command?: string): void {
  const route: Route = { path, effect, maybe, command };
  entries.append(KEYS.route + routeBucket(method, path), route);
}

/** A call never reads the reply's schema, so the record only refers to it. */
function storeReplyApart(entries: CatalogEntries, operation: Operation): Operation {
  if (!operation.returns || operation.returns.$ref) return operation;
  const $ref = `returns ${operationKey(operation)}`;
  entries.put(KEYS.schema + $ref, operation.returns);
  return { ...operation, returns: { $ref } };
}

function countModules(commands: CompiledCommand[], { topics, api }: Compiled): Module[] {
  const modules = new Map<string, Module>();
  for (const command of commands) {
    const name = catalogModuleOf(command.name, api.mount);
    const description = topics.get(lastWord(name)) || undefined;
    const module = modules.get(name) ?? { name, description, commands: 0, reads: 0 };
    module.commands++;
    if (!writes(command.operation)) module.reads++;
    modules.set(name, module);
  }
  return [...modules.values()];
}

const listDoubts = ({ name, operation, detail }: CompiledCommand): DoubtfulEffect[] =>
  [operation, detail].flatMap((one) =>
    one?.maybe ? [{ command: name, operation: operationKey(one), effect: one.effect, maybe: one.maybe }] : [],
  );

function toSearchEntry({ name, operation, detail, tags }: CompiledCommand, resolve: Resolve): SearchEntry {
  const { summary, description, effect, method, path, id, deprecated, featured } = operation;
  return {
    name,
    summary,
    description,
    effect,
    method,
    path,
    operationId: id,
    tags,
    deprecated,
    featured,
    detail,
    ...searchFields(operation, resolve),
  };
}
