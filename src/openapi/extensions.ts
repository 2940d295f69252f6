/** Finds `x-reins-*` keys that are misspelt or misplaced, so that no guard is lost in silence. */
import { distance } from "fastest-levenshtein";
import type { JsonObject } from "../base/json.ts";
import type { Problem } from "../model/operation.ts";
import { unusable } from "./parse.ts";
import { readSuccess } from "./success.ts";

const EFFECT = "x-reins-effect";
const HIDDEN = "x-reins-hidden";
const SUCCESS = "x-reins-success";

/** The keys that Reins reads, by where it reads them. */
const KEYS = {
  document: [SUCCESS],
  item: [EFFECT, HIDDEN],
  operation: [EFFECT, HIDDEN, SUCCESS, "x-reins-name", "x-reins-paging"],
};

/** Maps whose keys are the API's own names, and values that are its data. */
const NAMED = new Set(["properties", "headers", "schemas", "definitions", "securitySchemes", "securityDefinitions"]);
const DATA = new Set(["example", "examples", "enum", "const"]);

/** A key that looks like one of Reins' own, but that Reins does not read where it stands. */
export interface Stray {
  /** The way to it, with dots. */
  where: string;
  /** The key that it most likely stands for. */
  meant?: string;
  message: string;
}

const letters = (key: string) => key.toLowerCase().replace(/[^a-z]/g, "");

function strayAt(key: string, path: string[]): Stray | undefined {
  if (!/^(x|reins)/i.test(key)) return undefined;
  const meant = KEYS.operation.find((known) => distance(letters(key), letters(known)) <= 2);
  if (!meant && !/^x[-_]?reins[-_]/i.test(key)) return undefined;
  const where = [...path, key].join(".");
  if (meant === key) return { where, meant, message: `${where} has no effect in that place.` };
  return { where, meant, message: `${where} is not a key that Reins knows.${meant ? ` Did you mean ${meant}?` : ""}` };
}

const childrenOf = (node: object, holdsNames: boolean): [string, object][] =>
  Object.entries(node).filter(([key, value]) => value && typeof value === "object" && (holdsNames || !DATA.has(key)));

/** The strays at any depth of a node. `skips` names the values that are checked elsewhere. */
function findStrays(root: JsonObject, known: string[], skips: (path: string[], node: object) => boolean): Stray[] {
  const strays: Stray[] = [];
  // A YAML anchor makes one object appear in many places.
  const seen = new Set<unknown>([root]);
  // The loop also visits the entries that it adds.
  const queue: [node: object, path: string[]][] = [[root, []]];
  for (const [node, path] of queue) {
    const holdsNames = NAMED.has(path.at(-1) ?? "");
    const keys = holdsNames ? [] : Object.keys(node).filter((key) => node !== root || !known.includes(key));
    strays.push(...keys.flatMap((key) => strayAt(key, path) ?? []));
    for (const [key, value] of childrenOf(node, holdsNames)) {
      const inner = [...path, key];
      if (seen.has(value) || skips(inner, value)) continue;
      seen.add(value);
      queue.push([value, inner]);
    }
  }
  return strays;
}

const METHOD = /^(get|put|post|delete|options|head|patch|trace|query|additionalOperations)$/i;

/** The strays of an operation and of the path item that holds it. */
export const operationStrays = (operation: JsonObject, item: JsonObject): Stray[] => [
  ...findStrays(operation, KEYS.operation, () => false),
  ...findStrays(item, KEYS.item, ([key = ""]) => METHOD.test(key)),
];

/** Whether a stray may have been meant to guard an operation. */
export const mayGuard = ({ meant }: Stray): boolean => meant === undefined || KEYS.item.includes(meant);

export const strayProblem = ({ message, meant }: Stray, where: string, outcome = ""): Problem => ({
  level: meant === "x-reins-name" || meant === "x-reins-paging" ? "warning" : "error",
  where,
  message: message + outcome,
  prominent: true,
  fix: `Correct it. An operation takes ${KEYS.operation.join(", ")}.`,
});

/** Whether a node is a path item or an operation, which `operationStrays` checks if a path leads to it. */
function holdsOperations([top, second, third]: string[], node: object): boolean {
  if (top === "paths" || top === "x-ms-paths") return second !== undefined;
  if (top === "components") return second === "pathItems" && third === undefined;
  return "responses" in node || "operationId" in node;
}

/** Checks all that is outside the operations. A guard there cannot be traced to its operations, so it is an error. */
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
