/** Guesses what an operation does from its words. The rules are explained in docs/effects.md. */
import type { Effect } from "../model/command.ts";
import type { Guess } from "../model/effects.ts";
import { type Phrase, takesObject, verbAt } from "./phrases.ts";
import type { Verb } from "./verbs.ts";
import { type Described, readWording, type Wording } from "./wording.ts";
import { singular, wordSet } from "./words.ts";

const changes = (verb?: Verb) => verb?.effect === "write" || verb?.effect === "destructive";
const destroys = (verb?: Verb) => verb?.effect === "destructive";
const reads = (verb?: Verb) => verb?.effect === "read";
const answers = (verb?: Verb) => verb?.effect === "read" || verb?.effect === "compute";
const isSure = (verb?: Verb) => verb?.isVerb === "always" || verb?.isVerb === "usually";

const lastVerb = ({ words }: Phrase) => verbAt(words, words.length - 1);

/** The summary, or the description's first sentence where the summary has no verb. */
const statementOf = ({ summary, description: [first] }: Wording) => (summary.verb || !first?.verb ? summary : first);

/** The methods that settle an effect by their definitions: HTTP's own, WebDAV's, and the PURGE of caches. */
const METHOD_EFFECTS = new Map<string, Effect>([
  ...["query", "propfind", "report", "search"].map((method) => [method, "read"] as const),
  ...["delete", "purge", "unlink", "unbind"].map((method) => [method, "destructive"] as const),
]);

/** The effect of a request that no document describes. Its path alone is too little to take a POST for a read. */
export function guessUndocumented(method: string, target: string): Guess {
  const guess = guessEffect({ method: method.toLowerCase(), path: target });
  return guess.effect === "read" && method === "POST" ? { effect: "write", maybe: "read" } : guess;
}

export function guessEffect(operation: Described): Guess {
  const { method } = operation;
  const settled = METHOD_EFFECTS.get(method);
  if (settled) return { effect: settled };
  const wording = readWording(operation);
  if (method === "get" || method === "head") {
    const guess = guessGet(wording);
    return guess.effect === "write" && isDestructive(wording) ? { effect: "destructive" } : guess;
  }
  const guess: Guess = method === "post" ? guessPost(wording, operation) : { effect: "write" };
  if (guess.effect === "read") return guess;
  if (isDestructive(wording)) return { effect: "destructive" };
  return statementOf(wording).others.some(destroys) ? { effect: "write", maybe: "destructive" } : guess;
}

// A GET is a read unless its words give an order.

function guessGet(wording: Wording): Guess {
  const { path, procedure } = wording;
  // An API with an `Action` takes every call as a GET, so there it is the reads that must be recognised.
  if (procedure === "action") return { effect: answers(path.verb) ? "read" : "write" };
  const statement = statementOf(wording);
  const order = orderInPath(wording);
  if (saysThatItReads(wording))
    return order?.isVerb === "always" ? { effect: "read", maybe: "write" } : { effect: "read" };
  if (givesOrder(statement, wording)) return { effect: "write" };
  if (order) return order.isVerb === "always" ? { effect: "write" } : { effect: "write", maybe: "read" };
  if (isEventReport(wording)) return { effect: "write", maybe: "read" };
  if (!statement.verb && changes(wording.id.verb) && wording.id.verb?.isVerb === "always") return { effect: "write" };
  const isBareVerb = path.words.length === 1 && changes(path.verb);
  return isBareVerb ? { effect: "read", maybe: "write" } : { effect: "read" };
}

/** The verb of a path that reads as an order: `/logout`, `/user_delete.php`, `/delete/7`, `/channels.archive`. */
function orderInPath({ path, parent, procedure }: Wording): Verb | undefined {
  const alone = parent.words.length === 1 ? parent.verb : undefined;
  const certain = [path.verb, lastVerb(path), alone].find((verb) => changes(verb) && verb?.isVerb === "always");
  if (certain) return certain;
  return changes(path.verb) && (isSure(path.verb) || procedure) ? path.verb : undefined;
}

/** Whether the document says that a GET reads, in words that are more than a generator's echo of the path. */
function saysThatItReads(wording: Wording): boolean {
  const { path, parent, id } = wording;
  const statement = statementOf(wording);
  const said = statement.words.length ? statement : id;
  if (!answers(said.verb) || said.others.some((verb) => changes(verb) && verb.isVerb === "always")) return false;
  const order = orderInPath(wording);
  if (order?.isVerb !== "always") return true;
  // "Returns true on success" describes the reply of any call, and "Get logout" is an echo.
  const inPath = new Set([...path.words, ...parent.words]);
  return isSure(said.verb) && said.words.slice(1).some((word) => !inPath.has(word) && word.length > 3);
}

/** Whether a sentence opens with a verb of change, and not with a noun that is spelled like one: "Import errors". */
function givesOrder(sentence: Phrase, { path, id }: Wording): boolean {
  const { verb } = sentence;
  if (!verb || !changes(verb)) return false;
  if (verb.isVerb === "always") return true;
  if (takesObject(sentence)) return true;
  if (answers(id.verb)) return false;
  const endsPath = path.words.length === 1 && path.verb === verb;
  return endsPath || (isSure(verb) && [path.verb, lastVerb(path), id.verb].includes(verb));
}

/** A procedure that is named for an outcome tells the server of it, as Slack's `workflows.stepFailed` does. */
const isEventReport = ({ procedure, path }: Wording) =>
  procedure === "dotted" && !answers(path.verb) && path.words.length > 1 && /[^e]ed$/.test(path.words.at(-1) ?? "");

// A POST is a write unless its words agree that it reads.

/** Things that a server makes in order to hand them out, so that to get one is to create it. */
const ISSUED = wordSet(`new token credential session ticket otp nonce captcha challenge sas jwt signed presigned upload
  login password secret lock lease next`);

/** Inputs that are programs, which may do anything. */
const PROGRAMS = wordSet("sql graphql gql sparql cypher gremlin statement command script mutation");

/** Checks that use up a code, count as an attempt or mark something as verified. */
const PROOFS = wordSet("code pin verification mfa totp captcha otp token password");

/** Words by which a sentence admits a change. */
const CHANGED = wordSet(
  "created newly updated deleted saved stored marked charged consumed asynchronous asynchronously",
);

function guessPost(wording: Wording, { statuses = [] }: Described): Guess {
  const votes = readVotes(wording);
  if (!votes.length || statesChange(wording)) return { effect: "write" };
  const isAccepted = statuses.includes("201") || statuses.includes("202");
  const isConvincing = votes.some(isSure) || new Set(votes).size > 1 || votes.length > 1;
  if (!isConvincing || isAccepted || hasRiskyObject(wording, votes)) return { effect: "write", maybe: "read" };
  return { effect: "read" };
}

/** The verbs by which the path, the id and the summary each say that a POST reads. */
function readVotes(wording: Wording): Verb[] {
  const { path, parent, id } = wording;
  const inName = (name: Phrase) => [name.verb, name.words.length > 1 ? lastVerb(name) : undefined].find(answers);
  const inParent = parent.words.length === 1 && parent.verb?.isVerb === "always" ? parent.verb : undefined;
  return [inName(path) ?? inParent, inName(id), statementOf(wording).verb].filter((verb): verb is Verb =>
    answers(verb),
  );
}

/** Whether any of its words say that it changes something. */
function statesChange({ path, parent, id, summary, description }: Wording): boolean {
  const [first, ...later] = description;
  const sentences = first ? [summary, first] : [summary];
  return (
    [path, id].some(nameChanges) ||
    (parent.words.length === 1 && changes(parent.verb) && isSure(parent.verb)) ||
    sentences.some(({ verb, others }) => changes(verb) || others.some((other) => changes(other) && isSure(other))) ||
    sentences.some(({ others, verb }) => !isSure(verb) && others.some(changes)) ||
    later.some((sentence) => changes(sentence.verb) && takesObject(sentence) && sentence.words[0]?.endsWith("s"))
  );
}

/** `findOrCreate` and `search_delete` change something. In `getUpdateStatus`, the second verb is part of a thing. */
function nameChanges(name: Phrase): boolean {
  if (name.others.some(changes)) return true;
  if (name.verb?.isVerb === "always" && answers(name.verb) && name.words.length > 2) return false;
  if (changes(name.verb) && (isSure(name.verb) || name.words.length === 1)) return true;
  return name.words.some((_, at) => changes(verbAt(name.words, at)) && isSure(verbAt(name.words, at)));
}

/** Whether what it gets, runs or checks is something that such a call often changes. */
function hasRiskyObject(wording: Wording, votes: Verb[]): boolean {
  const { path, parent, id, summary, description } = wording;
  const titles = [path, parent, id, summary].flatMap(({ words }) => words);
  const prose = [...titles, ...(description[0]?.words ?? [])];
  const mentions = (words: string[], set: ReadonlySet<string>) => words.some((word) => set.has(singular(word)));
  if (mentions(prose, PROGRAMS)) return true;
  const isListing = votes.some(({ word }) => ["list", "search", "count", "filter", "describe"].includes(word));
  if (isListing) return [path, id].some(({ words }) => words.includes("token") || words.includes("sas"));
  if (votes.some((verb) => !reads(verb)) && mentions(titles, PROOFS)) return true;
  const isOpen = [summary, id, description[0]].some((phrase) => phrase?.verb?.effect === "open");
  return isOpen || mentions(titles, ISSUED) || prose.some((word) => CHANGED.has(word));
}

// Any call that changes something is destructive if one of its verbs is.

function isDestructive(wording: Wording): boolean {
  const { path, parent, id } = wording;
  const statement = statementOf(wording);
  if (asksForReset(wording)) return false;
  if (destroys(statement.verb) && (isSure(statement.verb) || takesObject(statement))) return true;
  if (destroys(path.verb) && path.words.length === 1) return true;
  // After another verb, a destructive word is part of a thing's name: "Update the purge schedule".
  const isOther = (verb?: Verb) => isSure(verb) && !destroys(verb);
  if (isOther(statement.verb) && !destroys(id.verb)) return false;
  if (parent.words.length === 1 && destroys(parent.verb) && isSure(parent.verb) && !path.verb) return true;
  const names = statement.verb ? [path, id] : [path, id, wording.summary];
  return !isOther(id.verb) && names.some((name) => nameDestroys(name, name === wording.summary));
}

/** Whether the first verb of a name is destructive, wherever it stands: `force-delete`, `cacheClearAll`. */
function nameDestroys({ words, verb, others }: Phrase, atEndOnly: boolean): boolean {
  if (destroys(verb) || others.some(destroys)) return true;
  const found = words.map((_, at) => verbAt(words, at));
  const first = found.find(isSure);
  return atEndOnly ? destroys(first) && first === found.at(-1) : destroys(first ?? found.at(-1));
}

/** To ask for a password's reset only sends a message. */
function asksForReset({ path, id, summary }: Wording): boolean {
  const words = [path, id, summary].flatMap((phrase) => phrase.words).map(singular);
  const asks = words.some((word) => ["request", "send", "email", "link", "forgot"].includes(word));
  return asks && words.includes("password") && words.includes("reset");
}
