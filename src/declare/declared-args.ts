/** Between a declared schema and the model: its JSON Schema one way, and typed values the other. */

import type { Command } from "../app/types.ts";
import type { ParamProblem } from "../base/errors.ts";
import { ExactNumber, fitsNumber, isNumber, isObject } from "../base/json.ts";
import { paramAt } from "../input/check.ts";
import { type Args, namedValues, type Resolve, type Schema } from "../model/command.ts";
import { fieldSchema, flatten, typesOf } from "../schema/fold.ts";
import { inputsOf } from "../schema/inputs.ts";
import { validate } from "../schema/validate.ts";
import { type ArgsSchema, validateOnce } from "./standard-schema.ts";

/** Zod's types that JSON lacks, as a command line gives them. */
const BEYOND_JSON: Record<string, Schema> = {
  bigint: { type: "integer", format: "bigint" },
  date: { type: "string", format: "instant" },
};

export function jsonSchemaOf(schema: ArgsSchema): Schema {
  function override({ zodSchema, jsonSchema }: { zodSchema: { type?: string }; jsonSchema: Schema }): void {
    Object.assign(jsonSchema, BEYOND_JSON[zodSchema.type ?? ""]);
    // Zod gives every integer the bounds of a safe one, which say nothing to a reader.
    for (const bound of ["minimum", "maximum"] as const)
      if (Math.abs(jsonSchema[bound] ?? 0) === Number.MAX_SAFE_INTEGER) delete jsonSchema[bound];
    if (jsonSchema.format === "password") delete jsonSchema.default;
  }
  return schema["~standard"].jsonSchema.input({
    target: "draft-2020-12",
    libraryOptions: { unrepresentable: "any", override },
  });
}

/** Checks a command's input with its own schema, and returns the value that `run` is to get. */
export async function parseArgs(
  command: Command,
  schema: ArgsSchema,
  root: Schema,
  given: Args,
  report: (problem: ParamProblem) => void,
) {
  const isDocument = !!command.body;
  const nameAt = (path: readonly PropertyKey[]) => {
    const input = isDocument ? undefined : inputsOf(command).find(({ name }) => name === path[0]);
    return input ? paramAt(command, path.slice(1), input) : isDocument ? paramAt(command, path) : "arguments";
  };
  const value = asDeclared(isDocument ? given.body : namedValues(given), root, command.resolve, [], (path) => {
    report({ param: nameAt(path), message: `${nameAt(path)} has more digits than a JavaScript number can hold.` });
  });
  const outcome = await validateOnce(schema, value);
  if (!outcome.issues) {
    for (const path of dropped(value, outcome.value, root, command.resolve)) {
      report({ param: nameAt(path), message: `${nameAt(path)} does not belong with the other fields.` });
    }
    return outcome.value;
  }

  // For what both can see, our own messages name the choices and the nearest spelling.
  const faults = validate(value, root, command.resolve);
  for (const issue of outcome.issues) {
    const path = (issue.path ?? []).map((step) => (typeof step === "object" ? step.key : step));
    const fault =
      /^Invalid (input|option)(?!: expected date)/.test(issue.message) &&
      faults.find((one) => one.path.join() === path.map(String).join());
    if (issue.message.startsWith("Unrecognized key")) continue;
    report({
      param: nameAt(path),
      message: fault ? `${nameAt(path)} ${fault.message}` : `${nameAt(path)}: ${issue.message}`,
    });
  }
  return undefined;
}

type Path = PropertyKey[];

/** A value with its numbers and dates as the schema wants them. A number that would lose digits is reported. */
function asDeclared(
  value: unknown,
  schema: Schema | undefined,
  resolve: Resolve,
  path: Path,
  onLoss: (path: Path) => void,
): unknown {
  const view = flatten(schema, resolve);
  const within = (key: PropertyKey, inner: unknown, of?: Schema) =>
    asDeclared(inner, of, resolve, [...path, key], onLoss);
  if (Array.isArray(value)) return value.map((item, index) => within(index, item, view.items));
  if (isObject(value))
    return Object.fromEntries(
      Object.entries(value).map(([key, field]) => [key, within(key, field, fieldSchema(view, key))]),
    );
  if (view.format === "instant" && typeof value === "string") return new Date(value);
  if (view.format === "bigint" && isNumber(value) && /^-?\d+$/.test(`${value}`)) return BigInt(`${value}`);
  if (!(value instanceof ExactNumber) || !typesOf(view)?.some((type) => type === "number" || type === "integer"))
    return value;
  if (!fitsNumber(value)) onLoss(path);
  return Number(value);
}

/** The keys that a union dropped because they belong to another of its alternatives. */
function dropped(given: unknown, kept: unknown, schema: Schema | undefined, resolve: Resolve, path: Path = []): Path[] {
  const view = flatten(schema, resolve);
  if (Array.isArray(given) && Array.isArray(kept))
    return given.flatMap((item, at) => dropped(item, kept[at], view.items, resolve, [...path, at]));
  if (!isObject(given) || !isObject(kept)) return [];
  // A key that came from nowhere means that the schema transforms its value, and then nothing can be told.
  const isChosen =
    view.unions.flat().filter((branch) => flatten(branch, resolve).properties).length > 1 &&
    Object.keys(kept).every((key) => fieldSchema(view, key));
  return Object.keys(given).flatMap((key) =>
    key in kept
      ? dropped(given[key], kept[key], fieldSchema(view, key), resolve, [...path, key])
      : isChosen && fieldSchema(view, key)
        ? [[...path, key]]
        : [],
  );
}
