import { isUtf8 } from "node:buffer";
import { decodeText, encodingOf } from "../base/encoding.ts";
import { ConfigError, type ErrorOptions, messageOf, type ReinsError } from "../base/errors.ts";
import { isObject, type JsonObject, MAX_DEPTH } from "../base/json.ts";
import { clip, shellLine } from "../base/text.ts";
import { isAbsoluteUrl } from "../base/url.ts";
import type { Problem } from "../model/operation.ts";
import { countKeys, findRepeatedKeys, type RepeatedKey, scanJson } from "./json-scan.ts";
import { GRAPHQL_ADVICE, type OtherFormat, recogniseText, recogniseValue } from "./other-formats.ts";

export const MAX_DOCUMENT_BYTES = 256 * 2 ** 20;

/** A file may repeat any number of keys, and the first few are enough to show what is wrong. */
const MAX_REPEATS_SHOWN = 100;

/** An error about a document. `why` continues a sentence that starts with the document's name. */
export const unusable = (name: string, why: string, details?: Omit<ErrorOptions, "message">): ReinsError =>
  new ConfigError({ subtype: "invalid_document", message: `${name} ${why}.`, ...details });

const overLimit = (name: string, why: string, cause?: unknown) =>
  unusable(name, why, { subtype: "limit_exceeded", cause });

export const tooLarge = (name: string): ReinsError =>
  overLimit(name, "is over 256 MB, which is the limit for a document");

interface Parsed {
  value: unknown;
  repeatedKeys: RepeatedKey[];
}

/** Parses a JSON or YAML file, within the limits. Each problem describes content that was lost in parsing. */
export async function parseDocument(bytes: Uint8Array, name: string): Promise<{ value: unknown; problems: Problem[] }> {
  const text = decodeText(bytes);
  const { value, repeatedKeys } = await (/^\s*[{[]/.test(text) ? readJson(text, name) : readYaml(text, name));
  const problems = repeatedKeys.slice(0, MAX_REPEATS_SHOWN).map(
    ({ key, line }): Problem => ({
      level: "warning",
      where: `line ${line}`,
      message: `The key ${JSON.stringify(clip(key, 100))} is repeated, and only its last value is read.`,
      fix: "Merge the values under one key.",
    }),
  );
  if (encodingOf(bytes) === "utf-8" && !isUtf8(bytes)) {
    problems.push({
      level: "warning",
      where: `line ${text.slice(0, text.indexOf("\uFFFD")).split("\n").length}`,
      message: "The text is not UTF-8, so some of its characters are lost.",
      fix: "Save the file as UTF-8.",
    });
  }
  const file = fileName(name);
  return { value, problems: problems.map((one) => ({ ...one, where: `${file}, ${one.where}`, prominent: true })) };
}

/** Returns a file's name without its folder or URL query, because problems are stored in catalogs that get shipped. */
export const fileName = (name: string): string => /([^/\\]*)[/\\]*$/.exec(name.replace(/\?.*/s, ""))?.[1] ?? name;

async function readJson(text: string, name: string): Promise<Parsed> {
  const { tooDeep, keyCount } = scanJson(text);
  if (tooDeep) throw overLimit(name, `is nested more than ${MAX_DEPTH} deep, which is the limit`);
  try {
    const value: unknown = JSON.parse(text);
    // Counting keys is much cheaper than collecting them, and few documents repeat one.
    return { value, repeatedKeys: countKeys(value) === keyCount ? [] : findRepeatedKeys(text) };
  } catch (error) {
    const reason = clip(messageOf(error).split("\n", 1)[0] ?? "", 200);
    const invalid = unusable(name, `is not valid JSON: ${reason}`, { cause: error });
    if (/\.json$/i.test(name)) throw invalid;
    // It may still be YAML in flow style.
    return readYaml(text, name, invalid);
  }
}

async function readYaml(text: string, name: string, invalidJson?: ReinsError): Promise<Parsed> {
  const { parseYaml, YamlLimitError } = await import("./yaml.ts");
  try {
    const { documents, repeatedKeys } = parseYaml(text, "document");
    if (documents.length > 1) throw new Error("it holds several documents");
    return { value: documents[0], repeatedKeys };
  } catch (error) {
    if (error instanceof YamlLimitError) throw overLimit(name, `cannot be read: ${error.message}`, error);
    throw invalidJson ?? unusable(name, `is not valid JSON or YAML: ${clip(messageOf(error), 200)}`, { cause: error });
  }
}

/** Parses a file that should be an API document. For another known format, the error says what to do with it. */
export async function parseApiDocument(
  bytes: Uint8Array,
  name: string,
): Promise<{ value: JsonObject; problems: Problem[] }> {
  let parsed: Awaited<ReturnType<typeof parseDocument>> | undefined;
  try {
    parsed = await parseDocument(bytes, name);
    return { ...parsed, value: asApiDocument(parsed.value, name) };
  } catch (cause) {
    const text = decodeText(bytes);
    // A broken document may have curl commands in its descriptions.
    if (/^(openapi|swagger) *:|"(openapi|swagger)" *:/m.test(text) && !recogniseValue(parsed?.value)) throw cause;
    const format = recogniseValue(parsed?.value) ?? recogniseText(text);
    throw format ? explainFormat(format, name, cause) : cause;
  }
}

const FORMAT_NAMES: Record<OtherFormat, string> = {
  har: "a HAR capture",
  postman: "a Postman collection",
  postman1: "a Postman collection",
  environment: "a Postman environment",
  curl: "a file of curl commands",
  graphql: "a GraphQL schema",
};

function explainFormat(format: OtherFormat, name: string, cause: unknown): ReinsError {
  if (format === "graphql")
    return unusable(name, "is a GraphQL schema, and GraphQL is not supported", { hint: GRAPHQL_ADVICE, cause });
  const file = isAbsoluteUrl(name) ? "FILE" : name;
  const files = format === "environment" ? ["COLLECTION", "--environment", file] : [file];
  const hint = `${shellLine(["reins", "import", ...files, "--out", "openapi.yaml"])} # Then add openapi.yaml.`;
  return unusable(name, `is not an API document: it is ${FORMAT_NAMES[format]}`, { hint, cause });
}

/** Returns the value as an API document, or throws an error that says what it is instead. */
export function asApiDocument(value: unknown, name: string): JsonObject {
  const version = isObject(value) ? stringOf(value.openapi ?? value.swagger ?? value.swaggerVersion) : undefined;
  if (isObject(value) && /^[23](\.|$)/.test(version ?? "")) return value;
  const hint = "Give an OpenAPI 3 or Swagger 2.0 document, in JSON or YAML.";
  if (version) throw unusable(name, `has version ${clip(version, 20)}, which Reins does not read`, { hint });
  throw unusable(name, `is not an API document: it ${describeNonDocument(value)}`, { hint });
}

function describeNonDocument(value: unknown): string {
  if (value === undefined) return "is empty";
  if (typeof value === "string" && /^\s*</.test(value)) return "is HTML or XML";
  return 'has no "openapi" or "swagger" field';
}

/** A document's fields may hold anything. These return the value if it has the right type, and else an empty one. */
export const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const arrayOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const stringOf = (value: unknown): string | undefined =>
  typeof value === "string" || typeof value === "number" ? `${value}`.trim() || undefined : undefined;

/** PyYAML and Go's parser read `yes`, `no`, `on` and `off` as booleans, and generators sometimes quote `true`. */
export function booleanOf(value: unknown): boolean | undefined {
  if (typeof value !== "string") return typeof value === "boolean" ? value : undefined;
  if (/^(true|yes|on)$/i.test(value)) return true;
  return /^(false|no|off)$/i.test(value) ? false : undefined;
}
