import type { Body, Content, Resolve, Schema } from "../model/command.ts";
import { essenceOf, JSON_PATCH, type MediaKind, mediaKind } from "../model/http.ts";
import { isObject, type JsonObject, own } from "../model/json.ts";
import { flatten, typesOf } from "../schema/fold.ts";
import { readSerialisation } from "./parameters.ts";
import { objectOf } from "./parse.ts";

type ReadSchema = (raw: unknown) => Schema;

const PREFERENCE: MediaKind[] = ["json", "form", "multipart", "ndjson", "text", "xml", "binary", "events"];

/** Media types that rank before or after the others of their kind. Lower is better, and JSON in general is 0. */
const RANKS: Record<string, number> = {
  // Kubernetes merges lists by key under this type. A plain merge patch replaces them, and so drops other containers.
  "application/strategic-merge-patch+json": -2,
  "application/json": -1,
  // Documents give a JSON Patch the schema of the object that it changes.
  [JSON_PATCH]: 0.5,
};

const rank = (type: string) => own(RANKS, essenceOf(type)) ?? PREFERENCE.indexOf(mediaKind(type));

export function readBody(requestBody: JsonObject, method: string, read: ReadSchema): Body | undefined {
  const given = Object.entries(objectOf(requestBody.content)).map(([type, media]) => [type, objectOf(media)] as const);
  if (["get", "delete"].includes(method) && given.every(([, { schema }]) => holdsNothing(objectOf(schema))))
    return undefined;
  const [first, ...rest] = given.map(([mediaType, media]): Content => {
    const encodings = Object.entries(objectOf(media.encoding)).filter(([, how]) => isObject(how));
    const encoding = Object.fromEntries(encodings.map(([name, how]) => [name, readSerialisation(objectOf(how))]));
    return { mediaType, schema: read(media.schema), encoding: encodings.length ? encoding : undefined };
  });
  return first && { required: requestBody.required === true || undefined, content: [first, ...rest] };
}

/** Some generators give every operation a body, and say that it has no fields. */
const holdsNothing = ({ type, additionalProperties, properties, ...others }: JsonObject) =>
  additionalProperties === false && !Object.keys({ ...objectOf(properties), ...others }).length;

/** Finishes a body once its references can be followed. From OpenAPI 3.1 on, a part with no type is a file. */
export function settleBody({ content: offered }: Body, resolve: Resolve, hasUntypedFiles: boolean): void {
  for (const content of offered) {
    content.mediaType = concreteType(content, resolve);
    if (mediaKind(content.mediaType) !== "multipart") continue;
    // A schema that is not an object's names no parts, so any may be given.
    if (typesOf(flatten(content.schema, resolve))?.includes("object") === false) content.schema = {};
    else if (hasUntypedFiles) content.schema = withFilesMarked(content.schema, resolve);
  }
  offered.sort((a, b) => rank(a.mediaType) - rank(b.mediaType));
}

/** A range such as `application/*+json` cannot be sent as a `Content-Type`. `image/*` waits for the file's own. */
function concreteType({ mediaType, schema }: Content, resolve: Resolve): string {
  if (!/^(\*|application)\/\*/.test(mediaType)) return mediaType;
  const isBytes = flatten(schema, resolve).format === "binary" || !Object.keys(schema).length;
  return isBytes && !mediaType.includes("json") ? "*/*" : "application/json";
}

/** The schema may be shared, so the marks are laid over it. */
function withFilesMarked(schema: Schema, resolve: Resolve): Schema {
  const file = { type: "string", format: "binary" };
  const marks = Object.entries(flatten(schema, resolve).properties ?? {}).flatMap(([name, field]) => {
    const isUntyped = Object.keys(field.items ?? field).every((key) => key === "description");
    return isUntyped ? [[name, field.items ? { items: file } : file]] : [];
  });
  return marks.length ? { allOf: [schema, { properties: Object.fromEntries(marks) }] } : schema;
}

/** What to ask for, and what comes back, given an operation's successful replies. */
export function readReplies(replies: JsonObject[], read: ReadSchema): { accept?: string; returns?: Schema } {
  const offered = replies.flatMap((reply) => Object.entries(objectOf(reply.content)));
  const types = [...new Set(offered.map(([type]) => type))].filter((type) => /^[ -~]+\/[ -~]+$/.test(type));
  const json = types
    .filter((type) => mediaKind(type) === "json" && !type.includes("*"))
    .sort((a, b) => rank(a) - rank(b))[0];
  const streams = types.filter((type) => ["events", "ndjson"].includes(mediaKind(type)));
  const described = offered.filter(([, media]) => objectOf(media).schema);
  const [, media] = described.find(([type]) => type === json) ?? described[0] ?? [];
  return {
    accept: (json ? [json, ...streams] : types).join(", ") || undefined,
    returns: media ? read(objectOf(media).schema) : undefined,
  };
}
