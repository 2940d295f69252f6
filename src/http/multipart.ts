import { randomUUID } from "node:crypto";
import { isObject, type JsonObject, own, setOwn, stringifyJson, textOf } from "../base/json.ts";
import { bareMediaType, isUpload, mediaKind, type Upload } from "../model/http.ts";
import type { Content, Serialisation } from "../model/inputs.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { fieldSchema, flatten, isBinary, itemSchema } from "../schema/fold.ts";
import { formFieldPairs, formPairs, isStyled, joinPairs, wireName } from "./serialise.ts";

interface Part {
  /** Absent for a part that is known by its position. */
  name?: string;
  content: Buffer | Upload;
  filename?: string;
  type?: string;
  headers?: Record<string, string>;
}

/** A value that becomes one part, or several of one name. */
interface Field {
  name?: string;
  value: unknown;
  schema?: Schema;
  how: Serialisation;
}

/**
 * A multipart body that streams its files from disk. An object gives its parts by name, and an array by position.
 * `FormData` would load all of `fetch`.
 */
export async function multipartBody(
  value: JsonObject | unknown[],
  content: Content,
  resolve: Resolve,
): Promise<{ body: Upload; contentType: string }> {
  const fields = Array.isArray(value) ? byPosition(value, content, resolve) : byName(value, content, resolve);
  const parts: Part[] = [];
  for (const field of fields) {
    for (const part of await fieldParts(field, resolve)) parts.push({ ...part, headers: field.how.headers });
  }
  const boundary = `reins-${randomUUID()}`;
  const pieces = [
    ...parts.flatMap((part) => [
      Buffer.from(`--${boundary}\r\n${writeHeaders(part)}\r\n`),
      part.content,
      Buffer.from("\r\n"),
    ]),
    Buffer.from(`--${boundary}--\r\n`),
  ];
  const length = pieces.reduce((sum, piece) => sum + (piece.length ?? Number.NaN), 0);
  const body: Upload = {
    length: Number.isNaN(length) ? undefined : length,
    preview: Array.isArray(value) ? value : previewByName(fields),
    async *open() {
      for (const piece of pieces) yield* isUpload(piece) ? piece.open() : [piece];
    },
  };
  // `multipart/related` needs its `type` parameter.
  const parameters = content.mediaType.split(";").filter((one) => /^\s*(?!boundary=|charset=)[\w-]+=/i.test(one));
  return { body, contentType: [bareMediaType(content.mediaType), ...parameters, ` boundary=${boundary}`].join(";") };
}

/** Servers that stream an upload need the other fields before the file, and their schemas list them so. */
function byName(values: JsonObject, { schema, encoding }: Content, resolve: Resolve): Field[] {
  const view = flatten(schema, resolve);
  return [...new Set([...Object.keys(view.properties ?? {}), ...Object.keys(values)])].flatMap((key) => {
    const value = own(values, key);
    const how = own(encoding, key) ?? {};
    return value === undefined ? [] : [{ name: wireName(key, value, how), value, schema: fieldSchema(view, key), how }];
  });
}

function byPosition(values: unknown[], { schema, prefixEncoding, itemEncoding }: Content, resolve: Resolve): Field[] {
  const view = flatten(schema, resolve);
  return values.map((value, index) => ({
    value,
    schema: itemSchema(view, index),
    how: prefixEncoding?.[index] ?? itemEncoding ?? {},
  }));
}

function previewByName(fields: Field[]): JsonObject {
  const preview: JsonObject = {};
  for (const { name = "", value } of fields) setOwn(preview, name, value);
  return preview;
}

async function fieldParts(field: Field, resolve: Resolve): Promise<Part[]> {
  const { name, value, schema, how } = field;
  const declared = how.contentType?.split(",", 1)[0];
  const kind = mediaKind(declared);
  // A named array is one part for each item, unless the document says that the array itself is the part.
  const isSplit = name !== undefined && Array.isArray(value) && kind !== "multipart";
  const items: unknown[] = isSplit ? value : [value];
  const takesFile = isBinary(schema, resolve) && (isSplit || !Array.isArray(value));
  if (takesFile || items.some(isBytes)) return items.map((item) => filePart(name, item, how.contentType));
  if (name !== undefined && isStyled(how)) {
    const pairs = formPairs(name, value, { ...how, contentType: undefined }, String);
    return pairs.map(([key, text]) => ({ name: key, content: Buffer.from(text) }));
  }
  if (kind === "json" && typeof value !== "string") {
    return [{ name, content: Buffer.from(stringifyJson(value)), type: declared }];
  }
  const partSchema = (isSplit ? flatten(schema, resolve).items : schema) ?? {};
  const content = { ...how, mediaType: declared ?? "", schema: partSchema };
  return Promise.all(items.map((item) => valuePart(name, item, content, resolve)));
}

/** An object or an array is JSON, unless its encoding names another type that Reins can write. */
async function valuePart(name: string | undefined, value: unknown, content: Content, resolve: Resolve): Promise<Part> {
  const type = content.mediaType.includes("*") ? undefined : content.mediaType || undefined;
  if (!isObject(value) && !Array.isArray(value)) {
    return { name, content: Buffer.from(value === null ? "" : textOf(value)), type };
  }
  const kind = mediaKind(type);
  if (kind === "multipart") {
    const { body, contentType } = await multipartBody(value, content, resolve);
    return { name, content: body, type: contentType };
  }
  if (kind === "xml") {
    const { xmlBody } = await import("./xml.ts");
    return { name, content: Buffer.from(xmlBody(value, content.schema, resolve)), type };
  }
  const text = kind === "form" && isObject(value) ? joinPairs(formFieldPairs(value, content.encoding)) : textOf(value);
  return { name, content: Buffer.from(text), type: type ?? "application/json" };
}

const isBytes = (value: unknown) => isUpload(value) || value instanceof Uint8Array;

function filePart(name: string | undefined, value: unknown, declared = ""): Part {
  const file = isUpload(value) ? value : undefined;
  const content = file ?? Buffer.from(value instanceof Uint8Array ? value : Buffer.from(textOf(value)));
  const type = /^[^*,]+$/.test(declared) ? declared : (file?.type ?? "application/octet-stream");
  return { name, content, filename: file?.name ?? name, type };
}

/** Names are escaped as browsers escape them, which is what servers expect. */
const quoted = (text: string) => `"${text.replace(/["\r\n]/g, encodeURIComponent).replace(/\\$/, "%5C")}"`;

function writeHeaders({ name, filename, type, headers = {} }: Part): string {
  const lines = Object.entries(headers).filter(([key]) => name === undefined || key !== "content-disposition");
  if (type) lines.unshift(["Content-Type", type]);
  if (name !== undefined) {
    const file = filename === undefined ? "" : `; filename=${quoted(filename)}`;
    lines.unshift(["Content-Disposition", `form-data; name=${quoted(name)}${file}`]);
  }
  return lines.map((line) => `${line.join(": ").replace(/[\r\n]/g, "")}\r\n`).join("");
}
