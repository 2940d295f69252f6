/** The part of the Standard Schema interface that Reins uses. Zod 4.2 and later has it, so Reins never loads Zod. */
export interface ArgsSchema<Output = unknown> {
  readonly "~standard": {
    readonly validate: (value: unknown) => Outcome<Output> | Promise<Outcome<Output>>;
    readonly jsonSchema: {
      readonly input: (options: {
        target: "draft-2020-12";
        libraryOptions?: Record<string, unknown>;
      }) => Record<string, unknown>;
    };
  };
}

export interface Issue {
  readonly message: string;
  readonly path?: ReadonlyArray<PropertyKey | { readonly key: PropertyKey }>;
}

type Outcome<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: ReadonlyArray<Issue> };

type Parsed = { data?: unknown; error?: { issues: Issue[] } };

/** Zod's own `validate` first compiles the schema, and runs the checks of an asynchronous one twice. This does neither. */
export async function validateOnce(schema: ArgsSchema, value: unknown): Promise<Outcome<unknown>> {
  const parsed = await (schema as { safeParseAsync?(value: unknown): Promise<Parsed> }).safeParseAsync?.(value);
  if (!parsed) return schema["~standard"].validate(value);
  return parsed.error ? { issues: parsed.error.issues } : { value: parsed.data };
}
