/** Checks, for a build, that the command lines which an author has written down still work: examples and aliases. */
import { parse } from "shell-quote";
import { listCommands, namedCommand } from "../app/commands.ts";
import type { AliasCommand, Command, LocalFiles, RunnableCommand, Session } from "../app/types.ts";
import { readValues } from "../argv/bind.ts";
import { hasPlaceholder } from "../argv/placeholders.ts";
import { route } from "../argv/route.ts";
import { type ReinsError, toError } from "../base/errors.ts";
import { invoke } from "../exec/invoke.ts";
import type { Example } from "../model/inputs.ts";
import type { Problem } from "../model/operation.ts";
import { unmetRequest } from "../openapi/curation.ts";
import { inputsOf, spell } from "../schema/inputs.ts";

/** Ends a trial once nothing more can be checked without running the command or reading a file. */
const END_OF_TRIAL = new Error("The trial has ended.");

function endTrial(): never {
  throw END_OF_TRIAL;
}

const NO_FILES: LocalFiles = { resolve: endTrial, takeStdin: endTrial, isStdinFree: () => true };

/** Tries every example and alias. No command runs, and no request is sent. */
export async function findUsageProblems(session: Session): Promise<Problem[]> {
  const catalog = await session.catalog();
  const commands = (await listCommands(session)).flatMap(({ name }) => namedCommand(session.app, catalog, name) ?? []);
  const problems: Problem[] = [];
  for (const command of commands) {
    if (command.kind === "alias") problems.push(...(await checkAlias(session, command)));
    for (const example of [...(command.examples ?? []), ...(command.detail?.examples ?? [])]) {
      problems.push(...(await checkExample(session, command, example)));
    }
  }
  return problems;
}

/** An alias may lack arguments, which its user adds. It may also stand for the first words of several commands. */
async function checkAlias(session: Session, { name, standsFor }: AliasCommand): Promise<Problem[]> {
  if ((await listCommands(session, standsFor.join(" "))).length) return [];
  const faults = await tryLine(session, standsFor, ({ subtype }) => /^unknown_(command|flag)$/.test(subtype));
  const message = (fault: string) => `This alias stands for "${standsFor.join(" ")}", which fails: ${fault}`;
  return faults.map((fault) => unmetRequest(name, message(fault), "Correct it in `aliases`, or remove it."));
}

async function checkExample(session: Session, { name }: Command, { args }: Example): Promise<Problem[]> {
  const problem = (fault: string) =>
    unmetRequest(
      name,
      `The example \`${args}\` fails: ${fault}`,
      `Correct its args, which are what follows "${name}" on a command line.`,
    );
  try {
    const { words, hasVariables } = splitShellWords(args);
    const counts = ({ subtype }: ReinsError) => !hasVariables || SHAPE_FAULTS.test(subtype);
    return (await tryLine(session, [...name.split(" "), ...words], counts)).map(problem);
  } catch (error) {
    return [problem(toError(error).message)];
  }
}

/** The faults that do not depend on what a value is. */
const SHAPE_FAULTS = /^(unknown_flag|extra_argument)$/;

/** The words of a shell command, up to its first pipe or redirection. A variable stays as it was written. */
function splitShellWords(text: string): { words: string[]; hasVariables: boolean } {
  let hasVariables = false;
  const entries = parse(text.replaceAll("\\\n", " "), (variable) => {
    hasVariables = true;
    return `$${variable}`;
  });
  const words: string[] = [];
  for (const entry of entries) {
    if (typeof entry === "string") words.push(entry);
    else if ("pattern" in entry) words.push(entry.pattern);
    else break;
  }
  return { words, hasVariables };
}

/** Reads and checks a command line. Returns the messages of its faults, if they are of a kind that `counts`. */
async function tryLine(session: Session, argv: string[], counts: (error: ReinsError) => boolean): Promise<string[]> {
  let omitted: string[] = [];
  let hasItems = false;
  try {
    const { command: merged, line } = await route(session, argv, false);
    hasItems = hasPlaceholder(line);
    const { command, values } = await readValues({ session, line, files: NO_FILES }, merged);
    omitted = listOmittedContext(command, values.params, line.context);
    await invoke(session, command, values, { ...line.flags, context: line.context, beforeRun: endTrial });
  } catch (thrown) {
    if (thrown === END_OF_TRIAL) return [];
    const error = toError(thrown);
    if (!counts(error) || (hasItems && !SHAPE_FAULTS.test(error.subtype))) return [];
    const faults = error.params?.filter(({ param }) => !omitted.includes(param)) ?? [error];
    return faults.slice(0, 1).map(({ message }) => message);
  }
  return [];
}

/** The context inputs that a line leaves out. Its reader may well have set them. */
const listOmittedContext = (command: RunnableCommand, given: Map<unknown, unknown>, flagged: object) =>
  inputsOf(command)
    .filter(({ parameter, name }) => parameter?.context && !given.has(parameter) && !Object.hasOwn(flagged, name))
    .map(spell);
