import type { Place } from "../../model/command.ts";
import { setOwn } from "../../model/json.ts";
import { remembered } from "../../model/remembered.ts";
import { fieldSchema, flatten } from "../../schema/fold.ts";
import { exactFlag, IDEMPOTENCY_KEY, type Input, inputsOf, isSwitch } from "../../schema/inputs.ts";
import type { App, Command } from "../app.ts";
import { addFlag, type Flags } from "./flags.ts";
import {
  appFlagTakesValue,
  badFlag,
  contextName,
  type FlagToken,
  globalName,
  isWord,
  NEEDS_VALUE,
  tokenise,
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

/** What a flag fills. */
export interface Target {
  input: Input;
  /** For a body field, its path. */
  path?: string[];
  /** The flag is the `--no-` form of a switch. */
  negated?: boolean;
  /** The command does not declare it. */
  undeclared?: boolean;
}

/** The flags of a command whose body is one document. */
export const DOCUMENT_FLAGS = ["input", "input-file"];

const flagTable = remembered((command: Command) => {
  const table = new Map<string, Target>();
  for (const input of inputsOf(command)) {
    const target = { input, path: input.parameter ? undefined : [input.name] };
    table.set(input.parameter?.in === "header" ? exactFlag(input).toLowerCase() : exactFlag(input), target);
    if (input.flag && input.flag !== IDEMPOTENCY_KEY) table.set(input.flag, target);
  }
  return table;
});

export function targetOf(command: Command, name: string): Target | undefined {
  const table = flagTable(command);
  const direct = table.get(name.startsWith("header.") ? name.toLowerCase() : name);
  if (direct) return direct;
  const positive = name.startsWith("no-") ? targetOf(command, name.slice(3)) : undefined;
  if (positive && isSwitch(flatten(positive.input.schema, command.resolve))) return { ...positive, negated: true };

  const [, place, rest = ""] = /^(query|header|cookie|body)\.(.+)/s.exec(name) ?? [];
  if (!place) return undefined;
  const input = { name: rest, flag: name, required: false, schema: {} };
  if (place !== "body")
    return { input: { ...input, parameter: { name: rest, in: place as Place, schema: {} } }, undeclared: true };

  let schema = command.body?.content[0].schema;
  const path: string[] = [];
  for (const parts = rest.split("."); parts.length; ) {
    const view = flatten(schema, command.resolve);
    // A field's own name may hold dots.
    const length =
      parts.findLastIndex((_, index) => Object.hasOwn(view.properties ?? {}, parts.slice(0, index + 1).join("."))) + 1;
    const key = parts.splice(0, length || 1).join(".");
    path.push(key);
    schema = fieldSchema(view, key);
  }
  return { input: { ...input, schema: schema ?? {} }, path };
}

/** Whether a command's own flag takes a value. `undefined` for one that it does not have. */
function ownTakesValue(command: Command | undefined, name: string): boolean | undefined {
  if (!command) return undefined;
  if (command.body?.document && DOCUMENT_FLAGS.includes(name)) return true;
  const target = targetOf(command, name);
  return target ? !isSwitch(flatten(target.input.schema, command.resolve)) : ownTakesValue(command.detail, name);
}

interface Meaning {
  global: ReturnType<typeof globalName>;
  takesValue: boolean | undefined;
}

function meaningOf(app: App, command: Command | undefined, name: string): Meaning {
  const global = globalName(app, name);
  // An alias yields to an input of the same name.
  const takesValue = global === name ? undefined : ownTakesValue(command, name);
  return takesValue === undefined
    ? { global, takesValue: appFlagTakesValue(app, name) }
    : { global: undefined, takesValue };
}

/** Sorts the arguments that follow a command's words. */
export function readLine(app: App, command: Command | undefined, head: string[], argv: readonly string[]): Line {
  const line: Line = { head, words: [], flags: {}, globalTokens: [], ownTokens: [], context: {} };
  let previous: FlagToken | undefined;
  for (const token of tokenise(argv, (name) => meaningOf(app, command, name).takesValue)) {
    if (isWord(token)) {
      if (previous && previous.value === undefined && !token.isLiteral && /^(true|false)$/.test(token.word)) {
        throw badFlag(previous.name, `is a switch. Write --${previous.name}=${token.word}.`);
      }
      line.words.push(token.word);
      previous = undefined;
      continue;
    }
    previous = token;
    const { global, takesValue } = meaningOf(app, command, token.name);
    if (global) addFlag(line.flags, global, token);
    else if (token.value === undefined && takesValue) throw badFlag(token.name, NEEDS_VALUE);
    const context = global ? undefined : contextName(app, token.name);
    if (context !== undefined) setOwn(line.context, context, token.value ?? "");
    (global ? line.globalTokens : line.ownTokens).push(token);
  }
  return line;
}

/** Arguments that give a command line again, with flags before any word that could be taken for one. */
export function argvOf({ head, words }: Pick<Line, "head" | "words">, tokens: Pick<FlagToken, "raw">[]): string[] {
  const flags = tokens.flatMap(({ raw }) => raw);
  return words.some((word) => word.startsWith("-"))
    ? [...head, ...flags, "--", ...words]
    : [...head, ...words, ...flags];
}
