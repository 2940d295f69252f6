/** Merges sample values into schemas. A shape keeps the types and the names that it has seen, and never a value. */
import { isObject, type JsonObject } from "../base/json.ts";
import { jsonType } from "../schema/fold.ts";
import { isFieldName } from "./sensitive.ts";

export interface Shape {
  types: Set<string>;
  fields?: Map<string, Shape>;
  items?: Shape;
  /** The values under keys that are data, such as ids. */
  others?: Shape;
  description?: string;
  format?: string;
}

export const createShape = (): Shape => ({ types: new Set() });

const MAX_DEPTH = 12;
const MAX_FIELDS = 300;

/** Hears of each text in a value, with the key that it stands under. */
export type TextListener = (key: string, text: string) => void;

/** The shape of an object's field. A key that is data gets the shape that all such keys share. */
export function fieldShape(shape: Shape, name: string): Shape {
  shape.fields ??= new Map();
  const known = shape.fields.get(name);
  if (known) return known;
  if (shape.fields.size >= MAX_FIELDS || !isFieldName(name)) {
    shape.others ??= createShape();
    return shape.others;
  }
  const added = createShape();
  shape.fields.set(name, added);
  return added;
}

export function addValue(shape: Shape, value: unknown, onText: TextListener, key = "", depth = 0): void {
  shape.types.add(jsonType(value));
  if (typeof value === "string") onText(key, value);
  else if (depth >= MAX_DEPTH) return;
  else if (isObject(value)) addFields(shape, value, onText, depth + 1);
  else if (Array.isArray(value)) {
    shape.items ??= createShape();
    for (const item of value) addValue(shape.items, item, onText, key, depth + 1);
  }
}

function addFields(shape: Shape, object: JsonObject, onText: TextListener, depth: number): void {
  for (const name in object) addValue(fieldShape(shape, name), object[name], onText, name, depth);
}

/** Adds all that `from` has seen to `into`, and returns that. */
export function mergeShape(into: Shape, from: Shape): Shape {
  for (const type of from.types) into.types.add(type);
  for (const [name, field] of from.fields ?? []) mergeShape(fieldShape(into, name), field);
  if (from.items) into.items = mergeShape(into.items ?? createShape(), from.items);
  if (from.others) into.others = mergeShape(into.others ?? createShape(), from.others);
  into.description ??= from.description;
  into.format ??= from.format;
  return into;
}

export interface SchemaWriting {
  isReply: boolean;
  /** True for a key that was seen elsewhere as a credential or as a person's name. */
  isData(key: string): boolean;
  /** True for a key that was seen elsewhere as the name or the id of something. One such key may be a coincidence. */
  isName(key: string): boolean;
  scrub(prose: string): string;
}

const MAP_NAME = /(^by|[_-]by|[a-z]By|^per|[_-]per|[a-z]Per)([_-][a-z]|[A-Z])|[_-]map$|[a-z]Map$/;

/** True for an object of a reply whose keys are data that looks like names, such as logins. */
function isMap({ fields = new Map(), others }: Shape, name: string): boolean {
  const values: Shape[] = [...fields.values()];
  const outline = ({ types, fields: inner }: Shape) => `${[...types]} ${[...(inner?.keys() ?? [])].sort()}`;
  const outlines = new Set([...values, ...(others ? [others] : [])].map(outline));
  if (MAP_NAME.test(name) || fields.size >= MAX_FIELDS) return true;
  if (outlines.size > 1) return false;
  return !!others || (values.length > 1 && values.every((value) => value.fields?.size));
}

function listTypes({ types }: Shape, isReply: boolean): string[] {
  // One whole number does not show that a request takes no fractions.
  const widens = !isReply || types.has("number");
  const widened = [...types].map((type) => (type === "integer" && widens ? "number" : type));
  return widened.every((type) => type === "null") ? [] : [...new Set(widened)].sort();
}

export function writeSchema(shape: Shape, writing: SchemaWriting, name = ""): JsonObject {
  const types = listTypes(shape, writing.isReply);
  const fields = [...(shape.fields ?? [])];
  const hasData = fields.some(([key]) => writing.isData(key));
  const marked = hasData ? { ...shape, others: shape.others ?? fields[0]?.[1] } : shape;
  const allAreNames = !!name && fields.every(([key]) => writing.isName(key));
  const allAreData = allAreNames || (writing.isReply && isMap(marked, name));
  const isData = (key: string) => allAreData || writing.isData(key);
  const named = fields.filter(([key]) => !isData(key));
  const unnamed = fields.filter(([key]) => isData(key)).map(([, field]) => field);
  const others = shape.others ? [shape.others, ...unnamed] : unnamed;
  const properties = named.map(([key, field]) => [key, writeSchema(field, writing, key)]);
  return {
    type: types.length > 1 ? types : types[0],
    format: shape.format,
    description: shape.description && writing.scrub(shape.description),
    properties: properties.length ? Object.fromEntries(properties) : undefined,
    additionalProperties: others.length ? writeSchema(others.reduce(mergeShape, createShape()), writing) : undefined,
    items: shape.items && writeSchema(shape.items, writing),
  };
}
