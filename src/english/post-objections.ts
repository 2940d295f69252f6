/** The signs that a POST changes something. Any one of them outweighs all evidence of a read. */
import { splitWords } from "../base/text.ts";
import { bareVerb, mentions, opensObject, type Phrase, takesObject, verbAt } from "./phrases.ts";
import {
  answersWithFile,
  createsOrAccepts,
  hasField,
  namesStoredThing,
  saysNothingIsStored,
  startsJob,
  takesContent,
  takesQuery,
} from "./post-shape.ts";
import { impliedVerb, summaryReads, titlesAgree, type Vote, verbForNoun } from "./post-votes.ts";
import { changesData, isLikelyVerb, onlyReads, type Verb } from "./verbs.ts";
import type { Described, Wording } from "./wording.ts";
import { singular, wordSet } from "./words.ts";

/** Things that a server makes in order to hand them out, so that to get one is to create it. */
const ISSUED = wordSet(`new token credential credentials session ticket otp nonce captcha challenge sas jwt magic signed
  presigned upload login password secret lock lease next`);

/** Things that are issued even where the verb is `list`, as in Azure's `listAccountSas`. */
const GRANTS = wordSet("token sas url access code");

/** Facts about a thing. To get an upload's status issues no upload. */
const FACTS = wordSet("status statuses history statistics count counts");

/** To get an address is often to have one issued, for a login, an upload or a payment. */
const ADDRESSES = wordSet("url urls uri link links");

/** To get work from a queue is to take it, or at least to be seen polling. */
const POLLING = wordSet("queue worker runner poll");

/** Inputs that are programs, which may do anything. */
const PROGRAMS = wordSet("sql graphql gql sparql cypher gremlin statement statements command commands script mutation");
const DATABASES = wordSet("db database");

/** Verbs that look at a program and do not run it. */
const INSPECTING = wordSet("list describe validate parse");

/** Checks that use up a code, count as an attempt or record their finding. */
const PROOFS = wordSet("code pin verification mfa totp captcha otp token password drift");

/** To validate a number for one of these is to send it a code, as sms77's `ValidateForVoice` does. */
const CHALLENGES = wordSet("voice sms ownership");

/** Words by which the first sentences admit a change. */
const CHANGED = wordSet(`created newly updated deleted saved marked charged consumed async asynchronous
  asynchronously`);

/** Phrases that admit a change, wherever they stand. */
const MAKES =
  /\b(also creates|by creating|(creates|generates|gets?|will create|will generate) a new|will be created)\b/i;

/** Words that end the path of a POST which records that something was seen, or sends something back. */
const RECORDS = wordSet("read view views display return returns");

/** Verbs whose object is a collection, which they do not issue. */
const LISTING = wordSet("list search count filter describe paginate");

/** Open verbs that do no harm where a sentence clearly says what is worked out: `/simulate`, "Calculate prices". */
const EXPLAINABLE = wordSet("test evaluate simulate obtain");

/** Verbs that only ask what would be, whatever they are applied to. */
const SUPPOSING = wordSet("preview estimate compare diff explain");

/** Fields of a reply that is a new record, or a credential. */
const RECORD_FIELDS = wordSet("createdat created progress");
const CREDENTIAL_FIELDS = wordSet("accesstoken refreshtoken expiresin");

/** Words after which a verb tells what else the call does. */
const SEQUELS = wordSet("and then also will");

/** Whether any of its verbs says that it changes something. */
export function statesChange(wording: Wording, operation: Described): boolean {
  const { path, parent, group, summary } = wording;
  const names = isDjangoId(operation) && summaryReads(wording) ? [path] : [path, wording.id];
  if (sentenceChanges(summary) || names.some(({ others }) => others.some(changesData))) return true;
  // Where the titles agree on a read, other verbs in the names are parts of its object: `previewUpdateSubscription`.
  const isClear = titlesAgree(wording);
  if (names.some((name) => (isClear ? isLikelyChange(name.verb) : nameChanges(name)))) return true;
  // "Like a list" has a verb that the table lacks, and so an unknown effect.
  if (!summary.verb && takesObject(summary) && summary.words[1] !== "this" && !verbForNoun(summary.words[0]))
    return true;
  if (!isClear && (isLikelyChange(parent.verb) || isLikelyChange(bareVerb(group)))) return true;
  const [first, ...later] = wording.description;
  if (first && (isClear ? changesData(first.verb) : sentenceChanges(first))) return true;
  // A later "Deletes the draft" is about this call, where "Delete the draft" is advice to the reader.
  if (later.some((one) => changesData(one.verb) && takesObject(one) && one.words[0]?.endsWith("s"))) return true;
  return [summary, ...wording.description].some((sentence, at) => goesOnToChange(sentence, at < 2));
}

/** Django REST framework ends the id of every POST in `_create`. On a collection, it means it. */
const isDjangoId = ({ id = "", siblingGet, hasItems }: Described) => id.endsWith("_create") && !siblingGet && !hasItems;

/**
 * Whether a verb of change has an object further on in a sentence: "Translates a text and stores it", "Calling this
 * starts a job". After the opening, "and store it" is advice to the reader.
 */
function goesOnToChange({ words }: Phrase, isOpening: boolean): boolean {
  return words.some((word, at) => {
    const [before = "", after = ""] = [words[at - 1], words[at + 1]];
    if (!opensObject(after) || /^(query|request)$/.test(words[at + 2] ?? "")) return false;
    const verb = singular(word);
    if (!changesData(verbAt([verb], 0))) return false;
    if (SEQUELS.has(before)) return isOpening || verb !== word || before === "will";
    return isOpening && verb !== word && /^an?$/.test(after);
  });
}

const isLikelyChange = (verb?: Verb) => changesData(verb) && isLikelyVerb(verb);

/** After "and", a word such as `order` may be one more thing to get: "Get customers and orders". */
function sentenceChanges({ verb, others }: Phrase): boolean {
  const isSecondVerb = (other: Verb) => isLikelyVerb(other) || !isLikelyVerb(verb) || other.action === "act";
  return changesData(verb) || others.some((other) => changesData(other) && isSecondVerb(other));
}

/** `search_delete` changes something. In `getUpdateStatus`, the second verb is part of a thing. */
function nameChanges(name: Phrase): boolean {
  if (name.verb?.isVerb === "always" && onlyReads(name.verb) && name.words.length > 2) return false;
  return changesData(bareVerb(name)) || name.words.some((_, at) => isLikelyChange(verbAt(name.words, at)));
}

/** Whether a POST that sounds like a read is of a kind that often changes something. */
export function hasHiddenEffect(wording: Wording, operation: Described, votes: Vote[]): boolean {
  const { path, id, summary, description } = wording;
  const voted = votes.map(({ verb }) => verb);
  const computes = voted.some(({ effect }) => effect === "compute");
  const fetches = !computes || voted.some(({ effect }) => effect === "read");
  if (createsRecord(wording, operation, votes) || MAKES.test(`${operation.summary} ${operation.description}`))
    return true;
  if (runsProgram(wording, operation, voted) || (fetches && recordsAccess(wording, operation, voted))) return true;
  if (fetches && (endsIn(path, GRANTS) || endsIn(id, GRANTS))) return true;
  if (voted.some(({ word }) => LISTING.has(word))) return false;
  return (
    startsJob(operation) ||
    (!computes && answersNothing(operation)) ||
    hasOpenVerb(wording, operation, votes) ||
    (!(fetches && titlesAgree(wording)) && mentions([summary, description[0]], CHANGED)) ||
    hasField(operation.reply?.fields, CREDENTIAL_FIELDS) ||
    id.words.includes("async") ||
    getsIssuedThing(wording, operation, voted, fetches) ||
    (computes && (checksState(wording, operation, voted) || keepsResult(operation, voted)))
  );
}

/** Whether it adds to a collection, as a saved search or a stored prediction does. */
function createsRecord(wording: Wording, operation: Described, votes: Vote[]): boolean {
  const { statuses = [], reply, hasItems } = operation;
  const isLookup = votes.some(({ verb, isStrong }) => isStrong && verb.effect === "read");
  if (hasItems && (!isLookup || !!reply?.fields?.includes("id"))) return true;
  // NestJS answers every POST with 201, so a clear search outweighs that.
  const isSearch = isLookup && !hasItems && titlesAgree(wording) && votes.some(({ verb }) => LISTING.has(verb.word));
  return createsOrAccepts(operation) && (statuses.includes("202") || !isSearch || !!reply?.fields?.includes("id"));
}

/** A result that has an id and a date of its own has been stored. */
function keepsResult({ reply }: Described, voted: Verb[]): boolean {
  if (voted.some(({ word }) => SUPPOSING.has(word))) return false;
  return !!reply?.fields?.includes("id") && hasField(reply.fields, RECORD_FIELDS);
}

const endsIn = ({ words }: Phrase, endings: ReadonlySet<string>) => endings.has(words.at(-1) ?? "");

/** A call that returns nothing, or only the id that it was given, is made for its effect: AWS's `RetrieveTapeArchive`. */
function answersNothing({ statuses = [], inputs = [], reply }: Described): boolean {
  if (statuses.includes("204") && !statuses.includes("200")) return true;
  const [field = "", ...others] = reply?.fields ?? [];
  return !others.length && inputs.includes(field) && /(id|arn)$/i.test(field);
}

/** A verb such as `run` or `export` may do anything. */
function hasOpenVerb(wording: Wording, operation: Described, votes: Vote[]): boolean {
  const { path, id, summary, description } = wording;
  const isExplained =
    saysNothingIsStored(operation) || votes.some(({ isStrong, source }) => isStrong && source === "sentence");
  // After clear titles, a description only tells how the answer is worked out.
  const isClear = titlesAgree(wording) || (summary.verb?.effect === "compute" && summary.verb === path.verb);
  return [path, id, summary, isClear ? undefined : description[0]].some((phrase) => {
    if (phrase?.verb?.effect !== "open" || impliedVerb(phrase)) return false;
    if (votes.some(({ verb }) => verb === phrase.verb)) return false;
    // "Execute a search" only searches. A query may be a program, unless its parts are separate inputs.
    const object = phrase.words.slice(1, 4);
    if (object.includes("search") || (object.includes("query") && takesQuery(operation))) return false;
    return !(isExplained && EXPLAINABLE.has(phrase.verb.word));
  });
}

function runsProgram(wording: Wording, { inputs = [] }: Described, voted: Verb[]): boolean {
  const { path, parent, id, summary, description } = wording;
  const titles = [path, parent, id, summary];
  const isClear = titlesAgree(wording);
  if (INSPECTING.has(id.verb?.word ?? "") || (isClear && INSPECTING.has(summary.verb?.word ?? ""))) return false;
  // A database's query is text in its own language, unless it takes a filter, as Notion's does.
  const isQuery = voted.some(({ word }) => word === "query") && !inputs.includes("filter");
  if (hasField(inputs, PROGRAMS) || mentions([...titles, isClear ? undefined : description[0]], PROGRAMS)) return true;
  return isQuery && (mentions(titles, DATABASES) || mentions(description, PROGRAMS));
}

/** To download or fetch something for a stored thing is often to attach it, to refresh it or to use up a licence. */
function recordsAccess({ path, summary, hasParameter }: Wording, operation: Described, voted: Verb[]): boolean {
  const isExplained = (onlyReads(summary.verb) && isLikelyVerb(summary.verb)) || takesQuery(operation);
  if (!isExplained && (endsIn(path, RECORDS) || path.verb?.word === "return")) return true;
  if (answersWithFile(operation)) return false;
  const isBare = !operation.inputs?.length && (hasParameter || !onlyReads(summary.verb));
  return voted.some(({ word }) => (word === "download" && hasParameter) || (word === "fetch" && isBare));
}

function getsIssuedThing(wording: Wording, { inputs = [] }: Described, voted: Verb[], fetches: boolean): boolean {
  const { path, parent, id, summary, description } = wording;
  if (voted.some(({ word }) => word === "introspect" || word === "decode")) return false;
  const opening = (phrase: Phrase | undefined, length: number) =>
    phrase?.verb && { ...phrase, words: phrase.words.slice(0, length) };
  if (mentions([opening(summary, 4)], FACTS)) return false;
  const objects = [path, id, opening(summary, 8), opening(description[0], 4)];
  // A thing that is asked for by its id exists already.
  const existing = inputs.filter(namesStoredThing).map((input) => splitWords(input).at(-2));
  const issued = new Set([...ISSUED].filter((word) => !existing.includes(singular(word))));
  if (mentions([parent, ...objects], issued)) return true;
  return fetches && (mentions(objects, ADDRESSES) || mentions([summary, ...description.slice(0, 2)], POLLING));
}

/** A check of a stored thing often records its result: `/domains/{id}/validate`. */
function checksState(wording: Wording, operation: Described, voted: Verb[]): boolean {
  const { path, parent, id, summary, followsParameter } = wording;
  const { inputs = [] } = operation;
  const titles = [path, parent, id, summary];
  const has = (verb: string) => voted.some(({ word }) => word === verb);
  if (has("validate") && mentions(titles, CHALLENGES)) return true;
  if ((has("validate") || has("check") || has("detect")) && mentions(titles, PROOFS)) return true;
  if (!followsParameter || voted.some(({ word }) => SUPPOSING.has(word))) return false;
  if (inputs.length && inputs.every(namesStoredThing) && !has("check")) return true;
  const isQuestion = inputs.length > 0 && /^(if|whether)$/.test(summary.words[1] ?? "");
  return !!bareVerb(path) && !isQuestion && !takesContent(wording, operation) && !takesQuery(operation);
}
