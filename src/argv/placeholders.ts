/** `{.}` and `{.a.b}` in a command line, and the line that they make for one item of `--for-each`. */
import type { RunnableCommand } from "../app/types.ts";
import { ValidationError } from "../base/errors.ts";
import { isObject, own, stringifyJson, textOf } from "../base/json.ts";
import { didYouMean, joinNames } from "../base/nearest.ts";
import { findTarget } from "../input/targets.ts";
import { type GlobalFlagName, globalFlag } from "../model/global-flags.ts";
import { coerce } from "../schema/coerce.ts";
import { addFlag, flagToken } from "./flags.ts";
import type { Line } from "./line.ts";
import type { FlagToken } from "./tokens.ts";

export interface Item {
  /** The number of its line, or its place in an array, from 1. */
  line: number;
  value: unknown;
  /** It is a plain line, which is read as if it had been typed. */
  isTyped?: boolean;
}

const PLACEHOLDER = /^\{\.([^{}]*)\}$/;

export const hasPlaceholder = ({ words, ownTokens, globalTokens }: Line): boolean =>
  [...words, ...[...ownTokens, ...globalTokens].map(({ value = "" }) => value)].some((text) => PLACEHOLDER.test(text));

const refuse = (message: string, hint?: string) => new ValidationError({ subtype: "invalid_item", message, hint });

/** A field's own name may hold dots, and a number picks from a list. */
function lookUp(value: unknown, path: string): unknown {
  if (!path) return value;
  const [, key = "", rest = ""] = /^\[?([^.[\]]*)\]?\.?(.*)$/s.exec(path) ?? [];
  if (Array.isArray(value)) return /^\d+$/.test(key) ? lookUp(value[Number(key)], rest) : undefined;
  if (!isObject(value)) return undefined;
  return Object.hasOwn(value, path) || rest === path ? own(value, path) : lookUp(own(value, key), rest);
}

function valueFor(placeholder: string, { value }: Item): unknown {
  const path = placeholder.slice(2, -1);
  const found = lookUp(value, path);
  if (found !== undefined) return found;
  const names = isObject(value) ? Object.keys(value) : [];
  const hint = names.length ? `Its fields are: ${joinNames(names)}` : "It has no fields. {.} stands for all of it.";
  throw refuse(`It has no ${placeholder}.${didYouMean(path, names, (name) => `{.${name}}`)}`, hint);
}

function wordFor(word: string, item: Item): string {
  if (!PLACEHOLDER.test(word)) return word;
  const value = valueFor(word, item);
  if (value === null || isObject(value) || Array.isArray(value)) {
    throw refuse(
      `${word} is ${value === null ? "null" : "not a single value"}, so it cannot be an argument.`,
      "Name a field that each item has, such as {.id}.",
    );
  }
  return textOf(value);
}

/** The text that the flag reads as this very value. */
function textFor({ name, value: placeholder = "" }: FlagToken, item: Item, command: RunnableCommand): string {
  const value = valueFor(placeholder, item);
  const target = findTarget(command, name);
  const read = (text: string) => coerce([text], target?.schema, command.resolve);
  const isBodyField = target !== undefined && !target.input.parameter;
  if (value === null && !(isBodyField && read("null") === null))
    throw refuse(`${placeholder} is null, which --${name} does not take.`);
  if (typeof value !== "string" || item.isTyped) return textOf(value);
  // A field of several types would read the string "5" as a number.
  const quoted = stringifyJson(value);
  return name === "json-body" || (isBodyField && read(quoted) === value) ? quoted : value;
}

/** The line for one item. Values are put in after the line has been sorted, so none can be taken for a flag. */
export function fillLine(template: Line, item: Item, command: RunnableCommand): Line {
  const fill = (token: FlagToken) =>
    PLACEHOLDER.test(token.value ?? "") ? filledToken(token, textFor(token, item, command)) : token;
  const ownTokens = template.ownTokens.map(fill);
  const globalTokens = template.globalTokens.map(fill);
  const flags = { ...template.flags };
  for (const [index, token] of globalTokens.entries()) {
    if (token === template.globalTokens[index] || !globalFlag(token.name)) continue;
    const one = {};
    addFlag(one, token.name as GlobalFlagName, token);
    Object.assign(flags, one);
  }
  const context = Object.fromEntries(
    Object.entries(template.context).map(([name, text]) => [name, wordFor(text, item)]),
  );
  return {
    head: template.head,
    words: template.words.map((word) => wordFor(word, item)),
    ownTokens,
    globalTokens,
    flags,
    context,
  };
}

/** A switch takes its value only after an equals sign. */
const filledToken = ({ name, raw }: FlagToken, text: string): FlagToken =>
  raw.length === 1 ? { name, value: text, raw: [`--${name}=${text}`] } : flagToken(name, text);
