import type { OAuthSettings } from "../auth/oauth/settings.ts";
import type { ExitCodes, ParamProblem } from "../base/errors.ts";
import type { DocumentSettings } from "../catalog/source.ts";
import type { Endpoint } from "../config/endpoint.ts";
import type { Call } from "../exec/call.ts";
import type { Host } from "../host/host.ts";
import type { ErrorOnStatus } from "../http/status-error.ts";
import type { Args, CommandInfo } from "../model/command.ts";
import type { StatedEffects } from "../model/effects.ts";
import type { GlobalFlagName } from "../model/global-flags.ts";
import type { Hooks } from "../model/plugin.ts";
import type { Output } from "../model/result.ts";
import type { Success } from "../model/success.ts";
import type { Session } from "./session.ts";

/** A command that can be run: generated, declared or built in. */
export interface Command extends CommandInfo {
  detail?: Command;
  /**
   * What `--dry-run` does. `arguments` prints them and does not run. `request` runs until the command's own request,
   * and `write` until its first write, and prints that. With `run`, the command changes nothing or sees to it itself.
   */
  dryRun: "arguments" | "request" | "write" | "run";
  /** Plugins' hooks do not run for it. */
  unhooked?: boolean;
  /** The plugin that provides it, whose `beforeCommand` it skips. */
  provider?: Hooks;
  /** It takes over the terminal or stdin, so it cannot be a line of a batch. */
  standalone?: boolean;
  /** `--out` names what the command itself makes, and not a file for its result. */
  ownsOut?: boolean;
  /** It takes `--query.NAME` and the like for any name. */
  open?: boolean;
  /** The server takes an `Idempotency-Key` with its writes. */
  idempotent?: boolean;
  /** It is only another name for these first arguments. */
  standsFor?: string[];
  /** Its first argument names the command that is to run in its place. */
  forward?(session: Session, target: string): Promise<Command>;
  /** Checks its input in place of the schemas, and returns the arguments to run with. */
  check?(args: Args, report: (problem: ParamProblem) => void): Promise<Args>;
  humanFormat?(data: unknown): string;
  run(call: Call, args: Args): Output | Promise<Output>;
}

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
  oauth?: OAuthSettings;
  /** False for an app that has no API of its own. */
  callsApi: boolean;
  document?: DocumentSettings;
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
