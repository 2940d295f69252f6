import { type CommandSummary, type Module, moduleOf, type Resolve, type Schema, writes } from "../model/command.ts";
import { type Operation, operationKey } from "../model/operation.ts";
import type { Compiled, CompiledCommand } from "../openapi/compile.ts";
import { searchFields } from "../schema/search-fields.ts";
import { buildIndex } from "../search/build.ts";
import type { SearchEntry } from "../search/entry.ts";
import { type CatalogMeta, type CommandRecord, type DoubtfulEffect, KEYS, type OperationRef } from "./catalog.ts";
import { writePack } from "./pack.ts";
import { type Route, routeBucket } from "./routes.ts";

/** The bytes of a catalog file. */
export function writeCatalog(compiled: Compiled, meta: CatalogMeta): Buffer {
  const entries = new Map<string, string | Uint8Array>();
  const put = (key: string, value: unknown) => entries.set(key, JSON.stringify(value));
  const lists = new Map<string, unknown[]>();
  const append = (key: string, value: CommandSummary | OperationRef | Route | string) =>
    (lists.get(key) ?? lists.set(key, []).get(key))?.push(value);
  const addRoute = ({ method, path, effect, maybe }: Operation, command?: string) =>
    append(KEYS.route + routeBucket(method, path), { path, effect, maybe, command });

  /** A call never reads the reply's schema, so it is kept out of the record. */
  function stored(operation: Operation): Operation {
    if (!operation.returns || operation.returns.$ref) return operation;
    const returns: Schema = { $ref: `returns ${operationKey(operation)}` };
    put(KEYS.schema + returns.$ref, operation.returns);
    return { ...operation, returns };
  }

  const modules = new Map<string, Module>();
  const commands = compiled.commands.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  for (const { name, operation, detail } of commands) {
    const record: CommandRecord = { name, operation: stored(operation), detail: detail && stored(detail) };
    put(KEYS.command + name, record);
    const { summary, effect, method, path } = operation;
    const word = moduleOf(name);
    append(KEYS.module + word, { name, summary, effect, method, path, detailPath: detail?.path });
    const module = modules.get(word) ?? {
      name: word,
      description: compiled.topics.get(word) || undefined,
      commands: 0,
      reads: 0,
    };
    modules.set(word, { ...module, commands: module.commands + 1, reads: module.reads + Number(!writes(operation)) });

    for (const one of detail ? [operation, detail] : [operation]) {
      const ref = { command: name, key: operationKey(one) };
      append(KEYS.operation + ref.key, ref);
      if (one.id && one.id !== ref.key) append(KEYS.operation + one.id, ref);
      if (one.id) append(KEYS.ids, one.id);
      addRoute(one, name);
    }
  }
  for (const operation of compiled.hidden) addRoute(operation);
  for (const [key, list] of lists) put(key, list);
  for (const [ref, schema] of compiled.schemas) put(KEYS.schema + ref, schema);

  const resolve: Resolve = (ref) => compiled.schemas.get(ref);
  for (const [key, value] of buildIndex(commands.map((command) => searchEntry(command, resolve)))) {
    entries.set(KEYS.index + key, value);
  }
  put(KEYS.modules, [...modules.values()]);
  put(KEYS.problems, compiled.problems);
  put(KEYS.doubts, commands.flatMap(listDoubts));
  put(KEYS.meta, meta);
  return writePack(entries);
}

const listDoubts = ({ name, operation, detail }: CompiledCommand): DoubtfulEffect[] =>
  [operation, detail].flatMap((one) =>
    one?.maybe ? [{ command: name, operation: operationKey(one), effect: one.effect, maybe: one.maybe }] : [],
  );

function searchEntry({ name, operation, detail, tags }: CompiledCommand, resolve: Resolve): SearchEntry {
  const { summary, description, effect, method, path, id, deprecated } = operation;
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
    ...searchFields(operation, resolve),
    detail: detail && {
      summary: detail.summary,
      description: detail.description,
      path: detail.path,
      operationId: detail.id,
    },
  };
}
