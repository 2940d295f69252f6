import type { Call, Command } from "../app/types.ts";
import { textOf } from "../base/json.ts";
import { didYouMean, joinNames } from "../base/nearest.ts";
import { addHeaderSecrets, isSecretHeader, type Secrets } from "../base/secrets.ts";
import { variableName } from "../base/text.ts";
import type { RunFlags } from "../model/global-flags.ts";
import type { Args } from "../model/inputs.ts";
import type { Schema } from "../model/schema.ts";
import { type Input, inputsOf, isMergePatch, spell } from "../schema/inputs.ts";
import { type Fault, validate } from "../schema/validate.ts";
import { hidePasswords } from "./passwords.ts";
import type { InputProblem, Report } from "./problems.ts";
import { spellPath } from "./targets.ts";

/** The schemas of a document may be wrong. Those of our own commands are what their code relies on. */
export const skipsSchemas = ({ kind }: Command, { noValidate }: RunFlags): boolean =>
  kind === "operation" && !!noValidate;

/** Gives the name, in errors, of the input at `path`: in a parameter, or else in the body. */
type Naming = (command: Command, path: readonly PropertyKey[], input?: Input) => string;

/** Names an input by the flag that sets it. */
export const paramAt: Naming = (command, path, input) => {
  if (input) return spell(input) + spellPath(path);
  const field = inputsOf(command).find(({ parameter, name }) => !parameter && name === path[0]);
  if (field) return spell(field) + spellPath(path.slice(1));
  return (command.body?.document ? "input" : "body") + spellPath(path);
};

/** Names an input as code gives it to `ctx.call`, where there are no flags. */
export const nameInCode: Naming = (_, path, input) => (input?.name ?? "body") + spellPath(path);

/** Checks arguments against the command's schemas, and makes their secrets known to the redaction step. */
export function checkArgs(call: Call, args: Args, report: Report, nameAt: Naming): void {
  const { command, options } = call;
  const { resolve } = command;
  const { secrets } = call.session;
  addHeaderSecrets(secrets, options.header);
  const content = args.content ?? command.body?.content[0];

  function check(value: unknown, schema: Schema, input?: Input): void {
    hidePasswords(value, { name: input?.name, schema }, resolve, secrets);
    if (skipsSchemas(command, options)) return;
    for (const fault of validate(value, schema, resolve, { isMergePatch: !input && isMergePatch(content) })) {
      if (isUnproven(command, fault)) continue;
      // A command that checks its own input may drop what it does not know, so that much is checked here.
      if (command.kind !== "declared" || fault.kind === "unknown")
        report(describeFault(fault, nameAt(command, fault.path, input)));
    }
  }

  for (const input of inputsOf(command)) {
    if (!input.parameter) break;
    const value = args.params.get(input.parameter);
    if (value === undefined) {
      if (isNeeded(call, input)) report(describeMissing(call, input, nameAt(command, [], input)));
      continue;
    }
    hideIfSecret(input, value, secrets);
    check(value, input.schema, input);
  }
  if (args.body !== undefined && content) check(args.body, content.schema);
}

/** Samples do not prove that other types and fields are invalid. Only a person adds the other constraints. */
const isUnproven = ({ operation }: Command, { kind }: Fault) =>
  !!operation?.inferred && (kind === "type" || kind === "unknown");

function hideIfSecret({ parameter, name }: Input, value: unknown, secrets: Secrets): void {
  if (parameter?.in !== "cookie" && !(parameter?.in === "header" && isSecretHeader(name))) return;
  // A context value may come from a variable that the caller has never seen, so it is a credential.
  if (parameter.context) secrets.add(textOf(value), name);
  else secrets.addInput(textOf(value));
}

function isNeeded({ command, options }: Call, { required, parameter }: Input): boolean {
  if (!required || (command.kind === "declared" && !parameter?.context)) return false;
  return parameter?.in === "path" || !skipsSchemas(command, options);
}

function describeMissing({ session }: Call, input: Input, param: string): InputProblem {
  const problem = { param, subtype: "missing_input", bySchema: input.parameter?.in !== "path" };
  if (!input.parameter?.context) return { ...problem, message: `${param} is required.` };
  const variable = session.variables.nameOf(variableName(input.name));
  const store = `${session.app.bin} context set ${input.name} VALUE`;
  return { ...problem, message: `Give ${spell(input)}, or set ${variable}, or run \`${store}\`.` };
}

function describeFault({ path, kind, message, known = [] }: Fault, param: string): InputProblem {
  const problem = { param, message: `${param} ${message}`, bySchema: true };
  if (kind !== "unknown") return { ...problem, subtype: kind === "missing" ? "missing_input" : undefined };
  const advice = didYouMean(`${path.at(-1)}`, known) || ` The fields are: ${joinNames(known, 30)}.`;
  return { ...problem, subtype: "unknown_field", message: problem.message + advice };
}
