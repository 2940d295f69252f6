/** What an author must hear before a build is shipped. A built app's `doctor` says none of it. */
import type { App } from "../../app/types.ts";
import { ConfigError } from "../../base/errors.ts";
import { moduleOf } from "../../model/command.ts";
import { operationKey, type Problem } from "../../model/operation.ts";
import { hidesModule } from "../../naming/given.ts";
import type { Compiled } from "../../openapi/compile.ts";

/** How many problems of a kind are listed without `--all-problems`. */
const MAX_LISTED = 10;

/** What the naming rule adds to a module whose word is taken. */
const MOVED_SUFFIX = "-api";

/** Fails for anything that the author asked for and did not get. `known` is the name map that the last build wrote. */
export function checkCuration(app: App, compiled: Compiled, known: Record<string, string> = {}): void {
  failForProblems([
    ...compiled.problems.filter(({ failsBuild }) => failsBuild),
    ...findMovedModules(app, compiled, known),
    ...findShadowedCommands(app, compiled),
  ]);
}

export function failForProblems(problems: Problem[]): void {
  const [first] = problems;
  if (!first) return;
  const more = problems.length > 1 ? ` This is the first of ${problems.length} problems.` : "";
  throw new ConfigError({
    subtype: "invalid_curation",
    message: `Nothing was written. ${first.where}: ${first.message}${more}`,
    hint: first.fix,
    body: more ? { problems: problems.slice(0, 100).map(withoutMarks) } : undefined,
  });
}

const withoutMarks = ({ prominent, failsBuild, ...problem }: Problem) => problem;

/** Counts the generated commands of each module that had to leave its word to another command. */
function countMoved(words: Iterable<string>, { commands }: Compiled): Map<string, number> {
  const originals = new Map([...words].map((word) => [word + MOVED_SUFFIX, word]));
  const counts = new Map<string, number>();
  for (const { name } of commands) {
    const word = originals.get(moduleOf(name));
    if (word) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return counts;
}

/** Finds the modules that declared commands would move. One that an earlier build has already shipped under its new word stays there. */
function findMovedModules(app: App, compiled: Compiled, known: Record<string, string>): Problem[] {
  const shipped = new Set(Object.values(known).map(moduleOf));
  const takers = [...app.commands.keys()].filter(hidesModule);
  const words = takers.map(moduleOf).filter((word) => !Object.hasOwn(app.builtins, word));
  return [...countMoved(words, compiled)]
    .filter(([word]) => !shipped.has(word + MOVED_SUFFIX))
    .map(([word, count]) => ({
      level: "error",
      where: takers.filter((name) => moduleOf(name) === word).join(", "),
      message: `This takes the word "${word}", so ${count} generated commands would move to "${word}${MOVED_SUFFIX}".`,
      fix: 'Put the generated commands under one word with `openapi: { mount: "api" }` or x-reins-mount, or rename this command.',
    }));
}

/** A command line runs the declared command that it starts with, so a generated one of that name could never run. */
function findShadowedCommands(app: App, { commands }: Compiled): Problem[] {
  const declared = [...app.commands.keys()];
  return commands.flatMap(({ name, operation }): Problem[] => {
    const other = declared.find((one) => `${name} `.startsWith(`${one} `) || one.startsWith(`${name} `));
    if (!other) return [];
    return [
      {
        level: "error",
        where: operationKey(operation),
        message: `Its command, "${name}", clashes with the declared command "${other}".`,
        fix: "Give the operation another x-reins-name, hide it with x-reins-hidden, or rename the declared command.",
      },
    ];
  });
}

/** The part of a build's result that is for its author. */
export function reportProblems(app: App, compiled: Compiled, extra: Problem[], all?: boolean): object {
  const rank = ({ level, prominent }: Problem) => (level === "error" ? 0 : 2) + (prominent ? 0 : 1);
  const problems = [...extra, ...compiled.problems].sort((a, b) => rank(a) - rank(b)).map(withoutMarks);
  const doubts = compiled.commands.flatMap(({ name, operation, detail }) =>
    [operation, detail].flatMap((one) =>
      one?.maybe ? [{ command: name, operation: operationKey(one), effect: one.effect, maybe: one.maybe }] : [],
    ),
  );
  const moved = [...countMoved([...Object.keys(app.builtins), "help"], compiled).keys()];
  const limit = all ? Infinity : MAX_LISTED;
  const left = Math.max(problems.length - limit, 0) + Math.max(doubts.length - limit, 0);
  return {
    renamed: moved.length ? Object.fromEntries(moved.map((word) => [word, word + MOVED_SUFFIX])) : undefined,
    problems: problems.length ? problems.slice(0, limit) : undefined,
    doubtful_effects: doubts.length ? doubts.slice(0, limit) : undefined,
    more: left ? `${left} more are listed with --all-problems.` : undefined,
  };
}
