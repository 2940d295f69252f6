/** Finds where any of thousands of secrets may start, in a time that does not grow with their number. */
import { memoize } from "./memoize.ts";
import { splitIntoParts } from "./secret-spellings.ts";

interface Valued {
  value: string;
}

interface Index {
  /** The secrets' places in their list, by value, so that those with the same beginning stand together. */
  sorted: (Valued & { place: number })[];
  /** Each spelling of a character that some secret has, under its own first unit. */
  spellings: Map<string, { spelling: string; character: string }[]>;
}

/** The sorted secrets from `low` up to `high`, whose first `length` units the text spells up to `at`. */
interface Range {
  low: number;
  high: number;
  length: number;
  at: number;
}

const indexOf = memoize((secrets: Valued[]): Index => {
  const sorted = secrets.map(({ value }, place) => ({ value, place }));
  sorted.sort((a, b) => Number(a.value > b.value) - Number(a.value < b.value));
  const spellings: Index["spellings"] = new Map();
  for (const character of new Set(secrets.flatMap(({ value }) => [...new Set(value)]))) {
    for (const spelling of splitIntoParts(character).flat()) {
      const known = spellings.get(spelling.charAt(0)) ?? [];
      known.push({ spelling, character });
      spellings.set(spelling.charAt(0), known);
    }
  }
  return { sorted, spellings };
});

/** For each secret that the text may spell, the indexes at which it may start, in order. */
export function findStarts<Secret extends Valued>(
  secrets: Secret[],
  text: string,
  from: number,
): Map<Secret, number[]> {
  const index = indexOf(secrets);
  const starts = new Map<Secret, number[]>();
  for (let start = from; start < text.length; start++) {
    if (!index.spellings.has(text.charAt(start))) continue;
    for (const secret of listPlaces(index, text, start).flatMap((place) => secrets[place] ?? [])) {
      const known = starts.get(secret) ?? [];
      known.push(start);
      starts.set(secret, known);
    }
  }
  return starts;
}

/** Reads on from `start` until each secret is spelled whole, ruled out, or the only one left. */
function listPlaces(index: Index, text: string, start: number): number[] {
  const { sorted } = index;
  const places = new Set<number>();
  // Several spellings may lead to the same range. The loop also visits the ranges that it adds.
  const ranges = new Map([["", { low: 0, high: sorted.length, length: 0, at: start }]]);
  for (const range of ranges.values()) {
    const { low, high, length } = range;
    const isAlone = high - low === 1;
    const end = isAlone ? high : firstWhere(sorted, range, (value) => value.length > length);
    for (const { place } of sorted.slice(low, end)) places.add(place);
    if (isAlone) continue;
    for (const next of narrow(index, text, range)) ranges.set(`${next.low} ${next.length} ${next.at}`, next);
  }
  return [...places];
}

/** The parts of a range whose next character is spelled next in the text. */
function narrow({ sorted, spellings }: Index, text: string, range: Range): Range[] {
  const { length, at } = range;
  return (spellings.get(text.charAt(at)) ?? []).flatMap(({ spelling, character }) => {
    if (!text.startsWith(spelling, at)) return [];
    const nextOf = (value: string) => value.slice(length, length + character.length);
    const low = firstWhere(sorted, range, (value) => nextOf(value) >= character);
    const high = firstWhere(sorted, range, (value) => nextOf(value) > character);
    return low < high ? { low, high, length: length + character.length, at: at + spelling.length } : [];
  });
}

/** A binary search. `holds` must be true of every value after the first of which it is true. */
function firstWhere(sorted: Valued[], { low, high }: Range, holds: (value: string) => boolean): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(sorted[middle]?.value ?? "")) high = middle;
    else low = middle + 1;
  }
  return low;
}
