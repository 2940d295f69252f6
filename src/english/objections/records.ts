/** Signs that a POST adds a record, or keeps the result of its work. */
import { asksQuestion, bareVerb, endsInPlural } from "../phrases.ts";
import {
  answersWithFile,
  answersWithId,
  answersWithVerdict,
  carriesContent,
  carriesData,
  countData,
  createsOrAccepts,
  hasField,
  isTwinOfGet,
  namesStoredThing,
  takesContent,
  takesQuery,
} from "../post-shape.ts";
import { onlyReads } from "../verbs.ts";
import { mainSentence } from "../wording.ts";
import { wordSet } from "../words.ts";
import { type Candidate, LISTING, SUPPOSING } from "./candidate.ts";

/** Fields of a reply that is a new record, or a credential. */
const RECORD_FIELDS = wordSet("createdat created progress");
const SUCCESSES = wordSet("success");
const NAMES = wordSet("name title");
/** Verbs whose result is usually kept, where they work on a stored thing. */
const PROCESSING = wordSet("analyze analyse classify extract match parse recognize summarize translate");

/** Whether it is accepted for later, or replies with the id of what it added, as a saved search does. */
export function createsRecord({ operation }: Candidate): boolean {
  if (operation.statuses?.includes("202")) return true;
  return answersWithId(operation) && (!!operation.hasItems || createsOrAccepts(operation));
}

/** Whether it answers 201, or has items below its path, with no id in its reply to show a new one. */
export function mayCreateRecord({ operation, votes, says, isClear }: Candidate): boolean {
  const isLookup = votes.some(({ verb, isStrong }) => isStrong && verb.effect === "read");
  if (operation.hasItems) return createsOrAccepts(operation) || !(isLookup || isTwinOfGet(operation));
  // NestJS answers every POST with 201, so a clear search outweighs that.
  return createsOrAccepts(operation) && !(isClear && says(...LISTING));
}

/** A reply that is little more than an id, or that gives an id to the name that was sent, is a thing just made. */
export function repliesWithNewThing({ operation, votes }: Candidate): boolean {
  const { inputs = [], reply } = operation;
  const isLookup = votes.some(({ verb }) => verb.isVerb === "always" || verb.word === "lookup");
  if (isLookup || !answersWithId(operation)) return false;
  const isNamed = hasField(inputs, NAMES) && hasField(reply?.fields, NAMES);
  return isNamed || (reply?.fields?.length ?? 0) <= 2;
}

/** To convert a lead or a recovery point is to make another stored thing of it. */
export function convertsRecord({ wording, operation }: Candidate): boolean {
  const verb = mainSentence(wording).verb ?? wording.id.verb;
  return verb?.word === "convert" && !takesContent(wording, operation) && !!operation.inputs?.some(namesStoredThing);
}

export function offersForSale({ wording: { summary } }: Candidate): boolean {
  return /^lists? (an?|your) (.* )?(sale|rent|auction|marketplace|offer)\b/.test(summary.words.join(" "));
}

/** In `/search-indexes`, with nothing else that says so, the verb is only part of a collection's name. */
export function namesCollection({ wording: { path }, operation, votes }: Candidate): boolean {
  const isNoun = votes.length > 0 && votes.every(({ source, isStrong }) => source === "name" && !isStrong);
  return isNoun && path.words.length > 1 && endsInPlural(path) && !takesQuery(operation);
}

/** "Fetch from all feeds" has no object, because what it fetches is stored and not returned. */
export function pullsIn({ wording: { path, id, summary } }: Candidate): boolean {
  return [path, id, summary].some(({ words }) => /^(fetch|pull)(es|s)? from\b/.test(words.join(" ")));
}

/** A result that has an id has been stored, if it has a date too or comes from a collection such as `/calculations`. */
export function keepsResult({ wording: { path }, operation, computes, says }: Candidate): boolean {
  if (!computes || says(...SUPPOSING) || !answersWithId(operation)) return false;
  return hasField(operation.reply?.fields, RECORD_FIELDS) || /tions$/.test(path.words.at(-1) ?? "");
}

/** To download or fetch something, and not reply with it, often attaches it, refreshes it or uses up a licence. */
export function keepsWhatItFetches({ wording, operation, votes, says, fetches }: Candidate): boolean {
  if (!fetches || answersWithFile(operation)) return false;
  const { summary, hasParameter } = wording;
  const isLookup = !hasParameter && (votes.some(({ isStrong }) => isStrong) || isTwinOfGet(operation));
  const isBare = onlyReads(summary.verb) ? hasParameter && !operation.inputs?.length : !countData(operation);
  return (says("download") && !isLookup) || (says("fetch") && isBare);
}

/** To process a stored thing is usually to record the result: "Summarize a chat" with a `chat_id`. */
export function processesStoredThing({ wording, operation, says, fetches }: Candidate): boolean {
  const { inputs = [] } = operation;
  if (fetches || says(...SUPPOSING) || takesContent(wording, operation) || takesQuery(operation)) return false;
  return says(...PROCESSING) && inputs.some(namesStoredThing) && !inputs.some(carriesContent);
}

/** Other work on a stored thing may record its result too: `/domains/{id}/validate`. */
export function worksOnStoredThing({ wording, operation, says, fetches, computes }: Candidate): boolean {
  const { path, summary, description, followsParameter } = wording;
  const { inputs = [] } = operation;
  if (!computes || says(...SUPPOSING) || takesContent(wording, operation) || takesQuery(operation)) return false;
  const isQuestion = [summary, description[0]].some(asksQuestion);
  // With no data in the request, there is only a stored thing to work on.
  const givesAnswer = fetches || says("calculate", "compute") || isQuestion || answersWithVerdict(operation);
  if (!carriesData(operation) && !givesAnswer) return true;
  if (!followsParameter) return false;
  if (inputs.length && inputs.every(namesStoredThing) && !says("check")) return true;
  // A check of a whole draft is about that draft, and not about the thing that it would replace.
  const checksDraft = says("validate", "check") && countData(operation) >= 4 && !answersWithId(operation);
  return !!bareVerb(path) && !(isQuestion && inputs.length) && !checksDraft;
}

/** "Suggest a name" asks for one, or hands one in. A 201, or a `success` with no query, shows the second. */
export function handsInSuggestion({ operation, says }: Candidate): boolean {
  const isHandedIn =
    createsOrAccepts(operation) || (hasField(operation.reply?.fields, SUCCESSES) && !takesQuery(operation));
  return says("suggest") && isHandedIn;
}

/** `/pages/{id}/fetch` refreshes the page from its source. If it only read, it would be a GET of the page. */
export function refetchesStoredThing({ wording: { path, followsParameter }, operation }: Candidate): boolean {
  return bareVerb(path)?.word === "fetch" && followsParameter && !carriesData(operation);
}
