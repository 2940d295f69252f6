import { isNumber, isObject, type JsonObject, own, stringifyJson, textOf } from "../base/json.ts";
import { didYouMean, joinNames } from "../base/nearest.ts";
import { isUpload } from "../model/http.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { type Folded, fieldSchema, flatten, fold, hasType, itemSchema, jsonType } from "./fold.ts";
import { narrow, rulesOut, selectSubtype } from "./narrow.ts";
import { createPatterns, type Patterns } from "./patterns.ts";

export interface Fault {
  /** The path from the value's root to the fault. */
  path: (string | number)[];
  kind: "type" | "value" | "missing" | "unknown";
  /** The end of a sentence that starts with the input's name. */
  message: string;
  /** For an unknown field, the fields that its object does have. */
  known?: string[];
}

export interface ValidateOptions {
  /** The value is a merge patch, in which any field may be `null`. */
  isMergePatch?: boolean;
}

interface Validation {
  resolve: Resolve;
  patterns: Patterns;
  /** The faults of each value under each alternative. Without it, nested alternatives would take exponential time. */
  tried: Map<Schema, Map<unknown, Fault[]>>;
}

/** Stands for a `null` that removes a field. */
const REMOVED = { toJSON: () => null };

/**
 * Checks input against a document's schema. This is not a general validator: it resolves references only as it meets
 * them, closes objects that list properties, takes `oneOf` as `anyOf`, and never requires a `readOnly` field. It lets
 * some invalid values through, and apart from unknown fields it refuses no valid one.
 */
export function validate(value: unknown, schema: Schema, resolve: Resolve, options: ValidateOptions = {}): Fault[] {
  const patterns = createPatterns();
  const checked = options.isMergePatch ? markRemovals(value) : value;
  // A slow pattern passes at first. If it then fails, a union may choose differently, so the check is repeated.
  let faults: Fault[];
  do faults = check({ resolve, patterns, tried: new Map() }, checked, schema);
  while (patterns.runDeferred());
  return faults;
}

function markRemovals(patch: unknown): unknown {
  if (!isObject(patch)) return patch;
  const fields = Object.entries(patch).map(([name, field]) => [name, field === null ? REMOVED : markRemovals(field)]);
  return Object.fromEntries(fields);
}

/** Checks one value. A union's branch does not report unknown fields, because the schema that holds the union does. */
function check(run: Validation, value: unknown, schema: Schema | undefined, isBranch = false): Fault[] {
  if (!schema || value === REMOVED || isUpload(value)) return [];
  const view = fold(schema, run.resolve);
  if (value === null && view.types?.includes("null")) return [];
  if (view.types && !hasType(value, view.types)) return [wrongType(value, view.types)];

  const broken = checkConstraints(value, view, run.patterns);
  const faults: Fault[] = broken ? [{ path: [], kind: "value", message: broken }] : [];
  if (Array.isArray(value)) {
    for (let at = 0; at < value.length; at++) addFaults(faults, check(run, value[at], itemSchema(view, at)), at);
  } else if (isObject(value)) {
    addFaults(faults, missingFields(value, view, run.resolve));
    addFaults(faults, checkFields(run, value, view, isBranch ? undefined : flatten(schema, run.resolve)));
  }
  for (const union of view.unions) addFaults(faults, checkUnion(run, value, union, view));
  return faults;
}

const missingFields = (value: JsonObject, { required = [], properties }: Folded, resolve: Resolve): Fault[] =>
  required
    .filter((name) => own(value, name) === undefined && !flatten(own(properties, name), resolve).readOnly)
    .map((name) => ({ path: [name], kind: "missing", message: "is required." }));

/** Checks an object's fields. `whole` has the fields of all alternatives, and any other field is unknown. */
function checkFields(run: Validation, value: JsonObject, view: Folded, whole: Folded | undefined): Fault[] {
  const subtype = view.unions.length ? undefined : selectSubtype(view, value);
  const ofSubtype = subtype && fold(subtype, run.resolve).properties;
  const faults: Fault[] = [];
  for (const name of Object.keys(value)) {
    const field = value[name];
    if (field === undefined) continue;
    if (whole && !fieldSchema(whole, name)) {
      const known = Object.keys(whole.properties ?? {});
      faults.push({ path: [name], kind: "unknown", message: "is not a known field.", known });
      continue;
    }
    const schema = own(view.properties, name) ?? own(ofSubtype, name) ?? fieldSchema(view, name);
    addFaults(faults, check(run, field, schema), name);
  }
  return faults;
}

function checkUnion(run: Validation, value: unknown, union: Schema[], holder: Folded): Fault[] {
  const { resolve } = run;
  const possible = union.filter((branch) => hasType(value, fold(branch, resolve).types));
  // Most unions are told apart by type alone.
  if (possible.length === 1 && !fold(possible[0], resolve).unions.length) return check(run, value, possible[0], true);
  const attempts: Attempt[] = [];
  for (const branch of possible) {
    const faults = tryBranch(run, value, branch);
    if (!faults.length) return [];
    const [first] = faults;
    if (first?.kind !== "type" || first.path.length) attempts.push({ branch, faults });
  }
  const view = flatten({ anyOf: union }, resolve);
  if (!attempts.length) return [wrongType(value, view.types ?? [])];
  const choices = view.enum && wrongChoice(value, view.enum);
  return choices ? [{ path: [], kind: "value", message: choices }] : likeliestFaults(attempts, value, holder, resolve);
}

function tryBranch(run: Validation, value: unknown, branch: Schema): Fault[] {
  const results = run.tried.get(branch) ?? new Map<unknown, Fault[]>();
  run.tried.set(branch, results);
  if (!results.has(value)) {
    results.set(value, []); // Ends the walk of a union that contains itself.
    results.set(value, check(run, value, branch, true));
  }
  return results.get(value) ?? [];
}

interface Attempt {
  branch: Schema;
  faults: Fault[];
}

/** Returns the faults of the alternative that was most likely meant, judged by its tag and then by its fields. */
function likeliestFaults(attempts: Attempt[], value: unknown, holder: Folded, resolve: Resolve): Fault[] {
  function distance({ branch, faults }: Attempt): number {
    if (!isObject(value)) return faults.length;
    if (branch.$ref && branch.$ref === selectSubtype(holder, value)?.$ref) return 0;
    const view = narrow(branch, value, resolve);
    const unknownFields = Object.keys(value).filter((name) => !fieldSchema(view, name));
    return faults.length + 2 * unknownFields.length + (rulesOut(value, view, resolve) ? 2 : 0);
  }
  const distances = attempts.map(distance);
  return attempts[distances.indexOf(Math.min(...distances))]?.faults ?? [];
}

/** `key` is the place, inside the value, of the part in which they were found. */
function addFaults(faults: Fault[], found: Fault[], key?: string | number): void {
  for (const fault of found) faults.push(key === undefined ? fault : { ...fault, path: [key, ...fault.path] });
}

const TYPE_NAMES: Record<string, string> = {
  integer: "an integer",
  boolean: "true or false",
  object: "a JSON object",
  array: "an array",
  null: "null",
};

function wrongType(value: unknown, types: string[]): Fault {
  const wanted = types.map((type) => TYPE_NAMES[type] ?? `a ${type}`).join(" or ");
  return { path: [], kind: "type", message: `must be ${wanted}, not ${quoteValue(value)}.` };
}

/** Quotes only a short value, because a secret that is truncated could no longer be redacted. */
function quoteValue(value: unknown): string {
  const text = stringifyJson(value);
  return text.length <= 60 ? text : `this ${jsonType(value)}`;
}

function wrongChoice(value: unknown, listedChoices: unknown[]): string | undefined {
  // Documents often put the choices of the items on the list itself.
  if (Array.isArray(value) || listedChoices.some((choice) => isSameJson(choice, value))) return undefined;
  // Choices are also compared as text, since documents often list numbers for a string, and the reverse.
  const choices = listedChoices.map(textOf);
  const spellings = [textOf(value), isNumber(value) ? `${Number(value)}` : textOf(value).normalize()];
  if (spellings.some((text) => choices.includes(text))) return undefined;
  return `must be one of ${joinNames(choices)}, not ${quoteValue(value)}.${didYouMean(textOf(value), choices)}`;
}

/** Equality as JSON Schema has it: 1 is 1.0, and the order of fields does not count. */
function isSameJson(a: unknown, b: unknown): boolean {
  if (isNumber(a) && isNumber(b)) return Number(a) === Number(b);
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, at) => isSameJson(item, b[at]));
  if (!isObject(a) || !isObject(b)) return a === b;
  const names = Object.keys(a);
  return names.length === Object.keys(b).length && names.every((name) => isSameJson(a[name], own(b, name)));
}

function checkConstraints(value: unknown, view: Folded, patterns: Patterns): string | undefined {
  if (view.enum) return wrongChoice(value, view.enum);
  if (isNumber(value)) {
    const number = Number(value);
    if (number <= (view.exclusiveMinimum ?? Number.NaN)) return `must be more than ${view.exclusiveMinimum}.`;
    if (number >= (view.exclusiveMaximum ?? Number.NaN)) return `must be less than ${view.exclusiveMaximum}.`;
    return outOfRange(number, view.minimum, view.maximum, "be", "");
  }
  if (Array.isArray(value)) return outOfRange(value.length, view.minItems, view.maxItems, "have", " items");
  if (typeof value !== "string") return undefined;
  if (view.pattern && !patterns.matches(view.pattern, value)) return `must match ${view.pattern}`;
  if (view.minLength === undefined && view.maxLength === undefined) return undefined;
  // JSON Schema counts code points, so the second half of each surrogate pair is dropped.
  const length = value.replace(/[\udc00-\udfff]/g, "").length;
  return outOfRange(length, view.minLength, view.maxLength, "have", " characters");
}

function outOfRange(size: number, least = -Infinity, most = Infinity, verb: string, unit: string) {
  if (size < least) return `must ${verb} at least ${least}${unit}.`;
  return size > most ? `must ${verb} at most ${most}${unit}.` : undefined;
}
