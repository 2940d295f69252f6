import type { Command } from "../app/types.ts";
import { didYouMean, joinNames } from "../base/nearest.ts";
import { kebab } from "../base/text.ts";
import type { InputProblem } from "../input/problems.ts";
import { findTarget } from "../input/targets.ts";
import { GLOBAL_FLAGS } from "../model/global-flags.ts";
import { inputsOf, takesFields } from "../schema/inputs.ts";

const dashed = (flag: string) => `--${flag}`;

/** The problem for a flag that `command` lacks. `merged` is the list that it is the detail of, or itself. */
export function unknownFlag(command: Command, merged: Command, name: string): InputProblem {
  const param = name.startsWith("-") ? name : dashed(name);
  const bySchema = !!findTarget(command, name)?.undeclared;
  const message = `There is no flag ${param}.${adviseHeader(command, name) ?? advise(command, merged, name, bySchema)}`;
  return { param, subtype: "unknown_flag", message, bySchema };
}

/** OpenAPI says to ignore these headers as parameters, so they get no flag. */
function adviseHeader({ operation }: Command, name: string): string | undefined {
  const header = ["Accept", "Content-Type"].find((one) => kebab(one) === name);
  return operation && header && ` To set that header, write --header '${header}: …'.`;
}

function advise(command: Command, merged: Command, name: string, isUndeclared: boolean): string {
  const inputs = inputsOf(command);
  const positional = inputs.find((input) => !input.flag && kebab(input.name) === kebab(name));
  if (positional) return ` Give <${positional.name}> as an argument.`;
  const other = command === merged ? merged.detail : merged;
  if (other && !name.includes(".") && findTarget(other, name)?.input.parameter)
    return ` It applies only ${command === merged ? "with" : "without"} the last argument.`;

  const flags = inputs.flatMap(({ flag }) => flag ?? []);
  const nearest = didYouMean(name, flags, dashed) || didYouMean(name, Object.keys(GLOBAL_FLAGS), dashed);
  if (isUndeclared && command.operation) return `${nearest} To send it all the same, add --no-validate.`;
  if (nearest) return nearest;
  const all = ` The flags are: ${joinNames(flags.map(dashed), 30) || "only the global ones"}.`;
  if (!command.operation || name.startsWith("-")) return all;
  const hasFields = command.body && takesFields(command.body.content[0], command.resolve);
  return `${all} To send it all the same, write --${hasFields ? "body" : "query"}.${name} and add --no-validate.`;
}
