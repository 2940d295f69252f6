import { type JSONValue, jsonpath } from "json-p3";
import { messageOf } from "../model/errors.ts";
import { isObject, type JsonObject, own, setOwn } from "../model/json.ts";
import type { Problem } from "../model/operation.ts";
import { objectOf, stringOf, unusable } from "./parse.ts";

/** The document with an OpenAPI Overlay applied, and a warning for each action that changed nothing. */
export function applyOverlay(original: JsonObject, overlay: unknown, name: string, problems: Problem[]): JsonObject {
  const { actions } = objectOf(overlay);
  if (!Array.isArray(actions)) throw unusable(name, 'is not an OpenAPI Overlay: it has no "actions" list');
  // A copy, or a change to one use of a YAML anchor would show in all of them.
  const document: JsonObject = JSON.parse(JSON.stringify(original));
  const select = (path: unknown) => {
    try {
      return jsonpath.query(stringOf(path) ?? "", document as JSONValue).nodes;
    } catch (error) {
      throw unusable(
        name,
        `has the target ${JSON.stringify(path)}, which is not JSONPath (RFC 9535): ${messageOf(error)}`,
      );
    }
  };

  for (const { target, update, remove, copy } of actions.map(objectOf)) {
    const nodes = select(target);
    if (!nodes.length) {
      problems.push({
        level: "warning",
        where: name,
        message: `${target} matches nothing.`,
        fix: "Correct the target.",
      });
    }
    const change = copy === undefined ? update : select(copy)[0]?.value;
    // From the last, so that removing an item does not shift those still to be removed.
    for (const { location, value } of nodes.toReversed()) {
      const key = location.at(-1);
      const parent = location.slice(0, -1).reduce((node: unknown, step) => (node as JsonObject)[step], document);
      if (remove !== true) {
        const merged = change === undefined ? value : merge(value, structuredClone(change), true);
        if (key !== undefined) setOwn(parent as JsonObject, `${key}`, merged);
      } else if (Array.isArray(parent)) parent.splice(Number(key), 1);
      else if (key !== undefined) delete (parent as JsonObject)[key];
    }
  }
  return document;
}

/** Objects merge, arrays grow, and anything else is replaced. */
function merge(value: unknown, change: unknown, isTarget = false): unknown {
  if (Array.isArray(value) && (isTarget || Array.isArray(change))) return value.concat(change);
  if (!isObject(value) || !isObject(change)) return change;
  for (const [key, field] of Object.entries(change)) setOwn(value, key, merge(own(value, key), field));
  return value;
}
