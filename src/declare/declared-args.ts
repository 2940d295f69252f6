/** Converts a declared command's schema to JSON Schema, and its input to the values that the schema expects. */

import type { Command } from "../app/types.ts";
import type { ParamProblem } from "../base/errors.ts";
import { ExactNumber, fitsNumber, isNumber, isObject } from "../base/json.ts";
import { paramAt } from "../input/check.ts";
import { dropPasswordDefaults } from "../input/passwords.ts";
import { type Args, namedValues } from "../model/inputs.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { fieldSchema, flatten, typesOf } from "../schema/fold.ts";
import { inputsOf } from "../schema/inputs.ts";
import { type Fault, validate } from "../schema/validate.ts";
import { type ArgsIssue, type ArgsSchema, validateArgs } from "./standard-schema.ts";

/** How a command line gives the Zod types that JSON lacks. */
const NON_JSON_TYPES: Record<string, Schema> = {
  bigint: { type: "integer", format: "bigint" },
  date: { type: "string", format: "instant" },
};

export function toJsonSchema(schema: ArgsSchema): Schema {
  function override({ zodSchema, jsonSchema }: { zodSchema: { type?: string }; jsonSchema: Schema }): void {
    Object.assign(jsonSchema, NON_JSON_TYPES[zodSchema.type ?? ""]);
    // Zod gives every integer the bounds of a safe one, which say nothing to a reader.
    for (const bound of ["minimum", "maximum"] as const)
      if (Math.abs(jsonSchema[bound] ?? 0) === Number.MAX_SAFE_INTEGER) delete jsonSchema[bound];
  }
  const converted = schema["~standard"].jsonSchema.input({
    target: "draft-2020-12",
    libraryOptions: { unrepresentable: "any", override },
  });
  // The declared schema still applies these defaults, which often come from the environment.
  dropPasswordDefaults(converted);
  return converted;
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
  const nameAt = (path: Path) => {
    if (isDocument) return paramAt(command, path);
    const input = inputsOf(command).find(({ name }) => name === path[0]);
    return input ? paramAt(command, path.slice(1), input) : "arguments";
  };
  /** `rest` continues a message that starts with the input's name. */
  const reportAt = (path: Path, rest: string) => report({ param: nameAt(path), message: nameAt(path) + rest });

  const value = convertValue(isDocument ? given.body : namedValues(given), root, command.resolve, [], (path) =>
    reportAt(path, " has more digits than a JavaScript number can hold."),
  );
  const { value: output, issues } = await validateArgs(schema, value);
  if (!issues) {
    for (const path of findDroppedKeys(value, output, root, command.resolve)) {
      reportAt(path, " does not belong with the other fields.");
    }
    return output;
  }

  const faults = validate(value, root, command.resolve);
  // Unknown keys and missing context values have already been reported, with better advice.
  const unset = command.parameters.filter((one) => one.context && one.required && !given.params.has(one));
  const isReported = ({ code, path }: ArgsIssue) =>
    code === "unrecognized_keys" || unset.some(({ name }) => name === path[0]);
  for (const issue of issues.filter((one) => !isReported(one))) {
    const fault = findSameFault(issue, faults);
    reportAt(issue.path, fault ? ` ${fault.message}` : `: ${issue.message}`);
  }
  return undefined;
}

/** For these Zod issues, Reins' own messages are better: they name the choices and the nearest spelling. */
const REWORDED_CODES = new Set(["invalid_type", "invalid_value", "invalid_union"]);

function findSameFault({ code = "", expected, path }: ArgsIssue, faults: Fault[]): Fault | undefined {
  // A date has already been converted, so the JSON Schema would wrongly report that it is not a string.
  if (!REWORDED_CODES.has(code) || expected === "date") return undefined;
  return faults.find((fault) => fault.path.join() === path.map(String).join());
}

type Path = PropertyKey[];

/** Converts numbers and dates to the types that the schema expects. Calls `onLoss` if a number loses digits. */
function convertValue(
  value: unknown,
  schema: Schema | undefined,
  resolve: Resolve,
  path: Path,
  onLoss: (path: Path) => void,
): unknown {
  const view = flatten(schema, resolve);
  const within = (key: PropertyKey, inner: unknown, of?: Schema) =>
    convertValue(inner, of, resolve, [...path, key], onLoss);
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

/** Finds the keys that a union dropped because they belong to another of its alternatives. */
function findDroppedKeys(
  given: unknown,
  kept: unknown,
  schema: Schema | undefined,
  resolve: Resolve,
  path: Path = [],
): Path[] {
  const view = flatten(schema, resolve);
  if (Array.isArray(given) && Array.isArray(kept))
    return given.flatMap((item, at) => findDroppedKeys(item, kept[at], view.items, resolve, [...path, at]));
  if (!isObject(given) || !isObject(kept)) return [];
  // An unknown key in the output means that the schema transforms its value, so a missing key proves nothing.
  const isUnion =
    view.unions.flat().filter((branch) => flatten(branch, resolve).properties).length > 1 &&
    Object.keys(kept).every((key) => fieldSchema(view, key));
  return Object.keys(given).flatMap((key) => {
    const field = fieldSchema(view, key);
    if (key in kept) return findDroppedKeys(given[key], kept[key], field, resolve, [...path, key]);
    return isUnion && field ? [[...path, key]] : [];
  });
}
