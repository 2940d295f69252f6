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
}

/** The running totals of one entry. */
interface Tally {
  id: number;
  /** The worth of the words that matched. */
  matched: number;
  /** How much of the entry's title those words make up. */
  explained: number;
  /** The weight of the concepts that they answer. */
  covered: number;
  hasSameVerb: boolean;
  /** The last concept that matched, the value of its best sense, and that sense's place in the summary. */
  concept?: WeighedConcept;
  best: number;
  place: number;
  /** The last concept before that one that matched and is not optional, and its place in the summary. */
  previous?: WeighedConcept;
  previousPlace: number;
}

/** One concept, and its position in the question. */
interface Pass {
  concept: WeighedConcept;
  /** The nearest earlier concept that is not optional. */
  previous: WeighedConcept | undefined;
  verb: string | undefined;
}

/**
 * Scores each entry that matches. A score is the product of the worth of the matching words, how much of the entry's
 * title they are, how much of the question they are, and the fit of the entry's action.
 */
export function scoreEntries(index: Lookup, question: WeighedQuestion, readOnly: boolean) {
  const { concepts, verb, fits } = question;
  const tallies = new Map<number, Tally>();
  let asked = SMOOTHING;
  let previous: WeighedConcept | undefined;
  for (const concept of concepts) {
    for (const sense of concept.found) addSense(tallies, index, sense, { concept, previous, verb });
    if (concept.optional) continue;
    asked += concept.weight;
    previous = concept;
  }

  const kinds = index(INDEX_KEYS.kinds) ?? new Uint8Array();
  const scores: { id: number; score: number }[] = [];
  tallies.forEach(({ id, matched, explained, covered, hasSameVerb }) => {
    const kind = kinds[id] ?? 0;
    if (readOnly && kind & KIND_BITS.writes) return;
    const title = UNEXPLAINED + Math.min(1, explained);
    const coverage = ((SMOOTHING + covered) / asked) ** COVERAGE_POWER;
    const fit = Math.max(fits[kind & KIND_BITS.action] ?? 0, hasSameVerb ? SAME_VERB : 0);
    const gain = kind & KIND_BITS.featured ? FEATURED_GAIN : 1;
    scores.push({ id, score: matched * title * coverage * fit * gain });
  });
  return scores;
}

/** An entry's tally, ready for the senses of a concept. */
function openTally(tallies: Map<number, Tally>, id: number, concept: WeighedConcept): Tally {
  let tally = tallies.get(id);
  if (!tally) {
    tally = { id, matched: 0, explained: 0, covered: 0, hasSameVerb: false, best: 0, place: 0, previousPlace: 0 };
    tallies.set(id, tally);
  }
  if (tally.concept === concept) return tally;
  if (!tally.concept?.optional) {
    tally.previous = tally.concept;
    tally.previousPlace = tally.place;
  }
  if (!concept.optional) tally.covered += concept.weight;
  tally.concept = concept;
  tally.best = 0;
  tally.place = 0;
  return tally;
}

/** Adds the postings of one sense of a concept to the tallies. */
function addSense(tallies: Map<number, Tally>, index: Lookup, sense: Sense, pass: Pass): void {
  const bytes = index(INDEX_KEYS.postings(sense.stem)) ?? new Uint8Array();
  const { start, size, place, share, strength } = POSTING_LAYOUT;
  const end = Math.min(bytes.length, start + sense.maxPostings * size);
  const sharePerUnit = sense.repeated ? 0 : sense.nearness / 255;
  for (let at = start; at < end; at += size) {
    const id = (bytes[at] ?? 0) | ((bytes[at + 1] ?? 0) << 8) | ((bytes[at + 2] ?? 0) << 16);
    const tally = openTally(tallies, id, pass.concept);
    tally.explained += (bytes[at + share] ?? 0) * sharePerUnit;
    addMatch(tally, (sense.worth * (bytes[at + strength] ?? 0)) / 255, bytes[at + place] ?? 0, sense, pass);
  }
}

function addMatch(tally: Tally, worth: number, storedPlace: number, { stem }: Sense, pass: Pass): void {
  const place = storedPlace & ~PLURAL_BIT;
  let value = worth;
  if (place && Boolean(storedPlace & PLURAL_BIT) !== Boolean(pass.concept.plural)) value *= OTHER_NUMBER;
  if (place > 1 && tally.previous === pass.previous && tally.previousPlace === place - 1) value *= IN_ORDER;
  if (place === 1 && stem === pass.verb) tally.hasSameVerb = true;
  // The best sense counts in full, and each other one in part.
  tally.matched += value * OTHER_SENSES + Math.max(0, value - tally.best) * (1 - OTHER_SENSES);
  if (value <= tally.best) return;
  tally.best = value;
  tally.place = place;
}
