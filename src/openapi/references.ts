import { messageOf } from "../model/errors.ts";
import { isObject, type JsonObject } from "../model/json.ts";
import type { Problem } from "../model/operation.ts";
import { decode } from "../model/path.ts";
import { parseDocument } from "./parse.ts";

/** Reads a `file:` or `http(s):` URL. */
export type Fetch = (url: URL) => Promise<Uint8Array>;

export class BrokenReference extends Error {}

export interface References {
  /** One spelling for a reference. It is relative to the document, so that it names no folder of this machine. */
  canonical(ref: string): string;
  /** What a reference points at. Other files are read when first needed. */
  target(ref: string): Promise<unknown>;
  /** The object that `node` is, or refers to. Fields beside a `$ref` win. */
  follow(node: unknown): Promise<JsonObject>;
}

const MAX_FILES = 10_000;
const BLOCKED = "blocked:";

export function createReferences(root: JsonObject, location: URL, fetch: Fetch, problems: Problem[]): References {
  const files = new Map<string, Promise<unknown>>();
  const targets = new Map<string, Promise<unknown>>();
  const identified = new Map<unknown, Map<string, unknown>>();

  function relate(ref: string, base: URL): string {
    const [file = "", pointer = ""] = ref.replaceAll("\\", "/").split("#");
    if (!URL.canParse(file, base.href)) return ref;
    const url = new URL(file, base);
    if (url.protocol === "file:" && base.protocol !== "file:") return BLOCKED + ref;
    return `${relative(location, url)}#${pointer}`;
  }

  async function load(file: string): Promise<unknown> {
    if (file.startsWith(BLOCKED)) throw new Error("a remote document may not read a local file");
    if (files.size > MAX_FILES) throw new Error(`a document may refer to ${MAX_FILES} files at most`);
    const url = new URL(file, location);
    const { value, problems: found } = await parseDocument(await fetch(url), file);
    problems.push(...found);
    eachObject(value, (node) => {
      if (typeof node.$ref === "string") node.$ref = relate(node.$ref, url);
    });
    return value;
  }

  /** JSON Schema lets a schema be named by `$id` or `$anchor`, wherever it stands. */
  function byIdentifier(document: unknown, identifier: string): unknown {
    const names = identified.get(document) ?? new Map<string, unknown>();
    if (!identified.has(document)) {
      eachObject(document, (node) => {
        if (typeof node.$anchor === "string") names.set(`#${node.$anchor}`, node);
        if (typeof node.$id === "string") names.set(canonical(node.$id).replace(/#$/, ""), node);
      });
      identified.set(document, names);
    }
    return names.get(identifier);
  }

  async function find(ref: string): Promise<unknown> {
    const [file = "", pointer = ""] = ref.split("#");
    let document = file ? byIdentifier(root, file) : root;
    if (!document) {
      if (!files.has(file)) files.set(file, load(file));
      document = await files.get(file)?.catch((error) => {
        throw new BrokenReference(`The reference ${ref.replace(BLOCKED, "")} cannot be read: ${messageOf(error)}`);
      });
    }
    const found = /^(\/|$)/.test(pointer)
      ? (pointAt(document, decode(pointer)) ?? pointAt(document, pointer))
      : byIdentifier(document, `#${pointer}`);
    if (found === undefined || found === null) throw new BrokenReference(`The reference ${ref} points at nothing.`);
    return found;
  }

  const canonical = (ref: string) => (ref.startsWith("#") ? ref : relate(ref, location));

  function target(ref: string): Promise<unknown> {
    const found = targets.get(ref) ?? find(canonical(ref));
    targets.set(ref, found);
    return found;
  }

  async function follow(start: unknown): Promise<JsonObject> {
    let node = isObject(start) ? start : {};
    for (let hops = 0; typeof node.$ref === "string"; hops++) {
      const { $ref, ...beside } = node;
      if (hops > 64) throw new BrokenReference(`The reference ${$ref} leads back to itself.`);
      const found = await target($ref);
      if (!isObject(found)) throw new BrokenReference(`The reference ${$ref} does not point at an object.`);
      node = Object.keys(beside).length ? { ...found, ...beside } : found;
    }
    return node;
  }

  return { canonical, target, follow };
}

function relative(from: URL, to: URL): string {
  if (to.protocol !== from.protocol || to.host !== from.host) return to.href;
  if (to.pathname === from.pathname && to.search === from.search) return "";
  const [here, there] = [from.pathname.split("/").slice(0, -1), to.pathname.split("/")];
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

/** Visits each object once, however many YAML aliases lead to it. */
function eachObject(node: unknown, visit: (node: JsonObject) => void, seen = new Set<object>()): void {
  if (typeof node !== "object" || node === null || seen.has(node)) return;
  seen.add(node);
  if (isObject(node)) visit(node);
  for (const child of Object.values(node)) eachObject(child, visit, seen);
}
