import { messageOf } from "../base/errors.ts";
import { isObject, type JsonObject, setOwn } from "../base/json.ts";
import { decode, textBefore } from "../base/url.ts";
import type { Problem } from "../model/operation.ts";
import { objectOf, parseDocument } from "./parse.ts";
import { isAtLeast } from "./version.ts";

/** Reads a `file:` or `http(s):` URL. */
export type Fetch = (url: URL) => Promise<Uint8Array>;

export class BrokenReference extends Error {}

export interface References {
  /** Returns the canonical form of a `$ref`. It is relative to the document, so that it names no local folder. */
  canonical(ref: string): string;
  /** Converts a URI from another field of the main document to a canonical `$ref`. */
  fromUri(uri: string): string;
  /** Returns the value that a reference points at. Other files are read when they are first needed. */
  target(ref: string): Promise<unknown>;
  /** Returns `node`, or the object that it refers to. Fields beside a `$ref` override those of the target. */
  follow(node: unknown): Promise<JsonObject>;
}

/** What the references in one part of a file are relative to. */
interface Scope {
  /** Where the file was read from. */
  file: URL;
  /** The nearest `$id`, else the file's `$self`, else `file`. */
  base: URL;
  /** The schema that has that `$id`. */
  resource?: JsonObject;
}

const MAX_FILES = 10_000;
const MAX_HOPS = 64;
/** Prefixes a reference from a remote document to a local file, which fails when it is followed. */
const BLOCKED = "blocked:";

export function createReferences(root: JsonObject, location: URL, fetch: Fetch, problems: Problem[]): References {
  const files = new Map<string, Promise<unknown>>();
  const targets = new Map<string, Promise<unknown>>();
  /** Documents and schemas by their `$self`, `$id` or anchor. */
  const identified = new Map<string, unknown>();
  /** For a URI that came from a `$self` or an `$id`, the file that the same reference names without them. */
  const neighbours = new Map<string, { key: string; fromId: boolean }>();
  const rootScope = enterFile(root, location);
  let isRootIndexed = false;

  const keyFor = (url: URL) => (url.href === rootScope.base.href ? "" : relative(location, url));

  /** Returns the canonical spelling of a reference that stands in `scope`. */
  function canonicalIn(ref: string, scope: Scope): string {
    const { file, base } = scope;
    const [path = "", pointer = ""] = ref.replaceAll("\\", "/").split("#");
    if (!path) return `${keyFor(isInResource(pointer, scope) ? base : file)}#${pointer}`;
    if (!URL.canParse(path, file.href)) return ref;
    const nearby = new URL(path, file);
    const url = URL.canParse(path, base.href) ? new URL(path, base) : nearby;
    if (url.protocol === "file:" && file.protocol !== "file:") return BLOCKED + ref;
    if (url.href !== nearby.href) neighbours.set(keyFor(url), { key: keyFor(nearby), fromId: !!scope.resource });
    return `${keyFor(url)}#${pointer}`;
  }

  /** Records a file's identifiers, and rewrites its references so that they mean the same anywhere. */
  function index(document: unknown, fileScope: Scope): void {
    identified.set(keyFor(fileScope.base), document);
    walk(document, fileScope, (node, scope) => {
      if (scope.resource === node && !identified.has(keyFor(scope.base))) identified.set(keyFor(scope.base), node);
      for (const anchor of [node.$anchor, node.$dynamicAnchor].filter((name) => typeof name === "string")) {
        for (const url of [scope.file, fileScope.base, scope.base]) identified.set(`${keyFor(url)}#${anchor}`, node);
      }
      if (scope.base !== location) rewriteReferences(node, (ref) => canonicalIn(ref, scope));
    });
  }

  function indexRoot(): void {
    if (!isRootIndexed) index(root, rootScope);
    isRootIndexed = true;
  }

  async function readFile(key: string): Promise<unknown> {
    if (key.startsWith(BLOCKED)) throw new Error("a remote document may not read a local file");
    if (files.size > MAX_FILES) throw new Error(`a document may refer to ${MAX_FILES} files at most`);
    const url = new URL(key, location);
    const parsed = await parseDocument(await fetch(url), key);
    problems.push(...parsed.problems);
    index(parsed.value, enterFile(parsed.value, url));
    return parsed.value;
  }

  function readOnce(key: string): Promise<unknown> {
    const file = files.get(key) ?? readFile(key);
    files.set(key, file);
    return file;
  }

  /**
   * Loads a file. A `$self` or an `$id` need not be a real address, so a neighbouring file that declares the URI is
   * used without a download. An `$id` is seldom an address, so for one the neighbour need not declare it.
   */
  async function load(key: string): Promise<unknown> {
    if (!key) return root;
    if (identified.has(key)) return identified.get(key);
    const neighbour = neighbours.get(key);
    const nearby = neighbour ? await readOnce(neighbour.key).catch(() => undefined) : undefined;
    if (nearby && neighbour?.fromId) return identified.get(key) ?? nearby;
    return identified.get(key) ?? readOnce(key).catch((error) => nearby ?? Promise.reject(error));
  }

  async function find(ref: string): Promise<unknown> {
    const [key = "", pointer = ""] = ref.split("#");
    if (key || !isPointer(pointer)) indexRoot();
    const document = await load(key).catch((error) => {
      const message = `The reference ${ref.replace(BLOCKED, "")} cannot be read: ${messageOf(error)}`;
      throw new BrokenReference(message, { cause: error });
    });
    const found = isPointer(pointer)
      ? (pointAt(document, decode(pointer)) ?? pointAt(document, pointer))
      : identified.get(ref);
    if (found === undefined || found === null) throw new BrokenReference(`The reference ${ref} points at nothing.`);
    return found;
  }

  const canonical = (ref: string) => (ref.startsWith("#") ? ref : canonicalIn(ref, { file: location, base: location }));

  function target(ref: string): Promise<unknown> {
    const found = targets.get(ref) ?? find(canonical(ref));
    targets.set(ref, found);
    return found;
  }

  async function follow(start: unknown): Promise<JsonObject> {
    let node = objectOf(start);
    for (let hops = 0; typeof node.$ref === "string"; hops++) {
      const { $ref, ...beside } = node;
      if (hops > MAX_HOPS) throw new BrokenReference(`The reference ${$ref} leads back to itself.`);
      const found = await target($ref);
      if (!isObject(found)) throw new BrokenReference(`The reference ${$ref} does not point at an object.`);
      node = Object.keys(beside).length ? { ...found, ...beside } : found;
    }
    return node;
  }

  // Earlier versions have no identifiers that change what a reference means, so most of them are never walked.
  if (isAtLeast(root.openapi, "3.1")) indexRoot();
  return { canonical, fromUri: (uri) => canonicalIn(uri, rootScope), target, follow };
}

const isPointer = (fragment: string) => fragment === "" || fragment.startsWith("/");

/**
 * Under an `$id`, a fragment is relative to that schema. Many documents mean the file anyway, so a pointer that finds
 * nothing in the schema is tried there.
 */
const isInResource = (fragment: string, { resource }: Scope) =>
  !!resource && (!isPointer(fragment) || pointAt(resource, decode(fragment)) !== undefined);

/** Resolves a `$self` or an `$id`. One that is only a fragment is an anchor of an old dialect, and sets no base. */
function resolveIdentifier(identifier: unknown, base: URL): URL | undefined {
  const uri = typeof identifier === "string" ? textBefore(identifier, "#") : "";
  return uri && URL.canParse(uri, base.href) ? new URL(uri, base) : undefined;
}

const enterFile = (document: unknown, file: URL): Scope => ({
  file,
  base: resolveIdentifier(objectOf(document).$self, file) ?? file,
});

/** Visits each object once, however many YAML aliases lead to it. */
function walk(
  node: unknown,
  outer: Scope,
  visit: (node: JsonObject, scope: Scope) => void,
  seen = new Set(),
  parentKey = "",
): void {
  if (typeof node !== "object" || node === null || seen.has(node)) return;
  seen.add(node);
  let scope = outer;
  if (isObject(node)) {
    const base = resolveIdentifier(node.$id, outer.base);
    if (base) scope = { file: outer.file, base, resource: node };
    visit(node, scope);
  }
  for (const [key, child] of Object.entries(node)) {
    // A `$ref` among a schema's allowed values is data. Under `properties`, `const` is only a field's name.
    const isData = key === "enum" ? Array.isArray(child) : key === "const" && parentKey !== "properties";
    if (!isData) walk(child, scope, visit, seen, key);
  }
}

/** A discriminator's mapping holds references too, beside the bare names of schemas. */
function rewriteReferences(node: JsonObject, rewrite: (ref: string) => string): void {
  if (typeof node.$ref === "string") node.$ref = rewrite(node.$ref);
  if (typeof node.propertyName !== "string") return;
  const isReference = (value: unknown): value is string => typeof value === "string" && /[#/]/.test(value);
  if (isReference(node.defaultMapping)) node.defaultMapping = rewrite(node.defaultMapping);
  const mapping = objectOf(node.mapping);
  for (const [name, value] of Object.entries(mapping))
    if (isReference(value)) setOwn<unknown>(mapping, name, rewrite(value));
}

/** Spells `to` relative to `from`, if they are on the same origin. */
function relative(from: URL, to: URL): string {
  if (to.protocol !== from.protocol || to.host !== from.host) return to.href;
  if (to.pathname === from.pathname && to.search === from.search) return "";
  const here = from.pathname.split("/").slice(0, -1);
  const there = to.pathname.split("/");
  let shared = 0;
  while (shared < here.length && here[shared] === there[shared]) shared++;
  return ("../".repeat(here.length - shared) || "./") + there.slice(shared).join("/") + to.search;
}

/** Returns the value at a JSON Pointer, if there is one. */
export function pointAt(document: unknown, pointer: string): unknown {
  let node = document;
  for (const token of pointer.split("/").slice(1)) {
    const key = token.replaceAll("~1", "/").replaceAll("~0", "~");
    if (typeof node !== "object" || node === null || !Object.hasOwn(node, key)) return undefined;
    node = (node as JsonObject)[key];
  }
  return node;
}
