import { textOf } from "../base/json.ts";
import { memoize } from "../base/memoize.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { type Folded, flattenParent, typesOf } from "../schema/fold.ts";
import { sizeOf } from "./manual.ts";

type Hidden = "readOnly" | "writeOnly";

interface Step {
  depth: number;
  /** How many fields to show of a nested object. */
  nestedFields: number;
  /** Plain values have no types or choices, which leaves room for more names. */
  isBare?: boolean;
}

/** Each step is smaller than the one before. */
const STEPS: Step[] = [
  { depth: 6, nestedFields: 200 },
  { depth: 3, nestedFields: 30 },
  { depth: 2, nestedFields: 30 },
  { depth: 2, nestedFields: 10 },
  { depth: 2, nestedFields: 5 },
  { depth: 1, nestedFields: 0 },
  { depth: 1, nestedFields: 0, isBare: true },
];
const SHORT_TYPES: Record<string, string> = { integer: "int", number: "num", boolean: "bool" };

/**
 * A schema's shape in few bytes, such as `[{id:int,title,state:open|closed,user:{login,…},assignee:=user}]`. A field
 * with no type is a string, `=user` has the shape of that field, and `…` stands for what was left out.
 */
export function outline(schema: Schema, resolve: Resolve, bytes: number, hidden: Hidden = "writeOnly"): string {
  let text = "";
  for (const step of STEPS) {
    const attempt = tryOutline(schema, resolve, step, step.isBare ? Infinity : bytes, hidden);
    text = attempt ?? "";
    if (attempt !== undefined && sizeOf(text) <= bytes) return text || "string";
  }
  return `${Buffer.from(text)
    .toString("utf8", 0, bytes)
    .replace(/,[^,]*$/, "")},…`;
}

/** The outline of an input, which has no `readOnly` fields. */
export const inputOutline = (schema: Schema, resolve: Resolve, bytes: number): string =>
  outline(schema, resolve, bytes, "readOnly");

/** Builds an outline at one level of detail. Returns `undefined` as soon as it is certain to exceed `bytes`. */
function tryOutline(root: Schema, resolve: Resolve, step: Step, bytes: number, hidden: Hidden): string | undefined {
  const { depth: maxDepth, nestedFields, isBare } = step;
  const shown = new Map<object, string>();
  let spent = 0;

  function shape(schema: Schema | undefined, path: string, depth: number, lists = 0): string {
    if (spent > bytes) return "";
    const view = flattenParent(schema, resolve);
    if (view.items) return `[${itemShape(view.items, path, depth, lists)}]`;
    if (view.properties) return objectShape(view, view.properties, path, depth);
    return isBare ? "" : plainShape(view, depth <= 1);
  }

  function itemShape(items: Schema, path: string, depth: number, lists: number): string {
    if (lists >= 4) return "…";
    return shape(items, path, depth, lists + 1) || (isBare ? "…" : "string");
  }

  function objectShape(view: Folded, properties: Record<string, Schema>, path: string, depth: number): string {
    const before = shown.get(properties);
    // Some fields are either text or an object, such as an id that can be expanded on request.
    const orText = view.types?.includes("string") && !isBare ? "string|" : "";
    if (before !== undefined) return `${orText}=${before || "."}`;
    if (depth >= maxDepth) return `${orText}{…}`;
    shown.set(properties, path);

    const all = Object.keys(properties);
    // The items of a wrapped list are what the caller wants, so they count as the top level.
    const isWrapper = depth === 0 && !path && !properties.id && all.length <= 8;
    const chosen = depth === 0 ? all : firstFields(properties, nestedFields);
    // Counted before any field's schema is read, since reading is what takes time.
    spent += minimumBytes(properties, chosen, hidden);
    if (spent > bytes) return "";
    const parts = chosen.flatMap((name) => {
      const field = properties[name];
      const { items, [hidden]: isHidden } = flattenParent(field, resolve);
      if (isHidden || spent > bytes) return [];
      const inner = shape(field, path ? `${path}.${name}` : name, isWrapper && items ? 0 : depth + 1);
      return inner ? `${name}:${inner}` : name;
    });
    return `${orText}{${parts.join(",")}${chosen.length < all.length ? ",…" : ""}}`;
  }

  const text = shape(root, "", 0);
  return spent > bytes ? undefined : text;
}

function plainShape(view: Folded, showsChoices: boolean): string {
  const choices = showsChoices && view.enum && formatChoices(view.enum);
  return choices && choices.length <= 40 ? choices : formatType(view);
}

const formatChoices = (choices: unknown[]) =>
  choices
    .filter((choice) => choice !== null)
    .map(textOf)
    .join("|");

function formatType(view: Folded): string {
  if (view.format === "binary") return "bytes";
  const types = typesOf(view)?.filter((type) => type !== "null") ?? ["any"];
  return types.join() === "string" ? "" : types.map((type) => SHORT_TYPES[type] ?? type).join("|");
}

/** Links are numerous and seldom wanted, so they are the first fields to be left out. */
const linksLast = memoize((properties: Record<string, Schema>) => {
  const isLink = (name: string) => /url$|href$/i.test(name);
  const names = Object.keys(properties);
  return [...names.filter((name) => !isLink(name)), ...names.filter(isLink)];
});

function firstFields(properties: Record<string, Schema>, limit: number): string[] {
  const names = Object.keys(properties);
  return names.length <= limit ? names : linksLast(properties).slice(0, limit);
}

function minimumBytes(properties: Record<string, Schema>, names: string[], hidden: Hidden): number {
  let bytes = 0;
  for (const name of names) {
    const field = properties[name];
    if (!field?.[hidden]) bytes += name.length + (field?.type === "string" ? 1 : 4);
  }
  return bytes;
}
