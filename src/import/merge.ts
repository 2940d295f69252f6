/**
 * Adds what is new to a document that people have edited. Nothing that is there is changed. To keep deletions too, the
 * document records a short hash of each part that was ever imported, and such a part is not added again.
 */
import { Document, isAlias, isMap, isSeq, parseDocument, visit, type YAMLMap, type YAMLSeq } from "yaml";
import { hashText } from "../base/hash.ts";
import { isObject, type JsonObject, own, parseNumber, stringifyJson } from "../base/json.ts";
import { decode, PLACEHOLDER } from "../base/url.ts";
import { arrayOf, objectOf } from "../openapi/parse.ts";
import { isRouteWord } from "./paths.ts";
import { badImport } from "./sample.ts";

const RECORD = "x-imported";
const RECORD_COMMENT = " What has been imported, so that `reins import --merge` does not bring back what you delete.";
const HASH_LETTERS = "bcdfghjkmnpqrstv";

/** A hash is spelled in letters, so that a search for a word or a number does not find it. */
const hashPart = (part: string) =>
  hashText(part)
    .toString(16)
    .replace(/./g, (digit) => HASH_LETTERS.charAt(Number.parseInt(digit, 16)));

export interface Merged {
  text: string;
  /** The operations that were added. */
  added: string[];
  /** The operations that were there, and got more inputs or replies. */
  extended: string[];
}

interface Merge {
  document: Document;
  /** The parts that earlier runs imported. */
  before: ReadonlySet<string>;
  /** Those, and the parts that this run has met. */
  record: Set<string>;
  additions: number;
}

export function parseExisting(text: string, file: string): Document {
  const document = parseDocument(text, { intAsBigInt: true });
  const [error] = document.errors;
  if (error) {
    const line = error.linePos?.[0].line ?? 1;
    throw badImport(`${file}, line ${line}: it is not valid YAML or JSON, so nothing was merged.`, { cause: error });
  }
  if (/^3(\.|$)/.test(`${document.get("openapi")}`)) return document;
  throw badImport(`${file} is not an OpenAPI 3 document, so nothing was merged.`);
}

/** Records a part, and says whether this is the first run to import it. */
function isNew({ before, record }: Merge, part: string): boolean {
  record.add(hashPart(part));
  return !before.has(hashPart(part));
}

/** The map that a node is, or refers to within the document. */
function follow({ document }: Merge, start: unknown): YAMLMap | undefined {
  let node = start;
  const seen = new Set<unknown>();
  while (!seen.has(node)) {
    seen.add(node);
    if (isAlias(node)) node = node.resolve(document);
    if (!isMap(node)) return undefined;
    const ref = node.get("$ref");
    if (typeof ref !== "string") return node;
    if (!ref.startsWith("#/")) return undefined;
    const keys = ref.split("/").map((key) => decode(key).replaceAll("~1", "/").replaceAll("~0", "~"));
    node = document.getIn(keys.slice(1), true);
  }
  return undefined;
}

/** A status may be written as a number or as a text. */
const childOf = (map: YAMLMap | undefined, key: string): unknown =>
  map?.items.find((pair) => `${pair.key}` === key)?.value ?? undefined;

function createNode({ document }: Merge, value: unknown): unknown {
  const node = document.createNode(value, { aliasDuplicateObjects: false });
  // A short list or a schema of one type is easiest to read on one line.
  visit(node, {
    Seq(_, seq) {
      if (!seq.items.some((item) => isMap(item))) seq.flow = true;
    },
    Map(_, map) {
      if (map.items.every(({ key, value }) => /^(type|format|default)$/.test(`${key}`) && !isMap(value)))
        map.flow = true;
    },
  });
  return node;
}

function put(merge: Merge, map: YAMLMap, key: string, value: unknown): void {
  if (!map.items.length) map.flow = false;
  map.set(merge.document.createNode(key), createNode(merge, value));
  merge.additions++;
}

function append(merge: Merge, map: YAMLMap, key: string, value: unknown): void {
  const list = childOf(map, key);
  if (!isSeq(list)) put(merge, map, key, [value]);
  else {
    list.add(createNode(merge, value));
    merge.additions++;
  }
}

/** The keys that a merge goes into, and those among them whose own keys are names. */
const SINGLE_PARTS = ["requestBody", "schema", "items"];
const NAMED_PARTS = ["responses", "content", "properties"];

/** A schema that someone has rebuilt from alternatives or parts may list a field anywhere. */
const isRebuilt = (map: YAMLMap) => ["allOf", "anyOf", "oneOf", "<<"].some((key) => map.has(key));

/** Adds the new parts of `fresh` to `node`. Where there is no node, they are only recorded. */
function mergeParts(merge: Merge, node: unknown, fresh: unknown, trail: string): void {
  const found = follow(merge, node);
  const map = found && !isRebuilt(found) ? found : undefined;
  for (const key of SINGLE_PARTS) {
    const value = own(objectOf(fresh), key);
    if (value) mergePart(merge, () => map, childOf(map, key), key, value, `${trail} ${key}`);
  }
  for (const key of NAMED_PARTS) {
    function holder(): YAMLMap | undefined {
      if (map && !childOf(map, key)) put(merge, map, key, {});
      return follow(merge, childOf(map, key));
    }
    for (const [name, value] of Object.entries(objectOf(own(objectOf(fresh), key)))) {
      const present = childOf(follow(merge, childOf(map, key)), name);
      // A `default` reply only says that none was recorded.
      if (key !== "responses" || name !== "default") mergePart(merge, holder, present, name, value, `${trail} ${name}`);
    }
  }
}

function mergePart(
  merge: Merge,
  holder: () => YAMLMap | undefined,
  present: unknown,
  key: string,
  value: unknown,
  trail: string,
): void {
  const map = isNew(merge, trail) && !present ? holder() : undefined;
  if (map) put(merge, map, key, value);
  mergeParts(merge, present, value, trail);
}

const listItems = (list: unknown): unknown[] => (isSeq(list) ? (list as YAMLSeq).items : []);
const identify = (place: unknown, name: unknown) => `${place} ${place === "header" ? `${name}`.toLowerCase() : name}`;

function mergeParameters(merge: Merge, maps: (YAMLMap | undefined)[], fresh: JsonObject, trail: string): void {
  const [operation] = maps;
  const present = maps
    .flatMap((map) => listItems(childOf(map, "parameters")))
    .map((node) => follow(merge, node))
    .map((parameter) => identify(parameter?.get("in"), parameter?.get("name")));
  for (const parameter of arrayOf(fresh.parameters).filter(isObject)) {
    const id = identify(parameter.in, parameter.name);
    if (parameter.in === "path" || !isNew(merge, `${trail} ${id}`) || present.includes(id)) continue;
    // Calls without it have been seen, so it is not required.
    if (operation) append(merge, operation, "parameters", { ...parameter, required: undefined });
  }
}

const blankTemplate = (template: string) => template.replace(PLACEHOLDER, "{}");

/** True if a template has parameters where a path has words that could be values. */
function covers(template: string, path: string): boolean {
  const parts = blankTemplate(template).split("/");
  const words = blankTemplate(path).split("/");
  const fits = (word: string, index: number) => word === parts[index] || (parts[index] === "{}" && !isRouteWord(word));
  return parts.length === words.length && words.every(fits);
}

/** Finds the document's spelling of a path: with other names for its parameters, or with more that a person has made. */
function createPathFinder({ before }: Merge, paths: YAMLMap): (path: string, method: string) => string {
  const templates = paths.items.map(({ key }) => `${key}`);
  const byBlank = new Map(templates.map((template) => [blankTemplate(template), template]));
  return (path, method) =>
    byBlank.get(blankTemplate(path)) ??
    templates.find(
      (template) => !before.has(hashPart(`${method} ${blankTemplate(template)}`)) && covers(template, path),
    ) ??
    path;
}

/** Gives an operation's path parameters the names that the document's template has. */
function renameParameters(operation: JsonObject, template: string): JsonObject {
  const all = arrayOf(operation.parameters).filter(isObject);
  const inPath = [...template.matchAll(PLACEHOLDER)].map(
    ([, name]) =>
      all.find((parameter) => parameter.in === "path" && parameter.name === name) ?? {
        name,
        in: "path",
        required: true,
        schema: { type: "string" },
      },
  );
  const parameters = [...inPath, ...all.filter((parameter) => parameter.in !== "path")];
  return { ...operation, parameters: parameters.length ? parameters : undefined };
}

function mergePaths(merge: Merge, paths: YAMLMap, fresh: JsonObject): Omit<Merged, "text"> {
  const findPath = createPathFinder(merge, paths);
  const added: string[] = [];
  const extended: string[] = [];
  const operations = Object.entries(fresh).flatMap(([path, item]) =>
    Object.entries(objectOf(item)).map(([method, operation]) => ({ path, method, operation: objectOf(operation) })),
  );
  for (const { path, method, operation } of operations) {
    const template = findPath(path, method);
    const trail = `${method} ${blankTemplate(path)}`;
    const item = follow(merge, childOf(paths, template));
    const present = follow(merge, childOf(item, method));
    const label = `${method.toUpperCase()} ${template}`;
    if (isNew(merge, trail) && !present && (item || !paths.has(template))) {
      const renamed = renameParameters(operation, template);
      if (item) put(merge, item, method, renamed);
      else put(merge, paths, template, { [method]: renamed });
      added.push(label);
    }
    const { additions } = merge;
    mergeParameters(merge, [present, item], operation, trail);
    mergeParts(merge, present, operation, trail);
    if (merge.additions > additions) extended.push(label);
  }
  return { added, extended };
}

function ensureMap(merge: Merge, parent: YAMLMap, key: string): YAMLMap {
  if (!follow(merge, childOf(parent, key))) put(merge, parent, key, {});
  return follow(merge, childOf(parent, key)) ?? parent;
}

function mergeTags(merge: Merge, root: YAMLMap, fresh: JsonObject): void {
  const names = listItems(childOf(root, "tags")).map((tag) => follow(merge, tag)?.get("name"));
  for (const tag of arrayOf(fresh.tags).filter(isObject))
    if (isNew(merge, `tag ${tag.name}`) && !names.includes(tag.name)) append(merge, root, "tags", tag);
}

const identifyScheme = ({ type, scheme, in: place, name }: JsonObject) =>
  `${[type, scheme, place, name]}`.toLowerCase();

/** Declares the new schemes, and returns the document's name for each fresh one. One that was deleted has none. */
function mergeSchemes(merge: Merge, root: YAMLMap, fresh: JsonObject): Map<string, string> {
  const declared = follow(merge, root.getIn(["components", "securitySchemes"], true));
  const present = Object.entries(objectOf(declared?.toJS(merge.document)));
  const names = new Map<string, string>();
  for (const [name, definition] of Object.entries(objectOf(objectOf(fresh.components).securitySchemes))) {
    const id = identifyScheme(objectOf(definition));
    const [same] = present.find(([, other]) => identifyScheme(objectOf(other)) === id) ?? [];
    const isTaken = present.some(([other]) => other === name);
    if (isNew(merge, `scheme ${id}`) && !same) {
      const free = isTaken ? `${name}-imported` : name;
      put(merge, ensureMap(merge, ensureMap(merge, root, "components"), "securitySchemes"), free, definition);
      names.set(name, free);
    } else if (same ?? isTaken) names.set(name, same ?? name);
  }
  return names;
}

/** The fresh paths, in which each operation states its security wherever the document's own is another. */
function restateSecurity(merge: Merge, root: YAMLMap, fresh: JsonObject, names: Map<string, string>): JsonObject {
  const general = childOf(root, "security");
  const stated = JSON.stringify(isSeq(general) ? general.toJS(merge.document) : undefined);
  const rename = (requirement: unknown) => Object.keys(objectOf(requirement)).map((name) => [names.get(name), []]);
  const paths = structuredClone(objectOf(fresh.paths));
  for (const operation of Object.values(paths).flatMap((item) => Object.values(objectOf(item)).filter(isObject))) {
    const given = operation.security ?? fresh.security;
    const renamed = arrayOf(given).map(rename);
    const security = renamed.map((entries) => Object.fromEntries(entries));
    const isUsable = given && renamed.flat().every(([name]) => name);
    operation.security = isUsable && JSON.stringify(security) !== stated ? security : undefined;
  }
  return paths;
}

/** Merges a fresh document into an existing one, or into an empty one. */
export function mergeDocument(fresh: JsonObject, existing: Document | undefined, asJson: boolean): Merged {
  const document = existing ?? new Document({ ...fresh, tags: undefined, paths: undefined, components: undefined });
  const root = document.contents as YAMLMap;
  const before = new Set(`${root.get(RECORD) ?? ""}`.split(/\s+/).filter(Boolean));
  const merge: Merge = { document, before, record: new Set(before), additions: 0 };

  mergeTags(merge, root, fresh);
  const paths = ensureMap(merge, root, "paths");
  const names = mergeSchemes(merge, root, fresh);
  const changes = mergePaths(merge, paths, restateSecurity(merge, root, fresh, names));

  const key = document.createNode(RECORD);
  key.commentBefore = RECORD_COMMENT;
  root.set(root.has(RECORD) ? RECORD : key, [...merge.record].join(" "));
  return { ...changes, text: asJson ? writeJson(document) : document.toString({ lineWidth: 0 }) };
}

/** Integers are parsed as `bigint`, so that a long one keeps its digits. */
function writeJson(document: Document): string {
  const exact = (_: unknown, value: unknown) => (typeof value === "bigint" ? parseNumber(`${value}`) : value);
  return `${stringifyJson(document.toJS({ reviver: exact }), 2)}\n`;
}
