/** From a sorted command line to a command's values. */
import { contextName, contextValues } from "../app/context.ts";
import { checkUsable } from "../app/operation-command.ts";
import type { Command, RunnableCommand } from "../app/types.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import { kebab } from "../base/text.ts";
import {
  type Binding,
  bindNamed,
  chooseForm,
  positionalInputs,
  startBinding,
  takesAnyInput,
  type Values,
} from "../input/binding.ts";
import { parseInput, readText } from "../input/files.ts";
import { badFlag } from "../input/problems.ts";
import { findTarget, type Target } from "../input/targets.ts";
import { layFields, readParameter, type TypedField } from "../input/values.ts";
import type { Args, Parameter } from "../model/inputs.ts";
import { coerceItem } from "../schema/coerce.ts";
import { flatten, typesOf } from "../schema/fold.ts";
import { type Input, spell } from "../schema/inputs.ts";
import { givesBody, readBody, readDocument } from "./body.ts";
import { parseDataFile } from "./data-file.ts";
import { DOCUMENT_FLAGS, type LineSource } from "./line.ts";
import type { FlagToken } from "./tokens.ts";
import { unknownFlag } from "./unknown-flag.ts";

/** The values that a command line gives, and the command that takes them, where a list and its detail are merged. */
export async function readValues(
  source: LineSource,
  merged: RunnableCommand,
): Promise<{ command: RunnableCommand; values: Values }> {
  const { session, line } = source;
  if (!merged.detail) checkUsable(session.app, merged);
  const named = await readNamedParams(source);
  const command = chooseForm(merged, named, line.words.length);
  const binding = { source, ...startBinding(session, command, line.flags, line.context) };

  bindNamed(binding, named);
  bindWords(binding, line.words, await choosePlaces(binding));
  const { fields, document } = bindFlags(binding, merged);
  binding.throwIfAny("extra_argument");
  let body: Omit<Args, "params"> = {};
  try {
    if (command.body?.document) body = await readDocument(source, document);
    else if (command.body || givesBody(line.flags, fields)) body = await readBody(source, command, fields, binding);
  } catch (error) {
    // A misspelt flag is often why the body seems to be missing.
    binding.throwIfAny("unknown_flag", "invalid_json");
    throw error;
  }
  return { command, values: { params: binding.given, problems: binding.all, areFlags: true, ...body } };
}

type LineBinding = Binding & { source: LineSource };

/** What `--params-file` and `--params` give. */
async function readNamedParams({ line, files }: LineSource): Promise<JsonObject> {
  const { params, paramsFile: path } = line.flags;
  let fromFile: unknown = {};
  if (path !== undefined) {
    const text = await readText(files, path, "--params-file");
    fromFile = (await parseDataFile(text, path, "--params-file")).value;
  }
  const inline = params === undefined ? {} : parseInput(params, "--params");
  if (!isObject(fromFile)) throw badFlag("params-file", "must hold an object, in JSON or YAML.");
  if (!isObject(inline)) throw badFlag("params", "must be a JSON object.");
  return { ...fromFile, ...inline };
}

/** The positional inputs that the line's words fill, in order. */
async function choosePlaces({ command, given, source: { session, line } }: LineBinding): Promise<Input[]> {
  const all = positionalInputs(command);
  const missing = all.filter(({ parameter }) => parameter && !given.has(parameter));
  // Words fill the places that --params left open, if they are just enough for those.
  if (line.words.length === missing.length) return missing;

  // The context takes a place only where the words are too few, so a line that is complete always means the same.
  const lacking = missing.findLastIndex(({ required }) => required) + 1 - line.words.length;
  const fillable = missing.filter(({ parameter }) => parameter?.context);
  const isComplete = all.every(
    (input, index) => index < line.words.length || !input.required || !missing.includes(input),
  );
  if (isComplete || !fillable.length) return all;
  const values = await contextValues(session, line.context);
  const isSet = ({ name }: Input) => Number(Object.hasOwn(values, contextName(session.app, kebab(name)) ?? ""));
  const skipped = fillable.sort((a, b) => isSet(b) - isSet(a)).slice(0, Math.max(lacking, 0));
  return missing.filter((input) => !skipped.includes(input));
}

function bindWords(binding: Binding, words: string[], places: Input[]): void {
  const { command, given, resolve, report } = binding;
  const last = places.at(-1);
  const takesRest = last?.parameter?.in === "args" && !!typesOf(flatten(last.schema, resolve))?.includes("array");
  places.forEach((input, index) => {
    const { parameter, schema } = input;
    const word = words[index];
    if (!parameter || word === undefined) return;
    const value =
      takesRest && input === last
        ? words.slice(index).map((one) => coerceItem(one, flatten(schema, resolve).items, resolve))
        : readParameter({ label: spell(input), texts: [word], schema }, parameter, binding);
    given.set(parameter, value);
  });
  if (takesRest || words.length <= places.length) return;
  const takes =
    positionalInputs(command)
      .map(({ name }) => `<${name}>`)
      .join(" ") || "no arguments";
  report({
    param: "arguments",
    subtype: "extra_argument",
    message: `${JSON.stringify(words[places.length])} is one argument too many: ${command.name} takes ${takes}.`,
  });
}

/** The uses of one flag, or of several that name the same place. */
interface FlagGroup extends TypedField {
  parameter?: Parameter;
}

/** Gives the parameters their flags' values, and returns what the flags say of the body. */
function bindFlags(binding: LineBinding, merged: Command): { fields: TypedField[]; document: Map<string, string> } {
  const { source, command, given } = binding;
  const isDocumentFlag = ({ name }: FlagToken) => !!command.body?.document && DOCUMENT_FLAGS.includes(name);
  const { ownTokens } = source.line;
  const document = new Map(ownTokens.filter(isDocumentFlag).map(({ name, value = "" }) => [name, value]));
  const groups = groupFlags(
    binding,
    merged,
    ownTokens.filter((token) => !isDocumentFlag(token)),
  );

  const inside = new Map<Parameter, FlagGroup[]>();
  for (const group of groups) {
    const { parameter, path } = group;
    if (parameter && path.length) inside.set(parameter, [...(inside.get(parameter) ?? []), group]);
    else if (parameter) given.set(parameter, readParameter(group, parameter, binding));
  }
  for (const [parameter, fields] of inside) {
    const whole = { value: given.get(parameter), schema: parameter.schema };
    given.set(parameter, layFields(whole, fields, binding));
  }
  return { fields: groups.filter(({ parameter }) => !parameter), document };
}

function groupFlags(binding: LineBinding, merged: Command, tokens: FlagToken[]): FlagGroup[] {
  const { source, command, report } = binding;
  const groups = new Map<string, FlagGroup>();
  for (const { name, value = "true" } of tokens) {
    const target = findTarget(command, name);
    if (!target || !isAllowed(binding, target)) {
      if (contextName(source.session.app, name) === undefined) report(unknownFlag(command, merged, name));
      continue;
    }
    const { input, path, schema, negated } = target;
    const key = JSON.stringify([input.parameter?.in, input.parameter?.name, path]);
    const group = groups.get(key) ?? { label: `--${name}`, texts: [], schema, path, parameter: input.parameter };
    groups.set(key, group);
    group.texts.push(negated && /^(true|false)$/.test(value) ? `${value === "false"}` : value);
  }
  return [...groups.values()];
}

function isAllowed({ command, isUnchecked }: Binding, { input, undeclared }: Target): boolean {
  if (undeclared) return takesAnyInput(command) || isUnchecked;
  return !!input.parameter || !command.body?.document;
}
