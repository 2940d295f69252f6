/**
 * Compares a request's path and query values with the arguments of a rule. Servers differ in how they read a value, so
 * a rule that grants needs every reading to match, and a rule that restricts needs only one.
 */
import { textOf } from "../../base/json.ts";
import { kebab } from "../../base/text.ts";
import { readPathValues } from "../../catalog/path-values.ts";
import type { Parameter } from "../../model/inputs.ts";
import type { Operation } from "../../model/operation.ts";
import type { Resolve } from "../../model/schema.ts";
import { looseName } from "../../policy/override.ts";
import { flatten, typesOf } from "../../schema/fold.ts";
import { nameOfPair, valueOfPair } from "./inputs.ts";
import { withoutFormat } from "./paths.ts";
import { type ArgumentPattern, matchesWildcard } from "./rules.ts";

/** One reading of a request, as a call of one operation. */
export interface CallReading {
  operation: Operation;
  resolve: Resolve;
  path: string;
  /** The query that will be forwarded, without its `?`. */
  query: string;
  /** The path's last extension was removed, as a server does that takes it for a format. */
  dropsFormat?: boolean;
}

export const bindableParameters = ({ parameters }: Operation): Parameter[] =>
  parameters.filter((parameter) => parameter.in === "path" || parameter.in === "query");

/** The parameters that a rule's argument names, as the document spells them or else as their flag does. */
export function findParameters(operation: Operation, name: string): Parameter[] {
  const parameters = bindableParameters(operation);
  const exact = parameters.filter((parameter) => parameter.name === name);
  return exact.length ? exact : parameters.filter((parameter) => kebab(parameter.name) === kebab(name));
}

/** True if the argument is present, and every value that a server could read for it matches. */
export function surelyMatches({ name, pattern }: ArgumentPattern, call: CallReading): boolean {
  const parameters = findParameters(call.operation, name);
  const found = parameters.map((parameter) => ({ parameter, ...readValues(parameter, call) }));
  return (
    found.some(({ isGiven }) => isGiven) &&
    found.every(({ parameter, values }) => {
      // A rule that itself names an extension, as in `name=*.md`, would otherwise never match.
      const patterns = call.dropsFormat && parameter.in === "path" ? [pattern, withoutFormat(pattern)] : [pattern];
      const items = values?.flatMap((value) => splitList(value, parameter, call.resolve));
      return items?.every((item) => patterns.some((one) => matchesWildcard(one, item)));
    })
  );
}

/** True if some server could read a value for the argument that matches. An absent argument has its default. */
export function possiblyMatches({ name, pattern }: ArgumentPattern, call: CallReading): boolean {
  return findParameters(call.operation, name).some((parameter) => {
    const { values, isGiven } = readValues(parameter, call);
    if (!values) return true;
    const view = flatten(parameter.schema, call.resolve);
    // Many servers take an empty value for an absent one.
    const usesDefault = view.default !== undefined && (!isGiven || values.includes(""));
    const given = values.flatMap((value) => [value, ...splitList(value, parameter, call.resolve)]);
    const types = [view, flatten(view.items, call.resolve)].flatMap((one) => typesOf(one) ?? []);
    return [...given, ...(usesDefault ? [view.default].flat().map(textOf) : [])]
      .flatMap((value) => lenientReadings(value, types))
      .some((value) => matchesWildcard(foldText(pattern), value));
  });
}

const foldText = (text: string) => text.normalize("NFKC").toLowerCase();

/** The values that lenient servers read: in any case and without spaces, `007` and `7x` as 7, and `1` as true. */
function lenientReadings(value: string, types: string[]): string[] {
  const text = foldText(value).trim();
  const readings = [foldText(value), text];
  const isNumeric = types.includes("integer") || types.includes("number");
  if (isNumeric) readings.push(`${Number.parseInt(text, 10)}`, `${Number.parseFloat(text)}`, `${Number(text)}`);
  // An id that the document calls a string is often a number to the server. This keeps every digit of a long one.
  if (/^\+?\d+$/.test(text)) readings.push(text.replace(/^\+?0*(?=\d)/, ""));
  // Servers agree only on the words `true` and `false`.
  if (types.includes("boolean") && value !== "true" && value !== "false") readings.push("true", "false");
  return readings;
}

const LIST_SEPARATORS: Record<string, RegExp> = {
  spaceDelimited: /[, ]/,
  pipeDelimited: /[,|]/,
  tabDelimited: /[,\t]/,
};

/** Many servers split a list at commas, whatever style the document gives it. */
function splitList(value: string, { schema, style = "" }: Parameter, resolve: Resolve): string[] {
  return typesOf(flatten(schema, resolve))?.includes("array") ? value.split(LIST_SEPARATORS[style] ?? ",") : [value];
}

interface FoundValues {
  /** Decoded. Absent if they cannot be told from the path. */
  values?: string[];
  /** The parameter is present under its own name, and not only under one that some servers take for it. */
  isGiven: boolean;
}

function readValues(parameter: Parameter, { operation, path, query }: CallReading): FoundValues {
  const { name } = parameter;
  if (parameter.in === "path") return { values: readPathValues(operation.path, path, name), isGiven: true };
  const isAnother = (given: string) =>
    given !== name && operation.parameters.some((other) => other.in === "query" && other.name === given);
  const pairs = query
    .split("&")
    .filter((pair) => pair && looseName(nameOfPair(pair)) === looseName(name) && !isAnother(nameOfPair(pair)));
  return {
    values: pairs.map(valueOfPair),
    isGiven: pairs.some((pair) => [name, `${name}[]`].includes(nameOfPair(pair))),
  };
}
