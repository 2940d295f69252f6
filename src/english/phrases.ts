/** Finds the verbs of a name (`deleteAllRows`) and of a sentence ("Use this method to delete rows"). */
import { splitWords, withoutMarkup } from "../base/text.ts";
import { type Verb, verbs } from "./verbs.ts";
import { singular, wordSet } from "./words.ts";

export interface Phrase {
  /** Its words from the verb on, or all of them if it has no verb. */
  words: string[];
  verb?: Verb;
  /** The verbs that are joined to the first: "Find or create a user". */
  others: Verb[];
}

/** Words that may stand before a verb: `bulk-delete`, `hard_delete`. Adverbs in "ly" may too. */
const MODIFIERS = wordSet("batch bulk mass multi force hard soft factory admin quick");
const CONJUNCTIONS = wordSet("and or then");
const PARTICLES = wordSet("up down in out off back");
const DETERMINERS = wordSet("a an the this these all your one multiple");

/** The words that documents put before a sentence's verb: "This endpoint allows you to". */
const PREAMBLE = wordSet(`
  this the a an it you we use used using call api endpoint method operation service action request route resource function
  can may will is be to for lets let allows allow enables enable users user clients client caller callers us one
  description deprecated beta preview experimental internal attempts attempt tries try helps provides way ability`);

/** The phrasal verbs that are often written as one word. */
const JOINED_VERB = /^(log|sign|check)(?=in$|out$|off$)/;

/** The verb at a position in a list of words, where `log out` and `logout` are the same one. */
export function verbAt(words: string[], at: number): Verb | undefined {
  const word = words[at] ?? "";
  const next = words[at + 1] ?? "";
  const phrasal = verbs().get(PARTICLES.has(next) ? `${word}-${next}` : word.replace(JOINED_VERB, "$1-"));
  const verb = phrasal && phrasal.isVerb !== "never" ? phrasal : verbs().get(word);
  return verb?.isVerb === "never" ? undefined : verb;
}

const isModifier = (word: string) => MODIFIERS.has(word) || (word.endsWith("ly") && !verbs().has(word));

/** The words from the first that is no modifier. */
export function withoutModifiers(words: string[]): string[] {
  const start = words.findIndex((word) => !isModifier(word));
  return start > 0 ? words.slice(start) : words;
}

/** Finds the verb that opens the words, and those after a conjunction. `baseForm` removes a word's ending. */
function buildPhrase(words: string[], baseForm: (word: string) => string): Phrase {
  const verbFrom = (at: number) => verbAt(withoutModifiers(words.slice(at, at + 4)).map(baseForm), 0);
  const others: Verb[] = [];
  for (let at = 1; at < words.length; at++) {
    const verb = CONJUNCTIONS.has(words[at - 1] ?? "") && verbFrom(at);
    // After a comma or a conjunction, "new" is an adjective.
    if (verb && verb.word !== "new") others.push(verb);
  }
  return { words, verb: verbFrom(0), others };
}

/** The endings that make another word of a verb, and not an object: `cancelled`, `cancellation`, `revokes`. */
const ENDING = /^(.{0,2}|.?(ed|ings?|ers?|ors?|able|ions?|ations?|ments?|als?|ates?))$/;

/** Splits a verb from an object that is written into it: `deleteall`, `getuser`. */
function splitGlued(word: string): string[] {
  for (let length = 3; length < word.length - 2; length++) {
    const verb = verbs().get(word.slice(0, length));
    // Short verbs begin too many other words: `address`, `settings`, `listing`.
    const isDistinct = verb?.isVerb === "always" || (verb?.isVerb === "usually" && length > 5);
    if (isDistinct && !verbs().has(word) && !ENDING.test(word.slice(length))) return [verb.word, word.slice(length)];
  }
  return [word];
}

/** Reads a name. Its verb is in the base form, so `updates` and `searches` are things. */
export function readName(all: string[]): Phrase {
  const words = withoutModifiers(all.flatMap(splitGlued));
  return buildPhrase(words, (word) => word);
}

/** A sentence without the name of its group: "Users - Delete a user". */
function withoutLabel(sentence: string): string {
  const [, label = "", rest = ""] = /^\s*(\w+)(?: -|:) (.*)/s.exec(sentence) ?? [];
  return rest && !verbAt([singular(label.toLowerCase())], 0) ? rest : sentence;
}

/** Verbs that only introduce the request: "Accepts a JSON array" and "Send a POST request", unlike "Accepts an offer". */
const ABOUT_THE_REQUEST =
  /\b(accepts|receives|will accept)(?= (an? |the )?([\w-]+ ){0,2}(json|array|list|text|string|same|either|query|input|payload)\b)|\bsend an? (`?POST`? request|request (to the|with))\b/i;

/** A sentence may open with its operation's name: "The Expand API will return". */
const OWN_NAME = /^\s*the (\S+ ){1,3}?(api|endpoint|operation|method|function) /i;

/** A sentence without the name that Go's comments open with: "Range gets the keys". A name with a verb is kept. */
export function withoutOwnName(sentence: string, id = ""): string {
  if (!id) return sentence;
  const [, name = "", rest = "", word = ""] = /^([A-Z]\w+) (([a-z]+s) .*)/s.exec(sentence) ?? [];
  const verb = id.includes(name) ? verbAt([singular(word)], 0) : undefined;
  return verb && (verb.isVerb === "always" || !verbAt(splitWords(name), 0)) ? rest : sentence;
}

/** Reads a sentence, whose verb may have the third person's ending and may follow a preamble. */
export function readSentence(sentence: string): Phrase {
  // An SDK app's every request comes here with no prose, and each pattern below takes time to compile.
  if (!sentence) return { words: [], others: [] };
  const plain = withoutLabel(sentence)
    .slice(0, 400)
    .replace(/^\s*(\[[^\]]*\]|\([^)]*\))/, "")
    // Here POST is the method, and no verb: "POST version of the search".
    .replace(/\bPOST (?=\/|(version|is|to|request|form|variant)\b)/, "")
    // A sentence may name its own endpoint: "Use the `/transfer/list` endpoint to".
    .replace(/(?<!\w)\/\w\S*/g, " ")
    .replace(/\bOpen(AI|API|ID)\b/g, (name) => name.toLowerCase())
    .replace(ABOUT_THE_REQUEST, " ")
    .replace(OWN_NAME, "this ")
    .replace(/[&/,]/g, " and ");
  const all = splitWords(plain);
  const words = withoutModifiers(all.slice(preambleLength(all)));
  return buildPhrase(words, singular);
}

/** A preamble ends in "to" or "you", or names its subject. Otherwise its words are the sentence's own: "Enable users". */
function preambleLength(words: string[]): number {
  // "Enables a guest to list carts"
  const to = /^(allow|enable)s?$/.test(words[0] ?? "") ? words.slice(0, 7).indexOf("to") : -1;
  if (to > 0 && verbAt(words, to + 1)) return to + 1;
  const end = words.findIndex((word) => !PREAMBLE.has(word));
  const run = words.slice(0, Math.max(end, 0));
  const afterTo = Math.max(run.lastIndexOf("to"), run.lastIndexOf("you")) + 1;
  if (afterTo) return verbAt(words, afterTo) ? afterTo : run.length;
  const opensWithVerb = verbAt(run.slice(0, 1).map(singular), 0);
  if (opensWithVerb) return 0;
  const inner = run.findIndex((word) => verbs().get(singular(word))?.isVerb === "always");
  return inner < 0 ? run.length : inner;
}

/** The first sentences of a description. Later ones are about permissions, limits and other operations. */
export const splitSentences = (description: string): string[] =>
  withoutMarkup(description.slice(0, 600))
    .split(/(?<=[.!?])\s+|\n\s*\n/)
    .filter((sentence) => sentence.trim())
    .slice(0, 4);

/** Whether the grammar shows that the first word is a verb: "Refund an order", unlike "Import errors". */
export const takesObject = ({ words }: Phrase): boolean => DETERMINERS.has(words[1] ?? "");

/** Whether a question follows the verb: "Check whether a name is free". */
export const asksQuestion = (phrase?: Phrase): boolean => /^(if|whether)$/.test(phrase?.words[1] ?? "");

/** Whether a word opens an object, and so shows that the word before it is a verb: "and stores it". */
export const opensObject = (word = ""): boolean =>
  DETERMINERS.has(word) || /^(it|them|its|our|their|results?)$/.test(word);

export const lastVerb = ({ words }: Phrase): Verb | undefined => verbAt(words, words.length - 1);

/** The verb of a phrase that has no other word. */
export const bareVerb = ({ words, verb }: Phrase): Verb | undefined => (words.length === 1 ? verb : undefined);

/** Whether any of the phrases has any of the words. */
export const mentions = (phrases: (Phrase | undefined)[], words: ReadonlySet<string>): boolean =>
  phrases.some((phrase) => phrase?.words.some((word) => words.has(word)));

export const endsInPlural = ({ words }: Phrase): boolean => words.slice(-1).some((word) => singular(word) !== word);
