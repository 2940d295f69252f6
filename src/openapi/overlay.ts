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
    // Parents are found before anything changes, and lists are closed up after, so that no match shifts another.
    const matches = nodes.map(({ location, value }) => ({
      parent: location.slice(0, -1).reduce((node, step) => node[step] as JsonObject, document),
      key: location.at(-1),
      value,
    }));
    for (const { parent, key, value } of matches) {
      const merged = remove === true || change === undefined ? value : merge(value, structuredClone(change), true);
      if (key === undefined) continue;
      if (remove === true) delete parent[key];
      else setOwn(parent, `${key}`, merged);
    }
    for (const parent of new Set(matches.map(({ parent }) => parent)))
      if (Array.isArray(parent)) parent.splice(0, parent.length, ...parent.filter(() => true));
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
