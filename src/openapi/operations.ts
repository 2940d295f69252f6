import { messageOf } from "../base/errors.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import { clip, withoutMarkup } from "../base/text.ts";
import { decode, hasDotSegment } from "../base/url.ts";
import { type Api, type Operation, operationKey, type Problem } from "../model/operation.ts";
import type { Nameable } from "../naming/index.ts";
import { readServer } from "./api.ts";
import { readBehaviour } from "./behaviour.ts";
import { markBracketFields, readReplies, readRequestBody } from "./bodies.ts";
import { readPresentation } from "./curation.ts";
import { followWithContent } from "./media.ts";
import { readParameters, readRequiredAccept } from "./parameters.ts";
import { arrayOf, booleanOf, objectOf, stringOf } from "./parse.ts";
import type { References } from "./references.ts";
import type { Schemas } from "./schemas.ts";
import type { Security } from "./security.ts";
import { upgradeBody, upgradeParameter, upgradeReply } from "./swagger.ts";
import { isSwagger } from "./version.ts";

export interface DocumentReading {
  document: JsonObject;
  api: Api;
  context: string[];
  references: References;
  schemas: Schemas;
  security: Security;
  problems: Problem[];
}

export interface ReadOperation {
  operation: Operation;
  nameable: Nameable;
  hidden: boolean;
  /** The keys of its `responses`. */
  statuses: string[];
  /** The description of its first successful reply. */
  replyDescription?: string;
}

/** The methods that have a field of their own in a path item. */
export const METHODS = new Set(["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"]);
const FIX = "Correct it in the document, or with an overlay.";

/** Tags of these kinds label an operation, and do not say which group it belongs to. */
const LABEL_KINDS = new Set<unknown>(["badge", "audience"]);

/** Reads every operation. One that cannot be read is kept with its `problem`, and does not affect the others. */
export async function readOperations(reading: DocumentReading): Promise<ReadOperation[]> {
  const { document, references, problems } = reading;
  const follow = (node: unknown, where: string) =>
    references.follow(node).catch((error): JsonObject => {
      problems.push({ level: "error", where, message: messageOf(error), fix: FIX });
      return {};
    });
  const paths = { ...(await follow(document.paths, "paths")), ...objectOf(document["x-ms-paths"]) };
  const declaredTags = arrayOf(document.tags).map(objectOf);
  const labels = new Set(declaredTags.filter(({ kind }) => LABEL_KINDS.has(kind)).map(({ name }) => name));
  const found: ReadOperation[] = [];
  for (const [path, rawItem] of Object.entries(paths)) {
    if (path.startsWith("x-")) continue;
    const item = await follow(rawItem, path);
    for (const [method, raw] of listOperations(item, path, problems)) {
      const operation = raw.$ref ? await follow(raw, operationKey({ method, path })) : raw;
      if (raw.$ref && !Object.keys(operation).length) continue;
      const tags = arrayOf(operation.tags).filter((tag) => !labels.has(tag));
      found.push(await readOperation(method, path, { ...operation, tags }, item, reading));
    }
  }
  return found;
}

/** Returns a path's operations by their methods, in lower case. */
function listOperations(item: JsonObject, path: string, problems: Problem[]): Map<string, JsonObject> {
  const operations = new Map<string, JsonObject>();
  for (const [key, raw] of Object.entries(item)) {
    const method = key.toLowerCase();
    if (METHODS.has(method) && isObject(raw) && (key === method || !item[method])) operations.set(method, raw);
  }
  for (const [key, raw] of Object.entries(objectOf(item.additionalOperations))) {
    const method = key.toLowerCase();
    const warn = (message: string) => problems.push({ level: "warning", where: `${key} ${path}`, message, fix: FIX });
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(key) || method === "connect" || operations.has(method) || !isObject(raw)) {
      warn("This additional operation is left out: it is repeated, or is not a request that Reins can send.");
      continue;
    }
    if (key !== key.toUpperCase()) warn(`The method is sent in capitals, as ${key.toUpperCase()}.`);
    operations.set(method, raw);
  }
  return operations;
}

async function readOperation(
  method: string,
  path: string,
  raw: JsonObject,
  item: JsonObject,
  reading: DocumentReading,
): Promise<ReadOperation> {
  const where = operationKey({ method, path });
  const warn = (message: string, fix: string) => void reading.problems.push({ level: "warning", where, message, fix });
  const description = stringOf(raw.description ?? item.description);
  const summary = clip(stringOf(raw.summary ?? item.summary) ?? firstSentence(description ?? ""), 120);
  const id = stringOf(raw.operationId);
  const deprecated = booleanOf(raw.deprecated) || undefined;
  const tags = arrayOf(raw.tags).flatMap((tag) => stringOf(tag) ?? []);
  const nameable = {
    key: where,
    method,
    path,
    id,
    tags,
    summary,
    deprecated,
    fixedName: stringOf(raw["x-reins-name"]),
  };

  const { hidden, ...behaviour } = readBehaviour({ raw, item, nameable, reading, warn });

  const operation: Operation = {
    method,
    path,
    id,
    summary,
    description: description === summary ? undefined : description,
    deprecated,
    inferred: booleanOf(raw["x-reins-inferred"]) || undefined,
    ...behaviour,
    ...readPresentation(raw, where, reading.problems),
    parameters: [],
    server: readServer(raw.servers) ?? readServer(item.servers),
    security: await reading.security.readRequirements(raw.security),
  };
  try {
    if (hasDotSegment(decode(path))) throw new Error('The path has a "." or ".." segment.');
    await readInputs(operation, raw, item, reading, warn);
  } catch (error) {
    operation.problem = messageOf(error);
    reading.problems.push({ level: "error", where, message: operation.problem, fix: FIX });
  }
  const reply = await readOutputs(operation, raw, reading).catch((error) => void warn(messageOf(error), FIX));
  const statuses = Object.keys(objectOf(raw.responses));
  return { operation, nameable, hidden, statuses, replyDescription: stringOf(reply?.description) };
}

async function readInputs(
  operation: Operation,
  raw: JsonObject,
  item: JsonObject,
  { document, references, schemas, api, context }: DocumentReading,
  warn: (message: string, fix: string) => void,
): Promise<void> {
  const where = operationKey(operation);
  const parameters: JsonObject[] = [];
  for (const given of [item.parameters, raw.parameters]) {
    const ref = stringOf(objectOf(given).$ref);
    const list = (ref ? await references.target(ref) : given) ?? [];
    for (const node of [list].flat()) parameters.push(await followWithContent(node, references));
  }
  const upgraded = parameters.map((one) => (one.schema || one.content ? one : upgradeParameter(one)));
  operation.parameters = readParameters(upgraded, {
    where,
    path: operation.path,
    version: document.openapi,
    api,
    context,
    schemas,
    warn,
  });
  const requestBody = raw.requestBody
    ? await followWithContent(raw.requestBody, references)
    : upgradeBody(parameters, raw.consumes ?? document.consumes);
  operation.body =
    requestBody && readRequestBody(requestBody, operation.method, (schema) => schemas.read(schema, where));
  markBracketFields(operation.body, raw);
  operation.accept = readRequiredAccept(upgraded);
}

/** Sets what the operation returns, and gives its first successful reply. */
async function readOutputs(operation: Operation, raw: JsonObject, { document, references, schemas }: DocumentReading) {
  const responses = await references.follow(raw.responses);
  const successes = Object.keys(responses).filter((status) => status.startsWith("2"));
  const replies: JsonObject[] = [];
  for (const status of successes.length ? successes : ["default"]) {
    const reply = await followWithContent(responses[status], references);
    replies.push(isSwagger(document) ? upgradeReply(reply, raw.produces ?? document.produces) : reply);
  }
  const offered = readReplies(replies, (schema) => schemas.read(schema, operationKey(operation), "reply"));
  Object.assign(operation, offered, { accept: operation.accept ?? offered.accept });
  return replies[0];
}

function firstSentence(description: string): string {
  const plain = withoutMarkup(description.slice(0, 600));
  return plain.trim().split(/(?<=[.!?])\s|(?<=。)|\n\s*\n/, 1)[0] ?? "";
}
