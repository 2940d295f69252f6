import { bind } from "../argv/bind.ts";
import { type ReinsError, toError } from "../base/errors.ts";
import { checkOutput } from "../cli/emit.ts";
import { ReaderGone } from "../host/host.ts";
import { withOutcome } from "../http/outcome.ts";
import { type Args, namedValues } from "../model/command.ts";
import type { Output } from "../model/result.ts";
import { type Call, confirm } from "./call.ts";
import { beforeCommand, handleError } from "./hooks.ts";
import { checkUsable } from "./operation.ts";

/** Checks a call's input, confirms it and runs it, as far as its output. Emitting that is the caller's. */
export async function perform(call: Call): Promise<Output> {
  const { session, line } = call;
  if (!call.command.detail) checkUsable(session.app, call.command);
  const { command, args } = await bind(call, call.command);
  call.command = command;
  call.isChecked = true;
  await checkOutput(call);

  const isDryRun = !!line.flags["dry-run"];
  if (isDryRun && command.dryRun === "arguments") return preview(call, argumentsPreview(call, args));
  await guard(call, args);
  if (needsCtx(call)) call.ctx = await (await import("./ctx.ts")).createCtx(call);

  try {
    if (call.ctx) await beforeCommand(call);
    const output = await command.run(call, args);
    return call.preview ? { data: call.preview } : output;
  } catch (error) {
    if (error instanceof ReaderGone) throw error;
    if (call.preview) return { data: call.preview };
    return handleError(call, call.wrote && !call.command.operation ? halfDone(toError(error)) : error);
  }
}

const needsCtx = ({ command, session }: Call) =>
  !command.unhooked && (session.app.plugins.length > 0 || !!command.check);

async function guard(call: Call, args: Args): Promise<void> {
  const { command, line, session } = call;
  if (command.operation) {
    if (command.effect === "destructive" || session.app.effects)
      await (await import("./confirm.ts")).guardOperation(call, args);
  } else if (command.confirm && !line.flags["dry-run"]) {
    await confirm(call, `run "${[...line.head, ...line.words].join(" ")}"`);
  }
}

/** A command that fails after one of its writes has succeeded must not be run again blindly. */
const halfDone = (error: ReinsError) =>
  Object.assign(withOutcome(error, true), {
    hint: "An earlier write of this command succeeded. Check what was done before you repeat it.",
  });

function preview(call: Call, shown: object): Output {
  call.preview = shown;
  return { data: shown };
}

const argumentsPreview = ({ session, command }: Call, args: Args) =>
  session.secrets.redact({ dry_run: true, command: command.name, args: args.body ?? namedValues(args) });
