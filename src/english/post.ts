/** A POST is a write unless the document agrees that it only reads, and nothing in it says otherwise. */
import type { Guess } from "../model/effects.ts";
import { bareVerb, endsInPlural } from "./phrases.ts";
import { statesChange } from "./post-changes.ts";
import { callsModel } from "./post-inference.ts";
import { hasHiddenEffect } from "./post-objections.ts";
import { describesQuery, isTwinOfGet, returnsItsProduct, saysNothingIsStored } from "./post-shape.ts";
import { collectVotes, type Vote } from "./post-votes.ts";
import type { Described, Wording } from "./wording.ts";

export function guessPost(wording: Wording, operation: Described): Guess {
  if (returnsItsProduct(wording, operation) || callsModel(wording, operation)) return { effect: "read" };
  if (statesChange(wording, operation)) return { effect: "write" };
  const votes = collectVotes(wording, operation);
  const hasShapeOfRead = describesQuery(operation) || isTwinOfGet(operation) || saysNothingIsStored(operation);
  if (!votes.length && !hasShapeOfRead) return { effect: "write" };
  const isRead = (hasShapeOfRead || areConvincing(votes, wording)) && !hasHiddenEffect(wording, operation, votes);
  return isRead ? { effect: "read" } : { effect: "write", maybe: "read" };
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
