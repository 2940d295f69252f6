import { isObject, type JsonObject, own } from "../base/json.ts";
import { isUpload } from "../model/http.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { conform } from "./coerce.ts";
import { fieldSchema, flatten, itemSchema } from "./fold.ts";
import { narrow } from "./narrow.ts";

/** The only value that a schema allows, if it allows just one. */
export function constantValue(schema: Schema | undefined, resolve: Resolve): unknown {
  const view = flatten(schema, resolve);
  if (!schema || view.readOnly || view.enum?.length !== 1) return undefined;
  return conform(view.enum[0], schema, resolve);
}

/** Fills in missing required constants at any depth. Returns `value` itself if none was missing. */
export function withConstants(value: unknown, schema: Schema | undefined, resolve: Resolve): unknown {
  if (!schema || isUpload(value)) return value;
  if (isObject(value)) return fillObject(value, schema, resolve);
  if (!Array.isArray(value)) return value;
  const view = flatten(schema, resolve);
  const items = value.map((item, index) => withConstants(item, itemSchema(view, index), resolve));
  return items.some((item, index) => item !== value[index]) ? items : value;
}

function fillObject(value: JsonObject, schema: Schema, resolve: Resolve): unknown {
  const view = narrow(schema, value, resolve);
  const changes: [string, unknown][] = [];
  for (const name of view.required ?? []) {
    const constant = own(value, name) === undefined ? constantValue(own(view.properties, name), resolve) : undefined;
    if (constant !== undefined) changes.push([name, constant]);
  }
  for (const name of Object.keys(value)) {
    const field = value[name];
    if (typeof field !== "object") continue;
    const filled = withConstants(field, fieldSchema(view, name), resolve);
    if (filled !== field) changes.push([name, filled]);
  }
  return changes.length ? { ...value, ...Object.fromEntries(changes) } : value;
}
