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
import type { Resolve, Schema } from "../model/command.ts";
import { type Folded, flatten, hasType, itemSchema, typesOf } from "./fold.ts";
import { validate } from "./validate.ts";

/** The types that a field allows. `undefined` allows any. */
type Types = string[] | undefined;

const allows = (types: Types, type: string) => types?.includes(type) ?? true;

/** The value that a flag's texts stand for: one text for each time it was given. Validation reports what does not fit. */
export function coerce(texts: string[], schema: Schema | undefined, resolve: Resolve): unknown {
  const view = flatten(schema, resolve);
  const types = typesOf(view);
  const [text] = texts;
  if (text === undefined || texts.length > 1) return readItems(texts, view, resolve);
  if (!schema || !types?.includes("array")) return readOne(text, types);

  const json = readAllowedJson(text, types);
  if (json !== undefined) return json;
  const list = readItems(texts, view, resolve);
  // Where the items are never null, it was meant for the list itself.
  if (list[0] === null && !allows(typesOf(flatten(itemSchema(view, 0), resolve)), "null")) return null;
  if (!types.includes("string")) return list;
  const fits = (value: unknown) => validate(value, schema, resolve).length === 0;
  return fits(text) || !fits(list) ? text : list;
}

/** Types a value that is already JSON. Only text or a number of a type that is not allowed is read again. */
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

/** One value, never wrapped in a list. */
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
  // It fits no type. Read as JSON, it is what `--no-validate` should send.
  const json = tryParseJson(text);
  return json === undefined ? text : json;
}

/** The JSON that `text` spells, if it is of one of `types`. */
function readAllowedJson(text: string, types: Types): unknown {
  if (types?.includes("string") && types.every((type) => type === "string" || type === "null")) {
    // Most optional text is nullable. It keeps its quotes, so that a quoted phrase arrives as one.
    return types.includes("null") && /^(null|"null")$/.test(text) ? JSON.parse(text) : undefined;
  }
  const value = tryParseJson(text);
  if (value === undefined || !hasType(value, types)) return undefined;
  if (!isNumber(value) || allows(types, "number") || /^-?\d+$/.test(text)) return value;
  // Spreadsheets and Python write an id as 7.0, which no server takes in a URL. Where text will do, 1.0 is a version.
  return allows(types, "string") ? undefined : tryParseJson(text.replace(/\.0+$/, ""));
}

/** How JSON starts, with the slips that shells and other languages leave: `{a:1}`, `{'a':1}`, `{\"a\":1}`. */
const OBJECT_START = /^\s*\{\s*(["'\\“]|$|[\w.$-]+\s*:)/;

/** Words after a bracketed tag, as in `[draft] a note`, `[[page]] moved` or `[text](url)`. */
const TAGGED_TEXT = /^\s*(\[[^[\]{}"]*\]|\[\[[^[\]{}",]*\]\])\s*[^\s,\]]/;

const startsLikeJson = (text: string, types: Types) =>
  (allows(types, "object") && OBJECT_START.test(text)) ||
  (allows(types, "array") && /^\s*\[/.test(text) && !TAGGED_TEXT.test(text));

/** Why one of `texts` is not the JSON that it was meant as, if one is not. The reason never quotes the text. */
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

/** A document that describes a list so, as Box's does, says that its items hold no commas. */
const SAYS_COMMAS = /comma[- ](separated|delimited)|separated by commas/i;

/** The texts of a list with each `a,b` split in two, if no item can hold a comma. */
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
