/** One `call` of a script. */
import type { CallOptions, RunnableCommand, Session } from "../app/types.ts";
import { type ErrorReport, type ReinsError, toError, ValidationError } from "../base/errors.ts";
import { isNumber, isObject, type JsonObject, stringifyJson } from "../base/json.ts";
import { createSecrets } from "../base/secrets.ts";
import { clip } from "../base/text.ts";
import { failureNotice, staleNotice } from "../cli/notices.ts";
import { pagingNotices } from "../cli/paging-notices.ts";
import { transformOutput } from "../exec/hooks.ts";
import { invoke } from "../exec/invoke.ts";
import type { Outcome } from "../exec/outcome.ts";
import type { Values } from "../input/binding.ts";
import { writes } from "../model/command.ts";
import type { Notice } from "../model/notice.ts";
import { toErrorReport } from "../output/report.ts";
import { bindInputs, type CallArguments, readArguments, resolveCall } from "./arguments.ts";
import { LIMITS } from "./protocol.ts";

/** Finds the app that some words address, and gives the words that are left to name its command. */
export type Locate = (words: string[]) => Promise<{ session: Session; words: string[] }>;

export interface CallSettings {
  locate: Locate;
  /** These hold for every call. Without `yes`, a call's own `yes` confirms nothing. */
  options: CallOptions;
}

/** A write that a script has made. */
export interface ScriptWrite {
  line?: number;
  command: string;
  /** The first few inputs that are not objects or lists, to tell one write from another. */
  inputs?: JsonObject;
  /** The `id` field of the reply. */
  id?: unknown;
  /** It was sent, and may or may not have been applied. */
  outcome?: "unknown";
}

/** How a call ended. It has a `json`, an `error`, or the `preview` at which a dry run stopped. */
export interface CallEnding {
  json?: string;
  error?: ErrorReport;
  preview?: object;
  notices?: Notice[];
  write?: ScriptWrite;
}

/** What is known of a call so far. */
interface Attempt {
  session?: Session;
  args?: CallArguments;
  isWriteSent: boolean;
  hasWritten(): boolean;
}

/** Makes the call that `text` describes. It never rejects. */
export async function makeCall(text: string, { locate, options: shared }: CallSettings): Promise<CallEnding> {
  const attempt: Attempt = { isWriteSent: false, hasWritten: () => false };
  try {
    const args = readArguments(text);
    const located = await locate(args.words);
    // A call's own passwords are forgotten with it.
    const session = { ...located.session, secrets: createSecrets(located.session.secrets) };
    Object.assign(attempt, { session, args });
    const resolved = await resolveCall(session, located.words, args);
    const { command, values } = bindInputs(session, resolved.command, resolved.args, shared);
    const outcome = await invokeInScript(session, command, values, {
      ...shared,
      ...args.options,
      yes: shared.yes && args.options.yes,
      beforeRun({ log }) {
        attempt.hasWritten = () => log.wrote;
      },
      async beforeWrite() {
        await shared.beforeWrite?.();
        attempt.isWriteSent = true;
      },
    });
    const { preview } = outcome.call.log;
    if (preview) return { preview };
    // A declared command may change things without sending a request.
    if (command.kind === "declared" && writes(command) && !shared.dryRun) attempt.hasWritten = () => true;
    const { data, notices } = await readOutcome(outcome, args);
    const write = attempt.hasWritten() ? describeWrite(attempt, data) : undefined;
    return { json: toJson(data), notices: session.secrets.redact(notices), write };
  } catch (thrown) {
    return describeFailure(toError(thrown), attempt);
  }
}

/** In a dry run, a command that may be a read is tried as one, since `dryRun` would stop it too. */
async function invokeInScript(
  session: Session,
  command: RunnableCommand,
  values: Values,
  options: CallOptions,
): Promise<Outcome> {
  const mayBeRead = command.kind === "declared" ? command.effect === "read" : !writes(command);
  if (options.dryRun && mayBeRead) {
    try {
      return await invoke(session, command, values, { ...options, dryRun: false, readOnly: true });
    } catch (error) {
      if (toError(error).subtype !== "read_only") throw error;
    }
  }
  return invoke(session, command, values, options);
}

async function readOutcome(
  { call, output, result }: Outcome,
  { options }: CallArguments,
): Promise<{ data: unknown; notices: Notice[] }> {
  const { data = null, meta } = await result();
  const failure = "failure" in output ? output.failure?.() : undefined;
  if (failure) throw failure;
  const paging = pagingNotices(meta).flatMap((notice) => {
    if (notice.type !== "more_pages" && notice.type !== "paging_unknown") return [notice];
    // A script that got as many items as it asked for knows that there may be more.
    if (options.maxItems !== undefined && (meta?.count ?? 0) >= options.maxItems) return [];
    return [options.allPages ? notice : { ...notice, hint: notice.hint ?? "Call it with { allPages: true }." }];
  });
  const notices = [failureNotice(call), ...paging, staleNotice(call), ...call.log.notices];
  return {
    data:
      data instanceof Uint8Array ? { base64: Buffer.from(data).toString("base64") } : await transformOutput(call, data),
    notices: notices.filter((notice) => notice !== undefined),
  };
}

function toJson(data: unknown): string {
  const json = stringifyJson(data);
  if (json.length <= LIMITS.textBytes) return json;
  throw new ValidationError({
    subtype: "limit_exceeded",
    message: `The result is over ${LIMITS.textBytes / 2 ** 20} MB, which is the limit for a call in a script.`,
    hint: "Ask for less, with the command's filters or { maxItems }.",
  });
}

function describeFailure(failure: ReinsError, attempt: Attempt): CallEnding {
  const error = toErrorReport(failure, attempt.session?.secrets ?? createSecrets());
  if (error.subtype === "confirmation_required") {
    error.message = error.message.replace("--yes", "{ yes: true }");
    error.hint = "If that is what the user wants, give the call { yes: true } as its third argument.";
  }
  if (attempt.hasWritten()) return { error, write: describeWrite(attempt) };
  const isUnknown = attempt.isWriteSent && (error.outcome === "unknown" || error.subtype === "abandoned");
  return { error, write: isUnknown ? { ...describeWrite(attempt), outcome: "unknown" } : undefined };
}

const SHOWN_INPUTS = 6;
const SHOWN_TEXT = 80;

function describeWrite({ session, args }: Attempt, reply?: unknown): ScriptWrite {
  // Text is cut after redaction, so that the cut cannot leave half a secret.
  function shorten(value: unknown): unknown {
    if (typeof value === "string") return clip(session?.secrets.redact(value) ?? "", SHOWN_TEXT);
    return isNumber(value) || typeof value === "boolean" ? value : undefined;
  }
  const inputs = Object.entries(args?.inputs ?? {})
    .map(([name, value]) => [name, shorten(value)])
    .filter(([, value]) => value !== undefined);
  return {
    // A call by path has its values among its words.
    command: session?.secrets.redact(args?.words.join(" ")) ?? "",
    inputs: inputs.length ? Object.fromEntries(inputs.slice(0, SHOWN_INPUTS)) : undefined,
    id: isObject(reply) ? shorten(reply.id) : undefined,
  };
}
