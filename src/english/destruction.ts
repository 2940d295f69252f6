/** Tells a destructive call from a plain write, above all by its own verb, wherever that stands. */
import { losesData } from "./losses.ts";
import { bareVerb, type Phrase, takesObject, verbAt } from "./phrases.ts";
import { destroysData, isLikelyVerb, type Verb } from "./verbs.ts";
import { type Described, mainSentence, type Wording } from "./wording.ts";
import { singular, wordSet } from "./words.ts";

/** Verbs that leave the meaning to their object, and the objects that make them destructive. */
const ORDERING = wordSet("confirm execute initiate perform request run schedule start submit trigger");
const DESTRUCTIONS = wordSet("deletion removal erasure destruction termination revocation cancellation");

/** The step of a password reset that sets the new password. */
const CONFIRMING = wordSet("confirm verify complete");

export const isDestructive = (wording: Wording, operation: Described): boolean =>
  (hasDestructiveVerb(wording) || losesData(wording, operation)) && !asksForReset(wording);

/** A call that changes something is destructive if its own verb is, wherever that stands. */
function hasDestructiveVerb(wording: Wording): boolean {
  const { path, parent, id } = wording;
  const statement = mainSentence(wording);
  if (destroysData(statement.verb) && (isLikelyVerb(statement.verb) || takesObject(statement))) return true;
  if (destroysData(bareVerb(path)) || alsoDestroys(statement) || ordersDestruction(statement)) return true;
  if (namesDeletionJob(path) || opensPath(path, statement)) return true;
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

/** To add one to `/bulk-delete-jobs` is to start it. */
const namesDeletionJob = ({ words }: Phrase) => /\b(delete|deletion|purge) jobs?$/.test(words.join(" "));

/** `/revoke_token` revokes, though its summary says "Log out". A `/purge-schedule` is only added or updated. */
const opensPath = ({ verb }: Phrase, statement: Phrase) =>
  destroysData(verb) && verb?.isVerb === "always" && /^(delete|act)$/.test(statement.verb?.action ?? "");

/** Whether the first verb of a name is destructive, wherever it stands: `force-delete`, `cacheClearAll`. */
function nameDestroys({ words, verb, others }: Phrase, atEndOnly: boolean): boolean {
  if (destroysData(verb) || others.some(destroysData)) return true;
  const found = words.map((_, at) => verbAt(words, at));
  const first = found.find(isLikelyVerb);
  return atEndOnly ? destroysData(first) && first === found.at(-1) : destroysData(first ?? found.at(-1));
}

/** A request for a password reset only sends a message. */
function asksForReset({ path, id, summary }: Wording): boolean {
  const words = [path, id, summary].flatMap((phrase) => phrase.words).map(singular);
  const asks = words.some((word) => ["request", "send", "email", "link", "forgot"].includes(word));
  return asks && !words.some((word) => CONFIRMING.has(word)) && words.includes("password") && words.includes("reset");
}
