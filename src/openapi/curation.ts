/** Reads and checks the `x-reins-*` keys with which an author shapes a CLI: its mount, columns, examples and short flags. */
import type { JsonObject } from "../base/json.ts";
import { didYouMean } from "../base/nearest.ts";
import { findFormFault } from "../model/curation.ts";
import type { Example } from "../model/inputs.ts";
import { type Operation, operationKey, type Problem } from "../model/operation.ts";
import type { Resolve, Schema } from "../model/schema.ts";
import type { Naming, NamingOptions } from "../naming/index.ts";
import { fieldSchema, flatten } from "../schema/fold.ts";
import { listShortFlags } from "../schema/inputs.ts";

/** A problem for something that the author asked for, and that was not done. */
export const unmetRequest = (where: string, message: string, fix: string): Problem => ({
  level: "warning",
  where,
  message,
  fix,
  prominent: true,
  failsBuild: true,
});

/** Returns the value of an `x-reins-*` key if it has the right form, and otherwise reports it. */
function readKey<T>(holder: JsonObject, form: "columns" | "examples" | "mount", where: string, problems: Problem[]) {
  const key = `x-reins-${form}`;
  const fault = findFormFault(form, holder[key]);
  if (!fault) return holder[key] as T | undefined;
  problems.push(unmetRequest(where, `${key} is ignored.`, `It ${fault}.`));
  return undefined;
}

export function readPresentation(
  raw: JsonObject,
  where: string,
  problems: Problem[],
): Pick<Operation, "columns" | "examples"> {
  const examples = readKey<Example[]>(raw, "examples", where, problems);
  return {
    columns: readKey<string[]>(raw, "columns", where, problems),
    examples: examples?.map(({ summary, args }) => ({ summary, args })),
  };
}

/** The app's own mount, or else the document's. */
export function readMount(document: JsonObject, options: NamingOptions, problems: Problem[]): string | undefined {
  const mount = options.mount ?? readKey<string>(document, "mount", "document", problems);
  if (!mount || !options.reserved.includes(mount)) return mount;
  problems.push(unmetRequest("document", `The mount "${mount}" is ignored: it is a built-in.`, "Choose another word."));
  return undefined;
}

export function listNamingProblems({ clashes, displaced }: Naming): Problem[] {
  const problems = clashes.map(({ key, message }) => unmetRequest(key, message, "Change its x-reins-name."));
  const [first] = displaced;
  if (!first) return problems;
  const message = `An x-reins-name has the first words of ${displaced.length} generated commands, so their module ends in "-api".`;
  const fix = "Put the generated commands under one word with x-reins-mount, or change that x-reins-name.";
  return [...problems, unmetRequest(first, message, fix)];
}

/** Finds the letters that two flags of one command ask for. `forms` are a list and its detail, or one operation. */
export function findShortClashes(forms: Operation[], resolve: Resolve): Problem[] {
  const flags = new Map<string, string>();
  return forms.flatMap((operation) => {
    const { parameters, body, summary } = operation;
    const where = operationKey(operation);
    return listShortFlags({ name: where, summary, parameters, body, resolve }).flatMap(({ letter, input }) => {
      if (!input.flag) {
        const message = `x-reins-short is ignored on <${input.name}>, which is an argument and not a flag.`;
        return unmetRequest(where, message, "Remove it.");
      }
      const first = flags.get(letter) ?? input.flag;
      flags.set(letter, first);
      if (first === input.flag) return [];
      const message = `Both --${first} and --${input.flag} have the x-reins-short "${letter}". The first keeps it.`;
      return unmetRequest(where, message, "Give one of them another letter.");
    });
  });
}

/** Finds the columns that the reply's schema lacks. Documents leave fields out, so these do not fail a build. */
export function findUnknownColumns(operation: Operation, resolve: Resolve): Problem[] {
  const { columns = [], returns } = operation;
  if (!columns.length) return [];
  const itemOf = (schema?: Schema) => flatten(flatten(schema, resolve).items ?? schema, resolve);
  function hasPath(schema: Schema | undefined, [first, ...rest]: string[]): boolean {
    if (first === undefined) return true;
    const field = fieldSchema(itemOf(schema), first);
    return !!field && hasPath(field, rest);
  }
  // The items may be in a list inside the reply.
  const lists = Object.values(flatten(returns, resolve).properties ?? {}).filter(
    (field) => flatten(field, resolve).items && itemOf(field).properties,
  );
  const holders = [returns, ...lists];
  const names = holders.flatMap((holder) => Object.keys(itemOf(holder).properties ?? {}));
  return columns
    .filter((column) => !holders.some((holder) => hasPath(holder, column.split("."))))
    .map((column) => ({
      level: "warning",
      where: operationKey(operation),
      message: `x-reins-columns has "${column}", which the reply's schema lacks.${didYouMean(column, names)}`,
      fix: "Correct the column, or add the field to the schema.",
      prominent: true,
    }));
}
