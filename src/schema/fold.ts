import { isNumber, type JsonObject, MAX_DEPTH, own, setOwn } from "../base/json.ts";
import type { Resolve, Schema, Subtypes } from "../model/schema.ts";
import { matchesQuickly } from "./patterns.ts";

/** A schema with its `$ref` and `allOf` merged in. Nested schemas are left as they are. */
export interface Folded extends Omit<Schema, "$ref" | "allOf" | "anyOf" | "oneOf" | "type"> {
  /** Absent if any type is allowed. */
  types?: string[];
  /** Each is a set of alternatives, from `anyOf` or `oneOf`, of which a value must fit one. */
  unions: Schema[][];
}

/** These keywords are combined when schemas merge. For any other, the first value found is kept. */
const COMBINED = new Set(
  "$ref allOf anyOf oneOf type const properties patternProperties required items prefixItems subtypes".split(" "),
);

const FEW_SUBTYPES = 4;

const ANY: Schema = {};
const TEXT: Schema = { type: "string" };
const folded = new WeakMap<Schema, Folded>();
const flattened = { withSubtypes: new WeakMap<Schema, Folded>(), without: new WeakMap<Schema, Folded>() };

/** Merges a schema's `$ref` and `allOf` into its top level. The result is cached, and must not be changed. */
export function fold(schema: Schema = ANY, resolve: Resolve): Folded {
  // A declared schema may hold `true` or `false` where a schema stands.
  if (typeof schema === "boolean") return fold(ANY, resolve);
  let result = folded.get(schema);
  if (!result) {
    result = { unions: [] };
    mergeInto(result, schema, resolve, new Set());
    folded.set(schema, result);
  }
  return result;
}

function mergeInto(into: Folded, schema: Schema, resolve: Resolve, refs: Set<string>, depth = 0): void {
  // A chain of references can be deeper than the document's own nesting. Schemas past the limit are ignored.
  if (depth > MAX_DEPTH) return;
  const { $ref, allOf, anyOf, oneOf, subtypes } = schema;
  combineKeywords(into, schema);
  copyKeywords(into, schema);
  // A parent often lists the children that inherit from it. When a child led here, that union is already decided.
  const isUndecided = (branches: Schema[]) => !branches.some((branch) => branch.$ref && refs.has(branch.$ref));
  for (const union of [anyOf, oneOf]) if (union?.length && isUndecided(union)) into.unions.push(union);
  if (subtypes && isUndecided(subtypeSchemas(subtypes))) into.subtypes ??= subtypes;
  if ($ref !== undefined && !refs.has($ref)) mergeInto(into, resolve($ref) ?? ANY, resolve, refs.add($ref), depth + 1);
  for (const part of allOf ?? []) mergeInto(into, part, resolve, refs, depth + 1);
}

function copyKeywords(into: Folded, schema: Schema): void {
  for (const key in schema)
    if (!COMBINED.has(key)) (into as unknown as JsonObject)[key] ??= schema[key as keyof Schema];
}

function combineKeywords(into: Folded, schema: Schema): void {
  const { type, required, items, prefixItems, additionalProperties } = schema;
  if (schema.const !== undefined) into.enum ??= [schema.const];
  if (type) into.types = commonTypes(into.types, [type].flat());
  if (required) into.required = [...new Set([...(into.required ?? []), ...required])];
  for (const key of ["properties", "patternProperties"] as const)
    if (schema[key]) into[key] = mergeProperties([into[key], schema[key]], "allOf");
  if (items) into.items = into.items ? { allOf: [into.items, items] } : items;
  if ((prefixItems?.length ?? 0) > (into.prefixItems?.length ?? 0)) into.prefixItems = prefixItems;
  if (additionalProperties) into.additionalProperties ||= additionalProperties;
}

/**
 * Returns the types that both lists allow. `outer` wins if they have none in common, and may add null, because
 * documents contradict themselves and wrap a type to make it nullable.
 */
function commonTypes(outer: string[] | undefined, inner: string[]): string[] {
  if (!outer) return inner;
  const isNumeric = (type: string) => type === "integer" || type === "number";
  const common = outer.filter((type) => inner.includes(type) || (isNumeric(type) && inner.some(isNumeric)));
  return common.length ? outer.filter((type) => type === "null" || common.includes(type)) : outer;
}

export const subtypeSchemas = ({ byTag, fallback }: Subtypes) => [
  ...Object.values(byTag),
  ...(fallback ? [fallback] : []),
];

function mergeProperties(sets: Schema["properties"][], how: "allOf" | "anyOf"): Schema["properties"] {
  const present = sets.filter((set) => set !== undefined);
  if (present.length < 2) return present[0];
  const merged: Record<string, Schema> = {};
  for (const set of present) for (const name in set) mergeProperty(merged, name, set[name] ?? ANY, how);
  return merged;
}

function mergeProperty(into: Record<string, Schema>, name: string, schema: Schema, how: "allOf" | "anyOf"): void {
  const before = own(into, name);
  const isSame = before === schema || (before?.$ref !== undefined && before.$ref === schema.$ref);
  if (!before || isSame) setOwn(into, name, schema);
  // The later part of an `allOf` is the more specific, and the first description or choices found are kept.
  else setOwn(into, name, how === "allOf" ? { allOf: [schema, before] } : { anyOf: [before, schema] });
}

/** Like `fold`, but also merges in the types, choices and properties of every alternative and subtype. */
export const flatten = (schema: Schema | undefined, resolve: Resolve): Folded => flattenWith(schema, resolve, true);

/**
 * Like `flatten`, but a parent of many subtypes keeps to its own fields. Summaries use it, since each subtype must be
 * read, and a parent in Microsoft Graph has hundreds.
 */
export const flattenParent = (schema: Schema | undefined, resolve: Resolve): Folded =>
  flattenWith(schema, resolve, false);

function flattenWith(schema: Schema = ANY, resolve: Resolve, withSubtypes: boolean, depth = 0): Folded {
  const base = fold(schema, resolve);
  if ((!base.unions.length && !base.subtypes) || depth > MAX_DEPTH) return base;
  const cache = withSubtypes ? flattened.withSubtypes : flattened.without;
  let view = cache.get(schema);
  if (view) return view;
  // A union that contains itself gets this entry, which ends the recursion.
  cache.set(schema, base);
  const flattenAll = (branches: Schema[]) => branches.map((one) => flattenWith(one, resolve, withSubtypes, depth + 1));
  view = { ...base };
  for (const union of base.unions) widen(view, flattenAll(union));
  const subtypes = base.subtypes && !base.unions.length ? subtypeSchemas(base.subtypes) : [];
  if (withSubtypes || !base.properties || subtypes.length <= FEW_SUBTYPES) addFields(view, flattenAll(subtypes));
  // The discriminator is one of the object's fields, even where no alternative lists it.
  if (base.subtypes && view.properties && !own(view.properties, base.subtypes.field))
    view.properties = { ...view.properties, [base.subtypes.field]: TEXT };
  cache.set(schema, view);
  return view;
}

/** Adds to a view what one set of alternatives allows. */
export function widen(view: Folded, branches: Folded[]): void {
  const types = branches.map(typesOf);
  const values = branches.filter((_, index) => types[index]?.join() !== "null");
  const items = branches.flatMap((branch) => branch.items ?? []);
  const allValues = (test: (branch: Folded) => unknown) => values.length > 0 && values.every(test);

  if (types.every((some) => some !== undefined)) view.types ??= [...new Set(types.flat())];
  if (allValues((branch) => branch.enum)) view.enum ??= [...new Set(values.flatMap((branch) => branch.enum))];
  if (items.length) view.items ??= items.length === 1 ? items[0] : { anyOf: items };
  widenFields(
    view,
    branches.filter((_, index) => types[index]?.includes("object") ?? true),
  );
  view.description ??= branches.find((branch) => branch.description)?.description;
  view.format ??= values.find((branch) => branch.format)?.format;
  if (allValues((branch) => branch.readOnly)) view.readOnly = true;
}

function widenFields(view: Folded, objects: Folded[]): void {
  const isFree = (branch: Folded) => !branch.properties && !branch.required && !view.properties;
  view.additionalProperties ||= objects.map((branch) => branch.additionalProperties || isFree(branch)).find(Boolean);
  view.patternProperties ??= objects.find((branch) => branch.patternProperties)?.patternProperties;
  addFields(view, objects);
  // A field that an alternative requires is one of the object's, even where no list has it.
  for (const name of objects.flatMap((branch) => branch.required ?? []))
    if (view.properties && !own(view.properties, name)) view.properties = { ...view.properties, [name]: ANY };
  const always = objects[0]?.required?.filter((name) => objects.every((branch) => branch.required?.includes(name)));
  if (always?.length) view.required = [...new Set([...(view.required ?? []), ...always])];
}

/** Adds the fields of alternatives or subtypes. The view's own stay first, and stay as they are. */
function addFields(view: Folded, objects: Folded[]): void {
  const offered = mergeProperties(
    objects.map((branch) => branch.properties),
    "anyOf",
  );
  if (offered) view.properties = { ...view.properties, ...offered, ...view.properties };
}

export function jsonType(value: unknown): string {
  if (isNumber(value)) return Number.isInteger(Number(value)) ? "integer" : "number";
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

/** True if a value has one of `types`, or if `types` is absent. */
export function hasType(value: unknown, types?: string[]): boolean {
  const type = jsonType(value);
  return !types || types.includes(type) || (type === "integer" && types.includes("number"));
}

/** The types that a schema names, or else implies. */
export function typesOf(view: Folded): string[] | undefined {
  if (view.types) return view.types;
  if (view.enum) return [...new Set(view.enum.map(jsonType))];
  if (view.properties) return ["object"];
  if (view.items || view.prefixItems) return ["array"];
  return (view.pattern ?? view.minLength ?? view.maxLength) === undefined ? undefined : ["string"];
}

/** The schema of an object's field, or `undefined` if the object neither lists nor allows it. */
export function fieldSchema(view: Folded, name: string): Schema | undefined {
  const { properties, patternProperties, additionalProperties: others } = view;
  const listed = own(properties, name);
  if (listed) return listed;
  for (const pattern in patternProperties) {
    const matches = matchesQuickly(pattern, name);
    if (matches !== false) return matches ? patternProperties[pattern] : ANY;
  }
  if (typeof others === "object") return others;
  if (others || patternProperties || view.required?.includes(name)) return ANY;
  return properties && hasKeys(properties) ? undefined : ANY;
}

const hasKeys = (object: object) => Object.keys(object).length > 0;

/** The schema of an array's item. */
export const itemSchema = (view: Folded, index: number): Schema | undefined => view.prefixItems?.[index] ?? view.items;

/** An XML body's root element is named by its hint, else by the component that it refers to. */
export const xmlRootName = (schema: Schema, resolve: Resolve): string | undefined =>
  fold(schema, resolve).xml?.name ?? schema.$ref?.match(/#.*\/([^/]+)$/)?.[1];

/** True for a field that takes a file, or several. */
export function isBinary(schema: Schema | undefined, resolve: Resolve): boolean {
  const view = flattenParent(schema, resolve);
  return view.format === "binary" || (!!view.items && flattenParent(view.items, resolve).format === "binary");
}
