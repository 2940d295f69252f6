const SHORTEST = 4;
const LONGEST = 30;
/** Changing one letter of a shorter word mostly gives another real word: risk, disk. */
const SHORTEST_TO_CHANGE = 6;

/**
 * The first word of a vocabulary that is one slip away from the given word, else the first that differs only in its
 * ending, which finds the other forms of a word in languages that the stemmer does not know.
 */
export function respell(word: string, vocabulary: string): string | undefined {
  if (word.length < SHORTEST || word.length > LONGEST || /\d/.test(word)) return undefined;
  const long = word.length >= SHORTEST_TO_CHANGE;
  // A word holds only letters, so it needs no escaping.
  const slips = word.split("").flatMap((letter, at) => {
    const [before, after] = [word.slice(0, at), word.slice(at + 1)];
    const swapped = before + after.slice(0, 1) + letter + after.slice(1);
    const doubled = letter === after[0];
    return [swapped, `${before}${letter}\\S${after}`, `${before}${long ? "\\S?" : doubled ? "" : letter}${after}`];
  });
  const endings = long
    ? [`${word}\\S+`, `${word.slice(0, Math.max(5, word.length - 2))}\\S{0,3}`]
    : [`${word}\\S{1,2}`];
  const find = (patterns: string[]) => new RegExp(` (${patterns.join("|")}) `).exec(vocabulary)?.[1];
  return find(slips) ?? find(endings);
}
