/** Tells the items that a list has already shown. Lists shift while they are read, and some cursors are inclusive. */
import { isDeepStrictEqual } from "node:util";
import { isNumber, isObject, type JsonObject, own, stringifyJson, valueAt } from "../base/json.ts";
import { findIdPath, isScalarId } from "./item-id.ts";
import type { Part } from "./list.ts";

/** Ids are remembered for at least this many items, and at most twice as many, so that memory stays level. */
const REMEMBERED = 50_000;

/** Items with one id are different items if one of these differs. */
const QUALIFIERS = [
  "type",
  "kind",
  "object",
  "_index",
  "__typename",
  "resourceType",
  "mediaType",
  "media_type",
  "version",
  "revision",
  "locale",
  "language",
];
/** These usually name an item, but not always. */
const WEAK_ID = /^(name|key|slug|url|href|self|number|email)$|(_id|Id|ID|Arn)$/;

export interface Sifted {
  /** For each item, whether it has come before. */
  isRepeat: boolean[];
  /** The repeats that were judged by less than equal ids and equal content, and the likely ones that were kept. */
  doubtful: number;
}

/** Sifts the pages of one part, in order. `hasOthers` says that the page has more parts. */
export function createSifter(): (part: Part, hasOthers: boolean) => Sifted {
  let ids = new Set<unknown>();
  let olderIds = new Set<unknown>();
  let first: Part | undefined;
  let previous: Part | undefined;
  let idPath: string[] | undefined;
  let trustsIds = true;

  function idsOf({ items, keys }: Part): unknown[] | undefined {
    idPath ??= findIdPath(items[0]);
    const path = idPath;
    const found = keys ?? (path && trustsIds ? items.map((item) => identify(item, path)) : undefined);
    // An id that one page holds twice belongs to something else, such as the subject of an event.
    if (found && !keys && (found.includes(undefined) || new Set(found).size < found.length)) trustsIds = false;
    return trustsIds || keys ? found : undefined;
  }

  function siftByIds(part: Part, own: unknown[]): Sifted | undefined {
    const isRepeat = own.map((id) => ids.has(id) || olderIds.has(id));
    const { changed, unseen } = compareRepeats(part, own, isRepeat);
    // When most of a page has known ids and other content, the ids are those of sensors or shards, and not of items.
    if (!part.keys && changed > 1 && changed * 2 > own.length) {
      trustsIds = false;
      return undefined;
    }
    if (ids.size >= REMEMBERED) {
      olderIds = ids;
      ids = new Set();
    }
    for (const id of own) ids.add(id);
    return { isRepeat, doubtful: changed + (isRepeat.includes(false) && !part.isRelated ? unseen : 0) };
  }

  /** Only the first and the previous page are kept whole, so only repeats from those can be compared. */
  function compareRepeats(part: Part, own: unknown[], isRepeat: boolean[]) {
    if (!isRepeat.includes(true)) return { changed: 0, unseen: 0 };
    const earlier = new Map([first, previous].flatMap((page) => (page ? itemsById(page) : [])));
    const repeats = own.map((id, index) => ({ id, item: part.items[index] })).filter((_, index) => isRepeat[index]);
    return {
      changed: repeats.filter(({ id, item }) => earlier.has(id) && !isEqual(earlier.get(id), item)).length,
      unseen: repeats.filter(({ id }) => !earlier.has(id)).length,
    };
  }

  const itemsById = (page: Part) => (idsOf(page) ?? []).map((id, index) => [id, page.items[index]] as const);

  return (part, hasOthers) => {
    if (!part.items.length) return { isRepeat: [], doubtful: 0 };
    const own = idsOf(part);
    const sifted = (own && siftByIds(part, own)) ?? siftByOverlap(part, previous, hasOthers);
    if (!own && first && !sifted.isRepeat[0] && holdsStartOf(first, part)) sifted.doubtful ||= 1;
    first ??= part;
    previous = part;
    return sifted;
  };
}

function identify(item: unknown, path: string[]): unknown {
  const id = valueAt(item, path);
  if (!isScalarId(id)) return undefined;
  let identity = typeof id === "object" ? `${id}` : id;
  for (const name of QUALIFIERS) {
    const qualifier = (item as JsonObject)[name];
    if (isScalarId(qualifier)) identity = `${identity} ${qualifier}`;
  }
  return identity;
}

const isEqual = (a: unknown, b: unknown) => stringifyJson(a) === stringifyJson(b);

/**
 * Equal items with no id may be two readings of one value, so they are kept, unless they have something like a name and
 * stand where a shifted list would repeat them: at the end of one page and the start of the next.
 */
function siftByOverlap({ items, isRelated }: Part, previous: Part | undefined, hasOthers: boolean): Sifted {
  const length = previous ? overlapLength(previous.items, items) : 0;
  const overlap = items.slice(0, length);
  const isNamed = (item: unknown) =>
    isObject(item) && Object.keys(item).some((key) => WEAK_ID.test(key) && isScalarId(own(item, key)));
  const isTelling = length > 0 && !hasEqualItems(items) && !hasEqualItems(previous?.items ?? []);
  // Beside other lists, one that is the same on every page is a legend, such as the names of columns.
  const drops = (hasOthers && length === items.length) || (isTelling && overlap.every(isNamed));
  return {
    isRepeat: items.map((_, index) => drops && index < length),
    doubtful: isTelling && !drops && !isRelated && !overlap.every(isNumber) ? length : 0,
  };
}

/** Whether a later page has the list's first two records, as when the first page was really the list's end. */
function holdsStartOf({ items: start, isRelated }: Part, { items }: Part): boolean {
  const at = isObject(start[1]) && !isRelated ? items.findIndex((item) => isDeepStrictEqual(item, start[0])) : -1;
  return at > 0 && isDeepStrictEqual(items[at + 1], start[1]) && !hasEqualItems(start);
}

/** The number of items that end one page and start the next. */
function overlapLength(earlier: unknown[], later: unknown[]): number {
  const last = stringifyJson(earlier.at(-1));
  const end = later.findIndex((item) => stringifyJson(item) === last);
  const tail = earlier.slice(-(end + 1));
  const matches = end >= 0 && tail.length === end + 1 && tail.every((item, index) => isEqual(item, later[index]));
  return matches ? end + 1 : 0;
}

export const hasEqualItems = (items: unknown[]): boolean =>
  new Set(items.map((item) => stringifyJson(item))).size < items.length;

/** True for the same item, even if it has changed in the meantime. */
function isSameItem(a: unknown, b: unknown): boolean {
  const path = findIdPath(a);
  return path ? identify(a, path) === identify(b, path) : isEqual(a, b);
}

export const isSamePage = (a: unknown[], b: unknown[]): boolean =>
  a.length > 0 && a.length === b.length && a.every((item, index) => isSameItem(item, b[index]));

/** How many of `items` are also in `others`. */
export function countShared(items: unknown[], others: unknown[]): number {
  const path = findIdPath(items[0]);
  const keyOf = (item: unknown) => (path && identify(item, path)) ?? stringifyJson(item);
  const known = new Set(others.map(keyOf));
  return items.filter((item) => known.has(keyOf(item))).length;
}
