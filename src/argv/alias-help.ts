import { findCommand } from "../app/commands.ts";
import type { AliasCommand, Command, Session } from "../app/types.ts";
import { textBefore } from "../base/url.ts";
import { inputsOf } from "../schema/inputs.ts";

/** An alias as its help shows it: its command under its own name, less the inputs that the alias gives. */
export async function aliasInHelp(session: Session, alias: AliasCommand): Promise<Command> {
  const { name, standsFor } = alias;
  const firstFlag = standsFor.findIndex((word) => word.startsWith("-"));
  const words = firstFlag < 0 ? standsFor : standsFor.slice(0, firstFlag);
  const { command, length = 0 } = (await findCommand(session, words)) ?? {};
  if (!command || (command.kind === "builtin" && command.forward)) return alias;
  const inputs = inputsOf(command);
  const given = [
    ...inputs.filter(({ flag }) => !flag).slice(0, words.length - length),
    ...inputs.filter(({ flag }) => standsFor.some((word) => textBefore(word, "=") === `--${flag}`)),
  ].map(({ parameter }) => parameter);
  return {
    ...command,
    name,
    description: alias.summary,
    // They may repeat what the alias gives.
    examples: standsFor.length === length ? command.examples : undefined,
    parameters: command.parameters.filter((parameter) => !given.includes(parameter)),
  };
}
