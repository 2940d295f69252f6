import { type JsonObject, own } from "../base/json.ts";
import { toPlainText } from "../base/text.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { type Folded, flatten, flattenParent, fold, typesOf } from "../schema/fold.ts";
import { inputOutline } from "./outline.ts";

/** How much of a schema to write out. */
export interface Detail {
  depth: number;
  /** The most characters of a description. */
  text: number;
  /** The most choices, and the most fields of one object. */
  entries: number;
  /** The most bytes for the outline of an object that lies below `depth`. */
  outlineBytes?: number;
  /** If true, the top object's fields past `entries` are not listed even by name. */
  omitsRest?: boolean;
}

/** Ends an expansion early, so that the caller can try again with less detail. */
export class TooLargeError extends Error {}

const COPIED_KEYWORDS = [
  "format",
  "default",
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "exclusiveMaximum",
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
  "pattern",
  "deprecated",
] as const;

interface Expansion {
  resolve: Resolve;
  detail: Detail;
  /** The bytes that are left. It counts only what is sure to be printed. */
  room: number;
  /** The contents of the schemas that are being written out, so that one which holds itself is cut. */
  ancestors: Set<object>;
}

/** Where a schema stands: its `--at` path, and how many objects are around it. */
interface Position {
  path: string;
  depth: number;
}

/**
 * Returns an input's schema with references inlined and `readOnly` fields removed. A part that is left out has a `cut`
 * field, with the flag that shows it. Throws `TooLargeError` as soon as the result is certain to exceed `bytes`.
 */
export function expand(root: Schema, resolve: Resolve, at: string, detail: Detail, bytes: number): JsonObject {
  return visit({ resolve, detail, room: bytes, ancestors: new Set() }, root, { path: at, depth: 0 });
}

function visit(run: Expansion, schema: Schema, at: Position, isBranch = false): JsonObject {
  const { resolve, detail, ancestors } = run;
  // The top shows every alternative's fields together, since those are the flags.
  const alternatives = at.depth > 0 && !isBranch ? objectAlternatives(schema, resolve) : undefined;
  const view = alternatives ? fold(schema, resolve) : flattenAt(at, schema, resolve);
  const node = ownKeywords(run, view, at);

  const contents =
    view.properties ?? view.items ?? view.prefixItems ?? mapValues(view) ?? (alternatives && view.unions[0]);
  if (!contents) return node;
  const cut = `--at ${at.path}`;
  if (ancestors.has(contents)) return { ...node, cut };
  if (at.depth >= detail.depth && (view.properties || alternatives)) {
    const fields = detail.outlineBytes ? inputOutline(schema, resolve, detail.outlineBytes) : undefined;
    run.room -= cut.length + (fields?.length ?? 0);
    return { ...node, fields, cut };
  }

  ancestors.add(contents);
  Object.assign(node, itemsAndValues(run, view, at));
  if (alternatives) node.anyOf = alternatives.map((branch) => visit(run, branch, at, true));
  if (view.properties) Object.assign(node, listedFields(run, view, at));
  ancestors.delete(contents);
  return node;
}

/** Below the top, a parent of many subtypes shows only its own fields. `--at` opens it with all of theirs. */
const flattenAt = ({ depth }: Position, schema: Schema, resolve: Resolve) =>
  depth === 0 ? flatten(schema, resolve) : flattenParent(schema, resolve);

/** A schema's alternatives, if there are several besides null and one has fields. */
function objectAlternatives(schema: Schema, resolve: Resolve): Schema[] | undefined {
  const branches = fold(schema, resolve).unions.flat();
  const values = branches.filter((branch) => typesOf(flattenParent(branch, resolve))?.join() !== "null");
  return values.length > 1 && values.some((branch) => flattenParent(branch, resolve).properties) ? values : undefined;
}

const mapValues = ({ additionalProperties }: Folded) =>
  typeof additionalProperties === "object" ? additionalProperties : undefined;

/** Returns a schema's own keywords, without the schemas inside it. */
function ownKeywords(run: Expansion, view: Folded, { path, depth }: Position): JsonObject {
  const { text, entries } = run.detail;
  const types = typesOf(view);
  const node: JsonObject = { type: types?.length === 1 ? types[0] : types };
  const description = text && toPlainText(view.description, depth > 1 ? text / 2 : text);
  if (description) {
    node.description = description;
    run.room -= '"description":"",'.length + description.length;
  }
  if (run.room < 0) throw new TooLargeError();
  for (const key of COPIED_KEYWORDS) if (text && view[key] !== undefined) node[key] = view[key];
  if (!view.enum || view.enum.length <= entries) return { ...node, enum: view.enum };
  return { ...node, examples: view.enum.slice(0, entries), cut: `--at ${path}` };
}

function itemsAndValues(run: Expansion, view: Folded, at: Position): JsonObject {
  const node: JsonObject = {};
  if (view.prefixItems) node.prefixItems = view.prefixItems.map((item) => visit(run, item, at));
  if (view.items) node.items = visit(run, view.items, at);
  const values = mapValues(view);
  if (view.additionalProperties)
    node.additionalProperties = values ? visit(run, values, { ...at, depth: at.depth + 1 }) : true;
  return node;
}

function listedFields(run: Expansion, view: Folded, { path, depth }: Position): JsonObject {
  const { entries, omitsRest } = run.detail;
  const isWritable = (name: string) => !flattenParent(own(view.properties, name), run.resolve).readOnly;
  const required = view.required?.filter(isWritable) ?? [];
  const names = Object.keys(view.properties ?? {}).filter(isWritable);
  const stays = (name: string, index: number) =>
    index < entries || (required.length <= entries && required.includes(name));
  const shown = names.filter(stays);

  const node: JsonObject = {};
  if (names.length > entries) {
    if (depth === 0 && !omitsRest) node.other_fields = names.filter((name, index) => !stays(name, index));
    node.cut = `--at ${path} --full`;
  }
  for (const name of shown) run.room -= name.length + 20;
  const properties = shown.map((name) => {
    const field = own(view.properties, name) ?? {};
    return [name, visit(run, field, { path: `${path}.${name}`, depth: depth + 1 })];
  });
  return { ...node, required: required.length ? required : undefined, properties: Object.fromEntries(properties) };
}
