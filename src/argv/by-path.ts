/** `app METHOD /path`. The path's values become arguments and its query becomes flags, so all are checked as usual. */
import { type MethodAndPath, requireByPath } from "../app/by-path.ts";
import type { OperationCommand, Session } from "../app/types.ts";
import { spellPath } from "../input/targets.ts";
import { operationKey } from "../model/operation.ts";
import { inputsOf } from "../schema/inputs.ts";
import { type Line, readLine } from "./line.ts";

export async function readLineByPath(
  session: Session,
  given: MethodAndPath,
  rest: string[],
): Promise<{ command: OperationCommand; line: Line }> {
  const { command, path, query } = await requireByPath(session, given);
  const words: string[] = [];
  const flags = query.map(([name, value]) => `--${flagFor(command, name)}=${value}`);
  for (const { name, flag, parameter } of inputsOf(command)) {
    const value = parameter?.in === "path" ? path.get(name) : undefined;
    if (value === undefined) continue;
    // A path parameter that the context fills is a flag.
    if (flag) flags.push(`--${flag}=${value}`);
    else words.push(value);
  }
  const line = readLine(session.app, command, ["call", operationKey(command.operation)], [...flags, ...rest]);
  return { command, line: { ...line, words: [...words, ...line.words] } };
}

/** `amount[value]` is a field of a parameter that is written with brackets, unless a parameter has that very name. */
function flagFor(command: OperationCommand, name: string): string {
  const [, start, keys] = /^([^[]+)\[([^[\]]+(?:\]\[[^[\]]+)*)\]$/.exec(name) ?? [];
  const inputs = keys ? inputsOf(command).filter(({ parameter }) => parameter?.in === "query") : [];
  const holder = inputs.find((input) => input.name === start && input.parameter?.style === "deepObject");
  if (!keys || !holder || inputs.some((input) => input.name === name)) return `query.${name}`;
  return holder.flag + spellPath(keys.split("][").map((key) => (/^\d+$/.test(key) ? Number(key) : key)));
}
