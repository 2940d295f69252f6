/** How text becomes the terms of an index, for documents and questions alike. */
import { stemmer } from "stemmer";
import { splitWords } from "../base/text.ts";
import { singular, wordSet } from "../english/words.ts";

/** Words that say little about which command is meant. They are indexed only where a path has them: `/me`. */
export const FILLER_WORDS = wordSet(`
  a an the this that these those it its s t and or but if so than then there here not no
  is are was were be been being am do does did has have had can could will would should may might must
  i me my mine we us our you your he she his her they them their someone somebody something anyone everyone
  what which who whom whose when where why how whether many much some any each every all one another other
  please want need just also still already yet again only very up out off over back away
  of for from to in into on onto at by with within about as via
  specific specified given existing single particular`);

/** Thai, Lao, kana, Han and Hangul, where a space does not mark the end of every word. */
const UNSPACED = /[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+/g;

const withPair = (character: string, at: number, run: string[]): string =>
  at ? `${run[at - 1]}${character} ${character}` : character;

/** The words of a text, without accents. A script that has no spaces gives each character and each pair. */
export function tokenize(text: string): string[] {
  if (!/[^ -~]/.test(text)) return splitWords(text);
  const plain = text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .replaceAll("ß", "ss")
    .replace(/[\s\u2010-\u2027]/g, " ");
  return splitWords(plain.replace(UNSPACED, (run) => ` ${[...run].map(withPair).join(" ")} `));
}

/** The full or American spelling of a word. A summary often has one spelling and its path the other. */
const FULL_SPELLINGS = new Map(
  Object.entries({
    admin: "administrator",
    app: "application",
    catalogue: "catalog",
    cert: "certificate",
    colour: "color",
    config: "configuration",
    db: "database",
    dir: "directory",
    env: "environment",
    favourite: "favorite",
    info: "information",
    k8s: "kubernetes",
    licence: "license",
    msg: "message",
    org: "organization",
    organisation: "organization",
    param: "parameter",
    repo: "repository",
    stat: "statistic",
    var: "variable",
  }),
);

export const spellOut = (word: string): string =>
  FULL_SPELLINGS.get(word) ?? FULL_SPELLINGS.get(word.replace(/s$/, "")) ?? word;

/** Words that the stemmer would join to an unrelated one: customer and customs to custom, production to product. */
const UNSTEMMED = wordSet(`
  customer customs organization university generic general community operator experiment production authority
  integrity important`);

/** The form under which a word is indexed. */
export function stemWord(word: string): string {
  const full = spellOut(word);
  const base = UNSTEMMED.has(full) ? full : singular(full);
  return UNSTEMMED.has(base) ? base : stemmer(full);
}

/** Like `make`, but runs it once for each text, and keeps the results in `cache`. */
export function cacheByText<Value>(make: (text: string) => Value, cache = new Map<string, Value>()) {
  return (text: string): Value => {
    const cached = cache.get(text);
    if (cached !== undefined || cache.has(text)) return cached as Value;
    const value = make(text);
    cache.set(text, value);
    return value;
  };
}

const RESPELLED_LENGTH = { min: 4, max: 30 };
/** Changing one letter of a shorter word mostly gives another real word: risk, disk. */
const MIN_LENGTH_TO_CHANGE = 6;

/**
 * The first word of a vocabulary that is one typo away from the given word, or else the first that differs only in its
 * ending. The second rule finds the other forms of a word in languages that the stemmer does not know.
 */
export function respell(word: string, vocabulary: string): string | undefined {
  if (word.length < RESPELLED_LENGTH.min || word.length > RESPELLED_LENGTH.max || /\d/.test(word)) return undefined;
  const isLong = word.length >= MIN_LENGTH_TO_CHANGE;
  // A word holds only letters, so it needs no escaping.
  const typos = word.split("").flatMap((letter, at) => {
    const before = word.slice(0, at);
    const after = word.slice(at + 1);
    const swapped = before + after.slice(0, 1) + letter + after.slice(1);
    const oneMissing = `${before}${letter}\\S${after}`;
    if (isLong) return [swapped, oneMissing, `${before}\\S?${after}`];
    return [swapped, oneMissing, letter === after[0] ? before + after : word];
  });
  const endings = isLong
    ? [`${word}\\S+`, `${word.slice(0, Math.max(5, word.length - 2))}\\S{0,3}`]
    : [`${word}\\S{1,2}`];
  const find = (patterns: string[]) => new RegExp(` (${patterns.join("|")}) `).exec(vocabulary)?.[1];
  return find(typos) ?? find(endings);
}
