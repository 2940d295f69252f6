export const EXIT_CODES = {
  api: 1,
  validation: 2,
  authentication: 3,
  authorization: 3,
  config: 3,
  network: 4,
  internal: 5,
  policy: 6,
  confirmation: 10,
} as const;

export type ErrorType = keyof typeof EXIT_CODES;

/** Exit codes by error type (`network`) or by type and subtype (`authentication/unauthorized`). */
export type ExitCodes = Partial<Record<ErrorType | `${ErrorType}/${string}`, number>>;

/** What is wrong with one input. */
export interface ParamProblem {
  param: string;
  message: string;
}

/** A command that the user may have meant. */
export interface Suggestion {
  command: string;
  /** The shortest command line that runs it. */
  usage: string;
}

export interface ErrorOptions {
  /** What happened, in a sentence. */
  message: string;
  /** A stable `snake_case` word that scripts can branch on. */
  subtype?: string;
  /** The next thing to do: a runnable command, where there is one. */
  hint?: string;
  /** The HTTP status of the reply that caused it. */
  status?: number;
  /** The URL that was called. */
  url?: string;
  /** The reply's body, parsed if it is JSON. */
  body?: unknown;
  /** The same call may succeed later. */
  retryable?: boolean;
  /** Seconds that the server asked to wait. */
  retry_after?: number;
  /** Each input that is wrong. */
  params?: ParamProblem[];
  /** For an unknown command, the commands that may have been meant, the likeliest first. */
  suggestions?: Suggestion[];
  /** A write was sent, and may or may not have been applied. */
  outcome?: "unknown";
  /** The line of a script at which it failed. */
  line?: number;
  /** The writes that a script had made when it failed. */
  writes?: object[];
  /** The error that led to this one. It is kept as the standard `cause`, and is not printed. */
  cause?: unknown;
}

/** A failure as it is printed. */
export interface ErrorReport extends ErrorOptions {
  type: ErrorType;
  subtype: string;
}

// A brand, and not `instanceof`, because an app's entry may bring its own copy of this module.
const BRAND = Symbol.for("reins.error");

/** The base of every typed error. */
export class ReinsError extends Error implements ErrorReport {
  readonly type: ErrorType;
  subtype: string;
  declare hint?: string;
  declare status?: number;
  declare url?: string;
  declare body?: unknown;
  declare retryable?: boolean;
  declare retry_after?: number;
  declare params?: ParamProblem[];
  declare suggestions?: Suggestion[];
  declare outcome?: "unknown";
  declare line?: number;
  declare writes?: object[];

  constructor(type: ErrorType, fallback: string, { message, subtype, cause, ...details }: ErrorOptions) {
    super(message, cause === undefined ? undefined : { cause });
    this.type = type;
    this.subtype = subtype ?? fallback;
    // Bun gives every error a `line` of its own, which is not a script's.
    Object.assign(this, { line: undefined }, details, { [BRAND]: true });
  }
}

const errorClass = (type: ErrorType, subtype: string): (new (options: ErrorOptions) => ReinsError) =>
  class extends ReinsError {
    constructor(options: ErrorOptions) {
      super(type, subtype, options);
    }
  };

/** The API refused or failed. Exit 1. */
export class APIError extends errorClass("api", "http_error") {}
/** The command line or its input is wrong, and nothing was changed. Exit 2. */
export class ValidationError extends errorClass("validation", "invalid_input") {}
/** Credentials are missing or were rejected. Exit 3. */
export class AuthenticationError extends errorClass("authentication", "unauthorized") {}
/** The credentials do not allow this. Exit 3. */
export class PermissionError extends errorClass("authorization", "forbidden") {}
/** Set-up is missing, or a document is unusable. Exit 3. */
export class ConfigError extends errorClass("config", "invalid_config") {}
/** The server could not be reached, or stopped answering. Exit 4. */
export class NetworkError extends errorClass("network", "connection_reset") {}
/** A bug. Exit 5. */
export class InternalError extends errorClass("internal", "unknown") {}
/** Read-only mode, a deny rule or a plugin refused. Exit 6. */
export class PolicyError extends errorClass("policy", "denied") {}
/** The command needs `--yes`. Exit 10. */
export class ConfirmationRequiredError extends errorClass("confirmation", "confirmation_required") {}

/** The thing asked for does not exist. Exit 1. */
export class NotFoundError extends APIError {
  constructor(message: string) {
    super({ message, subtype: "not_found" });
  }
}

/** The failure of a request whose sender no longer wants its reply. */
export const abandoned = (): ReinsError =>
  new NetworkError({ subtype: "abandoned", message: "The request was abandoned." });

export const isReinsError = (thrown: unknown): thrown is ReinsError => thrown instanceof Error && BRAND in thrown;

export const messageOf = (thrown: unknown): string => (thrown instanceof Error ? thrown.message : String(thrown));

/** The system's code for a failure, such as `ENOENT`. */
export const codeOf = (thrown: unknown): string | undefined =>
  thrown instanceof Object && "code" in thrown ? String(thrown.code) : undefined;

/** Failures of a disk, by the system's code. They are no bug, wherever they happen. */
export const DISK_FAULTS: Record<string, string> = {
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EFBIG: "the file is larger than the system allows",
  EROFS: "the disk is read-only",
};

export function toError(thrown: unknown): ReinsError {
  if (isReinsError(thrown)) return thrown;
  const code = codeOf(thrown) ?? "";
  const path = thrown instanceof Error && "path" in thrown ? `${thrown.path}` : undefined;
  if (Object.hasOwn(DISK_FAULTS, code)) return unwritableFile(path ?? "A file", `${DISK_FAULTS[code]}`);
  if (path && (code === "EACCES" || code === "EPERM"))
    return new ConfigError({ subtype: "unusable_file", message: `${path} cannot be used: permission denied.` });
  return new InternalError({ message: messageOf(thrown), cause: thrown });
}

export const unwritableFile = (name: string, why: string): ReinsError =>
  new ConfigError({ subtype: "unwritable_file", message: `${name} cannot be written: ${why}.` });

export const exitCodeOf = ({ type, subtype }: ErrorReport, codes: ExitCodes = {}): number =>
  codes[`${type}/${subtype}`] ?? codes[type] ?? EXIT_CODES[type];
