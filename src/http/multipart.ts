import { randomUUID } from "node:crypto";
import type { Content, Resolve, Serialisation } from "../model/command.ts";
import { essenceOf, isUpload, mediaKind, type Upload } from "../model/http.ts";
import { isObject, type JsonObject, own, setOwn, stringifyJson, textOf } from "../model/json.ts";
import { fieldSchema, flatten, isBinary } from "../schema/fold.ts";
import { type EncodedBody, isStyled, wireName } from "./body.ts";
import { formPairs } from "./serialise.ts";

interface Part {
  name: string;
  content: Buffer | Upload;
  filename?: string;
  type?: string;
}

/** A `multipart/form-data` body that streams its files from disk. `FormData` would load all of `fetch`. */
export function multipartBody(fields: JsonObject, content: Content, resolve: Resolve): EncodedBody {
  const view = flatten(content.schema, resolve);
  // Servers that stream an upload need the other fields before the file, and their schemas list them so.
  const parts: Part[] = [];
  const preview: JsonObject = {};
  for (const field of new Set([...Object.keys(view.properties ?? {}), ...Object.keys(fields)])) {
    const value = own(fields, field);
    if (value === undefined) continue;
    const how = own(content.encoding, field) ?? {};
    const name = wireName(field, value, how);
    for (const part of fieldParts(name, value, how, isBinary(fieldSchema(view, field), resolve))) parts.push(part);
    setOwn<unknown>(preview, name, value);
  }

  const boundary = `reins-${randomUUID()}`;
  const pieces = [
    ...parts.flatMap((part) => [
      Buffer.from(`--${boundary}\r\n${headersOf(part)}\r\n`),
      part.content,
      Buffer.from("\r\n"),
    ]),
    Buffer.from(`--${boundary}--\r\n`),
  ];
  const length = pieces.reduce((sum, piece) => sum + (piece.length ?? Number.NaN), 0);
  const body: Upload = {
    length: Number.isNaN(length) ? undefined : length,
    preview,
    async *open() {
      for (const piece of pieces) yield* isUpload(piece) ? piece.open() : [piece];
    },
  };
  return { body, contentType: `${essenceOf(content.mediaType)}; boundary=${boundary}` };
}

function fieldParts(name: string, value: unknown, how: Serialisation, takesFile: boolean): Part[] {
  const items: unknown[] = [value].flat();
  if (takesFile || items.some(isBytes)) return items.map((item) => filePart(name, item, how.contentType));
  if (isStyled(how)) {
    const pairs = formPairs(name, value, { ...how, contentType: undefined }, String);
    return pairs.map(([key, text]) => ({ name: key, content: Buffer.from(text) }));
  }
  const declared = how.contentType?.split(",", 1)[0];
  const asJson = mediaKind(declared) === "json" && typeof value !== "string";
  if (asJson) return [{ name, content: Buffer.from(stringifyJson(value)), type: declared }];
  return items.map((item) => ({
    name,
    content: Buffer.from(item === null ? "" : textOf(item)),
    type: declared ?? (isObject(item) || Array.isArray(item) ? "application/json" : undefined),
  }));
}

const isBytes = (value: unknown) => isUpload(value) || value instanceof Uint8Array;

function filePart(name: string, value: unknown, declared = ""): Part {
  const file = isUpload(value) ? value : undefined;
  const content = file ?? Buffer.from(value instanceof Uint8Array ? value : Buffer.from(textOf(value)));
  const type = /^[^*,]+$/.test(declared) ? declared : (file?.type ?? "application/octet-stream");
  return { name, content, filename: file?.name ?? name, type };
}

/** Names are escaped as browsers escape them, which is what servers expect. */
const quoted = (text: string) => `"${text.replace(/["\r\n]/g, encodeURIComponent).replace(/\\$/, "%5C")}"`;

function headersOf({ name, filename, type }: Part): string {
  const disposition = `form-data; name=${quoted(name)}${filename === undefined ? "" : `; filename=${quoted(filename)}`}`;
  return `Content-Disposition: ${disposition}\r\n${type ? `Content-Type: ${type.replace(/[\r\n]/g, "")}\r\n` : ""}`;
}
