import { decodeText } from "../host/text.ts";
import { ConfigError, messageOf, type ReinsError } from "../model/errors.ts";
import { endOfString, isObject, type JsonObject, MAX_DEPTH } from "../model/json.ts";
import { clip } from "../model/words.ts";

export const MAX_DOCUMENT_BYTES = 256 * 2 ** 20;

export const unusable = (name: string, why: string, hint?: string, subtype = "invalid_document"): ReinsError =>
  new ConfigError({ subtype, message: `${name} ${why}.`, hint });

export const tooLarge = (name: string, how = "is"): ReinsError =>
  unusable(name, `${how} over 256 MB, which is the limit for a document`, undefined, "limit_exceeded");

const tooDeep = (name: string) =>
  unusable(name, `is nested more than ${MAX_DEPTH} deep, which is the limit`, undefined, "limit_exceeded");

/** The value of a JSON or YAML file, within the limits. */
export async function parseDocument(bytes: Uint8Array, name: string): Promise<unknown> {
  const text = decodeText(bytes);
  let jsonFault: unknown;
  if (/^\s*[{[]/.test(text)) {
    if (isTooDeep(text)) throw tooDeep(name);
    try {
      return JSON.parse(text);
    } catch (error) {
      jsonFault = error; // It may still be YAML in flow style.
    }
  }
  const { parseYaml } = await import("./yaml.ts");
  let value: unknown;
  try {
    if (jsonFault && /\.json$/i.test(name)) throw jsonFault;
    value = parseYaml(text);
  } catch (error) {
    if (/maxDepth/.test(messageOf(error))) throw tooDeep(name);
    const reason = clip(messageOf(jsonFault ?? error).split("\n", 1)[0] ?? "", 200);
    throw unusable(name, `is not valid ${jsonFault ? "JSON" : "JSON or YAML"}: ${reason}`);
  }
  if (expandedSize(value, name, new Map(), 0).bytes > MAX_DOCUMENT_BYTES)
    throw tooLarge(name, "has aliases that expand to");
  return value;
}

/** Found from the text, since parsing deep nesting takes fifty times its size in memory. */
function isTooDeep(json: string): boolean {
  // A pattern does this twice as fast as a loop. It stops at a bracket, or at a string once its stack grows.
  const toBracket = /[^"[\]{}]*(?:"[^"\\]*(?:\\.[^"\\]*){0,99}"[^"[\]{}]*){0,999}["[\]{}]/y;
  for (let depth = 0; toBracket.test(json); ) {
    const found = json[toBracket.lastIndex - 1];
    if (found === '"') toBracket.lastIndex = endOfString(json, toBracket.lastIndex - 1) + 1;
    else if (found === "]" || found === "}") depth--;
    else if (++depth > MAX_DEPTH) return true;
  }
  return false;
}

interface Size {
  bytes: number;
  depth: number;
}

/** What a value would take with its aliases written out, found without writing them out. */
function expandedSize(node: unknown, name: string, sizes: Map<object, Size>, level: number): Size {
  if (typeof node !== "object" || node === null) return { bytes: String(node).length + 1, depth: 0 };
  let size = sizes.get(node);
  if (level + (size?.depth ?? 1) > MAX_DEPTH) throw tooDeep(name); // Also where an alias holds itself.
  if (size) return size;
  size = { bytes: 2, depth: 1 };
  for (const [key, child] of Object.entries(node)) {
    const inner = expandedSize(child, name, sizes, level + 1);
    size.bytes += inner.bytes + (Array.isArray(node) ? 0 : key.length);
    size.depth = Math.max(size.depth, inner.depth + 1);
  }
  sizes.set(node, size);
  return size;
}

/** The value as an API document, or an error that says what it is instead. */
export function asApiDocument(value: unknown, name: string): JsonObject {
  const version = isObject(value) ? `${value.openapi ?? value.swagger ?? value.swaggerVersion ?? ""}` : "";
  if (isObject(value) && /^[23](\.|$)/.test(version)) return value;
  const hint = "Give an OpenAPI 3 or Swagger 2.0 document, in JSON or YAML.";
  if (version) throw unusable(name, `has version ${clip(version, 20)}, which Reins does not read`, hint);
  const looks = value === undefined ? "is empty" : typeof value === "string" && /^\s*</.test(value) && "is HTML or XML";
  throw unusable(name, `is not an API document: it ${looks || 'has no "openapi" or "swagger" field'}`, hint);
}

/** Readers for a document's fields, which may hold anything. */
export const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const arrayOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const stringOf = (value: unknown): string | undefined =>
  typeof value === "string" || typeof value === "number" ? `${value}`.trim() || undefined : undefined;
