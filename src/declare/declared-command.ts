import type { DeclaredCommand } from "../app/types.ts";
import { ConfigError, InternalError } from "../base/errors.ts";
import { isObject, own, valueAt } from "../base/json.ts";
import { kebab } from "../base/text.ts";
import { findFormFault } from "../model/curation.ts";
import { isGlobalFlag } from "../model/global-flags.ts";
import type { Body, Parameter } from "../model/inputs.ts";
import type { Hooks } from "../model/plugin.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { flatten } from "../schema/fold.ts";
import { parseArgs, toJsonSchema } from "./declared-args.ts";
import type { CommandDefinition } from "./define-command.ts";

export const badDefinition = (message: string): ConfigError =>
  new ConfigError({ subtype: "invalid_definition", message });

/** Converts a definition to a `Command`. Its JSON Schema is built only if the command is run or shown. */
export function declaredCommand(
  name: string,
  definition: CommandDefinition,
  context: string[],
  provider?: Hooks,
): DeclaredCommand {
  const { args, policy = {}, description = "" } = definition;
  const isDocument = args?.type === "json";
  const positions: readonly string[] = (args?.type !== "json" && args?.pos) || [];
  const shorts: Record<string, string | undefined> = (args?.type !== "json" && args?.short) || {};
  let converted: Schema | undefined;
  function root(): Schema {
    converted ??= args ? toJsonSchema(args.schema) : {};
    return converted;
  }
  const resolve: Resolve = (ref) => valueAt(root(), ref.split("/").slice(1)) as Schema | undefined;
  checkDefinition(name, definition, () => Object.keys(flatten(root(), resolve).properties ?? {}));

  let parameters: Parameter[] | undefined;
  function listParameters(): Parameter[] {
    const { properties = {}, required = [] } = flatten(isDocument ? undefined : root(), resolve);
    return [...new Set([...positions, ...Object.keys(properties)])].map((key) => {
      // To leave out an optional argument already means something, so the context does not fill one.
      const canBeFilled = !positions.includes(key) || required.includes(key);
      const isContext = canBeFilled && context.some((one) => kebab(one) === kebab(key));
      const schema = properties[key] ?? {};
      const short = own(shorts, key);
      return {
        name: key,
        in: "args",
        schema: short ? { ...schema, "x-reins-short": short } : schema,
        required: required.includes(key),
        positional: positions.includes(key),
        context: isContext || undefined,
      };
    });
  }

  const [summary = "", ...more] = description.trim().split("\n");
  const confirm = policy.confirmation === "required";
  const command: DeclaredCommand = {
    kind: "declared",
    name,
    summary,
    confirm,
    provider,
    resolve,
    description: more.join("\n").trim() || undefined,
    effect: confirm && policy.mode !== "read" ? "destructive" : policy.mode,
    dryRun: policy.dryRun ? "request" : "arguments",
    idempotent: policy.idempotent,
    humanFormat: definition.humanFormat,
    columns: definition.columns,
    examples: definition.examples,
    featured: true,
    get parameters() {
      parameters ??= listParameters();
      return parameters;
    },
    get body(): Body | undefined {
      return isDocument
        ? { required: true, document: true, content: [{ mediaType: "application/json", schema: root() }] }
        : undefined;
    },
    parse: async (given, report) => (args ? parseArgs(command, args.schema, root(), given, report) : {}),
    async run(ctx, value) {
      const result: unknown = (await definition.run(ctx, value)) ?? { data: undefined };
      if (isObject(result) && "data" in result)
        return { data: result.data, meta: isObject(result.meta) ? result.meta : undefined };
      throw new InternalError({ subtype: "invalid_result", message: `The command "${name}" must return { data }.` });
    },
  };
  return command;
}

function checkDefinition(name: string, definition: CommandDefinition, convertedKeys: () => string[]): void {
  const { args, run } = definition;
  const fail = (problem: string) => {
    throw badDefinition(`The command "${name}" ${problem}`);
  };
  if (typeof run !== "function") fail("needs a `run` function.");
  for (const option of ["columns", "examples"] as const) {
    const fault = findFormFault(option, definition[option]);
    if (fault) fail(`has \`${option}\`, which ${fault}.`);
  }
  if (!args) return;
  if (typeof args.schema?.["~standard"]?.validate !== "function") fail("needs a Zod schema in `args.schema`.");
  if (!args.schema["~standard"].jsonSchema)
    fail('needs a schema from "zod" 4.2 or later. Those of "zod/mini" cannot describe themselves.');
  if (args.type === "json") return;

  // Converting every command's schema at start-up would be slow, so a Zod object's keys are read from its shape.
  const { shape } = args.schema as { shape?: object };
  const keys = shape ? Object.keys(shape) : convertedKeys();
  if (!shape && !keys.length) fail('needs an object as its schema. Use z.object(), or `type: "json"`.');
  checkKeys(keys, args.pos ?? [], fail);
  const flagKeys = keys.filter((key) => !args.pos?.includes(key));
  checkShorts(args.short ?? {}, flagKeys, fail);
}

function checkShorts(shorts: Record<string, unknown>, flagKeys: string[], fail: (problem: string) => never): void {
  const keysByLetter = new Map<unknown, string>();
  for (const [key, letter] of Object.entries(shorts).filter(([, letter]) => letter !== undefined)) {
    if (!flagKeys.includes(key)) fail(`lists "${key}" in \`short\`, but its flags are only: ${flagKeys.join(", ")}.`);
    const fault = findFormFault("short", letter);
    if (fault) fail(`has a short flag for "${key}", which ${fault}.`);
    if (keysByLetter.has(letter)) fail(`gives -${letter} to both "${keysByLetter.get(letter)}" and "${key}".`);
    keysByLetter.set(letter, key);
  }
}

/** Checks that each key of a command's schema gets a position or a flag of its own. */
function checkKeys(keys: string[], positions: readonly string[], fail: (problem: string) => never): void {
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
