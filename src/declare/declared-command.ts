import { type Args, type Body, namedValues, type Parameter, type Resolve, type Schema } from "../model/command.ts";
import { ConfigError, InternalError, type ParamProblem } from "../model/errors.ts";
import { isGlobalFlag } from "../model/global-flags.ts";
import { ExactNumber, isObject, valueAt } from "../model/json.ts";
import type { Hooks } from "../model/plugin.ts";
import { kebab } from "../model/words.ts";
import type { Command } from "../run/app.ts";
import { paramAt } from "../run/input/check.ts";
import { fieldSchema, flatten, typesOf } from "../schema/fold.ts";
import { inputsOf } from "../schema/inputs.ts";
import { validate } from "../schema/validate.ts";
import type { CommandDefinition } from "./define-command.ts";
import type { ArgsSchema } from "./standard-schema.ts";

export const badDefinition = (message: string): ConfigError =>
  new ConfigError({ subtype: "invalid_definition", message });

/** A declaration as a command of the one model. Its JSON Schema is made only if that command is run or shown. */
export function declaredCommand(
  name: string,
  definition: CommandDefinition,
  context: string[],
  provider?: Hooks,
): Command {
  const { args, policy = {}, description = "" } = definition;
  const isDocument = args?.type === "json";
  const positions: readonly string[] = (args?.type !== "json" && args?.pos) || [];
  let converted: Schema | undefined;
  const root = () => (converted ??= args ? jsonSchemaOf(args.schema) : {});
  const resolve: Resolve = (ref) => valueAt(root(), ref.split("/").slice(1)) as Schema | undefined;
  checkDefinition(name, definition, () => Object.keys(flatten(root(), resolve).properties ?? {}));

  let parameters: Parameter[] | undefined;
  function parametersOf(): Parameter[] {
    const { properties = {}, required = [] } = flatten(isDocument ? undefined : root(), resolve);
    return [...new Set([...positions, ...Object.keys(properties)])].map((key) => {
      const isContext = !positions.includes(key) && context.some((one) => kebab(one) === kebab(key));
      return {
        name: key,
        in: "args",
        schema: properties[key] ?? {},
        required: required.includes(key),
        positional: positions.includes(key),
        context: isContext || undefined,
      };
    });
  }

  const [summary = "", ...more] = description.trim().split("\n");
  const confirm = policy.confirmation === "required";
  const command: Command = {
    name,
    summary,
    confirm,
    provider,
    resolve,
    description: more.join("\n").trim() || undefined,
    effect: policy.mode === "read" ? "read" : confirm ? "destructive" : policy.mode,
    dryRun: policy.dryRun ? "write" : "arguments",
    idempotent: policy.idempotent,
    humanFormat: definition.humanFormat,
    get parameters() {
      return (parameters ??= parametersOf());
    },
    get body(): Body | undefined {
      return isDocument
        ? { required: true, document: true, content: [{ mediaType: "application/json", schema: root() }] }
        : undefined;
    },
    // The checked value travels as the body, whichever way it came in.
    check: async (given, report) => ({
      params: given.params,
      body: args ? await parse(command, args.schema, root(), given, report) : {},
    }),
    async run(call, { body }) {
      const result: unknown = (call.ctx && (await definition.run(call.ctx, body))) ?? { data: undefined };
      if (isObject(result) && "data" in result) {
        return { data: result.data, meta: { pagination: call.partial, ...(isObject(result.meta) && result.meta) } };
      }
      throw new InternalError({ subtype: "invalid_result", message: `The command "${name}" must return { data }.` });
    },
  };
  return command;
}

function jsonSchemaOf(schema: ArgsSchema): Schema {
  // Zod gives every integer the bounds of a safe one, which say nothing to a reader.
  const override = ({ jsonSchema }: { jsonSchema: Schema }) => {
    for (const bound of ["minimum", "maximum"] as const)
      if (Math.abs(jsonSchema[bound] ?? 0) === Number.MAX_SAFE_INTEGER) delete jsonSchema[bound];
  };
  return schema["~standard"].jsonSchema.input({
    target: "draft-2020-12",
    libraryOptions: { unrepresentable: "any", override },
  });
}

function checkDefinition(name: string, { args, run }: CommandDefinition, convertedKeys: () => string[]): void {
  const fail = (problem: string) => {
    throw badDefinition(`The command "${name}" ${problem}`);
  };
  if (typeof run !== "function") fail("needs a `run` function.");
  if (!args) return;
  if (typeof args.schema?.["~standard"]?.validate !== "function") fail("needs a Zod schema in `args.schema`.");
  if (!args.schema["~standard"].jsonSchema)
    fail('needs a schema from "zod" 4.2 or later. Those of "zod/mini" cannot describe themselves.');
  if (args.type === "json") return;

  // Converting every command's schema on every start would be slow, and an object tells its keys itself.
  const { shape } = args.schema as { shape?: object };
  const keys = shape ? Object.keys(shape) : convertedKeys();
  if (!shape && !keys.length) fail('needs an object as its schema. Use z.object(), or `type: "json"`.');
  const positions: readonly string[] = args.pos ?? [];
  for (const [index, key] of positions.entries()) {
    if (!keys.includes(key)) fail(`lists "${key}" in \`pos\`, but its schema has only: ${keys.join(", ")}.`);
    if (positions.indexOf(key) < index) fail(`lists "${key}" twice in \`pos\`.`);
  }
  const flags = new Map<string, string>();
  for (const key of keys.filter((one) => !positions.includes(one))) {
    const flag = kebab(key);
    if (isGlobalFlag(flag)) fail(`has an argument "${key}", but --${flag} is a global flag. Rename the argument.`);
    if (flags.has(flag))
      fail(`has the arguments "${flags.get(flag)}" and "${key}", which would both be --${flag}. Rename one.`);
    flags.set(flag, key);
  }
}

async function parse(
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
  const value = withPlainNumbers(isDocument ? given.body : namedValues(given), root, command.resolve, [], (path) => {
    report({ param: nameAt(path), message: `${nameAt(path)} has more digits than a JavaScript number can hold.` });
  });
  const outcome = await schema["~standard"].validate(value);
  if (!outcome.issues) return outcome.value;

  // For what both can see, our own messages name the choices and the nearest spelling.
  const faults = validate(value, root, command.resolve);
  for (const issue of outcome.issues) {
    const path = (issue.path ?? []).map((step) => (typeof step === "object" ? step.key : step));
    const fault =
      /^Invalid (input|option)/.test(issue.message) &&
      faults.find((one) => one.path.join() === path.map(String).join());
    if (issue.message.startsWith("Unrecognized key")) continue;
    report({
      param: nameAt(path),
      message: fault ? `${nameAt(path)} ${fault.message}` : `${nameAt(path)}: ${issue.message}`,
    });
  }
  return undefined;
}

/** Where the schema wants a number, `1.10` becomes one. One that would lose digits is reported. */
function withPlainNumbers(
  value: unknown,
  schema: Schema | undefined,
  resolve: Resolve,
  path: PropertyKey[],
  onLoss: (path: PropertyKey[]) => void,
): unknown {
  const view = flatten(schema, resolve);
  if (Array.isArray(value))
    return value.map((item, index) => withPlainNumbers(item, view.items, resolve, [...path, index], onLoss));
  if (isObject(value)) {
    const entries = Object.entries(value).map(([key, field]) => [
      key,
      withPlainNumbers(field, fieldSchema(view, key), resolve, [...path, key], onLoss),
    ]);
    return Object.fromEntries(entries);
  }
  if (!(value instanceof ExactNumber) || !typesOf(view)?.some((type) => type === "number" || type === "integer"))
    return value;
  const digits = (text: string) => text.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");
  if (digits(value.text) !== digits(`${Number(value)}`)) onLoss(path);
  return Number(value);
}
