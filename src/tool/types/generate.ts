/** Writes the declarations that type `ctx.call`. They come from the compiled document, so an overlay counts. */
import { compile, type JSONSchema, type Options } from "json-schema-to-typescript";
import { splitWords, toPlainText } from "../../base/text.ts";
import type { CommandInfo } from "../../model/command.ts";
import { type Operation, operationKey } from "../../model/operation.ts";
import type { Resolve, Schema } from "../../model/schema.ts";
import type { Compiled } from "../../openapi/compile.ts";
import { flatten, fold } from "../../schema/fold.ts";
import { exactFlag, fallbackValue, inputsOf } from "../../schema/inputs.ts";

export const TYPES_BANNER = "// Written by `reins types`. Do not edit it.";

const GENERATOR_OPTIONS: Partial<Options> = {
  bannerComment: "",
  additionalProperties: false,
  format: false,
  $refOptions: { resolve: { external: false } },
};

/** An input has no `readOnly` fields, and a reply has no `writeOnly` ones. */
type Use = "input" | "reply";

/** The declarations of one file. A shared schema is declared once for each use, and is referred to by its name. */
interface Declarations {
  resolve: Resolve;
  /** The shared schemas that have been named, by their use and reference. */
  shared: Map<string, { name: string; ref: string; use: Use }>;
  /** How often each name has been asked for. */
  names: Map<string, number>;
}

/** Names that the file uses for something else. */
const TAKEN_NAMES = ["Operations", "Record"];

export const listTypedOperations = ({ commands, hidden }: Compiled): Operation[] => [
  ...commands.flatMap(({ operation, detail }) => (detail ? [operation, detail] : [operation])),
  ...hidden,
];

export async function generateTypes(compiled: Compiled): Promise<string> {
  const file: Declarations = {
    resolve: (ref) => compiled.schemas.get(ref),
    shared: new Map(),
    names: new Map(TAKEN_NAMES.map((name) => [name, 1])),
  };
  const operations = listTypedOperations(compiled).sort((a, b) => (operationKey(a) < operationKey(b) ? -1 : 1));
  const uses = new Map<string | undefined, number>();
  for (const { id } of operations) uses.set(id, (uses.get(id) ?? 0) + 1);

  const entries: string[] = [];
  const declarations: string[] = [];
  for (const operation of operations) {
    const key = operationKey(operation);
    const name = takeName(file, `${operation.id ?? key} call`);
    declarations.push(await compile(describeCall(file, operation), name, GENERATOR_OPTIONS));
    // An id that a document repeats names no operation.
    const id = uses.get(operation.id) === 1 ? operation.id : undefined;
    for (const target of new Set([id ?? key, key])) entries.push(`    ${JSON.stringify(target)}: ${name};`);
  }
  // The loop also visits the entries that converting adds.
  for (const { name, ref, use } of file.shared.values()) {
    declarations.push(await compile(convertShared(file, ref, use), name, GENERATOR_OPTIONS));
  }
  const augmentation = ['declare module "reins" {', "  interface Operations {", ...entries, "  }", "}"].join("\n");
  return `${[`${TYPES_BANNER}\nimport "reins";`, augmentation, ...declarations.map((text) => text.trim())].join("\n\n")}\n`;
}

/** Returns an unused name, in a form that the generator leaves as it is. */
function takeName({ names }: Declarations, label: string): string {
  const words = splitWords(label.replace(/[^a-z\d]/gi, " ")).join(" ");
  const capitalised = words.replace(/(?<![a-z])[a-z]/g, (letter) => letter.toUpperCase()).replaceAll(" ", "");
  const name = /^[A-Z]/.test(capitalised) ? capitalised : `Type${capitalised}`;
  const count = (names.get(name) ?? 0) + 1;
  names.set(name, count);
  return count === 1 ? name : `${name}_${count}`;
}

/** The schema of `{ params, body, reply }` for one operation. */
function describeCall(file: Declarations, operation: Operation): JSONSchema {
  const { summary, parameters, body, returns } = operation;
  const command: CommandInfo = { name: "", summary, parameters, resolve: file.resolve };
  const inputs = inputsOf(command);
  const fields = inputs.map((input) => ({
    // Of two parameters with one name, the later is given as `query.NAME` or the like.
    name: inputs.find(({ name }) => name === input.name) === input ? input.name : exactFlag(input),
    schema: { ...convert(file, input.schema, "input"), description: toComment(input.parameter?.description) },
    isRequired: input.required && !input.parameter?.context && fallbackValue(input, file.resolve) === undefined,
  }));
  const required = fields.filter(({ isRequired }) => isRequired).map(({ name }) => name);
  const params: JSONSchema = fields.length
    ? { type: "object", properties: Object.fromEntries(fields.map(({ name, schema }) => [name, schema])), required }
    : { tsType: "Record<string, never>" };
  return {
    type: "object",
    description: toComment(summary),
    properties: {
      params,
      body: body ? convert(file, body.content[0].schema, "input") : { tsType: "never" },
      reply: convert(file, returns ?? {}, "reply"),
    },
    required: [...(required.length ? ["params"] : []), ...(body?.required ? ["body"] : []), "reply"],
  };
}

const toComment = (text?: string) => toPlainText(text, 200).replaceAll("*/", "* /") || undefined;

/** A shared schema is folded, because a parent and its children may refer to each other, which types cannot. */
function convertShared(file: Declarations, $ref: string, use: Use): JSONSchema {
  const { types, unions, ...keywords } = fold({ $ref }, file.resolve);
  return convert(file, { ...keywords, type: types, allOf: unions.map((anyOf) => ({ anyOf })) }, use);
}

function nameShared(file: Declarations, ref: string, use: Use): string {
  const key = `${use} ${ref}`;
  const label = ref.slice(ref.lastIndexOf("/") + 1);
  const name = file.shared.get(key)?.name ?? takeName(file, use === "input" ? `${label} input` : label);
  file.shared.set(key, { name, ref, use });
  return name;
}

/** Keeps of a schema only what decides its type, and puts a name in the place of each reference. */
function convert(file: Declarations, schema: Schema, use: Use): JSONSchema {
  const inner = (part: Schema) => convert(file, part, use);
  const parts: JSONSchema[] = [
    schema.$ref === undefined ? {} : { tsType: nameShared(file, schema.$ref, use) },
    convertOwnKeywords(file, schema, use),
    ...(schema.allOf ?? []).map(inner),
    ...[schema.anyOf, schema.oneOf].map((union) => (union?.length ? { anyOf: union.map(inner) } : {})),
  ].filter((part) => Object.keys(part).length > 0);
  return parts.length > 1 ? { allOf: parts } : (parts[0] ?? {});
}

const isScalar = (value: unknown): value is string | number | boolean | null =>
  value === null || typeof value !== "object";

function convertOwnKeywords(file: Declarations, schema: Schema, use: Use): JSONSchema {
  const types = [schema.type ?? impliedTypes(schema)].flat();
  const choices = schema.const === undefined ? schema.enum : [schema.const];
  if (choices?.every(isScalar)) return { enum: types.includes("null") ? [...new Set([...choices, null])] : choices };
  // Whether such a value is bytes, text or a file depends on the media type.
  if (schema.format === "binary") return {};
  const alternatives = types.map((type): JSONSchema => {
    if (type === "object") return convertObject(file, schema, use);
    if (type !== "array") return { type: type as JSONSchema["type"] };
    return { type, items: convert(file, (!schema.prefixItems && schema.items) || {}, use) };
  });
  const known = alternatives.filter((one) => Object.keys(one).length > 0);
  if (known.length < alternatives.length) return {};
  return known.length > 1 ? { anyOf: known } : (known[0] ?? {});
}

function impliedTypes({ properties, items }: Schema): string[] {
  if (properties) return ["object"];
  return items ? ["array"] : [];
}

/** An object that lists its fields is closed, as it is for the validator. */
function convertObject(file: Declarations, schema: Schema, use: Use): JSONSchema {
  const { properties = {}, required, additionalProperties: others, patternProperties } = schema;
  const leftOut = use === "input" ? "readOnly" : "writeOnly";
  const fields = Object.entries(properties)
    .filter(([, field]) => !flatten(field, file.resolve)[leftOut])
    .map(([name, field]) => [name, { ...convert(file, field, use), description: toComment(field.description) }]);
  if (Object.keys(properties).length) {
    const additionalProperties = !!(others || patternProperties);
    return { type: "object", properties: Object.fromEntries(fields), required, additionalProperties };
  }
  // Its fields are those of the schemas that it combines.
  if (!others && (schema.$ref || schema.allOf?.length || schema.anyOf || schema.oneOf)) return {};
  return { type: "object", additionalProperties: typeof others === "object" ? convert(file, others, use) : true };
}
