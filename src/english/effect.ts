/** Guesses what an operation does from its words. The rules are explained in docs/effects.md. */
import type { Effect, Guess } from "../model/effects.ts";
import { guessGet } from "./get.ts";
import { bareVerb, lastVerb, mentions, type Phrase, takesObject, verbAt } from "./phrases.ts";
import { guessPost, type Scorer } from "./post.ts";
import { destroysData, isLikelyVerb, type Verb } from "./verbs.ts";
import { type Described, mainSentence, Wording } from "./wording.ts";
import { singular, wordSet } from "./words.ts";

/** The methods that settle an effect by their definitions: HTTP's own, WebDAV's, and the PURGE of caches. */
const METHOD_EFFECTS = new Map<string, Effect>([
  ["query", "read"],
  ["propfind", "read"],
  ["report", "read"],
  ["search", "read"],
  ["delete", "destructive"],
  ["purge", "destructive"],
  ["unlink", "destructive"],
  ["unbind", "destructive"],
]);

/** Verbs that leave the meaning to their object, and the objects that make them destructive. */
const ORDERING = wordSet("confirm execute initiate perform request run schedule start submit trigger");
const DESTRUCTIONS = wordSet("deletion removal erasure destruction termination revocation cancellation");

/** To replace one of these with a new one revokes the old one. */
const REPLACING = wordSet("regenerate reroll rotate");
const SECRETS = wordSet("key keys token tokens secret secrets password credential credentials codes");

const WARNING =
  /\b(is|are) (irreversible|destructive)|\((irreversible|destructive)\)|\b(cannot|can't|can not) be undone/i;

/** The effect of a request that no document describes. Its path alone is too little to take a POST for a read. */
export function guessUndocumented(method: string, target: string): Guess {
  const guess = guessEffect({ method: method.toLowerCase(), path: target });
  return guess.effect === "read" && method === "POST" ? { effect: "write", maybe: "read" } : guess;
}

export function guessEffect(operation: Described, scorer?: Scorer): Guess {
  const { method } = operation;
  const settled = METHOD_EFFECTS.get(method);
  if (settled) return { effect: settled };
  const wording = new Wording(operation);
  if (method === "get" || method === "head") {
    const guess = guessGet(wording);
    return guess.effect === "write" && isDestructive(wording) ? { effect: "destructive" } : guess;
  }
  const guess: Guess = method === "post" ? guessPost(wording, operation, scorer) : { effect: "write" };
  if (guess.effect === "read") return guess;
  if (isDestructive(wording) || replacesSecret(wording) || warnsOfLoss(operation)) return { effect: "destructive" };
  return mainSentence(wording).others.some(destroysData) ? { effect: "write", maybe: "destructive" } : guess;
}

const isDestructive = (wording: Wording) => hasDestructiveVerb(wording) && !asksForReset(wording);

/** A call that changes something is destructive if its own verb is, wherever that stands. */
function hasDestructiveVerb(wording: Wording): boolean {
  const { path, parent, id } = wording;
  const statement = mainSentence(wording);
  if (destroysData(statement.verb) && (isLikelyVerb(statement.verb) || takesObject(statement))) return true;
  if (destroysData(bareVerb(path)) || alsoDestroys(statement) || ordersDestruction(statement)) return true;
  // After another verb, a destructive word is part of a thing's name: "Update the purge schedule".
  const isOther = (verb?: Verb) => isLikelyVerb(verb) && !destroysData(verb);
  if (isOther(statement.verb) && !destroysData(id.verb)) return false;
  if (destroysData(bareVerb(parent)) && isLikelyVerb(parent.verb) && !path.verb) return true;
  const names = statement.verb ? [path, id] : [path, id, wording.summary];
  return !isOther(id.verb) && names.some((name) => nameDestroys(name, name === wording.summary));
}

/** "Reboot and factory reset" and "Add or delete rules" may destroy. "Add or remove members" only edits a list. */
const alsoDestroys = ({ words, others }: Phrase) =>
  others.some(
    (verb) => destroysData(verb) && verb.word !== "remove" && words.slice(0, 5).map(singular).includes(verb.word),
  );

/** "Schedule the deletion of a key" deletes it. */
const ordersDestruction = ({ words, verb }: Phrase) =>
  ORDERING.has(verb?.word ?? "") && words.slice(1, 4).some((word) => DESTRUCTIONS.has(word));

/** Whether the first verb of a name is destructive, wherever it stands: `force-delete`, `cacheClearAll`. */
function nameDestroys({ words, verb, others }: Phrase, atEndOnly: boolean): boolean {
  if (destroysData(verb) || others.some(destroysData)) return true;
  const found = words.map((_, at) => verbAt(words, at));
  const first = found.find(isLikelyVerb);
  return atEndOnly ? destroysData(first) && first === found.at(-1) : destroysData(first ?? found.at(-1));
}

function replacesSecret(wording: Wording): boolean {
  const { path, id, titles } = wording;
  const verbs = [path.verb, lastVerb(path), id.verb, mainSentence(wording).verb];
  return verbs.some((verb) => REPLACING.has(verb?.word ?? "")) && mentions(titles, SECRETS);
}

/** Whether the document itself warns that the call cannot be undone. */
const warnsOfLoss = ({ summary = "", description = "" }: Described) =>
  WARNING.test(`${summary} ${description.slice(0, 600)}`);

/** A request for a password reset only sends a message. */
function asksForReset({ path, id, summary }: Wording): boolean {
  const words = [path, id, summary].flatMap((phrase) => phrase.words).map(singular);
  const asks = words.some((word) => ["request", "send", "email", "link", "forgot"].includes(word));
  return asks && words.includes("password") && words.includes("reset");
}
