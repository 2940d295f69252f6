import { isObject, type JsonObject, setOwn } from "../base/json.ts";
import { CURATION_FORMS } from "../model/curation.ts";
import type { Schema } from "../model/schema.ts";
import { objectOf, stringOf } from "./parse.ts";
import { BrokenReference, type References } from "./references.ts";
import { createSubtypeFinder } from "./subtypes.ts";

type Use = "input" | "reply";

/** Converts a document's schemas to one dialect. A shared schema is stored once, and references to it are kept. */
export interface Schemas {
  /**
   * Reads one schema. A broken reference in it is reported against the operation `where`. A reply's descriptions are
   * dropped, because only its shape is ever shown.
   */
  read(raw: unknown, where: string, use?: Use): Schema;
  /** Reads every schema that those read so far refer to. */
  finish(onBroken: (where: string, message: string) => void): Promise<Map<string, Schema>>;
  /** True if any schema that was read has a short flag. */
  hasShortFlags(): boolean;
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
  ["x-reins-short", CURATION_FORMS.short.accepts],
]);

const BOUNDS = new Set(
  "minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems".split(" "),
);

/** Keywords under which an object may have fields that its `properties` do not list. */
const ALLOW_OTHER_FIELDS = new Set(["unevaluatedProperties", "if", "dependentSchemas", "dependencies", "$dynamicRef"]);

/** The keywords that refuse values. Before OpenAPI 3.1 they mean nothing beside a `$ref`. */
const CONSTRAINTS = new Set([...BOUNDS, "enum", "const", "pattern", "required", "items"]);

const KNOWN_DIALECT = /^https?:\/\/(json-schema\.org|spec\.openapis\.org)\//;

interface Scope {
  where: string;
  use: Use;
  /** True under an unknown `$schema`, where a constraint may mean something else, or nothing. */
  isUnknownDialect?: boolean;
}

type ReadInner = (raw: unknown) => Schema;

export function createSchemas(references: References, document: JsonObject): Schemas {
  const pending = { input: new Map<string, string>(), reply: new Map<string, string>() };
  const ignoresSiblings = /^(2|3\.0)/.test(`${document.openapi ?? document.swagger}`);
  const findSubtypes = createSubtypeFinder(document);
  let hasShortFlags = false;

  /** `self` is the reference by which the schema was found, if it was. */
  function read(raw: unknown, outer: Scope, self?: string): Schema {
    if (!isObject(raw)) return {};
    const scope =
      typeof raw.$schema === "string" ? { ...outer, isUnknownDialect: !KNOWN_DIALECT.test(raw.$schema) } : outer;
    const { use, isUnknownDialect = false } = scope;
    const inner: ReadInner = (part) => read(part, scope);
    const schema = readKeywords(raw, inner, isUnknownDialect || (ignoresSiblings && typeof raw.$ref === "string"));
    if (typeof raw.$ref === "string") schema.$ref = enqueue(raw.$ref, scope);
    hasShortFlags ||= "x-reins-short" in schema;
    if (use === "reply" && schema.description) schema.description = undefined;
    const subtypes = use === "input" && findSubtypes(raw, self, ($ref) => inner({ $ref }));
    if (subtypes) schema.subtypes = subtypes;
    return modernise(schema, raw);
  }

  /** Queues a reference for `finish` to read, and returns its canonical form. */
  function enqueue(given: string, { where, use }: Scope): string {
    const ref = references.canonical(given);
    if (!pending[use].has(ref)) pending[use].set(ref, where);
    return ref;
  }

  async function readShared(ref: string, where: string, use: Use): Promise<Schema> {
    const raw = await references.target(ref);
    return read(isObject(raw) ? withCorrections(ref, raw) : raw, { where, use }, ref);
  }

  async function finish(onBroken: (where: string, message: string) => void): Promise<Map<string, Schema>> {
    const shared = new Map<string, Schema>();
    for (const use of ["input", "reply"] as const) {
      // The loop also visits the entries that reading adds.
      for (const [ref, where] of pending[use]) {
        if (shared.has(ref)) continue;
        const schema = await readShared(ref, where, use).catch((error): Schema => {
          if (!(error instanceof BrokenReference)) throw error;
          onBroken(where, error.message);
          return { additionalProperties: true };
        });
        shared.set(ref, schema);
      }
    }
    return shared;
  }

  return { read: (raw, where, use = "input") => read(raw, { where, use }), finish, hasShortFlags: () => hasShortFlags };
}

function readKeywords(raw: JsonObject, read: ReadInner, skipsConstraints: boolean): Schema {
  const schema: Schema & JsonObject = {};
  for (const key in raw) {
    const value = raw[key];
    if (skipsConstraints && CONSTRAINTS.has(key)) continue;
    if (COPIED.get(key)?.(value)) schema[key] = value;
    else if (BOUNDS.has(key) && typeof asNumber(value) === "number") schema[key] = asNumber(value);
    else if (ALLOW_OTHER_FIELDS.has(key) && value) schema.additionalProperties ??= true;
    else READERS.get(key)?.(schema, value, read);
  }
  return schema;
}

type Reader = (schema: Schema, value: unknown, read: ReadInner) => void;

const readFields =
  (key: "properties" | "patternProperties"): Reader =>
  (schema, value, read) => {
    if (!isObject(value)) return;
    // A `$ref` is not valid in place of the whole map. Its fields are unknown here, so any field is allowed.
    if (typeof value.$ref === "string") {
      schema.additionalProperties ??= true;
      return;
    }
    for (const name in value) {
      schema[key] ??= {};
      setOwn(schema[key], name, read(value[name]));
    }
  };

const readList =
  (key: "allOf" | "prefixItems"): Reader =>
  (schema, value, read) => {
    if (Array.isArray(value)) schema[key] = value.map((part) => read(part));
  };

const readUnion =
  (key: "anyOf" | "oneOf"): Reader =>
  (schema, value, read) => {
    if (Array.isArray(value)) schema[key] = value.map((part) => (saysOnlyNull(part) ? { type: "null" } : read(part)));
  };

/** OpenAPI 3.0 has no null type, so generators write that alternative as `{nullable: true}`, as in Qdrant's document. */
const saysOnlyNull = (raw: unknown) =>
  isObject(raw) && raw.nullable === true && Object.keys(raw).every((key) => /^(nullable|description|title)$/.test(key));

/** The keywords that hold schemas, or need more than a copy. */
const READERS = new Map(
  Object.entries<Reader>({
    type: readType,
    properties: readFields("properties"),
    patternProperties: readFields("patternProperties"),
    allOf: readList("allOf"),
    prefixItems: readList("prefixItems"),
    anyOf: readUnion("anyOf"),
    oneOf: readUnion("oneOf"),
    required(schema, value) {
      if (Array.isArray(value)) schema.required = value.map(String);
    },
    items(schema, value, read) {
      if (isObject(value)) schema.items = read(value);
    },
    additionalProperties(schema, value, read) {
      if (value) schema.additionalProperties = isObject(value) ? read(value) : true;
    },
    xml(schema, value) {
      schema.xml = readXml(objectOf(value));
    },
  }),
);

function readType(schema: Schema, type: unknown): void {
  if (type === "file") Object.assign(schema, { type: "string", format: "binary" });
  else if (typeof type === "string" && TYPES.has(type.toLowerCase())) schema.type = type.toLowerCase();
  else if (Array.isArray(type) && type.every((one) => TYPES.has(`${one}`))) schema.type = type.map(String);
}

/** Converts a number that was written as text, unless it is too large to keep its digits. */
function asNumber(value: unknown): unknown {
  const number = typeof value === "string" && value.trim() ? Number(value) : Number.NaN;
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER ? number : value;
}

const readXml = ({ name, prefix, namespace, attribute, wrapped, nodeType }: JsonObject): Schema["xml"] => ({
  name: stringOf(name),
  prefix: stringOf(prefix),
  namespace: stringOf(namespace),
  attribute: attribute === true || undefined,
  wrapped: wrapped === true || undefined,
  nodeType: stringOf(nodeType),
});

/** Rewrites the keywords of older dialects, such as `nullable`, in their JSON Schema 2020-12 form. */
function modernise(schema: Schema, raw: JsonObject): Schema {
  // Older dialects ignore the keywords beside a reference, so a `type` there is often wrong.
  if (schema.$ref && typeof schema.type === "string") schema.type = undefined;
  moderniseNumbers(schema, raw);
  moderniseFormat(schema, raw);
  // Subtypes add fields, and some may be in files that are never read.
  if (raw.discriminator && !schema.oneOf && !schema.anyOf) schema.additionalProperties ??= true;
  if (raw.nullable !== true && raw["x-nullable"] !== true) return schema;
  if (schema.type) {
    schema.type = [schema.type, "null"].flat();
    return schema;
  }
  const { description, readOnly, "x-reins-short": short, ...rest } = schema;
  return { description, readOnly, "x-reins-short": short, anyOf: [rest, { type: "null" }] };
}

function moderniseNumbers(schema: Schema, raw: JsonObject): void {
  if (schema.type === "number" || schema.type === "integer") {
    if (schema.enum) schema.enum = schema.enum.map(asNumber);
    if (schema.default) schema.default = asNumber(schema.default);
  }
  if (raw.exclusiveMinimum === true) {
    schema.exclusiveMinimum = schema.minimum;
    schema.minimum = undefined;
  }
  if (raw.exclusiveMaximum === true) {
    schema.exclusiveMaximum = schema.maximum;
    schema.maximum = undefined;
  }
}

function moderniseFormat(schema: Schema, raw: JsonObject): void {
  // A password's default would be printed wherever the schema is shown.
  if (schema.format === "password") schema.default = undefined;
  const isUnencoded = raw.contentMediaType && !raw.contentEncoding && !raw.contentSchema;
  if (isUnencoded || raw.contentEncoding === "binary") schema.format ??= "binary";
  if (schema.format === "int-or-string" || raw["x-kubernetes-int-or-string"] === true)
    schema.type = ["integer", "string"];
}

interface Correction {
  /** Matches the end of a reference to the schema. */
  name: RegExp;
  keywords: JsonObject;
}

/** Published schemas that refuse values which their servers accept and their own tools write. */
const CORRECTIONS: Correction[] = [
  // Kubernetes: manifests say `cpu: 1`, and its Swagger document says that a quantity is a string.
  { name: /\/io\.k8s\.apimachinery\.pkg\.api\.resource\.Quantity$/, keywords: { type: ["string", "number"] } },
  // Kubernetes: kubectl writes `creationTimestamp: null` into the manifests that it makes.
  { name: /\/io\.k8s\.apimachinery\.pkg\.apis\.meta\.v1\.(Micro)?Time$/, keywords: { nullable: true } },
];

/** The schema that `ref` names, with any correction applied. */
function withCorrections(ref: string, raw: JsonObject): JsonObject {
  const correction = CORRECTIONS.find(({ name }) => name.test(ref));
  return correction ? { ...raw, ...correction.keywords } : raw;
}
