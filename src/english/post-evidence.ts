/** Gathers what the rules find in a POST, for and against a read. The guess and the score both start from it. */
import { bareVerb, endsInPlural } from "./phrases.ts";
import { findChange, type Strength } from "./post-changes.ts";
import { findObjections, type Objection } from "./post-objections.ts";
import { describesQuery, isTwinOfGet, saysNothingIsStored } from "./post-shape.ts";
import { collectVotes, type Vote } from "./post-votes.ts";
import type { Described, Wording } from "./wording.ts";

export interface Evidence {
  votes: Vote[];
  /** Its inputs, the GET of its path or a promise in its prose show a read, whatever its verbs. */
  hasShapeOfRead: boolean;
  change?: Strength;
  objections: Objection[];
}

export function gatherEvidence(
  wording: Wording,
  operation: Described,
  change = findChange(wording, operation),
): Evidence {
  const votes = collectVotes(wording, operation);
  const hasShapeOfRead = [describesQuery, isTwinOfGet, saysNothingIsStored].some((holds) => holds(operation));
  return { votes, hasShapeOfRead, change, objections: findObjections(wording, operation, votes) };
}

/** The strongest sign of a write, if there is any. */
export function strongestSign({ change, objections }: Evidence): Strength | undefined {
  const found = [change, ...objections.map(({ strength }) => strength)];
  return (["firm", "weak"] as const).find((strength) => found.includes(strength));
}

/** One strong vote is enough, and so are two weak ones that are not just copies of one name. */
export function showsRead({ votes, hasShapeOfRead }: Evidence, { path, parent, followsParameter }: Wording): boolean {
  if (hasShapeOfRead) return true;
  // A POST to `/customers/{id}/instructions` usually adds one, whatever a sentence says.
  if (followsParameter && endsInPlural(path) && votes.every(({ source }) => source === "sentence")) return false;
  if (votes.some(({ isStrong }) => isStrong)) return true;
  if (votes.length < 2) return false;
  const isOnCollection = bareVerb(path)?.effect === "read" && endsInPlural(parent);
  return isOnCollection || votes.some(({ source }) => source !== "name");
}
