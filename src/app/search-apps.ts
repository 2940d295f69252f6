/** Searches several apps, with a question that may name the one that is meant. */
import type { QuestionStep } from "../search/split.ts";
import { type SearchHit, type SearchSource, searchCommands } from "./search.ts";

const PREPOSITION = /^(in|on|at|from|via|with|using)$/i;
/** An app's name may be an ordinary word, so some hits are left for the other apps. */
const SHARE_OF_NAMED = 0.6;

/** The hits of an app that the question names come first. */
export async function searchApps(sources: SearchSource[], step: QuestionStep, limit: number): Promise<SearchHit[]> {
  const words = step.text.split(" ");
  const findApp = (word: string) =>
    sources.find(({ prefix }) => prefix === word.toLowerCase().replace(/('s)?\W*$/, ""));
  const at = words.findLastIndex(findApp);
  const source = findApp(words[at] ?? "");
  if (!source) return searchCommands(sources, step, limit);

  const text = withoutName(words, at).join(" ");
  const named = await searchCommands([source], { ...step, text }, limit);
  const others = await searchCommands(
    sources.filter((other) => other !== source),
    step,
    Math.max(1, limit - Math.min(named.length, Math.ceil(limit * SHARE_OF_NAMED))),
  );
  const kept = Math.max(limit - others.length, 1);
  return [...named.slice(0, kept), ...others].slice(0, limit);
}

/** In "list pets", the name of the app `pets` also says what is wanted, and so it stays. */
function withoutName(words: string[], at: number): string[] {
  if (PREPOSITION.test(words[at - 1] ?? "")) return words.toSpliced(at - 1, 2);
  return at === words.length - 1 ? words : words.toSpliced(at, 1);
}
