/** Turns the paths of requests into templates, by finding the segments that are values. */
import { kebab, splitWords } from "../base/text.ts";
import { encode } from "../base/url.ts";
import { singular, wordSet } from "../english/words.ts";
import { VARIABLE } from "./sample.ts";
import { isFieldName, looksRandom } from "./sensitive.ts";

/** Words that APIs put where an id could stand, as in `/users/me`. */
const ROUTE_WORDS = wordSet(`
  me self current my new all search count list query filter find lookup latest default bulk batch export import stats
  summary status info create update delete add remove edit get set login logout admin api user auth active recent`);

export const isRouteWord = (segment: string): boolean => ROUTE_WORDS.has(segment.toLowerCase());

/** A format or an action after a value, as in `17.json` or `17:cancel`. */
const SUFFIX = /(\.(json|xml|csv|ya?ml|txt|pdf|zip|diff|patch)|:[a-z]+([A-Z][a-z]+)*)$/;

/** True for a segment that is a value by its look alone. */
export function isIdSegment(segments: string[], index: number): boolean {
  const segment = (segments[index] ?? "").replace(SUFFIX, "");
  // Jira's `/rest/api/2`, Twitter's `/1.1` and Twilio's `/2010-04-01` are versions.
  const mayBeVersion = index === 0 || /^(api|rest)$/.test(segments[index - 1] ?? "");
  const isVersion = mayBeVersion && index < segments.length - 1 && /^(\d(\.\d+)?|20\d\d-\d\d(-\d\d)?)$/.test(segment);
  if (!segment || isVersion || /^v\d+(\.\d)?$/.test(segment)) return false;
  return /[^\w.$~-]|(^|[_.-])\d+($|[_.-])|^.{60}/.test(segment) || looksRandom(segment);
}

/** Stands for a value whose parameter has no name yet. */
const UNNAMED = "{{}}";
const PARAMETER = /\{\{([^{}]*)\}\}/g;

/** The path with a variable in place of each value that shows by its look. */
export function markIds(segments: string[]): string[] {
  return segments.map((segment, index) => {
    // OData writes `Accounts(17)`.
    const [, name] = /^([A-Za-z]+)\(.+\)$/.exec(segment) ?? [];
    if (name && !looksRandom(name)) return `${name}(${UNNAMED})`;
    const fixed = segment.replace(VARIABLE, "").replace(SUFFIX, "");
    if (segment.includes("{{") && /^[a-z_.,:@=~-]*$/i.test(fixed) && !looksRandom(fixed)) return segment;
    return isIdSegment(segments, index) ? UNNAMED + (SUFFIX.exec(segment)?.[0] ?? "") : segment;
  });
}

/** The requests that share a method and a marked path. */
export interface PathGroup {
  segments: string[];
  /** A person chose its words, so a resemblance to other routes says nothing about them. */
  isWritten: boolean;
  /** The segments that its own replies give as the name of something. */
  echoed: Set<string>;
  /** The method and the fields of its reply, if it has any. Two items of one collection agree in this. */
  outline?: string;
}

export interface PathEvidence {
  /** The keys under which a segment was seen as a value, in any body. */
  keysOf(segment: string): string[];
  isSecret(segment: string): boolean;
}

export const isNamingKey = (key: string): boolean =>
  /(^|-)(id|name|slug|key|code|handle|sha|ref|tag|path|sku|identifier)$/.test(kebab(key)) || isPersonKey(key);

export const isPersonKey = (key: string): boolean =>
  /^(login|user(-?name)?|owner|author|handle|nickname|email|assignee|created-by)$/.test(kebab(key));

/** The values of these keys are the API's own words. */
const isVocabularyKey = (key: string) => /(^|-)(type|kind|object|resource|action|event|rel|icon)s?$/.test(kebab(key));

const isPlural = (segment = "") => /^[a-z_-]+$/i.test(segment) && singular(segment) !== segment;
const hasParameter = (segment = "") => segment.includes("{{");
const isCandidate = (segment: string) => !!segment && !hasParameter(segment) && !isRouteWord(segment);
const blankNames = (segment: string) => segment.replace(PARAMETER, UNNAMED);

/** More different words than this after one plural are its items. */
const MAX_ITEMS = 12;
/** After any other segment, it takes this many, since an RPC API lists all of its actions in one place. */
const MAX_ACTIONS = 500;

const isCrowd = (count: number, parent?: string) => count > MAX_ITEMS && (count > MAX_ACTIONS || isPlural(parent));

/** Marks the words of a place that is already known to be crowded, so that a capture of many slugs has few routes. */
export function createCrowdMarker(): (segments: string[]) => string[] {
  const wordsByPlace = new Map<string, Set<string>>();
  return (segments) => {
    let place = "";
    return segments.map((segment, index) => {
      const words = wordsByPlace.get(place) ?? new Set<string>();
      wordsByPlace.set(place, words);
      const isWord = isCandidate(segment);
      const isValue = isWord && isCrowd(words.size, segments[index - 1]);
      if (isWord && !isValue) words.add(segment);
      const marked = isValue ? UNNAMED + (SUFFIX.exec(segment)?.[0] ?? "") : segment;
      place += `/${marked}`;
      return marked;
    });
  };
}

type Groups = Map<string, PathGroup[]>;

function groupAt(routes: PathGroup[], depth: number): Groups {
  const groups: Groups = new Map();
  for (const route of routes) {
    const segment = route.segments[depth];
    if (segment === undefined) continue;
    const key = blankNames(segment);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(route);
  }
  return groups;
}

function isSeenAsValue(segment: string, routes: PathGroup[], before: string[], evidence: PathEvidence): boolean {
  const keys = evidence.keysOf(segment);
  const previous = before.at(-1);
  if (keys.some(isPersonKey)) return true;
  if (previous === undefined) return false;
  if (routes.some(({ echoed }) => echoed.has(segment))) return true;
  if (isPlural(previous)) return keys.some((key) => !isVocabularyKey(key));
  // The second half of `/repos/{owner}/{repo}`.
  return hasParameter(previous) && !isPlural(segment) && keys.some(isNamingKey);
}

/** The words after a plural that lead to the same replies or to the same further paths, and so are its items. */
function findAlike(words: Groups, depth: number): Set<string> {
  const owners = new Map<string, Set<string>>();
  for (const [word, routes] of words) {
    for (const { segments, outline, isWritten } of routes) {
      const mark = segments.length > depth + 1 && !hasParameter(segments[depth + 1]) ? segments[depth + 1] : undefined;
      const key = segments.length === depth + 1 ? outline : mark;
      const isEvidence = key && !isWritten && !isPlural(word) && !isRouteWord(key);
      if (isEvidence) owners.set(key, (owners.get(key) ?? new Set<string>()).add(word));
    }
  }
  return new Set([...owners.values()].filter(({ size }) => size > 1).flatMap((alike) => [...alike]));
}

function findValues(groups: Groups, before: string[], evidence: PathEvidence): Set<string> {
  const words: Groups = new Map([...groups].filter(([word]) => isCandidate(word)));
  const values = isPlural(before.at(-1)) ? findAlike(words, before.length) : new Set<string>();
  const isCrowded = isCrowd(words.size, before.at(-1));
  for (const [word, routes] of words) {
    const isItem = isCrowded && !routes.some(({ isWritten }) => isWritten);
    if (isItem || isSeenAsValue(word.replace(SUFFIX, ""), routes, before, evidence)) values.add(word);
  }
  for (const word of groups.keys()) if (evidence.isSecret(word)) values.add(word);
  return values;
}

function markValues(groups: Groups, before: string[], evidence: PathEvidence): void {
  for (const word of findValues(groups, before, evidence)) {
    const suffix = SUFFIX.exec(word)?.[0] ?? "";
    const marked = UNNAMED + (evidence.isSecret(suffix) ? "" : suffix);
    for (const route of groups.get(word) ?? []) route.segments[before.length] = marked;
  }
}

/** Names the parameters of a segment: as a person named them, else after the collection that precedes them. */
function nameParameters(routes: PathGroup[], before: string[], evidence: PathEvidence): string {
  const written = routes.map(({ segments }) => segments[before.length] ?? "");
  const segment = written.find((one) => !one.includes(UNNAMED)) ?? written[0] ?? "";
  const taken = new Set(before.flatMap((one) => [...one.matchAll(PARAMETER)].map(([, name]) => name)));
  const parent = before.at(-1) ?? "";
  const noun = hasParameter(parent) || /^id$/i.test(parent) ? "" : singular(splitWords(parent).join("_"));
  return segment.replace(PARAMETER, (_, given: string) => {
    const cleaned = given.replace(/[^\w-]+/g, "_").replace(/^_+|_+$/g, "");
    const isUsable = isFieldName(cleaned) && !evidence.isSecret(cleaned);
    const stem = isUsable ? cleaned : [noun, "id"].filter(Boolean).join("_");
    let name = stem;
    for (let number = 2; taken.has(name); number++) name = `${stem}${number}`;
    taken.add(name);
    return `{{${name}}}`;
  });
}

/** Gives each route its template, such as `/bins/{bin_id}`. Routes that share a start share its parameters' names. */
export function assignTemplates(routes: PathGroup[], evidence: PathEvidence): Map<PathGroup, string> {
  const templates = new Map<PathGroup, string>();

  function visit(here: PathGroup[], before: string[]): void {
    const depth = before.length;
    for (const route of here) if (route.segments.length === depth) templates.set(route, writeTemplate(before));
    markValues(groupAt(here, depth), before, evidence);
    for (const group of groupAt(here, depth).values())
      visit(group, [...before, nameParameters(group, before, evidence)]);
  }

  visit(routes, []);
  return templates;
}

function writeTemplate(segments: string[]): string {
  const writeSegment = (segment: string) =>
    segment
      .split(PARAMETER)
      .map((part, index) => (index % 2 ? `{${part}}` : part.replace(/[^\w.,:@=$()~-]+/g, encode)))
      .join("");
  return `/${segments.map(writeSegment).join("/")}`;
}
