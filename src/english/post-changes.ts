/** Finds the verbs by which a POST says that it changes something. */
import { bareVerb, lastVerb, type Phrase, takesObject, verbAt } from "./phrases.ts";
import { proseChanges } from "./post-prose.ts";
import { takesQuery } from "./post-shape.ts";
import { summaryReads, titlesAgree, verbForNoun } from "./post-votes.ts";
import { changesData, destroysData, isLikelyVerb, onlyReads, type Verb } from "./verbs.ts";
import type { Described, Wording } from "./wording.ts";
import { singular, wordSet } from "./words.ts";

/** How much a sign of a write weighs. A `firm` one outweighs everything, and a `weak` one all but a high score. */
export type Strength = "firm" | "weak";

/** Verbs that may only bring the input to the server, and the paths at which that is all that they do. */
const DELIVERING = wordSet("send submit post upload");
const ANSWERING = wordSet("search lookup calculate estimate recognize detect classify parse decode");

const isLikelyChange = (verb?: Verb) => changesData(verb) && isLikelyVerb(verb);

/** An unknown verb is weak, and so is a word of change that is probably a noun, as in `/account_update_history`. */
export function findChange(wording: Wording, operation: Described): Strength | undefined {
  const { summary } = wording;
  const counts = (sentence: Phrase) => !onlyDelivers(sentence, wording, operation);
  if (sentenceChanges(summary) && counts(summary) && !isTitle(wording)) return "firm";
  const isClear = titlesAgree(wording);
  const inNames = findChangeInNames(wording, operation, isClear);
  if (inNames === "firm" || proseChanges(wording)) return "firm";
  const [first] = wording.description;
  if (first && (isClear ? opensWithChange(first) : sentenceChanges(first)) && counts(first)) return "firm";
  return ([summary.verb, ...summary.others].some(changesData) && counts(summary)) || hasUnknownVerb(summary)
    ? "weak"
    : inNames;
}

/** "Block Information" names a thing, where the description goes on "Get the details of a block". */
function isTitle({ summary, description: [first] }: Wording): boolean {
  const mayBeNoun = summary.verb?.isVerb === "sometimes" && !takesObject(summary) && !summary.others.length;
  return mayBeNoun && first?.verb?.effect === "read" && first.verb.isVerb === "always";
}

/** Whether its verb changes something, or one that is joined to it at once: "Retrieve and update the fields". */
const opensWithChange = ({ verb, words }: Phrase) =>
  changesData(verb) || (/^(and|or)$/.test(words[1] ?? "") && isLikelyChange(verbAt(words.map(singular), 2)));

/** After "and", a word such as `order` may be one more thing to get: "Get customers and orders". */
function sentenceChanges({ verb, others }: Phrase): boolean {
  const isSecondVerb = (other: Verb) => isLikelyVerb(other) || !isLikelyVerb(verb) || other.action === "act";
  return changesData(verb) || others.some((other) => changesData(other) && isSecondVerb(other));
}

/** "Send an image" at `/recognize` only says how the input gets there. At `/preview` it may send an email. */
function onlyDelivers({ verb, others, words }: Phrase, { path }: Wording, operation: Described): boolean {
  // "Upload and classify a document" does both.
  if (words[1] === "and") return false;
  const asked = bareVerb(path)?.word ?? "";
  const isAnswered = ANSWERING.has(asked) || (asked === "query" && takesQuery(operation));
  return isAnswered && DELIVERING.has(verb?.word ?? "") && !others.some(changesData);
}

/** "Like a list" has a verb that the table lacks, and so an unknown effect. */
const hasUnknownVerb = (sentence: Phrase) =>
  !sentence.verb && takesObject(sentence) && sentence.words[1] !== "this" && !verbForNoun(sentence.words[0]);

function findChangeInNames(wording: Wording, operation: Described, isClear: boolean): Strength | undefined {
  const { path, parent, id } = wording;
  const names = isDjangoId(operation) && summaryReads(wording) ? [path] : [path, id];
  if (names.some(({ others }) => others.some(changesData))) return "firm";
  // Where the titles agree on a read, the later verbs of a name are parts of its object: `previewUpdateSubscription`.
  // Some generators call every POST `create`: `createSchedulePreview` at `/preview`, "Preview a schedule".
  const isOutvoted = (name: Phrase) =>
    name === id && id.verb?.word === "create" && bareVerb(path) === wording.summary.verb;
  if (isClear) return names.some((name) => isLikelyChange(name.verb) && !isOutvoted(name)) ? "firm" : undefined;
  if (isLikelyChange(parent.verb) || isLikelyChange(bareVerb(wording.group))) return "firm";
  const changing = names.filter(nameChanges);
  if (!changing.length) return undefined;
  return summaryReads(wording) && changing.every(hasOnlyInnerVerb) ? "weak" : "firm";
}

/** Django REST framework ends the id of every POST in `_create`. On a collection, it means it. */
const isDjangoId = ({ id = "", siblingGet, hasItems }: Described) => id.endsWith("_create") && !siblingGet && !hasItems;

/** `search_delete` changes something. In `getUpdateStatus`, the second verb is part of a thing. */
function nameChanges(name: Phrase): boolean {
  if (name.verb?.isVerb === "always" && onlyReads(name.verb) && name.words.length > 2) return false;
  return changesData(bareVerb(name)) || name.words.some((_, at) => isLikelyChange(verbAt(name.words, at)));
}

/** Whether its verb of change stands neither first nor last, and destroys nothing. */
function hasOnlyInnerVerb(name: Phrase): boolean {
  const destroys = name.words.some((_, at) => destroysData(verbAt(name.words, at)));
  return !changesData(name.verb) && !changesData(lastVerb(name)) && !destroys;
}
