/** A POST is a write unless its words agree that it only reads, and nothing says otherwise. */
import type { Guess } from "../model/effects.ts";
import { type Phrase, takesObject, verbAt } from "./phrases.ts";
import { answers, bareVerb, changes, isSure, lastVerb, mentions } from "./signs.ts";
import type { Verb } from "./verbs.ts";
import type { Wording } from "./wording.ts";
import { singular, wordSet } from "./words.ts";

/** Things that a server makes in order to hand them out, so that to get one is to create it. */
const ISSUED = wordSet(`new token credential credentials session ticket otp nonce captcha challenge sas jwt magic signed
  presigned upload login password secret lock lease next`);

/** Those that are issued even where the verb is `list`, as in Azure's `listAccountSas`. */
const GRANTS = wordSet("token sas url access");

/** Inputs that are programs, which may do anything. */
const PROGRAMS = wordSet("sql graphql gql sparql cypher gremlin statement statements command commands script mutation");
const DATABASES = wordSet("db database");

/** Checks that use up a code, count as an attempt or mark something as verified. */
const PROOFS = wordSet("code pin verification mfa totp captcha otp token password");

/** Words by which a sentence admits a change. */
const CHANGED = wordSet(
  "created newly updated deleted saved marked charged consumed async asynchronous asynchronously",
);

/** Words that end the path of a POST which records that something was seen, or sends something back. */
const RECORDS = wordSet("read view views display return returns");

/** To get an address is often to have one issued, for a login, an upload or a payment. */
const ADDRESSES = wordSet("url urls uri link links");

/** What is converted without being kept, unlike a lead, a quote or a balance. */
const FORMATS = wordSet("pdf html image text json csv xml yaml markdown png jpg docx xlsx");

/** Verbs whose object is a collection, which they do not issue. */
const LISTING = wordSet("list search count filter describe");

/** One part of the document that says that a POST reads. A weak vote is a word that may well be a noun. */
interface Vote {
  verb: Verb;
  isStrong: boolean;
  isSentence: boolean;
}

const isPlural = ({ words }: Phrase) => words.slice(-1).some((word) => singular(word) !== word);

export function guessPost(wording: Wording, statuses: string[] = []): Guess {
  const votes = collectVotes(wording);
  if (!votes.length || statesChange(wording)) return { effect: "write" };
  // Some generators list a 201 beside every 200.
  const makesSomething = statuses.includes("202") || (statuses.includes("201") && !statuses.includes("200"));
  const isRead = isConvincing(votes, wording) && !makesSomething && !hasRiskyObject(wording, votes);
  return isRead ? { effect: "read" } : { effect: "write", maybe: "read" };
}

function collectVotes(wording: Wording): Vote[] {
  const { path, parent, id, summary, description, endsInParameter } = wording;
  const [first] = description;
  // `/search-indexes` and `/list/{id}` may be things, where `/search` and `/getIndexes` are calls.
  const isCall = path.verb?.isVerb === "always" || (isSure(bareVerb(path)) && !endsInParameter);
  const inPath = nameVote(path, isCall) ?? (isSure(bareVerb(parent)) ? nameVote(parent, false) : undefined);
  // "Returns the details" is true of a write too, above all in a description or of a collection.
  const inDescription = summary.verb ? undefined : sentenceVote(first, first?.verb?.effect === "compute");
  const isOnCollection = isPlural(path) || !path.words.length;
  const inSummary = sentenceVote(summary, true, !isOnCollection);
  const votes = [inPath, nameVote(id, isSure(id.verb)), inSummary ?? inDescription ?? titleVote(wording)];
  const isOfFile = mentions([path, id, summary], FORMATS);
  return votes.flatMap((vote) => {
    if (vote?.verb.word !== "convert") return vote ?? [];
    return isOfFile ? { ...vote, isStrong: true } : [];
  });
}

function nameVote(name: Phrase, isStrong: boolean): Vote | undefined {
  if (name.verb && answers(name.verb)) return { verb: name.verb, isStrong, isSentence: false };
  const verb = lastVerb(name);
  return verb && answers(verb) ? { verb, isStrong: verb.isVerb === "always", isSentence: false } : undefined;
}

function sentenceVote(sentence: Phrase | undefined, mayBeStrong: boolean, trustsReturns = false): Vote | undefined {
  const verb = sentence?.verb;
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
  const { path, parent, id, summary, description, followsParameter } = wording;
  const [first] = description;
  const titles = [path, parent, id, summary];
  const has = (test: (verb: Verb) => boolean) => votes.some(({ verb }) => test(verb));
  const endsIn = (words: ReadonlySet<string>, phrase: Phrase) => words.has(phrase.words.at(-1) ?? "");
  if (endsIn(RECORDS, path) || endsIn(GRANTS, path) || endsIn(GRANTS, id)) return true;
  const runsProgram = mentions([...titles, first], PROGRAMS);
  if (runsProgram && id.verb?.word !== "list" && id.verb?.word !== "describe") return true;
  if (has(({ word }) => word === "query") && mentions(titles, DATABASES)) return true;
  if (has(({ word }) => LISTING.has(word))) return false;
  // A check of a stored thing often records its result: `/domains/{id}/validate`.
  const checksState = mentions(titles, PROOFS) || (followsParameter && !!bareVerb(path));
  if (checksState && has(({ effect }) => effect === "compute")) return true;

  const objects = [summary, first].map((phrase) => phrase && { ...phrase, words: phrase.words.slice(0, 4) });
  return (
    [path, id, summary, first].some((phrase) => phrase?.verb?.effect === "open") ||
    mentions([...titles, ...objects], ISSUED) ||
    (has(({ effect }) => effect === "read") && mentions([path, id, ...objects], ADDRESSES)) ||
    mentions([summary, first], CHANGED) ||
    id.words.includes("async")
  );
}
