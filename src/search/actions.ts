/** Which action a question asks for, and how well each kind of command answers it. */
import { ACTIONS, type Action, verbs } from "../english/verbs.ts";
import { wordSet } from "../english/words.ts";
import { FILLER_WORDS } from "./terms.ts";

/** The verbs that name an action and nothing more. */
export const plainVerbs = (): string[] => [...verbs().values()].filter(({ plain }) => plain).map(({ word }) => word);

export function plainAction(word: string): Action | undefined {
  // Summaries open with "Returns", but returning a book is not a read.
  if (word === "returns") return "read";
  const verb = verbs().get(word);
  return verb?.plain ? verb.action : undefined;
}

export const isKnownVerb = (word: string): boolean => verbs().has(word) || plainAction(word) !== undefined;

const QUESTION_WORDS = wordSet(
  "what which who whose when where why how is are was were do does did has have can am whether",
);
const BEFORE_OBJECT = wordSet("a an the my our this that someone all me up out off on back down over in");

/** True for a question that asks for the opposite of a verb: "stop following", "no longer", "unmap". */
export function asksForOpposite(words: string[]): boolean {
  const [first = ""] = words;
  const undoes = /^un(?!d|i[^n]|rea|us|pa|res)/.test(first) && !isKnownVerb(first);
  return undoes || /^(stop|quit) \w+ing\b|\b(no longer|anymore)\b/.test(words.join(" "));
}

/** The action that a question asks for, if it shows one. */
export function findIntent(words: string[]): Action | undefined {
  const [first = "", second = ""] = words;
  if (QUESTION_WORDS.has(first)) return "read";
  if (asksForOpposite(words)) return "delete";
  const leading = verbs().get(`${first}-${second}`)?.action ?? plainAction(first) ?? verbs().get(first)?.action;
  if (leading) return leading;
  // An unknown word with an object is a verb too: "star a repository".
  if (BEFORE_OBJECT.has(second) && !FILLER_WORDS.has(first) && !first.endsWith("s")) return "act";
  return words.map(plainAction).find(Boolean);
}

/** How well each action answers each intent. */
const ACTION_FIT: Record<Action | "unknown", Record<Action, number>> = {
  read: { read: 1, create: 0.42, update: 0.42, delete: 0.42, act: 0.42 },
  create: { read: 0.35, create: 1, update: 0.63, delete: 0.45, act: 0.82 },
  update: { read: 0.35, create: 0.63, update: 1, delete: 0.45, act: 0.82 },
  delete: { read: 0.35, create: 0.5, update: 0.55, delete: 1, act: 0.82 },
  act: { read: 0.35, create: 0.82, update: 0.82, delete: 0.55, act: 1 },
  unknown: { read: 1, create: 0.85, update: 0.85, delete: 0.75, act: 0.85 },
};

/** The fit of each action, in the order of `ACTIONS`. */
export const listFits = (intent: Action | undefined): number[] =>
  ACTIONS.map((action) => ACTION_FIT[intent ?? "unknown"][action]);
