/** A POST is a write unless the document agrees that it only reads, and nothing in it says otherwise. */
import type { Guess } from "../model/effects.ts";
import { bareVerb, endsInPlural } from "./phrases.ts";
import { findChange, type Strength } from "./post-changes.ts";
import { callsModel } from "./post-inference.ts";
import { findObjection } from "./post-objections.ts";
import { describesQuery, isTwinOfGet, returnsItsProduct, saysNothingIsStored } from "./post-shape.ts";
import { collectVotes, hasReadingWord, type Vote } from "./post-votes.ts";
import type { Described, Wording } from "./wording.ts";

/** Gives the logarithm of the odds that a POST only reads. */
export type Scorer = (operation: Described, wording: Wording) => number;

/** What a score must be above. These were chosen by cross-validation, which docs/effects.md reports. */
const SCORE_TO = {
  /** Name a write as a possible read. */
  doubt: 0,
  /** Make a read of a POST that has a word of reading, but too little evidence for the rules. */
  convince: 1.5,
  /** Make one without such a word, or despite a weak sign of a write. */
  outweigh: 2,
};

/** The rules decide first. The score can only make a doubtful read of a POST that they leave open. */
export function guessPost(wording: Wording, operation: Described, scorer?: Scorer): Guess {
  if (returnsItsProduct(wording, operation) || callsModel(wording, operation)) return { effect: "read" };
  const change = findChange(wording, operation);
  if (change === "firm") return { effect: "write" };
  const votes = collectVotes(wording, operation);
  const hasShapeOfRead = [describesQuery, isTwinOfGet, saysNothingIsStored].some((holds) => holds(operation));
  const score = scorer?.(operation, wording) ?? -Infinity;
  const soundsLikeRead = !change && (votes.length > 0 || hasShapeOfRead);
  if (!soundsLikeRead && score <= SCORE_TO.doubt) return { effect: "write" };

  const objection = findObjection(wording, operation, votes) ?? change;
  if (!objection && (hasShapeOfRead || areConvincing(votes, wording))) return { effect: "read" };
  const isScoredRead = score > scoreNeeded(objection, hasReadingWord(wording, operation));
  return isScoredRead ? { effect: "read", maybe: "write" } : { effect: "write", maybe: "read" };
}

function scoreNeeded(objection: Strength | undefined, hasWord: boolean): number {
  if (objection === "firm") return Infinity;
  return objection || !hasWord ? SCORE_TO.outweigh : SCORE_TO.convince;
}

/** One strong vote is enough, and so are two weak ones that are not just copies of one name. */
function areConvincing(votes: Vote[], { path, parent, followsParameter }: Wording): boolean {
  // A POST to `/customers/{id}/instructions` usually adds one, whatever a sentence says.
  if (followsParameter && endsInPlural(path) && votes.every(({ source }) => source === "sentence")) return false;
  if (votes.some(({ isStrong }) => isStrong)) return true;
  if (votes.length < 2) return false;
  const isOnCollection = bareVerb(path)?.effect === "read" && endsInPlural(parent);
  return isOnCollection || votes.some(({ source }) => source !== "name");
}
