/** Servers disagree on what a path means. This file refuses the unsafe ones, and lists the ways to read the rest. */
import { decode, hasDotSegment, splitUrl } from "../../base/url.ts";
import { Refusal } from "../refusal.ts";

/** These are more than any route needs, and small enough that a path cannot make matching slow. */
const MAX_SEGMENTS = 32;
const MAX_LENGTH = 4096;

const SEPARATOR = /%(25)?(2f|5c)/gi;

/** Refuses a request's target if a server could take it for a path somewhere else. */
export function checkTarget(target: string): void {
  const problem = findProblem(target, splitUrl(target).path);
  if (problem) throw new Refusal("malformed_request", `The request's target ${problem}.`);
}

function findProblem(target: string, path: string): string | undefined {
  if (!path.startsWith("/")) return "must be a path, not a URL";
  if (/[^!-~]|#/.test(target) || path.includes("\\")) return 'holds "#", "\\" or a character that needs encoding';
  if (path.length > MAX_LENGTH) return `has a path of over ${MAX_LENGTH} characters`;
  if (path.includes("//")) return "has an empty segment";
  if (!/[%.]/.test(path)) return undefined;
  let decoded: string;
  try {
    // It is decoded twice, because a proxy in front of the API may decode it before the API does.
    decoded = decode(decodeURIComponent(path));
  } catch {
    return "is not percent-encoded UTF-8";
  }
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it refuses
  if (/[\x00-\x1f\x7f]/.test(decoded)) return "holds a control character";
  return hasDotSegment(decoded.replaceAll(" ", "")) ? 'has a "." or ".." segment' : undefined;
}

/** The path for a server that takes encoded slashes and backslashes for separators. */
export const splitAtEscapes = (path: string): string => path.replace(SEPARATOR, "/").replace(/\/+/g, "/");

/** Each row is a habit of some servers, and returns the paths that such a server would route. */
const HABITS: ((path: string) => string[])[] = [
  // A proxy decodes the path and passes it on, so that it is decoded again or ends at a "?".
  (path) => [path.replace(/%25(?=[\da-f]{2})/gi, "%")],
  (path) => [path.replace(/%(3f|23).*/i, "")],
  // Servlet containers drop `;parameters`.
  (path) => [path.replace(/(;|%3b)[^/]*/gi, "")],
  // Some routers trim each segment.
  (path) => [path.replace(/(?<=\/)(%20)+|(%20|\.)+(?=\/|$)/g, "")],
  withSeparators,
];

/** Splits at encoded slashes. A route may end in a parameter that takes the rest of the path, so each cut is tried. */
function withSeparators(path: string): string[] {
  const first = path.search(SEPARATOR);
  if (first < 0) return [];
  const whole = splitAtEscapes(path);
  const segments = whole.split("/");
  const joinedFrom = (at: number) => `${segments.slice(0, at).join("/")}/${segments.slice(at).join("%2F")}`;
  const cuts = [...segments.keys()].slice(path.slice(0, first).split("/").length, MAX_SEGMENTS);
  return [whole, ...cuts.map(joinedFrom)];
}

/** The other paths that a server may take this one for. */
export function otherReadings(path: string): string[] {
  if (!/[%;]|\.(\/|$)/.test(path)) return [];
  const readings = new Set([path]);
  for (const habit of HABITS) for (const reading of [...readings].flatMap(habit)) readings.add(reading);
  return [...readings].slice(1);
}

/** The path for a server that takes `.json` and the like for a choice of format, as Rails does. */
export const withoutFormat = (path: string): string => path.replace(/(?<!\/)(\.|%2e)[^/.]*\/?$/i, "");
