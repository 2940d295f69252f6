import type { Action } from "../english/verbs.ts";
import { singular, wordSet } from "../english/words.ts";
import { intentOf, isVerb, plainAction, plainVerbs, reverses } from "./actions.ts";
import { LEXICON } from "./lexicon.ts";
import { respell } from "./spelling.ts";
import { FILLER, spelledOut, stemOf, wordsOf } from "./terms.ts";

/** One thing that a question mentions. */
export interface Concept {
  /** The stem of the word that was used. */
  stem: string;
  /** The stems that may stand for it, and how near each is in meaning, up to 1. */
  senses: Map<string, number>;
  weight: number;
  /** A command is no worse for lacking it. */
  optional: boolean;
  plural?: boolean;
}

export interface Question {
  intent?: Action;
  /** The stem of the leading word, unless it is a plain verb. */
  verb?: string;
  concepts: Concept[];
}

/** What the indexes know of words. */
export interface Known {
  has(stem: string): boolean;
  vocabulary(): string;
}

const NEARNESS = { related: 0.72, ofFiller: 0.4, filler: 0.3 };
const WEIGHT = { plainVerb: 0.3, longForm: 0.7, respelled: 0.7 };
const MOST_WORDS = 32;
const PREAMBLE = /^\s*(how (do|can|would) (i|we|you)|how to|(i|we) (want|need|would like) to|can you|please)\s+/i;
const PARTICLES = wordSet("up out off on back down over in");

/** Turns a question into the action that it asks for and the things that it mentions. */
export function readQuestion(query: string, known: Known): Question {
  const typed = wordsOf(query.replace(PREAMBLE, "")).slice(0, MOST_WORDS);
  const words = typed.map((word, at) => {
    const joined = [(typed[at - 1] ?? "") + word, word + (typed[at + 1] ?? "")];
    const understood = FILLER.has(word) || isVerb(word) || known.has(stemOf(word)) || linesFor(word).length;
    if (understood || joined.some((pair) => known.has(stemOf(pair)))) return word;
    return respell(word, `${known.vocabulary()} ${plainVerbs().join(" ")} `) ?? word;
  });
  const concepts = words.flatMap((word, at) => conceptsAt(words, at, word === typed[at] ? 1 : WEIGHT.respelled));
  const verb = concepts[0]?.optional ? undefined : concepts[0]?.stem;
  return { intent: intentOf(words), verb, concepts };
}

/** The concept of one word, followed by those of the words that it is short for. */
function conceptsAt(words: string[], at: number, trust: number): Concept[] {
  const [word = "", next = "", afterNext = ""] = words.slice(at);
  const previous = words[at - 1];
  const filler = FILLER.has(word);
  const senses = new Map<string, number>();
  const add = (sense: string, nearness: number) => {
    const stem = stemOf(sense);
    senses.set(stem, Math.max(nearness, senses.get(stem) ?? 0));
  };

  add(word, filler ? NEARNESS.filler : 1);
  if (!filler && next) add(word + next, 1);
  if (!filler && previous && !FILLER.has(previous)) add(previous + word, 1);

  // A leading verb's particle may follow its object: "sign a user out".
  const particles = at === 0 ? words.slice(2).filter((later) => PARTICLES.has(later)) : [];
  const phrases = [next, `${next}-${afterNext}`, ...particles].flatMap((rest) => linesWith(`${word}-${rest}`));
  const lines = linesFor(word);
  const related = lines.filter((line) => !line.includes("=")).flatMap(meaningsIn);
  for (const sense of phrases.flatMap(meaningsIn)) add(sense, NEARNESS.related);
  for (const sense of related) add(sense, filler ? NEARNESS.ofFiller : NEARNESS.related);
  if (at < 2 && !filler && reverses(words))
    for (const verb of [word, ...related]) add(verb.startsWith("un") ? verb.slice(2) : `un${verb}`, NEARNESS.related);

  const plainVerb = !phrases.length && (at === 0 || word === "new") && plainAction(word) !== undefined;
  const weight = trust * (plainVerb ? WEIGHT.plainVerb : 1);
  const longForm = lines.filter((line) => line.includes("=")).flatMap(meaningsIn);
  return [
    {
      stem: stemOf(word),
      plural: word !== singular(word),
      senses,
      weight,
      optional: plainVerb || (filler && !phrases.length),
    },
    ...longForm.map(stemOf).map((stem) => ({
      stem,
      senses: new Map([[stem, 1]]),
      weight: WEIGHT.longForm,
      optional: false,
    })),
  ];
}

/** The lexicon's lines that explain a word or a hyphenated phrase. */
function linesWith(word: string): string[] {
  const lines: string[] = [];
  for (let at = LEXICON.indexOf(` ${word}`); at >= 0; at = LEXICON.indexOf(` ${word}`, at + 1)) {
    const start = LEXICON.lastIndexOf("\n", at);
    const whole = " \n".includes(LEXICON.charAt(at + 1 + word.length));
    if (whole && !/[>=]/.test(LEXICON.slice(start, at))) lines.push(LEXICON.slice(start, LEXICON.indexOf("\n", at)));
  }
  return lines;
}

/** The lines of the first form of a word that has any: stopping, stopp, stoppe, stop. */
function linesFor(word: string): string[] {
  const root = word.replace(/(...)(ing|ed)$/, "$1");
  const forms =
    root === word ? [spelledOut(word), singular(word)] : [word, root, `${root}e`, root.replace(/(.)\1$/, "$1")];
  return [...new Set(forms)].map(linesWith).find((lines) => lines.length) ?? [];
}

const meaningsIn = (line: string): string[] =>
  line
    .replace(/.*[>=]/, "")
    .trim()
    .split(" ");
