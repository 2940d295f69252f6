import { contextName } from "../app/context.ts";
import type { App } from "../app/types.ts";
import { own } from "../base/json.ts";
import { type GlobalFlagName, globalFlag, isGlobalFlag } from "../model/global-flags.ts";

export interface FlagToken {
  /** Without its dashes. */
  name: string;
  /** Absent for a switch that stands alone. */
  value?: string;
  /** As it was typed. */
  raw: string[];
}

export interface WordToken {
  word: string;
  /** Its place in the arguments. */
  index: number;
  /** It follows `--`. */
  isLiteral: boolean;
}

/** Whether a flag takes a value. `undefined` for one that is not known. */
export type TakesValue = (name: string) => boolean | undefined;

/** `-5` and text with a space are not flags, but an input's exact name may hold anything. */
const isFlag = (text: string) =>
  text[0] === "-" && /^(-[^-\d\s.]|--[^-\s.])[^\s=]*(=|$)|^--(query|header|cookie|body)\./.test(text);

/** Splits arguments into flags and words. A flag that is not known takes the next word, which is the likelier case. */
export function tokenise(argv: readonly string[], takesValue: TakesValue): (FlagToken | WordToken)[] {
  const tokens: (FlagToken | WordToken)[] = [];
  let isLiteral = false;
  for (let index = 0; index < argv.length; index++) {
    const text = argv[index] ?? "";
    if (text === "--" && !isLiteral) isLiteral = true;
    else if (isLiteral || !isFlag(text)) tokens.push({ word: text, index, isLiteral });
    else {
      const flag = readFlagToken(text, argv[index + 1], takesValue);
      tokens.push(flag);
      index += flag.raw.length - 1;
    }
  }
  return tokens;
}

function readFlagToken(text: string, next: string | undefined, takesValue: TakesValue): FlagToken {
  const equals = text.indexOf("=");
  const spelled = equals < 0 ? text : text.slice(0, equals);
  const name = spelled === "-h" ? "help" : spelled.replace(/^--/, "");
  if (equals >= 0) return { name, value: text.slice(equals + 1), raw: [text] };
  // `--title --dry-run` has lost its title. Taking the next flag for it would send what was meant as a preview.
  const isValue = next !== undefined && next !== "--" && !(next.startsWith("--") && isFlag(next));
  return isValue && takesValue(name) !== false ? { name, value: next, raw: [text, next] } : { name, raw: [text] };
}

export const isWord = (token: FlagToken | WordToken): token is WordToken => "word" in token;

/** The global flag that a name stands for in this app. */
export function globalName(app: App, name: string): GlobalFlagName | "no-envelope" | undefined {
  if (isGlobalFlag(name)) return name as GlobalFlagName;
  // The remaining global flags yield to the app's own aliases and context.
  const isFree = globalFlag(name) && contextName(app, name) === undefined;
  return own(app.flagAliases, name) ?? (isFree ? (name as GlobalFlagName) : undefined);
}

/** For the flags that every command of an app takes. */
export function appFlagTakesValue(app: App, name: string): boolean | undefined {
  const global = globalName(app, name);
  if (global) return globalFlag(global)?.value !== undefined;
  return contextName(app, name) === undefined ? undefined : true;
}

export const NEEDS_VALUE = "needs a value. Write one that starts with -- after an equals sign.";
