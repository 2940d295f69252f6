import type { App, Command } from "../app/app.ts";
import { findCommand, findOrRefresh } from "../app/commands.ts";
import type { Session } from "../app/session.ts";
import { PolicyError, ValidationError } from "../base/errors.ts";
import { type Call, createCall, type Embedding } from "../exec/call.ts";
import { writes } from "../model/command.ts";
import { readOnlyError } from "../policy/effect.ts";
import { addFlag, type Flags } from "./flags.ts";
import { readLine } from "./line.ts";
import { appFlagTakesValue, type FlagToken, globalName, isWord, tokenise, type WordToken } from "./tokens.ts";

export interface LeadingArgs {
  /** The words before the first flag that only a command could know. */
  words: WordToken[];
  /** That flag. */
  stopper?: FlagToken;
  /** The app's own flags, wherever they stand. */
  flags: FlagToken[];
}

/** What can be read of a command line before its command is known. */
export function readLeadingArgs(app: App, argv: readonly string[]): LeadingArgs {
  const opening: LeadingArgs = { words: [], flags: [] };
  for (const token of tokenise(argv, (name) => appFlagTakesValue(app, name))) {
    if (isWord(token)) {
      if (!opening.stopper) opening.words.push(token);
    } else if (appFlagTakesValue(app, token.name) === undefined) opening.stopper ??= token;
    else opening.flags.push(token);
  }
  return opening;
}

/** The flags that are needed before the command is known: whose session it is, and how an error is to look. */
export function earlyFlags(app: App, opening: LeadingArgs): Flags {
  const flags: Flags = {};
  for (const token of opening.flags) {
    const name = /^(profile|output|json|(no-)?envelope)$/.test(token.name) && globalName(app, token.name);
    if (name) addFlag(flags, name, token);
  }
  return flags;
}

/** The call that a command line asks for. Help and the version are calls too. */
export async function route(
  session: Session,
  argv: readonly string[],
  opening: LeadingArgs,
  embedding?: Embedding,
): Promise<Call> {
  const { app } = session;
  const asksHelp = opening.words[0]?.word === "help" && !app.commands.has("help");
  const showsHelp = asksHelp || opening.flags.some(({ name, value }) => name === "help" && value !== "false");
  const tokens = opening.words.slice(Number(asksHelp));
  const words = tokens.map(({ word }) => word);
  const printing = (text: string) =>
    createCall(session, textCommand(text), readLine(app, undefined, [], []), embedding);
  if (!tokens[0]) return printing(await rootText(session, opening, showsHelp));

  // Help does not wait for a look at the document.
  const find = () => findCommand(session, words);
  let { command: found, length = 0 } = (await (showsHelp ? find() : findOrRefresh(session, find))) ?? {};
  const target = words[length];
  if (found?.forward && target !== undefined) [found, length] = [await found.forward(session, target), length + 1];
  const command =
    found?.standsFor && showsHelp
      ? ((await (await import("./alias-help.ts")).aliasInHelp(session, found)) ?? found)
      : found;
  if (command?.standsFor) {
    const meant = argv.toSpliced(tokens[0].index, 1, ...command.standsFor);
    return route(session, meant, readLeadingArgs(app, meant), embedding);
  }
  if (command && writes(command) && (session.readOnly || embedding?.readOnly))
    throw readOnlyError(`"${command.name}"`, { app, operation: command.operation });
  if (showsHelp) return printing(await (await import("./help.ts")).helpFor(session, words, command));
  if (!command) throw await (await import("../app/unknown-command.ts")).unknownCommand(session, words);
  if (embedding) checkEmbeddable(command, embedding);

  const taken = tokens.slice(0, length).map(({ index }) => index);
  const rest = argv.filter((_, index) => !taken.includes(index));
  return createCall(session, command, readLine(app, command, words.slice(0, length), rest), embedding);
}

/** What a command line with no words prints. */
async function rootText(session: Session, { stopper }: LeadingArgs, showsHelp: boolean): Promise<string> {
  const { app } = session;
  if (stopper?.name === "version") return app.version ?? (await session.keeper())?.stored?.meta.api.version ?? "0.0.0";
  if (!stopper || showsHelp) return (await import("./help.ts")).helpFor(session, []);
  const message = `${stopper.raw[0]?.split("=", 1)[0]} is not a global flag. A command's own flags follow its words.`;
  throw new ValidationError({ subtype: "unknown_flag", message, hint: `${app.bin} --help` });
}

function checkEmbeddable(command: Command, { by, refuses }: Embedding): void {
  const message = command.standalone ? `"${command.name}" cannot run inside ${by}.` : refuses?.(command);
  if (message) throw new PolicyError({ subtype: "not_embeddable", message });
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
