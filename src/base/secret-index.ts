/** Finds where any of thousands of secrets may start, in a time that barely grows with their number. */
import { groupBy } from "./group.ts";
import { memoize } from "./memoize.ts";
import { type Secret, splitIntoParts } from "./secret-spellings.ts";
import { compareText } from "./text.ts";

interface Index {
  /** By value, so that those with the same beginning stand together. */
  sorted: Secret[];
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

const indexOf = memoize((secrets: Secret[]): Index => {
  const characters = new Set(secrets.flatMap(({ value }) => [...new Set(value)]));
  const spellings = [...characters].flatMap((character) =>
    splitIntoParts(character)
      .flat()
      .map((spelling) => ({ spelling, character })),
  );
  return {
    sorted: secrets.toSorted((a, b) => compareText(a.value, b.value)),
    spellings: groupBy(spellings, ({ spelling }) => spelling.charAt(0)),
  };
});

/** For each secret that the text may spell, the indexes at which it may start, in order. */
export function findStarts(secrets: Secret[], text: string, from: number): Map<Secret, number[]> {
  const index = indexOf(secrets);
  const starts = new Map<Secret, number[]>();
  for (let start = from; start < text.length; start++) {
    if (!index.spellings.has(text.charAt(start))) continue;
    for (const secret of findCandidates(index, text, start)) {
      const known = starts.get(secret) ?? [];
      known.push(start);
      starts.set(secret, known);
    }
  }
  return starts;
}

/** Reads on from `start` until each secret is spelled whole, ruled out, or the only one left. */
function findCandidates(index: Index, text: string, start: number): Set<Secret> {
  const { sorted } = index;
  const candidates = new Set<Secret>();
  // Several spellings may lead to the same range. The loop also visits the ranges that it adds.
  const ranges = new Map([["", { low: 0, high: sorted.length, length: 0, at: start }]]);
  for (const range of ranges.values()) {
    const { low, high, length } = range;
    const isAlone = high - low === 1;
    const end = isAlone ? high : firstWhere(sorted, range, (value) => value.length > length);
    for (const secret of sorted.slice(low, end)) candidates.add(secret);
    if (isAlone) continue;
    for (const next of narrow(index, text, range)) ranges.set(`${next.low} ${next.length} ${next.at}`, next);
  }
  return candidates;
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
function firstWhere(sorted: Secret[], { low, high }: Range, holds: (value: string) => boolean): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(sorted[middle]?.value ?? "")) high = middle;
    else low = middle + 1;
  }
  return low;
}
