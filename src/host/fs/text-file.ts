/** Text files that people edit too. They are written back in the encoding in which they were saved. */
import { isUtf8 } from "node:buffer";
import { basename, dirname, join, relative, sep } from "node:path";
import { ConfigError, unwritableFile } from "../../base/errors.ts";
import {
  fileFault,
  isPresent,
  isReadable,
  listFolder,
  readBytes,
  realPath,
  remove,
  statOf,
  writeAtomically,
} from "./files.ts";
import { lock } from "./lock.ts";

export interface TextFile {
  /** It has no byte order mark, and its line ends are as they were saved. */
  text: string;
  /** The line end that new lines should have. */
  newline: string;
  encode(text: string): Buffer;
}

interface Encoding {
  matches(bytes: Buffer): boolean;
  decode(bytes: Buffer): string;
  encode(text: string): Buffer;
}

const BOM = "\ufeff";

const plain = (name: BufferEncoding) => ({
  decode: (bytes: Buffer) => bytes.toString(name),
  encode: (text: string) => Buffer.from(text, name),
});

/** UTF-16 starts with its byte order mark, or else with a character of which one byte is zero. */
const startsAsUtf16 = (bytes: Buffer, high: number) =>
  bytes.length % 2 === 0 && (bytes[high] === 0 || (bytes[high] === 0xfe && bytes[1 - high] === 0xff));

const UNICODE: Encoding[] = [
  { matches: (bytes) => startsAsUtf16(bytes, 1), ...plain("utf16le") },
  {
    matches: (bytes) => startsAsUtf16(bytes, 0),
    decode: (bytes) => Buffer.from(bytes).swap16().toString("utf16le"),
    encode: (text) => Buffer.from(text, "utf16le").swap16(),
  },
  { matches: isUtf8, ...plain("utf8") },
];

function decodeFile(bytes: Buffer): TextFile {
  // Latin-1 maps each byte to one character, so it keeps the bytes of any other encoding.
  const { decode, encode } = UNICODE.find(({ matches }) => matches(bytes)) ?? plain("latin1");
  const whole = decode(bytes);
  const bom = whole.startsWith(BOM) ? BOM : "";
  return {
    text: whole.slice(bom.length),
    newline: /\r\n?|\n/.exec(whole)?.[0] ?? "\n",
    encode: (text) => encode(bom + text),
  };
}

/** A file that does not exist reads as an empty one. */
export function readTextFile(path: string): TextFile {
  try {
    return decodeFile(isPresent(path) ? readBytes(path) : Buffer.alloc(0));
  } catch (error) {
    const message = `${path} cannot be read: ${fileFault(error)}.`;
    throw new ConfigError({ subtype: "unreadable_file", message, cause: error });
  }
}

/** The path of a folder's file, in whichever letter case it was saved. */
export function findInFolder(folder: string, name: string): string | undefined {
  if (isPresent(join(folder, name))) return join(folder, name);
  const other = isReadable(folder) && listFolder(folder).find((one) => one.toLowerCase() === name.toLowerCase());
  return other ? join(folder, other) : undefined;
}

export const isInside = (folder: string, path: string): boolean => relative(folder, path).split(sep)[0] !== "..";

/** Throws unless the path is free, or leads to a file below its own folder. A cloned link may point anywhere. */
export function checkProjectFile(path: string): void {
  if (!isPresent(path)) return;
  if (statOf(path)?.isFile() && isInside(realPath(dirname(path)), realPath(path))) return;
  throw new ConfigError({
    subtype: "unusable_file",
    message: `${path} cannot be used: it is not a file of this project, or a link to one.`,
  });
}

/** Changes a project's file while no other process does. An empty text removes it. Returns true if it changed. */
export async function editProjectFile(path: string, change: (file: TextFile) => string): Promise<boolean> {
  function unwritable(error: unknown): never {
    throw Object.assign(unwritableFile(path, fileFault(error)), { cause: error });
  }
  checkProjectFile(path);
  const release = await lock(path).catch(unwritable);
  try {
    const file = readTextFile(path);
    const text = change(file);
    if (text === file.text) return false;
    const isLink = isPresent(path) && realPath(path) !== join(realPath(dirname(path)), basename(path));
    if (text || isLink) await writeAtomically(path, file.encode(text)).catch(unwritable);
    else remove(path);
    return true;
  } finally {
    await release();
  }
}
