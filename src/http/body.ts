import { ValidationError } from "../base/errors.ts";
import { isObject, stringifyJson, textOf } from "../base/json.ts";
import { bareMediaType, type HttpRequest, isUpload, mediaKind } from "../model/http.ts";
import type { Content } from "../model/inputs.ts";
import type { Resolve } from "../model/schema.ts";
import { formFieldPairs, joinPairs } from "./serialise.ts";

export interface EncodedBody {
  body: HttpRequest["body"];
  contentType: string;
}

/** Writes a value as a body of the given media type. */
export async function encodeBody(value: unknown, content: Content, resolve: Resolve): Promise<EncodedBody> {
  const contentType = content.mediaType;
  if (value instanceof Uint8Array || isUpload(value)) return { body: value, contentType };
  const kind = mediaKind(contentType);
  if (kind === "json") return { body: stringifyJson(value), contentType };
  if (typeof value === "string") return { body: value, contentType };
  if (contentType === "*/*") return { body: stringifyJson(value), contentType: "application/json" };
  if (kind === "multipart" && (isObject(value) || (Array.isArray(value) && takesPartsByPosition(content)))) {
    return (await import("./multipart.ts")).multipartBody(value, content, resolve);
  }
  return { body: await writeText(value, content, resolve), contentType };
}

const takesPartsByPosition = ({ mediaType, prefixEncoding, itemEncoding }: Content) =>
  bareMediaType(mediaType) !== "multipart/form-data" || !!(prefixEncoding ?? itemEncoding);

async function writeText(value: unknown, { mediaType, schema, encoding }: Content, resolve: Resolve): Promise<string> {
  const kind = mediaKind(mediaType);
  // In a JSON text sequence (RFC 7464), a record separator comes before each line.
  const separator = /[/+]json-seq$/.test(bareMediaType(mediaType)) ? "\x1e" : "";
  if (kind === "ndjson" || separator) {
    const items = Array.isArray(value) ? value : [value];
    return items.map((item) => `${separator}${stringifyJson(item)}\n`).join("");
  }
  if (kind === "form" && isObject(value)) return joinPairs(formFieldPairs(value, encoding));
  if (kind === "xml") return (await import("./xml.ts")).xmlBody(value, schema, resolve);
  if (kind === "text" || kind === "binary") return textOf(value);
  throw new ValidationError({
    subtype: "invalid_body",
    message: `This JSON cannot be written as ${mediaType}.`,
    hint: "Give a JSON object of the fields.",
  });
}
