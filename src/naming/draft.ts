/** Works out the name that each operation would have if no other wanted it. */
import { kebab } from "../base/text.ts";
import { readSentence } from "../english/phrases.ts";
import { singular, wordSet } from "../english/words.ts";
import { findIdScheme } from "./conventions.ts";
import { dropSharedPrefix, type ParsedPath, type PathSegment, parsePath, toSegment } from "./route.ts";
import type { Nameable } from "./types.ts";
import { type CommandVerb, chooseVerb, methodVerb, repeatsVerb } from "./verb.ts";

/** An operation's preferred name, and the facts that could tell it from others that prefer the same one. */
export interface Draft extends ParsedPath {
  operation: Nameable;
  module: string;
  verb: CommandVerb;
  resource: string;
  /** The segments that the resource leaves out, the nearest last. */
  parents: PathSegment[];
  /** The path's words, which all operations on one kind of resource share. */
  family: string;
  /** The field that the path finds an item by, if the path says so: `name` in `/variables/name/{name}`. */
  lookupField?: string;
  pathNamesModule: boolean;
  /** The resource was read from the operation's id, so it changes only if the whole name collides. */
  resourceIsFromId: boolean;
}

const MAX_MODULE_LENGTH = 40;
const MAX_RESOURCE_SEGMENTS = 3;

/** A module's word is also a file's name, so its length is bounded. */
export function shortenModule(word: string): string {
  if (word.length <= MAX_MODULE_LENGTH) return word;
  const cut = [...word].slice(0, MAX_MODULE_LENGTH + 1).join("");
  return cut.replace(/-[^-]*$|.$/u, "");
}

/** The module for each first tag, without a versioned prefix that all of them share (`ChatV2Channel`). */
function mapTagsToModules(operations: Nameable[]): Map<string, string> {
  const tags = [...new Set(operations.flatMap(({ tags }) => tags[0] ?? []))];
  const prefix = /^.*?\d-/.exec(kebab(tags[0] ?? ""))?.[0] ?? "";
  const isShared = tags.length > 1 && tags.every((tag) => kebab(tag).startsWith(prefix));
  return new Map(tags.map((tag) => [tag, shortenModule(kebab(tag).slice(isShared ? prefix.length : 0))]));
}

/** The module of an operation with no tag: the first word of its path, or the object of its procedure. */
function moduleFromPath(segments: PathSegment[], procedure: boolean): string {
  const word = segments[0]?.word ?? "root";
  const words = word.replace(/^(batch|bulk)-/, "").split("-");
  return shortenModule(procedure ? singular(words[1] ?? word) : word);
}

/** Where a path ends in `get` and the summary has a more exact verb, takes that one: `/images/get`, "Export images". */
function clarifyFinalGet(path: ParsedPath, { method, summary = "" }: Nameable): ParsedPath {
  const last = path.segments.at(-1);
  const verb = method === "get" && last?.word === "get" ? readSentence(summary).verb : undefined;
  if (verb?.action !== "read" || verb.plain || verb.naming) return path;
  return { ...path, segments: path.segments.with(-1, toSegment(verb.word, last?.picked)) };
}

/** Drops a last word that only repeats the verb: `/chat.delete`, `/users/getProfile`. */
function dropFinalVerb({ segments, procedure }: ParsedPath, verb: CommandVerb, method: string): PathSegment[] {
  const last = segments.at(-1);
  const lead = last?.word.split("-", 1)[0] ?? "";
  if (!last || !repeatsVerb(lead, verb)) return segments;
  const rest = last.word.slice(lead.length + 1);
  // In the path of a GET, `list-members` and `/list/{id}` may well be nouns.
  if (lead === "list" && method === "get" && !procedure && (rest || last.picked)) return segments;
  if (rest) return segments.with(-1, toSegment(rest, last.picked));
  // `/stacks/{id}/add` does not create a stack.
  const addsToItem = verb === "create" && segments.at(-2)?.picked;
  return segments.length === 1 || addsToItem ? segments : segments.slice(0, -1);
}

/** Drops the command's own verb from the earlier segments: `/create_flow_run/bulk`, `/users/delete/inactive`. */
function dropEarlierVerb(segments: PathSegment[], verb: CommandVerb): PathSegment[] {
  return segments.flatMap((segment, at) => {
    if (at === segments.length - 1 || segment.picked) return segment;
    if (segment.word === verb) return [];
    return segment.word.startsWith(`${verb}-`) ? toSegment(segment.word.slice(verb.length + 1)) : segment;
  });
}

const KEY_FIELDS = wordSet("id uuid name slug email username");

/**
 * Takes out the segments that only say which field finds an item, as `name` does in `/variables/name/{name}`. Left in,
 * they would read as the resource: `variables delete name` does not delete a name.
 */
function extractLookup(path: PathSegment[], { summary = "" }: Nameable): Pick<Draft, "segments" | "lookupField"> {
  const segments: PathSegment[] = [];
  let lookupField: string | undefined;
  const isField = ({ word }: PathSegment, collection: PathSegment) =>
    (KEY_FIELDS.has(word) && collection.word !== collection.stem) || `${kebab(summary)}-`.includes(`-by-${word}-`);
  for (const segment of path) {
    const collection = segments.at(-1);
    // In `/users/by/name/{name}`, the path already reads as it should.
    const followsCollection = collection && !collection.picked && collection.word !== "by";
    if (segment.picked && followsCollection && isField(segment, collection)) {
      segments.splice(-1, 1, { ...collection, picked: true });
      lookupField = segment.word;
    } else segments.push(segment);
  }
  return { segments, lookupField };
}

/**
 * Finds the parents that only say who owns a resource (`repos/{repo}`, `namespaces/{namespace}`): those that come first
 * in several modules, and those of nearly all operations.
 */
function findOwners(drafts: Draft[]): Set<string> {
  const modulesByFirstParent = new Map<string, Set<string>>();
  const counts = new Map<string, number>();
  for (const { segments, module } of drafts) {
    const parents = segments.slice(0, -1).filter(({ picked }) => picked);
    for (const { stem } of parents) counts.set(stem, (counts.get(stem) ?? 0) + 1);
    const first = parents[0]?.stem;
    if (first) modulesByFirstParent.set(first, (modulesByFirstParent.get(first) ?? new Set()).add(module));
  }
  const nearlyAll = Math.max(10, drafts.length * 0.7);
  const owners = [...counts].filter(
    ([stem, count]) => count > nearlyAll || (modulesByFirstParent.get(stem)?.size ?? 0) >= 3,
  );
  return new Set(owners.map(([stem]) => stem));
}

/** The index after the segments that spell the module (`repos` spells `repository`), or 0 if none does. */
function indexAfterModule({ module, segments }: Draft): number {
  const words = module.split("-").map(singular);
  const hyphenated = `-${words.join("-")}-`;
  const joined = words.join("");
  const spellsModule = ({ stem }: PathSegment) =>
    hyphenated.includes(`-${stem}-`) || (stem.length > 2 && joined.startsWith(stem.replaceAll("-", "")));
  const first = segments.findIndex(spellsModule);
  if (first < 0) return 0;
  const end = segments.findIndex((segment, at) => at > first && (at >= first + words.length || !spellsModule(segment)));
  return end < 0 ? segments.length : end;
}

function withResource(draft: Draft, owners: Set<string>): Draft {
  const { segments, module, lookupField } = draft;
  const start = indexAfterModule(draft);
  const above = segments.slice(0, -1);
  const firstOwned = above.findIndex(({ stem, picked }) => picked && !owners.has(stem));
  const isOwner = ({ stem }: PathSegment, at: number) => owners.has(stem) && (firstOwned < 0 || at < firstOwned);
  const kept = above.filter((segment, at) => at >= start && !isOwner(segment, at)).slice(1 - MAX_RESOURCE_SEGMENTS);
  // `runs/{id}/run-logs` becomes `run-logs`.
  const prepend = (rest: string, { stem }: PathSegment) => (rest.startsWith(`${stem}-`) ? rest : `${stem}-${rest}`);
  const resource = kept.reduceRight(prepend, segments.at(-1)?.word ?? module);
  return {
    ...draft,
    resource: lookupField ? `${resource}-by-${lookupField}` : resource,
    parents: above.filter((segment) => !kept.includes(segment)),
    pathNamesModule: start > 0,
  };
}

function withResourceFromId(draft: Draft, resource: string | undefined): Draft {
  if (!resource) return draft;
  const { method, effect } = draft.operation;
  const verb = method === "get" || effect === "read" ? draft.verb : methodVerb(method);
  return { ...draft, resource, verb, resourceIsFromId: true };
}

/** A draft with its module and verb. Its resource depends on the other operations, so it comes later. */
function startDraft(operation: Nameable, path: ParsedPath, tagModule: string | undefined): Draft {
  const verb = chooseVerb(operation, path);
  const withoutVerb = dropEarlierVerb(dropFinalVerb(clarifyFinalGet(path, operation), verb, operation.method), verb);
  const { segments, lookupField } = extractLookup(withoutVerb, operation);
  return {
    operation,
    segments,
    params: path.params,
    version: path.version,
    procedure: path.procedure,
    lookupField,
    module: tagModule || moduleFromPath(path.procedure ? path.segments : segments, path.procedure),
    verb,
    family: withoutVerb.map(({ word }) => word).join("/"),
    resource: "",
    parents: [],
    pathNamesModule: false,
    resourceIsFromId: false,
  };
}

export function draftNames(operations: Nameable[]): Draft[] {
  const modules = mapTagsToModules(operations);
  const parsed = operations.map((operation) => ({ operation, path: parsePath(operation) }));
  dropSharedPrefix(parsed.map(({ path }) => path));
  const drafts = parsed.map(({ operation, path }) => startDraft(operation, path, modules.get(operation.tags[0] ?? "")));
  const owners = findOwners(drafts);
  const idScheme = findIdScheme(operations);
  return drafts.map((draft) =>
    withResourceFromId(withResource(draft, owners), idScheme?.readResource(draft.operation.id ?? "", draft.module)),
  );
}
