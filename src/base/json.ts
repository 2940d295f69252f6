/**
 * JSON whose numbers keep their digits. The native parser does the work: a number that it would change crosses it as a
 * marked string, so a text costs the same whether or not it holds one.
 */

import { messageOf } from "./errors.ts";

export const MAX_DEPTH = 512;

/** The codes of the characters that give JSON its structure. */
export const QUOTE = 0x22;
export const BACKSLASH = 0x5c;
export const OPEN_ARRAY = 0x5b;
export const CLOSE_ARRAY = 0x5d;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
const MINUS = 0x2d;

const MARK = `#${Math.random().toString(36).slice(2)}#`;
const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
let marked: number | undefined;

/** A JSON number that a JavaScript number would print differently, such as `9007199254740993` or `1.10`. */
export class ExactNumber {
  /** The number as it was written. */
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  valueOf(): number {
    return Number(this.text);
  }

  toString(): string {
    return this.text;
  }

  toJSON(): string {
    if (marked === undefined) return this.text;
    marked++;
    return MARK + this.text;
  }
}

export type JsonObject = Record<string, unknown>;

export const isNumber = (value: unknown): value is number | ExactNumber =>
  typeof value === "number" || value instanceof ExactNumber;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber);

/** An object's own field: `constructor` and `__proto__` are names like any other. */
export const own = <T>(object: Record<string, T> | undefined, key: string): T | undefined =>
  object && Object.hasOwn(object, key) ? object[key] : undefined;

export function setOwn<T>(object: Record<string, T>, key: string, value: T): void {
  if (key !== "__proto__") object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

export const valueAt = (value: unknown, path: readonly string[]): unknown =>
  path.reduce((parent, key) => (isObject(parent) ? own(parent, key) : undefined), value);

/** A copy of `root` with `value` at `path`. What stands in the way is replaced by objects. */
export function withValueAt(root: unknown, path: readonly string[], value: unknown): unknown {
  const key = path[0];
  if (key === undefined) return value;
  const copy: JsonObject = {};
  if (isObject(root)) for (const name of Object.keys(root)) setOwn(copy, name, root[name]);
  setOwn(copy, key, withValueAt(own(copy, key), path.slice(1), value));
  return copy;
}

/** The number that `text` spells in JSON, if it spells one. */
export function parseNumber(text: string): number | ExactNumber | undefined {
  if (!NUMBER.test(text)) return undefined;
  return String(Number(text)) === text ? Number(text) : new ExactNumber(text);
}

/** The digits of a number that count, without its sign, its point, its exponent or the zeros around them. */
const significantDigits = (text: string) => text.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");

/** False for a number such as `9007199254740993`, and true for one such as `1.10`, which is only spelled differently. */
export const fitsNumber = ({ text }: ExactNumber): boolean =>
  significantDigits(text) === significantDigits(`${Number(text)}`);

/** A parsed value in which only the numbers that a JavaScript number cannot hold are still exact. It is changed in place. */
export function withPlainNumbers(value: unknown): unknown {
  if (value instanceof ExactNumber) return fitsNumber(value) ? Number(value) : value;
  if (Array.isArray(value)) return value.map(withPlainNumbers);
  if (!isObject(value) || value instanceof Uint8Array) return value;
  for (const key of Object.keys(value)) setOwn(value, key, withPlainNumbers(value[key]));
  return value;
}

export function parseJson(text: string): unknown {
  const safe = markNumbers(text);
  if (safe === undefined) return JSON.parse(text);
  try {
    return revive(JSON.parse(safe));
  } catch {
    return JSON.parse(text); // Throws with the position in the text as it was given.
  }
}

/** Why a text could not be parsed. The parser's own message quotes the text, which may hold a secret. */
export const whyNotJson = (thrown: unknown): string => messageOf(thrown).replace(/, (\.\.\.)?".*/s, "");

/** The parsed text, or `undefined` if it is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

export function stringifyJson(value: unknown, indent?: number): string {
  marked = 0;
  try {
    let text: string | undefined;
    try {
      text = JSON.stringify(value, null, indent);
    } catch {
      // A replacer halves the speed, so it is kept for the rare value that holds a bigint.
      text = JSON.stringify(value, (_, v) => (typeof v === "bigint" ? new ExactNumber(`${v}`).toJSON() : v), indent);
    }
    return marked ? text.replace(new RegExp(`"${MARK}([^"]*)"`, "g"), "$1") : (text ?? "null");
  } finally {
    marked = undefined;
  }
}

/** A string as it is, and anything else as JSON. */
export const textOf = (value: unknown): string => (typeof value === "string" ? value : stringifyJson(value));

/** The text with each number that would change put in a marked string, or `undefined` if there is none. */
function markNumbers(text: string): string | undefined {
  const parts: string[] = [];
  let copied = 0;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at);
    else if (code !== MINUS && !isDigit(code)) depth = depthAfter(code, depth);
    else {
      const end = endOfNumber(text, at);
      if (wouldChange(text, at, end)) {
        parts.push(text.slice(copied, at), `"${MARK}${text.slice(at, end)}"`);
        copied = end;
      }
      at = end - 1;
    }
  }
  return copied ? parts.join("") + text.slice(copied) : undefined;
}

/** The depth of nesting after a character that is outside a string. */
function depthAfter(code: number, depth: number): number {
  if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) return depth - 1;
  if (code !== OPEN_ARRAY && code !== OPEN_OBJECT) return depth;
  if (depth === MAX_DEPTH) throw new SyntaxError(`Nested more than ${MAX_DEPTH} deep, which is the limit`);
  return depth + 1;
}

function endOfNumber(text: string, start: number): number {
  let end = start + 1;
  while (inNumber(text.charCodeAt(end))) end++;
  return end;
}

/** A number that stands where a key should is left alone, since marking it would make invalid JSON valid. */
function wouldChange(text: string, start: number, end: number): boolean {
  let at = start;
  while (at < end && isDigit(text.charCodeAt(at))) at++;
  const isSmallInteger = at === end && end - start <= 15;
  return (
    !isSmallInteger &&
    parseNumber(text.slice(start, end)) instanceof ExactNumber &&
    !/^\s*:/.test(text.slice(end, end + 19))
  );
}

const isDigit = (code: number) => code >= 48 && code <= 57;
/** A digit, a point, an exponent or a sign. */
const inNumber = (code: number) => isDigit(code) || code === 46 || (code | 32) === 101 || code === 43 || code === MINUS;

export function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let slashes = 0;
    while (text.charCodeAt(end - slashes - 1) === BACKSLASH) slashes++;
    if (slashes % 2 === 0) return end;
  }
  return text.length;
}

function revive(value: unknown): unknown {
  if (typeof value === "string") return value.startsWith(MARK) ? new ExactNumber(value.slice(MARK.length)) : value;
  if (Array.isArray(value)) for (let i = 0; i < value.length; i++) value[i] = revive(value[i]);
  else if (isObject(value)) {
    for (const key in value) {
      const revived = revive(value[key]);
      if (revived !== value[key]) value[key] = revived;
    }
  }
  return value;
}
