/**
 * The one rule that gives typed text its JSON type:
 *
 * 1. A field that takes only text gets the text.
 * 2. Otherwise, text that is JSON of a type that the field allows is that JSON, whatever faults lie inside it.
 * 3. Otherwise it is text, or the only item of a list.
 *
 * Text that starts like the JSON that the field takes, and is broken, is found by `findBrokenJson`.
 */

import { isNumber, parseJson, textOf, tryParseJson, whyNotJson } from "../base/json.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { type Folded, flatten, hasType, itemSchema, typesOf } from "./fold.ts";
import { validate } from "./validate.ts";

/** The types that a field allows. `undefined` allows any. */
type Types = string[] | undefined;

const allows = (types: Types, type: string) => types?.includes(type) ?? true;

/** Converts a flag's texts, one for each time it was given, to a value. Validation later reports what does not fit. */
export function coerce(texts: string[], schema: Schema | undefined, resolve: Resolve): unknown {
  const view = flatten(schema, resolve);
  const types = typesOf(view);
  const [text] = texts;
  if (text === undefined || texts.length > 1) return readItems(texts, view, resolve);
  if (!schema || !types?.includes("array")) return readOne(text, types);

  const json = readAllowedJson(text, types);
  if (json !== undefined) return json;
  const list = readItems(texts, view, resolve);
  // If the items cannot be null, `null` was meant for the list itself.
  if (list[0] === null && !allows(typesOf(flatten(itemSchema(view, 0), resolve)), "null")) return null;
  if (!types.includes("string")) return list;
  const fits = (value: unknown) => validate(value, schema, resolve).length === 0;
  return fits(text) || !fits(list) ? text : list;
}

/** Converts a JSON value to the schema's type. Only a string or a number of the wrong type is converted. */
export function conform(value: unknown, schema: Schema, resolve: Resolve): unknown {
  const isText = (typeof value === "string" && value !== "null") || isNumber(value);
  if (!isText) return value;
  const types = typesOf(flatten(schema, resolve));
  const fits = typeof value === "string" ? allows(types, "string") : readAllowedJson(`${value}`, types) !== undefined;
  // A number that fits is still read again where it must be whole, which turns 7.0 into 7.
  return fits && (typeof value === "string" || allows(types, "number"))
    ? value
    : coerce([textOf(value)], schema, resolve);
}

/** Converts one text like `coerce`, but never wraps it in a list. */
export const coerceItem = (text: string, schema: Schema | undefined, resolve: Resolve): unknown =>
  readOne(text, typesOf(flatten(schema, resolve)));

function readItems(texts: string[], list: Folded, resolve: Resolve): unknown[] {
  return texts.flatMap((text, index) => {
    const types = typesOf(flatten(itemSchema(list, index), resolve));
    const several = allows(types, "array") ? undefined : readAllowedJson(text, ["array"]);
    return Array.isArray(several) ? several : [readOne(text, types)];
  });
}

function readOne(text: string, types: Types): unknown {
  const allowed = readAllowedJson(text, types);
  if (allowed !== undefined) return allowed;
  if (allows(types, "string")) return text;
  // The text fits no allowed type. It is still parsed as JSON, since that is what `--no-validate` should send.
  const json = tryParseJson(text);
  return json === undefined ? text : json;
}

/** Parses `text` as JSON. Returns `undefined` unless the value has one of `types`. */
function readAllowedJson(text: string, types: Types): unknown {
  if (types?.includes("string") && types.every((type) => type === "string" || type === "null")) {
    // Most optional strings are nullable. Other text is not parsed, so that a quoted phrase keeps its quotes.
    return types.includes("null") && /^(null|"null")$/.test(text) ? JSON.parse(text) : undefined;
  }
  const value = tryParseJson(text);
  if (value === undefined || !hasType(value, types)) return undefined;
  if (!isNumber(value) || allows(types, "number") || /^-?\d+$/.test(text)) return value;
  // Spreadsheets and Python write an id as 7.0, which servers refuse in a URL. If a string is allowed, 1.0 is more
  // likely a version, and stays text.
  return allows(types, "string") ? undefined : tryParseJson(text.replace(/\.0+$/, ""));
}

/** The start of a JSON object, including common mistakes from shells and other languages: `{a:1}`, `{'a':1}`. */
const OBJECT_START = /^\s*\{\s*(["'\\“]|$|[\w.$-]+\s*:)/;

/** Words after a bracketed tag, as in `[draft] a note`, `[[page]] moved` or `[text](url)`. */
const TAGGED_TEXT = /^\s*(\[[^[\]{}"]*\]|\[\[[^[\]{}",]*\]\])\s*[^\s,\]]/;

const startsLikeJson = (text: string, types: Types) =>
  (allows(types, "object") && OBJECT_START.test(text)) ||
  (allows(types, "array") && /^\s*\[/.test(text) && !TAGGED_TEXT.test(text));

/** If a text was meant as JSON but does not parse, returns the reason. The reason never quotes the text. */
export function findBrokenJson(texts: string[], schema: Schema | undefined, resolve: Resolve): string | undefined {
  const view = flatten(schema, resolve);
  const types = typesOf(view);
  const givesItems = types?.includes("array") && (texts.length > 1 || !types.includes("string"));
  for (const text of texts) {
    const isJson =
      startsLikeJson(text, types) || (givesItems && startsLikeJson(text, typesOf(flatten(view.items, resolve))));
    try {
      if (isJson) parseJson(text);
    } catch (error) {
      return whyNotJson(error);
    }
  }
  return undefined;
}

const FORMATS_WITHOUT_COMMAS = new Set(["uuid", "date", "date-time", "time", "ipv4", "ipv6", "hostname", "byte"]);

/** A list that is described in these words, as Box's are, has no commas within its items. */
const SAYS_COMMAS = /comma[- ](separated|delimited)|separated by commas/i;

/** Splits each `a,b` into two texts, if the list's items cannot contain a comma. */
export function splitCommaLists(texts: string[], schema: Schema, resolve: Resolve, about?: string): string[] {
  const { items, description = "" } = flatten(schema, resolve);
  if (!items) return texts;
  const view = flatten(items, resolve);
  const fits = (value: string, within: Schema) => validate(value, within, resolve).length === 0;
  const neverHasComma = view.enum
    ? !view.enum.some((choice) => textOf(choice).includes(","))
    : SAYS_COMMAS.test(about ?? description) ||
      FORMATS_WITHOUT_COMMAS.has(view.format ?? "") ||
      typesOf(view)?.every((type) => ["integer", "number", "boolean", "null"].includes(type));

  return texts.flatMap((text) => {
    if (!text.includes(",") || /^\s*\[/.test(text)) return [text];
    const pieces = text.split(",").map((piece) => piece.trim());
    const patternSplits = view.pattern && !fits(text, items) && pieces.every((piece) => fits(piece, items));
    return neverHasComma || patternSplits ? pieces : [text];
  });
}
