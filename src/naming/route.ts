import { kebab } from "../base/text.ts";
import { singular } from "../english/words.ts";
import type { Nameable } from "./types.ts";

/** One literal part of a path. */
export interface PathSegment {
  word: string;
  /** The word in the singular, as a parent is spelled. */
  stem: string;
  /** Whether a parameter follows, which picks one of them. */
  picked: boolean;
}

/** An operation's address, as words. */
export interface ParsedPath {
  steps: PathSegment[];
  params: string[];
  version: string;
  /** Whether the one step is a procedure's name (`RunInstances`) rather than a thing's. */
  procedure: boolean;
}

const PARAM = /\{[^}]*\}/g;
const EXTENSION = /\.(json|xml|php|aspx?|\{format\})$/;
/** A dotted name within a path is a namespace, and the word before it its label: `/providers/Microsoft.Compute/…`. */
const NAMESPACE = /\/[a-z]+\/[a-z]+(\.[a-z]\w*)+(?=\/.)/gi;
/** The namespace of a name at some depth, as in `/me/microsoft.graph.sendMail`, unlike `/api/admin.users.list`. */
const QUALIFIER = /(?<=[^/]\/)(?<!api\/|v\d\/)([a-z]+\.){2,}(?=\w+[(/]|\w+$)/g;
const VERSION = /^(v\d+([._]\d+)*((p\d+)?(alpha|beta)\d*)?|\d(\.\d+)*|\d{4}-\d\d(-\d\d)?)$/i;

/** A path or key without the names of its parameters, which a document may change freely. */
export const shapeOf = (path: string): string => path.replace(PARAM, "{}");

/** A shape without the endings in which a list and its detail differ: `/calls.json` and `/calls/{id}.json`. */
export const outlineOf = (path: string): string => shapeOf(path.replace(EXTENSION, "")).replace(/\/$/, "");

export const stepOf = (word: string, picked = false): PathSegment => ({ word, stem: singular(word), picked });

/** Whether the route ends by picking one thing. */
export const isItem = ({ steps, params }: ParsedPath): boolean => steps.at(-1)?.picked ?? params.length > 0;

/** How many parents the route picks on its way. */
export const depthOf = ({ steps }: ParsedPath): number => steps.slice(0, -1).filter(({ picked }) => picked).length;

/** The literal parts of a segment, with "" for each parameter. */
function partsOf(segment: string): string[] {
  const text = segment.replace(/\(.*\)/, (inside) => (inside.includes("{") ? "{}" : ""));
  return (text.match(/\{[^}]*\}|[^{}.:]+/g) ?? []).flatMap((part) => {
    if (part.startsWith("{")) return [""];
    return VERSION.test(part) ? [] : kebab(part) || [];
  });
}

function pickLast(steps: PathSegment[]): void {
  const last = steps.at(-1);
  if (last) last.picked = true;
}

/** Reads routes. A document repeats its segments many times over, so each is split once. */
export function routeReader(): (operation: Nameable) => ParsedPath {
  const known = new Map<string, PathSegment[]>();
  const addSegment = (steps: PathSegment[], segment: string) => {
    const parts = known.get(segment) ?? partsOf(segment).map((word) => stepOf(word));
    known.set(segment, parts);
    for (const { word, stem } of parts) {
      if (word) steps.push({ word, stem, picked: false });
      else pickLast(steps);
    }
  };
  return ({ path, id = "", tags }) => {
    const params = path.match(PARAM)?.map((param) => param.slice(1, -1)) ?? [];
    const route: ParsedPath = { steps: [], params, version: "", procedure: false };
    const address = path.replace(/[?#].*/s, "");
    const query = path.slice(address.length + 1);
    const plain = address.includes(".")
      ? address.replace(EXTENSION, "").replace(NAMESPACE, "").replace(QUALIFIER, "")
      : address;
    for (const segment of shapeOf(plain).split("/")) {
      if (segment === "{}") pickLast(route.steps);
      else if (VERSION.test(segment)) route.version ||= kebab(segment).replace(/^\d/, "v$&");
      else if (segment) addSegment(route.steps, segment);
    }
    // `/v1/{name}:cancel` says little, and its id `run.projects.jobs.cancel` says all.
    if (/^\/(v\w+\/)?\{/.test(path) && /^\w+(\.\w+){2,}$/.test(id)) {
      const words = id.split(".").slice(1).map(kebab).filter(Boolean);
      const picks = words.length - (/\.(list|create)$/.test(id) ? 2 : 1);
      return { ...route, steps: words.map((word, at) => stepOf(word, at < picks)) };
    }
    const action = query && /\b(?:action|target|method)=(?:[^&]*\d\.|[A-Z][^&]*\.)?([^&]+)/i.exec(query)?.[1];
    const name = action || (route.steps.length === 0 && (query || tags.length === 0) ? id : "");
    const procedure = name && kebab(name);
    return procedure ? { ...route, steps: [stepOf(procedure)], procedure: true } : route;
  };
}

/** Drops the leading steps that say where the API is mounted (`/rest/api`), and not what it holds. */
export function dropSharedPrefix(routes: ParsedPath[]): void {
  for (const { steps } of routes) {
    while (steps.length > 1 && /^(apis?|rest)$/.test(steps[0]?.word ?? "") && !steps[0]?.picked) steps.shift();
  }
  const sharing = [...groupBy(routes, ({ steps }) => steps[0]?.word).values()].find(
    (group) => group.length > routes.length * 0.8,
  );
  if (!sharing?.every(({ steps }) => steps.length > 1 && !steps[0]?.picked)) return;
  // With few things under it, the shared word is more likely their subject: `/pets/search`, `/pets/mine`.
  if (sharing.length < 10 && !sharing.some(({ steps }) => steps[1]?.picked)) return;
  for (const { steps } of sharing) steps.shift();
  dropSharedPrefix(routes);
}

export function groupBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
