import type { Args, Content, Resolve, Schema } from "../../model/command.ts";
import { type ReinsError, ValidationError } from "../../model/errors.ts";
import { essenceOf, hasFields, JSON_PATCH, mediaKind } from "../../model/http.ts";
import { isObject, type JsonObject, own, withValueAt } from "../../model/json.ts";
import { kebab } from "../../model/words.ts";
import { coerce } from "../../schema/coerce.ts";
import { fieldSchema, flatten, isBinary, typesOf } from "../../schema/fold.ts";
import { inputsOf, takesFields } from "../../schema/inputs.ts";
import type { Command } from "../app.ts";
import type { Call } from "../call.ts";
import { decodeInput, openUpload, parseInput, readBase64, readText } from "./files.ts";
import type { Flags } from "./flags.ts";
import { targetOf } from "./line.ts";

/** A value for the body, and its path there. */
export interface Field {
  at: string[];
  value: unknown;
}

type BodyArgs = Pick<Args, "body" | "raw" | "content">;

const ANY_JSON: Content = { mediaType: "application/json", schema: {} };

const invalid = (message: string, hint?: string) => new ValidationError({ subtype: "invalid_body", message, hint });

/** True where a command line gives a body, or a part of one. */
export const givesBody = (flags: Flags, flagged: Field[] = []): boolean =>
  flagged.length > 0 ||
  (flags["json-body"] ?? flags["body-file"] ?? flags["from-file"] ?? flags["from-file-base64"]) !== undefined;

/** The body that a command line gives: whole, with its field flags laid over it. */
export async function readBody(call: Call, command: Command, flagged: Field[] = []): Promise<BodyArgs> {
  const { flags } = call.line;
  const { "json-body": json, "body-file": file } = flags;
  const fromFiles = fieldFiles(flags, command);
  const names: (string | undefined)[] = [];
  for (const { at } of flagged) names.push(at[0]);
  for (const { at } of fromFiles) names.push(at[0]);

  if (json !== undefined && file !== undefined) throw invalid("Give --json-body or --body-file, not both.");
  if (!command.body && !(flags["no-validate"] && command.operation)) {
    throw invalid(
      `${command.name} takes no body.`,
      command.operation && "If the document is wrong, add --no-validate.",
    );
  }
  let content = await chooseContent(call, command, names, flagged);
  if (!givesBody(flags, flagged)) return emptyBody(call, command, content);

  let whole: BodyArgs = {};
  if (file !== undefined) whole = await readBodyFile(call, file, content);
  else if (json !== undefined)
    whole = { body: parseInput(json, "--json-body"), raw: mediaKind(content.mediaType) === "json" ? json : undefined };
  if (Array.isArray(whole.body)) content = asPatch(call, command, content);
  if (!names.length) return { ...whole, body: await withFiles(call, command, content, whole.body), content };
  if (whole.body === undefined ? whole.raw : !isObject(whole.body))
    throw invalid("Field flags can be laid only over a JSON object.");

  let body = flagged.reduce((root, { at, value }) => withValueAt(root, at, value), whole.body);
  for (const { at, path, what } of fromFiles) {
    const asPart = mayBeFile(command, content, at);
    const read = what === "--from-file-base64" ? readBase64 : asPart ? openUpload : readText;
    body = withValueAt(body, at, await read(call, path, what));
  }
  return { body: await withFiles(call, command, content, body), content };
}

function fieldFiles(flags: Flags, command: Command): { at: string[]; path: string; what: string }[] {
  const files = [];
  for (const flag of ["from-file", "from-file-base64"] as const)
    for (const [field, path] of flags[flag] ?? [])
      files.push({ at: fieldPath(command, field), path, what: `--${flag}` });
  return files;
}

/** A field by its exact name or path, or by its flag. */
function fieldPath(command: Command, field: string): string[] {
  const fields = inputsOf(command).filter(({ parameter }) => !parameter);
  const named = fields.find(({ name }) => name === field) ?? fields.find(({ name }) => kebab(name) === field);
  return named ? [named.name] : (targetOf(command, `body.${field}`)?.path ?? [field]);
}

const takesFile = ({ resolve }: Command, { mediaType, schema }: Content, name: string) =>
  mediaKind(mediaType) === "multipart" && isBinary(fieldSchema(flatten(schema, resolve), name), resolve);

/** A part that the document says nothing about may be a file too. */
function mayBeFile(command: Command, content: Content, [name = "", ...inner]: string[]): boolean {
  const field = fieldSchema(flatten(content.schema, command.resolve), name);
  const isUntyped = mediaKind(content.mediaType) === "multipart" && !typesOf(flatten(field, command.resolve));
  return !inner.length && (isUntyped || takesFile(command, content, name));
}

/** The preferred media type, unless a `Content-Type`, a field or a file's extension says that another is meant. */
async function chooseContent(
  { line: { flags } }: Call,
  command: Command,
  names: (string | undefined)[],
  flagged: Field[],
): Promise<Content> {
  const offered = command.body?.content ?? [ANY_JSON];
  const [preferred] = offered;
  const ofType = (type?: string | null) =>
    offered.find(({ mediaType }) => type && essenceOf(mediaType) === essenceOf(type));
  const stated = flags.header?.["content-type"];
  if (stated) return { ...(ofType(stated) ?? preferred), mediaType: stated };
  if (offered.length === 1) return preferred;

  if (names.length) {
    const lists = (content: Content) =>
      names.every((name = "") => fieldSchema(flatten(content.schema, command.resolve), name));
    const structured = offered.filter((content) => takesFields(content, command.resolve));
    const paths = names.filter((_, index) => !isObject(flagged[index]?.value));
    const withFile = structured.find((content) => paths.some((name = "") => takesFile(command, content, name)));
    return withFile ?? structured.find(lists) ?? structured[0] ?? preferred;
  }
  const file = flags["body-file"];
  if (file === undefined) return preferred;
  const type = (await import("mime")).default.getType(file);
  const takesBytes = offered.find(({ mediaType }) => mediaKind(mediaType) === "binary");
  const mayBeJson = (!type || mediaKind(type) === "json") && mediaKind(preferred.mediaType) !== "multipart";
  const ofKind = offered.find(
    ({ mediaType }) =>
      ["xml", "ndjson"].includes(mediaKind(mediaType)) && mediaKind(mediaType) === mediaKind(type ?? ""),
  );
  return ofType(type) ?? ofKind ?? (mayBeJson ? undefined : takesBytes) ?? preferred;
}

/** An array, where the schema is that of an object and a JSON Patch is on offer, is the patch. */
function asPatch({ line }: Call, { body, resolve }: Command, chosen: Content): Content {
  const among = line.flags.header?.["content-type"] ? [chosen] : body?.content;
  const patch = among?.find(({ mediaType }) => essenceOf(mediaType) === JSON_PATCH);
  const takesArray = ({ schema }: Content) => typesOf(flatten(schema, resolve))?.includes("array") ?? true;
  if (!patch || takesArray(chosen)) return chosen;
  return takesArray(patch) ? patch : { ...patch, schema: {} };
}

function emptyBody({ line }: Call, command: Command, content: Content): BodyArgs {
  const { body, resolve } = command;
  const kind = mediaKind(content.mediaType);
  const view = flatten(content.schema, resolve);
  const file = inputsOf(command).find((input) => input.file && takesFile(command, content, input.name));
  const isObjectBody = hasFields(content.mediaType) && (typesOf(view)?.includes("object") ?? true);
  if (file || (kind === "binary" && content.mediaType !== "*/*" && !command.open)) {
    throw invalid("An upload needs a file.", `Give it with ${file ? `--${file.flag}` : "--body-file"} FILE.`);
  }
  if (!body?.required) return {};
  if (isObjectBody) return { body: {}, content };
  if (line.flags["no-validate"]) return {};
  throw invalid(
    `${command.name} needs a body.`,
    `Give it with ${takesFields(content, resolve) ? "--json-body JSON or " : ""}--body-file FILE.`,
  );
}

/** Whoever gives a part's file as the whole body needs to hear where it belongs. */
function pointToParts(error: ReinsError): never {
  error.hint ??= "Here --body-file takes the fields as JSON. Send a file with its flag, or --from-file FIELD=PATH.";
  throw error;
}

/** A form as it is sent, read back so that it can be checked. Nested fields, `a[b]=c`, are left to the server. */
function formFields(text: string, schema: Schema, resolve: Resolve): JsonObject | undefined {
  const [form, view] = [new URLSearchParams(text), flatten(schema, resolve)];
  const names = [...new Set(form.keys())];
  // Some documents give the whole form as a string.
  if (typesOf(view)?.includes("object") === false) return undefined;
  if (names.some((name) => name.includes("[") && !own(view.properties, name))) return undefined;
  return Object.fromEntries(names.map((name) => [name, coerce(form.getAll(name), fieldSchema(view, name), resolve)]));
}

async function readBodyFile(call: Call, path: string, { mediaType, schema }: Content): Promise<BodyArgs> {
  const what = "--body-file";
  // Swagger documents often leave a body of bytes under their default type, JSON.
  const kind = mediaKind(mediaType) === "json" && schema.format === "binary" ? "binary" : mediaKind(mediaType);
  const isJsonForXml = kind === "xml" && /\.json$/i.test(path);
  if (kind === "binary" || (kind === "xml" && !isJsonForXml) || /boundary=/i.test(mediaType))
    return { raw: await openUpload(call, path, what) };
  if (!hasFields(mediaType) && !isJsonForXml) {
    // Text is streamed as it is, unless its editor marked it with a BOM, which no server expects.
    const file = await openUpload(call, path, what);
    const chunks: Uint8Array[] = [];
    const { hasBom } = await import("../../host/text.ts");
    for await (const chunk of file.length === undefined ? [] : file.open()) {
      if (chunks.push(chunk) === 1 && !hasBom(chunk)) break;
    }
    return { raw: chunks[0] && hasBom(chunks[0]) ? await decodeInput(Buffer.concat(chunks), path, what) : file };
  }
  const text = await readText(call, path, what).catch(kind === "multipart" ? pointToParts : undefined);
  if (kind === "form" && /^[^\s{["]+=/.test(text))
    return { raw: text.trimEnd(), body: formFields(text.trimEnd(), schema, call.command.resolve) };
  return { body: parseInput(text, `${what} ${path}`), raw: kind === "json" ? text : undefined };
}

/** The body with each path in a binary field replaced by its file. */
async function withFiles(call: Call, command: Command, content: Content, body: unknown): Promise<unknown> {
  if (mediaKind(content.mediaType) !== "multipart" || !isObject(body)) return body;
  if (!Object.keys(body).length) emptyBody(call, command, content);
  let filled: unknown = body;
  for (const name of Object.keys(body).filter((name) => takesFile(command, content, name))) {
    const value = own(body, name);
    const files: unknown[] = [];
    for (const item of [value].flat())
      files.push(typeof item === "string" ? await openUpload(call, item, `--${kebab(name)}`) : item);
    filled = withValueAt(filled, [name], Array.isArray(value) ? files : files[0]);
  }
  return filled;
}

/** The one document that a JSON-mode command takes. */
export async function readDocument(call: Call, given = new Map<string, string>()): Promise<BodyArgs> {
  const { flags } = call.line;
  const [text, file] = [given.get("input") ?? flags["json-body"], given.get("input-file") ?? flags["body-file"]];
  if (text !== undefined && file !== undefined) throw invalid("Give --input or --input-file, not both.");
  if (text !== undefined) return { body: parseInput(text, "--input") };
  if (file === undefined && (call.stdinOwner || call.session.host.stdin.isTerminal)) {
    throw invalid(
      "This command needs one JSON document.",
      "Give it with --input JSON or --input-file FILE, or pipe it in.",
    );
  }
  return {
    body: parseInput(
      await readText(call, file ?? "-", "--input-file"),
      file === undefined ? "stdin" : `--input-file ${file}`,
    ),
  };
}
