/** The signs that a POST changes something. Any one of them outweighs all evidence of a read. */
import { bareVerb, mentions, type Phrase, takesObject, verbAt } from "./phrases.ts";
import { createsOrAccepts } from "./post-shape.ts";
import { impliedVerb, type Vote } from "./post-votes.ts";
import { changesData, isLikelyVerb, onlyReads, type Verb } from "./verbs.ts";
import type { Described, Wording } from "./wording.ts";
import { wordSet } from "./words.ts";

/** Things that a server makes in order to hand them out, so that to get one is to create it. */
const ISSUED = wordSet(`new token credential credentials session ticket otp nonce captcha challenge sas jwt magic signed
  presigned upload login password secret lock lease next`);

/** Things that are issued even where the verb is `list`, as in Azure's `listAccountSas`. */
const GRANTS = wordSet("token sas url access code");

/** Facts about a thing. To get an upload's status issues no upload. */
const FACTS = wordSet("status statuses history statistics");

/** To get an address is often to have one issued, for a login, an upload or a payment. */
const ADDRESSES = wordSet("url urls uri link links");

/** To get work from a queue is to take it, or at least to be seen polling. */
const POLLING = wordSet("queue worker runner poll");

/** Inputs that are programs, which may do anything. */
const PROGRAMS = wordSet("sql graphql gql sparql cypher gremlin statement statements command commands script mutation");
const DATABASES = wordSet("db database");

/** Checks that use up a code, count as an attempt or record their finding. */
const PROOFS = wordSet("code pin verification mfa totp captcha otp token password drift");

/** To validate a number for one of these is to send it a code, as sms77's `ValidateForVoice` does. */
const CHALLENGES = wordSet("voice sms ownership");

/** Words by which the first sentences admit a change. */
const CHANGED = wordSet(`created newly updated deleted saved marked charged consumed async asynchronous
  asynchronously`);

/** Phrases that admit a change, wherever they stand. */
const MAKES = /\b(also creates|(creates|generates|gets?|will create|will generate) a new|will be created)\b/i;

/** Words that end the path of a POST which records that something was seen, or sends something back. */
const RECORDS = wordSet("read view views display return returns");

/** Verbs whose object is a collection, which they do not issue. */
const LISTING = wordSet("list search count filter describe paginate");

/** Open verbs that do no harm where a sentence clearly says what is worked out: `/simulate`, "Calculate prices". */
const EXPLAINABLE = wordSet("test evaluate simulate obtain");

/** A reply's field that identifies work which the call has started. */
const JOB_FIELD = /^(job|task|operation|execution)_?id$/i;

/** Whether any of its verbs says that it changes something. */
export function statesChange(wording: Wording): boolean {
  const { path, parent, id, group, summary } = wording;
  // "Like a list" has a verb that the table lacks, and so an unknown effect.
  const hasUnknownVerb = !summary.verb && takesObject(summary) && summary.words[1] !== "this";
  if (hasUnknownVerb || nameChanges(path) || nameChanges(id) || sentenceChanges(summary)) return true;
  if (isLikelyChange(bareVerb(parent)) || isLikelyChange(bareVerb(group))) return true;
  const [first, ...later] = wording.description;
  if (first && sentenceChanges(first)) return true;
  // A later "Deletes the draft" is about this call, where "Delete the draft" is advice to the reader.
  return later.some((one) => changesData(one.verb) && takesObject(one) && one.words[0]?.endsWith("s"));
}

const isLikelyChange = (verb?: Verb) => changesData(verb) && isLikelyVerb(verb);

/** After "and", a word such as `order` may be one more thing to get: "Get customers and orders". */
function sentenceChanges({ verb, others }: Phrase): boolean {
  const isSecondVerb = (other: Verb) => isLikelyVerb(other) || !isLikelyVerb(verb) || other.action === "act";
  return changesData(verb) || others.some((other) => changesData(other) && isSecondVerb(other));
}

/** `findOrCreate` and `search_delete` change something. In `getUpdateStatus`, the second verb is part of a thing. */
function nameChanges(name: Phrase): boolean {
  if (name.others.some(changesData)) return true;
  if (name.verb?.isVerb === "always" && onlyReads(name.verb) && name.words.length > 2) return false;
  return changesData(bareVerb(name)) || name.words.some((_, at) => isLikelyChange(verbAt(name.words, at)));
}

/** Whether a POST that sounds like a read is of a kind that often changes something. */
export function hasHiddenEffect(wording: Wording, operation: Described, votes: Vote[]): boolean {
  const { path, id, summary, description } = wording;
  const voted = votes.map(({ verb }) => verb);
  const computes = voted.some(({ effect }) => effect === "compute");
  const fetches = !computes || voted.some(({ effect }) => effect === "read");
  if (createsOrAccepts(operation) || MAKES.test(`${operation.summary} ${operation.description}`)) return true;
  if (runsProgram(wording, operation, voted) || (fetches && recordsAccess(wording, voted))) return true;
  if (fetches && (endsIn(path, GRANTS) || endsIn(id, GRANTS))) return true;
  if (voted.some(({ word }) => LISTING.has(word))) return false;
  return (
    startsJob(operation) ||
    (!computes && answersNothing(operation)) ||
    hasOpenVerb(wording, votes) ||
    mentions([summary, description[0]], CHANGED) ||
    id.words.includes("async") ||
    getsIssuedThing(wording, fetches) ||
    (computes && checksState(wording, voted))
  );
}

const endsIn = ({ words }: Phrase, endings: ReadonlySet<string>) => endings.has(words.at(-1) ?? "");

/** Google's long-running operations have `done` and `metadata`. Others give a job's id that they were not asked about. */
function startsJob({ inputs = [], reply, path }: Described): boolean {
  const fields = reply?.fields ?? [];
  if (fields.includes("done") && fields.includes("metadata")) return true;
  const asksAboutJob = [path, ...inputs].some((name) => /job|task|operation|execution/i.test(name));
  // A record with many fields may just refer to a task.
  return !asksAboutJob && fields.length <= 5 && fields.some((field) => JOB_FIELD.test(field));
}

/** A call that returns nothing, or only the id that it was given, is made for its effect: AWS's `RetrieveTapeArchive`. */
function answersNothing({ statuses = [], inputs = [], reply }: Described): boolean {
  if (statuses.includes("204") && !statuses.includes("200")) return true;
  const [field = "", ...others] = reply?.fields ?? [];
  return !others.length && inputs.includes(field) && /(id|arn)$/i.test(field);
}

/** A verb such as `run` or `export` may do anything. */
function hasOpenVerb({ path, id, summary, description }: Wording, votes: Vote[]): boolean {
  const isExplained = votes.some(({ isStrong, source }) => isStrong && source === "sentence");
  return [path, id, summary, description[0]].some((phrase) => {
    if (phrase?.verb?.effect !== "open" || impliedVerb(phrase)) return false;
    return !(isExplained && EXPLAINABLE.has(phrase.verb.word));
  });
}

function runsProgram(wording: Wording, { inputs = [] }: Described, voted: Verb[]): boolean {
  const { path, parent, id, summary, description } = wording;
  const titles = [path, parent, id, summary];
  if (id.verb?.word === "list" || id.verb?.word === "describe") return false;
  // A database's query is text in its own language, unless it takes a filter, as Notion's does.
  const isQuery = voted.some(({ word }) => word === "query") && !inputs.includes("filter");
  return mentions([...titles, description[0]], PROGRAMS) || (isQuery && mentions(titles, DATABASES));
}

/** To download something for a stored thing is often to attach it, or to use up a licence. */
function recordsAccess({ path, hasParameter }: Wording, voted: Verb[]): boolean {
  if (endsIn(path, RECORDS) || path.verb?.word === "return") return true;
  return hasParameter && voted.some(({ word }) => word === "download");
}

function getsIssuedThing({ path, parent, id, summary, description }: Wording, fetches: boolean): boolean {
  const opening = (phrase: Phrase | undefined, length: number) =>
    phrase?.verb && { ...phrase, words: phrase.words.slice(0, length) };
  if (mentions([opening(summary, 4)], FACTS)) return false;
  const objects = [path, id, opening(summary, 8), opening(description[0], 4)];
  if (mentions([parent, ...objects], ISSUED)) return true;
  return fetches && (mentions(objects, ADDRESSES) || mentions([summary, ...description.slice(0, 2)], POLLING));
}

/** A check of a stored thing often records its result: `/domains/{id}/validate`. */
function checksState({ path, parent, id, summary, followsParameter }: Wording, voted: Verb[]): boolean {
  const titles = [path, parent, id, summary];
  if (voted.some(({ word }) => word === "validate") && mentions(titles, CHALLENGES)) return true;
  return mentions(titles, PROOFS) || (followsParameter && !!bareVerb(path));
}
