/** Signs of a change in a POST's prose, inputs or reply, where its verb shows none. */
import { splitWords } from "../../base/text.ts";
import { asksQuestion, mentions } from "../phrases.ts";
import { carriesData, hasField, onlyAcknowledges } from "../post-shape.ts";
import { summaryReads } from "../post-votes.ts";
import { changesData, onlyReads } from "../verbs.ts";
import { wordSet } from "../words.ts";
import { type Candidate, endsIn, LISTING, SUPPOSING } from "./candidate.ts";

/** Words by which the first sentences admit a change. */
const CHANGED = wordSet(`created newly updated deleted saved persisted marked charged consumed async asynchronous
  asynchronously`);

/** The words of a field that counts changed things. */
const TALLIES = wordSet("num number count total rows");
const CHANGES = wordSet("updated deleted inserted modified affected changed removed imported");

/** Verbs that open the name of a switch, and the words after which they are nouns instead: `storeId`. */
const ORDERS = wordSet("store save persist delete");
const QUALITIES = wordSet("id ids name code number type key url password count");

const CALLBACKS = wordSet("callback");

/** Open verbs that hand out a new key, or work from a queue. */
const HANDING_OUT = wordSet("generate poll acquire");

const MESSAGE_PARTS = ["from sender", "to recipient", "text message body"].map(wordSet);
const NEW_PASSWORDS = wordSet("newpassword");

/** Phrases that admit a change, wherever they stand. */
const MAKES =
  /\b(also creates|by creating|and (store|persist)|send(s|ing)? a test|(creates|generates|gets?|will create|will generate) a new|generates? a unique|will be (created|added)|not idempotent|pre-?signed)\b/i;

/** Verbs whose whole answer may be whether the call succeeded, or a header. */
const CHECKING = wordSet("validate check lint test ping count");

export function admitsMaking({ operation }: Candidate): boolean {
  return MAKES.test(`${operation.summary} ${operation.description}`);
}

/** A reply such as `{ numEpisodesUpdated }` or `{ deleted_count }` says what the call changed. */
export function countsChanges({ operation: { reply }, says }: Candidate): boolean {
  const isTally = (words: string[]) => [TALLIES, CHANGES].every((set) => words.some((word) => set.has(word)));
  return !says(...SUPPOSING, ...LISTING) && !!reply?.fields?.some((field) => isTally(splitWords(field)));
}

/** An input such as `persist` or `storeResult` lets the call change something. */
export function takesOrder({ operation: { inputs = [] }, says }: Candidate): boolean {
  const isOrder = ([verb = "", object]: string[]) =>
    ORDERS.has(verb) && (object === undefined ? verb !== "store" : !QUALITIES.has(object));
  return !says(...LISTING) && inputs.map(splitWords).some(isOrder);
}

/** Authors copy a GET and forget to change its summary. A true second form has its inputs, or a name that reads. */
export function copiesGet({
  operation: { summary, inputs = [], siblingGet: get },
  wording,
  votes,
}: Candidate): boolean {
  if (!summary || summary !== get?.summary || inputs.some((input) => get.inputs?.includes(input))) return false;
  return !onlyReads(wording.id.verb) && !votes.some(({ source }) => source === "name");
}

/** A provider posts to a callback to finish a login or a payment, whatever the GET beside it does. */
export function receivesCallback({ wording: { path } }: Candidate): boolean {
  return endsIn(path, CALLBACKS) && !onlyReads(path.verb);
}

export function admitsChange({ wording, operation, says, fetches, isClear }: Candidate): boolean {
  const { id, summary, description } = wording;
  // To get "a previously created order" creates nothing, and nor does an estimate of "the fees that would be created".
  const getsThing = fetches && (isClear || (summaryReads(wording) && !operation.siblingGet));
  const isAboutObject = getsThing || (isClear && says(...SUPPOSING)) || asksQuestion(summary);
  return id.words.includes("async") || (!isAboutObject && mentions([summary, description[0]], CHANGED));
}

/** A call that replies with only its outcome, or the id that it was given, is made for its effect. */
export function answersNothing({ operation, says, computes }: Candidate): boolean {
  if (onlyAcknowledges(operation)) return !says(...CHECKING);
  if (computes) return false;
  const { inputs = [], reply } = operation;
  const [field = "", ...others] = reply?.fields ?? [];
  return !others.length && inputs.includes(field) && /(id|arn)$/i.test(field);
}

/** Generators describe every reply alike, so "Created" alone says little. */
export function repliesOfChange({ operation: { reply } }: Candidate): boolean {
  return /\b(newly|(is|was|been|successfully) (created|updated|deleted|saved|sent|posted))\b/i.test(
    reply?.description ?? "",
  );
}

/** "Returns the job" is true of a write too, so it does not outweigh a name such as `AcknowledgeJob`. */
export function isNamedForChange({ wording: { id }, votes }: Candidate): boolean {
  const onlyReturns = votes.length > 0 && votes.every(({ verb }) => verb.word === "return");
  return onlyReturns && (changesData(id.verb) || HANDING_OUT.has(id.verb?.word ?? ""));
}

/** A sender, a recipient and a text make a message, unless the first two are languages. */
export function sendsMessage({ operation: { inputs }, votes }: Candidate): boolean {
  return !votes.length && MESSAGE_PARTS.every((part) => hasField(inputs, part));
}

export const setsPassword = ({ operation: { inputs }, says }: Candidate): boolean =>
  !says(...CHECKING) && hasField(inputs, NEW_PASSWORDS);

/** With no input, no known reply and no word of reading, there is nothing that a score could rest on. */
export function showsNothing({ operation, votes }: Candidate): boolean {
  const { reply } = operation;
  return !votes.length && !carriesData(operation) && !reply?.fields?.length && !reply?.isList;
}
