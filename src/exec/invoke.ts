/** The one way to run a command. The command line, `batch`, `mcp` and `ctx.call` all come through here. */
import { checkUsable } from "../app/operation-command.ts";
import type { Call, CallOptions, DeclaredCommand, RunnableCommand, Session } from "../app/types.ts";
import { InternalError, type ReinsError, toError } from "../base/errors.ts";
import { withholdIfManySecrets } from "../base/secrets.ts";
import { ReaderGone } from "../host/host.ts";
import { withOutcome } from "../http/outcome.ts";
import { takesAnyInput, type Values, withImplied } from "../input/binding.ts";
import { checkArgs, nameInCode, paramAt } from "../input/check.ts";
import { gatherProblems } from "../input/problems.ts";
import { type Args, namedValues } from "../model/inputs.ts";
import type { Output, Result } from "../model/result.ts";
import { refuseWriteCommand } from "../policy/read-only.ts";
import { createCall } from "./call.ts";
import { beforeCommand, handleError, hasHooks } from "./hooks.ts";
import { maskOutput } from "./mask.ts";
import { guardOperation, runOperation } from "./operation.ts";
import { type Outcome, toOutcome } from "./outcome.ts";

/**
 * Checks the values, applies policy, gets confirmation, and runs the command. It throws a typed error if any of that
 * fails, and prints nothing.
 */
export async function invoke(
  session: Session,
  command: RunnableCommand,
  values: Values,
  options: CallOptions = {},
): Promise<Outcome> {
  const bare = createCall(session, command, options);
  refuseWriteCommand(session.app, command, bare.readOnly);
  checkUsable(session.app, command);
  const args = await check(bare, values);
  await options.beforeRun?.(bare);

  if (options.dryRun && command.kind !== "operation" && command.dryRun === "arguments") {
    bare.log.preview = session.secrets.redact({
      dry_run: true,
      command: command.name,
      args: withholdIfManySecrets(session.secrets, args.body ?? namedValues(args)),
    });
    return toOutcome(bare, { data: bare.log.preview });
  }
  await guard(bare, args);
  if (options.checkOnly) return toOutcome(bare, await checkRequest(bare, args));
  // The parent's hooks and error handling already surround this call.
  if (options.parent) return toOutcome(bare, await run(bare, args));
  const call =
    hasHooks(bare) || command.kind === "declared" ? await (await import("./ctx.ts")).withCtx(bare, invoke) : bare;
  const output = await runWithHooks(call, args);
  // A file gets the exact reply.
  return toOutcome(call, options.out === undefined ? await maskOutput(call, output) : output);
}

/** The arguments to run with. A declared command's own schema has the last word, and its value travels as the body. */
async function check(call: Call, { problems: earlier, areFlags, ...given }: Values): Promise<Args> {
  const { session, command } = call;
  const { report, throwIfAny } = gatherProblems(session.app.bin, command, earlier);
  const args = { ...given, params: await withImplied(call, given.params, report) };
  // Broken JSON has no value to check, and a second error would quote it.
  throwIfAny("invalid_json");
  checkArgs(call, args, report, areFlags ? paramAt : nameInCode);
  const checked = command.kind === "declared" ? { params: args.params, body: await command.parse(args, report) } : args;
  throwIfAny();
  return checked;
}

async function guard(call: Call, args: Args): Promise<void> {
  const { command, options } = call;
  if (command.kind === "operation") await guardOperation(call, command, args);
  else if (command.confirm && !options.dryRun) {
    await (await import("./confirm.ts")).confirm(call, `run "${options.hints?.typed ?? command.name}"`);
  }
}

/** Builds the command's request and applies policy to it, if that needs no code of the app's own. */
async function checkRequest(call: Call, args: Args): Promise<Output> {
  const { command } = call;
  const stopAtFirstRequest = { ...call, options: { ...call.options, dryRun: true } };
  try {
    if (command.kind === "operation" || takesAnyInput(command)) await run(stopAtFirstRequest, args);
  } catch (error) {
    if (!call.log.preview) throw error;
  }
  return { data: null };
}

async function runWithHooks(call: Call, args: Args): Promise<Output> {
  const { log, command } = call;
  try {
    await beforeCommand(call);
    const output = await run(call, args);
    return log.preview ? { data: log.preview } : output;
  } catch (error) {
    if (error instanceof ReaderGone) throw error;
    // A dry run stops the command by throwing at its first write, and the command's own code may have wrapped that.
    if (log.preview) return { data: log.preview };
    return handleError(call, log.wrote && command.kind !== "operation" ? markPartialWrite(toError(error)) : error);
  }
}

function run(call: Call, args: Args): Output | Promise<Output> {
  const { command } = call;
  if (command.kind === "operation") return runOperation(call, command, args);
  return command.kind === "builtin" ? command.run(call, args) : runDeclared(call, command, args);
}

async function runDeclared({ ctx, log }: Call, command: DeclaredCommand, { body }: Args): Promise<Result> {
  if (!ctx) throw new InternalError({ message: `The command "${command.name}" was run without a ctx.` });
  const { data, meta } = await command.run(ctx, body);
  return { data, meta: { pagination: log.partial, ...meta } };
}

/** A command that fails after one of its writes has succeeded must not be run again blindly. */
const markPartialWrite = (error: ReinsError) =>
  Object.assign(withOutcome(error, true), {
    hint: "An earlier write of this command succeeded. Check what was done before you repeat it.",
  });
