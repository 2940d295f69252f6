/** OpenAPI Overlay 1.0 to 1.2. */
import { type JSONValue, jsonpath } from "json-p3";
import { messageOf } from "../base/errors.ts";
import { isObject, type JsonObject, own, setOwn } from "../base/json.ts";
import type { Problem } from "../model/operation.ts";
import { booleanOf, fileName, objectOf, parseDocument, stringOf, unusable } from "./parse.ts";
import { pointAt } from "./references.ts";
import { checkVersion, isAtLeast } from "./version.ts";

/** The keys that keep a call from being made. An action that fails to set one is an error, and not a warning. */
const GUARD = /x-reins-(effect|hidden)/i;

/** A node that a target selected. The root has no key. */
interface Match {
  parent: JsonObject;
  key?: string;
  value: unknown;
}

/** Returns a copy of the document with the overlay applied, and adds a warning for each action that did nothing. */
export async function applyOverlay(
  original: JsonObject,
  { bytes, name }: { bytes: Uint8Array; name: string },
  problems: Problem[],
): Promise<JsonObject> {
  const { overlay, actions } = await readOverlay(bytes, name);
  problems.push(...checkVersion("Overlay", overlay.overlay, name));
  // Without a copy, a change to one use of a YAML anchor would show in all of them.
  const document: JsonObject = JSON.parse(JSON.stringify(original));
  const isStrict = isAtLeast(overlay.overlay, "1.1");
  for (const [index, given] of actions.entries()) {
    try {
      const action = resolveAction(objectOf(given), overlay);
      const noEffectReason = applyAction(document, action, isStrict);
      if (noEffectReason)
        problems.push(reportNoEffect(action, noEffectReason, `${fileName(name)}, action ${index + 1}`));
    } catch (error) {
      const why = `cannot be applied. In action ${index + 1}, ${messageOf(error)}`;
      throw unusable(name, why, { hint: "Correct the overlay.", cause: error });
    }
  }
  return document;
}

async function readOverlay(bytes: Uint8Array, name: string): Promise<{ overlay: JsonObject; actions: unknown[] }> {
  const { value, problems } = await parseDocument(bytes, name);
  // A missing "-" joins two actions into one with repeated keys, and the first of them is lost.
  const [lost] = problems;
  if (lost)
    throw unusable(name, `cannot be read whole (${lost.where}). ${lost.message.slice(0, -1)}`, { hint: lost.fix });
  const overlay = objectOf(value);
  if (isAtLeast(overlay.overlay, "2.0")) {
    throw unusable(name, `has version ${overlay.overlay}, which Reins does not read`, {
      hint: "Give an Overlay 1 document.",
    });
  }
  if (!Array.isArray(overlay.actions)) throw unusable(name, 'is not an OpenAPI Overlay: it has no "actions" list');
  return { overlay, actions: overlay.actions };
}

/** From Overlay 1.2, an action may take its fields from a reusable one. */
function resolveAction({ $ref, ...fields }: JsonObject, overlay: JsonObject): JsonObject {
  if ($ref === undefined) return fields;
  const isLocal = typeof $ref === "string" && $ref.startsWith("#/components/actions/");
  const reusable = isLocal ? pointAt(overlay, $ref.slice(1)) : undefined;
  if (!isObject(reusable)) throw new Error(`${JSON.stringify($ref)} is not one of the overlay's components.actions`);
  return { ...objectOf(reusable.fields), ...fields };
}

function reportNoEffect({ description, ...action }: JsonObject, why: string, where: string): Problem {
  const guard = GUARD.exec(JSON.stringify(action))?.[0];
  if (guard) throw new Error(`${why}, so its ${guard} would be lost`);
  return {
    level: "warning",
    where,
    message: `It has no effect: ${why}.`,
    fix: "Correct the action.",
    prominent: true,
    failsBuild: true,
  };
}

/** Applies one action. If it does nothing, returns the reason. */
function applyAction(document: JsonObject, action: JsonObject, isStrict: boolean): string | undefined {
  const { target, description, update, ...others } = action;
  const misplaced = Object.entries(others).find((field) => field[0] !== "copy" && GUARD.test(JSON.stringify(field)));
  if (misplaced) return `${JSON.stringify(misplaced[0])} stands where "update" belongs`;
  const matches = select(document, target);
  if (!matches.length) return `the target ${target} matches nothing`;
  if (booleanOf(action.remove)) {
    removeMatches(matches);
    return undefined;
  }
  const change = readChange(document, action);
  if (change === undefined) return 'there is no "update", "copy" or "remove: true"';
  for (const { parent, key, value } of matches) {
    // If the target is a list, the change may be either one item or a list of items.
    const addition = structuredClone(Array.isArray(value) ? [change].flat() : change);
    const merged = merge(value, addition, key ?? "$", isStrict);
    if (key !== undefined) setOwn(parent, key, merged);
  }
  return undefined;
}

/** Finds the nodes and their parents before anything changes, so that one change cannot move a later match. */
function select(document: JsonObject, path: unknown): Match[] {
  try {
    const { nodes } = jsonpath.query(stringOf(path) ?? "", document as JSONValue);
    const distinct = new Map(nodes.map((node) => [JSON.stringify(node.location), node]));
    return [...distinct.values()].map(({ location, value }) => ({
      parent: location.slice(0, -1).reduce((node, step) => node[step] as JsonObject, document),
      key: location.at(-1)?.toString(),
      value,
    }));
  } catch (error) {
    throw new Error(`${JSON.stringify(path ?? "")} is not JSONPath (RFC 9535): ${messageOf(error)}`, { cause: error });
  }
}

/** Removes the nodes. Arrays are compacted last, so that removing one item does not shift the next. */
function removeMatches(matches: Match[]): void {
  for (const { parent, key } of matches) {
    if (key === undefined) throw new Error("the whole document cannot be removed");
    delete parent[key];
  }
  for (const parent of new Set(matches.map((match) => match.parent))) {
    if (Array.isArray(parent)) parent.splice(0, parent.length, ...Object.values(parent));
  }
}

function readChange(document: JsonObject, { update, copy }: JsonObject): unknown {
  if (copy === undefined) return update;
  if (update !== undefined) throw new Error('"update" and "copy" cannot both be given');
  const sources = select(document, copy);
  if (sources.length !== 1) throw new Error(`"copy" must select one node, and ${copy} selects ${sources.length}`);
  return structuredClone(sources[0]?.value);
}

/** Objects merge, lists grow, and plain values are replaced. From Overlay 1.1, any other pairing is an error. */
function merge(value: unknown, change: unknown, key: string, isStrict: boolean): unknown {
  if (Array.isArray(value) && Array.isArray(change)) return value.concat(change);
  if (isObject(value) && isObject(change)) {
    for (const [name, field] of Object.entries(change))
      setOwn(value, name, merge(own(value, name), field, name, isStrict));
    return value;
  }
  if (value === undefined && holdsOnlyGuards(change)) {
    throw new Error(`the document has no ${JSON.stringify(key)}, so the guard that is set on it would be lost`);
  }
  if (isStrict && value !== undefined && kindOf(value) !== kindOf(change)) {
    throw new Error(`${JSON.stringify(key)} is ${kindOf(value)}, and ${kindOf(change)} cannot be merged into it`);
  }
  return change;
}

/** An object with only guards was meant for an existing path or operation. As a new one it would guard nothing. */
const holdsOnlyGuards = (change: unknown): boolean =>
  isObject(change) &&
  GUARD.test(JSON.stringify(change)) &&
  Object.entries(change).every(([key, field]) => key.startsWith("x-reins-") || holdsOnlyGuards(field));

function kindOf(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  return isObject(value) ? "an object" : "a plain value";
}
