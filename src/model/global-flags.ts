export const FORMATS = ["auto", "pretty", "compact", "brief", "human", "ndjson", "csv"] as const;
export type Format = (typeof FORMATS)[number];

interface GlobalFlag {
  /** What its value is called in help. A flag without one is a switch. */
  value?: string;
  help: string;
  /** An app's own input, context value or flag alias of the same name keeps that name. */
  yields?: true;
}

/** The flags that every command takes. A command's own input of the same name is reached as `--query.NAME`. */
export const GLOBAL_FLAGS = {
  pick: { value: "a,b.c", help: "Keep only these fields" },
  jq: { value: "EXPR", help: "Run jq over the result" },
  output: { value: "FORMAT", help: FORMATS.join(", ") },
  json: { help: "Force JSON" },
  envelope: { help: "Wrap the result; --no-envelope prints it bare" },
  out: { value: "FILE", help: "Save the exact bytes" },
  "max-bytes": { value: "N", help: "Put a larger result in a file" },
  "all-pages": { help: "Follow every page, and print one array" },
  "max-items": { value: "N", help: "Follow pages up to N items" },
  "max-pages": { value: "N", help: "Follow up to N pages" },
  "skip-items": { value: "N", help: "Follow pages, leaving out the first N items" },
  "page-concurrency": { value: "N", help: "Fetch up to N pages at once (default: 4)", yields: true },
  "for-each": {
    value: "FILE",
    help: "Run once for each item, which {.} or {.a.b} stands for; - is stdin",
    yields: true,
  },
  concurrency: { value: "N", help: "With --for-each, how many items run at once", yields: true },
  "only-failures": { help: "With --for-each or batch, print only the failures and a count", yields: true },
  "wait-until": { value: "JQ", help: "Repeat a read until the condition holds", yields: true },
  "wait-every": { value: "SECONDS", help: "How often --wait-until asks (default: 2)", yields: true },
  params: { value: "JSON", help: "Parameters by exact name" },
  "params-file": { value: "FILE", help: "The same from a file, or - for stdin" },
  "json-body": { value: "JSON", help: "The whole body; field flags are laid over it" },
  "body-file": { value: "FILE", help: "The whole body from a file, or - for stdin" },
  "from-file": { value: "FIELD=PATH", help: "Fill a body field with a file's text" },
  "from-file-base64": { value: "FIELD=PATH", help: "Fill a body field with a file, in base64" },
  "no-validate": { help: "Skip schema checks" },
  "dry-run": { help: "Show the request, and send nothing" },
  yes: { help: "Confirm a delete or an overwrite" },
  "idempotency-key": { value: "KEY", help: "Send an Idempotency-Key header" },
  header: { value: "'K: V'", help: "Add a header" },
  "max-time": { value: "SECONDS", help: "Time limit (default: 60 without progress)" },
  profile: { value: "NAME", help: "Use a stored profile" },
  trace: { help: "Log requests to stderr, redacted" },
  help: { help: "Show help" },
} satisfies Record<string, GlobalFlag>;

export type GlobalFlagName = keyof typeof GLOBAL_FLAGS;

export const globalFlag = (name: string): GlobalFlag | undefined =>
  Object.hasOwn(GLOBAL_FLAGS, name) ? GLOBAL_FLAGS[name as GlobalFlagName] : undefined;

/** True for a name that no command's own flag can have. */
export const isGlobalFlag = (name: string): boolean =>
  name === "no-envelope" || (!!globalFlag(name) && !globalFlag(name)?.yields);

/** The flags that say how a command runs. Each field is its flag's name in camel case. */
export interface RunFlags {
  allPages?: boolean;
  maxItems?: number;
  maxPages?: number;
  skipItems?: number;
  pageConcurrency?: number;
  noValidate?: boolean;
  dryRun?: boolean;
  yes?: boolean;
  idempotencyKey?: string;
  /** By lower-case name. */
  header?: Record<string, string>;
  /** In seconds. */
  maxTime?: number;
  profile?: string;
  trace?: boolean;
}

/** The flags that say how a result is printed. */
export interface OutputFlags {
  pick?: string[];
  jq?: string;
  output?: Format | "json";
  json?: boolean;
  envelope?: boolean;
  out?: string;
  maxBytes?: number;
}

/** The flags that give a command its input. */
export interface InputFlags {
  params?: string;
  paramsFile?: string;
  jsonBody?: string;
  bodyFile?: string;
  fromFile?: [field: string, path: string][];
  fromFileBase64?: [field: string, path: string][];
}

/** The flags that run a command more than once. */
export interface RepeatFlags {
  forEach?: string;
  concurrency?: number;
  onlyFailures?: boolean;
  waitUntil?: string;
  waitEvery?: number;
}

export interface Flags extends RunFlags, OutputFlags, InputFlags, RepeatFlags {
  help?: boolean;
}

export const wantsPages = ({ allPages, maxItems, maxPages, skipItems }: RunFlags): boolean =>
  !!allPages || (maxItems ?? maxPages ?? skipItems) !== undefined;
