/** From values that are given by name to a command's parameters, and the values that nobody has to give. */
import { contextName } from "../app/context.ts";
import type { Call, Command, RunnableCommand, Session } from "../app/types.ts";
import { type JsonObject, own } from "../base/json.ts";
import { memoize } from "../base/memoize.ts";
import { didYouMean, joinNames } from "../base/nearest.ts";
import { kebab } from "../base/text.ts";
import type { RunFlags } from "../model/global-flags.ts";
import type { Args, Parameter } from "../model/inputs.ts";
import { withConstants } from "../schema/constants.ts";
import { fallbackValue, type Input, inputsOf, isIdempotencyKey, spell } from "../schema/inputs.ts";
import { skipsSchemas } from "./check.ts";
import { gatherProblems, type InputProblem, type Problems, type Report } from "./problems.ts";
import { findTarget } from "./targets.ts";
import { conformParameter, readParameter, type ValueReading } from "./values.ts";

/** A command's input: typed by its schemas, and not yet checked against them. */
export interface Values extends Args {
  /** What was found to be wrong while they were read. It is reported together with what the check finds. */
  problems?: readonly InputProblem[];
  /** They were typed as flags, so errors name flags. */
  areFlags?: boolean;
}

/** What the steps of binding one command share. */
export interface Binding extends ValueReading, Problems {
  command: RunnableCommand;
  /** The parameters that have been given so far. */
  given: Args["params"];
  /** The context values that flags gave. */
  context: Record<string, string>;
}

export function startBinding({ app }: Session, command: RunnableCommand, flags: RunFlags, context = {}): Binding {
  const isUnchecked = skipsSchemas(command, flags) || !!command.operation?.inferred;
  return {
    command,
    given: new Map(),
    context,
    resolve: command.resolve,
    isUnchecked,
    ...gatherProblems(app.bin, command),
  };
}

/** The values that code gives: parameters by exact name, and a body. */
export function valuesByName(
  session: Session,
  command: RunnableCommand,
  named: JsonObject,
  body?: unknown,
  flags: RunFlags = {},
): Values {
  const binding = startBinding(session, command, flags);
  bindNamed(binding, named);
  const content = command.body?.content[0] ?? { mediaType: "application/json", schema: {} };
  const given = body ?? (command.body?.required ? {} : undefined);
  return {
    params: binding.given,
    body: withConstants(given, content.schema, command.resolve),
    content,
    problems: binding.all,
  };
}

export const positionalInputs = memoize((command: Command) => inputsOf(command).filter(({ flag }) => !flag));

/** True for a command that takes `--query.NAME` and the like for any name. */
export const takesAnyInput = (command: Command): boolean => command.kind === "builtin" && !!command.sendsAnyRequest;

/** The detail form of a merged command if its last argument is given, and otherwise the list. */
export function chooseForm(merged: RunnableCommand, named: JsonObject, words = 0): RunnableCommand {
  const id = merged.detail && positionalInputs(merged.detail).at(-1);
  if (!merged.detail || !id) return merged;
  const isNamed = Object.hasOwn(named, id.name) && !merged.parameters.some(({ name }) => name === id.name);
  return isNamed || words > positionalInputs(merged).length ? merged.detail : merged;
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

/** Gives parameters their values by exact name. */
export function bindNamed(binding: Binding, named: JsonObject): void {
  const { command, given, context } = binding;
  for (const [name, value] of Object.entries(named)) {
    if (value === undefined) continue;
    const input = findParameter(command, name);
    if (input?.parameter) {
      const typed = { label: name, schema: input.schema };
      given.set(input.parameter, conformParameter(value, typed, input.parameter, binding));
    } else if (takesAnyInput(command) && command.parameters.length) given.set({ name, in: "query", schema: {} }, value);
    else if (!Object.hasOwn(context, name)) bindUndeclared(binding, name, value);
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
  // An input of this name loses its flag to the global one.
  const own = inputsOf(command).find((input) => input.name === "params" && input.flag);
  const message = `There is no parameter "${name}".${advice}${own ? ` The input named params is --${own.flag}.` : ""}`;
  report({ param: name, subtype: "unknown_parameter", message, bySchema: true });
}

/** Adds what the context, `--header` and required defaults supply, and puts all in the document's order. */
export async function withImplied(call: Call, given: Args["params"], report: Report): Promise<Args["params"]> {
  const { command, options } = call;
  const { resolve } = command;
  const reading = { resolve, report, isUnchecked: skipsSchemas(command, options) };
  const needsContext = command.parameters.some((one) => one.context && !given.has(one));
  const context = needsContext ? await call.context() : {};

  function impliedValue(input: Input, parameter: Parameter): unknown {
    const text = impliedText(call, parameter, context);
    if (text === undefined) return fallbackValue(input, resolve);
    return readParameter({ label: spell(input), texts: [text], schema: input.schema }, parameter, reading);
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
  { options, session }: Call,
  parameter: Parameter,
  context: Record<string, string>,
): string | undefined {
  if (parameter.context) return own(context, contextName(session.app, kebab(parameter.name)) ?? "");
  if (parameter.in !== "header") return undefined;
  const key = isIdempotencyKey(parameter) ? options.idempotencyKey : undefined;
  const name = parameter.name.toLowerCase();
  return key ?? own(options.header, name) ?? own(session.app.headers, name);
}
