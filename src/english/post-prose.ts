/** Finds the sentences in which a POST tells of a change. */
import { opensObject, type Phrase, takesObject, verbAt } from "./phrases.ts";
import { changesData, type Verb } from "./verbs.ts";
import type { Wording } from "./wording.ts";
import { singular, wordSet } from "./words.ts";

/** Words after which a verb tells what else the call does. */
const SEQUELS = wordSet("and then also will");

/** Words that open a clause about a condition, about some other thing or about what does not happen. */
const SUBORDINATORS = wordSet(`if whether when that which who whose where what how unless once until before after no
  nothing`);

/** Verbs whose participles describe a request or a reply: "Results are ordered by date". */
const DESCRIBING = wordSet(`order define set apply enable disable send submit post link associate configure truncate
  assign`);

/** Verbs with which a description opens to tell of the request, the reply or how that is worked out. */
const NEUTRAL =
  wordSet(`represents takes expects needs requires supports uses has contains includes specifies provides gives tells
  yields produces reports loads gathers collects splits sorts groups formats hashes rounds moderates crops compresses
  decompresses flattens derives`);

export function proseChanges({ summary, description }: Wording): boolean {
  const [first, ...later] = description;
  // A later "Deletes the draft" is about this call, where "Delete the draft" is advice to the reader.
  if (later.some((one) => changesData(one.verb) && takesObject(one) && one.words[0]?.endsWith("s"))) return true;
  if (doesUnknownThing(first) || description.slice(0, 2).some(hasChangingParticiple)) return true;
  return [summary, ...description].some((sentence, at) => goesOnToChange(sentence, at < 2));
}

/**
 * Whether a verb of change has an object further on in a sentence: "Translates a text and stores it", "Calling this
 * starts a job". After the opening, "and store it" is advice to the reader.
 */
function goesOnToChange({ words }: Phrase, isOpening: boolean): boolean {
  return words.some((word, at) => {
    const after = words[at + 1] ?? "";
    if (!opensObject(after) || /^(query|request)$/.test(words[at + 2] ?? "")) return false;
    const verb = singular(word);
    if (!changesData(verbAt([verb], 0))) return false;
    const before = words[at - 1] ?? "";
    if (SEQUELS.has(before)) return isOpening || verb !== word || before === "will";
    return isOpening && verb !== word && /^an?$/.test(after);
  });
}

/** "Lowers the price" has a verb that the table lacks, and so an unknown effect. */
function doesUnknownThing(sentence?: Phrase): boolean {
  const [word = "", next] = sentence?.words ?? [];
  return !sentence?.verb && singular(word) !== word && !NEUTRAL.has(word) && opensObject(next);
}

/** Whether its main clause says "Pairs are merged", or goes on ", creating a profile". A comma is read as "and". */
function hasChangingParticiple({ words }: Phrase): boolean {
  const end = words.findIndex((word) => SUBORDINATORS.has(word));
  const clause = end < 0 ? words : words.slice(0, end);
  return clause.some((word, at) => {
    const verb = verbOfParticiple(word);
    if (!verb || !changesData(verb) || DESCRIBING.has(verb.word)) return false;
    if (word === "written" && words[at + 1] === "in") return false;
    const before = clause.slice(0, at).findLast((one) => !/ly$|^(also|then)$/.test(one)) ?? "";
    return word.endsWith("ing") ? before === "and" && opensObject(words[at + 1]) : /^(is|are|gets?)$/.test(before);
  });
}

/** The verb of `merged`, `committed`, `creating` or `written`. */
function verbOfParticiple(word: string): Verb | undefined {
  const stem = /^(.{2,})(ed|ing|(?<=writ)ten)$/.exec(word)?.[1];
  if (!stem) return undefined;
  return [`${stem}e`, stem, stem.replace(/(.)\1$/, "$1")].map((base) => verbAt([base], 0)).find(Boolean);
}
