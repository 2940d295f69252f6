import type { Body, Content, Resolve, Schema } from "../model/command.ts";
import { essenceOf, JSON_PATCH, type MediaKind, mediaKind } from "../model/http.ts";
import { isObject, type JsonObject, own } from "../model/json.ts";
import { flatten } from "../schema/fold.ts";
import { readSerialisation } from "./parameters.ts";
import { objectOf } from "./parse.ts";

type ReadSchema = (raw: unknown) => Schema;

const PREFERENCE: MediaKind[] = ["json", "form", "multipart", "ndjson", "text", "xml", "binary", "events"];

/** A JSON Patch comes after other JSON, because documents give it the schema of the object that it changes. */
const RANKS: Record<string, number> = { "application/json": -1, [JSON_PATCH]: 0.5 };

const rank = (type: string) => own(RANKS, essenceOf(type)) ?? PREFERENCE.indexOf(mediaKind(type));

export function readBody(requestBody: JsonObject, read: ReadSchema): Body | undefined {
  const given = Object.entries(objectOf(requestBody.content));
  const isEmpty = given.every(([, media]) => holdsNothing(objectOf(objectOf(media).schema)));
  if (isEmpty && !requestBody.required) return undefined;
  const offered = given.map(([type, raw]): Content => {
    const media = objectOf(raw);
    const schema = read(media.schema);
    const encodings = Object.entries(objectOf(media.encoding)).filter(([, how]) => isObject(how));
    const encoding = Object.fromEntries(encodings.map(([name, how]) => [name, readSerialisation(objectOf(how))]));
    return { mediaType: concreteType(type, schema), schema, encoding: encodings.length ? encoding : undefined };
  });
  const [first, ...rest] = offered.sort((a, b) => rank(a.mediaType) - rank(b.mediaType));
  return first && { required: requestBody.required === true || undefined, content: [first, ...rest] };
}

/** Some generators give every operation a body, and say that it has no fields. */
const holdsNothing = ({ type, additionalProperties, properties, ...others }: JsonObject) =>
  additionalProperties === false && !Object.keys({ ...objectOf(properties), ...others }).length;

/** A range such as `application/*+json` cannot be sent as a `Content-Type`. `image/*` waits for the file's own. */
function concreteType(type: string, schema: Schema): string {
  if (!/^(\*|application)\/\*/.test(type)) return type;
  const isBytes = schema.format === "binary" || !Object.keys(schema).length;
  return isBytes && !type.includes("json") ? "*/*" : "application/json";
}

/** In OpenAPI 3.1 a part with no type at all is a file. Its schema may be shared, so the mark is laid over it. */
export function markFiles(content: Content, resolve: Resolve): void {
  if (mediaKind(content.mediaType) !== "multipart") return;
  const file = { type: "string", format: "binary" };
  const marks = Object.entries(flatten(content.schema, resolve).properties ?? {}).flatMap(([name, field]) => {
    const isUntyped = Object.keys(field.items ?? field).every((key) => key === "description");
    return isUntyped ? [[name, field.items ? { items: file } : file]] : [];
  });
  if (marks.length) content.schema = { allOf: [content.schema, { properties: Object.fromEntries(marks) }] };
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
