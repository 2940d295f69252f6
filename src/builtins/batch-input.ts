/** The commands in a batch's input: JSON Lines, or one JSON array. */

import type { Call } from "../app/types.ts";
import { encodingOf } from "../base/encoding.ts";
import { type ReinsError, ValidationError } from "../base/errors.ts";
import { isNumber, isObject, parseJson, whyNotJson } from "../base/json.ts";
import { readLines } from "../base/lines.ts";
import { statOf } from "../host/fs/files.ts";
import { openInput, parseInput } from "../input/files.ts";

export interface BatchEntry {
  /** The number of its line, or its place in an array, from 1. */
  line: number;
  /** Its arguments, or what is wrong with it. */
  argv: string[] | ReinsError;
}

export interface BatchInput {
  /** The entries, in the groups in which they arrive. */
  groups: AsyncIterator<BatchEntry[]>;
  /** It is a plain file, so reading on never waits for a writer. */
  isFile: boolean;
}

const FLAG = "--input-file";

/** A failed line is printed with the last three, and can be fed in again as it is. */
const KEYS = ["argv", "line", "ok", "error"];

/** An array is parsed whole, so it has the limit of other input that is not streamed. */
const MAX_ARRAY_CHARACTERS = 256 * 2 ** 20;

/** The start of an array of objects, or of an object that is spread over lines. */
const OPENS_DOCUMENT = /^(\[\s*([{\]]|$)|\{$)/;

export async function openBatch(call: Call, path: string): Promise<BatchInput> {
  const name = path === "-" ? "stdin" : path;
  const chunks = openInput(call.files, path, FLAG);
  const isFile = path !== "-" && !!statOf(call.files.resolve(path, FLAG))?.isFile();
  // A file in the wrong encoding is refused before any of it runs. A pipe can be checked only as it arrives.
  if (isFile) for await (const _ of checkEncoding(chunks, name));
  return { groups: readGroups(readLines(checkEncoding(chunks, name), encodingOf), name), isFile };
}

/** Passes bytes on while they are valid text. The first chunk is long enough to hold a byte order mark. */
async function* checkEncoding(chunks: AsyncIterable<Uint8Array>, name: string): AsyncIterable<Uint8Array> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  function check(bytes: Uint8Array, stream: boolean): Uint8Array {
    decoder ??= new TextDecoder(encodingOf(bytes), { fatal: true });
    try {
      decoder.decode(bytes, { stream });
      return bytes;
    } catch {
      const message = `${FLAG}: ${name} is not text in UTF-8, or in UTF-16 with a BOM.`;
      throw new ValidationError({ subtype: "unreadable_file", message, hint: "Save it as UTF-8." });
    }
  }
  let start = Buffer.alloc(0);
  for await (const chunk of chunks) {
    if (decoder) yield check(chunk, true);
    else {
      start = Buffer.concat([start, chunk]);
      if (start.length >= 3) yield check(start, true);
    }
  }
  yield check(decoder ? Buffer.alloc(0) : start, false);
}

async function* readGroups(source: AsyncIterable<string[]>, name: string): AsyncGenerator<BatchEntry[]> {
  let isDocument: boolean | undefined;
  let document = "";
  let count = 0;
  for await (const lines of source) {
    const texts = lines.map((text) => text.trim());
    // A comment before an array must not turn it into lines, of which the last might run alone.
    const first = texts.find((text) => /^[[{]/.test(text));
    if (first) isDocument ??= OPENS_DOCUMENT.test(first);
    if (isDocument) document += `${lines.join("\n")}\n`;
    else yield texts.flatMap((text, index) => (text ? { line: count + index + 1, argv: parseLine(text) } : []));
    count += lines.length;
    if (document.length > MAX_ARRAY_CHARACTERS) throw arrayTooLarge(name);
  }
  if (!isDocument) return;
  const values = [parseInput(document, `${FLAG}: ${name}`)].flat();
  yield values.map((value, index) => ({ line: index + 1, argv: readArgv(value) }));
}

const arrayTooLarge = (name: string) =>
  new ValidationError({
    subtype: "limit_exceeded",
    message: `${FLAG}: ${name} is over 256 MB, which is the limit for a JSON array.`,
    hint: "Write one object a line, which has no limit.",
  });

function parseLine(text: string): BatchEntry["argv"] {
  try {
    return readArgv(parseJson(text));
  } catch (thrown) {
    return badLine(whyNotJson(thrown));
  }
}

function readArgv(value: unknown): BatchEntry["argv"] {
  if (!isObject(value) || !Array.isArray(value.argv) || !value.argv.length) return badLine('it has no "argv" list');
  const unknown = Object.keys(value).find((key) => !KEYS.includes(key));
  if (unknown !== undefined)
    return badLine(`"${unknown}" is not a key of a line`, 'Every input goes in "argv", as on a command line.');
  const isText = value.argv.every((word) => typeof word === "string" || isNumber(word));
  return isText ? value.argv.map(String) : badLine('"argv" may hold only strings');
}

const badLine = (why: string, hint?: string) =>
  new ValidationError({
    subtype: "invalid_line",
    message: `The line must be JSON like {"argv":["word","--flag","value"]}: ${why}.`,
    hint,
  });
