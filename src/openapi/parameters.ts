import type { Parameter, Place, Serialisation } from "../model/command.ts";
import type { JsonObject } from "../model/json.ts";
import type { Api } from "../model/operation.ts";
import { PLACEHOLDER, placeholderName, spansSegments } from "../model/path.ts";
import { kebab } from "../model/words.ts";
import { objectOf, stringOf } from "./parse.ts";
import type { Schemas } from "./schemas.ts";

export interface ParameterReading {
  /** The operation's key. */
  where: string;
  path: string;
  api: Api;
  context: string[];
  schemas: Schemas;
  warn(message: string, fix: string): void;
}

const PLACES = new Set(["path", "query", "header", "cookie"]);

/** OpenAPI says to ignore the first three as parameters, and the others belong to the connection. */
const IGNORED_HEADERS = new Set(["accept", "content-type", "authorization", "content-length", "host"]);

export const readSerialisation = ({ style, explode, allowReserved, contentType }: JsonObject): Serialisation => ({
  style: stringOf(style),
  explode: typeof explode === "boolean" ? explode : undefined,
  allowReserved: allowReserved === true || undefined,
  contentType: stringOf(contentType),
});

/** An operation's parameters, those of the path first and in its order. A later one replaces an earlier one. */
export function readParameters(raws: JsonObject[], reading: ParameterReading): Parameter[] {
  const { path, api, context, warn } = reading;
  const declared = new Map<string, Parameter>();
  for (const raw of raws) {
    const [name, place] = [stringOf(raw.name), stringOf(raw.in)?.toLowerCase() ?? ""];
    if (place === "body" || place === "formdata") continue;
    if (!name || !PLACES.has(place)) {
      warn(`The parameter ${name ?? "without a name"} is left out.`, 'Give it a "name" and a valid "in".');
    } else if (place !== "header" || !IGNORED_HEADERS.has(name.toLowerCase())) {
      const key = place === "path" ? placeholderName(name) : place === "header" ? name.toLowerCase() : name;
      declared.set(`${place} ${key}`, readParameter(raw, place === "path" ? key : name, place as Place, reading));
    }
  }

  const inPath = new Map<string, Parameter>();
  for (const { 1: inner = "", index } of path.replace(/#.*/, "").matchAll(PLACEHOLDER)) {
    const name = placeholderName(inner);
    const isQuery = /^[?&]/.test(name) || (path.lastIndexOf("?", index) >= 0 && !declared.has(`path ${name}`));
    if (isQuery && !/^[?&]/.test(name) && !declared.has(`query ${name}`)) {
      declared.set(`query ${name}`, { name, in: "query", schema: {} });
    }
    if (isQuery || inPath.has(name)) continue;
    const parameter = declared.get(`path ${name}`);
    if (!parameter) warn(`{${name}} is in the path but is not declared. It is taken as text.`, "Declare it.");
    const spanning = spansSegments(inner) && { allowReserved: true };
    inPath.set(name, { name, in: "path", schema: { type: "string" }, ...parameter, required: true, ...spanning });
  }

  const others = [...declared.values()].filter((parameter) => {
    if (parameter.in !== "path") return true;
    if (!inPath.has(parameter.name)) warn(`The path has no {${parameter.name}}, so it is left out.`, "Remove it.");
    return false;
  });
  const parameters = [...inPath.values(), ...others];
  for (const parameter of parameters) {
    if (context.some((name) => kebab(name) === kebab(parameter.name))) parameter.context = true;
    else if (parameter.in === "path") parameter.positional = true;
    else if (isCredential(parameter, api)) {
      parameter.required = undefined;
      parameter.credential = true;
      parameter.schema = { ...parameter.schema, format: "password" };
    }
  }
  return parameters;
}

function readParameter(raw: JsonObject, name: string, place: Place, { schemas, where }: ParameterReading): Parameter {
  const [contentType, media] = Object.entries(objectOf(raw.content))[0] ?? [];
  const parameter: Parameter = {
    name,
    in: place,
    required: raw.required === true || undefined,
    description: stringOf(raw.description),
    schema: schemas.read(raw.schema ?? objectOf(media).schema, where),
    ...readSerialisation(raw),
    contentType,
  };
  if (raw["x-ms-skip-url-encoding"] === true) parameter.allowReserved = true;
  return parameter;
}

export const isApiKeyName = (name: string): boolean => /^(x-)?api[-_]?key$/i.test(name);

/** A credential that is declared as a parameter comes from the environment, so the command line need not hold it. */
function isCredential({ name, in: place, required }: Parameter, { schemes }: Api): boolean {
  if (isApiKeyName(name)) return true;
  for (const key in schemes) {
    const scheme = schemes[key];
    if (scheme?.in === place && scheme.name?.toLowerCase() === name.toLowerCase()) return !!required;
    if (scheme?.type === "oauth2" && required && /^(access_)?token$/.test(name)) return true;
  }
  return false;
}
