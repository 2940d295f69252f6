import type { Resolve, Schema } from "../model/command.ts";
import { textOf } from "../model/json.ts";
import { flatten, typesOf } from "../schema/fold.ts";
import { sizeOf } from "./manual.ts";

/** How deep to go, and how many fields to show of a nested object. Each step is smaller than the one before. */
const STEPS: [depth: number, nestedFields: number][] = [
  [6, 200],
  [3, 30],
  [2, 30],
  [2, 10],
  [2, 5],
  [1, 0],
];
const SHORT_TYPES: Record<string, string> = { integer: "int", number: "num", boolean: "bool" };

/**
 * A schema's shape in few bytes, such as `[{id:int,title,state:open|closed,user:{login,…},assignee:=user}]`. A field
 * with no type is a string, `=user` has the shape of that field, and `…` stands for what was left out.
 */
export function outline(schema: Schema, resolve: Resolve, bytes: number): string {
  let text = "";
  for (const [depth, nestedFields] of STEPS) {
    text = outlineTo(schema, resolve, depth, nestedFields, bytes);
    if (sizeOf(text) <= bytes) return text || "string";
  }
  return `${Buffer.from(text)
    .toString("utf8", 0, bytes)
    .replace(/,[^,]*$/, "")},…`;
}

function outlineTo(root: Schema, resolve: Resolve, maxDepth: number, nestedFields: number, bytes: number): string {
  const shown = new Map<object, string>();
  let spent = 0;

  function shape(schema: Schema | undefined, path: string, depth: number, lists = 0): string {
    const view = flatten(schema, resolve);
    if (view.items) return `[${lists < 4 ? shape(view.items, path, depth, lists + 1) : "…"}]`;
    const { properties } = view;
    if (!properties) {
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
    if (before !== undefined) return `=${before || "."}`;
    if (depth >= maxDepth || (spent > bytes && depth > 0)) return "{…}";
    shown.set(properties, path);

    const all = Object.entries(properties).filter(([, field]) => !flatten(field, resolve).writeOnly);
    // The items of a wrapped list are what the caller came for, so they count as the top.
    const isWrapper = depth === 0 && !path && !properties.id && all.length <= 8;
    // Links are many, and seldom what is wanted.
    const isLink = ([name]: [string, Schema]) => Number(/url$|href$/i.test(name));
    const fields =
      depth === 0 || all.length <= nestedFields
        ? all
        : all.toSorted((a, b) => isLink(a) - isLink(b)).slice(0, nestedFields);
    const parts = fields.map(([name, field]) => {
      spent += name.length + 1;
      const inner = shape(
        field,
        path ? `${path}.${name}` : name,
        isWrapper && flatten(field, resolve).items ? 0 : depth + 1,
      );
      return inner ? `${name}:${inner}` : name;
    });
    return `{${parts.join(",")}${fields.length < all.length ? ",…" : ""}}`;
  }

  return shape(root, "", 0);
}
