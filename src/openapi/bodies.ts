import { type JsonObject, own, setOwn } from "../base/json.ts";
import { bareMediaType, JSON_PATCH, type MediaKind, mediaKind } from "../model/http.ts";
import type { Body, Content } from "../model/inputs.ts";
import type { Operation } from "../model/operation.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { flatten, typesOf } from "../schema/fold.ts";
import { readEncodings } from "./media.ts";
import { booleanOf, objectOf } from "./parse.ts";
import { isAtLeast } from "./version.ts";

type ReadSchema = (raw: unknown) => Schema;

const FILE: Schema = { type: "string", format: "binary" };

const PREFERENCE: MediaKind[] = ["json", "form", "multipart", "ndjson", "text", "xml", "binary", "events"];

/** Media types that rank before or after the others of their kind. Lower is better, and JSON in general is 0. */
const RANKS: Record<string, number> = {
  // Kubernetes merges lists by key under this type. A plain merge patch replaces them, and so drops other containers.
  "application/strategic-merge-patch+json": -2,
  "application/json": -1,
  // Documents wrongly give a JSON Patch the schema of the object that it changes, so it ranks below other JSON.
  [JSON_PATCH]: 0.5,
};

const rank = (type: string) => own(RANKS, bareMediaType(type)) ?? PREFERENCE.indexOf(mediaKind(type));

export function readRequestBody(requestBody: JsonObject, method: string, read: ReadSchema): Body | undefined {
  const given = Object.entries(objectOf(requestBody.content)).map(([type, media]) => [type, objectOf(media)] as const);
  const isEmpty = given.every(([, { schema }]) => hasNoFields(objectOf(schema)));
  if (isEmpty && ["get", "delete"].includes(method)) return undefined;
  const [first, ...rest] = given.map(
    ([mediaType, media]): Content => ({ mediaType, schema: read(wholeSchema(media)), ...readEncodings(media) }),
  );
  return first && { required: booleanOf(requestBody.required) || undefined, content: [first, ...rest] };
}

/** A sequence, such as JSON Lines, is given as an array, and `itemSchema` describes its items. */
function wholeSchema({ schema, itemSchema }: JsonObject): unknown {
  if (itemSchema === undefined) return schema;
  const sequence = { type: "array", items: itemSchema };
  return schema ? { allOf: [schema, sequence] } : sequence;
}

/** Some generators give every operation a body, and say that it has no fields. */
const hasNoFields = ({ type, additionalProperties, properties, ...others }: JsonObject) =>
  additionalProperties === false && !Object.keys({ ...objectOf(properties), ...others }).length;

/** Finishes a body once its references can be followed. `version` is the document's `openapi` field. */
export function finishBody({ content: offered }: Body, resolve: Resolve, version: unknown): void {
  for (const content of offered) {
    content.mediaType = concreteType(content, resolve);
    if (mediaKind(content.mediaType) === "multipart") content.schema = multipartSchema(content, resolve, version);
  }
  offered.sort((a, b) => rank(a.mediaType) - rank(b.mediaType));
}

/** From OpenAPI 3.1, a part with no type is a file. From 3.2, an array gives the parts by position. */
function multipartSchema(content: Content, resolve: Resolve, version: unknown): Schema {
  const { schema, mediaType, prefixEncoding, itemEncoding } = content;
  const view = flatten(schema, resolve);
  const types = typesOf(view);
  const hasUnnamedParts = types?.includes("array") && bareMediaType(mediaType) !== "multipart/form-data";
  if (isAtLeast(version, "3.2") && (prefixEncoding || itemEncoding || hasUnnamedParts)) {
    const { prefixItems, items, minItems, maxItems } = view;
    const marked = (part: Schema) => (isUntyped(part) ? { ...part, ...FILE } : part);
    return { type: "array", prefixItems: prefixItems?.map(marked), items: items && marked(items), minItems, maxItems };
  }
  // A schema that is not an object's names no parts, so any may be given.
  if (types?.includes("object") === false) return {};
  return isAtLeast(version, "3.1") ? withFilesMarked(schema, resolve) : schema;
}

/**
 * Replaces a range such as `application/*+json`, which cannot be sent as a `Content-Type`. A range such as `image/*` is
 * kept, and the file's own type replaces it when the request is built.
 */
function concreteType({ mediaType, schema }: Content, resolve: Resolve): string {
  if (!/^(\*|application)\/\*/.test(mediaType)) return mediaType;
  const isBytes = flatten(schema, resolve).format === "binary" || !Object.keys(schema).length;
  return isBytes && !mediaType.includes("json") ? "*/*" : "application/json";
}

const isUntyped = (schema: Schema) => Object.keys(schema).every((key) => key === "description");

/** Marks untyped fields as files. The schema may be shared, so it is wrapped in an `allOf` and not changed. */
function withFilesMarked(schema: Schema, resolve: Resolve): Schema {
  const marks = Object.entries(flatten(schema, resolve).properties ?? {}).flatMap(([name, field]) => {
    return isUntyped(field.items ?? field) ? [[name, field.items ? { items: FILE } : FILE]] : [];
  });
  return marks.length ? { allOf: [schema, { properties: Object.fromEntries(marks) }] } : schema;
}

const MATCHES_HTML = new Set(["text/html", "application/xhtml+xml", "text/*", "*/*"]);

/** Works out the `Accept` header and the reply's schema from an operation's successful replies. */
export function readReplies(
  replies: JsonObject[],
  read: ReadSchema,
): Pick<Operation, "accept" | "returns" | "offersOther"> {
  const offered = replies.flatMap((reply) => Object.entries(objectOf(reply.content)));
  const types = [...new Set(offered.map(([type]) => type))].filter((type) => /^[ -~]+\/[ -~]+$/.test(type));
  const json = types
    .filter((type) => mediaKind(type) === "json" && !type.includes("*"))
    .sort((a, b) => rank(a) - rank(b))[0];
  const streams = types.filter((type) => ["events", "ndjson"].includes(mediaKind(type)));
  // A stream is printed one item at a time, so its item's schema describes the result.
  const described = offered
    .map(([type, media]) => ({ type, schema: objectOf(media).itemSchema ?? objectOf(media).schema }))
    .filter(({ schema }) => schema);
  const returned = described.find(({ type }) => type === json) ?? described[0];
  return {
    accept: (json ? [json, ...streams] : types).join(", ") || undefined,
    offersOther: (!!json && types.some((type) => MATCHES_HTML.has(bareMediaType(type)))) || undefined,
    returns: returned && read(returned.schema),
  };
}

/** In OpenAPI 3.2, a component's XML element has the component's name, and not that of the field that refers to it. */
export function nameXmlComponents(bodies: Body[], schemas: Map<string, Schema>): void {
  if (!bodies.some(({ content }) => content.some(({ mediaType }) => mediaKind(mediaType) === "xml"))) return;
  for (const [ref, schema] of schemas) {
    const name = /#\/components\/schemas\/([^/]+)$/.exec(ref)?.[1];
    if (name && !schema.$ref) schema.xml = { ...schema.xml, name: schema.xml?.name ?? name };
  }
}

/** A form field of a curl command, such as `-F "include[]=a"` or `-d prompts[0][text]=b`, inside JSON text. */
const BRACKET_FIELD =
  /\s(?:-F|--form|-d|--data(?:-urlencode)?) +(?:\\"|')?(\w+)(?:\[\d+\](?=\[\w))?\[([A-Za-z_]\w*)?\]=/g;

/**
 * Some documents give a form's lists and objects no encoding, while their own curl samples write them with brackets, and
 * the server ignores any other spelling. OpenAI's does. Such fields are marked to be sent as the samples send them.
 */
export function markBracketFields(body: Body | undefined, operation: JsonObject): void {
  const forms = body?.content.filter(({ mediaType }) => ["form", "multipart"].includes(mediaKind(mediaType))) ?? [];
  if (!forms.length) return;
  const samples = Object.entries(operation).filter(([key]) => key === "description" || key.startsWith("x-"));
  for (const [, name = "", key] of JSON.stringify(samples).matchAll(BRACKET_FIELD)) {
    for (const form of forms) {
      form.encoding ??= {};
      if (!own(form.encoding, name)) setOwn(form.encoding, name, key ? { style: "deepObject" } : { brackets: true });
    }
  }
}
