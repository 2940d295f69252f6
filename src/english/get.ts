/** A GET is a read unless its words give an order. */
import type { Guess } from "../model/effects.ts";
import { type Phrase, takesObject } from "./phrases.ts";
import { answers, bareVerb, changes, isSure, lastVerb, statementOf } from "./signs.ts";
import type { Verb } from "./verbs.ts";
import type { Wording } from "./wording.ts";
import { wordSet } from "./words.ts";

/** The objects that make an order of an open verb: "Run a job" and "Generate a token", unlike "Run a report". */
const STARTED = wordSet("job task build pipeline workflow script command otp token password secret");

/** The things that are marked as verified by following a link. */
const VERIFIED = wordSet("account registration change signup");

export function guessGet(wording: Wording): Guess {
  const { path, id, procedure } = wording;
  // An API with an `Action` takes every call as a GET, so there it is the reads that must be recognised.
  // To detect is there to start a job, as CloudFormation's `DetectStackDrift` does.
  if (procedure === "action") return { effect: answers(path.verb) && path.verb?.word !== "detect" ? "read" : "write" };
  // The path and the description may agree on an order that the summary passes over.
  const [first] = wording.description;
  if (first && changes(path.verb) && first.verb === path.verb && takesObject(first)) return { effect: "write" };
  const order = findOrder(wording);
  const isCertain = order?.isVerb === "always";
  if (saysThatItReads(wording, isCertain)) return isCertain ? { effect: "read", maybe: "write" } : { effect: "read" };

  const statement = statementOf(wording);
  const isIdAnOrder = !statement.verb && changes(id.verb) && id.verb?.isVerb === "always";
  if (isCertain || isIdAnOrder || givesOrder(statement, wording)) return { effect: "write" };
  if (order || [reportsOutcome, namesAgree, startsSomething].some((test) => test(wording)))
    return { effect: "write", maybe: "read" };
  return changes(bareVerb(path)) ? { effect: "read", maybe: "write" } : { effect: "read" };
}

/** The verb of a path that reads as an order: `/logout`, `/user_delete.php`, `/delete/7`, `/channels.archive`. */
function findOrder({ path, parent, procedure }: Wording): Verb | undefined {
  const candidates = [path.verb, lastVerb(path), bareVerb(parent)];
  const certain = candidates.find((verb) => changes(verb) && verb?.isVerb === "always");
  if (certain) return certain;
  if (bareVerb(parent)?.word === "get") return undefined;
  return changes(path.verb) && (isSure(path.verb) || procedure) ? path.verb : undefined;
}

/** Whether the document says that a GET reads. Against a certain order in the path, it must say so clearly. */
function saysThatItReads(wording: Wording, againstOrder: boolean): boolean {
  const { path, parent, id } = wording;
  const statement = statementOf(wording);
  const { verb, others, words } = statement.words.length ? statement : id;
  if (!answers(verb) || others.some((other) => changes(other) && other.isVerb === "always")) return false;
  if (!againstOrder) return true;
  // "Returns true on success" describes the reply of any call, and "Get logout" is a generator's echo of the path.
  const inPath = new Set([...path.words, ...parent.words]);
  const isEcho = verb?.word === "get" && words.slice(1).every((word) => inPath.has(word) || word.length < 4);
  return isSure(verb) && !isEcho;
}

/** Whether a sentence opens with a verb of change, and not with a noun that is spelled like one: "Import errors". */
function givesOrder(sentence: Phrase, { path, id }: Wording): boolean {
  const { verb, words } = sentence;
  if (!verb || !changes(verb)) return false;
  if (verb.isVerb === "always" || takesObject(sentence)) return true;
  if (answers(id.verb)) return false;
  if (isSure(verb)) return [path.verb, lastVerb(path), id.verb].includes(verb) || words[0] !== verb.word;
  return bareVerb(path) === verb && words.length > 1;
}

/** A procedure that is named for an outcome tells the server of it, as Slack's `workflows.stepFailed` does. */
function reportsOutcome({ procedure, path: { words, verb } }: Wording): boolean {
  const isQuestion = answers(verb) || words[0] === "is" || words[0] === "has";
  return procedure === "dotted" && !isQuestion && words.length > 1 && /[^e]ed$/.test(words.at(-1) ?? "");
}

/**
 * Where there is no prose, a path and an id that open with the same verb of change are the only witnesses.
 * In `getDeployKey`, that word is a noun.
 */
const namesAgree = ({ path, id, group, summary }: Wording) =>
  group.verb?.word !== "get" && !summary.words.length && changes(id.verb) && id.verb === path.verb;

function startsSomething(wording: Wording): boolean {
  return [wording.path, statementOf(wording)].some((phrase) => {
    const { verb, words } = phrase;
    const hasObject = (objects: ReadonlySet<string>) => words.slice(1, 4).some((word) => objects.has(word));
    if (verb?.word === "verify") return hasObject(VERIFIED);
    // Without an article, "build script" and "run task" are things.
    const isOrder =
      verb?.word === "generate" || (verb?.effect === "open" && verb.action !== "read" && takesObject(phrase));
    return isOrder && hasObject(STARTED);
  });
}
