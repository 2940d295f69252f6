import type { ExitCodes } from "../base/errors.ts";
import type { ErrorOnStatus } from "../http/status-error.ts";
import type { GlobalFlagName } from "../model/global-flags.ts";
import type { Success } from "../model/success.ts";
import type { Commands, Namespaces, Plugin } from "./define-plugin.ts";

export interface OpenApiOptions {
  /** A URL, a path from the app's package, or (starting with `~api/`) a path below the base URL. */
  source: string;
  /** An OpenAPI Overlay that corrects the document: a URL, or a path from the app's package. */
  overlay?: string;
  /** A word to put the generated commands under, such as `api`. Declared commands and those with `x-reins-name` stay at the top. */
  mount?: string;
  /** Compatibility option: sends objects in a query as JSON, whatever their `style` says. */
  objectQuery?: "json";
}

export interface CliOptions {
  /** Names the app's state, its skill and its variables. */
  name: string;
  /** One line about what the app is for. It opens the help, and tells an agent when to choose the app's skill. */
  description: string;
  /** Top-level commands, by their word. One that has a built-in's word replaces it. */
  commands?: Commands;
  /** Groups of commands, by their word. They nest. */
  namespaces?: Namespaces;
  /** Hooks, and more commands. */
  plugins?: Plugin[];
  /** Where requests go, unless `APP_BASE_URL` or a profile says otherwise. The default is the document's server. */
  baseUrl?: string;
  /** A document whose operations become commands too. */
  openapi?: OpenApiOptions;
  /** Error subtypes by status, exact first: `{ 404: "gone", "5xx": "outage" }`. */
  errorOnStatus?: ErrorOnStatus;
  /** How the API marks success in a 2xx reply: `{ field: "code", equals: 0 }`. Any other value fails the call. */
  success?: Success;
  /** Other exit codes, by error type or `type/subtype`: `{ network: 3 }`. */
  exitCodes?: ExitCodes;
  /** `auto`, the default, is text on a terminal and JSON in a pipe. */
  defaultFormat?: "auto" | "json" | "human";
  /** With `false`, results are printed bare, and not as `{ ok, source, data, meta }`. */
  envelope?: boolean;
  /** Where `skills gen` writes, from the app's package. */
  skillsDir?: string;
  /** Where `skills sync` installs, in place of the folders of the agents that it finds. `~` is the home folder. */
  skillsTargets?: { key: string; dir: string }[];
  /** What `--version` prints. */
  version?: string;
  /** The name in help and hints. The default is `name`. */
  bin?: string;
  /** What the app's variables start with. The default is `name` in capitals. */
  envPrefix?: string;
  /**
   * Compatibility option: keeps an existing CLI's variable names. Each key is what follows the prefix: `{ BASE_URL:
   * "SHOP_API_URL" }`.
   */
  envNames?: Record<string, string>;
  /** Parameters that come from a flag, a variable or `context set`, and need not be typed on every call. */
  context?: string[];
  /** With `false`, destructive operations and requests do not need `--yes`. */
  confirm?: boolean;
  /**
   * Routes whose method misleads: `{ "GET /loans/{id}/return": "write", "POST /search": "read" }`. Read-only mode, dry
   * runs, retries and `--yes` go by this. `*` stands for text within one segment, and `**` for any.
   */
  effects?: Record<`${Uppercase<string>} /${string}`, "read" | "write" | "destructive">;
  /** Hides and refuses every write. */
  readOnly?: boolean;
  /**
   * Other names for commands. Each is one or more words, and stands for the start of a command line: `{ "issue ls":
   * "issue list", "set-shop": "context set shop_id" }`. Help lists them.
   */
  aliases?: Record<string, string>;
  /**
   * Compatibility option: keeps an existing CLI's names for global flags: `{ file: "params-file" }`. A parameter with
   * the same name takes precedence.
   */
  flagAliases?: Record<string, GlobalFlagName>;
}

export interface CliAppOptions extends Omit<CliOptions, "description"> {
  /** One line about what the app is for. */
  description?: string;
  /** The folder for the app's credentials, profiles, context and cache. `~` is the home folder. */
  dir: string;
}

export interface Cli {
  /** The app's name. */
  readonly name: string;
  /** Runs one command line, and sets `process.exitCode`. It never rejects. */
  run(argv: readonly string[]): Promise<void>;
}
