/** Checks a new token's rules against the document. A mistyped rule matches nothing, and so denies nothing. */
import type { Session } from "../../app/types.ts";
import { didYouMean, joinNames } from "../../base/nearest.ts";
import { kebab } from "../../base/text.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { badFlag } from "../../input/problems.ts";
import type { Notice } from "../../model/notice.ts";
import type { Operation } from "../../model/operation.ts";
import { flatten, typesOf } from "../../schema/fold.ts";
import { bindableParameters, findParameters } from "./arguments.ts";
import { commandOperations } from "./match.ts";
import {
  type CommandRule,
  isPathRule,
  matchesWildcard,
  parseCommandRule,
  RULE_KINDS,
  type RuleKind,
  type RuleTexts,
} from "./rules.ts";

const PATH_HINT = "A rule may also name a method and a path, with no arguments: 'GET /parcels/*'.";

/** Throws for a rule that cannot match. Returns a notice for each restriction that misses some of its commands. */
export async function checkRules(session: Session, rules: RuleTexts): Promise<Notice[]> {
  const { app } = session;
  if (!app.document && !rules.allow.length && !rules.ask.length) {
    const problem = `is needed, because ${app.name} has no document that says which calls are reads.`;
    throw badFlag("allow", problem, PATH_HINT);
  }
  const notices: Notice[] = [];
  for (const kind of RULE_KINDS) {
    for (const text of rules[kind].filter((rule) => !isPathRule(rule)))
      notices.push(...(await checkCommandRule(session, kind, text)));
  }
  return notices;
}

async function checkCommandRule(session: Session, kind: RuleKind, text: string): Promise<Notice[]> {
  const { app } = session;
  const rule = parseCommandRule(text);
  const catalog = await session.catalog();
  const names = catalog?.commands().map(({ name }) => name) ?? [];
  const commands = names.filter((name) => matchesWildcard(rule.commands, name));
  if (!catalog || !commands.length) {
    const problem = `"${text}" matches no operation of ${app.name}.${didYouMean(rule.commands, names)}`;
    throw badFlag(kind, problem, `See the names with \`${app.bin} describe --all\`. ${PATH_HINT}`);
  }
  if (!rule.args.length) return [];

  const operations = commands.flatMap((command) => commandOperations(catalog, command));
  const problem = findArgumentProblem(rule, operations, catalog);
  if (problem) {
    const known = joinNames(parameterNames(operations)) || "none";
    throw badFlag(kind, `"${text}" ${problem}`, `A rule binds only path and query parameters. These have: ${known}.`);
  }
  const missed = commands.filter((name) => !commandOperations(catalog, name).some((one) => hasArguments(one, rule)));
  if (kind === "allow" || !missed.length) return [];
  const message = `--${kind} "${text}" does not apply to these commands, which lack its parameters: ${joinNames(missed, 10)}.`;
  return [{ type: "gateway_warning", message }];
}

const parameterNames = (operations: Operation[]) => [
  ...new Set(operations.flatMap(bindableParameters).map(({ name }) => name)),
];

const hasArguments = (operation: Operation, { args }: CommandRule) =>
  args.every(({ name }) => findParameters(operation, name).length > 0);

function findArgumentProblem(rule: CommandRule, operations: Operation[], { resolve }: Catalog): string | undefined {
  const seen = new Set<string>();
  for (const { name } of rule.args) {
    const parameters = operations.flatMap((operation) => findParameters(operation, name));
    if (!parameters.length)
      return `binds ${name}, which is not a path or query parameter there.${didYouMean(name, parameterNames(operations))}`;
    // Their values are not sent as plain text, so a pattern would miss some spellings.
    const isStructured = parameters.some(
      ({ schema, contentType, wholeQuery, style }) =>
        typesOf(flatten(schema, resolve))?.includes("object") ||
        contentType ||
        wholeQuery ||
        style === "label" ||
        style === "matrix",
    );
    if (isStructured) return `binds ${name}, which is not sent as a plain value or list.`;
    if (seen.has(kebab(name))) return `binds ${name} twice. Write one rule for each value.`;
    seen.add(kebab(name));
  }
  return operations.some((one) => hasArguments(one, rule)) ? undefined : "binds parameters that no one command has.";
}
