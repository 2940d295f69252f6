/** Compares two schemas at their top level, and says how the difference affects someone who sends or reads the value. */
import { own } from "../../base/json.ts";
import { joinNames } from "../../base/nearest.ts";
import type { Schema } from "../../model/schema.ts";
import { type Folded, typesOf } from "../../schema/fold.ts";

/** An input breaks callers when it allows less. A result breaks them when it promises less. */
export type Direction = "input" | "result";

export type Category = "breaking" | "added" | "changed";

export interface Finding {
  category: Category;
  /** The way from the compared value to the part that changed, such as `.owner.id` or `[]`. */
  path: string;
  /** It completes a sentence whose subject is that part. */
  predicate: string;
}

/** The fields of an object that can be sent, or that can come back. */
export type Fields = Map<string, Schema>;

const finding = (category: Category, predicate: string, path = ""): Finding => ({ category, path, predicate });

const covers = (types: string[], type: string) =>
  types.includes(type) || (type === "integer" && types.includes("number"));

/** Whether every value of the types `inner` has one of the types `outer`. No list stands for any type. */
const isWithin = (inner: string[] | undefined, outer: string[] | undefined) =>
  !outer || !!inner?.every((type) => covers(outer, type));

export function compareTypes(before: Folded, after: Folded, direction: Direction): Finding[] {
  const was = typesOf(before);
  const now = typesOf(after);
  const allowsOld = isWithin(was, now);
  const allowsOnlyOld = isWithin(now, was);
  if (allowsOld && allowsOnlyOld) return [];
  const breaks = direction === "input" ? !allowsOld : !!now && !allowsOnlyOld;
  const name = (types?: string[]) => types?.join(" or ") ?? "any";
  return [finding(breaks ? "breaking" : "changed", `now has the type ${name(now)}, and had ${name(was)}`)];
}

export function compareChoices(before: Folded, after: Folded, direction: Direction): Finding[] {
  const listChoices = (view: Folded) => view.enum && new Set(view.enum.map((value) => JSON.stringify(value)));
  const was = listChoices(before);
  const now = listChoices(after);
  const narrowing = direction === "input" ? "breaking" : "changed";
  if (!now) return was ? [finding("changed", "is no longer limited to a list of values")] : [];
  if (!was) return [finding(narrowing, `can now only be ${joinNames([...now], 10)}`)];
  const lost = [...was].filter((value) => !now.has(value));
  const gained = [...now].filter((value) => !was.has(value));
  return [
    ...(lost.length ? [finding(narrowing, `can no longer be ${joinNames(lost, 10)}`)] : []),
    ...(gained.length ? [finding("added", `can now be ${joinNames(gained, 10)}`)] : []),
  ];
}

/** `sign` is 1 where a greater value allows less. `none` is the value that limits nothing. */
const LIMITS = [
  { label: "minimum", keyword: "minimum", exclusive: "exclusiveMinimum", sign: 1, none: -Infinity },
  { label: "maximum", keyword: "maximum", exclusive: "exclusiveMaximum", sign: -1, none: Infinity },
  { label: "minimum length", keyword: "minLength", sign: 1, none: 0 },
  { label: "maximum length", keyword: "maxLength", sign: -1, none: Infinity },
  { label: "minimum number of items", keyword: "minItems", sign: 1, none: 0 },
  { label: "maximum number of items", keyword: "maxItems", sign: -1, none: Infinity },
] as const;

function readLimit(view: Folded, limit: (typeof LIMITS)[number]): { value: number; isExclusive: boolean } {
  const value = view[limit.keyword] ?? limit.none;
  const exclusive = "exclusive" in limit ? view[limit.exclusive] : undefined;
  if (exclusive === undefined || exclusive * limit.sign < value * limit.sign) return { value, isExclusive: false };
  // For an integer, "more than 0" is "at least 1".
  const isWhole = typesOf(view)?.includes("integer") && Number.isInteger(exclusive);
  return isWhole ? { value: exclusive + limit.sign, isExclusive: false } : { value: exclusive, isExclusive: true };
}

function compareLimit(before: Folded, after: Folded, limit: (typeof LIMITS)[number]): Finding[] {
  const was = readLimit(before, limit);
  const now = readLimit(after, limit);
  if (was.value === now.value && was.isExclusive === now.isExclusive) return [];
  if (now.value === limit.none && !now.isExclusive) return [finding("changed", `no longer has a ${limit.label}`)];
  const isTighter = was.value === now.value ? now.isExclusive : now.value * limit.sign > was.value * limit.sign;
  const label = now.isExclusive ? `an exclusive ${limit.label}` : `a ${limit.label}`;
  return [finding(isTighter ? "breaking" : "changed", `now has ${label} of ${now.value}`)];
}

/** Compares the keywords that matter only for an input. */
export function compareConstraints(before: Folded, after: Folded): Finding[] {
  const findings = LIMITS.flatMap((limit) => compareLimit(before, after, limit));
  // Whether one pattern allows all that another does is not worked out, so any new pattern counts as narrower.
  if (after.pattern && after.pattern !== before.pattern)
    findings.push(finding("breaking", `must now match ${after.pattern}`));
  if (before.pattern && !after.pattern) findings.push(finding("changed", "no longer has to match a pattern"));
  for (const keyword of ["default", "format"] as const) {
    const now = JSON.stringify(after[keyword]);
    if (now === JSON.stringify(before[keyword])) continue;
    findings.push(finding("changed", now ? `now has the ${keyword} ${now}` : `no longer has a ${keyword}`));
  }
  if (allowsOtherFields(before) && !allowsOtherFields(after) && isWithin(["object"], typesOf(before)))
    findings.push(finding("breaking", "now takes only the fields that it lists"));
  if (after.deprecated && !before.deprecated) findings.push(finding("changed", "is deprecated"));
  return findings;
}

const allowsOtherFields = ({ properties = {}, additionalProperties, patternProperties }: Folded) =>
  !!additionalProperties || !!patternProperties || !Object.keys(properties).length;

export function compareFieldNames(was: Fields, now: Fields): Finding[] {
  return [
    ...[...was.keys()].filter((name) => !now.has(name)).map((name) => finding("breaking", "was removed", `.${name}`)),
    ...[...now.keys()].filter((name) => !was.has(name)).map((name) => finding("added", "is new", `.${name}`)),
  ];
}

/** `fields` are those that can be sent now. */
export function compareRequired(before: Folded, after: Folded, fields: Fields): Finding[] {
  const was = new Set(before.required);
  const now = new Set(after.required);
  const isSent = (name: string) => fields.has(name) || !own(after.properties, name);
  const gained = [...now].filter((name) => !was.has(name) && isSent(name));
  const lost = [...was].filter((name) => !now.has(name) && fields.has(name));
  return [
    ...gained.map((name) => finding("breaking", "is now required", `.${name}`)),
    ...lost.map((name) => finding("changed", "is now optional", `.${name}`)),
  ];
}
