import { kebab } from "../base/text.ts";
import { singular } from "../english/words.ts";
import { djangoResource, isDjango } from "./conventions.ts";
import { dropSharedPrefix, groupBy, type ParsedPath, type PathSegment, routeReader, stepOf } from "./route.ts";
import type { Nameable } from "./types.ts";
import { type CommandVerb, chooseVerb, methodVerb, repeatsVerb } from "./verb.ts";

/** The name that an operation would have if it were alone, and what could tell it from others. */
export interface Draft extends ParsedPath {
  operation: Nameable;
  module: string;
  verb: CommandVerb;
  resource: string;
  /** The steps that the resource leaves out, nearest last. */
  parents: PathSegment[];
  /** The path's words, which the operations on one kind of thing share. */
  family: string;
  /** Whether the path names the module. */
  anchored: boolean;
  /** Whether the resource is taken from a Django REST id, and so must stay as it is unless a whole name collides. */
  django: boolean;
}

const MODULE_LENGTH = 40;
const RESOURCE_STEPS = 3;

/** A first word is also a file's name, so its length is bounded. */
export function moduleWord(word: string): string {
  if (word.length <= MODULE_LENGTH) return word;
  const cut = [...word].slice(0, MODULE_LENGTH + 1).join("");
  return cut.replace(/-[^-]*$|.$/u, "");
}

/** The module of each first tag, less a versioned prefix that all of them share (`ChatV2Channel`). */
function modulesOfTags(operations: Nameable[]): Map<string, string> {
  const tags = [...new Set(operations.flatMap(({ tags }) => tags[0] ?? []))];
  const prefix = /^.*?\d-/.exec(kebab(tags[0] ?? ""))?.[0] ?? "";
  const shared = tags.length > 1 && tags.every((tag) => kebab(tag).startsWith(prefix));
  return new Map(tags.map((tag) => [tag, moduleWord(kebab(tag).slice(shared ? prefix.length : 0))]));
}

/** Without a tag: the first path word, or what a procedure acts on. */
function moduleOfSteps(steps: PathSegment[], procedure: boolean): string {
  const word = steps[0]?.word ?? "root";
  const words = word.replace(/^(batch|bulk)-/, "").split("-");
  return moduleWord(procedure ? singular(words[1] ?? word) : word);
}

/** The steps without a last word that only repeats the verb: `/chat.delete`, `/users/getProfile`. */
function withoutVerb({ steps, procedure }: ParsedPath, verb: CommandVerb, method: string): PathSegment[] {
  const last = steps.at(-1);
  const lead = last?.word.split("-", 1)[0] ?? "";
  if (!last || !repeatsVerb(lead, verb)) return steps;
  const rest = last.word.slice(lead.length + 1);
  // To a GET, `list-members` and `/list/{id}` may well be things.
  if (lead === "list" && method === "get" && !procedure && (rest || last.picked)) return steps;
  if (rest) return steps.with(-1, stepOf(rest, last.picked));
  // `/stacks/{id}/add` makes no stack.
  return steps.length === 1 || (verb === "create" && steps.at(-2)?.picked) ? steps : steps.slice(0, -1);
}

/**
 * The parents that only say whose things these are (`repos/{repo}`, `namespaces/{namespace}`): those that come first
 * in several modules, and those of nearly all operations.
 */
function ownersOf(drafts: Draft[]): Set<string> {
  const modules = new Map<string, Set<string>>();
  const counts = new Map<string, number>();
  for (const { steps, module } of drafts) {
    const parents = steps.slice(0, -1).filter(({ picked }) => picked);
    for (const { stem } of parents) counts.set(stem, (counts.get(stem) ?? 0) + 1);
    const first = parents[0]?.stem;
    if (first) modules.set(first, (modules.get(first) ?? new Set()).add(module));
  }
  const most = Math.max(10, drafts.length * 0.7);
  return new Set(
    [...counts].flatMap(([stem, count]) => (count > most || (modules.get(stem)?.size ?? 0) >= 3 ? stem : [])),
  );
}

/** Finds the index after the steps that spell a module (`repos` spells `repository`), or 0 if none does. */
function moduleFinder(module: string): (steps: PathSegment[]) => number {
  const words = module.split("-").map(singular);
  const spaced = `-${words.join("-")}-`;
  const whole = words.join("");
  const spells = ({ stem }: PathSegment) =>
    spaced.includes(`-${stem}-`) || (stem.length > 2 && whole.startsWith(stem.replaceAll("-", "")));
  return (steps) => {
    const first = steps.findIndex(spells);
    if (first < 0) return 0;
    const end = steps.findIndex((step, at) => at > first && (at >= first + words.length || !spells(step)));
    return end < 0 ? steps.length : end;
  };
}

type Place = Pick<Draft, "resource" | "parents" | "anchored">;

function placeOf({ steps, module }: Draft, start: number, owners: Set<string>): Place {
  const above = steps.slice(0, -1);
  const inner = above.findIndex(({ stem, picked }) => picked && !owners.has(stem));
  const isOwner = ({ stem }: PathSegment, at: number) => owners.has(stem) && (inner < 0 || at < inner);
  const kept = above.filter((step, at) => at >= start && !isOwner(step, at)).slice(1 - RESOURCE_STEPS);
  // `runs/{id}/run-logs` is `run-logs`.
  const join = (rest: string, { stem }: PathSegment) => (rest.startsWith(`${stem}-`) ? rest : `${stem}-${rest}`);
  const resource = kept.reduceRight(join, steps.at(-1)?.word ?? module);
  return { resource, parents: above.filter((step) => !kept.includes(step)), anchored: start > 0 };
}

export function draftNames(operations: Nameable[]): Draft[] {
  const read = routeReader();
  const modules = modulesOfTags(operations);
  const routes = operations.map((operation) => ({ operation, route: read(operation) }));
  dropSharedPrefix(routes.map(({ route }) => route));
  const drafts = routes.map(({ operation, route }): Draft => {
    const { params, version, procedure } = route;
    const verb = chooseVerb(operation, route);
    const steps = withoutVerb(route, verb, operation.method);
    const module = modules.get(operation.tags[0] ?? "") || moduleOfSteps(procedure ? route.steps : steps, procedure);
    const family = steps.map(({ word }) => word).join("/");
    return {
      operation,
      steps,
      params,
      version,
      procedure,
      module,
      verb,
      family,
      resource: "",
      parents: [],
      anchored: false,
      django: false,
    };
  });
  const owners = ownersOf(drafts);
  for (const [module, members] of groupBy(drafts, (draft) => draft.module)) {
    const after = moduleFinder(module);
    for (const draft of members) Object.assign(draft, placeOf(draft, after(draft.steps), owners));
  }
  for (const draft of isDjango(operations) ? drafts : []) {
    const { id = "", method } = draft.operation;
    const resource = djangoResource(id, draft.module);
    const keepsVerb = method === "get" || draft.operation.effect === "read";
    if (resource) Object.assign(draft, { resource, django: true, verb: keepsVerb ? draft.verb : methodVerb(method) });
  }
  return drafts;
}
