import type { Effect } from "../model/command.ts";
import { decode, PLACEHOLDER, spansSegments } from "../model/path.ts";

/** An operation as the route table has it. */
export interface Route {
  /** Its path as the document spells it. */
  path: string;
  effect: Effect;
  /** Absent for a hidden operation. */
  command?: string;
}

const segmentsOf = (path: string) => path.replace(/^\/+|\/+$/g, "").split(/\/+/);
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
  const [path = "", query] = target.split("?");
  // An encoded slash stays inside its segment.
  const segments = segmentsOf(path).map((segment) => decode(segment).replaceAll("/", "%2F"));
  const [subject, asked] = [segments.join("/"), new URLSearchParams(query)];
  const keys = [`${segments.length} ${segments[0]?.toLowerCase()}`, `${segments.length} *`, "*"];
  return [...new Set(keys)]
    .flatMap((key) => bucket(`${method} ${key}`))
    .flatMap((route) => {
      const { pattern, literalness, fixed } = compiled(route);
      if (!pattern.test(subject) || fixed.some(([name, value]) => !asked.getAll(name).includes(value))) return [];
      const sameEnd = templateOf(route.path).endsWith("/") === path.endsWith("/");
      return [{ route, score: `${literalness} ${fixed.length} ${Number(sameEnd)}` }];
    })
    .sort((a, b) => (a.score < b.score ? 1 : a.score > b.score ? -1 : 0))
    .map(({ route }) => route);
}

interface Matcher {
  pattern: RegExp;
  literalness: string;
  /** Query values that the path itself fixes, as in `/things?mode=all` or `/#Action=List`. */
  fixed: [string, string][];
}

const matchers = new WeakMap<Route, Matcher>();

function compiled(route: Route): Matcher {
  let matcher = matchers.get(route);
  if (matcher) return matcher;
  const segments = segmentsOf(templateOf(route.path));
  const source = segments
    .join("/")
    .split(PLACEHOLDER)
    .map((part, index) => (index % 2 ? (spansSegments(part) ? ".+" : "[^/]+") : decode(part).replace(/\W/g, "\\$&")));
  const stated = /\?([^#]*)|#(Action=.*)/.exec(route.path.replace(/\{[?&][^}]*\}/g, ""));
  matcher = {
    pattern: new RegExp(`^${source.join("")}$`, "is"),
    literalness: segments.map((segment) => (!segment.includes("{") ? 2 : /^\{[^}]*\}$/.test(segment) ? 0 : 1)).join(""),
    fixed: [...new URLSearchParams(stated?.[1] ?? stated?.[2])].filter(([, value]) => !value.includes("{")),
  };
  matchers.set(route, matcher);
  return matcher;
}
