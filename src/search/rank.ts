import type { Lookup } from "../model/command.ts";
import { listFits } from "./actions.ts";
import { ENTRIES_PER_BLOCK, INDEX_KEYS, readFrequency, readIndexText, type StoredEntry } from "./layout.ts";
import { type Concept, readQuestion } from "./question.ts";
import { type Scores, type Sense, scoreEntries, type WeighedConcept } from "./score.ts";
import { cacheByText } from "./terms.ts";

/** Only this many of the strongest postings are read for a word that is merely related. */
const RELATED_POSTINGS = 150;

export interface SearchIndex {
  lookup: Lookup;
  /** Leaves out this index's writes. */
  readOnly?: boolean;
}

export interface RankedEntry<Index> {
  /** The index that has the entry, as it was passed in. */
  index: Index;
  name: string;
  /** The names of the commands that supply its ids. They are in the same index. */
  needs: string[];
  score: number;
}

/**
 * The entries that best answer a question, the best first. A word's rarity is counted over all the indexes, so they
 * score as if they were one, whichever apps they belong to. `context` has the words that a pronoun may stand for.
 */
export function rank<Index extends SearchIndex>(
  indexes: Index[],
  query: string,
  { limit, context }: { limit: number; context?: string },
): RankedEntry<Index>[] {
  const opened = indexes.map((index) => ({ index, lookup: cacheByText(index.lookup) }));
  const sum = (count: (lookup: Lookup) => number) => opened.reduce((total, { lookup }) => total + count(lookup), 0);
  const size = sum((lookup) => lookup(INDEX_KEYS.kinds)?.length ?? 0);
  const frequency = cacheByText((stem) => sum((lookup) => readFrequency(lookup(INDEX_KEYS.postings(stem)))));
  const known = {
    has: (stem: string) => frequency(stem) > 0,
    vocabulary: () => opened.map(({ lookup }) => readIndexText(lookup(INDEX_KEYS.vocabulary))).join(""),
  };

  const { intent, wantsList, verb, concepts } = readQuestion(query, known, context);
  const weighed = weighConcepts(concepts, (stem) => Math.log(1 + size / frequency(stem)));
  // "me" or "list" alone may be what is wanted. Beside words that no command has, they are not a match.
  if (weighed.every(({ optional }) => optional) && concepts.some(({ optional }) => !optional)) return [];

  const question = { concepts: weighed, wantsList, verb, fits: listFits(intent) };
  return opened
    .flatMap(({ index, lookup }) => {
      const scores = scoreEntries(lookup, question, index.readOnly ?? false);
      return keepBest(scores, limit).map(({ id, score }) => ({ index, lookup, id, score }));
    })
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ index, lookup, id, score }) => {
      const [name, ...needs] = readStoredEntry(lookup, id);
      return { index, name, needs, score: Math.round(score * 100) / 100 };
    });
}

/** Gives each sense its worth, and drops those that no index has. Such a stem is infinitely rare. */
function weighConcepts(concepts: Concept[], measureRarity: (stem: string) => number): WeighedConcept[] {
  const typed = new Set(concepts.map(({ stem }) => stem));
  const taken = new Set<string>();
  const weighed = concepts.map((concept) => {
    // A related word tells no more than the word that was used, however rare it is.
    const maxRarity = measureRarity(concept.stem);
    const found: Sense[] = [];
    for (const [stem, nearness] of concept.senses) {
      const rarity = measureRarity(stem);
      const isRelated = nearness < 1;
      const repeated = taken.has(stem);
      // One word of a command must not answer for two words of the question.
      const belongsToOther = isRelated && stem !== concept.stem && (repeated || typed.has(stem));
      if (belongsToOther || !Number.isFinite(rarity)) continue;
      taken.add(stem);
      const worth = concept.weight * nearness * Math.min(rarity, maxRarity);
      found.push({ stem, worth, nearness, repeated, maxPostings: isRelated ? RELATED_POSTINGS : Infinity });
    }
    return { ...concept, found };
  });
  return weighed.filter(({ found }) => found.length);
}

/** The highest scores, in order. Equal scores keep the order of the entries. */
function keepBest({ ids, scores }: Scores, limit: number): { id: number; score: number }[] {
  // A typed array sorts natively, where a comparison function would be called many thousands of times.
  const cutoff = scores.toSorted().at(-limit) ?? 0;
  const kept: { id: number; score: number }[] = [];
  ids.forEach((id, at) => {
    const score = scores[at] ?? 0;
    if (score > 0 && score >= cutoff) kept.push({ id, score });
  });
  return kept.sort((a, b) => b.score - a.score || a.id - b.id).slice(0, limit);
}

const readStoredEntry = (lookup: Lookup, id: number): StoredEntry =>
  JSON.parse(readIndexText(lookup(INDEX_KEYS.block(id))))[id % ENTRIES_PER_BLOCK];
