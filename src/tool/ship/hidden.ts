/** Removes hidden operations from what a build ships, with everything that only they use. */
import { PLACEHOLDER } from "../../base/url.ts";
import { type StatedEffects, statedRules } from "../../model/effects.ts";
import { type Api, type Operation, operationKey, type Problem } from "../../model/operation.ts";
import type { Schema } from "../../model/schema.ts";
import type { Compiled } from "../../openapi/compile.ts";

export interface SortedOperations {
  /** Those that have a command, and the hidden ones that the app's own code calls. */
  shipped: Operation[];
  dropped: Operation[];
}

/** `code` is the app's bundled source. A hidden operation whose id or key is a string in it is one that it may call. */
export function sortOperations({ commands, hidden }: Compiled, code = ""): SortedOperations {
  const isInCode = (text?: string) => !!text && [..."\"'`"].some((quote) => code.includes(quote + text + quote));
  const called = new Set(hidden.filter((operation) => isInCode(operation.id) || isInCode(operationKey(operation))));
  const visible = commands.flatMap(({ operation, detail }) => (detail ? [operation, detail] : [operation]));
  return { shipped: [...visible, ...called], dropped: hidden.filter((operation) => !called.has(operation)) };
}

/**
 * The name map also has operations that once had a command. Only an app that refreshes its document needs those, so that
 * no new operation gets their names.
 */
export function withoutDropped(
  compiled: Compiled,
  { shipped, dropped }: SortedOperations,
  refreshes: boolean,
): Compiled {
  const shippedKeys = new Set(shipped.map(operationKey));
  const withoutNames = (key: string) => key.replace(PLACEHOLDER, "{}");
  const droppedKeys = new Set(dropped.map((operation) => withoutNames(operationKey(operation))));
  // An entry for a retired name does not say which operation had it.
  const mayBeDropped = (key: string) =>
    droppedKeys.has(withoutNames(key)) || (dropped.length > 0 && /^RETIRED /.test(key));
  const names = Object.entries(compiled.names).filter(
    ([key]) => shippedKeys.has(key) || (refreshes && !mayBeDropped(key)),
  );
  return {
    ...compiled,
    api: withoutUnusedSchemes(compiled.api, shipped, dropped),
    hidden: compiled.hidden.filter((operation) => shippedKeys.has(operationKey(operation))),
    schemas: reachableSchemas(shipped, compiled.schemas),
    names: Object.fromEntries(names),
    // These are for the author, and may name any operation.
    problems: [],
  };
}

function withoutUnusedSchemes(api: Api, shipped: Operation[], dropped: Operation[]): Api {
  const listSchemes = (users: Pick<Operation, "security">[]) =>
    new Set(users.flatMap(({ security }) => security?.flat() ?? []));
  const needed = listSchemes([api, ...shipped]);
  const ofDropped = listSchemes(dropped);
  const schemes = Object.entries(api.schemes).filter(([name]) => needed.has(name) || !ofDropped.has(name));
  return { ...api, schemes: Object.fromEntries(schemes) };
}

function reachableSchemas(operations: Operation[], schemas: Map<string, Schema>): Map<string, Schema> {
  const refs = new Set<string>();
  const collectRefs = (root: unknown) =>
    JSON.stringify(root, (key, value) => {
      if (key === "$ref" && typeof value === "string") refs.add(value);
      return value;
    });
  for (const operation of operations) collectRefs(operation);
  // The loop also visits the references that it adds.
  for (const ref of refs) collectRefs(schemas.get(ref));
  return new Map([...schemas].filter(([ref]) => refs.has(ref)));
}

/** Leaves out the stated effects that apply to dropped operations alone, since their patterns spell out the paths. */
export function shippedEffects(effects: StatedEffects, { shipped, dropped }: SortedOperations): StatedEffects {
  const rules = statedRules(effects).filter((rule) => {
    const applies = ({ method, path }: Operation) => rule.matches(method, path);
    return !dropped.some(applies) || shipped.some(applies);
  });
  return Object.fromEntries(rules.map(({ pattern, effect }) => [pattern, effect]));
}

/** A built app judges a dropped operation as it does any path that it does not know, so a stated guard is lost. */
export const listLostGuards = ({ dropped }: SortedOperations): Problem[] =>
  dropped
    .filter(({ stated, effect, method }) => stated && effect !== "read" && method !== "delete")
    .filter(({ effect, method }) => effect === "destructive" || method === "get" || method === "head")
    .map((operation) => ({
      level: "warning",
      where: operationKey(operation),
      message: `This hidden operation is left out of the build, so \`request\` will not know that its effect is ${operation.effect}.`,
      fix: "Make sure that the server refuses it to the CLI's users.",
      prominent: true,
    }));
