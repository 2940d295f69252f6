import { listCommands, listMountedModules } from "../app/commands.ts";
import { buildManual } from "../app/manual.ts";
import type { Command, Session } from "../app/types.ts";
import { unknownCommand } from "../app/unknown-command.ts";
import { commandHelp, flagsHelp, groupHelp, mountHelp, rootHelp } from "../manual/help.ts";

const PIPE_WIDTH = 80;

/** The help for a command, or else for the commands under some words. */
export async function helpFor(session: Session, words: string[], command?: Command): Promise<string> {
  const width = session.host.stdout.columns || PIPE_WIDTH;
  if (command) return commandHelp(session.app, command, width);
  if (!words.length) return rootHelp(await buildManual(session), width);
  const prefix = words.join(" ");
  const commands = await listCommands(session, prefix);
  const mounted = commands.length ? await listMountedModules(session, prefix) : [];
  if (mounted.length) return mountHelp(session.app.bin, prefix, mounted, width);
  if (commands.length) return groupHelp(session.app.bin, prefix, commands, width);
  if (prefix === "flags") return flagsHelp(width);
  throw await unknownCommand(session, words);
}
