import type { Action } from "../english/verbs.ts";
import { singular, wordSet } from "../english/words.ts";
import { asksForOpposite, findIntent, isKnownVerb, plainAction, plainVerbs } from "./actions.ts";
import { LEXICON } from "./lexicon.ts";
import { FILLER_WORDS, respell, spellOut, stemWord, tokenize } from "./terms.ts";

/** One thing that a question mentions. */
export interface Concept {
  /** The stem of the word that was used. */
  stem: string;
  /** The stems that may stand for it, and how near each is in meaning, up to 1. */
  senses: Map<string, number>;
  weight: number;
  /** A command that lacks it is not penalised. */
  optional: boolean;
  plural?: boolean;
}

export interface ParsedQuestion {
  intent?: Action;
  /** The stem of the leading word, unless it is a plain verb. */
  verb?: string;
  concepts: Concept[];
  /** It asks for many items: "list flows", "show all runs". */
  wantsList: boolean;
}

/** What the indexes know of words. */
export interface KnownWords {
  has(stem: string): boolean;
  vocabulary(): string;
}

const NEARNESS = { related: 0.72, ofFiller: 0.4, filler: 0.3 };
const WEIGHT = { plainVerb: 0.3, longForm: 0.7, respelled: 0.7, context: 0.6 };
const MAX_WORDS = 64;
const PREAMBLE = /^\s*(how (do|can|would) (i|we|you)|how to|(i|we) (want|need|would like) to|can you|please)\s+/i;
/** In "show details of a rule", these words only say what the verb does. */
const VAGUE_OBJECTS = wordSet("information info details detail");
const LIST_OPENINGS = wordSet("list all find search enumerate");
const PARTICLES = wordSet("up out off on back down over in");

/** A question without a polite opening such as "how do I". */
export const withoutPreamble = (question: string): string => question.replace(PREAMBLE, "");

/**
 * Turns a question into the action that it asks for and the things that it mentions. `context` has the words that a
 * pronoun in it may stand for.
 */
export function readQuestion(query: string, known: KnownWords, context = ""): ParsedQuestion {
  const typed = tokenize(withoutPreamble(query)).slice(0, MAX_WORDS);
  const words = typed.map((word, at) => {
    const joined = [(typed[at - 1] ?? "") + word, word + (typed[at + 1] ?? "")];
    const understood =
      FILLER_WORDS.has(word) || isKnownVerb(word) || known.has(stemWord(word)) || findLinesForAnyForm(word).length;
    if (understood || joined.some((pair) => known.has(stemWord(pair)))) return word;
    return respell(word, `${known.vocabulary()} ${plainVerbs().join(" ")} `) ?? word;
  });
  const concepts = words.flatMap((word, at) => readConcepts(words, at, word === typed[at] ? 1 : WEIGHT.respelled));
  const verb = concepts[0]?.optional ? undefined : concepts[0]?.stem;
  const implied = tokenize(context)
    .slice(0, MAX_WORDS)
    .filter((word) => !FILLER_WORDS.has(word) && !words.includes(word))
    .map((word) => ({ ...toLiteralConcept(word, WEIGHT.context), optional: true }));
  const opensLikeList = LIST_OPENINGS.has(words[0] ?? "") || words[1] === "all";
  const wantsList = opensLikeList && concepts.some(({ plural, optional }) => plural && !optional);
  return { intent: findIntent(words), wantsList, verb, concepts: [...concepts, ...implied] };
}

/** A concept that only the word itself matches. */
function toLiteralConcept(word: string, weight: number): Concept {
  const stem = stemWord(word);
  return { stem, senses: new Map([[stem, 1]]), weight, optional: false };
}

/** The lexicon's lines for the phrases that begin at a word. */
function findPhraseLines(words: string[], at: number): string[] {
  const [word = "", next = "", afterNext = ""] = words.slice(at);
  // A leading verb's particle may follow its object: "sign a user out".
  const particles = at === 0 ? words.slice(2).filter((later) => PARTICLES.has(later)) : [];
  return [next, `${next}-${afterNext}`, ...particles].flatMap((rest) => findLexiconLines(`${word}-${rest}`));
}

/** The word joined to each neighbour, since an API may write the two as one: `loadbalancers`. */
function listCompounds(words: string[], at: number): string[] {
  const previous = words[at - 1];
  const next = words[at + 1];
  const compounds = next ? [words[at] + next] : [];
  return previous && !FILLER_WORDS.has(previous) ? [...compounds, previous + words[at]] : compounds;
}

const toOpposite = (verb: string) => (verb.startsWith("un") ? verb.slice(2) : `un${verb}`);

/** The stems that may stand for a word, given the meanings of its phrases and the words that are related to it. */
function collectSenses(words: string[], at: number, ofPhrases: string[], related: string[]): Concept["senses"] {
  const word = words[at] ?? "";
  const isFiller = FILLER_WORDS.has(word);
  const senses = new Map<string, number>();
  const add = (meanings: string[], nearness: number) => {
    for (const stem of meanings.map(stemWord)) senses.set(stem, Math.max(nearness, senses.get(stem) ?? 0));
  };
  if (isFiller) add([word], NEARNESS.filler);
  else add([word, ...listCompounds(words, at)], 1);
  add(ofPhrases, NEARNESS.related);
  add(related, isFiller ? NEARNESS.ofFiller : NEARNESS.related);
  if (at < 2 && !isFiller && asksForOpposite(words)) add([word, ...related].map(toOpposite), NEARNESS.related);
  return senses;
}

/** The concept of one word, followed by those of the words that it is short for. */
function readConcepts(words: string[], at: number, trust: number): Concept[] {
  const word = words[at] ?? "";
  const ofPhrases = findPhraseLines(words, at).flatMap(readMeanings);
  const lines = findLinesForAnyForm(word);
  const related = lines.filter((line) => !line.includes("=")).flatMap(readMeanings);
  const longForm = lines.filter((line) => line.includes("=")).flatMap(readMeanings);
  const standsAlone = ofPhrases.length === 0;
  const isVague = VAGUE_OBJECTS.has(word) && /^(about|of|on|for)$/.test(words[at + 1] ?? "");
  const onlyNamesAction = isVague || (standsAlone && (at === 0 || word === "new") && plainAction(word) !== undefined);
  const concept = {
    stem: stemWord(word),
    plural: word !== singular(word),
    senses: collectSenses(words, at, ofPhrases, related),
    weight: trust * (onlyNamesAction ? WEIGHT.plainVerb : 1),
    optional: onlyNamesAction || (standsAlone && FILLER_WORDS.has(word)),
  };
  return [concept, ...longForm.map((part) => toLiteralConcept(part, WEIGHT.longForm))];
}

/** The lexicon's lines that explain a word or a hyphenated phrase. */
function findLexiconLines(word: string): string[] {
  const lines: string[] = [];
  for (let at = LEXICON.indexOf(` ${word}`); at >= 0; at = LEXICON.indexOf(` ${word}`, at + 1)) {
    const start = LEXICON.lastIndexOf("\n", at);
    const whole = " \n".includes(LEXICON.charAt(at + 1 + word.length));
    if (whole && !/[>=]/.test(LEXICON.slice(start, at))) lines.push(LEXICON.slice(start, LEXICON.indexOf("\n", at)));
  }
  return lines;
}

/** The lines of the first form of a word that has any: stopping, stopp, stoppe, stop. */
function findLinesForAnyForm(word: string): string[] {
  const root = word.replace(/(...)(ing|ed)$/, "$1");
  const forms =
    root === word ? [spellOut(word), singular(word)] : [word, root, `${root}e`, root.replace(/(.)\1$/, "$1")];
  return [...new Set(forms)].map(findLexiconLines).find((lines) => lines.length) ?? [];
}

const readMeanings = (line: string): string[] =>
  line
    .replace(/.*[>=]/, "")
    .trim()
    .split(" ");
