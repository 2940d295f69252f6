import type { BuiltinCommand, Call } from "../app/types.ts";
import type { Effect } from "../model/effects.ts";
import { namedValues, type Parameter } from "../model/inputs.ts";
import type { Output } from "../model/result.ts";
import type { Schema } from "../model/schema.ts";

/** One input of a built-in, and the type of its value. */
export interface Spec<Value> extends Omit<Parameter, "name" | "in"> {
  readonly value?: Value;
}

type Values<Inputs> = { [Name in keyof Inputs]: Inputs[Name] extends Spec<infer Value> ? Value : never };

const spec = <Value>(description: string, schema: Schema, more?: Partial<Parameter>): Spec<Value> => ({
  description,
  schema,
  ...more,
});

export const word = (description: string, schema?: Schema) =>
  spec<string>(description, { type: "string", minLength: 1, ...schema }, { positional: true, required: true });
export const optionalWord = (description: string) =>
  spec<string | undefined>(description, { type: "string" }, { positional: true });
export const rest = (description: string, required = false) =>
  spec<string[]>(
    description,
    { type: "array", items: { type: "string" }, default: required ? undefined : [] },
    { positional: true, required },
  );
export const text = (description: string, schema?: Schema) =>
  spec<string | undefined>(description, { type: "string", ...schema });
export const requiredText = (description: string) =>
  spec<string>(description, { type: "string", minLength: 1 }, { required: true });
export const texts = (description: string) =>
  spec<string[]>(description, { type: "array", items: { type: "string" }, default: [] });
export const toggle = (description: string) => spec<boolean | undefined>(description, { type: "boolean" });
export const integer = (description: string, schema: Schema & { default: number }) =>
  spec<number>(description, { type: "integer", ...schema });

interface Definition<Inputs> extends Partial<Omit<BuiltinCommand, "kind" | "run" | "parameters">> {
  name: string;
  summary: string;
  inputs?: Inputs;
  /** The default is `read`, which is about the API: read-only mode hides a command that says `write`. */
  effect?: Effect;
  /** It changes local files, so `--dry-run` prints its arguments instead. */
  changesFiles?: boolean;
  run(call: Call, values: Values<Inputs>): Output | Promise<Output>;
}

/** A command of Reins' own. Its inputs are plain JSON Schema, so that running it loads no schema library. */
export function builtin<Inputs extends Record<string, Spec<unknown>>>({
  inputs,
  changesFiles,
  run,
  ...info
}: Definition<Inputs>): BuiltinCommand {
  const parameters = Object.entries(inputs ?? {}).map(([name, input]): Parameter => ({ name, in: "args", ...input }));
  const defaults = Object.fromEntries(parameters.map(({ name, schema }) => [name, schema.default]));
  return {
    kind: "builtin",
    effect: "read",
    dryRun: changesFiles ? "arguments" : "run",
    resolve: () => undefined,
    ...info,
    parameters,
    run: (call, args) => run(call, { ...defaults, ...namedValues(args) } as Values<Inputs>),
  };
}
