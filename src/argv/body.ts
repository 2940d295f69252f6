import type { Command } from "../app/types.ts";
import { type ReinsError, ValidationError } from "../base/errors.ts";
import { isObject, type JsonObject, own } from "../base/json.ts";
import { kebab } from "../base/text.ts";
import { takesAnyInput } from "../input/binding.ts";
import { paramAt } from "../input/check.ts";
import { decodeInput, openUpload, parseInput, readBase64, readText } from "../input/files.ts";
import { findTarget, type Path } from "../input/targets.ts";
import { layFields, NO_PLACE, place, type TypedField, type ValueReading } from "../input/values.ts";
import type { Flags } from "../model/global-flags.ts";
import { bareMediaType, hasFields, JSON_PATCH, mediaKind } from "../model/http.ts";
import type { Args, Content } from "../model/inputs.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { coerce } from "../schema/coerce.ts";
import { withConstants } from "../schema/constants.ts";
import { fieldSchema, flatten, isBinary, itemSchema, typesOf } from "../schema/fold.ts";
import { inputsOf, isMergePatch, takesFields } from "../schema/inputs.ts";
import { isYamlName, parseDataFile } from "./data-file.ts";
import type { LineSource } from "./line.ts";

type BodyArgs = Pick<Args, "body" | "raw" | "content">;

const ANY_JSON: Content = { mediaType: "application/json", schema: {} };

const invalid = (message: string, hint?: string) => new ValidationError({ subtype: "invalid_body", message, hint });

const TOO_STRICT = "If the document is wrong, add --no-validate.";

/** True where a command line gives a body, or a part of one. */
export const givesBody = (flags: Flags, fields: TypedField[]): boolean =>
  fields.length > 0 || (flags.jsonBody ?? flags.bodyFile ?? flags.fromFile ?? flags.fromFileBase64) !== undefined;

/** The body that a command line gives: whole, with its field flags laid over it. */
export async function readBody(
  source: LineSource,
  command: Command,
  fields: TypedField[],
  reading: ValueReading,
): Promise<BodyArgs> {
  const { flags } = source.line;
  if (!command.body && !reading.isUnchecked)
    throw invalid(`${command.name} takes no body.`, command.operation && TOO_STRICT);
  const files = fieldFiles(flags, command);
  let content = await chooseContent(flags, command, fields, files);
  if (!givesBody(flags, fields)) return emptyBody(command, content, reading);

  const whole = await readWhole(source, content, command.resolve);
  if (Array.isArray(whole.body)) content = asPatch(source, command, content);
  const hasFieldFlags = fields.length > 0 || files.length > 0;
  if (hasFieldFlags && !canTakeFields(whole)) throw invalid("Field flags can be laid only over a JSON object.");

  const { schema, encoding } = content;
  let body = layFields({ value: whole.body, schema, encoding, isMergePatch: isMergePatch(content) }, fields, reading);
  for (const file of files) body = await withFieldFile(source, command, content, body, file);
  // A whole body under --no-validate is sent just as it is.
  if (hasFieldFlags || !reading.isUnchecked) body = withConstants(body, schema, command.resolve);
  const raw = body === whole.body ? whole.raw : undefined;
  const hasNoParts = mediaKind(content.mediaType) === "multipart" && isObject(body) && !Object.keys(body).length;
  if (hasNoParts) requireUpload(command, content, reading);
  return { body: await withFiles(source, command, content, body), raw, content };
}

const canTakeFields = ({ body, raw }: BodyArgs) => (body === undefined ? !raw : isObject(body));

async function readWhole(source: LineSource, content: Content, resolve: Resolve): Promise<BodyArgs> {
  const { jsonBody: json, bodyFile: file } = source.line.flags;
  if (json !== undefined && file !== undefined) throw invalid("Give --json-body or --body-file, not both.");
  if (file !== undefined) return await readBodyFile(source, file, content, resolve);
  if (json === undefined) return {};
  return { body: parseInput(json, "--json-body"), raw: mediaKind(content.mediaType) === "json" ? json : undefined };
}

/** A use of `--from-file` or `--from-file-base64`. */
interface FieldFile {
  flag: string;
  /** The field, as it was typed and as a path. */
  field: string;
  path: Path;
  file: string;
}

const fieldFiles = (flags: Flags, command: Command): FieldFile[] =>
  Object.entries({ "--from-file": flags.fromFile, "--from-file-base64": flags.fromFileBase64 }).flatMap(
    ([flag, uses = []]) => uses.map(([field, file]) => ({ flag, field, path: fieldPath(command, field), file })),
  );

/** A field by its exact name or path, or by its flag. */
function fieldPath(command: Command, field: string): Path {
  const fields = inputsOf(command).filter(({ parameter }) => !parameter);
  const named = fields.find(({ name }) => name === field) ?? fields.find(({ name }) => kebab(name) === field);
  return named ? [named.name] : (findTarget(command, `body.${field}`)?.path ?? [field]);
}

async function withFieldFile(
  source: LineSource,
  command: Command,
  content: Content,
  body: unknown,
  given: FieldFile,
): Promise<unknown> {
  const { flag, field, path, file } = given;
  const readAsItIs = mayBeFile(command, content, path) ? openUpload : readText;
  const read = flag === "--from-file-base64" ? readBase64 : readAsItIs;
  const placed = place(body, path, await read(source.files, file, flag));
  if (placed === undefined) throw invalid(`${flag} ${field} ${NO_PLACE}`);
  return placed;
}

const takesFile = ({ resolve }: Command, { mediaType, schema }: Content, name: string) =>
  mediaKind(mediaType) === "multipart" && isBinary(fieldSchema(flatten(schema, resolve), name), resolve);

/** A part that the document says nothing about may be a file too. */
function mayBeFile(command: Command, content: Content, [name, ...inner]: Path): boolean {
  const field = fieldSchema(flatten(content.schema, command.resolve), `${name}`);
  const isUntyped = mediaKind(content.mediaType) === "multipart" && !typesOf(flatten(field, command.resolve));
  return !inner.length && (isUntyped || takesFile(command, content, `${name}`));
}

const findType = (offered: Content[], type: string | null) =>
  offered.find(({ mediaType }) => type && bareMediaType(mediaType) === bareMediaType(type));

/** The preferred media type, unless a `Content-Type`, a field or a file's extension says that another is meant. */
async function chooseContent(
  flags: Flags,
  command: Command,
  fields: TypedField[],
  files: FieldFile[],
): Promise<Content> {
  const offered = command.body?.content ?? [ANY_JSON];
  const [preferred] = offered;
  const stated = flags.header?.["content-type"];
  if (stated) return { ...(findType(offered, stated) ?? preferred), mediaType: stated };
  if (offered.length === 1) return preferred;
  if (fields.length || files.length) return contentForFields(command, offered, fields, files) ?? preferred;
  const file = flags.bodyFile;
  return (file === undefined ? undefined : await contentForFile(command, offered, file)) ?? preferred;
}

function contentForFields(
  command: Command,
  offered: Content[],
  fields: TypedField[],
  files: FieldFile[],
): Content | undefined {
  const { resolve } = command;
  const topName = ({ path }: { path: Path }) => `${path[0]}`;
  const names = [...fields, ...files].map(topName);
  // The same name may be a file in one media type and an object in another.
  const plain = fields.filter(
    ({ path, texts, schema }) => path.length === 1 && !isObject(coerce(texts, schema, resolve)),
  );
  const fileNames = [...plain, ...files].map(topName);
  const structured = offered.filter((content) => takesFields(content, resolve));
  return (
    structured.find((content) => fileNames.some((name) => takesFile(command, content, name))) ??
    structured.find(({ schema }) => names.every((name) => fieldSchema(flatten(schema, resolve), name))) ??
    structured[0]
  );
}

async function contentForFile(
  { resolve }: Command,
  offered: [Content, ...Content[]],
  file: string,
): Promise<Content | undefined> {
  const [preferred] = offered;
  const type = (await import("mime")).default.getType(file);
  const kind = mediaKind(type ?? "");
  const ofKind = (wanted: string) => offered.find(({ mediaType }) => mediaKind(mediaType) === wanted);
  // Where bytes are taken too, YAML stands for JSON only if a schema says what that JSON is.
  const isData = !type || kind === "json" || (isYamlName(file) && !!typesOf(flatten(preferred.schema, resolve)));
  const holdsFields = isData && mediaKind(preferred.mediaType) !== "multipart";
  return (
    findType(offered, type) ??
    (kind === "xml" || kind === "ndjson" ? ofKind(kind) : undefined) ??
    (holdsFields ? undefined : ofKind("binary"))
  );
}

/** An array, where the schema is that of an object and a JSON Patch is on offer, is the patch. */
function asPatch({ line }: LineSource, { body, resolve }: Command, chosen: Content): Content {
  const among = line.flags.header?.["content-type"] ? [chosen] : body?.content;
  const patch = among?.find(({ mediaType }) => bareMediaType(mediaType) === JSON_PATCH);
  const takesArray = ({ schema }: Content) => typesOf(flatten(schema, resolve))?.includes("array") ?? true;
  if (!patch || takesArray(chosen)) return chosen;
  return takesArray(patch) ? patch : { ...patch, schema: {} };
}

/** Refuses a call that uploads a file and names none. */
function requireUpload(command: Command, content: Content, { isUnchecked }: ValueReading): void {
  const file = inputsOf(command).find((input) => input.file && takesFile(command, content, input.name));
  const takesBytes =
    mediaKind(content.mediaType) === "binary" && content.mediaType !== "*/*" && !takesAnyInput(command);
  if (isUnchecked || !(file || takesBytes)) return;
  throw invalid(
    "An upload needs a file.",
    `Give it with ${file ? `--${file.flag}` : "--body-file"} FILE. ${TOO_STRICT}`,
  );
}

function emptyBody(command: Command, content: Content, reading: ValueReading): BodyArgs {
  const { body, resolve } = command;
  requireUpload(command, content, reading);
  if (!body?.required) return {};
  const takesObject = typesOf(flatten(content.schema, resolve))?.includes("object") ?? true;
  if (hasFields(content.mediaType) && takesObject) return { body: withConstants({}, content.schema, resolve), content };
  if (reading.isUnchecked) return {};
  const ways = `${takesFields(content, resolve) ? "--json-body JSON or " : ""}--body-file FILE`;
  throw invalid(`${command.name} needs a body.`, `Give it with ${ways}. ${TOO_STRICT}`);
}

/** Whoever gives a part's file as the whole body needs to hear where it belongs. */
function pointToParts(error: ReinsError): never {
  error.hint ??=
    "Here --body-file takes the fields as JSON or YAML. Send a file with its flag, or --from-file FIELD=PATH.";
  throw error;
}

/** A form as it is sent, read back so that it can be checked. Nested fields, `a[b]=c`, are left to the server. */
function formFields(text: string, schema: Schema, resolve: Resolve): JsonObject | undefined {
  const form = new URLSearchParams(text);
  const view = flatten(schema, resolve);
  const names = [...new Set(form.keys())];
  // Some documents give the whole form as a string.
  if (typesOf(view)?.includes("object") === false) return undefined;
  if (names.some((name) => name.includes("[") && !own(view.properties, name))) return undefined;
  return Object.fromEntries(names.map((name) => [name, coerce(form.getAll(name), fieldSchema(view, name), resolve)]));
}

async function readBodyFile(
  source: LineSource,
  path: string,
  { mediaType, schema }: Content,
  resolve: Resolve,
): Promise<BodyArgs> {
  const what = "--body-file";
  // Swagger documents often leave a body of bytes under their default type, JSON.
  const kind = mediaKind(mediaType) === "json" && schema.format === "binary" ? "binary" : mediaKind(mediaType);
  const isDataForXml = kind === "xml" && (/\.json$/i.test(path) || isYamlName(path));
  if (kind === "binary" || (kind === "xml" && !isDataForXml) || /boundary=/i.test(mediaType))
    return { raw: await openUpload(source.files, path, what) };
  if (!hasFields(mediaType) && !isDataForXml) return { raw: await openText(source, path, what) };

  const explain = kind === "multipart" ? pointToParts : undefined;
  const text = await readText(source.files, path, what).catch(explain);
  if (kind === "form" && /^[^\s{["]+=/.test(text))
    return { raw: text.trimEnd(), body: formFields(text.trimEnd(), schema, resolve) };
  const { value, json } = await parseDataFile(text, path, what).catch(explain);
  return { body: value, raw: kind === "json" ? json : undefined };
}

/** Text is streamed as it is, unless its editor marked it with a BOM, which no server expects. */
async function openText(source: LineSource, path: string, what: string): Promise<BodyArgs["raw"]> {
  const file = await openUpload(source.files, path, what);
  if (file.length === undefined) return file;
  const { hasBom } = await import("../base/encoding.ts");
  const chunks: Uint8Array[] = [];
  for await (const chunk of file.open()) {
    if (!chunks.length && !hasBom(chunk)) return file;
    chunks.push(chunk);
  }
  return chunks.length ? await decodeInput(Buffer.concat(chunks), path, what) : file;
}

/** A multipart body with each path in a binary part replaced by its file. */
async function withFiles(source: LineSource, command: Command, content: Content, body: unknown): Promise<unknown> {
  if (mediaKind(content.mediaType) !== "multipart") return body;
  const view = flatten(content.schema, command.resolve);

  async function openPart(key: string | number, value: unknown): Promise<unknown> {
    const schema = typeof key === "number" ? itemSchema(view, key) : fieldSchema(view, key);
    if (!isBinary(schema, command.resolve)) return value;
    const files: unknown[] = [];
    for (const item of [value].flat())
      files.push(typeof item === "string" ? await openUpload(source.files, item, paramAt(command, [key])) : item);
    return Array.isArray(value) ? files : files[0];
  }

  if (Array.isArray(body)) return await Promise.all(body.map((part, index) => openPart(index, part)));
  if (!isObject(body)) return body;
  const parts: [string, unknown][] = [];
  for (const [name, value] of Object.entries(body)) parts.push([name, await openPart(name, value)]);
  return Object.fromEntries(parts);
}

/** The one document that a JSON-mode command takes. */
export async function readDocument(source: LineSource, given = new Map<string, string>()): Promise<BodyArgs> {
  const { flags } = source.line;
  const text = given.get("input") ?? flags.jsonBody;
  const file = given.get("input-file") ?? flags.bodyFile;
  if (text !== undefined && file !== undefined) throw invalid("Give --input or --input-file, not both.");
  if (text !== undefined) return { body: parseInput(text, "--input") };
  if (file === undefined && (!source.files.isStdinFree() || source.session.host.stdin.isTerminal)) {
    throw invalid(
      "This command needs one JSON document.",
      "Give it with --input JSON or --input-file FILE, or pipe it in.",
    );
  }
  const document = await readText(source.files, file ?? "-", "--input-file");
  if (file === undefined) return { body: parseInput(document, "stdin") };
  return { body: (await parseDataFile(document, file, "--input-file")).value };
}
