import { distance } from "fastest-levenshtein";

const bare = (text: string) => text.toLowerCase().replace(/[-_ ]/g, "");

/** The candidates that `word` may be a misspelling of, the likeliest first. */
export function findNearest(word: string, candidates: Iterable<string>, limit = 1): string[] {
  const typed = bare(word).slice(0, 200);
  const allowed = Math.max(typed.length > 3 ? 2 : 1, Math.floor(typed.length / 3));
  return [...candidates]
    .map((candidate) => {
      const known = bare(candidate);
      const overlaps = Math.min(typed.length, known.length) > 2 && (known.includes(typed) || typed.includes(known));
      return { candidate, overlaps, edits: distance(typed, known) };
    })
    .filter(({ overlaps, edits }) => overlaps || edits <= allowed)
    .sort((a, b) => a.edits - b.edits)
    .slice(0, limit)
    .map(({ candidate }) => candidate);
}

/** Names joined by commas, cut to what an error can afford. */
export const joinNames = (names: readonly string[], limit = 40): string =>
  names.slice(0, limit).join(", ") + (names.length > limit ? `, and ${names.length - limit} more` : "");

/** A sentence that offers the nearest spelling, with a space before it; or nothing. */
export function didYouMean(word: string, candidates: Iterable<string>, spell = (name: string) => name): string {
  const [best] = findNearest(word, candidates);
  return best === undefined ? "" : ` Did you mean ${spell(best)}?`;
}
