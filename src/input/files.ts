import { basename, resolve } from "node:path";
import type { LocalFiles } from "../app/types.ts";
import { isReinsError, PolicyError, ValidationError } from "../base/errors.ts";
import { parseJson, whyNotJson } from "../base/json.ts";
import { checkReadable, fileFault, readBytes, statOf, streamFile } from "../host/fs/files.ts";
import type { Host } from "../host/host.ts";
import type { Upload } from "../model/http.ts";

/** The most that is read into memory from one file. Uploads are streamed, and have no limit. */
const MAX_BYTES = 256 * 2 ** 20;

const badFile = (what: string, message: string, subtype = "unreadable_file") =>
  new ValidationError({ subtype, message, params: [{ param: what, message }] });

const nameOf = (path: string) => (path === "-" ? "stdin" : path);

/** What may be touched. `stdinOwner` is a command that already reads stdin, such as `batch`. */
export function createLocalFiles(host: Host, access: { allowsFiles: boolean; stdinOwner?: string }): LocalFiles {
  let { stdinOwner } = access;
  return {
    resolve(path, what) {
      if (access.allowsFiles) return resolve(host.cwd, path);
      const message = `${what} touches a local file, which is not allowed here.`;
      throw new PolicyError({ subtype: "local_file", message });
    },
    takeStdin(what) {
      if (stdinOwner) throw badFile(what, `${what} cannot read stdin, which ${stdinOwner} has.`);
      stdinOwner = what;
      return host.stdin.read();
    },
    isStdinFree: () => !stdinOwner,
  };
}

function attempt<T>(path: string, what: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw isReinsError(error) ? error : badFile(what, `${what}: ${path} cannot be read: ${fileFault(error)}.`);
  }
}

/** A file's bytes as they are read, or stdin's for `-`. */
export function openInput(files: LocalFiles, path: string, what: string): AsyncIterable<Uint8Array> {
  if (path === "-") return files.takeStdin(what);
  const file = files.resolve(path, what);
  attempt(path, what, () => checkReadable(file));
  return { [Symbol.asyncIterator]: () => streamFile(file)[Symbol.asyncIterator]() };
}

export async function readInput(files: LocalFiles, path: string, what: string): Promise<Buffer> {
  const tooLarge = () =>
    badFile(
      what,
      `${what}: ${nameOf(path)} is over 256 MB, which is the limit for input that is not streamed.`,
      "limit_exceeded",
    );
  const file = path === "-" ? undefined : files.resolve(path, what);
  const stats = file === undefined ? undefined : attempt(path, what, () => statOf(file));
  if (file && stats?.isFile()) {
    if (stats.size > MAX_BYTES) throw tooLarge();
    return attempt(path, what, () => readBytes(file));
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of openInput(files, path, what)) {
    size += chunk.length;
    if (size > MAX_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export async function decodeInput(bytes: Uint8Array, path: string, what: string): Promise<string> {
  const { decodeExactly } = await import("../base/encoding.ts");
  try {
    return decodeExactly(bytes);
  } catch {
    throw badFile(what, `${what}: ${nameOf(path)} is not text in UTF-8, or in UTF-16 with a BOM.`);
  }
}

export const readText = async (files: LocalFiles, path: string, what: string): Promise<string> =>
  decodeInput(await readInput(files, path, what), path, what);

export const readBase64 = async (files: LocalFiles, path: string, what: string): Promise<string> =>
  (await readInput(files, path, what)).toString("base64");

export function parseInput(text: string, what: string): unknown {
  try {
    return parseJson(text);
  } catch (error) {
    const why = text.trim() ? whyNotJson(error) : "it is empty";
    throw badFile(what, `${what} is not valid JSON: ${why}.`, "invalid_json");
  }
}

/** A file as a body, or as a part of one. */
export async function openUpload(files: LocalFiles, path: string, what: string): Promise<Upload> {
  const chunks = openInput(files, path, what);
  const stats = path === "-" ? undefined : statOf(files.resolve(path, what));
  const type = (await import("mime")).default.getType(path) ?? undefined;
  const name = path === "-" ? undefined : basename(path);
  if (stats?.isFile()) return upload({ name, type, length: stats.size, open: () => chunks }, path);

  // Many servers refuse a body of unknown length, so a pipe is held in memory unless it proves large.
  const source = chunks[Symbol.asyncIterator]();
  const held: Uint8Array[] = [];
  let length = 0;
  let ended = false;
  while (!ended && length < 32 * 2 ** 20) {
    const { done, value } = await source.next();
    if (done) ended = true;
    else {
      held.push(value);
      length += value.length;
    }
  }
  async function* open() {
    yield* held;
    if (!ended) yield* { [Symbol.asyncIterator]: () => source };
  }
  return upload({ name, type, length: ended ? length : undefined, open }, nameOf(path));
}

function upload(file: Upload, path: string): Upload {
  return { ...file, preview: { file: path, bytes: file.length } };
}
