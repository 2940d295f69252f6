/** The words of a list that white space separates. */
export const wordSet = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

/** Words that end in "s" without being plurals, and abbreviations such as `dns` and `aws`. */
const NOT_PLURAL = /(ss|us|sis|alias|series|(?<!re)news|kubernetes|(^|-)(.|[^aeiou]{2}|aw|io)s)$/;

/** An English word without its plural or third-person ending. */
export function singular(word: string): string {
  if (!word.endsWith("s") || NOT_PLURAL.test(word)) return word;
  if (/(ss|sh|(?<!ca)ch|x|status|alias)es$/.test(word)) return word.slice(0, -2);
  return word.replace(/(?<!cook|mov)ies$/, "y").replace(/s$/, "");
}
