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

interface Issue {
  readonly message: string;
  readonly path?: ReadonlyArray<PropertyKey | { readonly key: PropertyKey }>;
}

type Outcome<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: ReadonlyArray<Issue> };

/** An issue from any schema library, in one form. */
export interface ArgsIssue {
  path: PropertyKey[];
  message: string;
  /** Zod's code for the issue, if the message is Zod's own and not one that the schema's author wrote. */
  code?: string;
  /** For a Zod issue about a type, the type that was expected. */
  expected?: string;
}

interface ZodIssue extends Omit<ArgsIssue, "path"> {
  path?: PropertyKey[];
}

interface ZodSchema {
  safeParseAsync(
    value: unknown,
    options: { error(issue: ZodIssue): undefined },
  ): Promise<{ data?: unknown; error?: { issues: ZodIssue[] } }>;
}

const isZod = (schema: object): schema is ZodSchema => "safeParseAsync" in schema;

/** Validates a value, and returns either the schema's output or the issues. */
export async function validateArgs(schema: ArgsSchema, value: unknown): Promise<Validated> {
  if (isZod(schema)) return validateWithZod(schema, value);
  const outcome = await schema["~standard"].validate(value);
  if (!outcome.issues) return outcome;
  const issues = outcome.issues.map(({ message, path = [] }) => ({
    message,
    path: path.map((step) => (typeof step === "object" ? step.key : step)),
  }));
  return { issues };
}

type Validated = { value?: unknown; issues?: ArgsIssue[] };

/** Zod's standard `validate` compiles the schema first, and runs asynchronous checks twice. This does neither. */
async function validateWithZod(schema: ZodSchema, value: unknown): Promise<Validated> {
  const identify = ({ code, path = [] }: ZodIssue) => JSON.stringify([code, ...path.map(String)]);
  const withoutOwnMessage = new Set<string>();
  // Zod calls `error` only for an issue that the schema has no message for.
  const { data, error } = await schema.safeParseAsync(value, {
    error: (issue) => void withoutOwnMessage.add(identify(issue)),
  });
  if (!error) return { value: data };
  const issues = error.issues.map((issue) => ({
    ...issue,
    path: issue.path ?? [],
    code: withoutOwnMessage.has(identify(issue)) ? issue.code : undefined,
  }));
  return { issues };
}
