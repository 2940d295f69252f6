/** Finds the commands that list the items whose ids a command takes. */
import { singular } from "../english/words.ts";
import type { SearchEntry } from "./entry.ts";
import { LISTING_WORDS, type PathStep, readResourcePath, toStepWord } from "./resource-path.ts";

const MAX_NEEDS = 3;

/** An input that names an item, and the item's noun: `flow_id`, `TableName`, `InstanceIds`. */
const ID_INPUT = /^(.+?)-(id-or-\w+|(id|uuid|gid|sid|arn|slug|name|number)s?)$/;

/** The description of an input that has only the noun for its name: `customer`, "The ID of the customer". */
const ID_DESCRIPTION = /^(the |an? )?(unique )?(id|identifier) (of|for) /i;

/** The steps up to the last parameter, which are what a caller must already know, and the steps after it. */
function splitScope(steps: PathStep[]): { scope: PathStep[]; rest: PathStep[] } {
  const end = steps.findLastIndex(({ isParameter }) => isParameter) + 1;
  return { scope: steps.slice(0, end), rest: steps.slice(end) };
}

const toKey = (steps: PathStep[]) =>
  steps.map(({ word, isParameter }) => (isParameter ? "{}" : singular(word))).join("/");

/** The path of the collection that an entry lists, if it is a list: `GET /flows`, `POST /flows/filter`. */
function findListedPath(entry: SearchEntry): PathStep[] | undefined {
  if (entry.effect !== "read" || !entry.path) return undefined;
  const steps = readResourcePath(entry);
  const last = steps.at(-1);
  if (!last || last.isParameter) return undefined;
  if (LISTING_WORDS.has(last.word)) return steps.at(-2)?.isParameter === false ? steps.slice(0, -1) : undefined;
  return entry.detail || singular(last.word) !== last.word ? steps : undefined;
}

/** The lists of an API, by their whole path, and by their scope and noun. The plainest list wins each key. */
function indexLists(entries: SearchEntry[]): Map<string, SearchEntry> {
  const cost = ({ deprecated, requiredInputs = [], path = "" }: SearchEntry) =>
    (deprecated ? 1e6 : 0) + 1e3 * requiredInputs.length + path.length;
  const lists = new Map<string, SearchEntry>();
  for (const entry of entries) {
    const steps = findListedPath(entry);
    if (!steps) continue;
    const { scope, rest } = splitScope(steps);
    for (const key of [toKey(steps), `${toKey(scope)} ${toKey(rest.slice(-1))}`]) {
      const other = lists.get(key);
      if (!other || cost(entry) < cost(other)) lists.set(key, entry);
    }
  }
  return lists;
}

/** Returns a function that gives the names of the commands that supply an entry's ids, in the order of its inputs. */
export function createNeedsFinder(entries: SearchEntry[]): (entry: SearchEntry) => string[] {
  const lists = indexLists(entries);

  /** The list of a noun that takes no other arguments than those in `steps`. The narrowest comes first. */
  function findByNoun(noun: string | undefined, steps: PathStep[]): SearchEntry | undefined {
    if (!noun) return undefined;
    const { scope } = splitScope(steps);
    const list = lists.get(`${toKey(scope)} ${singular(noun)}`);
    return list ?? (scope.length > 0 ? findByNoun(noun, scope.slice(0, -1)) : undefined);
  }

  function findForParameter({ word }: PathStep, before: PathStep[]): SearchEntry | undefined {
    return lists.get(toKey(before)) ?? findByNoun(ID_INPUT.exec(word)?.[1], before);
  }

  function findForInput(
    word: string,
    description: string,
    entry: SearchEntry,
    steps: PathStep[],
  ): SearchEntry | undefined {
    const noun = ID_INPUT.exec(word)?.[1] ?? (ID_DESCRIPTION.test(description) ? word : undefined);
    // The caller chooses the name of what it creates.
    const isNew = entry.name.includes(" create ") && singular(entry.name).endsWith(` ${noun}`);
    return isNew ? undefined : findByNoun(noun, steps);
  }

  return (entry) => {
    const steps = readResourcePath(entry);
    const required = entry.requiredInputs ?? [];
    const suppliers = required.map(({ name, description = "" }) => {
      const word = toStepWord(name);
      const at = steps.findIndex((step) => step.isParameter && step.word === word);
      const parameter = steps[at];
      if (parameter) return findForParameter(parameter, steps.slice(0, at));
      return findForInput(word, description, entry, steps);
    });
    const names = suppliers.flatMap((supplier) => (supplier && supplier !== entry ? supplier.name : []));
    return [...new Set(names)].slice(-MAX_NEEDS);
  };
}
