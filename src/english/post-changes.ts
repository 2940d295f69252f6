/** Finds the verbs by which a POST says that it changes something. Any one of them outweighs all evidence of a read. */
import { bareVerb, opensObject, type Phrase, takesObject, verbAt } from "./phrases.ts";
import { takesQuery } from "./post-shape.ts";
import { summaryReads, titlesAgree, verbForNoun } from "./post-votes.ts";
import { changesData, isLikelyVerb, onlyReads, type Verb } from "./verbs.ts";
import type { Described, Wording } from "./wording.ts";
import { singular, wordSet } from "./words.ts";

/** Words after which a verb tells what else the call does. */
const SEQUELS = wordSet("and then also will");

/** Verbs that may only bring the input to the server, and the paths at which that is all that they do. */
const DELIVERING = wordSet("send submit post upload");
const ANSWERING = wordSet("search lookup calculate estimate recognize detect classify parse decode");

const isLikelyChange = (verb?: Verb) => changesData(verb) && isLikelyVerb(verb);

export function statesChange(wording: Wording, operation: Described): boolean {
  const { summary } = wording;
  if ((sentenceChanges(summary) && !onlyDelivers(summary, wording, operation)) || hasUnknownVerb(summary)) return true;
  const isClear = titlesAgree(wording);
  return namesChange(wording, operation, isClear) || proseChanges(wording, operation, isClear);
}

/** "Send an image" at `/recognize` only says how the input gets there. At `/preview` it may send an email. */
function onlyDelivers({ verb, others }: Phrase, { path }: Wording, operation: Described): boolean {
  const asked = bareVerb(path)?.word ?? "";
  const isAnswered = ANSWERING.has(asked) || (asked === "query" && takesQuery(operation));
  return isAnswered && DELIVERING.has(verb?.word ?? "") && !others.some(changesData);
}

/** "Like a list" has a verb that the table lacks, and so an unknown effect. */
const hasUnknownVerb = (sentence: Phrase) =>
  !sentence.verb && takesObject(sentence) && sentence.words[1] !== "this" && !verbForNoun(sentence.words[0]);

function namesChange(wording: Wording, operation: Described, isClear: boolean): boolean {
  const { path, parent, id } = wording;
  const names = isDjangoId(operation) && summaryReads(wording) ? [path] : [path, id];
  if (names.some(({ others }) => others.some(changesData))) return true;
  // Where the titles agree on a read, the later verbs of a name are parts of its object: `previewUpdateSubscription`.
  // Some generators call every POST `create`: `createSchedulePreview` at `/preview`, "Preview a schedule".
  const isOutvoted = (name: Phrase) =>
    name === id && id.verb?.word === "create" && bareVerb(path) === wording.summary.verb;
  if (isClear) return names.some((name) => isLikelyChange(name.verb) && !isOutvoted(name));
  return names.some(nameChanges) || isLikelyChange(parent.verb) || isLikelyChange(bareVerb(wording.group));
}

/** Django REST framework ends the id of every POST in `_create`. On a collection, it means it. */
const isDjangoId = ({ id = "", siblingGet, hasItems }: Described) => id.endsWith("_create") && !siblingGet && !hasItems;

/** `search_delete` changes something. In `getUpdateStatus`, the second verb is part of a thing. */
function nameChanges(name: Phrase): boolean {
  if (name.verb?.isVerb === "always" && onlyReads(name.verb) && name.words.length > 2) return false;
  return changesData(bareVerb(name)) || name.words.some((_, at) => isLikelyChange(verbAt(name.words, at)));
}

function proseChanges(wording: Wording, operation: Described, isClear: boolean): boolean {
  const { summary, description } = wording;
  const [first, ...later] = description;
  const opensWithChange = first && (isClear ? changesData(first.verb) : sentenceChanges(first));
  if (opensWithChange && !onlyDelivers(first, wording, operation)) return true;
  // A later "Deletes the draft" is about this call, where "Delete the draft" is advice to the reader.
  if (later.some((one) => changesData(one.verb) && takesObject(one) && one.words[0]?.endsWith("s"))) return true;
  return [summary, ...description].some((sentence, at) => goesOnToChange(sentence, at < 2));
}

/** After "and", a word such as `order` may be one more thing to get: "Get customers and orders". */
function sentenceChanges({ verb, others }: Phrase): boolean {
  const isSecondVerb = (other: Verb) => isLikelyVerb(other) || !isLikelyVerb(verb) || other.action === "act";
  return changesData(verb) || others.some((other) => changesData(other) && isSecondVerb(other));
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
