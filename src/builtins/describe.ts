import { readMethodAndPath, requireByPath } from "../app/by-path.ts";
import {
  findCommand,
  findOperation,
  findOrRefresh,
  isVisible,
  listAllModules,
  listCommands,
  requireOperation,
} from "../app/commands.ts";
import type { Command, Session } from "../app/types.ts";
import { describeCommand } from "../manual/describe.ts";
import { toBriefEntry } from "../manual/usage.ts";
import { readOnlyError } from "../policy/read-only.ts";
import { builtin, rest, text, toggle } from "./builtin.ts";

export const DESCRIBE_INPUTS = {
  words: rest('A command, its first words, an operation id, or "GET /path"'),
  at: text("Open one part, such as body.address, parameters.state or returns.user"),
  full: toggle("Leave nothing out"),
  all: toggle("List every command but the built-ins"),
};

const describe = builtin({
  name: "describe",
  summary: "Show a command's inputs and reply, or list commands",
  description: "With no words it lists the modules, and with a command's first words the commands under them.",
  overMcp: true,
  inputs: DESCRIBE_INPUTS,
  async run({ session }, { words, at, full, all }) {
    const details = (command: Command) => describeCommand(command, { bin: session.app.bin, at, full });
    const typed = words.join(" ");
    if (!typed && !all) {
      return {
        data: listAllModules(session, await session.catalog()).map(({ name, commands, description }) => ({
          module: name,
          commands,
          description,
        })),
      };
    }
    const found = all ? await listCommands(session, typed) : await findOrRefresh(session, () => lookUp(session, typed));
    // This throws a better error for a mistyped operation id: it suggests the nearest one.
    if (!found && looksLikeOperation(typed)) await requireOperation(session, typed);
    if (!found) throw await (await import("../app/unknown-command.ts")).unknownCommand(session, typed.split(" "));
    if (!Array.isArray(found)) {
      if (!isVisible(session, found))
        throw readOnlyError(`"${found.name}"`, { app: session.app, operation: found.operation });
      return { data: details(found) };
    }
    if (!full)
      return { data: found.map((one) => (all ? toBriefEntry(one) : { command: one.name, summary: one.summary })) };
    const commands = await Promise.all(found.map(({ name }) => findCommand(session, [name])));
    return { data: commands.flatMap((one) => (one ? [describeCommand(one.command, { bin: session.app.bin })] : [])) };
  },
});

const looksLikeOperation = (typed: string) => /^\S+$|^[a-z]+ \//i.test(typed) && /[A-Z_./]/.test(typed);

/** Finds a command by its words or its operation, or else lists the commands that start with those words. */
async function lookUp(session: Session, typed: string) {
  const named = (await findCommand(session, typed.split(" ")))?.command;
  if (named && named.kind !== "builtin") return named;
  const under = named ? [] : await listCommands(session, typed);
  if (under.length) return under;
  // An operation id may equal a built-in's name. The operation wins, since the built-in has --help.
  const operation = await findOperation(session, named?.forward ? typed.replace(/^\S+ /, "") : typed).catch((error) => {
    if (!named) throw error;
  });
  const found = operation ?? (await findByRealPath(session, typed.split(" ")));
  return found ? (await findCommand(session, [found.name]))?.command : named;
}

async function findByRealPath(session: Session, words: string[]): Promise<Command | undefined> {
  const given = words.length === 2 ? await readMethodAndPath(session, words) : undefined;
  return given && (await requireByPath(session, given)).command;
}

export const commands = [describe];
