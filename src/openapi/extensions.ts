/**
 * Checks `x-reins-*` keys for ones that are misspelt, misplaced or malformed. This matters most for the guards,
 * `x-reins-effect` and `x-reins-hidden`, since ignoring one could let a dangerous call through.
 */
import { distance } from "fastest-levenshtein";
import type { JsonObject } from "../base/json.ts";
import { findFormFault } from "../model/curation.ts";
import type { Problem } from "../model/operation.ts";
import { findSuccessFault, SUCCESS_FORM, type Success } from "../model/success.ts";
import { unusable } from "./parse.ts";

const EFFECT = "x-reins-effect";
const HIDDEN = "x-reins-hidden";
const SUCCESS = "x-reins-success";
const SHORT = "x-reins-short";

/** The keys that shape the CLI. A mistake in one is no danger to a call, but it fails a build. */
const CURATING = ["x-reins-name", "x-reins-columns", "x-reins-examples", "x-reins-mount", SHORT];

/** The keys that Reins reads, by where it reads them. */
const KEYS = {
  document: [SUCCESS, "x-reins-mount"],
  item: [EFFECT, HIDDEN],
  operation: [
    EFFECT,
    HIDDEN,
    SUCCESS,
    "x-reins-name",
    "x-reins-paging",
    "x-reins-columns",
    "x-reins-examples",
    "x-reins-inferred",
  ],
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

const lettersOnly = (key: string) => key.toLowerCase().replace(/[^a-z]/g, "");
const SPELLINGS = [...new Set([...KEYS.operation, ...CURATING])].map((key) => ({ key, letters: lettersOnly(key) }));

/** True for the path of a parameter, of its schema, or of a field. */
function isInput(path: string[]): boolean {
  const isParameter = (depth: number) => path.at(-2 - depth) === "parameters";
  if (isParameter(0) || path.at(-2) === "properties") return true;
  return path.at(-1) === "schema" && isParameter(path.at(-3) === "content" ? 3 : 1);
}

function checkShort(value: unknown, path: string[]): Stray | undefined {
  const fault = findFormFault("short", value);
  const where = [...path, SHORT].join(".");
  return fault ? { where, meant: SHORT, message: `${where} ${fault}.` } : undefined;
}

function checkKey(node: JsonObject, key: string, path: string[]): Stray | undefined {
  if (!/^(x|reins)/i.test(key)) return undefined;
  if (key === SHORT && isInput(path)) return checkShort(node[key], path);
  const letters = lettersOnly(key);
  const meant = SPELLINGS.find((known) => distance(letters, known.letters) <= 2)?.key;
  if (!meant && !/^x[-_]?reins[-_]/i.test(key)) return undefined;
  const where = [...path, key].join(".");
  if (meant === key) return { where, meant, message: `${where} has no effect in that place.` };
  return { where, meant, message: `${where} is not a key that Reins knows.${meant ? ` Did you mean ${meant}?` : ""}` };
}

const isContainer = (value: unknown): value is JsonObject => typeof value === "object" && value !== null;

/** Selects the nodes that are checked elsewhere. */
type Skip = (path: string[], node: JsonObject) => boolean;

/** Finds the strays at any depth. The `allowed` keys are valid on `root` itself. */
function findStrays(root: JsonObject, allowed: string[], skip: Skip): Stray[] {
  const strays: Stray[] = [];
  // A YAML anchor makes one object appear in many places, and its strays are reported only for the first.
  const reported = new Set<JsonObject>();
  const path: string[] = [];

  function check(node: JsonObject, key: string): void {
    const stray = checkKey(node, key, path);
    if (!stray || (node === root && allowed.includes(key))) return;
    strays.push(stray);
    reported.add(node);
  }

  function visit(node: JsonObject, holdsNames: boolean): void {
    if (reported.has(node)) return;
    for (const key in node) {
      if (!holdsNames) check(node, key);
      const value = node[key];
      if (!isContainer(value) || (!holdsNames && DATA_KEYS.has(key))) continue;
      path.push(key);
      if (!skip(path, value)) visit(value, NAME_MAPS.has(key));
      path.pop();
    }
  }

  visit(root, false);
  return strays;
}

const METHOD = /^(get|put|post|delete|options|head|patch|trace|query|additionalOperations)$/i;

/** Finds the strays of an operation and of the path item that holds it. */
export const findOperationStrays = (operation: JsonObject, item: JsonObject): Stray[] => [
  ...findStrays(operation, KEYS.operation, () => false),
  ...findStrays(item, KEYS.item, ([key = ""]) => METHOD.test(key)),
];

/** True if the author may have meant a stray to set an operation's effect, or to hide it. */
export const mayGuard = ({ meant }: Stray): boolean => meant === undefined || KEYS.item.includes(meant);

export const strayProblem = ({ message, meant = "" }: Stray, where: string, outcome = ""): Problem => ({
  level: CURATING.includes(meant) || meant === "x-reins-paging" ? "warning" : "error",
  where,
  message: message + outcome,
  prominent: true,
  failsBuild: CURATING.includes(meant) || undefined,
  fix: `Correct it. An operation takes ${KEYS.operation.join(", ")}. A parameter or a field takes ${SHORT}.`,
});

/** True for a path item or an operation. `findOperationStrays` checks those, if a path leads to them. */
function holdsOperations(path: string[], node: JsonObject): boolean {
  const top = path[0];
  if (top === "paths" || top === "x-ms-paths") return path.length > 1;
  if (top === "components") return path.length === 2 && path[1] === "pathItems";
  return "responses" in node || "operationId" in node;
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
