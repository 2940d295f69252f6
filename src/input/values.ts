/** From the texts of a command's own flags to values, and from those to the objects that they are parts of. */

import { isObject, own, tryParseJson, withValueAt } from "../base/json.ts";
import type { Parameter, Serialisation } from "../model/inputs.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { coerce, conform, findBrokenJson, splitCommaLists } from "../schema/coerce.ts";
import { fieldSchema, flatten, itemSchema, typesOf } from "../schema/fold.ts";
import { narrow } from "../schema/narrow.ts";
import type { Report } from "./problems.ts";
import type { Path } from "./targets.ts";

/** Something that was typed for one place. */
export interface Typed {
  /** What errors call it: the flag as it was typed, or an argument's name. */
  label: string;
  /** One text for each time that it was given. */
  texts: string[];
  schema: Schema;
}

/** Something that was typed for a place inside a body or a parameter. */
export interface TypedField extends Typed {
  path: Path;
}

export interface ValueReading {
  resolve: Resolve;
  report: Report;
  /** `--no-validate` is in force. */
  isUnchecked: boolean;
}

/** The value of what was typed. Broken JSON, and several values for a field that takes one, are reported. */
export function readValue({ label, texts, schema }: Typed, { resolve, report, isUnchecked }: ValueReading): unknown {
  const why = findBrokenJson(texts, schema, resolve);
  if (why) {
    const message = `${label} starts like JSON, but is not valid JSON: ${why}.${howToSendText(schema, resolve)}`;
    report({ param: label, subtype: "invalid_json", message });
  }
  const types = typesOf(flatten(schema, resolve));
  if (texts.length < 2 || !types || types.includes("array")) return coerce(texts, schema, resolve);
  if (isUnchecked) return coerce(texts, { items: schema }, resolve);
  report({ param: label, message: `${label} takes one value, and was given ${texts.length}.`, bySchema: true });
  return coerce(texts.slice(-1), schema, resolve);
}

function howToSendText(schema: Schema, resolve: Resolve): string {
  const view = flatten(schema, resolve);
  const takesText = (types?: string[]) => types?.includes("string") ?? true;
  if (takesText(typesOf(view))) return ` If it is text, write it as a JSON string: '"…"'.`;
  const takesTextItems = typesOf(view)?.includes("array") && takesText(typesOf(flatten(view.items, resolve)));
  return takesTextItems ? ` If it is one item of text, write '["…"]'.` : "";
}

/** True where a list is written as `a,b` in a query or a form. */
const hasCommasInForm = ({ style = "form", explode, contentType }: Serialisation) =>
  style === "form" && explode === false && !contentType;

function hasCommas(parameter: Parameter): boolean {
  const { in: place, style = "simple", contentType } = parameter;
  return place === "path" || place === "header" ? style === "simple" && !contentType : hasCommasInForm(parameter);
}

/** A parameter's value. */
export function readParameter(typed: Typed, parameter: Parameter, reading: ValueReading): unknown {
  const { texts, schema } = typed;
  const isText = parameter.in !== "args" && !parameter.contentType;
  // A URL or a header holds only text. Without a type to go by, quotes and `null` are sent as they were typed.
  if (isText && !typesOf(flatten(schema, reading.resolve))) {
    const values = texts.map((text) => (/^\s*[[{]/.test(text) ? (tryParseJson(text) ?? text) : text));
    return values.length === 1 ? values[0] : values;
  }
  const split = hasCommas(parameter) ? splitCommaLists(texts, schema, reading.resolve, parameter.description) : texts;
  return readValue({ ...typed, texts: split }, reading);
}

/** A parameter's value from `--params` or from code. In a URL, 7 and "7" are the same value. */
export function conformParameter(
  value: unknown,
  typed: Omit<Typed, "texts">,
  parameter: Parameter,
  reading: ValueReading,
): unknown {
  if (parameter.in === "args") return value;
  const conformed = conform(value, typed.schema, reading.resolve);
  const wasReadAgain = typeof value === "string" && conformed !== value;
  return wasReadAgain ? readParameter({ ...typed, texts: [value] }, parameter, reading) : conformed;
}

export interface Whole {
  /** What the fields are laid over. */
  value: unknown;
  schema: Schema;
  encoding?: Record<string, Serialisation>;
  /** Every field takes `null`, which removes it. */
  isMergePatch?: boolean;
}

/** A value with fields laid over it. Each is typed by the alternative of the schema that the others select. */
export function layFields(whole: Whole, fields: TypedField[], reading: ValueReading): unknown {
  const { resolve, report } = reading;
  const ordered = fields.toSorted(byPlace);
  let draft = whole.value;
  for (const { path, texts, schema } of ordered) draft = place(draft, path, coerce(texts, schema, resolve)) ?? draft;

  let result = whole.value;
  for (const field of ordered) {
    const { label, path } = field;
    const known = schemaAt(whole.schema, draft, path, resolve) ?? field.schema;
    const isRemovable = whole.isMergePatch && path.every((key) => typeof key === "string");
    const schema = isRemovable ? { anyOf: [known, { type: "null" }] } : known;
    const how = path.length === 1 ? own(whole.encoding, `${path[0]}`) : undefined;
    const texts = how && hasCommasInForm(how) ? splitCommaLists(field.texts, schema, resolve) : field.texts;
    const placed = place(result, path, readValue({ label, texts, schema }, reading));
    if (placed !== undefined) result = placed;
    else report({ param: label, message: `${label} ${NO_PLACE}` });
  }
  return result;
}

/** Outer places come before those inside them, and list items come in order. Other flags keep their order. */
function byPlace(a: TypedField, b: TypedField): number {
  const [first = [], second = []] = [a, b].map(({ path }) => path.filter((key) => typeof key === "number"));
  const differences = first.map((index, at) => index - (second[at] ?? -1));
  return differences.find(Boolean) ?? (first.length - second.length || a.path.length - b.path.length);
}

/** The schema at a path, if it names a type there. */
function schemaAt(root: Schema, value: unknown, [key, ...rest]: Path, resolve: Resolve): Schema | undefined {
  if (key === undefined) return typesOf(flatten(root, resolve)) && root;
  const view = narrow(root, value, resolve);
  const inner = typeof key === "number" ? itemSchema(view, key) : fieldSchema(view, key);
  return inner && schemaAt(inner, childAt(value, key), rest, resolve);
}

function childAt(value: unknown, key: string | number): unknown {
  if (typeof key === "number") return Array.isArray(value) ? value[key] : undefined;
  return isObject(value) ? own(value, key) : undefined;
}

export const NO_PLACE = "has no place: it lies inside a value of another type, or past the end of a list.";

/** A copy of `root` with `value` at `path`, or `undefined` if that would drop a value or leave a gap in a list. */
export function place(root: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const inner = place(childAt(root, key), rest, value);
  if (inner === undefined) return undefined;
  if (typeof key === "string") return isObject(root ?? {}) ? withValueAt(root, [key], inner) : undefined;
  const list = root ?? [];
  return Array.isArray(list) && key <= list.length ? list.toSpliced(key, 1, inner) : undefined;
}
