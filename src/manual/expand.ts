import type { Resolve, Schema } from "../model/command.ts";
import { type JsonObject, own, setOwn } from "../model/json.ts";
import { prose } from "../model/words.ts";
import { flatten, fold, typesOf } from "../schema/fold.ts";
import { inputOutline } from "./outline.ts";

/** How much of a schema to write out. */
export interface Detail {
  depth: number;
  /** The most characters of a description. */
  text: number;
  /** The most choices, and the most fields of one object. */
  entries: number;
  /** The most bytes for the outline of an object that lies below `depth`. */
  sketch?: number;
  /** The top object's fields past `entries` are not even named. */
  omitsRest?: boolean;
}

/** Not an `Error`, whose stack would cost more than the attempt that it ends. */
export class TooLarge {}

const KEPT = [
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

/**
 * An input's schema with its references written out and its `readOnly` fields left out. What is cut carries the flag
 * that opens it. It throws `TooLarge` as soon as it is plain that the result will pass `bytes`.
 */
export function expand(root: Schema, resolve: Resolve, at: string, detail: Detail, bytes: number): JsonObject {
  const ancestors = new Set<object>();
  let spent = 0;

  function visit(schema: Schema, path: string, depth: number, isBranch = false): JsonObject {
    // The top shows every alternative's fields together, since those are the flags.
    const { unions } = fold(schema, resolve);
    const alternatives = unions.flat().filter((branch) => typesOf(flatten(branch, resolve))?.join() !== "null");
    const apart =
      depth > 0 &&
      !isBranch &&
      alternatives.length > 1 &&
      alternatives.some((branch) => flatten(branch, resolve).properties);
    const view = apart ? fold(schema, resolve) : flatten(schema, resolve);
    const types = typesOf(view);
    const node: JsonObject = { type: types?.length === 1 ? types[0] : types };
    const description = detail.text ? prose(view.description, depth > 1 ? detail.text / 2 : detail.text) : "";
    if (description) node.description = description;
    for (const key of detail.text ? KEPT : []) if (view[key] !== undefined) node[key] = view[key];
    spent += description ? 17 + description.length : 0;
    if (spent > bytes) throw new TooLarge();

    const cut = `--at ${path}`;
    if (view.enum && view.enum.length > detail.entries)
      Object.assign(node, { examples: view.enum.slice(0, detail.entries), cut });
    else node.enum = view.enum;
    const others = typeof view.additionalProperties === "object" ? view.additionalProperties : undefined;
    const identity = view.properties ?? view.items ?? others ?? (apart ? unions[0] : undefined);
    if (!identity) return node;
    if (ancestors.has(identity)) return { ...node, cut };
    if (depth >= detail.depth && (view.properties || apart)) {
      const fields = detail.sketch ? inputOutline(schema, resolve, detail.sketch) : undefined;
      spent += cut.length + (fields?.length ?? 0);
      return { ...node, fields, cut };
    }

    ancestors.add(identity);
    if (view.items) node.items = visit(view.items, path, depth);
    if (view.additionalProperties) node.additionalProperties = others ? visit(others, path, depth + 1) : true;
    if (apart) node.anyOf = alternatives.map((branch) => visit(branch, path, depth, true));
    if (view.properties) {
      const required = view.required?.filter((name) => !flatten(own(view.properties, name), resolve).readOnly);
      let fields = Object.entries(view.properties).filter(([, field]) => !flatten(field, resolve).readOnly);
      if (fields.length > detail.entries) {
        const stays = ([name]: [string, Schema], index: number) =>
          index < detail.entries || (required?.includes(name) && required.length <= detail.entries);
        if (!depth && !detail.omitsRest)
          node.other_fields = fields.flatMap((field, index) => (stays(field, index) ? [] : field[0]));
        fields = fields.filter(stays);
        node.cut = `${cut} --full`;
      }
      for (const [name] of fields) spent += name.length + 20;
      const properties: Record<string, JsonObject> = {};
      for (const [name, field] of fields) setOwn(properties, name, visit(field, `${path}.${name}`, depth + 1));
      Object.assign(node, { required: required?.length ? required : undefined, properties });
    }
    ancestors.delete(identity);
    return node;
  }

  return visit(root, at, 0);
}
