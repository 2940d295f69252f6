/** Verbs such as test, verify and simulate read in one API and write in the next. Their object and shape decide. */
import { lastVerb, mentions } from "./phrases.ts";
import {
  answersWithFile,
  answersWithId,
  answersWithResult,
  answersWithVerdict,
  carriesData,
  countData,
  hasField,
  namesStoredThing,
  takesContent,
} from "./post-shape.ts";
import { type Verb, verbs } from "./verbs.ts";
import { type Described, mainSentence, type Wording } from "./wording.ts";
import { singular, wordSet } from "./words.ts";

/** Things that are tried out by sending something, or by running a program. */
const REACHES_OUT =
  wordSet(`notification notifications notifier alert alerts alarm webhook webhooks hook email mail smtp
  sms slack discord telegram channel send sends sending fires trigger triggers workflow automation javascript js browser`);

/** A sandbox simulates an event by recording it. */
const SANDBOXES = wordSet(
  "sandbox test testing mock incoming inbound event payment deposit transfer refund charge payout",
);

/** To verify one of these is to use it up, or to mark its owner as verified. */
const CLAIMS = wordSet(`code otp totp mfa 2fa factor pin captcha challenge token phone domain dns ownership account user
  identity login card payment license`);

const RULES = wordSet("expression formula condition rule ruleset filter pattern regex template");
const CONNECTIONS = wordSet("connection connectivity ldap");
const TEMPLATES = wordSet("template prompt");
/** Places where an export is left. */
const DESTINATIONS = wordSet("s3 bucket storage ftp sftp vm");

/** Things that are recorded, and often paid for, when they are made. */
const RECORDED = wordSet("invoice invoices shipping payment payments purchase booking reservation voice");

const STATUSES = wordSet("status state");
const ADDRESSES = wordSet("url downloadurl");
const TREE_FIELDS = wordSet("tree treeroot");
const CIPHER_FIELDS = wordSet("plaintext ciphertext ciphertextblob");

interface Trial {
  operation: Described;
  wording: Wording;
  /** Whether one of these things closely follows the verb, or is in the path's end. */
  isOf: (things: ReadonlySet<string>) => boolean;
  /** Whether its titles or its first sentence have any of the words. */
  has: (words: ReadonlySet<string>) => boolean;
}

/** Each row has verbs, and what shows that they only work out an answer. */
const HARMLESS_USES: [verbs: string[], holds: (trial: Trial) => boolean][] = [
  [["export", "download"], ({ operation }) => answersWithFile(operation)],
  // Feature flags and access rules are evaluated against a context.
  [["evaluate"], ({ operation }) => !!operation.inputs?.includes("context")],
  // To evaluate or compile a stored thing is often to start a job.
  [["evaluate", "compile", "disassemble"], (trial) => answersFromInput(trial) && !trial.wording.hasParameter],
  [["evaluate", "test"], (trial) => trial.isOf(RULES) && answersWithResult(trial.operation) && !trial.has(REACHES_OUT)],
  [["test", "ping"], triesSettings],
  [["simulate", "emulate"], simulatesOutcome],
  [["verify"], (trial) => answersWithVerdict(trial.operation) && !trial.has(CLAIMS) && !trial.has(REACHES_OUT)],
  [["render"], (trial) => trial.isOf(TEMPLATES) && answersWithResult(trial.operation)],
  // OpenFGA and SpiceDB expand a permission into a tree. To expand a volume is to resize it.
  [["expand"], ({ operation }) => hasField(operation.reply?.fields, TREE_FIELDS)],
  // To encrypt a disk or a wallet is to change it.
  [["encrypt", "decrypt"], ({ operation }) => hasField(operation.reply?.fields, CIPHER_FIELDS)],
  [["synthesize"], ({ wording, operation }) => takesContent(wording, operation)],
];

/** Each row has verbs, and what shows that their trial sends, records or uses up something. */
const USES_WITH_EFFECT: typeof HARMLESS_USES = [
  [["test"], ({ has }) => has(REACHES_OUT)],
  // With no settings in the request, the connection is a stored one, which often records the result.
  [["test"], ({ operation, isOf }) => isOf(CONNECTIONS) && !countData(operation)],
  [["verify"], ({ has }) => has(CLAIMS) || has(REACHES_OUT)],
  [["verify"], ({ wording, operation }) => wording.followsParameter && answersWithId(operation)],
  [["simulate", "emulate"], isInSandbox],
  [["export"], ({ has, operation }) => has(DESTINATIONS) && !answersWithFile(operation)],
  [["generate", "make"], ({ has }) => has(RECORDED)],
  // The file is made by a job, and kept at that address.
  [
    ["render", "export"],
    ({ operation: { reply } }) => [STATUSES, ADDRESSES].every((set) => hasField(reply?.fields, set)),
  ],
];

/** The operation's own verb, if it is used in one of the harmless ways. */
export const findHarmlessUse = (wording: Wording, operation: Described): Verb | undefined =>
  findUse(HARMLESS_USES, wording, operation);

/** Whether it is a trial with an effect. */
export const triesWithEffect = (wording: Wording, operation: Described): boolean =>
  !!findUse(USES_WITH_EFFECT, wording, operation);

function findUse(uses: typeof HARMLESS_USES, wording: Wording, operation: Described): Verb | undefined {
  const { path, id, titles } = wording;
  const sentence = mainSentence(wording);
  const verb =
    sentence.verb ?? id.verb ?? path.verb ?? (endsInSimulation(wording) ? verbs().get("simulate") : lastVerb(path));
  const isOf = (things: ReadonlySet<string>) =>
    [sentence, id, path].some((one) => one.words.slice(0, 4).some((word) => things.has(singular(word))));
  const has = (words: ReadonlySet<string>) => mentions([...titles, wording.description[0]], words);
  const holds = uses.some(
    ([words, isSo]) => words.includes(verb?.word ?? "") && isSo({ operation, wording, isOf, has }),
  );
  return holds ? verb : undefined;
}

const endsInSimulation = ({ path }: Wording) => /(simulate|simulation|emulate|dryrun)$/.test(path.words.join(""));

function answersFromInput({ operation, has }: Trial): boolean {
  const isStored = operation.inputs?.some(namesStoredThing);
  return carriesData(operation) && !isStored && answersWithResult(operation) && !has(REACHES_OUT);
}

/** A connection whose settings are in the request. */
function triesSettings({ operation, wording, isOf, has }: Trial): boolean {
  const { inputs = [] } = operation;
  const hasAddress = inputs.some((input) => /(host|hostname|url|uri|endpoint)$/i.test(input));
  const isConnection = isOf(CONNECTIONS) || wording.path.verb?.word === "ping";
  return isConnection && hasAddress && !wording.hasParameter && !answersWithId(operation) && !has(REACHES_OUT);
}

/** `/transactions/simulate` tells what would happen, where `/simulate/refund` makes it happen in a sandbox. */
function simulatesOutcome(trial: Trial): boolean {
  return endsInSimulation(trial.wording) && answersFromInput(trial) && !isInSandbox(trial);
}

function isInSandbox({ operation, has }: Trial): boolean {
  return has(SANDBOXES) || /sandbox/i.test(operation.path);
}
