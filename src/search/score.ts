/** Scores the entries of one index against a question. */
import type { Lookup } from "../model/command.ts";
import { INDEX_KEYS, KIND_BITS, PLURAL_BIT, POSTING_LAYOUT } from "./layout.ts";
import type { Concept } from "./question.ts";

/** What a concept's other senses add to its best one. */
const OTHER_SENSES = 0.2;
/** The gain for a word that follows the same word in the summary as in the question. */
const IN_ORDER = 1.15;
/** What a word keeps when only one of the question and the summary has it in the plural. */
const OTHER_NUMBER = 0.82;
/** The least fit of a command whose summary starts with the question's own verb. */
const SAME_VERB = 0.95;
/** What a command keeps when the question accounts for none of its title. All of the title adds 1. */
const UNEXPLAINED = 0.4;
/** How much it matters that a command answers every word of the question. */
const COVERAGE_POWER = 0.7;
/** Keeps coverage defined for a question whose words are all optional. */
const SMOOTHING = 0.1;
/** What the read of one item keeps when the question asks for a list. */
const ONE_ITEM_FOR_LIST = 0.6;
/** Enough to lead among hits that are about equally good, and too little to pass a clearly better one. */
const FEATURED_GAIN = 1.25;

export interface Sense {
  stem: string;
  worth: number;
  /** How much of a title's word it accounts for, so that a synonym does not beat the word that was used. */
  nearness: number;
  /** An earlier concept has this stem too, and has already accounted for its share of a title. */
  repeated: boolean;
  /** How many of its postings are read. */
  maxPostings: number;
}

/** A concept, with those of its senses that some index has. */
export interface WeighedConcept extends Concept {
  found: Sense[];
}

export interface WeighedQuestion {
  concepts: WeighedConcept[];
  /** The stem of the leading word, unless it is a plain verb. */
  verb: string | undefined;
  /** How well each of `ACTIONS` answers the question. */
  fits: number[];
  wantsList: boolean;
}

/** The ids of the matching entries, and the score of each. */
export interface Scores {
  ids: number[];
  scores: Float32Array;
}

/**
 * Running totals, by entry id. A search ends before any compiler has warmed up, and an object for each entry made it
 * take up to half as long again, so these are typed arrays.
 */
interface Tally {
  ids: number[];
  /** The worth of the words that matched. */
  matched: Float32Array;
  /** How much of the entry's title those words make up, out of 255. */
  explained: Uint16Array;
  /** The weight of the concepts that they answer. */
  covered: Float32Array;
  hasSameVerb: Uint8Array;
}

/** What one concept has matched so far, by entry id. */
interface ConceptMatches {
  concept: WeighedConcept;
  /** The value of its best sense. */
  best: Float32Array;
  /** That sense's place in the summary. */
  places: Uint8Array;
  /** The places of the nearest earlier concept that is not optional. */
  previousPlaces: Uint8Array;
}

/**
 * Scores each entry that matches. A score is the product of the worth of the matching words, how much of the entry's
 * title they are, how much of the question they are, and the fit of the entry's action.
 */
export function scoreEntries(index: Lookup, question: WeighedQuestion, readOnly: boolean): Scores {
  const { concepts, verb, fits, wantsList } = question;
  const kinds = index(INDEX_KEYS.kinds) ?? new Uint8Array();
  const { ids, matched, explained, covered, hasSameVerb } = tallyConcepts(index, concepts, verb, kinds.length);
  const asked = concepts.reduce((sum, { optional, weight }) => (optional ? sum : sum + weight), SMOOTHING);
  const { action, featured, readsOneItem, writes } = KIND_BITS;
  const oneItemFit = wantsList ? ONE_ITEM_FOR_LIST : 1;
  const scores = new Float32Array(ids.length);
  ids.forEach((id, at) => {
    const kind = kinds[id] ?? 0;
    if (readOnly && kind & writes) return;
    const title = UNEXPLAINED + Math.min(1, (explained[id] ?? 0) / 255);
    const coverage = ((SMOOTHING + (covered[id] ?? 0)) / asked) ** COVERAGE_POWER;
    const fit = Math.max(fits[kind & action] ?? 0, hasSameVerb[id] ? SAME_VERB : 0);
    const standing = (kind & featured ? FEATURED_GAIN : 1) * (kind & readsOneItem ? oneItemFit : 1);
    scores[at] = (matched[id] as number) * title * coverage * fit * standing;
  });
  return { ids, scores };
}

function tallyConcepts(index: Lookup, concepts: WeighedConcept[], verb: string | undefined, size: number): Tally {
  const tally: Tally = {
    ids: [],
    matched: new Float32Array(size),
    explained: new Uint16Array(size),
    covered: new Float32Array(size),
    hasSameVerb: new Uint8Array(size),
  };
  let previousPlaces = new Uint8Array(size);
  for (const concept of concepts) {
    const matches = { concept, best: new Float32Array(size), places: new Uint8Array(size), previousPlaces };
    for (const sense of concept.found) {
      const postings = index(INDEX_KEYS.postings(sense.stem));
      if (postings) addSense(tally, matches, sense, postings, sense.stem === verb);
    }
    if (!concept.optional) previousPlaces = matches.places;
  }
  return tally;
}

/** How well a word's place in a summary agrees with the question: in number, and in the word that it follows. */
function scorePlace(storedPlace: number, previousPlace: number | undefined, { plural = false }: Concept): number {
  const place = storedPlace & ~PLURAL_BIT;
  const number = (storedPlace !== place) === plural ? 1 : OTHER_NUMBER;
  return place > 1 && previousPlace === place - 1 ? number * IN_ORDER : number;
}

/** Adds the postings of one sense of a concept to the tally. */
function addSense(tally: Tally, matches: ConceptMatches, sense: Sense, bytes: Uint8Array, isVerb: boolean): void {
  const { ids, matched, explained, covered, hasSameVerb } = tally;
  const { concept, best, places, previousPlaces } = matches;
  const { start, size, place: placeAt, share: shareAt, strength: strengthAt } = POSTING_LAYOUT;
  const postings = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const end = Math.min(bytes.length, start + sense.maxPostings * size);
  const coverage = concept.optional ? 0 : concept.weight;
  const nearness = sense.repeated ? 0 : sense.nearness;
  for (let at = start; at < end; at += size) {
    const id = postings.getUint32(at, true) & 0xffffff;
    const storedPlace = postings.getUint8(at + placeAt);
    const place = storedPlace & ~PLURAL_BIT;
    let value = (sense.worth * postings.getUint8(at + strengthAt)) / 255;
    if (place) value *= scorePlace(storedPlace, previousPlaces[id], concept);
    if (isVerb && place === 1) hasSameVerb[id] = 1;

    const total = matched[id] as number;
    const before = best[id] as number;
    if (!total) ids.push(id);
    if (!before) covered[id] = (covered[id] as number) + coverage;
    explained[id] = (explained[id] as number) + postings.getUint8(at + shareAt) * nearness;
    // A concept's best sense counts in full, and each other one in part.
    matched[id] = total + value * OTHER_SENSES + Math.max(0, value - before) * (1 - OTHER_SENSES);
    if (value <= before) continue;
    best[id] = value;
    places[id] = place;
  }
}
