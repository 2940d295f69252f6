/** The words that a command's schemas add to the search index. */
import { memoize } from "../base/memoize.ts";
import type { CommandInfo } from "../model/command.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import { type Folded, flatten } from "./fold.ts";

/** Schemas refer to each other without end, so only the nearest nested fields are read. */
const NESTED = { levels: 2, names: 40 };
const MAX_INPUT_DESCRIPTIONS = 30;
const SCALAR_TYPES = new Set<unknown>(["string", "integer", "number", "boolean"]);

/** A schema, or its items if it is an array. */
function flattenItem(schema: Schema | undefined, resolve: Resolve): Folded {
  const view = flatten(schema, resolve);
  return view.items ? flatten(view.items, resolve) : view;
}

function listFields(schema: Schema, resolve: Resolve): [string, Schema][] {
  // Most fields are plain values, and there is no need to flatten those.
  if (SCALAR_TYPES.has(schema.type)) return [];
  return Object.entries(flattenItem(schema, resolve).properties ?? {});
}

/** Many operations share a schema, and so its `properties`. Each is walked once. */
const nestedNameReader = memoize((resolve: Resolve) =>
  memoize((properties: Record<string, Schema>): string[] => {
    const names = new Set<string>();
    let parents = Object.values(properties);
    for (let level = 0; level < NESTED.levels; level++) {
      const children: Schema[] = [];
      for (const parent of parents) {
        if (names.size >= NESTED.names) break;
        for (const [name, schema] of listFields(parent, resolve).slice(0, NESTED.names)) {
          names.add(name);
          children.push(schema);
        }
      }
      parents = children;
    }
    return [...names].slice(0, NESTED.names);
  }),
);

export function searchFields(
  { parameters, body, returns }: Pick<CommandInfo, "parameters" | "body" | "returns">,
  resolve: Resolve,
) {
  const request = flatten(body?.content[0].schema, resolve);
  const reply = flattenItem(returns, resolve);
  const toInput = (name: string, schema: Schema, required: boolean | undefined, description?: string) => {
    const view = flatten(schema, resolve);
    const text = description ?? view.description;
    return { name, required, choices: view.enum, description: typeof text === "string" ? text : undefined };
  };
  const inputs = [
    ...parameters.map(({ name, schema, description, required, context, credential }) =>
      toInput(name, schema, required && !context && !credential, description),
    ),
    ...Object.entries(request.properties ?? {}).map(([name, schema]) =>
      toInput(name, schema, request.required?.includes(name)),
    ),
  ];
  const readNested = ({ properties }: Folded) => (properties ? nestedNameReader(resolve)(properties) : []);
  return {
    inputs: inputs.map(({ name }) => name),
    requiredInputs: inputs.filter(({ required }) => required),
    inputDescriptions: inputs.slice(0, MAX_INPUT_DESCRIPTIONS).map(({ description = "" }) => description),
    choices: inputs.flatMap(({ choices }) => choices ?? []).filter((choice) => typeof choice === "string"),
    replyFields: Object.keys(reply.properties ?? {}),
    nestedFields: [...readNested(request), ...readNested(reply)],
  };
}
