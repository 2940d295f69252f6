import type { Resolve, Schema } from "../model/command.ts";
import { isUpload } from "../model/http.ts";
import { isNumber, isObject, type JsonObject, own, stringifyJson, textOf } from "../model/json.ts";
import { didYouMean, listed } from "../model/nearest.ts";
import { type Folded, fieldSchema, flatten, fold, itemSchema, jsonType } from "./fold.ts";
import { createPatterns, type Patterns } from "./patterns.ts";

export interface Fault {
  /** Where it is, from the value's root. */
  path: (string | number)[];
  kind: "type" | "value" | "missing" | "unknown";
  /** The end of a sentence that starts with the input's name. */
  message: string;
  /** For an unknown field, the fields that its object does have. */
  known?: string[];
}

/**
 * Checks input against a document's schema. This is not a general validator: it resolves references only as it meets
 * them, closes objects that list properties, takes `oneOf` as `anyOf`, and never requires a `readOnly` field.
 */
export function validate(value: unknown, schema: Schema, resolve: Resolve): Fault[] {
  // Without this, nested alternatives would cost time that grows as a power of the depth.
  const tried = new Map<Schema, Map<unknown, Fault[]>>();
  const patterns = createPatterns();

  function check(value: unknown, schema: Schema | undefined, isBranch = false): Fault[] {
    if (!schema || isUpload(value)) return [];
    const view = fold(schema, resolve);
    if (value === null && view.types?.includes("null")) return [];
    if (view.types && !hasType(value, view.types)) return [wrongType(value, view.types)];

    const faults: Fault[] = [];
    const broken = brokenRule(value, view, patterns);
    if (broken) faults.push({ path: [], kind: "value", message: broken });
    if (Array.isArray(value))
      for (let i = 0; i < value.length; i++) within(faults, i, check(value[i], itemSchema(view, i)));
    else if (isObject(value)) checkFields(faults, value, view, isBranch ? undefined : flatten(schema, resolve));
    return view.unions.length ? faults.concat(...view.unions.map((union) => checkUnion(value, union))) : faults;
  }

  function checkFields(faults: Fault[], value: JsonObject, view: Folded, whole?: Folded): void {
    for (const name of view.required ?? []) {
      if (own(value, name) !== undefined || flatten(own(view.properties, name), resolve).readOnly) continue;
      faults.push({ path: [name], kind: "missing", message: "is required." });
    }
    for (const name in value) {
      if (value[name] === undefined) continue;
      const field = fieldSchema(view, name);
      if (whole && !(whole === view ? field : fieldSchema(whole, name))) {
        faults.push({
          path: [name],
          kind: "unknown",
          message: "is not a known field.",
          known: Object.keys(whole.properties ?? {}),
        });
      } else within(faults, name, check(value[name], field));
    }
  }

  function checkUnion(value: unknown, union: Schema[]): Fault[] {
    const possible = union.filter((branch) => hasType(value, fold(branch, resolve).types));
    // Most unions are told apart by type alone.
    if (possible.length === 1 && !fold(possible[0], resolve).unions.length) return check(value, possible[0], true);
    const attempts: Fault[][] = [];
    for (const branch of possible) {
      const results = tried.get(branch) ?? new Map<unknown, Fault[]>();
      tried.set(branch, results);
      // The empty entry ends the walk of a union that contains itself.
      if (!results.has(value)) results.set(value, []).set(value, check(value, branch, true));
      const faults = results.get(value) ?? [];
      if (!faults.length) return [];
      attempts.push(faults);
    }
    const view = flatten({ anyOf: union }, resolve);
    const near = attempts.filter(([first]) => first?.kind !== "type" || first.path.length);
    if (!near.length) return [wrongType(value, view.types ?? [])];
    const choices = view.enum && wrongChoice(value, view.enum);
    if (choices) return [{ path: [], kind: "value", message: choices }];
    return near.reduce((best, faults) => (distance(faults) < distance(best) ? faults : best));
  }

  for (; ; tried.clear()) {
    const faults = check(value, schema);
    if (!patterns.settle()) return faults;
  }
}

function within(faults: Fault[], key: string | number, inner: Fault[]): void {
  for (const fault of inner) faults.push({ ...fault, path: [key, ...fault.path] });
}

/** A wrong choice at the top is most often a tag that belongs to another alternative. */
const distance = (faults: Fault[]) =>
  faults.reduce((sum, { kind, path }) => sum + (kind === "value" && path.length === 1 ? 3 : 1), 0);

function hasType(value: unknown, types?: string[]): boolean {
  const type = jsonType(value);
  return !types || types.includes(type) || (type === "integer" && types.includes("number"));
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
  return { path: [], kind: "type", message: `must be ${wanted}, not ${shown(value)}.` };
}

/** Only a short value is quoted, since one that is cut could not be redacted. */
function shown(value: unknown): string {
  const text = stringifyJson(value);
  return text.length <= 60 ? text : `this ${jsonType(value)}`;
}

function wrongChoice(value: unknown, listedChoices: unknown[]): string | undefined {
  if (listedChoices.includes(value) || Array.isArray(value)) return undefined;
  // By text, since documents often list numbers as the choices of a string, and the reverse.
  const choices = listedChoices.map(textOf);
  const spellings = [textOf(value), isNumber(value) ? `${Number(value)}` : textOf(value).normalize()];
  if (spellings.some((text) => choices.includes(text))) return undefined;
  return `must be one of ${listed(choices)}, not ${shown(value)}.${didYouMean(textOf(value), choices)}`;
}

function brokenRule(value: unknown, view: Folded, patterns: Patterns): string | undefined {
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
  const length = value.replace(/[\udc00-\udfff]/g, "").length;
  return outOfRange(length, view.minLength, view.maxLength, "have", " characters");
}

function outOfRange(size: number, least = -Infinity, most = Infinity, verb: string, unit: string) {
  if (size < least) return `must ${verb} at least ${least}${unit}.`;
  return size > most ? `must ${verb} at most ${most}${unit}.` : undefined;
}
