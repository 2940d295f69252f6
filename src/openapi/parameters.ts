import type { JsonObject } from "../base/json.ts";
import { escapePattern, kebab } from "../base/text.ts";
import { PLACEHOLDER, placeholderName, spansSegments, textBefore } from "../base/url.ts";
import { mediaKind } from "../model/http.ts";
import type { Parameter, Place, Serialisation } from "../model/inputs.ts";
import type { Api } from "../model/operation.ts";
import type { Resolve } from "../model/schema.ts";
import { flatten } from "../schema/fold.ts";
import { readEncodings, readSerialisation } from "./media.ts";
import { arrayOf, booleanOf, objectOf, stringOf } from "./parse.ts";
import type { Schemas } from "./schemas.ts";
import { isAtLeast } from "./version.ts";

export interface ParameterReading {
  /** The operation's key. */
  where: string;
  path: string;
  /** The document's `openapi` field. */
  version: unknown;
  api: Api;
  context: string[];
  schemas: Schemas;
  warn(message: string, fix: string): void;
}

/** The part of the request that each value of `in` stands for. */
const PLACES = new Map<string, Place>([
  ["path", "path"],
  ["query", "query"],
  ["querystring", "query"],
  ["header", "header"],
  ["cookie", "cookie"],
]);

/** OpenAPI says to ignore the first three as parameters, and the others belong to the connection. */
const IGNORED_HEADERS = new Set(["accept", "content-type", "authorization", "content-length", "host"]);

/** Parameters by their place and name, such as `query limit`. */
type Declared = Map<string, Parameter>;

/** Reads an operation's parameters. Those of the path come first, in its order. */
export function readParameters(raws: JsonObject[], reading: ParameterReading): Parameter[] {
  const declared = readDeclared(raws, reading);
  const inPath = matchPlaceholders(declared, reading);
  for (const { name, in: place } of declared.values()) {
    if (place === "path" && !inPath.has(name))
      reading.warn(`The path has no {${name}}, so it is left out.`, "Remove it.");
  }
  const others = [...declared.values()].filter((parameter) => parameter.in !== "path");
  return [...inPath.values(), ...others].map((parameter) => withSource(parameter, reading));
}

/** A later parameter replaces an earlier one of the same place and name. */
function readDeclared(raws: JsonObject[], reading: ParameterReading): Declared {
  const declared: Declared = new Map();
  for (const raw of raws) {
    const location = stringOf(raw.in)?.toLowerCase() ?? "";
    if (location === "body" || location === "formdata") continue;
    const name = stringOf(raw.name) ?? (location === "querystring" ? location : undefined);
    const place = PLACES.get(location);
    if (!name || !place) {
      reading.warn(`The parameter ${name ?? "without a name"} is left out.`, 'Give it a "name" and a valid "in".');
    } else if (place !== "header" || !IGNORED_HEADERS.has(name.toLowerCase())) {
      const parameter = readShared(raw, name, place, reading);
      declared.set(declarationKey(parameter), parameter);
    }
  }
  return declared;
}

function declarationKey({ name, in: place, wholeQuery }: Parameter): string {
  if (wholeQuery) return "querystring";
  return `${place} ${place === "header" ? name.toLowerCase() : name}`;
}

const alreadyRead = new WeakMap<JsonObject, Parameter>();

/** Thousands of operations may refer to one parameter. It is read once, and each gets its own copy. */
function readShared(raw: JsonObject, name: string, place: Place, reading: ParameterReading): Parameter {
  const parameter = alreadyRead.get(raw) ?? readParameter(raw, name, place, reading);
  alreadyRead.set(raw, parameter);
  return { ...parameter };
}

function readParameter(raw: JsonObject, name: string, place: Place, reading: ParameterReading): Parameter {
  const [contentType, media = {}] = Object.entries(objectOf(raw.content))[0] ?? [];
  const given = raw.schema ?? objectOf(media).schema;
  // A short flag is kept on the schema, where a field has it too.
  const short = raw["x-reins-short"];
  const schema = reading.schemas.read(short ? { ...objectOf(given), "x-reins-short": short } : given, reading.where);
  const parameter: Parameter = {
    name,
    in: place,
    required: booleanOf(raw.required) || undefined,
    description: stringOf(raw.description),
    schema,
    ...readSerialisation(raw),
    contentType,
  };
  if (stringOf(raw.in)?.toLowerCase() === "querystring") {
    const { encoding } = readEncodings(objectOf(media));
    // A query string is form-encoded by default, so only another media type is recorded.
    const otherType = mediaKind(contentType) === "form" ? undefined : contentType;
    return { ...parameter, wholeQuery: true, contentType: otherType, encoding };
  }
  if (place === "query" && !contentType) Object.assign(parameter, impliedStyle(raw, name));
  const skipsEncoding = raw["x-ms-skip-url-encoding"] === true || undefined;
  if (place !== "path") return { ...parameter, allowReserved: parameter.allowReserved ?? skipsEncoding };
  // OpenAPI 3.2 is the first to define `allowReserved` in a path. Before it, documents use it to keep slashes.
  return {
    ...parameter,
    name: placeholderName(name),
    spansSegments: parameter.allowReserved ?? skipsEncoding,
    allowReserved: isAtLeast(reading.version, "3.2") ? parameter.allowReserved : undefined,
  };
}

/** How a query parameter is written where its name or its example says more than its `style`. */
function impliedStyle(raw: JsonObject, name: string): Serialisation {
  // A name such as `ids[]` repeats even where the document describes only one of its values.
  const { type, $ref } = objectOf(raw.schema);
  if (name.endsWith("[]") && !$ref && ![type].flat().includes("array")) return { explode: true };
  return !raw.style && showsBrackets(raw, name) ? { style: "deepObject" } : {};
}

/** Whether a parameter's own example or description writes it as `q[name]=`. The default style would drop its name. */
function showsBrackets({ description, example, schema }: JsonObject, name: string): boolean {
  const { type, example: inSchema } = objectOf(schema);
  if (type !== undefined && type !== "object") return false;
  const texts = [description, example, inSchema].map(stringOf);
  return texts.some(
    (text) => text?.includes(`${name}[`) && new RegExp(`\\b${escapePattern(name)}(\\[[\\w.-]+\\])+=`).test(text),
  );
}

/** Returns a parameter for each placeholder of the path. One in the path's query is added to `declared` instead. */
function matchPlaceholders(declared: Declared, { path, warn }: ParameterReading): Map<string, Parameter> {
  const inPath = new Map<string, Parameter>();
  for (const { 1: inner = "", index } of textBefore(path, "#").matchAll(PLACEHOLDER)) {
    const name = placeholderName(inner);
    if (/^[?&]/.test(name) || inPath.has(name)) continue;
    const parameter = declared.get(`path ${name}`);
    if (!parameter && path.lastIndexOf("?", index) >= 0) {
      declared.set(`query ${name}`, declared.get(`query ${name}`) ?? { name, in: "query", schema: {} });
      continue;
    }
    if (!parameter) warn(`{${name}} is in the path but is not declared. It is taken as text.`, "Declare it.");
    const spanning = spansSegments(inner) && { spansSegments: true };
    inPath.set(name, { name, in: "path", schema: { type: "string" }, ...parameter, required: true, ...spanning });
  }
  return inPath;
}

/** Marks a parameter whose value comes from the context, a positional argument or a credential. */
function withSource(parameter: Parameter, { context, api }: ParameterReading): Parameter {
  if (context.some((name) => kebab(name) === kebab(parameter.name))) return { ...parameter, context: true };
  if (parameter.in === "path") return { ...parameter, positional: true };
  return isCredential(parameter, api) ? asCredential(parameter) : parameter;
}

export function asCredential(parameter: Parameter): Parameter {
  return { ...parameter, required: undefined, credential: true, schema: { ...parameter.schema, format: "password" } };
}

export const isApiKeyName = (name: string): boolean => /^(x-)?api[-_]?key$/i.test(name);

/** A credential that is declared as a parameter comes from the environment, so the command line need not hold it. */
function isCredential({ name, in: place, required }: Parameter, { schemes }: Api): boolean {
  if (isApiKeyName(name)) return true;
  for (const scheme of Object.values(schemes)) {
    if (scheme.in === place && scheme.name?.toLowerCase() === name.toLowerCase()) return !!required;
    if (scheme.type === "oauth2" && required && /^(access_)?token$/.test(name)) return true;
  }
  return false;
}

/**
 * Without its version header, an API such as Intercom's answers in the account's version, which may not be the one that
 * the document describes. So a version header that has a default is required, and a required default is sent.
 */
export function requireVersionHeaders(parameters: Parameter[], resolve: Resolve): void {
  for (const parameter of parameters) {
    const isVersion = parameter.in === "header" && /^(?!if-).*\bversion$/.test(kebab(parameter.name));
    if (isVersion && !parameter.context && flatten(parameter.schema, resolve).default !== undefined) {
      parameter.required = true;
    }
  }
}

/**
 * OpenAPI says to ignore an `Accept` parameter. But PagerDuty and Dwolla choose their API's version by a required one,
 * and describe their replies as plain JSON.
 */
export function readRequiredAccept(raws: JsonObject[]): string | undefined {
  const raw = raws.findLast((one) => one.in === "header" && stringOf(one.name)?.toLowerCase() === "accept");
  if (!raw || !booleanOf(raw.required)) return undefined;
  const { default: given, enum: listed } = objectOf(raw.schema);
  const choices = arrayOf(listed);
  const type = stringOf(given ?? (choices.length === 1 ? choices[0] : undefined));
  return type && /^[ -~]+$/.test(type) && mediaKind(type) === "json" ? type : undefined;
}
