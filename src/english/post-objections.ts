/** The kinds of POST that sound like reads, and often change something all the same. */
import { splitWords } from "../base/text.ts";
import { asksQuestion, bareVerb, endsInPlural, mentions, type Phrase } from "./phrases.ts";
import type { Strength } from "./post-changes.ts";
import {
  answersWithFile,
  answersWithId,
  answersWithList,
  answersWithResult,
  answersWithVerdict,
  carriesContent,
  carriesData,
  countData,
  createsOrAccepts,
  hasField,
  isTwinOfGet,
  namesStoredThing,
  onlyAcknowledges,
  saysNothingIsStored,
  startsJob,
  takesContent,
  takesQuery,
} from "./post-shape.ts";
import { triesWithEffect } from "./post-trials.ts";
import { impliedVerb, summaryReads, titlesAgree, type Vote } from "./post-votes.ts";
import { isLikelyVerb, onlyReads } from "./verbs.ts";
import { type Described, mainSentence, type Wording } from "./wording.ts";
import { singular, wordSet } from "./words.ts";

/** Things that a server makes in order to hand them out, so that to get one is to create it. */
const ISSUED = wordSet(`new token credential credentials session ticket otp nonce captcha challenge sas jwt magic signed
  presigned temporary upload login password secret lock lease next`);

/** The words among those that describe the next one. */
const FRESH = wordSet("new magic signed presigned temporary upload");

/** What may follow the noun that is a verb's object. */
const ENDS_OBJECT = /^(|for|of|to|from|with|by|that|which|and|or|in|on|via|using|id|key|keys|pair|value|v)$/;

/** Things that are issued even where the verb is `list`, as in Azure's `listAccountSas`. */
const GRANTS = wordSet("token sas url access code pin");

/** Facts about a thing. To get an upload's status issues no upload. */
const FACTS = wordSet(
  "status statuses history statistics count counts metadata info information balances usage totals",
);

/** To get an address is often to have one issued, for a login, an upload or a payment. */
const ADDRESSES = wordSet("url urls uri link links");

/** To get work from a queue is to take it, or at least to be seen polling. */
const POLLING = wordSet("queue worker runner poll");

/** Programs may do anything. Without a language, the word may mean a thing, such as a bank's statement. */
const LANGUAGES = wordSet("sql graphql gql sparql cypher gremlin mutation jsonrpc");
const PROGRAMS = new Set([...LANGUAGES, ...wordSet("statement statements command commands script")]);
const FILTERS = wordSet("filter filters where groupby");
const DATABASES = wordSet("db database");

/** Verbs that look at a program and do not run it. */
const INSPECTING = wordSet("list describe validate parse lint compile");

/** Checks that use up a code, count as an attempt or record their finding. */
const PROOFS = wordSet("code pin verification mfa totp captcha otp token password drift license licensee");

/** To validate one of these with a token that was sent out is to confirm it. A reply with a token is a login. */
const PROVEN = wordSet("email account user invite invitation registration signup phone");
const SENT_PROOFS = wordSet("token otp jwt");

/** To validate a number for one of these is to send it a code, as sms77's `ValidateForVoice` does. */
const CHALLENGES = wordSet("voice sms ownership");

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

/** Phrases that admit a change, wherever they stand. */
const MAKES =
  /\b(also creates|by creating|and (store|persist)|send(s|ing)? a test|(creates|generates|gets?|will create|will generate) a new|will be (created|added)|not idempotent|pre-?signed)\b/i;

/** Words that end the path of a POST which records that something was seen, or sends something back. */
const RECORDS = wordSet("read view views display return returns");

/** Verbs whose object is a collection, which they do not issue. */
const LISTING = wordSet("list search count filter describe paginate");

/** Open verbs that do no harm where a sentence clearly says what is worked out: `/simulate`, "Calculate prices". */
const EXPLAINABLE = wordSet("test evaluate simulate obtain ping");

/** Verbs that only ask what would be, whatever they are applied to. */
const SUPPOSING = wordSet("preview estimate compare diff explain");

/** Verbs whose whole answer may be whether the call succeeded, or a header. */
const CHECKING = wordSet("validate check lint test ping count");

/** Things that are marked as read. */
const MESSAGES = wordSet(`notification notifications message messages chat conversation thread mail email inbox alert
  alerts announcement announcements feed news article post comment book chapter`);

/** Fields of a reply that is a new record, or a credential. */
const RECORD_FIELDS = wordSet("createdat created progress");
const NAMES = wordSet("name title");
const CREDENTIAL_FIELDS = wordSet("accesstoken refreshtoken expiresin");

/** To choose how long a thing lasts is to have it issued. */
const LIFETIMES = wordSet("ttl expiresin lifetime");

/** Verbs whose result is usually kept, where they work on a stored thing. */
const PROCESSING = wordSet("analyze analyse classify extract match parse recognize summarize translate");

/** A POST that has some evidence of being a read. */
interface Candidate {
  wording: Wording;
  operation: Described;
  votes: Vote[];
  /** Whether any vote is for one of these verbs. */
  says: (...verbs: string[]) => boolean;
  /** Whether its verbs get something that exists, and whether they work something out. Both may hold. */
  fetches: boolean;
  computes: boolean;
  /** Whether its summary and one of its names agree that it reads. */
  isClear: boolean;
}

/** A sign of a write, under the name of the test that found it. */
export interface Objection {
  name: string;
  strength: Strength;
}

type Tests = Record<string, (candidate: Candidate) => boolean>;

/** These hold whatever the evidence of a read. */
const ALWAYS: Record<Strength, Tests> = {
  firm: {
    createsRecord,
    repliesWithNewThing,
    answersNothing,
    admitsMaking,
    countsChanges,
    takesOrder,
    convertsRecord,
    offersForSale,
    namesCollection,
    copiesGet,
    receivesCallback,
    pullsIn,
    runsProgram: (candidate) => involvesProgram(candidate, LANGUAGES),
    triesWithEffect: ({ wording, operation, computes }) => !computes && triesWithEffect(wording, operation),
    executesQuery,
    recordsAccess,
    getsGrant,
  },
  weak: {
    mayCreateRecord,
    keepsWhatItFetches,
    mayRunProgram: (candidate) => involvesProgram(candidate, PROGRAMS),
    mayRecordAccess,
    repliesOfChange,
  },
};

/** These do not hold against a verb that lists, or against clear titles and a promise that nothing is stored. */
const UNLESS_EXCUSED: Record<Strength, Tests> = {
  firm: {
    startsJob: ({ operation }) => startsJob(operation),
    admitsChange,
    getsIssuedThing: (candidate) => involvesIssuedThing(candidate, asksFor),
    usesUpProof,
    processesStoredThing,
    keepsResult,
  },
  weak: { hasOpenVerb, worksOnStoredThing, mayGetIssuedThing: (candidate) => involvesIssuedThing(candidate, mentions) },
};

const listRows = (table: Record<Strength, Tests>) =>
  Object.entries(table).flatMap(([strength, tests]) =>
    Object.entries(tests).map(([name, holds]) => ({ name, strength: strength as Strength, holds })),
  );

const EXCUSED_ROWS = listRows(ALWAYS);
const ALL_ROWS = [...EXCUSED_ROWS, ...listRows(UNLESS_EXCUSED)];

/** The signs that a POST is of a kind that often changes something. */
export function findObjections(wording: Wording, operation: Described, votes: Vote[]): Objection[] {
  const says = (...verbs: string[]) => votes.some(({ verb }) => verbs.includes(verb.word));
  const computes = votes.some(({ verb }) => verb.effect === "compute");
  const fetches = !computes || votes.some(({ verb }) => verb.effect === "read");
  const isClear = titlesAgree(wording);
  const candidate = { wording, operation, votes, says, fetches, computes, isClear };
  const isExcused = says(...LISTING) || (isClear && saysNothingIsStored(operation));
  return (isExcused ? EXCUSED_ROWS : ALL_ROWS).filter(({ holds }) => holds(candidate));
}

const endsIn = ({ words }: Phrase, endings: ReadonlySet<string>) => endings.has(words.at(-1) ?? "");

/** Whether it is accepted for later, or replies with the id of what it added, as a saved search does. */
function createsRecord({ operation }: Candidate): boolean {
  if (operation.statuses?.includes("202")) return true;
  return answersWithId(operation) && (!!operation.hasItems || createsOrAccepts(operation));
}

/** Whether it answers 201, or has items below its path, with no id in its reply to show a new one. */
function mayCreateRecord({ operation, votes, says, isClear }: Candidate): boolean {
  const isLookup = votes.some(({ verb, isStrong }) => isStrong && verb.effect === "read");
  if (operation.hasItems) return createsOrAccepts(operation) || !(isLookup || isTwinOfGet(operation));
  // NestJS answers every POST with 201, so a clear search outweighs that.
  return createsOrAccepts(operation) && !(isClear && says(...LISTING));
}

/** A reply that is little more than an id, or that gives an id to the name that was sent, is a thing just made. */
function repliesWithNewThing({ operation, votes }: Candidate): boolean {
  const { inputs = [], reply } = operation;
  const isLookup = votes.some(({ verb }) => verb.isVerb === "always" || verb.word === "lookup");
  if (isLookup || !answersWithId(operation)) return false;
  const isNamed = hasField(inputs, NAMES) && hasField(reply?.fields, NAMES);
  return isNamed || (reply?.fields?.length ?? 0) <= 2;
}

function admitsMaking({ operation }: Candidate): boolean {
  return MAKES.test(`${operation.summary} ${operation.description}`);
}

/** A reply such as `{ numEpisodesUpdated }` or `{ deleted_count }` says what the call changed. */
function countsChanges({ operation: { reply }, says }: Candidate): boolean {
  const isTally = (words: string[]) => [TALLIES, CHANGES].every((set) => words.some((word) => set.has(word)));
  return !says(...SUPPOSING, ...LISTING) && !!reply?.fields?.some((field) => isTally(splitWords(field)));
}

/** An input such as `persist` or `storeResult` lets the call change something. */
function takesOrder({ operation: { inputs = [] }, says }: Candidate): boolean {
  const isOrder = ([verb = "", object]: string[]) =>
    ORDERS.has(verb) && (object === undefined ? verb !== "store" : !QUALITIES.has(object));
  return !says(...LISTING) && inputs.map(splitWords).some(isOrder);
}

/** To convert a lead or a recovery point is to make another stored thing of it. */
function convertsRecord({ wording, operation }: Candidate): boolean {
  const verb = mainSentence(wording).verb ?? wording.id.verb;
  return verb?.word === "convert" && !takesContent(wording, operation) && !!operation.inputs?.some(namesStoredThing);
}

function offersForSale({ wording: { summary } }: Candidate): boolean {
  return /^lists? (an?|your) (.* )?(sale|rent|auction|marketplace|offer)\b/.test(summary.words.join(" "));
}

/** In `/search-indexes`, with nothing else that says so, the verb is only part of a collection's name. */
function namesCollection({ wording: { path }, operation, votes }: Candidate): boolean {
  const isNoun = votes.length > 0 && votes.every(({ source, isStrong }) => source === "name" && !isStrong);
  return isNoun && path.words.length > 1 && endsInPlural(path) && !takesQuery(operation);
}

/** Authors copy a GET and forget to change its summary. A true second form has its inputs, or a name that reads. */
function copiesGet({ operation: { summary, inputs = [], siblingGet: get }, wording, votes }: Candidate): boolean {
  if (!summary || summary !== get?.summary || inputs.some((input) => get.inputs?.includes(input))) return false;
  return !onlyReads(wording.id.verb) && !votes.some(({ source }) => source === "name");
}

/** A provider posts to a callback to finish a login or a payment, whatever the GET beside it does. */
function receivesCallback({ wording: { path }, votes }: Candidate): boolean {
  return endsIn(path, CALLBACKS) && !votes.some(({ isStrong }) => isStrong);
}

/** "Fetch from all feeds" has no object, because what it fetches is stored and not returned. */
function pullsIn({ wording: { path, id, summary } }: Candidate): boolean {
  return [path, id, summary].some(({ words }) => /^(fetch|pull)(es|s)? from\b/.test(words.join(" ")));
}

function admitsChange({ wording, operation, says, fetches, isClear }: Candidate): boolean {
  const { id, summary, description } = wording;
  // To get "a previously created order" creates nothing, and nor does an estimate of "the fees that would be created".
  const getsThing = fetches && (isClear || (summaryReads(wording) && !operation.siblingGet));
  const isAboutObject = getsThing || (isClear && says(...SUPPOSING)) || asksQuestion(summary);
  return id.words.includes("async") || (!isAboutObject && mentions([summary, description[0]], CHANGED));
}

/** A result that has an id has been stored, if it has a date too or comes from a collection such as `/calculations`. */
function keepsResult({ wording: { path }, operation, computes, says }: Candidate): boolean {
  if (!computes || says(...SUPPOSING) || !answersWithId(operation)) return false;
  return hasField(operation.reply?.fields, RECORD_FIELDS) || /tions$/.test(path.words.at(-1) ?? "");
}

/** A call that replies with only its outcome, or the id that it was given, is made for its effect. */
function answersNothing({ operation, says, computes }: Candidate): boolean {
  if (onlyAcknowledges(operation)) return !says(...CHECKING);
  if (computes) return false;
  const { inputs = [], reply } = operation;
  const [field = "", ...others] = reply?.fields ?? [];
  return !others.length && inputs.includes(field) && /(id|arn)$/i.test(field);
}

/** A verb such as `run` or `export` may do anything. */
function hasOpenVerb({ wording, operation, votes, says, isClear }: Candidate): boolean {
  const { path, id, summary, description } = wording;
  // "Checks the input and then performs the action"
  if (summary.others.some(({ effect, action }) => effect === "open" && action === "act")) return true;
  if (inputsFitVerb(wording, operation, votes)) return false;
  const isExplained =
    saysNothingIsStored(operation) || votes.some(({ isStrong, source }) => isStrong && source === "sentence");
  // After clear titles, a description only tells how the answer is worked out.
  const isSettled = isClear || (summary.verb?.effect === "compute" && summary.verb === path.verb);
  return [path, id, summary, isSettled ? undefined : description[0]].some((phrase) => {
    if (phrase?.verb?.effect !== "open" || impliedVerb(phrase) || says(phrase.verb.word)) return false;
    // "Execute a search" only searches. A query may be a program, unless its parts are separate inputs.
    const object = phrase.words.slice(1, 4).map(singular);
    if (object.includes("search") || (object.includes("query") && takesQuery(operation))) return false;
    return !(isExplained && EXPLAINABLE.has(phrase.verb.word));
  });
}

/** A query or a content beside a clear verb leaves no doubt: "Request translation" at `/translate`, with a `text`. */
function inputsFitVerb(wording: Wording, operation: Described, votes: Vote[]): boolean {
  const hasClearName = votes.some(({ isStrong, source }) => isStrong && source === "name");
  if (takesQuery(operation)) return hasClearName && (answersWithResult(operation) || answersWithList(operation));
  const inPath = bareVerb(wording.path);
  const verb = isLikelyVerb(inPath) ? inPath : mainSentence(wording).verb;
  return verb?.effect === "compute" && inPath?.effect !== "open" && takesContent(wording, operation);
}

/** A query that is executed is a program, unless its parts are separate inputs. */
function executesQuery({ wording, operation: { inputs } }: Candidate): boolean {
  const executes = ({ verb, words }: Phrase) =>
    /^(run|execute)$/.test(verb?.word ?? "") && words.slice(1, 5).map(singular).includes("query");
  return wording.titles.some(executes) && !hasField(inputs, FILTERS);
}

/** Whether it takes a program, or its prose has one of the words for one. */
function involvesProgram({ wording, operation, says, isClear }: Candidate, words: ReadonlySet<string>): boolean {
  const { inputs = [] } = operation;
  const { id, summary, description, titles } = wording;
  if ([id, isClear ? summary : undefined].some((title) => INSPECTING.has(title?.verb?.word ?? ""))) return false;
  if (hasField(inputs, PROGRAMS)) return true;
  // "Search commands" with a filter and an order looks among stored ones.
  if (says("search") && takesQuery(operation)) return false;
  const isRun = titles.some(({ verb }) => verb?.effect === "open") || says("query");
  if (mentions([...titles, isClear ? undefined : description[0]], isRun ? PROGRAMS : words)) return true;
  // A database's query is text in its own language, unless it takes a filter, as Notion's does.
  const isQuery = says("query") && !inputs.includes("filter");
  return isQuery && (mentions(titles, DATABASES) || mentions(description, words));
}

/** A path that ends in `read` or `view` marks something as seen, unless the summary or the inputs explain the word. */
function mayRecordAccess({ wording, operation, fetches }: Candidate): boolean {
  const { path, summary, hasParameter, followsParameter } = wording;
  if (!fetches || !(endsIn(path, RECORDS) || path.verb?.word === "return")) return false;
  if ((onlyReads(summary.verb) && isLikelyVerb(summary.verb)) || takesQuery(operation)) return false;
  if (summary.verb?.effect === "compute") return hasParameter;
  const readsData = summary.verb?.word === "read" && !followsParameter && answersWithResult(operation);
  return !readsData || mentions(wording.titles, MESSAGES);
}

/** Only a call that reads or views something other than a message, and takes data, may be harmless. */
function recordsAccess(candidate: Candidate): boolean {
  const { wording, operation } = candidate;
  const isSeen = wording.followsParameter || mentions(wording.titles, MESSAGES) || !carriesData(operation);
  return mayRecordAccess(candidate) && (isSeen || wording.path.verb?.word === "return");
}

/** Generators describe every reply alike, so "Created" alone says little. */
function repliesOfChange({ operation: { reply } }: Candidate): boolean {
  return /\b(newly|(is|was|been|successfully) (created|updated|deleted|saved|sent|posted))\b/i.test(
    reply?.description ?? "",
  );
}

/** To download or fetch something, and not reply with it, often attaches it, refreshes it or uses up a licence. */
function keepsWhatItFetches({ wording, operation, votes, says, fetches }: Candidate): boolean {
  if (!fetches || answersWithFile(operation)) return false;
  const { summary, hasParameter } = wording;
  const isLookup = !hasParameter && (votes.some(({ isStrong }) => isStrong) || isTwinOfGet(operation));
  const isBare = onlyReads(summary.verb) ? hasParameter && !operation.inputs?.length : !countData(operation);
  return (says("download") && !isLookup) || (says("fetch") && isBare);
}

function getsGrant({ wording: { path, id }, fetches }: Candidate): boolean {
  // In `searchByUrl`, the thing is the input.
  const asksForGrant = (name: Phrase) => endsIn(name, GRANTS) && !name.words.some((word) => /^(by|from)$/.test(word));
  return fetches && ([path, id].some(asksForGrant) || path.words.includes("sas"));
}

/** `isIn` tells whether the phrases have one of the things: anywhere, or as the very thing that is asked for. */
function involvesIssuedThing(
  { wording, operation, says, fetches, isClear }: Candidate,
  isIn: typeof mentions,
): boolean {
  const { inputs = [], reply } = operation;
  const { path, parent, id, summary, description } = wording;
  if (isClear && says("introspect", "decode", "parse", "preview")) return false;
  if (hasField(reply?.fields, CREDENTIAL_FIELDS) || (fetches && hasField(inputs, LIFETIMES))) return true;
  const opening = (phrase: Phrase | undefined, length: number) =>
    phrase?.verb && { ...phrase, words: phrase.words.slice(0, length) };
  if (mentions([opening(summary, 4)], FACTS)) return false;
  if (fetches && mentions([summary, ...description.slice(0, 2)], POLLING)) return true;
  // A query picks among things that exist.
  if (takesQuery(operation)) return false;
  const objects = [path, id, opening(summary, 8), opening(description[0], 4)];
  // A thing that is asked for by its id exists already.
  const existing = inputs.filter(namesStoredThing).map((input) => splitWords(input).at(-2));
  // To validate a new thing or an upload is to try it out.
  const isIssued = (word: string) => !existing.includes(singular(word)) && (fetches || !/^(new|upload)$/.test(word));
  const issued = new Set([...ISSUED].filter(isIssued));
  return isIn([parent, ...objects], issued) || (fetches && isIn(objects, ADDRESSES));
}

/** "Get a token for a user" asks for a token, and "Get the token balance" for a balance. */
function asksFor(phrases: (Phrase | undefined)[], things: ReadonlySet<string>): boolean {
  const isHead = (word: string, at: number, words: string[]) =>
    things.has(word) && (FRESH.has(word) || ENDS_OBJECT.test(words[at + 1] ?? ""));
  return phrases.some((phrase) => phrase?.words.some(isHead));
}

function usesUpProof({ wording, operation: { inputs, reply }, says }: Candidate): boolean {
  const { titles } = wording;
  const isRedeemed =
    (hasField(inputs, SENT_PROOFS) && mentions(titles, PROVEN)) || hasField(reply?.fields, SENT_PROOFS);
  if (says("validate", "check") && isRedeemed) return true;
  return (
    (says("validate") && mentions(titles, CHALLENGES)) ||
    (says("validate", "check", "detect") && mentions(titles, PROOFS))
  );
}

/** To process a stored thing is usually to record the result: "Summarize a chat" with a `chat_id`. */
function processesStoredThing({ wording, operation, says, fetches }: Candidate): boolean {
  const { inputs = [] } = operation;
  if (fetches || says(...SUPPOSING) || takesContent(wording, operation) || takesQuery(operation)) return false;
  return says(...PROCESSING) && inputs.some(namesStoredThing) && !inputs.some(carriesContent);
}

/** Other work on a stored thing may record its result too: `/domains/{id}/validate`. */
function worksOnStoredThing({ wording, operation, says, fetches, computes }: Candidate): boolean {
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
