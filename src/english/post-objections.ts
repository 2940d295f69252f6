/** The kinds of POST that sound like reads, and often change something all the same. */
import { splitWords } from "../base/text.ts";
import { bareVerb, mentions, type Phrase } from "./phrases.ts";
import {
  answersWithFile,
  answersWithId,
  carriesContent,
  createsOrAccepts,
  hasField,
  isTwinOfGet,
  namesStoredThing,
  saysNothingIsStored,
  startsJob,
  takesContent,
  takesQuery,
} from "./post-shape.ts";
import { impliedVerb, titlesAgree, type Vote } from "./post-votes.ts";
import { isLikelyVerb, onlyReads } from "./verbs.ts";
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
const CHANGED = wordSet(`created newly updated deleted saved persisted marked charged consumed async asynchronous
  asynchronously`);

/** Phrases that admit a change, wherever they stand. */
const MAKES =
  /\b(also creates|by creating|send(s|ing)? a test|(creates|generates|gets?|will create|will generate) a new|will be created)\b/i;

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

type Objection = (candidate: Candidate) => boolean;

/** These outweigh any evidence of a read. */
const FIRM: Objection[] = [createsRecord, admitsMaking, runsProgram, recordsAccess, getsGrant];

/** These do not hold against a verb that lists, or against clear titles and a promise that nothing is stored. */
const DOUBTS: Objection[] = [
  ({ operation }) => startsJob(operation),
  answersNothing,
  hasOpenVerb,
  admitsChange,
  getsIssuedThing,
  usesUpProof,
  worksOnStoredThing,
  keepsResult,
];

/** Whether a POST that sounds like a read is of a kind that often changes something. */
export function hasHiddenEffect(wording: Wording, operation: Described, votes: Vote[]): boolean {
  const says = (...verbs: string[]) => votes.some(({ verb }) => verbs.includes(verb.word));
  const computes = votes.some(({ verb }) => verb.effect === "compute");
  const fetches = !computes || votes.some(({ verb }) => verb.effect === "read");
  const isClear = titlesAgree(wording);
  const holds = (objection: Objection) => objection({ wording, operation, votes, says, fetches, computes, isClear });
  if (FIRM.some(holds)) return true;
  return !says(...LISTING) && DOUBTS.some(holds) && !(isClear && saysNothingIsStored(operation));
}

const endsIn = ({ words }: Phrase, endings: ReadonlySet<string>) => endings.has(words.at(-1) ?? "");
const titlesOf = ({ path, parent, id, summary }: Wording) => [path, parent, id, summary];

/** Whether it adds to a collection, as a saved search or a stored prediction does. */
function createsRecord({ operation, votes, says, isClear }: Candidate): boolean {
  const { statuses = [], hasItems } = operation;
  const hasId = answersWithId(operation);
  const isLookup = votes.some(({ verb, isStrong }) => isStrong && verb.effect === "read");
  if (hasItems && (hasId || !(isLookup || isTwinOfGet(operation)))) return true;
  // NestJS answers every POST with 201, so a clear search outweighs that.
  const isSearch = isClear && says(...LISTING) && !hasItems && !hasId;
  return createsOrAccepts(operation) && (statuses.includes("202") || !isSearch);
}

function admitsMaking({ operation }: Candidate): boolean {
  return MAKES.test(`${operation.summary} ${operation.description}`);
}

function admitsChange({ wording: { id, summary, description }, fetches, isClear }: Candidate): boolean {
  // To get "a previously created order" creates nothing.
  return id.words.includes("async") || (!(fetches && isClear) && mentions([summary, description[0]], CHANGED));
}

/** A result that has an id and a date of its own has been stored. */
function keepsResult({ operation, computes, says }: Candidate): boolean {
  return (
    computes && !says(...SUPPOSING) && answersWithId(operation) && hasField(operation.reply?.fields, RECORD_FIELDS)
  );
}

/** A call that returns nothing, or only the id that it was given, is made for its effect: AWS's `RetrieveTapeArchive`. */
function answersNothing({ operation: { statuses = [], inputs = [], reply }, computes }: Candidate): boolean {
  if (computes) return false;
  if (statuses.includes("204") && !statuses.includes("200")) return true;
  const [field = "", ...others] = reply?.fields ?? [];
  return !others.length && inputs.includes(field) && /(id|arn)$/i.test(field);
}

/** A verb such as `run` or `export` may do anything. */
function hasOpenVerb({ wording, operation, votes, says, isClear }: Candidate): boolean {
  const { path, id, summary, description } = wording;
  const isExplained =
    saysNothingIsStored(operation) || votes.some(({ isStrong, source }) => isStrong && source === "sentence");
  // After clear titles, a description only tells how the answer is worked out.
  const isSettled = isClear || (summary.verb?.effect === "compute" && summary.verb === path.verb);
  return [path, id, summary, isSettled ? undefined : description[0]].some((phrase) => {
    if (phrase?.verb?.effect !== "open" || impliedVerb(phrase) || says(phrase.verb.word)) return false;
    // "Execute a search" only searches. A query may be a program, unless its parts are separate inputs.
    const object = phrase.words.slice(1, 4);
    if (object.includes("search") || (object.includes("query") && takesQuery(operation))) return false;
    return !(isExplained && EXPLAINABLE.has(phrase.verb.word));
  });
}

function runsProgram({ wording, operation: { inputs = [] }, says, isClear }: Candidate): boolean {
  const { id, summary, description } = wording;
  if (INSPECTING.has(id.verb?.word ?? "") || (isClear && INSPECTING.has(summary.verb?.word ?? ""))) return false;
  const titles = titlesOf(wording);
  if (hasField(inputs, PROGRAMS) || mentions([...titles, isClear ? undefined : description[0]], PROGRAMS)) return true;
  // A database's query is text in its own language, unless it takes a filter, as Notion's does.
  const isQuery = says("query") && !inputs.includes("filter");
  return isQuery && (mentions(titles, DATABASES) || mentions(description, PROGRAMS));
}

/** To download or fetch something for a stored thing is often to attach it, to refresh it or to use up a licence. */
function recordsAccess({ wording: { path, summary, hasParameter }, operation, says, fetches }: Candidate): boolean {
  if (!fetches) return false;
  const isExplained = (onlyReads(summary.verb) && isLikelyVerb(summary.verb)) || takesQuery(operation);
  if (!isExplained && (endsIn(path, RECORDS) || path.verb?.word === "return")) return true;
  if (answersWithFile(operation)) return false;
  const isBare = !operation.inputs?.length && (hasParameter || !onlyReads(summary.verb));
  return (says("download") && hasParameter) || (says("fetch") && isBare);
}

function getsGrant({ wording: { path, id }, fetches }: Candidate): boolean {
  return fetches && (endsIn(path, GRANTS) || endsIn(id, GRANTS));
}

function getsIssuedThing({ wording, operation: { inputs = [], reply }, says, fetches, isClear }: Candidate): boolean {
  const { path, parent, id, summary, description } = wording;
  if (isClear && says("introspect", "decode", "preview")) return false;
  if (hasField(reply?.fields, CREDENTIAL_FIELDS)) return true;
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

function usesUpProof({ wording, says }: Candidate): boolean {
  const titles = titlesOf(wording);
  return (
    (says("validate") && mentions(titles, CHALLENGES)) ||
    (says("validate", "check", "detect") && mentions(titles, PROOFS))
  );
}

/** Work on a stored thing often records its result: `/domains/{id}/validate`, "Summarize a chat" with a `chat_id`. */
function worksOnStoredThing({ wording, operation, says, fetches, computes }: Candidate): boolean {
  const { path, summary, description, followsParameter } = wording;
  const { inputs = [] } = operation;
  if (!computes || says(...SUPPOSING) || takesContent(wording, operation) || takesQuery(operation)) return false;
  if (!fetches && says(...PROCESSING) && inputs.some(namesStoredThing) && !inputs.some(carriesContent)) return true;
  if (!followsParameter) return false;
  if (inputs.length && inputs.every(namesStoredThing) && !says("check")) return true;
  const isQuestion = [summary, description[0]].some((one) => /^(if|whether)$/.test(one?.words[1] ?? ""));
  return !!bareVerb(path) && !(isQuestion && inputs.length);
}
