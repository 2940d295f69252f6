/** Finds the writes that lose data or access for good, though their verb is harmless elsewhere. */
import { lastVerb } from "./phrases.ts";
import { destroysData, isLikelyVerb } from "./verbs.ts";
import { type Described, mainSentence, type Wording } from "./wording.ts";
import { singular, wordSet } from "./words.ts";

/** A use of some verbs that loses something. Its titles must have one of the `objects`, and no word of `unless`. */
interface Loss {
  verbs: string;
  objects?: string;
  unless?: string;
}

const LOSSES: Record<string, Loss> = {
  replacesSecret: { verbs: "regenerate reroll rotate", objects: "key keypair token secret password credential code" },
  // To renew or refresh a token only prolongs a login.
  renewsSecret: { verbs: "renew refresh", objects: "secret key", unless: "lease" },
  replacesRecoveryCodes: { verbs: "generate", objects: "recovery recoverycode" },
  overwritesWithCopy: {
    verbs: "restore revert",
    objects: "backup snapshot checkpoint default",
    unless: "new deleted archived bin view",
  },
  wipesMachine: { verbs: "reinstall rebuild recycle", objects: "instance server machine metal node volume" },
  // One of the two records is deleted.
  mergesRecords: {
    verbs: "merge",
    objects: "contact profile person people user customer lead organization company account deal duplicate two",
    unless: "pull request branch pdf file document field tag metadata stake convert cart wishlist",
  },
  cancelsWork: {
    verbs: "stop",
    objects: "job task execution run scan operation generation",
    unless: "sharing tracking start",
  },
  revokesSession: { verbs: "log-out log-off sign-out", unless: "authorize subscribe webhook url" },
  closesAccount: { verbs: "close", objects: "account" },
  // To come back may take someone else's consent. With no such object, leave is time off.
  endsMembership: { verbs: "leave", objects: "group channel chat room conversation project team organization cluster" },
  bansMember: { verbs: "ban expel" },
};

const ROWS = Object.values(LOSSES).map(({ verbs, objects, unless }) => ({
  verbs: wordSet(verbs),
  objects: objects ? wordSet(objects) : undefined,
  unless: unless ? wordSet(unless) : undefined,
}));

const WARNING =
  /\b(is|are) (irreversible|destructive)|\((irreversible|destructive)\)|\b(cannot|can't|can not) be undone/i;

export const losesData = (wording: Wording, operation: Described): boolean =>
  hasLossyUse(wording) || describesDestruction(wording) || warnsOfLoss(operation);

function hasLossyUse(wording: Wording): boolean {
  const { path, id, titles } = wording;
  const own = [path.verb, lastVerb(path), id.verb, mainSentence(wording).verb];
  const rows = ROWS.filter(({ verbs }) => own.some((verb) => verb && verbs.has(verb.word)));
  if (!rows.length) return false;
  const words = titles.flatMap((title) => title.words).map(singular);
  const has = (set: ReadonlySet<string>) => words.some((word) => set.has(word));
  return rows.some(({ objects, unless }) => (!objects || has(objects)) && !(unless && has(unless)));
}

/** "Rebuild the volume" goes on "Wipes the volume". To remove a lock or a label loses nothing. */
function describesDestruction({ summary, description: [first] }: Wording): boolean {
  // The description of a new thing may be a noun phrase: "A clear statement of your goals".
  if (summary.verb?.action === "create") return false;
  return destroysData(first?.verb) && isLikelyVerb(first?.verb) && first?.verb?.word !== "remove";
}

/** Whether the document itself warns that the call cannot be undone. */
const warnsOfLoss = ({ summary = "", description = "" }: Described) =>
  WARNING.test(`${summary} ${description.slice(0, 600)}`);
