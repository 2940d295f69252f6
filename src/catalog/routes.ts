import { memoize } from "../base/memoize.ts";
import { decode, PLACEHOLDER, spansSegments, textBefore } from "../base/url.ts";
import type { Effect } from "../model/command.ts";

/** An operation as the route table has it. */
export interface Route {
  /** Its path as the document spells it. */
  path: string;
  effect: Effect;
  /** Another effect that it may have. */
  maybe?: Effect;
  /** Absent for a hidden operation. */
  command?: string;
  /** Worked out when it is first needed. */
  clue?: string;
}

const segmentsOf = (path: string): string[] => path.match(/[^/]+/g) ?? [""];
const templateOf = (path: string) => path.replace(/\{[?&][^}]*\}/g, "").replace(/[?#].*/, "");
const spans = (path: string) => [...path.matchAll(PLACEHOLDER)].some(([, inner = ""]) => spansSegments(inner));

/** Routes are filed by method, length and first segment, so that a match reads few of them. */
export function routeBucket(method: string, path: string): string {
  const segments = segmentsOf(templateOf(path));
  if (spans(path)) return `${method} *`;
  return `${method} ${segments.length} ${segments[0]?.includes("{") ? "*" : decode(segments[0] ?? "").toLowerCase()}`;
}

/**
 * The routes that a request may be for, the best first: a literal segment beats a template, from the left. Case, a
 * trailing slash and percent-encoding are ignored, as servers often ignore them, so that none of them can be used to
 * pass one operation off as another.
 */
export function matchRoutes(method: string, target: string, bucket: (key: string) => Route[]): Route[] {
  const path = textBefore(target, "?");
  const query = target.slice(path.length);
  const written = segmentsOf(path);
  // An encoded slash stays inside its segment.
  const segments = path.includes("%") ? written.map((segment) => decode(segment).replaceAll("/", "%2F")) : written;
  const subject = segments.join("/");
  const isAsked = ([name, value]: [string, string]) => new URLSearchParams(query).getAll(name).includes(value);
  const [first, lower] = [segments[0]?.toLowerCase(), subject.toLowerCase()];
  const fits = (route: Route) =>
    lower.includes(clueOf(route)) && compiled(route).pattern.test(subject) && compiled(route).fixed.every(isAsked);
  const matches: Route[] = [];
  for (const key of [`${segments.length} ${first}`, `${segments.length} *`, "*"].slice(Number(first === "*")))
    for (const route of bucket(`${method} ${key}`)) if (fits(route)) matches.push(route);
  return matches.sort(
    (a, b) => Number(scoreOf(a, path) < scoreOf(b, path)) - Number(scoreOf(a, path) > scoreOf(b, path)),
  );
}

/** A plain segment that every path of the route holds. It rules out most routes, whose patterns are then never made. */
function clueOf(route: Route): string {
  route.clue ??=
    /.*\/([\w.-]+)(\/|$)/.exec(templateOf(route.path).replace(PLACEHOLDER, "{}"))?.[1]?.toLowerCase() ?? "";
  return route.clue;
}

/**
 * Those of a path's matches that a server may choose. One that minds case and encoding passes over a route that is
 * spelled otherwise, so they run down to the first that is spelled as the path is, and its equals. Without such a
 * route there are none, since that server may have one that the document lacks.
 */
export function candidateRoutes(matches: Route[], path: string): Route[] {
  const subject = withoutForcedEscapes(segmentsOf(path).join("/"));
  const exact = matches.find((route) => compiled(route).exact.test(subject));
  if (!exact) return [];
  return [exact, ...matches.filter((route) => route !== exact && scoreOf(route, path) >= scoreOf(exact, path))];
}

/** Those of a target's matches that fit it as well as the first does. */
export function bestRoutes(matches: Route[], target: string): Route[] {
  const [best] = matches;
  const path = textBefore(target, "?");
  return best ? matches.filter((route) => scoreOf(route, path) === scoreOf(best, path)) : [];
}

/** The query values that a route's path fixes. */
export const fixedQuery = (route: Route): [name: string, value: string][] => compiled(route).fixed;

/** Decodes the characters that a URL cannot hold as they are. */
const withoutForcedEscapes = (text: string) => text.replace(/(%(2[02]|3[ce]|60|[89a-f][\da-f]))+/gi, decode);

function scoreOf(route: Route, path: string): string {
  const { literalness, fixed, endsInSlash } = compiled(route);
  return `${literalness} ${fixed.length} ${Number(endsInSlash === path.endsWith("/"))}`;
}

interface Matcher {
  pattern: RegExp;
  /** The same, for a path in the document's own case and encoding. */
  exact: RegExp;
  endsInSlash: boolean;
  literalness: string;
  /** Query values that the path itself fixes, as in `/things?mode=all` or `/#Action=List`. */
  fixed: [string, string][];
}

/** Two digits. Among templates, the one with more fixed text is the more particular. */
const literalnessOf = (segment: string) =>
  segment.includes("{") ? `${Math.min(segment.replace(PLACEHOLDER, "").length, 98)}`.padStart(2, "0") : "99";

const compiled = memoize((route: Route): Matcher => {
  const segments = segmentsOf(templateOf(route.path));
  const parts = segments.join("/").split(PLACEHOLDER);
  const source = (spell: (literal: string) => string) =>
    parts
      .map((part, index) => (index % 2 ? (spansSegments(part) ? ".+" : "[^/]+") : spell(part).replace(/\W/g, "\\$&")))
      .join("");
  const stated = /\?([^#]*)|#(Action=.*)/.exec(route.path.replace(/\{[?&][^}]*\}/g, ""));
  return {
    pattern: new RegExp(`^${source(decode)}$`, "is"),
    exact: new RegExp(`^${source(withoutForcedEscapes)}$`, "s"),
    endsInSlash: templateOf(route.path).endsWith("/"),
    literalness: segments.map(literalnessOf).join(""),
    fixed: [...new URLSearchParams(stated?.[1] ?? stated?.[2])].filter(([, value]) => !value.includes("{")),
  };
});
