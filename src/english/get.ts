/** A GET is a read unless its words tell the server to do something, which this file calls an order. */
import type { Guess } from "../model/effects.ts";
import { bareVerb, lastVerb, type Phrase, takesObject } from "./phrases.ts";
import { changesData, isLikelyVerb, onlyReads, type Verb } from "./verbs.ts";
import { mainSentence, type Wording } from "./wording.ts";
import { wordSet } from "./words.ts";

/** The objects that make an order of an open verb: "Run a job" and "Generate a token", unlike "Run a report". */
const STARTED = wordSet("job task build pipeline workflow script command otp token password secret");

/** The things that are marked as verified by following a link. */
const VERIFIED = wordSet("account registration change signup");

export function guessGet(wording: Wording): Guess {
  const { path, procedure } = wording;
  // An API with an `Action` takes every call as a GET, so there it is the reads that must be recognised.
  // In those APIs `Detect` starts a job, as CloudFormation's `DetectStackDrift` does.
  if (procedure === "action") {
    return { effect: onlyReads(path.verb) && path.verb?.word !== "detect" ? "read" : "write" };
  }
  if (descriptionRepeatsOrder(wording)) return { effect: "write" };
  return weighOrder(wording);
}

/** The path and the description may agree on an order that the summary leaves out. */
function descriptionRepeatsOrder(wording: Wording): boolean {
  const { verb } = wording.path;
  if (!changesData(verb)) return false;
  const [first] = wording.description;
  return !!first && first.verb === verb && takesObject(first);
}

function weighOrder(wording: Wording): Guess {
  const { path, id } = wording;
  const order = findOrder(wording);
  const isCertain = order?.isVerb === "always";
  if (saysThatItReads(wording, isCertain)) return isCertain ? { effect: "read", maybe: "write" } : { effect: "read" };

  const statement = mainSentence(wording);
  const isIdAnOrder = !statement.verb && changesData(id.verb) && id.verb?.isVerb === "always";
  if (isCertain || isIdAnOrder || givesOrder(statement, wording)) return { effect: "write" };
  if (order || reportsOutcome(wording) || namesAgree(wording) || startsSomething(wording)) {
    return { effect: "write", maybe: "read" };
  }
  return changesData(bareVerb(path)) ? { effect: "read", maybe: "write" } : { effect: "read" };
}

/** The verb of a path that reads as an order: `/logout`, `/user_delete.php`, `/delete/7`, `/channels.archive`. */
function findOrder({ path, parent, procedure }: Wording): Verb | undefined {
  const candidates = [path.verb, lastVerb(path), bareVerb(parent)];
  const certain = candidates.find((verb) => changesData(verb) && verb?.isVerb === "always");
  if (certain) return certain;
  if (bareVerb(parent)?.word === "get") return undefined;
  return changesData(path.verb) && (isLikelyVerb(path.verb) || procedure) ? path.verb : undefined;
}

/** Whether the document says that a GET reads. Against a certain order in the path, it must say so clearly. */
function saysThatItReads(wording: Wording, againstOrder: boolean): boolean {
  const { path, parent, id } = wording;
  const statement = mainSentence(wording);
  const { verb, others, words } = statement.words.length ? statement : id;
  if (!onlyReads(verb) || others.some((other) => changesData(other) && other.isVerb === "always")) return false;
  if (!againstOrder) return true;
  // "Returns true on success" describes the reply of any call, and "Get logout" is a generator's echo of the path.
  const inPath = new Set([...path.words, ...parent.words]);
  const isEcho = verb?.word === "get" && words.slice(1).every((word) => inPath.has(word) || word.length < 4);
  return isLikelyVerb(verb) && !isEcho;
}

/** Whether a sentence opens with a verb of change, and not with a noun that is spelled like one: "Import errors". */
function givesOrder(sentence: Phrase, { path, id }: Wording): boolean {
  const { verb, words } = sentence;
  if (!verb || !changesData(verb)) return false;
  if (verb.isVerb === "always" || takesObject(sentence)) return true;
  if (onlyReads(id.verb)) return false;
  if (isLikelyVerb(verb)) return [path.verb, lastVerb(path), id.verb].includes(verb) || words[0] !== verb.word;
  return bareVerb(path) === verb && words.length > 1;
}

/** A procedure that is named for an outcome tells the server of it, as Slack's `workflows.stepFailed` does. */
function reportsOutcome({ procedure, path: { words, verb } }: Wording): boolean {
  const isQuestion = onlyReads(verb) || words[0] === "is" || words[0] === "has";
  return procedure === "dotted" && !isQuestion && words.length > 1 && /[^e]ed$/.test(words.at(-1) ?? "");
}

/**
 * Where there is no prose, a path and an id that open with the same verb of change are the only evidence.
 * In `getDeployKey`, that word is a noun.
 */
function namesAgree(wording: Wording): boolean {
  const { path, id, summary } = wording;
  return !summary.words.length && changesData(id.verb) && id.verb === path.verb && wording.group.verb?.word !== "get";
}

function startsSomething(wording: Wording): boolean {
  return [wording.path, mainSentence(wording)].some((phrase) => {
    const { verb, words } = phrase;
    const hasObject = (objects: ReadonlySet<string>) => words.slice(1, 4).some((word) => objects.has(word));
    if (verb?.word === "verify") return hasObject(VERIFIED);
    // Without an article, "build script" and "run task" are things.
    const isOrder =
      verb?.word === "generate" || (verb?.effect === "open" && verb.action !== "read" && takesObject(phrase));
    return isOrder && hasObject(STARTED);
  });
}
