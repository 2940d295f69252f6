import type { Resolve, Schema } from "../model/command.ts";
import { isNumber, type JsonObject, MAX_DEPTH, own, setOwn } from "../model/json.ts";

/** A schema with its `$ref` and `allOf` merged in. What lies below its top level is not touched. */
export interface Folded extends Omit<Schema, "$ref" | "allOf" | "anyOf" | "oneOf" | "type"> {
  /** Absent where any type will do. */
  types?: string[];
  /** Each is a set of alternatives, from `anyOf` or `oneOf`, of which a value must fit one. */
  unions: Schema[][];
}

/** Of any other keyword, the first value found is kept. */
const COMBINED = new Set(["$ref", "allOf", "anyOf", "oneOf", "type", "const", "properties", "required", "items"]);

const ANY: Schema = {};
const folded = new WeakMap<Schema, Folded>();
const flattened = new WeakMap<Schema, Folded>();

export function fold(schema: Schema = ANY, resolve: Resolve): Folded {
  let result = folded.get(schema);
  if (!result) {
    result = { unions: [] };
    absorb(result, schema, resolve, new Set());
    folded.set(schema, result);
  }
  return result;
}

function absorb(into: Folded, schema: Schema, resolve: Resolve, refs: Set<string>, depth = 0): void {
  // References can nest without end where the text does not. What lies past the limit allows anything.
  if (depth > MAX_DEPTH) return;
  const { $ref, allOf, anyOf, oneOf, type, properties, required, items, additionalProperties } = schema;
  if (schema.const !== undefined) into.enum ??= [schema.const];
  if (type) into.types ??= typeof type === "string" ? [type] : type;
  if (required) into.required = into.required ? [...new Set([...into.required, ...required])] : required;
  if (properties)
    into.properties = into.properties ? mergeProperties([into.properties, properties], "allOf") : properties;
  if (items) into.items = into.items ? { allOf: [into.items, items] } : items;
  if (additionalProperties) into.additionalProperties ||= additionalProperties;
  for (const key in schema)
    if (!COMBINED.has(key)) (into as unknown as JsonObject)[key] ??= schema[key as keyof Schema];

  for (const union of [anyOf, oneOf]) {
    // A parent often lists its children, which inherit from it. Coming from a child, the choice is already made.
    if (union?.length && !union.some((branch) => branch.$ref && refs.has(branch.$ref))) into.unions.push(union);
  }
  if ($ref !== undefined && !refs.has($ref)) absorb(into, resolve($ref) ?? ANY, resolve, refs.add($ref), depth + 1);
  for (const part of allOf ?? []) absorb(into, part, resolve, refs, depth + 1);
}

function mergeProperties(sets: Schema["properties"][], how: "allOf" | "anyOf"): Schema["properties"] {
  const present = sets.filter((set) => set !== undefined);
  if (present.length < 2) return present[0];
  const merged: Record<string, Schema> = {};
  for (const [name, schema] of present.flatMap((set) => Object.entries(set))) {
    const before = own(merged, name);
    const same = before === schema || (before?.$ref !== undefined && before.$ref === schema.$ref);
    // The later part of an `allOf` is the more specific, and the first description or choices found are kept.
    const both = how === "allOf" ? [schema, before] : [before, schema];
    setOwn(merged, name, before && !same ? { [how]: both } : schema);
  }
  return merged;
}

/** One view of all that a schema may be: the types, choices and properties of every alternative together. */
export function flatten(schema: Schema = ANY, resolve: Resolve, depth = 0): Folded {
  const base = fold(schema, resolve);
  if (!base.unions.length || depth > MAX_DEPTH) return base;
  let view = flattened.get(schema);
  if (view) return view;
  flattened.set(schema, base); // What a union that contains itself sees.
  view = { ...base };
  for (const union of base.unions)
    widen(
      view,
      union.map((branch) => flatten(branch, resolve, depth + 1)),
    );
  flattened.set(schema, view);
  return view;
}

function widen(view: Folded, branches: Folded[]): void {
  const types = branches.map(typesOf);
  const values = branches.filter((_, index) => types[index]?.join() !== "null");
  const objects = branches.filter((_, index) => types[index]?.includes("object") ?? true);
  const items = branches.flatMap((branch) => branch.items ?? []);
  const isFree = (branch: Folded) => !branch.properties && !branch.required && !view.properties;

  if (types.every((some) => some !== undefined)) view.types ??= [...new Set(types.flat())];
  if (values.length && values.every((branch) => branch.enum)) view.enum ??= [...new Set(values.flatMap((b) => b.enum))];
  if (items.length) view.items ??= items.length === 1 ? items[0] : { anyOf: items };
  view.additionalProperties ||= objects.map((branch) => branch.additionalProperties || isFree(branch)).find(Boolean);
  view.patternProperties ??= objects.find((branch) => branch.patternProperties)?.patternProperties;
  const offered = mergeProperties(
    objects.map((branch) => branch.properties),
    "anyOf",
  );
  if (offered) view.properties = { ...view.properties, ...offered, ...view.properties };
  // A field that an alternative requires is one of the object's, even where no list has it.
  for (const name of objects.flatMap((branch) => branch.required ?? []))
    if (view.properties && !own(view.properties, name)) view.properties = { ...view.properties, [name]: ANY };
  const always = objects[0]?.required?.filter((name) => objects.every((branch) => branch.required?.includes(name)));
  if (always?.length) view.required = [...new Set([...(view.required ?? []), ...always])];
  view.description ??= branches.find((branch) => branch.description)?.description;
  view.format ??= values.find((branch) => branch.format)?.format;
  if (values.length && values.every((branch) => branch.readOnly)) view.readOnly = true;
}

export function jsonType(value: unknown): string {
  if (isNumber(value)) return Number.isInteger(Number(value)) ? "integer" : "number";
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

/** The types that a schema names, or else implies. */
export function typesOf(view: Folded): string[] | undefined {
  if (view.types) return view.types;
  if (view.enum) return [...new Set(view.enum.map(jsonType))];
  return view.properties ? ["object"] : view.items ? ["array"] : undefined;
}

/** The schema of an object's field, or `undefined` if the object neither lists nor allows it. */
export function fieldSchema(view: Folded, name: string): Schema | undefined {
  const { properties, additionalProperties: others } = view;
  const listed = own(properties, name);
  if (listed) return listed;
  if (typeof others === "object") return others;
  if (others || view.patternProperties || view.required?.includes(name)) return ANY;
  for (const _ in properties) return undefined;
  return ANY;
}

/** The schema of an array's item. */
export const itemSchema = (view: Folded, index: number): Schema | undefined => view.prefixItems?.[index] ?? view.items;

/** An XML body's root element is named by its hint, else by the component that it refers to. */
export const xmlRootName = (schema: Schema, resolve: Resolve): string | undefined =>
  fold(schema, resolve).xml?.name ?? schema.$ref?.match(/#.*\/([^/]+)$/)?.[1];

/** True for a field that takes a file, or several. */
export function isBinary(schema: Schema | undefined, resolve: Resolve): boolean {
  const view = flatten(schema, resolve);
  return view.format === "binary" || (!!view.items && flatten(view.items, resolve).format === "binary");
}
