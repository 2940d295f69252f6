/** Lengthens the resources of operations whose names collide. */
import { groupBy } from "../base/group.ts";
import { kebab, splitWords } from "../base/text.ts";
import { wordSet } from "../english/words.ts";
import type { Draft } from "./draft.ts";
import type { Precedence } from "./precedence.ts";
import { countPickedParents, isItem, pathShape } from "./route.ts";

/** Prepends the nearest parent that the rival lacks, or else the nearest picked one. Returns false if there is none. */
function addParent(draft: Draft, rival: Draft): boolean {
  const ownStems = draft.segments.map(({ stem }) => stem);
  const rivalStems = rival.segments.map(({ stem }) => stem);
  if (ownStems.join() === rivalStems.join()) return false;
  const parent =
    draft.parents.findLast(({ stem }) => !rivalStems.includes(stem)) ?? draft.parents.findLast(({ picked }) => picked);
  if (!parent) return false;
  draft.resource = `${parent.stem}-${draft.resource}`;
  draft.parents = draft.parents.slice(0, draft.parents.indexOf(parent));
  return true;
}

/**
 * Gives different resources to things that have one name under different parents. It does so for all verbs at once, so
 * that `get secrets` and `delete secrets` never mean different secrets.
 */
export function separateParents(drafts: Draft[], precedence: Precedence): void {
  for (const group of groupBy(drafts, ({ module, resource }) => `${module} ${resource}`).values()) {
    if (group.every(({ family }) => family === group[0]?.family)) continue;
    const [best, ...others] = group.sort(precedence);
    const lengthened = others.filter((draft) => best && !draft.resourceIsFromId && addParent(draft, best));
    separateParents(lengthened, precedence);
  }
}

const CONNECTING_WORDS = wordSet("a an and the for of to by in using");

const addressWords = ({ operation: { path, id = "" } }: Draft) => splitWords(`${pathShape(path)} ${id}`);
const summaryWords = ({ operation: { summary = "" } }: Draft) => splitWords(summary).slice(0, 8);
const haveSameShape = (a: Draft, b: Draft) => pathShape(a.operation.path) === pathShape(b.operation.path);

/** Up to three words that only the draft has. */
function distinctWords(draft: Draft, rival: Draft, readWords: (draft: Draft) => string[]): string {
  const common = new Set([...readWords(rival), ...draft.resource.split("-"), ...CONNECTING_WORDS]);
  const distinct = [...new Set(readWords(draft))].filter((word) => !common.has(word) && !/^\d+$/.test(word));
  return distinct.slice(0, 3).join("-");
}

/** The last path parameter of one draft that the other lacks. */
const extraParam = (draft: Draft, other: Draft) => draft.params.findLast((name) => !other.params.includes(name));

/** A word and a parameter's name, such as `by-user-id`. It is empty if there is no parameter. */
const withParam = (word: string, param = "") => kebab(param) && `${word}-${kebab(param)}`;

/** Whether the draft acts on a whole collection where its rival acts on one item or on a narrower collection. */
function isWider(draft: Draft, rival: Draft): boolean {
  if (draft.version !== rival.version || draft.verb === "create" || isItem(draft)) return false;
  const extraParents = countPickedParents(rival) - countPickedParents(draft);
  return extraParents > 0 || draft.segments.length < rival.segments.length || (isItem(rival) && extraParents === 0);
}

type Suffix = (draft: Draft, rival: Draft) => string | false | undefined;

/** The suffixes that may tell a draft from the rival that holds its name, in order of preference. */
const SUFFIXES: Suffix[] = [
  (draft, rival) => isWider(draft, rival) && "all",
  (draft, rival) =>
    draft.operation.method === "put" && rival.operation.method !== "put" && haveSameShape(draft, rival) && "replace",
  ({ version }, rival) => version !== rival.version && (version || "unversioned"),
  (draft, rival) => !haveSameShape(draft, rival) && withParam("by", extraParam(draft, rival)),
  (draft, rival) =>
    draft.operation.method !== rival.operation.method && haveSameShape(draft, rival) && draft.operation.method,
  (draft, rival) => distinctWords(draft, rival, addressWords),
  ({ operation }, rival) => operation.deprecated && !rival.operation.deprecated && "deprecated",
  (draft, rival) => withParam("by", extraParam(draft, rival)),
  (draft, rival) => isItem(draft) && !isItem(rival) && withParam("by", draft.params.at(-1)),
  (draft, rival) => withParam("without", extraParam(rival, draft)),
  (draft, rival) => distinctWords(draft, rival, summaryWords),
];

/** Lengthens a draft's resource by the first new qualifier that tells it from its rival. Returns false if none does. */
export function qualify(draft: Draft, rival: Draft): boolean {
  if (addParent(draft, rival)) return true;
  for (const findSuffix of SUFFIXES) {
    const suffix = findSuffix(draft, rival);
    if (!suffix || `-${draft.resource}-`.includes(`-${suffix}-`)) continue;
    draft.resource += `-${suffix}`;
    return true;
  }
  return false;
}
