import { singular } from "../english/words.ts";
import type { Draft } from "./draft.ts";
import { groupBy, outlineOf } from "./route.ts";

const sameParams = (list: Draft, detail: Draft) => list.params.every((param, at) => param === detail.params[at]);

/** For each GET that could be a detail, the key of its list: the GET whose path lacks just its last parameter. */
export function listsOf(drafts: Draft[], context: string[], stored: Map<string, string>): Map<string, string> {
  const reads = drafts.filter(({ operation, verb }) => operation.method === "get" && verb === "get");
  const outlines = groupBy(reads, ({ operation }) => outlineOf(operation.path));
  // Both must take the same arguments, and a context parameter is not one.
  const contextOf = ({ params }: Draft) =>
    params.flatMap((param, at) => (context.includes(param) ? [at, param] : [])).join();
  const lists = new Map<string, string>();
  for (const [outline, details] of outlines) {
    for (const detail of outline.endsWith("/{}") ? details : []) {
      const fitting = outlines.get(outline.slice(0, -3))?.filter((list) => contextOf(list) === contextOf(detail));
      const name = stored.get(detail.operation.key);
      const list =
        fitting?.find((list) => name && name === stored.get(list.operation.key)) ??
        fitting?.find((list) => sameParams(list, detail)) ??
        fitting?.[0];
      if (list) lists.set(detail.operation.key, list.operation.key);
    }
  }
  return lists;
}

/** `/user` is no list of `/user/{id}`, and `/files/{owner}` is most often one thing. */
function looksLikeList({ operation, steps }: Draft): boolean {
  const last = steps.at(-1);
  if (last?.picked) return operation.returnsList === true;
  return operation.returnsList !== false || (last !== undefined && singular(last.word) !== last.word);
}

/** The detail that merges into each list, by the list's key. Two that already have names merge only if it is one name. */
export function mergeDetails(
  drafts: Draft[],
  lists: Map<string, string>,
  given: Map<string, string>,
): Map<string, string> {
  const details = new Map<string, string>();
  const byKey = new Map(drafts.map((draft) => [draft.operation.key, draft]));
  const used = new Set<Draft>();
  const merge = (wanted: (list: Draft, detail: Draft) => boolean) => {
    for (const detail of drafts) {
      const list = byKey.get(lists.get(detail.operation.key) ?? "");
      if (!list || used.has(list) || used.has(detail) || !wanted(list, detail)) continue;
      used.add(list).add(detail);
      details.set(list.operation.key, detail.operation.key);
    }
  };
  const nameOf = ({ operation }: Draft) => given.get(operation.key);
  const fixed = (draft: Draft) => draft.operation.fixedName !== undefined && nameOf(draft) !== undefined;
  merge((list, detail) => nameOf(list) !== undefined && nameOf(list) === nameOf(detail));
  merge(
    (list, detail) =>
      !(nameOf(list) && nameOf(detail)) &&
      !fixed(list) &&
      !fixed(detail) &&
      list.module === detail.module &&
      sameParams(list, detail) &&
      looksLikeList(list),
  );
  return details;
}
