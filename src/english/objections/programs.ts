/** Signs that a POST runs a program, or has a verb that may do anything. */
import { bareVerb, mentions, type Phrase } from "../phrases.ts";
import {
  answersWithList,
  answersWithResult,
  hasField,
  saysNothingIsStored,
  takesContent,
  takesQuery,
} from "../post-shape.ts";
import { impliedVerb, type Vote } from "../post-votes.ts";
import { isLikelyVerb } from "../verbs.ts";
import { type Described, mainSentence, type Wording } from "../wording.ts";
import { singular, wordSet } from "../words.ts";
import type { Candidate } from "./candidate.ts";

/** Programs may do anything. Without a language, the word may mean a thing, such as a bank's statement. */
export const LANGUAGES = wordSet("sql graphql gql sparql cypher gremlin mutation jsonrpc");
export const PROGRAMS = new Set([...LANGUAGES, ...wordSet("statement statements command commands script")]);
const FILTERS = wordSet("filter filters where groupby");
const DATABASES = wordSet("db database");

/** Verbs that look at a program and do not run it. */
const INSPECTING = wordSet("list describe validate parse lint compile");

/** Open verbs that do no harm where a sentence clearly says what is worked out: `/simulate`, "Calculate prices". */
const EXPLAINABLE = wordSet("test evaluate simulate obtain ping");

/** A verb such as `run` or `export` may do anything. */
export function hasOpenVerb({ wording, operation, votes, says, isClear }: Candidate): boolean {
  const { path, id, summary, description } = wording;
  // "Checks the input and then performs the action"
  if (summary.others.some(({ effect, action }) => effect === "open" && action === "act")) return true;
  if (inputsFitVerb(wording, operation, votes)) return false;
  const isExplained =
    saysNothingIsStored(operation) || votes.some(({ isStrong, source }) => isStrong && source === "sentence");
  // After clear titles, a description only tells how the answer is worked out.
  const isSettled = isClear || (summary.verb?.effect === "compute" && summary.verb === path.verb);
  return [path, id, summary, isSettled ? undefined : description[0]].some((phrase) => {
    if (phrase?.verb?.effect !== "open" || impliedVerb(phrase) || says(phrase.verb.word)) return false;
    // "Execute a search" only searches. A query may be a program, unless its parts are separate inputs.
    const object = phrase.words.slice(1, 4).map(singular);
    if (object.includes("search") || (object.includes("query") && takesQuery(operation))) return false;
    return !(isExplained && EXPLAINABLE.has(phrase.verb.word));
  });
}

/** A query or a content beside a clear verb leaves no doubt: "Request translation" at `/translate`, with a `text`. */
function inputsFitVerb(wording: Wording, operation: Described, votes: Vote[]): boolean {
  const hasClearName = votes.some(({ isStrong, source }) => isStrong && source === "name");
  if (takesQuery(operation)) return hasClearName && (answersWithResult(operation) || answersWithList(operation));
  const inPath = bareVerb(wording.path);
  const verb = isLikelyVerb(inPath) ? inPath : mainSentence(wording).verb;
  return verb?.effect === "compute" && inPath?.effect !== "open" && takesContent(wording, operation);
}

/** A query that is executed is a program, unless its parts are separate inputs. */
export function executesQuery({ wording, operation: { inputs } }: Candidate): boolean {
  const executes = ({ verb, words }: Phrase) =>
    /^(run|execute)$/.test(verb?.word ?? "") && words.slice(1, 5).map(singular).includes("query");
  return wording.titles.some(executes) && !hasField(inputs, FILTERS);
}

/** Whether it takes a program, or its prose has one of the words for one. */
export function involvesProgram({ wording, operation, says, isClear }: Candidate, words: ReadonlySet<string>): boolean {
  const { inputs = [] } = operation;
  const { id, summary, description, titles } = wording;
  if ([id, isClear ? summary : undefined].some((title) => INSPECTING.has(title?.verb?.word ?? ""))) return false;
  if (hasField(inputs, PROGRAMS)) return true;
  // "Search commands" with a filter and an order looks among stored ones.
  if (says("search") && takesQuery(operation)) return false;
  const isRun = titles.some(({ verb }) => verb?.effect === "open") || says("query");
  if (mentions([...titles, isClear ? undefined : description[0]], isRun ? PROGRAMS : words)) return true;
  // A database's query is text in its own language, unless it takes a filter, as Notion's does.
  const isQuery = says("query") && !inputs.includes("filter");
  return isQuery && (mentions(titles, DATABASES) || mentions(description, words));
}
