/** Finds the command that a command line names. */
import { readMethodAndPath } from "../app/by-path.ts";
import { findCommand, findOrRefresh } from "../app/commands.ts";
import type { App, BuiltinCommand, Command, RunnableCommand, Session } from "../app/types.ts";
import { ValidationError } from "../base/errors.ts";
import type { Flags } from "../model/global-flags.ts";
import { refuseWriteCommand } from "../policy/read-only.ts";
import { readLineByPath } from "./by-path.ts";
import { addFlag } from "./flags.ts";
import { type Line, readLine } from "./line.ts";
import { appFlagTakesValue, type FlagToken, globalName, isWord, tokenise, type WordToken } from "./tokens.ts";

interface LeadingArgs {
  /** The words before the first flag that only a command could know. */
  words: WordToken[];
  firstUnknownFlag?: FlagToken;
  /** The app's own flags, wherever they stand. */
  flags: FlagToken[];
}

/** What can be read of a command line before its command is known. */
function readLeadingArgs(app: App, argv: readonly string[]): LeadingArgs {
  const leading: LeadingArgs = { words: [], flags: [] };
  for (const token of tokenise(argv, (name) => appFlagTakesValue(app, name))) {
    if (isWord(token)) {
      if (!leading.firstUnknownFlag) leading.words.push(token);
    } else if (appFlagTakesValue(app, token.name) === undefined) leading.firstUnknownFlag ??= token;
    else leading.flags.push(token);
  }
  return leading;
}

/** The flags that are needed before the command is known: whose session it is, and how an error is to look. */
export function earlyFlags(app: App, argv: readonly string[]): Flags {
  const flags: Flags = {};
  for (const token of readLeadingArgs(app, argv).flags) {
    const name = /^(profile|trace|output|json|(no-)?envelope)$/.test(token.name) && globalName(app, token.name);
    if (name) addFlag(flags, name, token);
  }
  return flags;
}

/** The words that may name a command, less a first `help`. */
export function readCommandWords(app: App, argv: readonly string[]) {
  const leading = readLeadingArgs(app, argv);
  const startsWithHelp = leading.words[0]?.word === "help" && !app.commands.has("help");
  const showsHelp = startsWithHelp || leading.flags.some(({ name, value }) => name === "help" && value !== "false");
  const tokens = leading.words.slice(Number(startsWithHelp));
  return { leading, tokens, words: tokens.map(({ word }) => word), showsHelp };
}

/** A command line whose command has been found. Help and the version are commands too. */
export interface Routed {
  command: RunnableCommand;
  line: Line;
}

export async function route(session: Session, argv: readonly string[], readOnly = session.readOnly): Promise<Routed> {
  const { app } = session;
  const { leading, tokens, words, showsHelp } = readCommandWords(app, argv);
  if (!tokens[0]) return printing(app, await rootText(session, leading, showsHelp));

  const byPath = await readMethodAndPath(session, words);
  if (byPath) {
    const routed = await readLineByPath(session, byPath, without(argv, tokens.slice(0, 2)));
    refuseWriteCommand(app, routed.command, readOnly);
    return showsHelp
      ? printing(app, await (await import("./help.ts")).helpFor(session, words, routed.command))
      : routed;
  }

  // Help does not wait for the document to be checked for changes.
  const { command: found, length } = await resolveWords(session, words, { mayRefresh: !showsHelp });
  const command =
    found?.kind === "alias" && showsHelp ? await (await import("./alias-help.ts")).aliasInHelp(session, found) : found;
  const rest = without(argv, tokens.slice(0, length));
  if (command?.kind === "alias")
    return route(session, rest.toSpliced(tokens[0].index, 0, ...command.standsFor), readOnly);
  if (command) refuseWriteCommand(app, command, readOnly);
  if (showsHelp) return printing(app, await (await import("./help.ts")).helpFor(session, words, command));
  if (!command) throw await (await import("../app/unknown-command.ts")).unknownCommand(session, words);
  return { command, line: readLine(app, command, words.slice(0, length), rest) };
}

const without = (argv: readonly string[], taken: WordToken[]) =>
  argv.filter((_, index) => !taken.some((token) => token.index === index));

/** The command that some words start with, and how many of them name it. `call ID` is the operation's own command. */
export async function resolveWords(
  session: Session,
  words: string[],
  { mayRefresh }: { mayRefresh: boolean },
): Promise<{ command?: Command; length: number }> {
  const find = () => findCommand(session, words);
  const { command, length = 0 } = (await (mayRefresh ? findOrRefresh(session, find) : find())) ?? {};
  const target = words[length];
  if (command?.kind === "builtin" && command.forward && target !== undefined) {
    return { command: await command.forward(session, target), length: length + 1 };
  }
  return { command, length };
}

/** What a command line with no words prints. */
async function rootText(session: Session, { firstUnknownFlag }: LeadingArgs, showsHelp: boolean): Promise<string> {
  const { app } = session;
  if (firstUnknownFlag?.name === "version")
    return app.version ?? (await session.catalogCache())?.stored?.meta.api.version ?? "0.0.0";
  if (!firstUnknownFlag || showsHelp) return (await import("./help.ts")).helpFor(session, []);
  const message = `${firstUnknownFlag.raw[0]?.split("=", 1)[0]} is not a global flag. A command's own flags follow its words.`;
  throw new ValidationError({ subtype: "unknown_flag", message, hint: `${app.bin} --help` });
}

function printing(app: App, text: string): Routed {
  const command: BuiltinCommand = {
    kind: "builtin",
    name: "help",
    summary: "",
    parameters: [],
    dryRun: "run",
    overMcp: true,
    resolve: () => undefined,
    run: () => ({ text }),
  };
  return { command, line: readLine(app, undefined, [], []) };
}
