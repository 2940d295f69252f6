/** What a flag's name points at: an input, or a place inside one, as in `--spec.containers[0].image`. */

import type { Command } from "../app/types.ts";
import { own } from "../base/json.ts";
import { memoize } from "../base/memoize.ts";
import { kebab } from "../base/text.ts";
import { mediaKind } from "../model/http.ts";
import type { Place } from "../model/inputs.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { type Folded, fieldSchema, flatten, itemSchema, typesOf } from "../schema/fold.ts";
import { exactFlag, IDEMPOTENCY_KEY, type Input, inputsOf, isSwitch, takesFields } from "../schema/inputs.ts";

/** Field names and list positions, from the outside in. */
export type Path = (string | number)[];

export interface Target {
  /** The parameter or top-level body field that holds the value. */
  input: Input;
  /** Where the value goes: within the parameter, or else within the body. */
  path: Path;
  /** The schema at `path`. */
  schema: Schema;
  /** The flag is the `--no-` form of a switch. */
  negated?: boolean;
  /** It is a parameter that the command does not declare. */
  undeclared?: boolean;
}

type Location = Pick<Target, "path" | "schema">;

const flagTable = memoize((command: Command) => {
  const table = new Map<string, Target>();
  for (const input of inputsOf(command)) {
    const target = { input, path: input.parameter ? [] : [input.name], schema: input.schema };
    table.set(input.parameter?.in === "header" ? exactFlag(input).toLowerCase() : exactFlag(input), target);
    if (input.flag && input.flag !== IDEMPOTENCY_KEY) table.set(input.flag, target);
    // The document's own spelling works too. A name such as `page.size` or `files[0]` always must, or it would be taken
    // for a place inside another input.
    const takesOwnName = /[.[]/.test(input.name)
      ? input.flag
      : input.flag !== IDEMPOTENCY_KEY && input.flag === kebab(input.name);
    if (takesOwnName && !table.has(input.name)) table.set(input.name, target);
  }
  return table;
});

/** The target of a flag, given without its dashes, or `undefined` if the command has no such flag. */
export function findTarget(command: Command, name: string): Target | undefined {
  const direct = flagTable(command).get(name.startsWith("header.") ? name.toLowerCase() : name);
  if (direct) return direct;
  const positive = name.startsWith("no-") ? findTarget(command, name.slice(3)) : undefined;
  if (positive && isSwitch(flatten(positive.schema, command.resolve))) return { ...positive, negated: true };
  if (!/[.[]/.test(name)) return undefined;

  const [, place, rest = ""] = /^(query|header|cookie|body)\.(.+)/s.exec(name) ?? [];
  const nested = withinInput(command, name, place);
  if (nested) return nested;
  if (place === "body") return withinBody(command, rest);
  if (!place) return isFreeForm(command) && name.includes(".") ? withinBody(command, name) : undefined;
  const parameter = { name: rest, in: place as Place, schema: {} };
  const input = { name: rest, flag: name, required: false, schema: {}, parameter };
  return { input, path: [], schema: {}, undeclared: true };
}

/** A place inside the input whose flag starts the name. `prefix` is the `query` of `--query.NAME`, and the like. */
function withinInput(command: Command, name: string, prefix: string | undefined): Target | undefined {
  const { resolve } = command;
  const pieces = splitPath(name);
  const table = flagTable(command);
  const length = longestStart(pieces, (start) => table.has(start));
  const head = table.get(joinPieces(pieces.slice(0, length)));
  const rest = pieces.slice(length);
  const [next] = rest;
  if (!head || next === undefined) return undefined;

  const view = flatten(head.schema, resolve);
  const hasType = typesOf(view) !== undefined;
  if (!takes(view, isIndex(next) ? "array" : "object") || (prefix && head.input.parameter && !hasType))
    return undefined;
  // An input may itself be named `query` or `body`. It gets `--query.x` only for a field that it lists.
  if (prefix && length === 1 && !flagOrExactName(view, joinPieces([next]))) return undefined;
  const { path, schema } = descend(head.schema, rest, resolve, prefix && length > 1 ? exactName : flagOrExactName);
  return { input: head.input, path: [...head.path, ...path], schema };
}

/** A place in the body that no listed field leads to. */
function withinBody({ body, resolve }: Command, name: string): Target {
  const content = body?.content[0];
  const pieces = splitPath(name);
  // In a form, `a[0]` is the whole name of a field.
  while (mediaKind(content?.mediaType) !== "json" && isIndex(pieces[1] ?? ""))
    pieces.splice(0, 2, pieces.slice(0, 2).join(""));
  const { path, schema } = descend(content?.schema ?? {}, pieces, resolve, exactName);
  return { input: { name: `${path[0]}`, required: false, schema }, path, schema };
}

/** True for a body that is an object with no listed fields, such as a patch. */
function isFreeForm({ body, resolve }: Command): boolean {
  if (!body || body.document || !takesFields(body.content[0], resolve)) return false;
  const view = flatten(body.content[0].schema, resolve);
  return !view.properties && !!typesOf(view)?.includes("object");
}

/** Follows the pieces of a name down from `root`. */
function descend(root: Schema, pieces: string[], resolve: Resolve, listedName: FindName): Location {
  const path: Path = [];
  let schema: Schema | undefined = root;
  let rest = pieces;
  while (rest.length) {
    const view = flatten(schema, resolve);
    const { key, length } = nextStep(view, rest, resolve, listedName);
    path.push(key);
    schema = typeof key === "number" ? itemSchema(view, key) : fieldSchema(view, key);
    rest = rest.slice(length);
  }
  return { path, schema: schema ?? {} };
}

/** The next key of a path, and how many pieces spell it. */
function nextStep(
  view: Folded,
  pieces: string[],
  resolve: Resolve,
  listedName: FindName,
): { key: string | number; length: number } {
  const [first = ""] = pieces;
  // A field's own name may hold dots and brackets.
  const length = longestStart(pieces, (start) => listedName(view, start) !== undefined);
  const listed = length ? listedName(view, joinPieces(pieces.slice(0, length))) : undefined;
  if (listed !== undefined) return { key: listed, length };
  if (isIndex(first) && takes(view, "array")) return { key: Number(first.slice(1, -1)), length: 1 };

  const key = joinPieces([first]);
  const values = flatten(fieldSchema(view, key), resolve);
  const next = pieces[1];
  if (next === undefined || takes(values, isIndex(next) ? "array" : "object")) return { key, length: 1 };
  // Nothing can lie inside such a value, so the rest is one key, like the label `app.kubernetes.io/name`.
  return { key: joinPieces(pieces), length: pieces.length };
}

/** Finds the listed field that was typed. */
type FindName = (view: Folded, typed: string) => string | undefined;

const exactName: FindName = ({ properties, required }, typed) =>
  own(properties, typed) || required?.includes(typed) ? typed : undefined;

const flagOrExactName: FindName = (view, typed) =>
  exactName(view, typed) ?? Object.keys(view.properties ?? {}).find((name) => kebab(name) === typed);

const takes = (view: Folded, type: string) => typesOf(view)?.includes(type) ?? true;

const isIndex = (piece: string) => /^\[\d+\]$/.test(piece);

/** `a.b[0].c\.d` as `a`, `.b`, `[0]` and `.c\.d`. */
const splitPath = (name: string) => name.split(/(?<!\\)(?=\.|\[\d+\](?:[.[]|$))/);

const joinPieces = (pieces: string[]) =>
  pieces
    .join("")
    .replace(/^\./, "")
    .replace(/\\([.[])/g, "$1");

/** The greatest number of leading pieces that spell a name that passes `test`, or 0. */
const longestStart = (pieces: string[], test: (name: string) => boolean) =>
  pieces.findLastIndex((_, index) => test(joinPieces(pieces.slice(0, index + 1)))) + 1;

/** A path as it follows a flag's name, so that `findTarget` reads it back. */
export const spellPath = (path: readonly PropertyKey[]): string =>
  path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key).replace(/[.[]/g, "\\$&")}`)).join("");
