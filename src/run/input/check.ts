import type { Args, Resolve, Schema } from "../../model/command.ts";
import { type ParamProblem, ValidationError } from "../../model/errors.ts";
import { isUpload } from "../../model/http.ts";
import { isObject, textOf } from "../../model/json.ts";
import { didYouMean, listed } from "../../model/nearest.ts";
import { addHeaderSecrets, isSecretHeader, type Secrets } from "../../model/secrets.ts";
import { variableName } from "../../model/words.ts";
import { fieldSchema, flatten } from "../../schema/fold.ts";
import { type Input, inputsOf, spell } from "../../schema/inputs.ts";
import { type Fault, validate } from "../../schema/validate.ts";
import type { Command } from "../app.ts";
import type { Call } from "../call.ts";

type Problem = ParamProblem & { subtype?: string };
export type Report = (problem: Problem) => void;

const MAX_PROBLEMS = 20;

/** Gathers what is wrong with a command line, so that all of it is reported at once. */
export function reporter(
  bin: string,
  command: Command,
): { report: Report; failIf(test: (problem: Problem) => boolean): void } {
  const problems: Problem[] = [];
  return {
    report: (problem) => void problems.push(problem),
    failIf(test) {
      const first = problems[0];
      if (!first || !problems.some(test)) return;
      const more = problems.length - 1;
      throw new ValidationError({
        subtype: first.subtype,
        message: more ? `${first.message} (And ${more} more, in "params".)` : first.message,
        hint: `${bin} describe ${command.name}`,
        params: problems.slice(0, MAX_PROBLEMS).map(({ param, message }) => ({ param, message })),
      });
    },
  };
}

/** Checks arguments against the command's schemas, and makes their secrets known to the redaction step. */
export function checkArgs(call: Call, command: Command, args: Args, report: Report): Args | Promise<Args> {
  const { resolve } = command;
  const { secrets, variables } = call.session;
  // The schemas of a document may be wrong. Those of our own commands are what their code relies on.
  const skips = !!command.operation && !!call.line.flags["no-validate"];
  addHeaderSecrets(secrets, call.line.flags.header);
  const bodySchema = (args.content ?? command.body?.content[0])?.schema;

  function check(value: unknown, schema: Schema, input?: Input): void {
    hidePasswords(value, schema, resolve, secrets);
    for (const fault of skips ? [] : validate(value, schema, resolve)) {
      // A command that checks its own input may drop what it does not know, so that much is checked here.
      if (!command.check || fault.kind === "unknown") report(problemOf(fault, command, input));
    }
  }

  for (const input of inputsOf(command)) {
    const { parameter, required, schema } = input;
    if (!parameter) break;
    const value = args.params.get(parameter);
    if (
      value === undefined &&
      required &&
      (!skips || parameter.in === "path") &&
      (!command.check || parameter.context)
    ) {
      const ways = `, or set ${variables.nameOf(variableName(input.name))}, or run \`${call.session.app.bin} context set ${input.name} VALUE\``;
      report({
        param: spell(input),
        subtype: "missing_input",
        message: parameter.context ? `Give ${spell(input)}${ways}.` : `${spell(input)} is required.`,
      });
    }
    if (value === undefined) continue;
    if (parameter.in === "cookie" || (parameter.in === "header" && isSecretHeader(input.name.toLowerCase())))
      secrets.add(textOf(value));
    check(value, schema, input);
  }
  if (args.body !== undefined && bodySchema) check(args.body, bodySchema);
  return command.check?.(args, report) ?? args;
}

/** The name of the input at `path`: in a parameter, or else in the body. */
export function paramAt(command: Command, path: readonly PropertyKey[], input?: Input): string {
  const field = input ?? inputsOf(command).find(({ parameter, name }) => !parameter && name === path[0]);
  const rest = (input || !field ? path : path.slice(1)).map((key) =>
    typeof key === "number" ? `[${key}]` : `.${String(key)}`,
  );
  return (field ? spell(field) : command.body?.document ? "input" : "body") + rest.join("");
}

function problemOf({ path, kind, message, known = [] }: Fault, command: Command, input?: Input): Problem {
  const param = paramAt(command, path, input);
  if (kind !== "unknown")
    return { param, subtype: kind === "missing" ? "missing_input" : undefined, message: `${param} ${message}` };
  const advice = didYouMean(`${path.at(-1)}`, known) || ` The fields are: ${listed(known, 30)}.`;
  return { param, subtype: "unknown_field", message: `${param} ${message}${advice}` };
}

const isPassword = ({ format }: Pick<Schema, "format">) => format === "password";

/** Makes each `format: password` value known to the redaction step. */
export function hidePasswords(value: unknown, schema: Schema | undefined, resolve: Resolve, secrets: Secrets): void {
  if (!schema || isUpload(value)) return;
  const view = flatten(schema, resolve);
  // JSON with a slip in it stays text, and an error will quote that.
  if (typeof value === "string" && view.properties && Object.values(view.properties).some(isPassword))
    secrets.add(value);
  else if (Array.isArray(value)) for (const item of value) hidePasswords(item, view.items, resolve, secrets);
  else if (isObject(value))
    for (const name in value) hidePasswords(value[name], fieldSchema(view, name), resolve, secrets);
  else if (isPassword(view) && value !== null) secrets.add(textOf(value));
}
