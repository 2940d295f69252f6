/** Searches several apps, with a question that may name the one that is meant. */
import type { QuestionStep } from "../search/split.ts";
import { type SearchHit, type SearchSource, searchCommands } from "./search.ts";

const PREPOSITION = /^(in|on|at|from|via|with|using)$/i;
/** Unless it follows a preposition, an app's name may be an ordinary word, so some hits are left for the other apps. */
const SHARE_OF_NAMED = 0.6;

/** The hits of an app that the question names come first. */
export async function searchApps(sources: SearchSource[], step: QuestionStep, limit: number): Promise<SearchHit[]> {
  const words = step.text.split(" ");
  const findApp = (word: string) =>
    sources.find(({ prefix }) => prefix === word.toLowerCase().replace(/('s)?\W*$/, ""));
  const at = words.findLastIndex(findApp);
  const source = findApp(words[at] ?? "");
  if (!source) return searchCommands(sources, step, limit);

  const isCertain = PREPOSITION.test(words[at - 1] ?? "");
  const named = await searchCommands([source], { ...step, text: removeName(words, at, isCertain) }, limit);
  const last = named.at(-1);
  if (!last) return searchCommands(sources, step, limit);
  const room = limit - Math.min(named.length, Math.ceil(limit * SHARE_OF_NAMED));
  if (isCertain || !room) return named;

  const rest = sources.filter((other) => other !== source);
  const others = await searchCommands(rest, step, room);
  // The two searches weigh words differently, so their scores cannot be compared.
  const below = others.map((hit) => ({ ...hit, score: Math.min(hit.score, last.score) }));
  return [...named.slice(0, limit - below.length), ...below];
}

/** In "list pets", the name of the app `pets` also says what is wanted, and so it stays. */
function removeName(words: string[], at: number, hasPreposition: boolean): string {
  if (hasPreposition) return words.toSpliced(at - 1, 2).join(" ");
  return (at === words.length - 1 ? words : words.toSpliced(at, 1)).join(" ");
}
