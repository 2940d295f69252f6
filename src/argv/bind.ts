/** From a sorted command line, or from values that code gives, to a command's checked arguments. */

import type { Command } from "../app/app.ts";
import { isObject, type JsonObject, own } from "../base/json.ts";
import { memoize } from "../base/memoize.ts";
import { didYouMean, joinNames } from "../base/nearest.ts";
import { kebab } from "../base/text.ts";
import type { Call } from "../exec/call.ts";
import { checkArgs, nameInCode, skipsSchemas } from "../input/check.ts";
import { parseInput, readText } from "../input/files.ts";
import { gatherProblems } from "../input/problems.ts";
import { findTarget, type Target } from "../input/targets.ts";
import { conformParameter, layFields, type Reading, readParameter, type TypedField } from "../input/values.ts";
import type { Args, Parameter } from "../model/command.ts";
import { coerceItem } from "../schema/coerce.ts";
import { withConstants } from "../schema/constants.ts";
import { flatten, typesOf } from "../schema/fold.ts";
import { type Input, inputsOf, isIdempotencyKey, spell, standIn } from "../schema/inputs.ts";
import { givesBody, readBody, readDocument } from "./body.ts";
import { parseDataFile } from "./data-file.ts";
import { DOCUMENT_FLAGS } from "./line.ts";
import { badFlag, contextName, type FlagToken } from "./tokens.ts";
import { unknownFlag } from "./unknown-flag.ts";

/** What the steps of binding one command share. */
interface Binding extends Reading {
  call: Call;
  command: Command;
  /** The parameters that have been given so far. */
  given: Args["params"];
}

function startBinding(call: Call, command: Command) {
  const { report, throwIfAny } = gatherProblems(call.session.app.bin, command);
  const isUnchecked = skipsSchemas(call, command);
  const binding: Binding = { call, command, given: new Map(), resolve: command.resolve, report, isUnchecked };
  return { binding, throwIfAny };
}

const positionalsOf = memoize((command: Command) => inputsOf(command).filter(({ flag }) => !flag));

/** The arguments of a command line, checked; and the command that takes them, where a list and its detail are merged. */
export async function bind(call: Call, merged: Command): Promise<{ command: Command; args: Args }> {
  const { line } = call;
  const named = await readNamedParams(call);
  const command = chooseForm(merged, line.words, named);
  const { binding, throwIfAny } = startBinding(call, command);

  bindNamed(binding, named);
  bindWords(binding, line.words);
  const { fields, document } = bindFlags(binding, merged);
  const params = await withImplied(binding);
  throwIfAny("extra_argument");
  let args: Args = { params };
  try {
    if (command.body?.document) args = { params, ...(await readDocument(call, document)) };
    else if (command.body || givesBody(line.flags, fields))
      args = { params, ...(await readBody(call, command, fields, binding)) };
  } catch (error) {
    // A misspelt flag is often why the body seems to be missing.
    throwIfAny("unknown_flag", "invalid_json");
    throw error;
  }
  // Broken JSON has no value to check, and a second error would quote it.
  throwIfAny("invalid_json");

  args = await checkArgs(call, command, args, binding.report);
  throwIfAny();
  return { command, args };
}

/** The arguments of `ctx.call`, checked. */
export async function bindValues(call: Call, command: Command, named: JsonObject, given: unknown): Promise<Args> {
  const { binding, throwIfAny } = startBinding(call, command);
  bindNamed(binding, named);
  const params = await withImplied(binding);
  throwIfAny("invalid_json");
  const content = command.body?.content[0] ?? { mediaType: "application/json", schema: {} };
  const body = withConstants(given ?? (command.body?.required ? {} : undefined), content.schema, command.resolve);
  const args = await checkArgs(call, command, { params, body, content }, binding.report, nameInCode);
  throwIfAny();
  return args;
}

/** The detail form of a merged command if its last argument is given, and otherwise the list. */
function chooseForm(merged: Command, words: string[], named: JsonObject): Command {
  const id = merged.detail && positionalsOf(merged.detail).at(-1);
  if (!merged.detail || !id) return merged;
  const isNamed = Object.hasOwn(named, id.name) && !merged.parameters.some(({ name }) => name === id.name);
  return isNamed || words.length > positionalsOf(merged).length ? merged.detail : merged;
}

/** What `--params-file` and `--params` give. */
async function readNamedParams(call: Call): Promise<JsonObject> {
  const { params, "params-file": path } = call.line.flags;
  let fromFile: unknown = {};
  if (path !== undefined) {
    const text = await readText(call, path, "--params-file");
    fromFile = (await parseDataFile(text, path, "--params-file")).value;
  }
  const inline = params === undefined ? {} : parseInput(params, "--params");
  if (!isObject(fromFile)) throw badFlag("params-file", "must hold an object, in JSON or YAML.");
  if (!isObject(inline)) throw badFlag("params", "must be a JSON object.");
  return { ...fromFile, ...inline };
}

function findParameter(command: Command, name: string): Input | undefined {
  const inputs = inputsOf(command).filter(({ parameter }) => parameter);
  const isHeader = (input: Input) =>
    input.parameter?.in === "header" && input.name.toLowerCase() === name.toLowerCase();
  return (
    inputs.find((input) => input.name === name) ??
    inputs.find((input) => `${input.parameter?.in}.${input.name}` === name || isHeader(input))
  );
}

function bindNamed(binding: Binding, named: JsonObject): void {
  const { call, command, given } = binding;
  for (const [name, value] of Object.entries(named)) {
    if (value === undefined) continue;
    const input = findParameter(command, name);
    if (input?.parameter) {
      const typed = { label: name, schema: input.schema };
      given.set(input.parameter, conformParameter(value, typed, input.parameter, binding));
    } else if (command.open && command.parameters.length) given.set({ name, in: "query", schema: {} }, value);
    else if (!Object.hasOwn(call.line.context, name)) bindUndeclared(binding, name, value);
  }
}

function bindUndeclared({ command, given, report, isUnchecked }: Binding, name: string, value: unknown): void {
  if (isUnchecked) {
    const target = findTarget(command, name);
    const parameter = target?.undeclared ? target.input.parameter : undefined;
    given.set(parameter ?? { name, in: "query", schema: {} }, value);
    return;
  }
  const names = command.parameters.map((one) => one.name);
  const advice = didYouMean(name, names) || ` There is: ${joinNames(names) || "none"}.`;
  const message = `There is no parameter "${name}".${advice}`;
  report({ param: name, subtype: "unknown_parameter", message, bySchema: true });
}

function bindWords(binding: Binding, words: string[]): void {
  const { command, given, resolve, report } = binding;
  const all = positionalsOf(command);
  const missing = all.filter(({ parameter }) => parameter && !given.has(parameter));
  // Words fill the places that --params left open, if they are just enough for those.
  const places = words.length === missing.length ? missing : all;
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
  const takes = all.map(({ name }) => `<${name}>`).join(" ") || "no arguments";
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
function bindFlags(binding: Binding, merged: Command): { fields: TypedField[]; document: Map<string, string> } {
  const { call, command, given } = binding;
  const isDocumentFlag = ({ name }: FlagToken) => !!command.body?.document && DOCUMENT_FLAGS.includes(name);
  const { ownTokens } = call.line;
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

function groupFlags(binding: Binding, merged: Command, tokens: FlagToken[]): FlagGroup[] {
  const { call, command, report } = binding;
  const groups = new Map<string, FlagGroup>();
  for (const { name, value = "true" } of tokens) {
    const target = findTarget(command, name);
    if (!target || !isAllowed(binding, target)) {
      if (contextName(call.session.app, name) === undefined) report(unknownFlag(command, merged, name));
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
  if (undeclared) return !!command.open || isUnchecked;
  return !!input.parameter || !command.body?.document;
}

/** Adds what the context, `--header` and required defaults supply, and puts all in the document's order. */
async function withImplied(binding: Binding): Promise<Args["params"]> {
  const { call, command, given, resolve } = binding;
  const needsContext = command.parameters.some((one) => one.context && !given.has(one));
  const context = needsContext ? await call.context() : {};

  function impliedValue(input: Input, parameter: Parameter): unknown {
    const text = impliedText(call, parameter, context);
    if (text === undefined) return standIn(input, resolve);
    return readParameter({ label: spell(input), texts: [text], schema: input.schema }, parameter, binding);
  }

  const params: Args["params"] = new Map();
  for (const input of inputsOf(command)) {
    const { parameter } = input;
    if (!parameter) break;
    const value = given.has(parameter) ? given.get(parameter) : impliedValue(input, parameter);
    if (value !== undefined) params.set(parameter, value);
  }
  for (const [parameter, value] of given) if (value !== undefined) params.set(parameter, value);
  return params;
}

function impliedText(
  { line, session }: Call,
  parameter: Parameter,
  context: Record<string, string>,
): string | undefined {
  if (parameter.context) return own(context, contextName(session.app, kebab(parameter.name)) ?? "");
  if (parameter.in !== "header") return undefined;
  const key = isIdempotencyKey(parameter) ? line.flags["idempotency-key"] : undefined;
  return key ?? own(line.flags.header, parameter.name.toLowerCase());
}
