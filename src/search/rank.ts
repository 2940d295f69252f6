import type { Lookup } from "../model/command.ts";
import { fitsOf } from "./actions.ts";
import { decodeEntry, frequencyOf, KEY, NAMES_PER_BLOCK } from "./layout.ts";
import { type Concept, readQuestion } from "./question.ts";
import { type Scores, type Sense, type Sought, score } from "./score.ts";

/** Only this many of the strongest postings are read for a word that is merely related. */
const RELATED_POSTINGS = 150;

interface Hit {
  name: string;
  score: number;
}

/** The commands that best answer a question, the best first. The indexes are scored as if they were one. */
export function rank(indexes: Lookup[], query: string, options: { limit: number; readOnly: boolean }): Hit[] {
  const { limit, readOnly } = options;
  const lookups = indexes.map(remembering);
  const total = (count: (index: Lookup) => number) => lookups.reduce((sum, index) => sum + count(index), 0);
  const size = total((index) => index(KEY.kinds)?.length ?? 0);
  const frequency = (stem: string) => total((index) => frequencyOf(index(KEY.postings(stem))));

  const { intent, verb, concepts } = readQuestion(query, {
    has: (stem) => frequency(stem) > 0,
    vocabulary: () => lookups.map((index) => decodeEntry(index(KEY.vocabulary))).join(""),
  });
  const sought = weigh(concepts, (stem) => Math.log(1 + size / frequency(stem)));
  // "me" or "list" alone may be what is wanted; beside words that no command has, they are no match.
  if (sought.every(({ optional }) => optional) && concepts.some(({ optional }) => !optional)) return [];

  const search = { sought, verb, fits: fitsOf(intent), readOnly };
  return lookups
    .flatMap((index) => best(index, score(index, search), limit))
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ name, score }) => ({ name, score: Math.round(score * 100) / 100 }));
}

function remembering(index: Lookup): Lookup {
  const values = new Map<string, Uint8Array | undefined>();
  return (key) => {
    if (!values.has(key)) values.set(key, index(key));
    return values.get(key);
  };
}

/** Gives each sense its worth, and drops what no index has. An absent stem is infinitely rare. */
function weigh(concepts: Concept[], rarityOf: (stem: string) => number): Sought[] {
  const typed = new Set(concepts.map(({ stem }) => stem));
  const taken = new Set<string>();
  const weighed = concepts.map((concept) => {
    // A related word tells no more than the word that was used, however rare it is.
    const most = rarityOf(concept.stem);
    const found: Sense[] = [];
    for (const [stem, nearness] of concept.senses) {
      const rarity = rarityOf(stem);
      const related = nearness < 1;
      const repeated = taken.has(stem);
      // One word of a command must not answer for two words of the question.
      const spokenFor = related && stem !== concept.stem && (repeated || typed.has(stem));
      if (spokenFor || !Number.isFinite(rarity)) continue;
      taken.add(stem);
      const worth = concept.weight * nearness * Math.min(rarity, most);
      found.push({ stem, worth, nearness, repeated, depth: related ? RELATED_POSTINGS : Infinity });
    }
    return { ...concept, found };
  });
  return weighed.filter(({ found }) => found.length);
}

function best(index: Lookup, { ids, scores }: Scores, limit: number): Hit[] {
  // A typed array sorts natively, where a comparison function would be called thousands of times.
  const least = scores.toSorted().at(-limit) ?? 0;
  const top: { id: number; score: number }[] = [];
  for (let at = 0; at < scores.length; at++) {
    const score = scores[at] ?? 0;
    if (score > 0 && score >= least) top.push({ id: ids[at] ?? 0, score });
  }
  return top
    .sort((a, b) => b.score - a.score || a.id - b.id)
    .slice(0, limit)
    .map(({ id, score }) => ({ name: JSON.parse(decodeEntry(index(KEY.names(id))))[id % NAMES_PER_BLOCK], score }));
}
