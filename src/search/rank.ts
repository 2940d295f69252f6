import type { Lookup } from "../model/command.ts";
import { fitsOf } from "./actions.ts";
import { frequencyOf, KEY, NAMES_PER_BLOCK, POSTING_BYTES, POSTINGS_START, textOf, WRITES } from "./layout.ts";
import { type Concept, readQuestion } from "./question.ts";

/** A sense counts as at most this much rarer than the word that was used. */
const MOST_RARITY_GAIN = 1.2;
/** What a concept's other senses add to its best one. */
const OTHER_SENSES = 0.2;
/** The gain for a word that follows the same word in the summary as in the question. */
const IN_ORDER = 1.15;
/** What a command keeps when the question accounts for none of its title; all of the title adds 1. */
const UNEXPLAINED = 0.5;
/** How hard a command is marked down for the part of the question that it lacks. */
const COVERAGE_POWER = 0.4;

/** A concept, with the senses that some index has. */
interface Sought extends Concept {
  found: { stem: string; worth: number; repeated: boolean }[];
}

interface Hit {
  name: string;
  score: number;
}

/** The commands that best answer a question, the best first. The indexes are scored as if they were one. */
export function rank(indexes: Lookup[], query: string, options: { limit: number; readOnly: boolean }): Hit[] {
  const lookups = indexes.map(remembering);
  const size = sum(lookups.map((index) => index(KEY.kinds)?.length ?? 0));
  const frequency = (stem: string) => sum(lookups.map((index) => frequencyOf(index(KEY.postings(stem)))));
  const { intent, concepts } = readQuestion(query, {
    has: (stem) => frequency(stem) > 0,
    vocabulary: () => lookups.map((index) => textOf(index(KEY.vocabulary))).join(""),
  });
  const sought = weigh(concepts, (stem) => Math.log(1 + size / frequency(stem)));
  // "the" or "what" alone may be a path's word; beside words that nothing has, they are no match.
  if (sought.every(({ optional }) => optional) && concepts.some(({ optional }) => !optional)) return [];

  const fits = fitsOf(intent);
  const fitOf = (kind: number) => (options.readOnly && kind & WRITES ? 0 : (fits[kind & ~WRITES] ?? 0));
  return lookups
    .flatMap((index) => best(index, score(index, sought, fitOf), options.limit))
    .sort((a, b) => b.score - a.score)
    .slice(0, options.limit)
    .map(({ name, score }) => ({ name, score: Math.round(score * 100) / 100 }));
}

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

function remembering(index: Lookup): Lookup {
  const values = new Map<string, Uint8Array | undefined>();
  return (key) => (values.has(key) ? values : values.set(key, index(key))).get(key);
}

/** Gives each sense its worth, and drops what no index has. An absent stem is infinitely rare. */
function weigh(concepts: Concept[], rarityOf: (stem: string) => number): Sought[] {
  const typed = new Set(concepts.map(({ stem }) => stem));
  const taken = new Set<string>();
  const weighed = concepts.map((concept) => {
    const most = rarityOf(concept.stem) * MOST_RARITY_GAIN;
    const found: Sought["found"] = [];
    for (const [stem, nearness] of concept.senses) {
      const rarity = rarityOf(stem);
      const repeated = taken.has(stem);
      // One word of a command must not answer for two words of the question.
      const spokenFor = nearness < 1 && stem !== concept.stem && (repeated || typed.has(stem));
      if (spokenFor || !Number.isFinite(rarity)) continue;
      taken.add(stem);
      found.push({ stem, worth: concept.weight * nearness * Math.min(rarity, most), repeated });
    }
    return { ...concept, found };
  });
  return weighed.filter(({ found }) => found.length);
}

/** The score of each matching entry. This runs before any compiler warms up, so it keeps to typed arrays. */
function score(index: Lookup, sought: Sought[], fitOf: (kind: number) => number): Map<number, number> {
  const kinds = index(KEY.kinds) ?? new Uint8Array();
  const matched = new Float32Array(kinds.length);
  const explained = new Uint16Array(kinds.length);
  const covered = new Float32Array(kinds.length);
  const ids: number[] = [];
  let placesBefore = new Uint8Array(kinds.length);
  let asked = 0.1;

  for (const { found, weight, optional } of sought) {
    const strongest = new Float32Array(kinds.length);
    const places = new Uint8Array(kinds.length);
    const need = optional ? 0 : weight;
    for (const { stem, worth, repeated } of found) {
      const bytes = index(KEY.postings(stem)) ?? [];
      for (let at = POSTINGS_START; at < bytes.length; at += POSTING_BYTES) {
        const id = (bytes[at] ?? 0) | ((bytes[at + 1] ?? 0) << 8) | ((bytes[at + 2] ?? 0) << 16);
        const place = bytes[at + 5] ?? 0;
        const inOrder = place > 1 && placesBefore[id] === place - 1;
        const value = (worth * (bytes[at + 3] ?? 0) * (inOrder ? IN_ORDER : 1)) / 255;
        const before = strongest[id] ?? 0;
        const total = matched[id] ?? 0;
        if (!total) ids.push(id);
        if (!before) covered[id] = (covered[id] ?? 0) + need;
        if (!repeated) explained[id] = (explained[id] ?? 0) + (bytes[at + 4] ?? 0);
        if (value > before) {
          matched[id] = total + value - before * (1 - OTHER_SENSES);
          strongest[id] = value;
          places[id] = place;
        } else matched[id] = total + value * OTHER_SENSES;
      }
    }
    asked += need;
    if (!optional) placesBefore = places;
  }

  const scores = new Map<number, number>();
  for (const id of ids) {
    const title = UNEXPLAINED + Math.min(1, (explained[id] ?? 0) / 255);
    const coverage = ((0.1 + (covered[id] ?? 0)) / asked) ** COVERAGE_POWER;
    scores.set(id, (matched[id] ?? 0) * title * coverage * fitOf(kinds[id] ?? 0));
  }
  return scores;
}

function best(index: Lookup, scores: Map<number, number>, limit: number): Hit[] {
  // A typed array sorts natively, where a comparison function would be called thousands of times.
  const least = new Float64Array(scores.values()).sort().at(-limit) ?? 0;
  const top: [number, number][] = [];
  scores.forEach((score, id) => {
    if (score > 0 && score >= least) top.push([id, score]);
  });
  return top
    .sort((a, b) => b[1] - a[1] || a[0] - b[0])
    .slice(0, limit)
    .map(([id, score]) => ({ name: JSON.parse(textOf(index(KEY.names(id))))[id % NAMES_PER_BLOCK], score }));
}
