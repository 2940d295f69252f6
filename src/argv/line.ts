import { contextName } from "../app/context.ts";
import type { App, Command, LocalFiles, Session } from "../app/types.ts";
import { setOwn } from "../base/json.ts";
import { badFlag } from "../input/problems.ts";
import { findTarget } from "../input/targets.ts";
import { type Flags, isGlobalFlag } from "../model/global-flags.ts";
import { flatten } from "../schema/fold.ts";
import { isSwitch, shortFlags } from "../schema/inputs.ts";
import { addFlag } from "./flags.ts";
import {
  appFlagTakesValue,
  type FlagToken,
  globalName,
  isWord,
  NEEDS_VALUE,
  tokenise,
  type WordToken,
} from "./tokens.ts";

/** A command line, sorted but not yet checked. */
export interface Line {
  /** The words that chose the command. */
  head: string[];
  words: string[];
  flags: Flags;
  /** The global flags and the command's own, as they were typed. */
  globalTokens: FlagToken[];
  ownTokens: FlagToken[];
  /** Context values from flags. */
  context: Record<string, string>;
}

/** A command line, and what reading its values may use. */
export interface LineSource {
  session: Session;
  line: Line;
  files: LocalFiles;
}

/** The flags of a command whose body is one document. */
export const DOCUMENT_FLAGS = ["input", "input-file"];

/** Whether a command's own flag takes a value. `undefined` for one that it does not have. */
function ownTakesValue(command: Command | undefined, name: string): boolean | undefined {
  if (!command) return undefined;
  if (command.body?.document && DOCUMENT_FLAGS.includes(name)) return true;
  const target = findTarget(command, name);
  return target ? !isSwitch(flatten(target.schema, command.resolve)) : ownTakesValue(command.detail, name);
}

interface Meaning {
  global: ReturnType<typeof globalName>;
  takesValue: boolean | undefined;
}

function meaningOf(app: App, command: Command | undefined, name: string): Meaning {
  const global = globalName(app, name);
  // An alias, like a global flag that yields, gives way to an input of the same name.
  const takesValue = isGlobalFlag(name) ? undefined : ownTakesValue(command, name);
  return takesValue === undefined
    ? { global, takesValue: appFlagTakesValue(app, name) }
    : { global: undefined, takesValue };
}

/** Sorts the arguments that follow a command's words. */
export function readLine(app: App, command: Command | undefined, head: string[], argv: readonly string[]): Line {
  const line: Line = { head, words: [], flags: {}, globalTokens: [], ownTokens: [], context: {} };
  let previous: FlagToken | undefined;
  const inFull = (name: string) => longFlag(app, command, name);
  for (const token of tokenise(argv, (name) => meaningOf(app, command, inFull(name)).takesValue)) {
    if (isWord(token)) {
      addWord(line, token, previous, command);
      previous = undefined;
    } else {
      previous = { ...token, name: inFull(token.name) };
      addFlagToken(line, previous, app, command);
    }
  }
  return line;
}

/** The flag that a short one such as `-s` stands for. Any other name is returned as it is. */
export function longFlag(app: App, command: Command | undefined, name: string): string {
  if (!command || !name.startsWith("-") || globalName(app, name)) return name;
  return shortFlags(command).get(name.slice(1)) ?? name;
}

function addWord(line: Line, { word, isLiteral }: WordToken, previous: FlagToken | undefined, command?: Command): void {
  if (!previous || previous.value !== undefined || isLiteral || !/^(true|false)$/.test(word)) {
    line.words.push(word);
    return;
  }
  // An operation's arguments are ids, so the word is the switch's value. Another command's argument could be `true`.
  if (!command?.operation || line.ownTokens.at(-1) !== previous)
    throw badFlag(previous.name, `is a switch. Write --${previous.name}=${word}.`);
  line.ownTokens.splice(-1, 1, { ...previous, value: word, raw: [`${previous.raw[0]}=${word}`] });
}

function addFlagToken(line: Line, token: FlagToken, app: App, command: Command | undefined): void {
  const { global, takesValue } = meaningOf(app, command, token.name);
  if (global) {
    addFlag(line.flags, global, token);
    line.globalTokens.push(token);
    return;
  }
  if (token.value === undefined && takesValue) throw badFlag(token.name, NEEDS_VALUE);
  const context = contextName(app, token.name);
  if (context !== undefined) setOwn(line.context, context, token.value ?? "");
  line.ownTokens.push(token);
}

/** Arguments that give a command line again, with flags before any word that could be taken for one. */
export function toArgv({ head, words }: Pick<Line, "head" | "words">, tokens: Pick<FlagToken, "raw">[]): string[] {
  const flags = tokens.flatMap(({ raw }) => raw);
  return words.some((word) => word.startsWith("-"))
    ? [...head, ...flags, "--", ...words]
    : [...head, ...words, ...flags];
}
