import type { JsonObject } from "../base/json.ts";
import { clip, kebab } from "../base/text.ts";
import type { Described } from "../english/wording.ts";
import { moduleOf } from "../model/command.ts";
import type { Guess, StatedEffects } from "../model/effects.ts";
import { type Api, type Operation, operationKey, type Problem } from "../model/operation.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { type Naming, type NamingOptions, nameOperations } from "../naming/index.ts";
import { flatten, typesOf } from "../schema/fold.ts";
import { absoluteServer, readApi } from "./api.ts";
import { applyStatedEffects } from "./behaviour.ts";
import { finishBody, nameXmlComponents } from "./bodies.ts";
import { findShortClashes, findUnknownColumns, listNamingProblems, readMount } from "./curation.ts";
import { checkExtensions } from "./extensions.ts";
import { guessEffects } from "./guessed-effects.ts";
import { addImpliedKey } from "./implied-key.ts";
import { type ReadOperation, readOperations } from "./operations.ts";
import { requireVersionHeaders } from "./parameters.ts";
import { arrayOf, objectOf, parseApiDocument, stringOf } from "./parse.ts";
import { createReferences, type Fetch } from "./references.ts";
import { createSchemas } from "./schemas.ts";
import { createSecurity } from "./security.ts";
import { checkVersion, isAtLeast } from "./version.ts";

export interface DocumentFile {
  bytes: Uint8Array;
  /** The name that errors use for the file. */
  name: string;
}

export interface CompileOptions extends NamingOptions {
  /** Where the document is, for the references and servers that are relative to it. */
  location: URL;
  fetch: Fetch;
  overlay?: DocumentFile;
  effects?: StatedEffects;
  /** Replaces the guess of each effect. The trainer in bench/effects collects its examples this way. */
  guess?: (operation: Described) => Guess;
}

export interface CompiledCommand {
  name: string;
  operation: Operation;
  detail?: Operation;
  tags: string[];
}

export interface Compiled {
  api: Api;
  /** The document's server as an absolute URL, where it has one. */
  baseUrl?: string;
  commands: CompiledCommand[];
  hidden: Operation[];
  schemas: Map<string, Schema>;
  /** Descriptions of modules, by name. */
  topics: Map<string, string>;
  names: Record<string, string>;
  problems: Problem[];
}

/** Compiles a document into named commands. */
export async function compile({ bytes, name }: DocumentFile, options: CompileOptions): Promise<Compiled> {
  const { location, overlay, context } = options;
  const { value, problems } = await parseApiDocument(bytes, name);
  let document = value;
  problems.unshift(...checkVersion("OpenAPI", document.openapi, name));
  if (overlay) {
    const { applyOverlay } = await import("./overlay.ts");
    document = await applyOverlay(document, overlay, problems);
  }
  checkExtensions(document, name, problems);

  const references = createReferences(document, location, options.fetch, problems);
  const security = await createSecurity(document, references, problems);
  const api = await readApi(document, location, security);
  const reader = createSchemas(references, document);
  const found = await readOperations({ document, api, context, references, schemas: reader, security, problems });
  const schemas = await reader.finish((where, message) =>
    problems.push({ level: "warning", where, message: `${message} Any value passes there.`, fix: "Correct the $ref." }),
  );
  const operations = found.map(({ operation }) => operation);
  normaliseServers(api, operations, location);
  security.finish(api, operations, context);
  addImpliedKey(api, operations);
  problems.push(...findRepeatedIds(operations));

  const shown = new Map(found.filter(({ hidden }) => !hidden).map((one) => [one.nameable.key, one]));
  const resolve: Resolve = (ref) => schemas.get(ref);
  finishInputs(operations, schemas, document.openapi);
  guessEffects(found, resolve, options.guess);
  applyStatedEffects(operations, options.effects, problems);
  const nameables = [...shown.values()].map((one) => ({
    ...one.nameable,
    effect: one.operation.effect,
    returnsList: returnsList(one, resolve),
  }));
  api.mount = readMount(document, options, problems);
  const naming = nameOperations(nameables, { ...options, mount: api.mount });
  const commands = assembleCommands(naming, shown, api.mount);
  problems.push(...listNamingProblems(naming));
  for (const { operation, detail } of commands) {
    const forms = detail ? [operation, detail] : [operation];
    if (reader.hasShortFlags()) problems.push(...findShortClashes(forms, resolve));
    problems.push(...forms.flatMap((form) => findUnknownColumns(form, resolve)));
  }

  return {
    api,
    baseUrl: absoluteServer(api.server, location),
    commands,
    hidden: found.filter(({ hidden }) => hidden).map(({ operation }) => operation),
    schemas,
    topics: readTopics(document),
    names: naming.names,
    problems,
  };
}

/**
 * Pairs names with their operations, and features those that an author has named. If all are named and there is no
 * mount, as in a gateway's document, none stands out.
 */
function assembleCommands(naming: Naming, shown: Map<string, ReadOperation>, mount?: string): CompiledCommand[] {
  const refused = new Set(naming.clashes.map(({ key }) => key));
  const isNamed = ({ nameable }: ReadOperation) => nameable.fixedName !== undefined && !refused.has(nameable.key);
  const canFeature = !!mount || ![...shown.values()].every(isNamed);
  return naming.commands.flatMap(({ name, key, detailKey }) => {
    const main = shown.get(key);
    if (!main) return [];
    const { operation, nameable } = main;
    if (canFeature && isNamed(main) && moduleOf(name) !== mount) operation.featured = true;
    return { name, operation, detail: shown.get(detailKey ?? "")?.operation, tags: nameable.tags };
  });
}

function readTopics(document: JsonObject): Map<string, string> {
  const topics = new Map<string, string>();
  for (const { name, description, summary } of arrayOf(document.tags).map(objectOf)) {
    topics.set(kebab(stringOf(name) ?? ""), clip(stringOf(description) ?? stringOf(summary) ?? "", 100));
  }
  return topics;
}

/** Runs the steps that follow references, and so must wait until every schema has been read. */
function finishInputs(operations: Operation[], schemas: Map<string, Schema>, version: unknown): void {
  const resolve: Resolve = (ref) => schemas.get(ref);
  const bodies = operations.flatMap(({ body }) => body ?? []);
  if (isAtLeast(version, "3.2")) nameXmlComponents(bodies, schemas);
  for (const body of bodies) finishBody(body, resolve, version);
  for (const { parameters } of operations) requireVersionHeaders(parameters, resolve);
}

/** Keeps an operation's server only where it differs from the API's. */
function normaliseServers(api: Api, operations: Operation[], location: URL): void {
  if (operations.every(({ server }) => server)) api.server ??= operations[0]?.server;
  const main = absoluteServer(api.server, location) ?? api.server;
  for (const operation of operations) {
    const server = operation.server && (absoluteServer(operation.server, location) ?? operation.server);
    operation.server = server === main ? undefined : server;
  }
}

function findRepeatedIds(operations: Operation[]): Problem[] {
  const first = new Map<string | undefined, string>();
  return operations.flatMap((operation): Problem[] => {
    const where = operationKey(operation);
    const other = first.get(operation.id);
    if (operation.id && !other) first.set(operation.id, where);
    const message = `${other} has the same operationId, ${operation.id}.`;
    return other ? [{ level: "warning", where, message, fix: `Make it unique, or call it as "${where}".` }] : [];
  });
}

/**
 * Guesses from its schema whether a GET returns a list, which affects its command's name. `paging/list.ts` has finer
 * rules for real replies. They are not shared, because a change to paging must never rename a command.
 */
function returnsList({ operation: { returns, method } }: ReadOperation, resolve: Resolve): boolean | undefined {
  if (!returns || method !== "get") return undefined;
  const isArray = (schema: Schema) => !!typesOf(flatten(schema, resolve))?.includes("array");
  if (isArray(returns)) return true;
  const { properties } = flatten(returns, resolve);
  return properties && !properties.id && Object.values(properties).some(isArray);
}
