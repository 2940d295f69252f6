/** What each test for a sign of a write is given, and the verbs that several of them treat apart. */
import type { Phrase } from "../phrases.ts";
import type { Vote } from "../post-votes.ts";
import type { Described, Wording } from "../wording.ts";
import { wordSet } from "../words.ts";

/** Verbs whose object is a collection, which they do not issue. */
export const LISTING = wordSet("list search count filter describe paginate");

/** Verbs that only ask what would be, whatever they are applied to. */
export const SUPPOSING = wordSet("preview estimate compare diff explain");

/** A POST that has some evidence of being a read. */
export interface Candidate {
  wording: Wording;
  operation: Described;
  votes: Vote[];
  /** Whether any vote is for one of these verbs. */
  says: (...verbs: string[]) => boolean;
  /** Whether its verbs get something that exists, and whether they work something out. Both may hold. */
  fetches: boolean;
  computes: boolean;
  /** Whether its summary and one of its names agree that it reads. */
  isClear: boolean;
}

export const endsIn = ({ words }: Phrase, endings: ReadonlySet<string>) => endings.has(words.at(-1) ?? "");
