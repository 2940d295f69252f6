/** route → parse → policy → validate → confirm → beforeCommand → execute. Emitting the output is the caller's. */
import { withOutcome } from "../http/send.ts";
import { type Args, namedValues } from "../model/command.ts";
import { PolicyError, type ReinsError, toError, ValidationError } from "../model/errors.ts";
import type { Output } from "../model/result.ts";
import type { App, Command } from "./app.ts";
import { type Call, confirm, createCall, type Embedding } from "./call.ts";
import { findCommand, orAfterLook } from "./commands.ts";
import { checkOutput } from "./emit.ts";
import { beforeCommand, handleError } from "./hooks.ts";
import { bind } from "./input/bind.ts";
import { type Line, readLine } from "./input/line.ts";
import { appFlagTakesValue, type FlagToken, isWord, tokenise, type WordToken } from "./input/tokens.ts";
import { checkUsable } from "./operation-command.ts";
import { readOnlyError } from "./policy.ts";
import type { Session } from "./session.ts";

export interface Opening {
  /** The words before the first flag that only a command could know. */
  words: WordToken[];
  /** That flag. */
  stopper?: FlagToken;
  /** The app's own flags, wherever they stand. */
  flags: FlagToken[];
}

/** What can be read of a command line before its command is known. */
export function openingOf(app: App, argv: readonly string[]): Opening {
  const opening: Opening = { words: [], flags: [] };
  for (const token of tokenise(argv, (name) => appFlagTakesValue(app, name))) {
    if (isWord(token)) {
      if (!opening.stopper) opening.words.push(token);
    } else if (appFlagTakesValue(app, token.name) === undefined) opening.stopper ??= token;
    else opening.flags.push(token);
  }
  return opening;
}

/** The call that a command line asks for. Help and the version are calls too. */
export async function route(
  session: Session,
  argv: readonly string[],
  opening: Opening,
  embedding?: Embedding,
): Promise<Call> {
  const { app } = session;
  const asksHelp = opening.words[0]?.word === "help" && !app.commands.has("help");
  const tokens = opening.words.slice(Number(asksHelp));
  const words = tokens.map(({ word }) => word);
  const showsHelp = asksHelp || opening.flags.some(({ name, value }) => name === "help" && value !== "false");

  let { command, length = 0 } = (await findCommand(session, words)) ?? {};
  if (!command && words.length && !showsHelp)
    ({ command, length = 0 } = (await orAfterLook(session, () => findCommand(session, words))) ?? {});
  const alias = command?.standsFor && tokens[0] && argv.toSpliced(tokens[0].index, 1, ...command.standsFor);
  const explained =
    command && alias && showsHelp && (await (await import("./alias-help.ts")).aliasInHelp(session, command));
  if (explained) command = explained;
  else if (alias) return route(session, alias, openingOf(app, alias), embedding);
  const target = words[length];
  if (command?.forward && target !== undefined)
    [command, length] = [await command.forward(session, target), length + 1];
  if (command && (session.readOnly || embedding?.readOnly) && command.effect && command.effect !== "read")
    throw readOnlyError(`"${command.name}"`);

  const textCall = (text: string) =>
    createCall(session, textCommand(text), readLine(app, undefined, [], []), embedding);
  if (!words.length && opening.stopper?.name === "version") return textCall(await versionOf(session));
  if (!words.length && opening.stopper && !showsHelp) {
    const message = `${opening.stopper.raw[0]?.split("=", 1)[0]} is not a global flag. A command's own flags follow its words.`;
    throw new ValidationError({ subtype: "unknown_flag", message, hint: `${app.bin} --help` });
  }
  if (showsHelp || !words.length) return textCall(await (await import("./help.ts")).helpFor(session, words, command));
  if (!command) throw await (await import("./unknown-command.ts")).unknownCommand(session, words);

  const refusal =
    embedding &&
    (command.standalone ? `"${command.name}" cannot run inside ${embedding.by}.` : embedding.refuses?.(command));
  if (refusal) throw new PolicyError({ subtype: "not_embeddable", message: refusal });
  const taken = new Set(tokens.slice(0, length).map(({ index }) => index));
  const line: Line = readLine(
    app,
    command,
    words.slice(0, length),
    argv.filter((_, index) => !taken.has(index)),
  );
  return createCall(session, command, line, embedding);
}

const textCommand = (text: string): Command => ({
  name: "help",
  summary: "",
  parameters: [],
  dryRun: "run",
  unhooked: true,
  resolve: () => undefined,
  run: () => ({ text }),
});

async function versionOf(session: Session): Promise<string> {
  return session.app.version ?? (await session.keeper())?.stored?.meta.api.version ?? "0.0.0";
}

/** Runs a call, as far as its output. */
export async function perform(call: Call): Promise<Output> {
  const { session, line } = call;
  if (!call.command.detail) checkUsable(session.app, call.command);
  const { command, args } = await bind(call, call.command);
  call.command = command;
  call.isChecked = true;
  await checkOutput(call);

  const isDryRun = !!line.flags["dry-run"];
  if (isDryRun && command.dryRun === "arguments") return preview(call, argumentsPreview(call, args));
  if (command.confirm && !isDryRun) await confirm(call, `run "${[...line.head, ...line.words].join(" ")}"`);
  if (!command.unhooked && (session.app.plugins.length || command.check))
    call.ctx = await (await import("./ctx.ts")).createCtx(call);

  try {
    if (call.ctx) await beforeCommand(call);
    const output = await command.run(call, args);
    return call.preview ? { data: call.preview } : output;
  } catch (error) {
    if (call.preview) return { data: call.preview };
    return handleError(call, call.wrote && !call.command.operation ? halfDone(toError(error)) : error);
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
