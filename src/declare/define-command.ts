import type { Example } from "../model/inputs.ts";
import type { Ctx, Untyped } from "../model/plugin.ts";
import type { Result } from "../model/result.ts";
import type { ArgsSchema } from "./standard-schema.ts";

/** Arguments from the command line: each key of the schema is a `--kebab-case` flag, unless `pos` lists it. */
export interface ArgvArgs<Args> {
  /** The default. */
  type?: "argv";
  /** A Zod object. Its descriptions become the help. */
  schema: ArgsSchema<Args>;
  /** The keys that are given by position, in order. The last may be an array, which takes the remaining words. The context fills a required key of the same name if the words are too few. */
  pos?: readonly (keyof NoInfer<Args> & string)[];
  /** Short flags, by key: `{ title: "t" }` makes `-t` stand for `--title`. */
  short?: { readonly [Key in keyof NoInfer<Args>]?: string };
}

/** Arguments as one JSON document, from `--input`, `--input-file` or stdin. */
export interface JsonArgs<Args> {
  /** Chooses this mode. */
  type: "json";
  /** Any Zod schema. Keys that it does not know are reported. */
  schema: ArgsSchema<Args>;
}

export interface Policy {
  /** A `read` cannot send a write. A `write` is hidden and refused in read-only mode. */
  mode?: "read" | "write";
  /** With `required`, the command needs `--yes`, or a yes on the terminal. */
  confirmation?: "required" | "none";
  /** `--dry-run` calls `run`, lets reads through, and prints the first write. Otherwise it prints the arguments. */
  dryRun?: boolean;
  /** The server takes an `Idempotency-Key` header, so a write is retried when `--idempotency-key` is given. */
  idempotent?: boolean;
}

export interface CommandDefinition<Args = Untyped, Data = Untyped> {
  /** Accepted for compatibility, and ignored. A command's name is its key in `commands`. */
  name?: string;
  /** What it does. The first line is its summary in help and search. */
  description: string;
  /** What it takes. The schema is the one source of types, validation and help. */
  args?: ArgvArgs<Args> | JsonArgs<Args>;
  /** What it may do. Without a policy it stays listed in read-only mode, but its first write is refused. */
  policy?: Policy;
  /** The fields of tables and of `--output brief`, as dotted paths. */
  columns?: string[];
  /** Shown in help, `describe` and the skill. `reins build` fails if one is not a valid command line. */
  examples?: Example[];
  /** Does the work. Throw one of `errs` to fail with its exit code. */
  run(ctx: Ctx, args: Args): Result<Data> | PromiseLike<Result<Data>>;
  /** The result as text for a terminal. Write it after `run`, and `data` has the type that `run` returns. */
  humanFormat?(data: Data): string;
}

/**
 * Declares a command.
 * @example
 * const get = defineCommand({
 *   description: "Show one parcel",
 *   args: { schema: z.object({ id: z.string() }), pos: ["id"] },
 *   run: async (ctx, { id }) => ({ data: (await ctx.get(path`/parcels/${id}`)).data }),
 * });
 */
export const defineCommand = <Args = Record<string, never>, Data = Untyped>(
  definition: CommandDefinition<Args, Data>,
): CommandDefinition<Args, Data> => definition;
