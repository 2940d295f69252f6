import type { Schema } from "../model/command.ts";
import { isObject, type JsonObject, setOwn } from "../model/json.ts";
import { objectOf, stringOf } from "./parse.ts";
import { BrokenReference, type References } from "./references.ts";

type Use = "input" | "reply";

/** A document's schemas in one dialect. Each shared one is kept once, and references to it stay references. */
export interface Schemas {
  /** `where` is the operation to blame for a broken reference. Of a reply only the shape is kept, since no more is shown. */
  read(raw: unknown, where: string, use?: Use): Schema;
  /** Reads every schema that those read so far refer to. */
  finish(onBroken: (where: string, message: string) => void): Promise<Map<string, Schema>>;
}

const TYPES = new Set(["string", "integer", "number", "boolean", "object", "array", "null"]);

const isString = (value: unknown) => typeof value === "string" && value !== "";
const isTrue = (value: unknown) => value === true;

/** The keywords that are copied as they are, each with the test that its value must pass. */
const COPIED = new Map<string, (value: unknown) => boolean>([
  ...["description", "format", "pattern"].map((key) => [key, isString] as const),
  ...["readOnly", "writeOnly", "deprecated"].map((key) => [key, isTrue] as const),
  ["enum", (value) => Array.isArray(value) && value.length > 0],
  ["default", (value) => value !== null],
  ["const", () => true],
]);

const BOUNDS = new Set(
  "minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems".split(" "),
);

/** Keywords under which an object may have fields that its `properties` do not list. */
const OPENERS = new Set(["unevaluatedProperties", "if", "dependentSchemas", "dependencies", "$dynamicRef"]);

export function createSchemas(references: References): Schemas {
  const wanted = { input: new Map<string, string>(), reply: new Map<string, string>() };

  function read(raw: unknown, where: string, use: Use = "input"): Schema {
    if (!isObject(raw)) return {};
    const schema: Schema & JsonObject = {};
    for (const key in raw) {
      if (key === "example" || (key === "description" && use === "reply")) continue;
      const value = raw[key];
      if (COPIED.get(key)?.(value)) schema[key] = value;
      else if (key === "$ref" && typeof value === "string") {
        schema.$ref = references.canonical(value);
        if (!wanted[use].has(schema.$ref)) wanted[use].set(schema.$ref, where);
      } else if (key === "type") readType(schema, value);
      else if (key === "required" && Array.isArray(value)) schema.required = value.map(String);
      else if (key === "items" && isObject(value) && !raw.prefixItems) schema.items = read(value, where, use);
      else if (key === "additionalProperties" && value) schema[key] = isObject(value) ? read(value, where, use) : true;
      else if ((key === "properties" || key === "patternProperties") && isObject(value)) {
        // A reference may not stand for the whole list. The fields that it hides must not be refused.
        if (typeof value.$ref === "string") schema.additionalProperties ??= true;
        else for (const name in value) setOwn((schema[key] ??= {}), name, read(value[name], where, use));
      } else if ((key === "allOf" || key === "anyOf" || key === "oneOf") && Array.isArray(value)) {
        schema[key] = value.map((part) => read(part, where, use));
      } else if (key === "xml") schema.xml = readXml(objectOf(value));
      else if (value && OPENERS.has(key)) schema.additionalProperties ??= true;
      else if (BOUNDS.has(key) && typeof asNumber(value) === "number") schema[key] = asNumber(value);
    }
    return modernise(schema, raw);
  }

  async function finish(onBroken: (where: string, message: string) => void): Promise<Map<string, Schema>> {
    const shared = new Map<string, Schema>();
    for (const use of ["input", "reply"] as const) {
      // The loop also visits the entries that reading adds.
      for (const [ref, where] of wanted[use]) {
        try {
          if (!shared.has(ref)) shared.set(ref, read(await references.target(ref), where, use));
        } catch (error) {
          if (!(error instanceof BrokenReference)) throw error;
          onBroken(where, error.message);
          shared.set(ref, { additionalProperties: true });
        }
      }
    }
    return shared;
  }

  return { read, finish };
}

function readType(schema: Schema, type: unknown): void {
  if (type === "file") Object.assign(schema, { type: "string", format: "binary" });
  else if (typeof type === "string" && TYPES.has(type.toLowerCase())) schema.type = type.toLowerCase();
  else if (Array.isArray(type) && type.every((one) => TYPES.has(`${one}`))) schema.type = type.map(String);
}

/** A number that was written as text, unless it is too long to keep its digits. */
function asNumber(value: unknown): unknown {
  const number = typeof value === "string" && value.trim() ? Number(value) : Number.NaN;
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER ? number : value;
}

const readXml = ({ name, prefix, namespace, attribute, wrapped }: JsonObject): Schema["xml"] => ({
  name: stringOf(name),
  prefix: stringOf(prefix),
  namespace: stringOf(namespace),
  attribute: attribute === true || undefined,
  wrapped: wrapped === true || undefined,
});

/** What Swagger 2.0 and OpenAPI 3.0 say in their own way. */
function modernise(schema: Schema, raw: JsonObject): Schema {
  // They ignore what stands beside a reference, so a wrong type there goes unnoticed.
  if (schema.$ref && typeof schema.type === "string") schema.type = undefined;
  if (schema.type === "number" || schema.type === "integer") {
    if (schema.enum) schema.enum = schema.enum.map(asNumber);
    if (schema.default) schema.default = asNumber(schema.default);
  }
  if (raw.exclusiveMinimum === true) [schema.exclusiveMinimum, schema.minimum] = [schema.minimum, undefined];
  if (raw.exclusiveMaximum === true) [schema.exclusiveMaximum, schema.maximum] = [schema.maximum, undefined];
  // It would be printed wherever the schema is.
  if (schema.format === "password") schema.default = undefined;
  if (raw.contentMediaType && !raw.contentEncoding && !raw.contentSchema) schema.format ??= "binary";
  // A discriminator with no alternatives listed stands for subtypes that add fields.
  if (raw.discriminator && !schema.oneOf && !schema.anyOf) schema.additionalProperties ??= true;
  if (raw.nullable !== true && raw["x-nullable"] !== true) return schema;
  if (schema.type) {
    schema.type = [schema.type, "null"].flat();
    return schema;
  }
  const { description, readOnly, ...rest } = schema;
  return { description, readOnly, anyOf: [rest, { type: "null" }] };
}
