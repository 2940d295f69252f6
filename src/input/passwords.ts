/** Finds the passwords among a call's inputs, so that errors, traces and previews can hide them. */
import { isObject, textOf } from "../base/json.ts";
import type { Secrets } from "../base/secrets.ts";
import { isUpload } from "../model/http.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { fieldSchema, flatten, itemSchema } from "../schema/fold.ts";

/** Most documents leave out `format: password`. A `token` or a `secret` is as often a cursor or a thing's name. */
const PASSWORD_NAME = /(pass(word|wd|phrase)(.?confirm(ation)?)?|client.?secret|private.?key)$/i;

/** A field such as `requirePassword` may take one of a few fixed words. */
export const holdsPassword = (name: string, schema: Pick<Schema, "format" | "enum">, isText = true): boolean =>
  schema.format === "password" || (isText && !schema.enum && PASSWORD_NAME.test(name));

/** A parameter or a field. A body has no name, and a field that the document lacks has no schema. */
interface Place {
  name?: string;
  schema?: Schema;
}

type Collector = Pick<Secrets, "addInput">;

/** Makes each password in a value known to the redaction step. */
export function hidePasswords(
  value: unknown,
  { name = "", schema }: Place,
  resolve: Resolve,
  secrets: Collector,
): void {
  if (isUpload(value) || value === null) return;
  const view = flatten(schema, resolve);
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries())
      hidePasswords(item, { name, schema: itemSchema(view, index) }, resolve, secrets);
  } else if (isObject(value)) {
    for (const key in value) hidePasswords(value[key], { name: key, schema: fieldSchema(view, key) }, resolve, secrets);
  } else {
    const isText = typeof value === "string";
    // Text that was given for an object may hold that object's password, and an error will quote it.
    const hasPassword = isText && Object.entries(view.properties ?? {}).some(([key, one]) => holdsPassword(key, one));
    if (hasPassword || holdsPassword(name, view, isText)) secrets.addInput(textOf(value));
  }
}

/** Deletes each default that holds a password, because help, skills and docs would print it. */
export function dropPasswordDefaults(schema: Schema & { $defs?: Record<string, Schema> }, name = ""): void {
  const { properties, $defs, items, additionalProperties, prefixItems, allOf, anyOf, oneOf } = schema;
  for (const [key, field] of [properties, $defs].flatMap((map) => Object.entries(map ?? {})))
    dropPasswordDefaults(field, key);
  for (const part of [items, additionalProperties, prefixItems, allOf, anyOf, oneOf].flat())
    if (typeof part === "object") dropPasswordDefaults(part, name);
  if (schema.default === undefined) return;
  // `flatten` caches its view of each schema. These views have the default and no references, so they are of a copy.
  const place = { name, schema: structuredClone(schema) };
  hidePasswords(schema.default, place, () => undefined, { addInput: () => delete schema.default });
}
