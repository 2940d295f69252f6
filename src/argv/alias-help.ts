import type { Command } from "../app/app.ts";
import { findCommand } from "../app/commands.ts";
import type { Session } from "../app/session.ts";
import { textBefore } from "../base/url.ts";
import { inputsOf } from "../schema/inputs.ts";

/** An alias as its help shows it: its command under its own name, less the inputs that the alias gives. */
export async function aliasInHelp(session: Session, { name, standsFor = [] }: Command): Promise<Command | undefined> {
  const firstFlag = standsFor.findIndex((word) => word.startsWith("-"));
  const words = firstFlag < 0 ? standsFor : standsFor.slice(0, firstFlag);
  const { command, length = 0 } = (await findCommand(session, words)) ?? {};
  if (!command || command.forward) return undefined;
  const inputs = inputsOf(command);
  const given = [
    ...inputs.filter(({ flag }) => !flag).slice(0, words.length - length),
    ...inputs.filter(({ flag }) => standsFor.some((word) => textBefore(word, "=") === `--${flag}`)),
  ].map(({ parameter }) => parameter);
  return {
    ...command,
    name,
    description: `The same as: ${standsFor.join(" ")}`,
    parameters: command.parameters.filter((parameter) => !given.includes(parameter)),
  };
}
