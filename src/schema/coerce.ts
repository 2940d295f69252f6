import type { Resolve, Schema } from "../model/command.ts";
import { isObject, own, parseNumber, tryParseJson } from "../model/json.ts";
import { flatten, typesOf } from "./fold.ts";
import { validate } from "./validate.ts";

/** In the order in which they are tried. */
const READERS: Record<string, (text: string) => unknown> = {
  null: (text) => (text === "null" ? null : undefined),
  object: (text) => (text.trimStart()[0] === "{" ? tryParseJson(text) : undefined),
  array: (text) => (text.trimStart()[0] === "[" ? tryParseJson(text) : undefined),
  string: (text) => text,
  boolean: (text) => (text === "true" ? true : text === "false" ? false : undefined),
  // Spreadsheets and Python write an id as 7.0, which no server takes in a URL.
  integer: (text) => parseNumber(text.replace(/(?<=^-?\d+)\.0+$/, "")),
  number: parseNumber,
};

const ORDER = Object.keys(READERS);
const UNTYPED = ["object", "array", "string"];

/**
 * The value that a flag's texts stand for: one text for each time it was given. The schema picks the type. Text that
 * fits none stays text, for validation to report.
 */
export function coerce(texts: string[], schema: Schema | undefined, resolve: Resolve, isItem = false): unknown {
  const view = flatten(schema, resolve);
  const types = typesOf(view) ?? UNTYPED;
  const asItems = () => texts.map((text) => coerce([text], view.items, resolve, true));
  const text = texts[0];
  if (text === undefined || texts.length > 1) return asItems();

  const candidates: unknown[] = [];
  for (const type of types.length > 1 ? ORDER.filter((one) => types.includes(one)) : types) {
    const value = own(READERS, type)?.(text);
    if (value !== undefined) candidates.push(value);
  }
  if (!isItem && types !== UNTYPED && types.includes("array")) candidates.push(asItems());
  if (candidates.length < 2 || !schema) return candidates.length ? candidates[0] : text;
  // JSON with a fault inside was still meant as JSON.
  const fits = (value: unknown) =>
    validate(value, schema, resolve).every(({ path }) => isObject(value) && path.length > 0);
  const fitting = candidates.findIndex(fits);
  return candidates[Math.max(fitting, 0)];
}
