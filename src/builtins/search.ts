import { summarise } from "../app/commands.ts";
import { findFollowUp, openSearchSource, qualifyName, type SearchHit, type SearchSource } from "../app/search.ts";
import { searchApps } from "../app/search-apps.ts";
import type { Call } from "../app/types.ts";
import { ValidationError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { clip } from "../base/text.ts";
import { addNotice } from "../exec/call.ts";
import { formatUsage, toBriefEntry } from "../manual/usage.ts";
import { splitQuestions } from "../search/split.ts";
import { builtin, rest, type Spec } from "./builtin.ts";

const DEFAULT_HITS = { oneQuestion: 5, eachOfSeveral: 3 };
const MAX_QUESTIONS = 20;
/** How much of the best score another hit needs. */
const SHARE_OF_BEST = { possible: 0.25, likely: 0.6 };
const RETURNS_BYTES = { read: 300, write: 80 };

const limitInput: Spec<number | undefined> = {
  description: "The most hits for each question (5, or 3 if there are several)",
  schema: { type: "integer", minimum: 1 },
};

/** The steps to search for, and how many hits each gets. The steps of one question share its limit. */
function planSearches(query: string, limit: number | undefined) {
  const questions = splitQuestions(query);
  const count = questions.flat().length;
  if (count > MAX_QUESTIONS) {
    const message = `A search takes at most ${MAX_QUESTIONS} questions or steps, and this one has ${count}.`;
    throw new ValidationError({ message, hint: "Ask them in several searches." });
  }
  const usual = count > 1 ? DEFAULT_HITS.eachOfSeveral : DEFAULT_HITS.oneQuestion;
  return questions.flatMap((steps) =>
    steps.map((step, at) => ({ step, limit: limit === undefined ? usual : Math.ceil((limit - at) / steps.length) })),
  );
}

function formatHit({ source, command, needs, score }: SearchHit, withOptions: boolean): JsonObject {
  const { command: name, ...route } = toBriefEntry(summarise(command));
  const usage = formatUsage(source.app.bin, command, withOptions);
  const suppliers = needs.length ? needs.map((supplier) => qualifyName(source, supplier)) : undefined;
  return {
    command: qualifyName(source, `${name}`),
    summary: command.summary,
    ...route,
    usage,
    needs: suppliers,
    score,
  };
}

/** The best hit's optional flags often save a `describe`. Those of the other hits are not worth their bytes. */
const formatAnswer = (hits: SearchHit[]) => hits.map((hit, place) => formatHit(hit, place === 0));

/** True for the best hit, and for a close second. */
const isLikely = ({ score }: SearchHit, place: number, [best]: SearchHit[]) =>
  place < 2 && score >= (best?.score ?? 0) * SHARE_OF_BEST.likely;

const isPossible = ({ score }: SearchHit, _: number, [best]: SearchHit[]) =>
  score >= (best?.score ?? 0) * SHARE_OF_BEST.possible;

/**
 * Several questions are the steps of a plan, and the next turn should be able to run them all. So the likely hits have
 * their optional flags, and the fields of their replies, which the next step takes its values from.
 */
const formatStep = (question: string, hits: SearchHit[]): Promise<JsonObject[]> =>
  Promise.all(
    hits.map(async (hit, place) => {
      const isDetailed = isLikely(hit, place, hits);
      return { for: question, ...formatHit(hit, isDetailed), ...(isDetailed && (await describeReply(hit))) };
    }),
  );

async function describeReply(hit: SearchHit): Promise<JsonObject> {
  const { returns, resolve, effect } = hit.command;
  if (!returns) return {};
  const fields = (await import("../manual/outline.ts")).outline(returns, resolve, RETURNS_BYTES.read);
  if (effect === "read") return { returns: fields };
  // A write's long reply repeats the item. A short one is a receipt or a job, which a later step needs.
  if (fields.length > RETURNS_BYTES.write) return {};
  const followUp = await findFollowUp(hit);
  return { returns: fields, next: followUp && formatUsage(hit.source.app.bin, followUp) };
}

/** What `search` prints for a query, which may hold several questions, over the commands of one or more apps. */
async function answerQuery(call: Call, sources: SearchSource[], query: string, limit?: number): Promise<JsonObject[]> {
  const searches = planSearches(query, limit);
  const isSeveral = searches.length > 1;
  const isBrief = call.options.output === "brief";
  const isWorthShowing = isBrief ? isLikely : isPossible;
  const answers: JsonObject[] = [];
  const unanswered: string[] = [];
  for (const { step, limit: count } of searches.filter((search) => search.limit > 0)) {
    const hits = await searchApps(sources, step, count);
    const shown = limit === undefined ? hits.filter(isWorthShowing) : hits;
    answers.push(...(isSeveral ? await formatStep(step.text, shown) : formatAnswer(hits)));
    if (isSeveral && hits.length === 0) unanswered.push(JSON.stringify(clip(step.text, 80)));
  }
  if (unanswered.length) addNotice(call, { type: "no_match", message: `No command matches ${unanswered.join(", ")}.` });
  // A brief hit does not name its question, so a second copy of it would say nothing.
  return isBrief ? [...new Map(answers.map((hit) => [hit.usage, hit])).values()] : answers;
}

export const createSearchCommand = (summary: string, findSources: (call: Call) => Promise<SearchSource[]>) =>
  builtin({
    name: "search",
    summary,
    overMcp: true,
    columns: ["summary", "usage", "needs", "returns", "next"],
    inputs: {
      words: rest("What you want to do. Separate several questions with semicolons, inside quotes", true),
      limit: limitInput,
    },
    run: async (call, { words, limit }) => ({
      data: await answerQuery(call, await findSources(call), words.join(" "), limit),
    }),
  });

export const commands = [
  createSearchCommand("Find commands by what they do", async ({ session }) => [await openSearchSource(session)]),
];
