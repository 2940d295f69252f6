/** Reads where a command sits among an API's resources. */
import { kebab } from "../base/text.ts";
import { wordSet } from "../english/words.ts";
import { cacheByText } from "./terms.ts";

/** One word or parameter of a path, in kebab case. */
export interface PathStep {
  word: string;
  isParameter: boolean;
}

/** Last words of a path that list the collection before them: `/flows/filter`, `/users.list`, `/containers/json`. */
export const LISTING_WORDS = wordSet("list filter search query all json index");

/** The word of a path's part or of an input's name. A document has few of them, and repeats them often. */
export const toStepWord = cacheByText(kebab);

/** The steps of a command's path. Where the path is not about resources, as with AWS, its name's last word stands in. */
export function readResourcePath({ name, path }: { name: string; path?: string }): PathStep[] {
  const address = path?.replace(/[?#].*/s, "").replace(/\.(json|xml)$/, "") ?? "";
  const steps = (address.match(/\{[^}]*\}|[^{}/.:]+/g) ?? [])
    .filter((part) => !/^v?\d/.test(part))
    .map((part) => ({ word: toStepWord(part), isParameter: part.startsWith("{") }));
  if (steps.some(({ isParameter }) => !isParameter)) return steps;
  return [...steps, { word: name.slice(name.lastIndexOf(" ") + 1), isParameter: false }];
}
