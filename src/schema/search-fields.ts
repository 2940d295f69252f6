import type { CommandInfo, Resolve } from "../model/command.ts";
import { flatten } from "./fold.ts";

/** The words that a command's schemas add to its place in search. */
export function searchFields(
  { parameters, body, returns }: Pick<CommandInfo, "parameters" | "body" | "returns">,
  resolve: Resolve,
): { inputs: string[]; choices: string[]; replyFields: string[] } {
  const fields = Object.entries(flatten(body?.content[0].schema, resolve).properties ?? {});
  const inputs = [...parameters.map(({ name, schema }) => [name, schema] as const), ...fields];
  const reply = flatten(returns, resolve);
  return {
    inputs: inputs.map(([name]) => name),
    choices: inputs
      .flatMap(([, schema]) => flatten(schema, resolve).enum ?? [])
      .filter((one) => typeof one === "string"),
    replyFields: Object.keys((reply.items ? flatten(reply.items, resolve) : reply).properties ?? {}),
  };
}
