import { contextName, contextStore } from "../app/context.ts";
import type { Call } from "../app/types.ts";
import { ValidationError } from "../base/errors.ts";
import { didYouMean, joinNames } from "../base/nearest.ts";
import { kebab } from "../base/text.ts";
import { builtin, optionalWord, word } from "./builtin.ts";

function knownName({ session: { app } }: Call, typed: string): string {
  const name = contextName(app, kebab(typed));
  if (name !== undefined) return name;
  const message = `"${typed}" is not a context parameter.${didYouMean(typed, app.context)}`;
  throw new ValidationError({
    subtype: "unknown_context",
    message,
    hint: `This app has: ${joinNames(app.context) || "none"}.`,
  });
}

/** Stores a context value, or with `undefined` forgets it. */
async function storeContext(call: Call, changes: Record<string, string | undefined>): Promise<Record<string, string>> {
  const { values } = await contextStore(call.session).update((before) => {
    const entries = Object.entries({ ...before?.values, ...changes });
    return { values: Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== undefined)) };
  });
  return values;
}

const show = builtin({
  name: "context show",
  summary: "Show the context values that calls will use",
  run: async (call) => ({ data: await call.context() }),
});

const set = builtin({
  name: "context set",
  summary: "Store a context value for later calls",
  inputs: { name: word("A context parameter"), value: word("Its value") },
  changesFiles: true,
  run: async (call, { name, value }) => ({ data: await storeContext(call, { [knownName(call, name)]: value }) }),
});

const clear = builtin({
  name: "context clear",
  summary: "Forget a stored context value, or all of them",
  inputs: { name: optionalWord("A context parameter") },
  changesFiles: true,
  async run(call, { name }) {
    const names = name === undefined ? call.session.app.context : [knownName(call, name)];
    return { data: await storeContext(call, Object.fromEntries(names.map((one) => [one, undefined]))) };
  },
});

export const commands = [show, set, clear];
