import { memoizeText } from "../base/memoize.ts";
import type { OpenFile } from "../host/fs/files.ts";
import type { CommandSummary, Lookup, Module } from "../model/command.ts";
import type { Effect } from "../model/effects.ts";
import type { Api, Operation, Problem } from "../model/operation.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { readPack } from "./pack.ts";
import { createRouter, type Route } from "./routes.ts";

/** A generated command, as it is stored. */
export interface CommandRecord {
  name: string;
  operation: Operation;
  detail?: Operation;
}

/** The command that an operation id or key belongs to. */
export interface OperationRef {
  command: string;
  key: string;
}

/** An operation whose effect is a doubtful guess. */
export interface DoubtfulEffect {
  command: string;
  operation: string;
  effect: Effect;
  maybe: Effect;
}

/** A local file's path, and its `fileSignature` when it was read. */
export type Stamp = [path: string, signature: string];

export interface CatalogMeta {
  /** Identifies the build of Reins and the settings that made the catalog. If they change, it is rebuilt. */
  recipe: string;
  api: Api;
  baseUrl?: string;
  commands: number;
  /** True if any read has a body. The guide then explains bodies even in read-only mode. */
  readsTakeBodies: boolean;
  stamps: Stamp[];
  /** These validate a remote document: the first two in a conditional request, and `digest` after a download. */
  etag?: string;
  lastModified?: string;
  digest?: string;
}

/** The prefixes of a catalog's keys. */
export const KEYS = {
  meta: "meta",
  modules: "modules",
  problems: "problems",
  doubts: "doubts",
  ids: "ids",
  featured: "featured",
  command: "c:",
  module: "m:",
  operation: "o:",
  hidden: "h:",
  route: "r:",
  schema: "s:",
  index: "x:",
} as const;

/** A compiled document. Each method reads only what it returns. */
export interface Catalog {
  meta: CatalogMeta;
  file: OpenFile;
  command(name: string): CommandRecord | undefined;
  /** Under a mount, a module's name is two words, such as `api issue`. */
  modules(): Module[];
  /** Lists the commands of a module, or all that are under the mount. */
  list(module: string): CommandSummary[];
  /** Lists the commands that an author has named. */
  featured(): CommandSummary[];
  /** Lists the commands of every module. */
  commands(): CommandSummary[];
  /** Finds operations by their id, which a document may repeat, or by a key such as `GET /path`. */
  operations(idOrKey: string): OperationRef[];
  operationIds(): string[];
  /** Like `operations`, for those that are hidden. */
  hidden(idOrKey: string): Operation[];
  /** Finds the routes that match a request, best first. `target` is its path and query below the base URL. */
  match(method: string, target: string): Route[];
  problems(): Problem[];
  doubts(): DoubtfulEffect[];
  resolve: Resolve;
  index: Lookup;
}

/** A gateway asks for the same commands again and again, and a key that is built anew must be hashed anew. */
const commandKey = memoizeText((name) => KEYS.command + name);

export function openCatalog(file: OpenFile): Catalog | undefined {
  const lookup = readPack(file);
  if (!lookup) return undefined;
  const values = new Map<string, unknown>();
  let misses = 0;
  function get<T>(key: string): T | undefined {
    const known = values.get(key);
    if (known !== undefined || values.has(key)) return known as T;
    const bytes = lookup?.(key);
    const value: T | undefined = bytes && JSON.parse(`${bytes}`);
    // The number of cached misses is limited, because a gateway's callers choose the keys.
    if (bytes || (key.length < 100 && misses++ < 1000)) values.set(key, value);
    return value;
  }

  const meta = get<CatalogMeta>(KEYS.meta);
  if (!meta) return undefined;
  const modules = () => get<Module[]>(KEYS.modules) ?? [];
  const stored = (module: string) => get<CommandSummary[]>(KEYS.module + module) ?? [];
  const router = createRouter((key) => get<Route[]>(KEYS.route + key) ?? []);
  const listUnder = (mount: string) =>
    modules().flatMap(({ name }) => (name.startsWith(`${mount} `) ? stored(name) : []));
  return {
    meta,
    file,
    modules,
    list: (module) => (module === meta.api.mount ? listUnder(module) : stored(module)),
    featured: () => get<CommandSummary[]>(KEYS.featured) ?? [],
    commands: () => modules().flatMap(({ name }) => stored(name)),
    command: (name) => get<CommandRecord>(commandKey(name)),
    operations: (idOrKey) => get<OperationRef[]>(KEYS.operation + idOrKey) ?? [],
    hidden: (idOrKey) => get<Operation[]>(KEYS.hidden + idOrKey) ?? [],
    operationIds: () => get<string[]>(KEYS.ids) ?? [],
    match: (method, target) => router(method.toLowerCase(), target),
    problems: () => get<Problem[]>(KEYS.problems) ?? [],
    doubts: () => get<DoubtfulEffect[]>(KEYS.doubts) ?? [],
    resolve: (ref) => get<Schema>(KEYS.schema + ref),
    index: (key) => lookup(KEYS.index + key),
  };
}
