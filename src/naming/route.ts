/** Reads an operation's path as the words that its name is made from. */
import { groupBy } from "../base/group.ts";
import { kebab } from "../base/text.ts";
import { singular } from "../english/words.ts";
import { findStandInPath, withoutFormatSuffix, withoutNamespaces } from "./conventions.ts";
import type { Nameable } from "./types.ts";

/** One literal part of a path. */
export interface PathSegment {
  word: string;
  /** The word in the singular, which is how a parent is spelled in a name. */
  stem: string;
  /** A parameter follows it and picks one item. */
  picked: boolean;
}

export interface ParsedPath {
  segments: PathSegment[];
  params: string[];
  version: string;
  /** The only segment is the name of a procedure (`RunInstances`), and not of a resource. */
  procedure: boolean;
}

const PARAM = /\{[^}]*\}/g;
const VERSION = /^(v\d+([._]\d+)*((p\d+)?(alpha|beta)\d*)?|\d(\.\d+)*|\d{4}-\d\d(-\d\d)?)$/i;

/** A path or key without the names of its parameters, which a document may change freely. */
export const pathShape = (path: string): string => path.replace(PARAM, "{}");

/** A shape without the endings that keep a list from being a prefix of its detail: `/calls.json`, `/calls/{id}.json`. */
export const bareShape = (path: string): string => pathShape(withoutFormatSuffix(path)).replace(/\/$/, "");

export const toSegment = (word: string, picked = false): PathSegment => ({ word, stem: singular(word), picked });

/** Whether the path ends by picking one item. */
export const isItem = ({ segments, params }: ParsedPath): boolean => segments.at(-1)?.picked ?? params.length > 0;

/** How many parents the path picks on its way. */
export const countPickedParents = ({ segments }: ParsedPath): number =>
  segments.slice(0, -1).filter(({ picked }) => picked).length;

/** Adds the words between two slashes, which may mix words and parameters: `{id}:cancel`, `users({id})`. */
function addSegments(segments: PathSegment[], text: string): void {
  const withoutCall = text.replace(/\(.*\)/, (inside) => (inside.includes("{") ? "{}" : ""));
  for (const part of withoutCall.match(/\{[^}]*\}|[^{}.:]+/g) ?? []) {
    const last = segments.at(-1);
    if (part.startsWith("{")) {
      if (last) last.picked = true;
      continue;
    }
    const word = VERSION.test(part) ? "" : kebab(part);
    if (word) segments.push(toSegment(word));
  }
}

export function parsePath(operation: Nameable): ParsedPath {
  const { path } = operation;
  const params = path.match(PARAM)?.map((param) => param.slice(1, -1)) ?? [];
  const parsed: ParsedPath = { segments: [], params, version: "", procedure: false };
  const address = path.replace(/[?#].*/s, "");
  for (const text of pathShape(withoutNamespaces(withoutFormatSuffix(address))).split("/")) {
    if (VERSION.test(text)) parsed.version ||= kebab(text).replace(/^\d/, "v$&");
    else addSegments(parsed.segments, text);
  }

  const query = path.slice(address.length + 1);
  const standIn = findStandInPath(operation, { query, hasWords: parsed.segments.length > 0 });
  if (!standIn) return parsed;
  if ("procedure" in standIn) return { ...parsed, segments: [toSegment(standIn.procedure)], procedure: true };
  return { ...parsed, segments: standIn.words.map((word, at) => toSegment(word, at < standIn.items)) };
}

/** Drops the leading segments that say where the API is mounted (`/rest/api`), and not what it holds. */
export function dropSharedPrefix(paths: ParsedPath[]): void {
  const canDropFirst = ({ segments }: ParsedPath) => segments.length > 1 && !segments[0]?.picked;
  for (const path of paths) {
    while (canDropFirst(path) && /^(apis?|rest)$/.test(path.segments[0]?.word ?? "")) path.segments.shift();
  }
  const byFirstWord = groupBy(paths, ({ segments }) => segments[0]?.word);
  const sharing = [...byFirstWord.values()].find((group) => group.length > paths.length * 0.8);
  if (!sharing?.every(canDropFirst)) return;
  // With few paths under it, the shared word is more likely their subject: `/pets/search`, `/pets/mine`.
  if (sharing.length < 10 && !sharing.some(({ segments }) => segments[1]?.picked)) return;
  for (const { segments } of sharing) segments.shift();
  dropSharedPrefix(paths);
}
