import { memoize } from "../base/memoize.ts";
import { escapePattern } from "../base/text.ts";
import { decode, textBefore } from "../base/url.ts";

export type Effect = "read" | "write" | "destructive";

/** From the mildest to the most guarded. */
export const EFFECTS: readonly Effect[] = ["read", "write", "destructive"];

export const isMilder = (a: Effect, b: Effect): boolean => EFFECTS.indexOf(a) < EFFECTS.indexOf(b);

/** The effect that a text names, in any letter case. */
export const parseEffect = (text: unknown): Effect | undefined =>
  EFFECTS.find((effect) => typeof text === "string" && effect === text.trim().toLowerCase());

/** An effect, and another one that is possible where the first is a doubtful guess. */
export interface Guess {
  effect: Effect;
  maybe?: Effect;
}

/** Effects that a user or an app's author has stated, by a method and a pattern of paths: `POST /search/*`. */
export type StatedEffects = Record<string, Effect>;

export const EFFECT_PATTERN = /^([A-Z]+) (\/\S*)$/;

export interface EffectRule {
  pattern: string;
  effect: Effect;
  /** It has a `*`, and so may stand for several operations. */
  isWide: boolean;
  /** It has no wildcard at all. */
  isLiteral: boolean;
  /** `POST /**=write` says that no POST is a read. It names no operation, so it leaves a destructive one as it is. */
  onlyBlocksReads: boolean;
  /** `target` is a request's path and query below the base URL, or a path as a document spells it. */
  matches(method: string, target: string): boolean;
}

const WILDCARD = /(\*+|\{[^}]*\})/;

/** Percent-encoding and empty segments are ignored, as servers often ignore them. An encoded slash stays encoded. */
const normalise = (path: string) => decode(path.replace(/%2f/gi, "%252F")).replace(/\/+/g, "/").replace(/\/$/, "");

/** Splits at `?`, or at the `#` with which AWS's documents tell apart the operations of one path. */
function splitTarget(target: string): { path: string; query: URLSearchParams } {
  const path = textBefore(textBefore(target, "#"), "?");
  return { path: normalise(path), query: new URLSearchParams(target.slice(path.length + 1)) };
}

function wildcardSource(text: string): string {
  const sourceOf = (part: string, index: number) => {
    if (index % 2 === 0) return escapePattern(part);
    if (part === "*") return "[^/]*";
    return /^\*|^\{[+*]|[+*]\}$/.test(part) ? ".*" : "[^/]+";
  };
  return text.split(WILDCARD).map(sourceOf).join("");
}

function compileRule([pattern, effect]: [string, Effect]): EffectRule {
  const [, method = "", target = ""] = EFFECT_PATTERN.exec(pattern) ?? [];
  const matcher = (text: string) => new RegExp(`^${wildcardSource(text)}$`, "is");
  const wanted = splitTarget(target);
  const path = matcher(wanted.path);
  const fixed = [...wanted.query].map(([name, value]) => ({ name, value: matcher(value) }));
  return {
    pattern,
    effect,
    isWide: pattern.includes("*"),
    isLiteral: !WILDCARD.test(pattern),
    onlyBlocksReads: effect === "write" && /^POST (\/\*+)+$/.test(pattern),
    matches(asked, given) {
      // Most servers answer a HEAD by running the GET.
      if (![method, method === "GET" && "HEAD"].includes(asked.toUpperCase())) return false;
      const found = splitTarget(given);
      const hasValue = ({ name, value }: (typeof fixed)[number]) => found.query.getAll(name).some((v) => value.test(v));
      return path.test(found.path) && fixed.every(hasValue);
    },
  };
}

const fixedLength = ({ pattern }: EffectRule) => pattern.replace(new RegExp(WILDCARD, "g"), "").length;

/** The rules in the order in which they win: the one with the most fixed text, and then the most guarded. */
export const statedRules = memoize((effects: StatedEffects): EffectRule[] =>
  Object.entries(effects)
    .map(compileRule)
    .sort((a, b) => fixedLength(b) - fixedLength(a) || EFFECTS.indexOf(b.effect) - EFFECTS.indexOf(a.effect)),
);
