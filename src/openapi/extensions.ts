/**
 * Checks `x-reins-*` keys for ones that are misspelt, misplaced or malformed. This matters most for the guards,
 * `x-reins-effect` and `x-reins-hidden`, since ignoring one could let a dangerous call through.
 */
import { distance } from "fastest-levenshtein";
import type { JsonObject } from "../base/json.ts";
import type { Problem } from "../model/operation.ts";
import { findSuccessFault, SUCCESS_FORM, type Success } from "../model/success.ts";
import { unusable } from "./parse.ts";

const EFFECT = "x-reins-effect";
const HIDDEN = "x-reins-hidden";
const SUCCESS = "x-reins-success";

/** The keys that Reins reads, by where it reads them. */
const KEYS = {
  document: [SUCCESS],
  item: [EFFECT, HIDDEN],
  operation: [EFFECT, HIDDEN, SUCCESS, "x-reins-name", "x-reins-paging"],
};

/** In these maps the API chooses the keys, so none of them is an extension. */
const NAME_MAPS = new Set([
  "properties",
  "headers",
  "schemas",
  "definitions",
  "securitySchemes",
  "securityDefinitions",
]);
/** The values of these keys are the API's data, so they are not searched. */
const DATA_KEYS = new Set(["example", "examples", "enum", "const"]);

/** A key that looks like an `x-reins-*` key, but is misspelt or is in a place where Reins does not read it. */
export interface Stray {
  /** Its path, joined with dots. */
  where: string;
  /** The key that the author most likely meant. */
  meant?: string;
  message: string;
}

/** An object or array in the document. It links to its parent, so that a path is built only for a stray. */
interface Located {
  value: JsonObject;
  key: string;
  parent?: Located;
}

const pathTo = ({ key, parent }: Located): string[] => (parent ? [...pathTo(parent), key] : []);

const lettersOnly = (key: string) => key.toLowerCase().replace(/[^a-z]/g, "");
const SPELLINGS = KEYS.operation.map((key) => ({ key, letters: lettersOnly(key) }));

function checkKey(key: string, holder: Located): Stray | undefined {
  if (!/^(x|reins)/i.test(key)) return undefined;
  const letters = lettersOnly(key);
  const meant = SPELLINGS.find((known) => distance(letters, known.letters) <= 2)?.key;
  if (!meant && !/^x[-_]?reins[-_]/i.test(key)) return undefined;
  const where = [...pathTo(holder), key].join(".");
  if (meant === key) return { where, meant, message: `${where} has no effect in that place.` };
  return { where, meant, message: `${where} is not a key that Reins knows.${meant ? ` Did you mean ${meant}?` : ""}` };
}

/** Lists `root` and the objects and arrays below it, breadth first, except those that `skip` selects. */
function listNodes(root: JsonObject, skip: (node: Located) => boolean): Located[] {
  // A YAML anchor makes one object appear in many places.
  const seen = new Set<unknown>([root]);
  const nodes: Located[] = [{ value: root, key: "" }];
  // The loop also visits the entries that it adds.
  for (const parent of nodes) {
    for (const key of Object.keys(parent.value)) {
      const value = parent.value[key];
      if (!isContainer(value) || isData(key, parent) || seen.has(value)) continue;
      const child = { value, key, parent };
      if (skip(child)) continue;
      seen.add(value);
      nodes.push(child);
    }
  }
  return nodes;
}

const isContainer = (value: unknown): value is JsonObject => typeof value === "object" && value !== null;
const isData = (key: string, parent: Located) => DATA_KEYS.has(key) && !NAME_MAPS.has(parent.key);

/** Finds the strays at any depth. The `allowed` keys are valid on `root` itself. */
function findStrays(root: JsonObject, allowed: string[], skip: (node: Located) => boolean): Stray[] {
  const strays: Stray[] = [];
  for (const node of listNodes(root, skip)) {
    if (NAME_MAPS.has(node.key) || Array.isArray(node.value)) continue;
    for (const key of Object.keys(node.value)) {
      const stray = checkKey(key, node);
      if (stray && (node.parent || !allowed.includes(key))) strays.push(stray);
    }
  }
  return strays;
}

const METHOD = /^(get|put|post|delete|options|head|patch|trace|query|additionalOperations)$/i;

/** Finds the strays of an operation and of the path item that holds it. */
export const findOperationStrays = (operation: JsonObject, item: JsonObject): Stray[] => [
  ...findStrays(operation, KEYS.operation, () => false),
  ...findStrays(item, KEYS.item, ({ key, parent }) => parent?.value === item && METHOD.test(key)),
];

/** True if the author may have meant a stray to set an operation's effect, or to hide it. */
export const mayGuard = ({ meant }: Stray): boolean => meant === undefined || KEYS.item.includes(meant);

export const strayProblem = ({ message, meant }: Stray, where: string, outcome = ""): Problem => ({
  level: meant === "x-reins-name" || meant === "x-reins-paging" ? "warning" : "error",
  where,
  message: message + outcome,
  prominent: true,
  failsBuild: meant === "x-reins-name" || undefined,
  fix: `Correct it. An operation takes ${KEYS.operation.join(", ")}.`,
});

/** The key of the document's top-level field that a node is in. */
const topKey = ({ key, parent }: Located): string => (parent?.parent ? topKey(parent) : key);

/** True for a path item or an operation. `findOperationStrays` checks those, if a path leads to them. */
function holdsOperations(node: Located): boolean {
  const top = topKey(node);
  if (top === "paths" || top === "x-ms-paths") return pathTo(node).length > 1;
  if (top === "components") return node.key === "pathItems" && pathTo(node).length === 2;
  return "responses" in node.value || "operationId" in node.value;
}

/** Checks everything outside the operations. A guard there cannot be matched to an operation, so it throws. */
export function checkExtensions(document: JsonObject, name: string, problems: Problem[]): void {
  readSuccess(document, (message, fix) =>
    problems.push({ level: "error", where: "document", message, fix, prominent: true }),
  );
  for (const stray of findStrays(document, KEYS.document, holdsOperations)) {
    if (stray.meant && KEYS.item.includes(stray.meant))
      throw unusable(name, `has ${stray.where}, which guards nothing: put ${stray.meant} on an operation or a path`);
    problems.push(strayProblem(stray, "document"));
  }
}

/** The `x-reins-success` of a document or an operation, if it has one. A malformed one is reported. */
export function readSuccess(holder: JsonObject, report: (message: string, fix: string) => void): Success | undefined {
  if (!(SUCCESS in holder)) return undefined;
  const fault = findSuccessFault(holder[SUCCESS]);
  if (!fault) return holder[SUCCESS] as Success;
  report(`${SUCCESS} ${fault}.`, SUCCESS_FORM);
  return undefined;
}
