/** A POST is a write unless the document agrees that it only reads, and nothing in it says otherwise. */
import type { Guess } from "../model/effects.ts";
import { findChange } from "./post-changes.ts";
import { type Evidence, gatherEvidence, showsRead, strongestSign } from "./post-evidence.ts";
import { callsModel } from "./post-inference.ts";
import { returnsItsProduct } from "./post-shape.ts";
import type { Described, Wording } from "./wording.ts";

/** Gives the logarithm of the odds that a POST only reads. */
export type Scorer = (operation: Described, wording: Wording, evidence: Evidence) => number;

/** What a score must be above. These were chosen by cross-validation, which docs/effects.md reports. */
const SCORE_TO = {
  /** Keep a read that the rules show, or name a write as a possible read. */
  favour: 0,
  /** Make a read of a POST that the rules leave open. A read of theirs that is not above this is doubtful. */
  convince: 2,
};

/** Without a scorer, the rules decide alone. */
export function guessPost(wording: Wording, operation: Described, scorer?: Scorer): Guess {
  if (returnsItsProduct(wording, operation) || callsModel(wording, operation)) return { effect: "read" };
  const change = findChange(wording, operation);
  if (change === "firm") return { effect: "write" };
  const evidence = gatherEvidence(wording, operation, change);
  return weigh(evidence, wording, scorer?.(operation, wording, evidence));
}

function weigh(evidence: Evidence, wording: Wording, given?: number): Guess {
  const against = strongestSign(evidence);
  const isShown = !against && showsRead(evidence, wording);
  const score = given ?? (isShown ? Infinity : -Infinity);
  const isFavoured = score > SCORE_TO.favour;
  const isConvincing = score > SCORE_TO.convince && against !== "firm";
  if (isShown && isConvincing) return { effect: "read" };
  if (isConvincing || (isShown && isFavoured)) return { effect: "read", maybe: "write" };
  const soundsLikeRead = !evidence.change && (evidence.votes.length > 0 || evidence.hasShapeOfRead);
  return soundsLikeRead || isFavoured ? { effect: "write", maybe: "read" } : { effect: "write" };
}
