/** Writes what was observed as an OpenAPI 3.1 document. */
import { STATUS_CODES } from "node:http";
import type { JsonObject } from "../base/json.ts";
import { clip, kebab } from "../base/text.ts";
import { PLACEHOLDER } from "../base/url.ts";
import { mediaKind } from "../model/http.ts";
import { objectOf } from "../openapi/parse.ts";
import type { Contents, Observations, Observed } from "./observe.ts";
import {
  countIn,
  type Field,
  type Gathered,
  type NamedScheme,
  rankCounts,
  type Sample,
  type Titled,
} from "./sample.ts";
import { findSchemes } from "./security.ts";
import { isCredentialName, isFieldName, type Sensitive } from "./sensitive.ts";
import { type SchemaWriting, type Shape, writeSchema } from "./shapes.ts";

interface Writing {
  sensitive: Sensitive;
  request: SchemaWriting;
  reply: SchemaWriting;
  /** The schemes and the tags that operations have used so far. */
  schemes: Map<string, JsonObject>;
  tags: Map<string, Titled>;
}

/** Headers that belong to the browser, the connection, a cache or a tracer, and not to the API. */
const TRANSPORT_HEADER =
  /^(accept(-.*)?|content-(type|length|encoding|md5)|(proxy-)?authorization|cookie|host|connection|keep-alive|user-agent|origin|referer|sec-.*|cache-control|pragma|priority|dnt|te|expect|transfer-encoding|upgrade.*|if-(none-match|modified-since)|postman-token|trace(parent|state)|baggage|sentry-trace|newrelic|x-(b3|datadog|forwarded|newrelic|amzn)-.*|x-amz-(date|content-sha256|security-token)|x-(request|correlation)-id|x-client-data|alt-used|purpose)$/i;

/** The only values that are copied: they choose how the API answers, and a call may fail without them. */
const CONSTANTS: { name: RegExp; value: RegExp }[] = [
  // Stripe-Version, X-GitHub-Api-Version and Azure's api-version.
  { name: /(^|-)version$/, value: /^(v?\d{1,3}(\.\d{1,3}){0,2}|20\d\d-\d\d(-\d\d)?)([.-][a-z]{1,12})?$/ },
  // Rails, Laravel and Django answer with a page unless it is sent.
  { name: /^x-requested-with$/, value: /^XMLHttpRequest$/ },
];

/** The value of a parameter that every sample sends alike, if it is a constant. */
function findConstant(name: string, place: "query" | "headers", samples: Sample[]): string | undefined {
  const rule = CONSTANTS.find((one) => one.name.test(kebab(name)));
  // A plain `version` in a query chooses a version of the item.
  if (!rule || (place === "query" && !/api/i.test(name))) return undefined;
  const isSent = (field: Field) => !field.isDisabled && field.name.toLowerCase() === name.toLowerCase();
  const [value, ...others] = new Set(samples.map((sample) => sample[place].find(isSent)?.value));
  return !others.length && rule.value.test(value ?? "") ? value : undefined;
}

function writeParameter(name: string, place: string, schema: JsonObject, constant?: string): JsonObject {
  const { description, ...rest } = schema;
  if (constant) return { name, in: place, description, required: true, schema: { type: "string", default: constant } };
  const required = place === "path" || undefined;
  return { name, in: place, description, required, schema: rest };
}

function writeParameters(template: string, observed: Observed, used: NamedScheme[], writing: Writing): JsonObject[] {
  const { samples } = observed;
  const { scrub, isIn } = writing.sensitive;
  const isScheme = (name: string, place: string) =>
    used.some(({ definition }) => definition.in === place && `${definition.name}`.toLowerCase() === name.toLowerCase());
  const writeText = (field?: Field) => ({
    type: "string",
    description: field?.description && scrub(field.description),
  });

  const pathFields = samples.flatMap((sample) => sample.pathFields ?? []).filter(({ description }) => description);
  const inPath = [...template.matchAll(PLACEHOLDER)].map(([, name = ""]) =>
    writeParameter(name, "path", writeText(pathFields.find((field) => field.name === name))),
  );
  const inQuery = [...(observed.query.fields ?? [])]
    .filter(([name]) => !isScheme(name, "query") && !isIn(name) && name !== "_")
    .map(([name, shape]) => {
      const schema = writeSchema(settleText(shape), writing.request);
      return writeParameter(name, "query", schema, findConstant(name, "query", samples));
    });
  const inHeaders = listHeaders(samples)
    .filter(({ name }) => /^[\w-]+$/.test(name) && isFieldName(name) && !isIn(name))
    .filter(({ name }) => !TRANSPORT_HEADER.test(name) && !isScheme(name, "header"))
    .map((field) =>
      writeParameter(field.name, "header", writeText(field), findConstant(field.name, "headers", samples)),
    );
  return [...inPath, ...inQuery, ...inHeaders];
}

function listHeaders(samples: Sample[]): Field[] {
  const headers = new Map<string, Field>();
  for (const sample of samples) {
    for (const header of [sample, ...(sample.variants ?? [])].flatMap((inputs) => inputs.headers))
      if (!headers.has(header.name.toLowerCase())) headers.set(header.name.toLowerCase(), header);
  }
  return [...headers.values()];
}

/** In a query or a form, a field that was ever repeated is a list, and one that was ever a word is text. */
function settleText(shape: Shape): Shape {
  const { types, items } = shape;
  if (items) return { ...shape, types: new Set(["array"]), items: settleText(items) };
  return types.size > 1 ? { ...shape, types: new Set(["string"]) } : shape;
}

function writeContent(contents: Contents, writing: SchemaWriting): JsonObject | undefined {
  const entries = [...contents].map(([mediaType, shape]) => {
    const isForm = ["form", "multipart"].includes(mediaKind(mediaType));
    const settled = new Map([...(shape.fields ?? [])].map(([name, field]) => [name, settleText(field)]));
    const schema = writeSchema(isForm ? { ...shape, fields: settled, others: undefined } : shape, writing);
    if (!writing.isReply) markPasswords(schema);
    return [mediaType, shape.types.size ? { schema } : {}];
  });
  return entries.length ? Object.fromEntries(entries) : undefined;
}

/** Reins hides the value of a `password` field in previews and errors. */
function markPasswords(schema: JsonObject): void {
  for (const [name, field] of Object.entries(objectOf(schema.properties))) {
    const inner = objectOf(field);
    if (inner.type === "string" && isCredentialName(name)) inner.format ??= "password";
    markPasswords(inner);
  }
}

function writeResponses({ replies, samples }: Observed, writing: Writing): JsonObject {
  const named = samples.flatMap((sample) => sample.replies.filter(({ name }) => name));
  const entries = [...replies].map(([status, contents]) => {
    const name = named.find((reply) => reply.status === status)?.name;
    const description = name ? writing.sensitive.scrub(name) : (STATUS_CODES[status] ?? "A reply");
    return [status, { description, content: writeContent(contents, writing.reply) }];
  });
  return entries.length ? Object.fromEntries(entries) : { default: { description: "No reply was recorded." } };
}

/** Postman names a request after its URL until someone renames it, and a URL holds values. */
const isGivenName = (name?: string): name is string =>
  !!name && !/^(\w+ )?(https?:|\/|\{\{)\S*$|^New Request$/.test(name);

function writeProse({ samples }: Observed, { sensitive, tags }: Writing): JsonObject {
  const [summary, ...otherNames] = new Set(samples.map(({ name }) => name).filter(isGivenName));
  const paragraphs = [...new Set(samples.flatMap(({ description }) => description ?? []))];
  if (otherNames.length) paragraphs.push(`Also: ${otherNames.join("; ")}.`);
  // The first tag names the command's module. Collections that were made from documents have folders such as `{id}`.
  const folders = (samples.find((sample) => sample.folders?.length)?.folders ?? [])
    .filter(({ name }) => !/^[{:]/.test(name))
    .map(({ name, description }) => ({
      name: sensitive.scrub(name),
      description: description && sensitive.scrub(description),
    }));
  for (const folder of folders) if (!tags.get(folder.name)?.description) tags.set(folder.name, folder);
  return {
    summary: summary && clip(sensitive.scrub(summary), 200),
    description: sensitive.scrub(paragraphs.join("\n\n")) || undefined,
    tags: folders.length ? [...new Set(folders.map(({ name }) => name).reverse())] : undefined,
  };
}

/** The ways in which an operation's samples authenticate. Each is a list of schemes that were used together. */
function listAlternatives({ samples }: Observed, { sensitive, schemes }: Writing): NamedScheme[][] {
  const alternatives = new Map<string, NamedScheme[]>();
  for (const sample of samples) {
    const found = findSchemes(sample);
    alternatives.set(JSON.stringify(found), found);
  }
  const isSafe = ({ definition: { name = "key", description = "" } }: NamedScheme) =>
    isFieldName(`${name}`) && !sensitive.isIn(`${name} ${description}`);
  return [...alternatives.values()]
    .map((together) => together.filter(isSafe).map((scheme) => declareScheme(scheme, schemes)))
    .filter((together) => together.length);
}

/** Two schemes of one name, such as a header and a cookie called `token`, are told apart by a number. */
function declareScheme({ name: stem, definition }: NamedScheme, schemes: Writing["schemes"]): NamedScheme {
  const spell = (value: JsonObject) => JSON.stringify(value).toLowerCase();
  let name = stem;
  for (let number = 2; spell(schemes.get(name) ?? definition) !== spell(definition); number++)
    name = `${stem}-${number}`;
  if (!schemes.has(name)) schemes.set(name, definition);
  return { name, definition };
}

function writeOperation(template: string, observed: Observed, writing: Writing): JsonObject {
  const alternatives = listAlternatives(observed, writing);
  const parameters = writeParameters(template, observed, alternatives.flat(), writing);
  const content = writeContent(observed.bodies, writing.request);
  const security = alternatives.map((together) => Object.fromEntries(together.map(({ name }) => [name, []])));
  // A sample without credentials may have been saved without them, so only a collection's word makes a call public.
  const isPublic = observed.samples.every(({ schemes }) => schemes?.length === 0);
  return {
    ...writeProse(observed, writing),
    "x-reins-inferred": true,
    security: security.length || isPublic ? security : undefined,
    parameters: parameters.length ? parameters : undefined,
    requestBody: content && { content },
    responses: writeResponses(observed, writing),
  };
}

/** Moves the most common security to the document, and returns it. */
function hoistSecurity(operations: JsonObject[]): unknown {
  const counts = new Map<string, number>();
  for (const { security } of operations)
    if (Array.isArray(security) && security.length) countIn(counts, JSON.stringify(security));
  const [common] = rankCounts(counts)[0] ?? [];
  for (const operation of operations) if (JSON.stringify(operation.security) === common) operation.security = undefined;
  return common && JSON.parse(common);
}

const METHOD_ORDER = ["get", "head", "post", "put", "patch", "delete", "options", "trace"];

export function writeDocument(
  { paths, isPerson, isName }: Observations,
  { name, description }: Gathered,
  server: string | undefined,
  sensitive: Sensitive,
): JsonObject {
  const { scrub, isIn } = sensitive;
  const isData = (key: string) => isIn(key) || isPerson(key);
  const writing: Writing = {
    sensitive,
    request: { isReply: false, scrub, isData, isName },
    reply: { isReply: true, scrub, isData, isName },
    schemes: new Map(),
    tags: new Map(),
  };
  const items = [...paths.keys()].sort().map((template) => {
    const operations = (paths.get(template) ?? [])
      .toSorted((a, b) => METHOD_ORDER.indexOf(a.method) - METHOD_ORDER.indexOf(b.method))
      .map((observed) => [observed.method, writeOperation(template, observed, writing)] as const);
    return [template, Object.fromEntries(operations)] as const;
  });
  const security = hoistSecurity(items.flatMap(([, item]) => Object.values(item)));
  const title = name ? scrub(name) : server && new URL(server).hostname;
  return {
    openapi: "3.1.0",
    info: { title: title || "Imported API", version: "1", description: description && scrub(description) },
    servers: server && [{ url: server }],
    security,
    tags: writing.tags.size ? [...writing.tags.values()] : undefined,
    paths: Object.fromEntries(items),
    components: writing.schemes.size ? { securitySchemes: Object.fromEntries(writing.schemes) } : undefined,
  };
}
