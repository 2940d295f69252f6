/** Reads a mistyped command as a question, and orders the hits by how well their paths and names fit its words. */
import { kebab } from "../base/text.ts";
import { type Action, verbs } from "../english/verbs.ts";
import { singular } from "../english/words.ts";
import type { CommandSummary } from "../model/command.ts";
import { findIntent } from "./actions.ts";
import { LISTING_WORDS, type PathStep, readResourcePath } from "./resource-path.ts";
import { stemWord, tokenize } from "./terms.ts";

/** What a mistyped command asks for. */
export interface CommandGuess {
  /** The typed words that look like a command's, and not like its arguments. */
  words: string[];
  /** The question to search for, with the verb first. */
  query: string;
  verb?: string;
  action?: Action;
  /** The other words, the outermost resource first. */
  nouns: string[];
}

const MAX_WORDS = 5;
const MIN_SHARE_OF_BEST = 0.3;

/** The short verbs of other command-line tools. */
const SHORT_VERBS = new Map(
  Object.entries({ ls: "list", rm: "remove", del: "delete", mv: "move", cp: "copy", info: "get" }),
);

const leadingWord = (word: string) => word.split("-", 1)[0] ?? "";

/** How sure it is that a typed word is the verb. */
const CERTAINTY = { possible: 1, likely: 2, certain: 3 };

/** The position of the verb: `issues comments create`, `create issue`, `issues get issue`. It is -1 if there is none. */
function findVerb(words: string[]): number {
  const certainty = words.map((word, at): number => {
    const verb = verbs().get(leadingWord(word));
    if (!verb || (word.includes("-") && singular(word) !== word && !verb.naming)) return 0;
    // `list delete` deletes a list.
    const mayBeNoun = at === 0 && word === "list" && words.slice(1).some((later) => verbs().get(later)?.plain);
    if ((verb.plain || verb.isVerb === "always") && !mayBeNoun) return CERTAINTY.certain;
    // Most tools put a noun first, and many nouns are verbs too: `issue close`.
    return at > 0 ? CERTAINTY.likely : CERTAINTY.possible;
  });
  const best = Math.max(0, ...certainty);
  if (best === 0) return -1;
  // After a certain verb come its arguments. Before a doubtful one come nouns.
  return best === CERTAINTY.certain ? certainty.indexOf(best) : certainty.lastIndexOf(best);
}

export function readGuess(typed: string[]): CommandGuess {
  const firstArgument = typed.findIndex((word, at) => at > 0 && !/^\p{L}[\p{L}\p{M}_-]*$/u.test(word));
  const words = typed.slice(0, firstArgument < 0 ? MAX_WORDS : Math.min(firstArgument, MAX_WORDS));
  const plain = words.map((word, at) => (at > 0 && SHORT_VERBS.get(word)) || kebab(word));
  const at = findVerb(plain);
  if (at < 0) return { words, query: plain.join(" "), nouns: plain };

  const [verb = "", ...object] = plain[at]?.split("-") ?? [];
  // One word after the verb may be its object. Any more are arguments.
  const nouns = [...plain.slice(0, at), object.join("-"), ...plain.slice(at + 1, at === 0 ? undefined : at + 2)];
  const query = [verb, ...nouns].filter(Boolean).join(" ");
  return { words, query, verb, action: findIntent(tokenize(query)), nouns: nouns.filter(Boolean) };
}

const toStems = (text: string) => tokenize(text).map(stemWord);
const isSameWord = (a = "", b = "") => toStems(a).join("") === toStems(b).join("");

/** A hit, as the rules below see it. */
interface Candidate {
  command: CommandSummary;
  steps: PathStep[];
  /** The literal steps, without a last one that only repeats the action: `/users.list`, `/volumes/create`. */
  resources: string[];
}

function toCandidate(command: CommandSummary): Candidate {
  const steps = readResourcePath(command);
  const words = steps.filter(({ isParameter }) => !isParameter).map(({ word }) => word);
  const last = words.at(-1) ?? "";
  const repeatsAction =
    words.length > 1 && (LISTING_WORDS.has(last) || verbs().get(SHORT_VERBS.get(last) ?? last)?.plain);
  return { command, steps, resources: repeatsAction ? words.slice(0, -1) : words };
}

const isPlain = ({ verb = "" }: CommandGuess) => verbs().get(verb)?.naming === "drops" || verbs().get(verb)?.plain;

/** Whether the command's last argument picks the item that it acts on. */
function picksItem({ steps, resources }: Candidate): boolean {
  const last = steps.findLastIndex(({ word, isParameter }) => !isParameter && word === resources.at(-1));
  return steps[last + 1]?.isParameter ?? false;
}

const deletes = ({ effect, method }: CommandSummary) => effect === "destructive" || method === "delete";

/** Each rule gives a factor for a hit's score. */
const RULES: ((candidate: Candidate, guess: CommandGuess) => number)[] = [
  // `issues comments create` acts on comments, and not on something below or above them.
  ({ resources }, guess) => (isPlain(guess) && isSameWord(resources.at(-1), guess.nouns.at(-1)) ? 2 : 1),
  // `pulls merge` is at a path that ends in its verb.
  ({ steps }, guess) => {
    const last = steps.findLast(({ isParameter }) => !isParameter)?.word ?? "";
    return !isPlain(guess) && isSameWord(leadingWord(last), guess.verb ?? guess.nouns.at(-1)) ? 1.5 : 1;
  },
  // The naming rule has already given the plainest name to the operation that people most likely mean.
  ({ command }, { query }) => {
    const typed = new Set(toStems(query));
    const resource = command.name.slice(command.name.lastIndexOf(" ") + 1);
    return LISTING_WORDS.has(resource) || toStems(resource).every((stem) => typed.has(stem)) ? 1.5 : 1;
  },
  ({ command }, { nouns }) => (isSameWord(command.name.split(" ", 1)[0], nouns[0]) ? 1.3 : 1),
  // Every noun should be in the path or the name.
  ({ command, resources }, { nouns }) => {
    const stems = new Set(toStems(`${resources.join(" ")} ${command.name}`));
    return 0.7 ** nouns.flatMap(toStems).filter((stem) => !stems.has(stem)).length;
  },
  // `servers reboot` acts on a server that exists, so it is not the command that creates one.
  ({ command, resources }, { action, nouns }) =>
    action === "act" && command.name.includes(" create ") && isSameWord(resources.at(-1), nouns.at(-1)) ? 0.4 : 1,
  // To cancel a run is not to delete it, unless the command says so.
  ({ command }, guess) => {
    const hasVerb = toStems(`${command.summary} ${command.name}`).includes(stemWord(guess.verb ?? ""));
    return deletes(command) && !isPlain(guess) && !hasVerb ? 0.4 : 1;
  },
  // A path that says `list` is no answer to `get`, unless the command takes an id too.
  ({ command, steps }, { verb }) => (verb !== "list" && steps.at(-1)?.word === "list" && !command.detailPath ? 0.6 : 1),
  // `list` wants a collection. The other plain verbs, but for those that create, want one item.
  (candidate, guess) => {
    if (!isPlain(guess) || guess.action === "create" || candidate.command.detailPath) return 1;
    return picksItem(candidate) === (guess.verb === "list") ? 0.6 : 1;
  },
];

/** Orders search hits as answers to a guess, the likeliest first. Those far behind the best are left out. */
export function orderForGuess<Hit extends { command: CommandSummary; score: number }>(
  hits: Hit[],
  guess: CommandGuess,
): Hit[] {
  const scored = hits.map((hit) => {
    const candidate = toCandidate(hit.command);
    return { hit, score: RULES.reduce((score, rule) => score * rule(candidate, guess), hit.score) };
  });
  scored.sort((a, b) => b.score - a.score);
  const least = (scored[0]?.score ?? 0) * MIN_SHARE_OF_BEST;
  return scored.filter(({ score }) => score >= least).map(({ hit }) => hit);
}

/** Whether a command may be offered for a guess. One that deletes is never offered for a guess that asks to read. */
export const isSafeForGuess = (command: CommandSummary, { action }: CommandGuess): boolean =>
  action !== "read" || !deletes(command);
