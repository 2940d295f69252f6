/** The files that a gateway publishes for a client that has only its address and a token. */
import { createHash } from "node:crypto";
import type { App } from "../../app/types.ts";
import { isObject, type JsonObject, stringifyJson } from "../../base/json.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { GATEWAY_PATHS } from "../../http/gateway.ts";
import type { Body, Parameter, Serialisation } from "../../model/inputs.ts";
import type { Api, Operation } from "../../model/operation.ts";
import type { Schema } from "../../model/schema.ts";
import { METHODS } from "../../openapi/operations.ts";
import { objectOf } from "../../openapi/parse.ts";
import { looseName } from "../../policy/override.ts";
import { guardedNames } from "../policy/inputs.ts";
import { commandOperations } from "../policy/match.ts";
import type { GatewayExchange } from "./exchange.ts";

export interface PublishedFile {
  bytes: Buffer;
  etag: string;
}

/** Returns the gateway's own files by path. Each is built when it is first asked for. */
export const publishFiles = ({ name, context, objectQuery, success }: App, catalog?: Catalog) =>
  new Map<string, () => PublishedFile>([
    [GATEWAY_PATHS.document, lazyJsonFile(() => buildServedDocument(name, catalog))],
    [GATEWAY_PATHS.settings, lazyJsonFile(() => ({ version: 1, name, context, objectQuery, success }))],
  ]);

function lazyJsonFile(build: () => object): () => PublishedFile {
  let file: PublishedFile | undefined;
  return () => {
    if (file) return file;
    const bytes = Buffer.from(stringifyJson(build()));
    file = { bytes, etag: `"${createHash("sha256").update(bytes).digest("base64url")}"` };
    return file;
  };
}

export function sendFile({ request, answer }: GatewayExchange, { bytes, etag }: PublishedFile): void {
  if (request.headers["if-none-match"] === etag) answer(304, { etag }, Buffer.alloc(0));
  else answer(200, { etag, "content-type": "application/json", "content-length": bytes.length }, bytes);
}

type WriteSchema = (schema: Schema) => unknown;

/** The new place of each `$ref`. It still ends in its own label, because that may name an XML element. */
type SharedSchemas = Map<string, { key: number; label: string }>;

/**
 * Writes a document from the catalog. It therefore has the gateway's own names and effects, any version of Reins can
 * read it, and it holds no server, security scheme, hidden operation or location of a file.
 */
function buildServedDocument(name: string, catalog?: Catalog): JsonObject {
  const { title = name, description, version = "", success, mount } = catalog?.meta.api ?? {};
  const modules = catalog?.modules() ?? [];
  const shared: SharedSchemas = new Map();
  const write: WriteSchema = (schema) => withRefs(schema, shared);
  const paths = catalog ? writePaths(catalog, write) : {};
  const schemas: JsonObject = {};
  // The loop also visits the entries that writing adds.
  for (const [ref, { key, label }] of shared) schemas[key] = { $defs: { [label]: write(catalog?.resolve(ref) ?? {}) } };
  return {
    openapi: "3.2.0",
    info: { title, description, version },
    "x-reins-success": success,
    "x-reins-mount": mount,
    // A mounted module's name starts with the mount's words, which its tag does not have.
    tags: modules.map((module) => ({ name: module.name.split(" ").at(-1), description: module.description })),
    paths,
    components: { schemas },
  };
}

function writePaths(catalog: Catalog, write: WriteSchema): JsonObject {
  const paths = new Map<string, JsonObject>();
  for (const { name } of catalog.commands()) {
    for (const operation of commandOperations(catalog, name).filter(({ problem }) => !problem)) {
      const published = writeOperation(publishOperation(operation, catalog.meta.api), write);
      const written = { ...published, "x-reins-name": name, tags: name.split(" ", 1) };
      paths.set(operation.path, withOperation(paths.get(operation.path) ?? {}, operation.method, written));
    }
  }
  return Object.fromEntries(paths);
}

function withOperation(item: JsonObject, method: string, operation: JsonObject): JsonObject {
  if (METHODS.has(method)) return { ...item, [method]: operation };
  return {
    ...item,
    additionalOperations: { ...objectOf(item.additionalOperations), [method.toUpperCase()]: operation },
  };
}

/** A copy whose references lead to `components`. `shared` gathers their new names. */
function withRefs(value: unknown, shared: SharedSchemas): unknown {
  if (Array.isArray(value)) return value.map((item) => withRefs(item, shared));
  if (!isObject(value)) return value;
  const copy = Object.fromEntries(Object.entries(value).map(([key, field]) => [key, withRefs(field, shared)]));
  if (typeof value.$ref !== "string") return copy;
  const [, label = "schema"] = /#.*\/([\w.-]+)$/.exec(value.$ref) ?? [];
  const place = shared.get(value.$ref) ?? { key: shared.size, label };
  shared.set(value.$ref, place);
  return { ...copy, $ref: `#/components/schemas/${place.key}/$defs/${label}` };
}

/** Returns an operation as a client may see it: without its server, its credentials, or a password's default. */
export function publishOperation(operation: Operation, api: Api): Operation {
  const guarded = guardedNames(api, operation.parameters);
  const parameters = operation.parameters
    .filter(({ name, in: place }) => place === "path" || place === "args" || !guarded[place].has(looseName(name)))
    .map((one) => (one.schema.format === "password" ? { ...one, schema: { ...one.schema, default: undefined } } : one));
  return { ...operation, parameters, server: undefined };
}

function writeOperation(operation: Operation, write: WriteSchema): JsonObject {
  const { id, summary, description, deprecated, effect, paging, parameters, body, accept, returns } = operation;
  const types = accept?.split(", ") ?? (returns ? ["*/*"] : []);
  if (operation.offersOther) types.push("text/html");
  const content = Object.fromEntries(types.map((type) => [type, { schema: returns && write(returns) }]));
  return {
    operationId: id,
    summary,
    description,
    deprecated,
    "x-reins-effect": effect,
    "x-reins-paging": paging,
    "x-reins-columns": operation.columns,
    "x-reins-examples": operation.examples,
    "x-reins-success": operation.success,
    parameters: parameters.map((one) => writeParameter(one, write)),
    requestBody: body && writeBody(body, write),
    responses: { 200: { description: "OK", content } },
  };
}

function writeParameter(parameter: Parameter, write: WriteSchema): JsonObject {
  const { schema, contentType, positional, context, wholeQuery, spansSegments, encoding, ...rest } = parameter;
  const written = write(schema);
  if (wholeQuery) {
    const media = { schema: written, ...writeEncodings(parameter) };
    return { ...rest, in: "querystring", content: { [contentType ?? "application/x-www-form-urlencoded"]: media } };
  }
  const value = contentType ? { content: { [contentType]: { schema: written } } } : { schema: written };
  return { ...rest, "x-ms-skip-url-encoding": spansSegments, ...value };
}

const writeBody = ({ required, content }: Body, write: WriteSchema) => ({
  required,
  content: Object.fromEntries(
    content.map((one) => [one.mediaType, { schema: write(one.schema), ...writeEncodings(one) }]),
  ),
});

const writeEncodings = ({ encoding, prefixEncoding, itemEncoding }: Serialisation): JsonObject => ({
  encoding: encoding && mapValues(encoding, writeEncoding),
  prefixEncoding: prefixEncoding?.map(writeEncoding),
  itemEncoding: itemEncoding && writeEncoding(itemEncoding),
});

const writeEncoding = ({ brackets, ...how }: Serialisation): JsonObject => ({
  ...how,
  "x-brackets": brackets,
  ...writeEncodings(how),
  headers: how.headers && mapValues(how.headers, (value) => ({ schema: { const: value } })),
});

const mapValues = <T>(record: Record<string, T>, change: (value: T) => unknown): JsonObject =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
