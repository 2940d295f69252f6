import { memoize, memoizeText } from "../base/memoize.ts";
import { compareText, escapePattern } from "../base/text.ts";
import { decode, PLACEHOLDER, spansSegments, textBefore } from "../base/url.ts";
import type { Effect } from "../model/effects.ts";

/** An operation's entry in the route table. */
export interface Route {
  /** Its path as the document spells it. */
  path: string;
  effect: Effect;
  /** The other possible effect, if `effect` is a doubtful guess. */
  maybe?: Effect;
  /** Absent for a hidden operation. */
  command?: string;
}

const splitSegments = (path: string): string[] => path.match(/[^/]+/g) ?? [""];
/** A path as the document spells it, without its query or fragment. */
export const toTemplate = (path: string) => path.replace(/\{[?&][^}]*\}/g, "").replace(/[?#].*/, "");
const hasSpanningPlaceholder = (path: string) =>
  [...path.matchAll(PLACEHOLDER)].some(([, inner = ""]) => spansSegments(inner));

/** Returns a route's bucket key: its method, segment count and first segment. A match reads only three buckets. */
export function routeBucket(method: string, path: string): string {
  const segments = splitSegments(toTemplate(path));
  if (hasSpanningPlaceholder(path)) return `${method} *`;
  return `${method} ${segments.length} ${segments[0]?.includes("{") ? "*" : decode(segments[0] ?? "").toLowerCase()}`;
}

/** Finds the routes that match a request. `target` is its path and query below the base URL. */
export type Router = (method: string, target: string) => Route[];

/** `bucket` returns the routes that `routeBucket` gave one key. */
export function createRouter(bucket: (key: string) => Route[]): Router {
  const routesFor = memoizeText((key) => {
    const [method, count] = key.split(" ", 2);
    return [...new Set([key, `${method} ${count} *`, `${method} *`])].flatMap(bucket);
  });
  return (method, target) => matchRoutes(method, target, routesFor);
}

/**
 * Returns the routes that match a request, best first: from the left, a literal segment beats a template. Case, a
 * trailing slash and percent-encoding are ignored, because many servers ignore them, and they could otherwise disguise
 * one operation as another.
 */
function matchRoutes(method: string, target: string, routesFor: (key: string) => Route[]): Route[] {
  const path = textBefore(target, "?");
  const query = target.slice(path.length);
  const written = splitSegments(path);
  // An encoded slash stays inside its segment.
  const segments = path.includes("%") ? written.map((segment) => decode(segment).replaceAll("/", "%2F")) : written;
  const subject = segments.join("/");
  const hasValue = ([name, value]: [string, string]) => new URLSearchParams(query).getAll(name).includes(value);
  const fits = (route: Route) => {
    const { pattern, fixed } = compileRoute(route);
    return pattern.test(subject) && fixed.every(hasValue);
  };
  const lower = subject.toLowerCase();
  const matches = routesFor(`${method} ${segments.length} ${segments[0]?.toLowerCase()}`).filter(
    (route) => lower.includes(findLiteral(route).text) && fits(route),
  );
  return matches.length > 1 ? matches.sort((a, b) => compareText(scoreRoute(b, path), scoreRoute(a, path))) : matches;
}

/**
 * Finds a literal segment that every request for the route contains. A bucket can hold thousands of routes, and this
 * rules out most of them before their regular expressions are compiled.
 */
const findLiteral = memoize(({ path }: Route) => {
  // What follows one of these signs may be a query, or the inside of a placeholder.
  const last = /^[^?#=]*\/([\w.-]+)(\/|$)/.exec(path)?.[1];
  return { text: last?.toLowerCase() ?? "" };
});

/**
 * Returns the matches that a server might choose: the first one that has the path's exact case and encoding, and every
 * match that is at least as specific, since servers differ on case and encoding. With no exact match it returns none,
 * because a strict server may have a route that the document lacks.
 */
export function candidateRoutes(matches: Route[], path: string): Route[] {
  const subject = withoutForcedEscapes(splitSegments(path).join("/"));
  const exact = matches.find((route) => compileRoute(route).exact.test(subject));
  if (!exact) return [];
  return [exact, ...matches.filter((route) => route !== exact && scoreRoute(route, path) >= scoreRoute(exact, path))];
}

/** Returns the matches that tie for first place. */
export function bestRoutes(matches: Route[], target: string): Route[] {
  const [best] = matches;
  const path = textBefore(target, "?");
  return best ? matches.filter((route) => scoreRoute(route, path) === scoreRoute(best, path)) : [];
}

/** The query values that a route's path fixes. */
export const fixedQuery = (route: Route): [name: string, value: string][] => compileRoute(route).fixed;

/** Decodes the characters that a URL cannot hold as they are. */
const withoutForcedEscapes = (text: string) =>
  text.includes("%") ? text.replace(/(%(2[02]|3[ce]|60|[89a-f][\da-f]))+/gi, decode) : text;

/** Scores compare as text, and the greater one is the more specific match. */
function scoreRoute(route: Route, path: string): string {
  const { specificity, fixed, endsInSlash } = compileRoute(route);
  return `${specificity} ${fixed.length} ${Number(endsInSlash === path.endsWith("/"))}`;
}

interface Matcher {
  /** Matches a decoded path in any letter case. */
  pattern: RegExp;
  /** Matches only a path that has the document's own case and encoding. */
  exact: RegExp;
  endsInSlash: boolean;
  specificity: string;
  /** Query values that the path itself fixes, as in `/things?mode=all` or `/#Action=List`. */
  fixed: [string, string][];
}

/** Scores a segment in two digits. A literal scores highest, and a template scores by its fixed text. */
const scoreSegment = (segment: string) =>
  segment.includes("{") ? `${Math.min(segment.replace(PLACEHOLDER, "").length, 98)}`.padStart(2, "0") : "99";

const placeholderPattern = (inner: string) => (spansSegments(inner) ? ".+" : "[^/]+");

const compileRoute = memoize((route: Route): Matcher => {
  const segments = splitSegments(toTemplate(route.path));
  const parts = segments.join("/").split(PLACEHOLDER);
  // Splitting puts the literal parts at even indexes, and the placeholders at odd ones.
  const source = (spell: (literal: string) => string) =>
    parts.map((part, index) => (index % 2 ? placeholderPattern(part) : escapePattern(spell(part)))).join("");
  const stated = /\?([^#]*)|#(Action=.*)/.exec(route.path.replace(/\{[?&][^}]*\}/g, ""));
  return {
    pattern: new RegExp(`^${source(decode)}$`, "is"),
    exact: new RegExp(`^${source(withoutForcedEscapes)}$`, "s"),
    endsInSlash: toTemplate(route.path).endsWith("/"),
    specificity: segments.map(scoreSegment).join(""),
    fixed: [...new URLSearchParams(stated?.[1] ?? stated?.[2])].filter(([, value]) => !value.includes("{")),
  };
});
