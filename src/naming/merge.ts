/** Pairs a list GET with the GET of one of its items, so that the two become one command. */
import { groupBy } from "../base/group.ts";
import type { Draft } from "./draft.ts";
import { bareShape } from "./route.ts";

const haveSameParams = (list: Draft, detail: Draft) => list.params.every((param, at) => param === detail.params[at]);

/** For each GET that could be a detail, the key of its list: the GET whose path lacks only its last parameter. */
export function findLists(drafts: Draft[], context: string[], stored: Map<string, string>): Map<string, string> {
  const reads = drafts.filter(({ operation, verb }) => operation.method === "get" && verb === "get");
  const byShape = groupBy(reads, ({ operation }) => bareShape(operation.path));
  // Both must take the same arguments, and a context parameter is not an argument.
  const contextParams = ({ params }: Draft) =>
    params.flatMap((param, at) => (context.includes(param) ? [at, param] : [])).join();
  const lists = new Map<string, string>();
  for (const [shape, details] of byShape) {
    if (!shape.endsWith("/{}")) continue;
    const candidates = byShape.get(shape.slice(0, -"/{}".length)) ?? [];
    for (const detail of details) {
      const fitting = candidates.filter((list) => contextParams(list) === contextParams(detail));
      const name = stored.get(detail.operation.key);
      const list =
        fitting.find((list) => name && name === stored.get(list.operation.key)) ??
        fitting.find((list) => haveSameParams(list, detail)) ??
        fitting[0];
      if (list) lists.set(detail.operation.key, list.operation.key);
    }
  }
  return lists;
}

/** `/user` is not the list of `/user/{id}`, and `/files/{owner}` is most often one item. */
function looksLikeList({ operation, segments }: Draft): boolean {
  const last = segments.at(-1);
  if (last?.picked) return operation.returnsList === true;
  return operation.returnsList !== false || (last !== undefined && last.stem !== last.word);
}

/** The detail that merges into each list, by the list's key. Two that already have names merge only if these are equal. */
export function mergeDetails(
  drafts: Draft[],
  lists: Map<string, string>,
  given: Map<string, string>,
): Map<string, string> {
  const details = new Map<string, string>();
  const byKey = new Map(drafts.map((draft) => [draft.operation.key, draft]));
  const merged = new Set<Draft>();
  const mergeWhere = (isWanted: (list: Draft, detail: Draft) => boolean) => {
    for (const detail of drafts) {
      const list = byKey.get(lists.get(detail.operation.key) ?? "");
      if (!list || merged.has(list) || merged.has(detail) || !isWanted(list, detail)) continue;
      merged.add(list).add(detail);
      details.set(list.operation.key, detail.operation.key);
    }
  };
  const givenName = ({ operation }: Draft) => given.get(operation.key);
  const hasFixedName = (draft: Draft) => draft.operation.fixedName !== undefined && givenName(draft) !== undefined;
  mergeWhere((list, detail) => givenName(list) !== undefined && givenName(list) === givenName(detail));
  mergeWhere(
    (list, detail) =>
      !(givenName(list) && givenName(detail)) &&
      !hasFixedName(list) &&
      !hasFixedName(detail) &&
      list.module === detail.module &&
      haveSameParams(list, detail) &&
      looksLikeList(list),
  );
  return details;
}
