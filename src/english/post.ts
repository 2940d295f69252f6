/** A POST is a write unless its words agree that it only reads, and nothing says otherwise. */
import type { Guess } from "../model/effects.ts";
import { type Phrase, takesObject, verbAt } from "./phrases.ts";
import { answers, bareVerb, changes, isSure, lastVerb, mentions } from "./signs.ts";
import { type Verb, verbs } from "./verbs.ts";
import type { Described, Wording } from "./wording.ts";
import { singular, wordSet } from "./words.ts";

/** Things that a server makes in order to hand them out, so that to get one is to create it. */
const ISSUED = wordSet(`new token credential credentials session ticket otp nonce captcha challenge sas jwt magic signed
  presigned upload login password secret lock lease next`);

/** Those that are issued even where the verb is `list`, as in Azure's `listAccountSas`. */
const GRANTS = wordSet("token sas url access code");

/** To get work from a queue is to take it, or at least to be seen polling. */
const POLLING = wordSet("queue worker runner poll");

/** Inputs that are programs, which may do anything. */
const PROGRAMS = wordSet("sql graphql gql sparql cypher gremlin statement statements command commands script mutation");
const DATABASES = wordSet("db database");

/** Checks that use up a code, count as an attempt or record their finding. */
const PROOFS = wordSet("code pin verification mfa totp captcha otp token password drift");

/** Words by which a sentence admits a change. */
const CHANGED = wordSet(
  "created newly updated deleted saved marked charged consumed async asynchronous asynchronously",
);

/** Phrases that admit a change, wherever they stand. */
const MAKES = /\b(also creates|(creates|generates|gets?|will create|will generate) a new|will be created)\b/i;

/** Words that end the path of a POST which records that something was seen, or sends something back. */
const RECORDS = wordSet("read view views display return returns");

/** To get an address is often to have one issued, for a login, an upload or a payment. */
const ADDRESSES = wordSet("url urls uri link links");

/** What is worked on without being kept, unlike a lead, a quote or a balance. */
const FORMATS = wordSet("pdf html image text json csv xml yaml markdown png jpg docx xlsx formats");

/** Verbs that read only with such an object. */
const CONVERTING = wordSet("convert transform render");

/** Nouns that name an answer, each with the verb that it stands for. */
const ANSWER_NOUNS = new Map(
  Object.entries({
    get: "status metadata info information details stats statistics history summary balance availability",
    search: "search lookup inquiry",
    calculate: "analysis calculation conversion detection recognition classification prediction translation",
  }).flatMap(([verb, nouns]) => nouns.split(" ").map((noun) => [noun, verb])),
);

/** Verbs whose object is a collection, which they do not issue. */
const LISTING = wordSet("list search count filter describe paginate");

/** One part of the document that says that a POST reads. A weak vote is a word that may well be a noun. */
interface Vote {
  verb: Verb;
  isStrong: boolean;
  isSentence: boolean;
}

const isPlural = ({ words }: Phrase) => words.slice(-1).some((word) => singular(word) !== word);

export function guessPost(wording: Wording, { statuses = [], summary = "", description = "" }: Described): Guess {
  const votes = collectVotes(wording);
  if (!votes.length || statesChange(wording)) return { effect: "write" };
  // Some generators list a 201 beside every 200.
  const isAccepted = statuses.includes("202") || (statuses.includes("201") && !statuses.includes("200"));
  const makesSomething = isAccepted || MAKES.test(`${summary} ${description}`);
  const isRead = isConvincing(votes, wording) && !makesSomething && !hasRiskyObject(wording, votes);
  return isRead ? { effect: "read" } : { effect: "write", maybe: "read" };
}

function collectVotes(wording: Wording): Vote[] {
  const { path, id, summary } = wording;
  const isOfFile = mentions([path, id, summary], FORMATS) && !wording.followsParameter;
  return [pathVote(wording), nameVote(id, isSure(id.verb)), proseVote(wording)].flatMap((vote) => {
    if (vote?.verb.effect === "compute" && isOfFile && vote.isSentence) return { ...vote, isStrong: true };
    return vote && (isOfFile || !CONVERTING.has(vote.verb.word)) ? vote : [];
  });
}

function pathVote({ path, parent, endsInParameter, followsParameter }: Wording): Vote | undefined {
  // `/search-indexes` and `/list/{id}` may be things, where `/search` and `/getIndexes` are calls.
  const isCall = path.verb?.isVerb === "always" || (isSure(bareVerb(path)) && !endsInParameter);
  const vote = nameVote(path, isCall) ?? (isSure(bareVerb(parent)) ? nameVote(parent, false) : undefined);
  // `/orders/{id}/status` is as likely to set it.
  const verb = followsParameter || endsInParameter ? undefined : nounVerb(path.words.at(-1));
  return vote ?? (verb && { verb, isStrong: false, isSentence: false });
}

const nounVerb = (noun = "") => verbs().get(ANSWER_NOUNS.get(noun) ?? "");

function proseVote(wording: Wording): Vote | undefined {
  const { path, summary, description } = wording;
  // "Returns the details" is true of a write too, above all in a description or of a collection.
  if (summary.verb) return sentenceVote(summary, true, path.words.length > 0 && !isPlural(path));
  const [first] = description;
  return sentenceVote(first, first?.verb?.effect === "compute" || !!performedVerb(first)) ?? titleVote(wording);
}

/** "Performs a sentiment analysis" has its verb in its object. */
function performedVerb(sentence?: Phrase): Verb | undefined {
  if (sentence?.verb?.word !== "perform") return undefined;
  return sentence.words
    .slice(1, 6)
    .map(nounVerb)
    .find((verb) => verb && verb.word !== "get");
}

function nameVote(name: Phrase, isStrong: boolean): Vote | undefined {
  if (name.verb && answers(name.verb)) return { verb: name.verb, isStrong, isSentence: false };
  const verb = lastVerb(name);
  return verb && answers(verb) ? { verb, isStrong: verb.isVerb === "always", isSentence: false } : undefined;
}

function sentenceVote(sentence: Phrase | undefined, mayBeStrong: boolean, trustsReturns = false): Vote | undefined {
  const verb = performedVerb(sentence) ?? sentence?.verb;
  if (!sentence || !verb || !answers(verb)) return undefined;
  const opening = sentence.words.slice(0, 4).join(" ");
  const isClear =
    /^returns? (a |the )?list\b|^checks? (if|whether|that)\b/.test(opening) ||
    (trustsReturns && opening.startsWith("returns "));
  // To list an item is to offer it for sale.
  return {
    verb,
    isStrong: mayBeStrong && (isClear || isSure(verb)) && !/^lists? an?\b/.test(opening),
    isSentence: true,
  };
}

/** A title such as "Nearby Search" agrees with a path that opens with the same verb. */
function titleVote({ path, summary }: Wording): Vote | undefined {
  const verb = lastVerb(summary);
  const agrees = verb && verb === path.verb && answers(verb) && isSure(verb);
  return agrees ? { verb, isStrong: false, isSentence: true } : undefined;
}

/** Two names may be copies of one noun, so weak votes need a sentence among them, or a path such as `/rows/query`. */
function isConvincing(votes: Vote[], { path, parent, followsParameter }: Wording): boolean {
  // A POST to `/customers/{id}/instructions` usually adds one, whatever one sentence says.
  if (followsParameter && isPlural(path) && votes.every(({ isSentence }) => isSentence)) return false;
  if (votes.some(({ isStrong }) => isStrong)) return true;
  if (votes.length < 2) return false;
  const isOnCollection = bareVerb(path)?.effect === "read" && isPlural(parent);
  return isOnCollection || votes.some(({ isSentence }) => isSentence);
}

/** Whether any of its words say that it changes something. */
function statesChange({ path, parent, id, group, summary, description }: Wording): boolean {
  const [first, ...later] = description;
  // "Like a list" has a verb that the table lacks, and so an unknown effect.
  const hasUnknownVerb = !summary.verb && takesObject(summary) && summary.words[1] !== "this";
  return (
    hasUnknownVerb ||
    [path, id].some(nameChanges) ||
    [bareVerb(parent), bareVerb(group)].some((verb) => changes(verb) && isSure(verb)) ||
    [summary, first].some((sentence) => sentence && sentenceChanges(sentence)) ||
    later.some((sentence) => changes(sentence.verb) && takesObject(sentence) && sentence.words[0]?.endsWith("s"))
  );
}

/** After "and", a word such as `order` may be one more thing to get: "Get customers and orders". */
const sentenceChanges = ({ verb, others }: Phrase) =>
  changes(verb) || others.some((other) => changes(other) && (isSure(other) || !isSure(verb) || other.action === "act"));

/** `findOrCreate` and `search_delete` change something. In `getUpdateStatus`, the second verb is part of a thing. */
function nameChanges(name: Phrase): boolean {
  if (name.others.some(changes)) return true;
  if (name.verb?.isVerb === "always" && answers(name.verb) && name.words.length > 2) return false;
  if (changes(bareVerb(name))) return true;
  return name.words.some((_, at) => changes(verbAt(name.words, at)) && isSure(verbAt(name.words, at)));
}

/** Whether what it gets, runs or checks is something that such a call often changes. */
function hasRiskyObject(wording: Wording, votes: Vote[]): boolean {
  const voted = votes.map(({ verb }) => verb);
  if (runsProgram(wording, voted) || recordsAccess(wording, voted)) return true;
  const { path, id, summary, description } = wording;
  const fetches = voted.some(({ effect }) => effect === "read");
  if (fetches && (endsIn(path, GRANTS) || endsIn(id, GRANTS))) return true;
  if (voted.some(({ word }) => LISTING.has(word))) return false;

  const [first] = description;
  return (
    [path, id, summary, first].some((phrase) => phrase?.verb?.effect === "open" && !performedVerb(phrase)) ||
    mentions([summary, first], CHANGED) ||
    id.words.includes("async") ||
    getsIssuedThing(wording, fetches) ||
    (voted.some(({ effect }) => effect === "compute") && checksState(wording))
  );
}

const endsIn = ({ words }: Phrase, endings: ReadonlySet<string>) => endings.has(words.at(-1) ?? "");

function runsProgram({ path, parent, id, summary, description }: Wording, voted: Verb[]): boolean {
  const titles = [path, parent, id, summary];
  if (id.verb?.word === "list" || id.verb?.word === "describe") return false;
  const isQuery = voted.some(({ word }) => word === "query");
  return mentions([...titles, description[0]], PROGRAMS) || (isQuery && mentions(titles, DATABASES));
}

/** To download something for a stored thing is often to attach it, or to use up a licence. */
const recordsAccess = ({ path, hasParameter }: Wording, voted: Verb[]) =>
  endsIn(path, RECORDS) ||
  path.verb?.word === "return" ||
  (hasParameter && voted.some(({ word }) => word === "download"));

function getsIssuedThing({ path, parent, id, summary, description }: Wording, fetches: boolean): boolean {
  const opening = (phrase: Phrase | undefined, length: number) =>
    phrase?.verb && { ...phrase, words: phrase.words.slice(0, length) };
  const objects = [path, id, opening(summary, 8), opening(description[0], 4)];
  if (mentions([parent, ...objects], ISSUED)) return true;
  return fetches && (mentions(objects, ADDRESSES) || mentions([summary, ...description.slice(0, 2)], POLLING));
}

/** A check of a stored thing often records its result: `/domains/{id}/validate`. */
const checksState = ({ path, parent, id, summary, followsParameter }: Wording) =>
  mentions([path, parent, id, summary], PROOFS) || (followsParameter && !!bareVerb(path));
