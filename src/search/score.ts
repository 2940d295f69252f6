import type { Lookup } from "../model/command.ts";
import { KEY, PLURAL, POSTING_BYTES, POSTINGS_START, WRITES } from "./layout.ts";
import type { Concept } from "./question.ts";

/** What a concept's other senses add to its best one. */
const OTHER_SENSES = 0.2;
/** The gain for a word that follows the same word in the summary as in the question. */
const IN_ORDER = 1.15;
/** What a word keeps when only one of the question and the summary has it in the plural. */
const OTHER_NUMBER = 0.88;
/** The least fit of a command whose summary starts with the question's own verb. */
const SAME_VERB = 0.95;
/** What a command keeps when the question accounts for none of its title; all of the title adds 1. */
const UNEXPLAINED = 0.4;
/** How much it matters that a command answers every word of the question. */
const COVERAGE_POWER = 0.7;
/** Keeps coverage defined for a question whose words are all optional. */
const SMOOTHING = 0.1;

export interface Sense {
  stem: string;
  worth: number;
  /** How much of a title's word it accounts for, so that a synonym does not beat the word that was used. */
  nearness: number;
  /** An earlier concept has it too, and has accounted for its share of a title. */
  repeated: boolean;
  /** How many of its postings are read. */
  depth: number;
}

/** A concept, with the senses that some index has. */
export interface Sought extends Concept {
  found: Sense[];
}

interface Search {
  sought: Sought[];
  verb: string | undefined;
  /** How well each of `ACTIONS` answers the question. */
  fits: number[];
  readOnly: boolean;
}

/** The matching entries, and the score of each. */
export interface Scores {
  ids: number[];
  scores: Float32Array;
}

/** Running totals, by entry id. A search ends before any compiler warms up, so it keeps to typed arrays. */
interface Tally {
  ids: number[];
  /** The worth of the words that matched. */
  matched: Float32Array;
  /** How much of the entry's title they make up, out of 255. */
  explained: Uint16Array;
  /** The weight of the concepts that they answer. */
  covered: Float32Array;
  sameVerb: Uint8Array;
}

/** Scores an entry by its matching words, how much of its title and of the question they are, and its action's fit. */
export function score(index: Lookup, { sought, verb, fits, readOnly }: Search): Scores {
  const kinds = index(KEY.kinds) ?? new Uint8Array();
  const tally: Tally = {
    ids: [],
    matched: new Float32Array(kinds.length),
    explained: new Uint16Array(kinds.length),
    covered: new Float32Array(kinds.length),
    sameVerb: new Uint8Array(kinds.length),
  };
  let asked = SMOOTHING;
  let placesBefore: Uint8Array = new Uint8Array(kinds.length);
  for (const concept of sought) {
    const places = count(tally, index, concept, verb, placesBefore);
    if (concept.optional) continue;
    asked += concept.weight;
    placesBefore = places;
  }

  const { ids, matched, explained, covered, sameVerb } = tally;
  const scores = new Float32Array(ids.length);
  for (let at = 0; at < ids.length; at++) {
    const id = ids[at] ?? 0;
    const kind = kinds[id] ?? 0;
    if (readOnly && kind & WRITES) continue;
    const title = UNEXPLAINED + Math.min(1, (explained[id] ?? 0) / 255);
    const coverage = ((SMOOTHING + (covered[id] ?? 0)) / asked) ** COVERAGE_POWER;
    const fit = Math.max(fits[kind & ~WRITES] ?? 0, sameVerb[id] ? SAME_VERB : 0);
    scores[at] = (matched[id] ?? 0) * title * coverage * fit;
  }
  return { ids, scores };
}

/** Adds one concept's postings to the tally, and returns its place in each entry's summary. */
function count(
  { ids, matched, explained, covered, sameVerb }: Tally,
  index: Lookup,
  { found, weight, optional, plural }: Sought,
  verb: string | undefined,
  placesBefore: Uint8Array,
): Uint8Array {
  const strongest = new Float32Array(matched.length);
  const places = new Uint8Array(matched.length);
  const number = plural ? PLURAL : 0;
  for (const { stem, worth, nearness, repeated, depth } of found) {
    const bytes = index(KEY.postings(stem)) ?? new Uint8Array();
    const end = Math.min(bytes.length, POSTINGS_START + depth * POSTING_BYTES);
    for (let at = POSTINGS_START; at < end; at += POSTING_BYTES) {
      const id = (bytes[at] ?? 0) | ((bytes[at + 1] ?? 0) << 8) | ((bytes[at + 2] ?? 0) << 16);
      const written = bytes[at + 3] ?? 0;
      const place = written & ~PLURAL;
      let value = (worth * (bytes[at + 5] ?? 0)) / 255;
      if (place && (written & PLURAL) !== number) value *= OTHER_NUMBER;
      if (place > 1 && placesBefore[id] === place - 1) value *= IN_ORDER;
      if (place === 1 && stem === verb) sameVerb[id] = 1;

      const total = matched[id] ?? 0;
      const before = strongest[id] ?? 0;
      if (!total && value) ids.push(id);
      if (!before && !optional) covered[id] = (covered[id] ?? 0) + weight;
      if (!repeated) explained[id] = (explained[id] ?? 0) + (bytes[at + 4] ?? 0) * nearness;
      if (value > before) {
        matched[id] = total + value - before * (1 - OTHER_SENSES);
        strongest[id] = value;
        places[id] = place;
      } else matched[id] = total + value * OTHER_SENSES;
    }
  }
  return places;
}
