/** Chooses among a schema's alternatives and subtypes by the tags in a value, such as `"type": "image"`. */

import { isObject, type JsonObject, own, textOf } from "../base/json.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { type Folded, flatten, fold, subtypeSchemas, widen } from "./fold.ts";

interface Narrowings {
  /** The fields that can rule out an alternative. */
  tagFields: string[];
  /** Caches the view for each combination of their values. Even a long list of items has few combinations. */
  views: Map<string, Folded>;
}

const narrowings = new WeakMap<Schema, Narrowings>();

/** Like `flatten`, but without the alternatives and subtypes that the tags in `value` rule out. */
export function narrow(schema: Schema, value: unknown, resolve: Resolve): Folded {
  const base = fold(schema, resolve);
  if (!isObject(value) || (!base.unions.length && !base.subtypes)) return flatten(schema, resolve);
  const known = narrowings.get(schema) ?? { tagFields: findTagFields(schema, resolve), views: new Map() };
  narrowings.set(schema, known);
  const key = JSON.stringify(known.tagFields.map((name) => readTag(value, name)));
  if (!known.views.has(key)) {
    // A union that contains itself gets this entry, which ends the recursion.
    known.views.set(key, base);
    known.views.set(key, narrowView(base, value, resolve));
  }
  return known.views.get(key) ?? base;
}

function narrowView(base: Folded, value: JsonObject, resolve: Resolve): Folded {
  const subtype = selectSubtype(base, value);
  const view = { ...base };
  for (const union of base.unions) {
    const named = union.filter(({ $ref }) => $ref && $ref === subtype?.$ref);
    const possible = named.length ? named : union.filter((one) => !rulesOut(value, flatten(one, resolve), resolve));
    widen(
      view,
      (possible.length ? possible : union).map((branch) => narrow(branch, value, resolve)),
    );
  }
  if (subtype && !base.unions.length) {
    const { properties, required = [] } = narrow(subtype, value, resolve);
    view.properties = { ...view.properties, ...properties };
    view.required = [...new Set([...(view.required ?? []), ...required])];
  }
  return view;
}

function findTagFields(root: Schema, resolve: Resolve): string[] {
  const names = new Set<string>();
  const schemas = new Set([root]);
  // The loop also visits the schemas that it adds.
  for (const schema of schemas) {
    const { unions, subtypes, properties = {} } = fold(schema, resolve);
    for (const name of Object.keys(properties)) if (flatten(properties[name], resolve).enum) names.add(name);
    if (subtypes) names.add(subtypes.field);
    for (const inner of [...unions.flat(), ...(subtypes ? subtypeSchemas(subtypes) : [])]) schemas.add(inner);
  }
  return [...names];
}

function readTag(value: JsonObject, name: string): string | undefined {
  const tag = own(value, name);
  return typeof tag === "string" || typeof tag === "number" ? `${tag}` : undefined;
}

/** The subtype that an object's discriminator field selects. */
export function selectSubtype({ subtypes }: Folded, value: JsonObject): Schema | undefined {
  return subtypes && (own(subtypes.byTag, readTag(value, subtypes.field) ?? "") ?? subtypes.fallback);
}

/** True if a field of `value` is not among the choices that an alternative gives it. */
export function rulesOut(value: JsonObject, { properties = {} }: Folded, resolve: Resolve): boolean {
  return Object.keys(properties).some((name) => {
    const tag = readTag(value, name);
    const choices = tag === undefined ? undefined : flatten(properties[name], resolve).enum;
    return !!choices && !choices.some((choice) => textOf(choice) === tag);
  });
}
