/** The four things that everything else is written in terms of: an app, its commands, a session and a call. */
import type { Credentials } from "../auth/credentials.ts";
import type { OAuthSettings } from "../auth/oauth/settings.ts";
import type { ExitCodes, ParamProblem } from "../base/errors.ts";
import type { Secrets } from "../base/secrets.ts";
import type { CatalogCache } from "../catalog/cache.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { DocumentSettings } from "../catalog/source.ts";
import type { Endpoint } from "../config/endpoint.ts";
import type { NamedProfile } from "../config/profiles.ts";
import type { Variables } from "../config/variables.ts";
import type { Host } from "../host/host.ts";
import type { ErrorOnStatus } from "../http/status-error.ts";
import type { CommandInfo } from "../model/command.ts";
import type { StatedEffects } from "../model/effects.ts";
import type { GlobalFlagName, OutputFlags, RunFlags } from "../model/global-flags.ts";
import type { HttpRequest } from "../model/http.ts";
import type { Args } from "../model/inputs.ts";
import type { Notice } from "../model/notice.ts";
import type { Operation } from "../model/operation.ts";
import type { Ctx, Hooks } from "../model/plugin.ts";
import type { Output, Pagination, Result } from "../model/result.ts";
import type { Success } from "../model/success.ts";
import type { Position } from "../paging/walk.ts";

interface CommandBase extends CommandInfo {
  detail?: OperationCommand;
  /** The server takes an `Idempotency-Key` with its writes. */
  idempotent?: boolean;
}

/** Sends one operation of the app's document. `--dry-run` prints its request. */
export interface OperationCommand extends CommandBase {
  kind: "operation";
  operation: Operation;
}

/** Runs the code of an app's author. */
export interface DeclaredCommand extends CommandBase {
  kind: "declared";
  /** `--dry-run` prints its `arguments` and does not run it, or runs it up to its first write and prints that `request`. */
  dryRun: "arguments" | "request";
  /** The plugin that provides it, whose `beforeCommand` it skips. */
  provider?: Hooks;
  /** Checks its input with its own schema, and returns the value that `run` gets. */
  parse(args: Args, report: (problem: ParamProblem) => void): Promise<unknown>;
  humanFormat?(data: unknown): string;
  run(ctx: Ctx, value: unknown): Promise<Result>;
}

/** One of Reins' own commands. */
export interface BuiltinCommand extends CommandBase {
  kind: "builtin";
  /** `--dry-run` prints its `arguments` and does not run it, or lets it `run`, since it changes nothing or handles the flag. */
  dryRun: "arguments" | "run";
  /** It sends a request that the user spells out, so it takes `--query.NAME` for any name, and plugins' hooks run for it. */
  sendsAnyRequest?: boolean;
  /** It takes over the terminal or stdin, so it cannot be a line of a batch. */
  standalone?: boolean;
  /** An MCP client may run it, because it acts on the API and not on this machine. */
  overMcp?: boolean;
  /** `--out` names what the command itself makes, and not a file for its result. */
  ownsOut?: boolean;
  /** Its first argument names the command that is to run in its place. */
  forward?(session: Session, target: string): Promise<RunnableCommand>;
  run(call: Call, args: Args): Output | Promise<Output>;
}

/** Another name for the start of a command line. It is listed like a command, and the router replaces it. */
export interface AliasCommand extends CommandBase {
  kind: "alias";
  standsFor: string[];
}

export type RunnableCommand = OperationCommand | DeclaredCommand | BuiltinCommand;
export type Command = RunnableCommand | AliasCommand;

/** Built-ins by first word. Each is loaded only when it is asked for. */
export type Builtins = Record<string, () => Promise<Command[]>>;

/** A whole CLI, whether it was registered or declared. */
export interface App {
  name: string;
  /** What the user types to run it. */
  bin: string;
  description?: string;
  version?: string;
  envPrefix: string;
  /** Variables that have another name than `APP_…`, by suffix. */
  envNames?: Record<string, string>;
  endpoint?: Endpoint;
  /** Sent with every request to the API and for its document. The names are in lower case. */
  headers?: Record<string, string>;
  oauth?: OAuthSettings;
  /** False for an app that has no API of its own. */
  callsApi: boolean;
  document?: DocumentSettings;
  /** The word that generated commands stand under. It wins over the document's `x-reins-mount`. */
  mount?: string;
  objectQuery?: "json";
  commands: Map<string, Command>;
  builtins: Builtins;
  /** In the order in which their hooks run. */
  plugins: Hooks[];
  envelope: boolean;
  defaultFormat?: "auto" | "json" | "human";
  errorOnStatus?: ErrorOnStatus;
  success?: Success;
  exitCodes?: ExitCodes;
  context: string[];
  effects?: StatedEffects;
  /** It was made by `reins add`, and not by `defineCli`. */
  isRegistered?: boolean;
  /** Destructive requests need `--yes`. */
  confirm: boolean;
  readOnly: boolean;
  flagAliases?: Record<string, GlobalFlagName>;
  /** Absolute paths. A target's may start with `~`. */
  skillsDir?: string;
  skillsTargets?: { key: string; dir: string }[];
  /** Where its hand-written skills are, if not in `skillsDir`. */
  shippedSkills?: string;
  /** The registered apps that its first word may name. Only `reins` has any. */
  appNames?(host: Host): string[];
  /** `state` holds what the user stored, and `cache` what can be made again. */
  folders(host: Host): { state: string; cache: string };
}

/** An app as one user has it set up. One process makes one, however many commands it runs. */
export interface Session {
  app: App;
  host: Host;
  folders: { state: string; cache: string };
  variables: Variables;
  profile?: NamedProfile;
  readOnly: boolean;
  secrets: Secrets;
  credentials: Credentials;
  /** Absent for an app with no document. */
  catalogCache(): Promise<CatalogCache | undefined>;
  /** The catalog, rebuilt first if its document has changed. */
  catalog(): Promise<Catalog | undefined>;
  /** Why the catalog that this session has used may be out of date. */
  staleness(): string | undefined;
  /** Where requests go, as far as is known without reading the document. */
  knownEndpoint(): Endpoint | undefined;
  /** Where requests go. It fails if nothing says. */
  endpoint(): Promise<Endpoint>;
  /** Assumes that the API is where its document is. This is used when the document needs credentials and no base URL is known. */
  presumeApiAt(origin: string): Promise<void>;
  /** The same app under another profile. */
  withProfile(name: string): Promise<Session>;
}

/** The one gate between a call and this machine's files. `what` is the flag that names the file, for errors. */
export interface LocalFiles {
  /** The absolute path. Throws where the call may not touch files. */
  resolve(path: string, what: string): string;
  /** Throws if something else has taken stdin. */
  takeStdin(what: string): AsyncIterable<Uint8Array>;
  isStdinFree(): boolean;
}

/** Command lines for errors and notices to suggest. Only a call that came from a command line has them. */
export interface Hints {
  /** The command's words and arguments, as they were typed. */
  typed: string;
  /** The same command line, with one switch added or one flag left out. */
  repeat(change: { add?: string; remove?: string }): string;
  /** The command that goes on with a list from a position, or that gets all of it. */
  resume(request: HttpRequest, position?: Position): string;
}

export interface CallOptions extends RunFlags, OutputFlags {
  /** Context values that take the place of the stored ones. */
  context?: Record<string, string>;
  /** Abandons the call's requests. */
  signal?: AbortSignal;
  /** Stops before anything is sent or changed, with every check and confirmation done. */
  checkOnly?: boolean;
  /** Refuses writes, even where the session allows them. */
  readOnly?: boolean;
  /** Without this, the call can read no file and no stdin. */
  files?: LocalFiles;
  /** A person may be watching, so the call may ask, log and show progress on a terminal. */
  ownsTerminal?: boolean;
  hints?: Hints;
  /** The call whose code makes this one. They share one log, one time limit and one `ctx`. */
  parent?: Call;
  /** Awaited once the input has passed its checks, before anything is confirmed or sent. */
  beforeRun?(call: Call): void | Promise<void>;
  /** Told of each step of long work, such as a page of a list. */
  onProgress?(message: string): void;
  /** Awaited before each write is sent. */
  beforeWrite?(): Promise<void>;
}

/** What has happened during a call. It is the only part of a call that changes. */
export interface RunLog {
  /** The number of requests that were given an idempotency key. */
  keysUsed: number;
  /** A write has succeeded. */
  wrote: boolean;
  /** What failed after a write had succeeded. */
  outputFault?: Error;
  /** A list that `ctx.paginate` gave only in part. The result says so, even if the command leaves that out. */
  partial?: Pagination;
  /** What the user should know about the replies, beside the result. */
  notices: Notice[];
  /** The request or the arguments at which `--dry-run` stopped. */
  preview?: object;
}

/** One run of one command. */
export interface Call {
  readonly session: Session;
  readonly command: RunnableCommand;
  readonly options: Readonly<CallOptions>;
  readonly readOnly: boolean;
  readonly files: LocalFiles;
  readonly log: RunLog;
  /** Present where the command is declared, or a plugin has hooks to run. */
  readonly ctx?: Ctx;
  /** When `--max-time` runs out. The clock starts at the first use, so that waiting for a confirmation does not count. */
  deadline(): number | undefined;
  /** The values of the app's context parameters that are set. */
  context(): Promise<Record<string, string>>;
}
