import type { Args, Parameter } from "../../model/command.ts";
import { GLOBAL_FLAGS } from "../../model/global-flags.ts";
import { isNumber, isObject, type JsonObject, own, parseNumber, textOf } from "../../model/json.ts";
import { didYouMean, listed } from "../../model/nearest.ts";
import { remembered } from "../../model/remembered.ts";
import { kebab } from "../../model/words.ts";
import { coerce } from "../../schema/coerce.ts";
import { flatten, typesOf } from "../../schema/fold.ts";
import { type Input, inputsOf, isIdempotencyKey, standIn } from "../../schema/inputs.ts";
import type { Command } from "../app.ts";
import type { Call } from "../call.ts";
import { type Field, givesBody, readBody, readDocument } from "./body.ts";
import { checkArgs, type Report, reporter } from "./check.ts";
import { parseInput, readText } from "./files.ts";
import { DOCUMENT_FLAGS, type Target, targetOf } from "./line.ts";
import { badFlag, contextName } from "./tokens.ts";

const positionalsOf = remembered((command: Command) => inputsOf(command).filter(({ flag }) => !flag));

/** The arguments of a command line, checked; and the command that takes them, where a list and its detail are merged. */
export async function bind(call: Call, merged: Command): Promise<{ command: Command; args: Args }> {
  const { line } = call;
  const file = line.flags["params-file"];
  const named = namedParams(line.flags.params, file === undefined ? file : await readText(call, file, "--params-file"));
  const id = merged.detail && positionalsOf(merged.detail).at(-1);
  const isDetail =
    id &&
    (line.words.length > positionalsOf(merged).length ||
      (named && Object.hasOwn(named, id.name) && !merged.parameters.some(({ name }) => name === id.name)));
  const command = (isDetail && merged.detail) || merged;
  const problems = reporter(call.session.app.bin, command);

  const given: Args["params"] = named ? paramsByName(call, command, named, problems.report) : new Map();
  bindWords(command, line.words, given, problems.report);
  const { fields, document } = line.ownTokens.length ? bindFlags(call, command, merged, given, problems.report) : {};
  const params = withImplied(call, command, given, needsContext(command, given) ? await call.context() : undefined);
  problems.failIf(({ subtype }) => subtype === "extra_argument");
  let args: Args = { params };
  try {
    if (command.body?.document) args = { params, ...(await readDocument(call, document)) };
    else if (command.body || givesBody(line.flags, fields))
      args = { params, ...(await readBody(call, command, fields)) };
  } catch (error) {
    // A misspelt flag is often why the body seems to be missing.
    problems.failIf(({ subtype }) => subtype === "unknown_flag");
    throw error;
  }

  args = await checkArgs(call, command, args, problems.report);
  problems.failIf(() => true);
  return { command, args };
}

/** The same for `ctx.call`, whose values come from code. */
export async function bindValues(call: Call, command: Command, named: JsonObject, body: unknown): Promise<Args> {
  const problems = reporter(call.session.app.bin, command);
  const given = paramsByName(call, command, named, problems.report);
  const params = withImplied(call, command, given, needsContext(command, given) ? await call.context() : undefined);
  const content = command.body?.content[0] ?? { mediaType: "application/json", schema: {} };
  const unchecked = { params, body: body ?? (command.body?.required ? {} : undefined), content };
  const args = await checkArgs(call, command, unchecked, problems.report);
  problems.failIf(() => true);
  return args;
}

function namedParams(params: string | undefined, fromFile: string | undefined): JsonObject | undefined {
  if ((params ?? fromFile) === undefined) return undefined;
  const objectFrom = (text: string | undefined, flag: string) => {
    const value = text === undefined ? {} : parseInput(text, `--${flag}`);
    if (isObject(value)) return value;
    throw badFlag(flag, "must be a JSON object.");
  };
  return { ...objectFrom(fromFile, "params-file"), ...objectFrom(params, "params") };
}

function paramsByName(
  { line }: Call,
  { parameters, resolve, open }: Command,
  named: JsonObject,
  report: Report,
): Args["params"] {
  const params: Args["params"] = new Map();
  for (const [name, value] of Object.entries(named)) {
    const parameter =
      parameters.find((one) => one.name === name) ??
      parameters.find(
        (one) =>
          `${one.in}.${one.name}` === name || (one.in === "header" && one.name.toLowerCase() === name.toLowerCase()),
      );
    if (value === undefined) continue;
    if (parameter) {
      // A URL holds only text, so there 7 and "7" are the same value.
      const isText = parameter.in !== "args" && (typeof value === "string" || isNumber(value)) && value !== "null";
      params.set(parameter, isText ? coerce([textOf(value)], parameter.schema, resolve) : value);
    } else if (open && parameters.length) params.set({ name, in: "query", schema: {} }, value);
    else if (!Object.hasOwn(line.context, name)) {
      const names = parameters.map((one) => one.name);
      report({
        param: name,
        subtype: "unknown_parameter",
        message: `There is no parameter "${name}".${didYouMean(name, names) || ` There is: ${listed(names) || "none"}.`}`,
      });
    }
  }
  return params;
}

function bindWords(command: Command, words: string[], params: Args["params"], report: Report): void {
  const all = positionalsOf(command);
  const missing = all.filter(({ parameter }) => parameter && !params.has(parameter));
  // Words fill the places that --params left open, if they are just enough for those.
  const places = words.length === missing.length ? missing : all;
  const last = places.at(-1);
  const takesRest =
    last?.parameter?.in === "args" && !!typesOf(flatten(last.schema, command.resolve))?.includes("array");
  places.forEach(({ parameter, schema }, index) => {
    const word = words[index];
    if (!parameter || word === undefined) return;
    const isRest = takesRest && index === places.length - 1;
    const value = isRest
      ? words.slice(index).map((one) => coerce([one], flatten(schema, command.resolve).items, command.resolve, true))
      : coerce([word], schema, command.resolve);
    params.set(parameter, value);
  });
  if (takesRest || words.length <= places.length) return;
  const takes = all.map(({ name }) => `<${name}>`).join(" ") || "no arguments";
  report({
    param: "arguments",
    subtype: "extra_argument",
    message: `${JSON.stringify(words[places.length])} is one argument too many: ${command.name} takes ${takes}.`,
  });
}

function bindFlags(call: Call, command: Command, merged: Command, params: Args["params"], report: Report) {
  const { line, session } = call;
  const document = new Map<string, string>();
  const groups = new Map<Input | string, { target: Target; texts: string[] }>();
  for (const { name, value } of line.ownTokens) {
    const target = targetOf(command, name);
    const isAllowed = !target?.undeclared || command.open || (command.operation && line.flags["no-validate"]);
    if (command.body?.document && DOCUMENT_FLAGS.includes(name)) document.set(name, value ?? "");
    else if (target && isAllowed && !(target.path && command.body?.document)) {
      const key = target.undeclared || target.path ? (target.path?.join("\n") ?? name) : target.input;
      const group = groups.get(key) ?? { target, texts: [] };
      const text = value ?? "true";
      groups.set(key, group);
      group.texts.push(target.negated && /^(true|false)$/.test(text) ? `${text === "false"}` : text);
    } else if (contextName(session.app, name) === undefined) report(unknownFlag(command, merged, name));
  }

  const fields: Field[] = [];
  for (const { target, texts } of groups.values()) {
    const { input, path } = target;
    const view = flatten(input.schema, command.resolve);
    const types = typesOf(view);
    // Such lists often take ids or names, and the wrong one of the two succeeds and does nothing.
    const isUntypedList = path && types?.includes("array") && !typesOf(flatten(view.items, command.resolve));
    const number = isUntypedList && texts.find((text) => parseNumber(text) !== undefined);
    if (number) {
      const message = `--${input.flag} takes both numbers and text. Write '[${number}]' for the number, or '["${number}"]' for the text.`;
      report({ param: `--${input.flag}`, message });
    }
    const isRepeated = texts.length > 1 && types && !types.includes("array");
    if (isRepeated)
      report({ param: `--${input.flag}`, message: `--${input.flag} takes one value, and was given ${texts.length}.` });
    const value = coerce(isRepeated ? texts.slice(-1) : texts, input.schema, command.resolve);
    if (input.parameter) params.set(input.parameter, value);
    else if (path) fields.push({ at: path, value });
  }
  return { fields: fields.sort((a, b) => a.at.length - b.at.length), document };
}

function unknownFlag(command: Command, merged: Command, name: string): Parameters<Report>[0] {
  const param = name.startsWith("-") ? name : `--${name}`;
  const other = command === merged ? merged.detail : merged;
  const inputs = inputsOf(command);
  const positional = inputs.find((input) => !input.flag && kebab(input.name) === kebab(name));
  const flags = inputs.flatMap(({ flag }) => flag ?? []);
  let advice =
    didYouMean(name, flags, (flag) => `--${flag}`) ||
    didYouMean(name, Object.keys(GLOBAL_FLAGS), (flag) => `--${flag}`);
  if (positional) advice = ` Give <${positional.name}> as an argument.`;
  else if (other && targetOf(other, name)?.input.parameter && !name.includes("."))
    advice = ` It applies only ${command === merged ? "with" : "without"} the last argument.`;
  else if (name.includes(".") && command.operation) advice += " To send it all the same, add --no-validate.";
  else
    advice ||= ` The flags are: ${
      listed(
        flags.map((flag) => `--${flag}`),
        30,
      ) || "only the global ones"
    }.`;
  return { param, subtype: "unknown_flag", message: `There is no flag ${param}.${advice}` };
}

const needsContext = ({ parameters }: Command, given: Args["params"]) =>
  parameters.some((one) => one.context && !given.has(one));

/** Adds what the context, `--header` and required defaults supply, and puts all in the document's order. */
function withImplied(
  call: Call,
  command: Command,
  given: Args["params"],
  context?: Record<string, string>,
): Args["params"] {
  const { flags } = call.line;
  const impliedText = (parameter: Parameter) => {
    if (parameter.context) return own(context, contextName(call.session.app, kebab(parameter.name)) ?? "");
    if (parameter.in !== "header") return undefined;
    return (
      (isIdempotencyKey(parameter) ? flags["idempotency-key"] : undefined) ??
      own(flags.header, parameter.name.toLowerCase())
    );
  };
  const params: Args["params"] = new Map();
  for (const input of inputsOf(command)) {
    const { parameter } = input;
    if (!parameter) break;
    const text = given.has(parameter) ? undefined : impliedText(parameter);
    const value = given.has(parameter)
      ? given.get(parameter)
      : text === undefined
        ? standIn(input, command.resolve)
        : coerce([text], input.schema, command.resolve);
    if (value !== undefined) params.set(parameter, value);
  }
  given.forEach((value, parameter) => void params.set(parameter, value));
  return params;
}
