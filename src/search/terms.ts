import { stemmer } from "stemmer";
import { splitWords } from "../base/text.ts";
import { wordSet } from "../english/words.ts";

/** Words that say little about which command is meant. They are indexed only where a path has them: `/me`. */
export const FILLER = wordSet(`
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
export function wordsOf(text: string): string[] {
  if (!/[^ -~]/.test(text)) return splitWords(text);
  const plain = text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .replaceAll("ß", "ss")
    .replace(/[\s\u2010-\u2027]/g, " ");
  return splitWords(plain.replace(UNSPACED, (run) => ` ${[...run].map(withPair).join(" ")} `));
}

/** Other ways to write a word. A summary often has one and its path the other. */
const SAME_WORD = new Map(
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

export const spelledOut = (word: string): string =>
  SAME_WORD.get(word) ?? SAME_WORD.get(word.replace(/s$/, "")) ?? word;

/** The form under which a word is indexed. */
export const stemOf = (word: string): string => stemmer(spelledOut(word));
