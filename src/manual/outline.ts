import type { Resolve, Schema } from "../model/command.ts";
import { textOf } from "../model/json.ts";
import { flatten, typesOf } from "../schema/fold.ts";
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
    const attempt = outlineTo(schema, resolve, step, step.isBare ? Infinity : bytes, hidden);
    text = attempt ?? "";
    if (attempt !== undefined && sizeOf(text) <= bytes) return text || "string";
  }
  return `${Buffer.from(text)
    .toString("utf8", 0, bytes)
    .replace(/,[^,]*$/, "")},…`;
}

/** The same for an input, which has no `readOnly` fields. */
export const inputOutline = (schema: Schema, resolve: Resolve, bytes: number): string =>
  outline(schema, resolve, bytes, "readOnly");

/** It gives up, with `undefined`, as soon as the outline is seen to pass `bytes`. */
function outlineTo(root: Schema, resolve: Resolve, step: Step, bytes: number, hidden: Hidden): string | undefined {
  const { depth: maxDepth, nestedFields, isBare } = step;
  const shown = new Map<object, string>();
  let spent = 0;

  function shape(schema: Schema | undefined, path: string, depth: number, lists = 0): string {
    if (spent > bytes) return "";
    const view = flatten(schema, resolve);
    if (view.items)
      return `[${lists < 4 ? shape(view.items, path, depth, lists + 1) || (isBare ? "…" : "string") : "…"}]`;
    const { properties } = view;
    if (!properties) {
      if (isBare) return "";
      const choices = view.enum
        ?.filter((choice) => choice !== null)
        .map(textOf)
        .join("|");
      if (choices && choices.length <= 40 && depth <= 1) return choices;
      const types = typesOf(view)?.filter((type) => type !== "null") ?? ["any"];
      if (view.format === "binary") return "bytes";
      return types.join() === "string" ? "" : types.map((type) => SHORT_TYPES[type] ?? type).join("|");
    }
    const before = shown.get(properties);
    // Such as an id that becomes an object on request.
    const orText = view.types?.includes("string") && !isBare ? "string|" : "";
    if (before !== undefined) return `${orText}=${before || "."}`;
    if (depth >= maxDepth) return `${orText}{…}`;
    shown.set(properties, path);

    const all = Object.entries(properties);
    // The items of a wrapped list are what the caller came for, so they count as the top.
    const isWrapper = depth === 0 && !path && !properties.id && all.length <= 8;
    // Links are many, and seldom what is wanted.
    const isLink = ([name]: [string, Schema]) => /url$|href$/i.test(name);
    const chosen =
      depth === 0 || all.length <= nestedFields
        ? all
        : [...all.filter((field) => !isLink(field)), ...all.filter(isLink)].slice(0, nestedFields);
    // Counted before any field's schema is read, since reading is what takes time.
    for (const [name, field] of chosen) if (!field[hidden]) spent += name.length + (field.type === "string" ? 1 : 4);
    if (spent > bytes) return "";
    const fields = chosen.filter(([, field]) => !flatten(field, resolve)[hidden]);
    const parts = fields.map(([name, field]) => {
      const inner = shape(
        field,
        path ? `${path}.${name}` : name,
        isWrapper && flatten(field, resolve).items ? 0 : depth + 1,
      );
      return inner ? `${name}:${inner}` : name;
    });
    return `${orText}{${parts.join(",")}${chosen.length < all.length ? ",…" : ""}}`;
  }

  const text = shape(root, "", 0);
  return spent > bytes ? undefined : text;
}
