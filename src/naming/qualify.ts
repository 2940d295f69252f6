import { kebab, splitWords } from "../base/text.ts";
import type { Draft } from "./draft.ts";
import type { Precedence } from "./precedence.ts";
import { depthOf, groupBy, isItem, shapeOf } from "./route.ts";

/** Puts in front the nearest parent that the rival lacks, or else the nearest picked one. */
function addParent(draft: Draft, rival: Draft): boolean {
  const stemsOf = ({ steps }: Draft) => steps.map(({ stem }) => stem);
  const theirs = stemsOf(rival);
  if (stemsOf(draft).join() === theirs.join()) return false;
  const parent =
    draft.parents.findLast(({ stem }) => !theirs.includes(stem)) ?? draft.parents.findLast(({ picked }) => picked);
  if (!parent) return false;
  draft.resource = `${parent.stem}-${draft.resource}`;
  draft.parents = draft.parents.slice(0, draft.parents.indexOf(parent));
  return true;
}

/**
 * Gives things of one name under different parents different resources, for all verbs at once, so that
 * `get secrets` and `delete secrets` never mean different secrets.
 */
export function separateParents(drafts: Draft[], precedence: Precedence): void {
  if (drafts.length < 2) return;
  for (const group of groupBy(drafts, ({ module, resource }) => `${module} ${resource}`).values()) {
    if (group.every(({ family }) => family === group[0]?.family)) continue;
    const [best, ...others] = group.sort(precedence);
    separateParents(
      others.filter((draft) => best && !draft.django && addParent(draft, best)),
      precedence,
    );
  }
}

const FILLER = new Set(["a", "an", "the", "for", "of", "to", "by", "in", "using"]);

const wordsOf = ({ operation: { path, id = "" } }: Draft) => splitWords(`${shapeOf(path)} ${id}`);

const sameShape = (a: Draft, b: Draft) => shapeOf(a.operation.path) === shapeOf(b.operation.path);

/** The endings that may tell a draft from the rival that holds its name, in order of preference. */
const ENDINGS: ((draft: Draft, rival: Draft) => string | false | undefined)[] = [
  (draft, rival) =>
    draft.version === rival.version &&
    draft.verb !== "create" &&
    !isItem(draft) &&
    (depthOf(draft) < depthOf(rival) ||
      draft.steps.length < rival.steps.length ||
      (isItem(rival) && depthOf(draft) === depthOf(rival))) &&
    "all",
  (draft, rival) =>
    draft.operation.method === "put" && rival.operation.method !== "put" && sameShape(draft, rival) && "replace",
  ({ version }, rival) => version !== rival.version && (version || "unversioned"),
  (draft, rival) => {
    const param = kebab(draft.params.findLast((name) => !rival.params.includes(name)) ?? "");
    return param && !sameShape(draft, rival) && `by-${param}`;
  },
  (draft, rival) =>
    draft.operation.method !== rival.operation.method && sameShape(draft, rival) && draft.operation.method,
  (draft, rival) => {
    const common = new Set([...wordsOf(rival), ...draft.resource.split("-"), ...FILLER]);
    return [...new Set(wordsOf(draft))]
      .filter((word) => !common.has(word) && !/^\d+$/.test(word))
      .slice(0, 3)
      .join("-");
  },
  ({ operation }, rival) => operation.deprecated && !rival.operation.deprecated && "deprecated",
];

/** Five characters that depend on the text alone (FNV-1a). */
function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(36).padStart(5, "0").slice(-5);
}

/** Lengthens a draft's resource by the first qualifier that tells it from its rival and that it does not have yet. */
export function qualify(draft: Draft, rival: Draft): Draft {
  if (addParent(draft, rival)) return draft;
  const isNew = (word: string | false | undefined) => word && !`-${draft.resource}-`.includes(`-${word}-`);
  const ending = ENDINGS.find((ending) => isNew(ending(draft, rival)))?.(draft, rival);
  draft.resource += `-${ending || shortHash(draft.operation.key)}`;
  return draft;
}
