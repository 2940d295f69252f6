/** From the arguments of a script's `call` to a command and its values. */
import { readMethodAndPath, requireByPath } from "../app/by-path.ts";
import { findCommand, findOperation, findOrRefresh, requireOperation } from "../app/commands.ts";
import type { Command, RunnableCommand, Session } from "../app/types.ts";
import { PolicyError, ValidationError } from "../base/errors.ts";
import { isObject, type JsonObject, parseJson, setOwn } from "../base/json.ts";
import { chooseForm, takesAnyInput, type Values, valuesByName } from "../input/binding.ts";
import type { RunFlags } from "../model/global-flags.ts";
import { inputsOf } from "../schema/inputs.ts";

export interface CallArguments {
  words: string[];
  inputs: JsonObject;
  /** The inputs that were `undefined`. */
  unset: string[];
  options: Pick<RunFlags, "allPages" | "maxItems" | "yes">;
}

const USAGE = 'call("command words", { name: value }, { allPages, maxItems, yes })';

const isBoolean = (value: unknown) => typeof value === "boolean";
const OPTIONS = new Map([
  ["allPages", { accepts: isBoolean, wanted: "true or false" }],
  ["yes", { accepts: isBoolean, wanted: "true or false" }],
  ["maxItems", { accepts: (value: unknown) => Number.isInteger(value) && Number(value) > 0, wanted: "a count" }],
]);

const badCall = (message: string) => new ValidationError({ message, hint: USAGE });

function parseArguments(text: string): JsonObject {
  try {
    return Object(parseJson(text));
  } catch (error) {
    throw new ValidationError({ message: `The inputs cannot be read: ${Object(error).message}.`, cause: error });
  }
}

export function readArguments(text: string): CallArguments {
  const { command, inputs, options, unset } = parseArguments(text);
  if (typeof command !== "string" || !command.trim()) throw badCall("call needs a command's words or an operation id.");
  if (!isObject(inputs)) throw badCall("The inputs of a call must be an object.");
  if (!isObject(options)) throw badCall("The options of a call must be an object.");
  for (const [name, value] of Object.entries(options)) {
    const option = OPTIONS.get(name);
    if (!option) throw badCall(`call has no option "${name}".`);
    if (!option.accepts(value)) throw badCall(`The option ${name} must be ${option.wanted}.`);
  }
  return { words: command.trim().split(/\s+/), inputs, options, unset: [unset].flat().map(String) };
}

/** The command that a call names, and its arguments with the values that a real path gives. */
export async function resolveCall(
  session: Session,
  words: string[],
  args: CallArguments,
): Promise<{ command: RunnableCommand; args: CallArguments }> {
  const given = words.length === 2 ? await readMethodAndPath(session, words) : undefined;
  if (!given) return { command: await requireCommand(session, words), args };
  const { command, path, query } = await requireByPath(session, given);
  const search = new URLSearchParams(query);
  const inputs = { ...args.inputs };
  function add(place: string, name: string, value: unknown): void {
    if (Object.hasOwn(args.inputs, name) || Object.hasOwn(args.inputs, `${place}.${name}`))
      throw badCall(`"${name}" is given twice: in the ${place} and in the inputs. A body field is "body.${name}".`);
    inputs[`${place}.${name}`] = value;
  }
  for (const [name, value] of path) add("path", name, value);
  for (const name of new Set(search.keys())) {
    const values = search.getAll(name);
    add("query", name, values.length > 1 ? values : values[0]);
  }
  return { command, args: { ...args, inputs } };
}

/** The command that all of the words name. A list and its detail may still be merged. */
async function requireCommand(session: Session, words: string[]): Promise<RunnableCommand> {
  const command = await findOrRefresh(session, () => findNamed(session, words));
  if (!command) throw await explainUnknown(session, words);
  if (command.kind === "alias") return requireCommand(session, command.standsFor);
  if (command.kind !== "builtin" || command.overMcp) return command;
  throw new PolicyError({ subtype: "not_embeddable", message: `"${command.name}" cannot run inside a script.` });
}

async function findNamed(session: Session, words: string[]): Promise<Command | undefined> {
  const { command, length } = (await findCommand(session, words)) ?? {};
  const named = length === words.length ? command : undefined;
  if (named && named.kind !== "builtin") return named;
  if (!named && command?.kind === "builtin" && command.forward) {
    return command.forward(session, words.slice(length).join(" "));
  }
  // An operation's id may be a built-in's word.
  return (await findOperation(session, words.join(" "))) ?? named;
}

async function explainUnknown(session: Session, words: string[]): Promise<Error> {
  const typed = words.join(" ");
  const start = await findCommand(session, words);
  if (start) return badCall(`"${typed}" has words after the command "${start.command.name}". Give inputs by name.`);
  // This throws, with the closest operation id.
  if (/^\S*[A-Z_./]\S*$|^[a-z]+ \//i.test(typed) && /[A-Z_./]/.test(typed)) await requireOperation(session, typed);
  return (await import("../app/unknown-command.ts")).unknownCommand(session, words);
}

/** The command's form that the inputs select, and its values. */
export function bindInputs(
  session: Session,
  merged: RunnableCommand,
  { inputs, unset }: CallArguments,
  flags: RunFlags,
): { command: RunnableCommand; values: Values } {
  // An id that is undefined must be reported as missing, and must not select the whole list.
  const command = chooseForm(merged, { ...Object.fromEntries(unset.map((name) => [name, undefined])), ...inputs });
  if (command.effect === "destructive" && unset.length) {
    const message = `The input "${unset[0]}" is undefined, and without it "${command.name}" may remove more than is meant.`;
    throw new ValidationError({ subtype: "empty_filter", message, hint: "Give it a value, or leave it out." });
  }
  const { named, body } = splitInputs(command, inputs);
  return { command, values: valuesByName(session, command, named, body, flags) };
}

function splitInputs(command: RunnableCommand, inputs: JsonObject): { named: JsonObject; body?: unknown } {
  const named: JsonObject = {};
  const fields: JsonObject = {};
  let whole: unknown;
  for (const [name, value] of Object.entries(inputs)) {
    const place = findPlace(command, name);
    if (place === "body") whole = value;
    else if (place === "field") setOwn(fields, name.replace(/^body\./, ""), value);
    else setOwn(named, takesAnyInput(command) ? name.replace(/^query\./, "") : name, value);
  }
  const [field] = Object.keys(fields);
  if (field === undefined) return { named, body: whole };
  if (whole === undefined || isObject(whole)) return { named, body: { ...whole, ...fields } };
  throw new ValidationError({ message: `"${field}" is no parameter, and a body that is not an object has no fields.` });
}

/** As on a command line, a parameter keeps a name that a body field also has, and `body.NAME` reaches the field. */
function findPlace(command: RunnableCommand, name: string): "parameter" | "field" | "body" {
  const isParameter = command.parameters.some(
    (one) =>
      one.name === name ||
      `${one.in}.${one.name}` === name ||
      (one.in === "header" && one.name.toLowerCase() === name.toLowerCase()),
  );
  if (isParameter || !command.body) return "parameter";
  if (name === "body") return inputsOf(command).some((input) => input.name === name) ? "field" : "body";
  return takesAnyInput(command) && !name.startsWith("body.") ? "parameter" : "field";
}
