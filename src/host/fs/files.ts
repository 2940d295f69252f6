import {
  accessSync,
  closeSync,
  constants,
  createReadStream,
  fstatSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  rmSync,
  type Stats,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { codeOf, DISK_FAULTS } from "../../base/errors.ts";
import { onTermination } from "../process/signals.ts";

/** Returns the stats of a path, or `undefined` if nothing is there. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === "ENOTDIR" || codeOf(error) === "ELOOP") return undefined;
    throw error;
  }
}

/** Whether anything is at this path, including a broken symbolic link. */
export const isPresent = (path: string): boolean =>
  !!(statOf(dirname(path))?.isDirectory() && lstatSync(path, { throwIfNoEntry: false }));

/** Throws unless `path` is a file or a pipe that may be read. */
export function checkReadable(path: string): void {
  accessSync(path, constants.R_OK);
  if (statSync(path).isDirectory()) throw new Error("it is a folder");
}

function mayAccess(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

export const isReadable = (path: string): boolean => mayAccess(path, constants.R_OK);

export const isWritable = (path: string): boolean => mayAccess(path, constants.W_OK);

export const readBytes = (path: string): Buffer => readFileSync(path);

/** A file's bytes, or `undefined` if there is no such file. */
export const readIfPresent = (path: string): Buffer | undefined =>
  statOf(path)?.isFile() ? readFileSync(path) : undefined;

export const streamFile = (path: string): AsyncIterable<Buffer> => createReadStream(path, { highWaterMark: 256 << 10 });

export const listFolder = (path: string): string[] => (statOf(path)?.isDirectory() ? readdirSync(path).sort() : []);

export const makeFolder = (path: string, mode?: number): void => void mkdirSync(path, { recursive: true, mode });

export const temporaryFolder = (parent = tmpdir()): string => mkdtempSync(join(parent, ".reins-"));

/** Runs `work` with a new folder in `parent`. The folder is removed afterwards, or when the process ends. */
export async function withTemporaryFolder<T>(work: (folder: string) => Promise<T>, parent?: string): Promise<T> {
  const folder = temporaryFolder(parent);
  const cancelCleanUp = onTermination(() => remove(folder));
  try {
    return await work(folder);
  } finally {
    cancelCleanUp();
    remove(folder);
  }
}

export const remove = (path: string): void => rmSync(path, { recursive: true, force: true });

export const realPath = (path: string): string => realpathSync(path);

export const touch = (path: string): void => utimesSync(path, new Date(), new Date());

/** Replaces a file in one step, so that neither a reader nor a crash can find it half written. */
export async function writeAtomically(
  path: string,
  content: string | Buffer,
  options: { mode?: number; fsync?: boolean } = {},
): Promise<void> {
  const { default: writeFileAtomic } = await import("write-file-atomic");
  makeFolder(dirname(path), options.mode === 0o600 ? 0o700 : undefined);
  writeFileAtomic.sync(path, content, options);
}

/** A file that is read in pieces. It keeps its content even if another process replaces it. */
export interface OpenFile {
  size: number;
  modified: number;
  read(offset: number, length: number): Buffer;
  close(): void;
}

export function openFile(path: string): OpenFile | undefined {
  if (!statOf(path)) return undefined;
  const descriptor = openSync(path, "r");
  const { size, mtimeMs } = fstatSync(descriptor);
  return {
    size,
    modified: mtimeMs,
    read(offset, length) {
      const bytes = Buffer.allocUnsafe(length);
      return bytes.subarray(0, readSync(descriptor, bytes, 0, length, offset));
    },
    close: () => closeSync(descriptor),
  };
}

const FILE_FAULTS: Record<string, string> = {
  ENOENT: "no such file or folder",
  EISDIR: "it is a folder",
  EACCES: "permission denied",
  ...DISK_FAULTS,
};

/** Explains why a file could not be used, without the system call's name. */
export const fileFault = (error: unknown): string =>
  FILE_FAULTS[codeOf(error) ?? ""] ?? (error instanceof Error ? error.message : String(error));

/** An append-only file that only its owner can read. */
export interface AppendFile {
  /** Returns once the operating system has all of the text, and throws otherwise. */
  append(text: string): void;
  /** Closes the file if it was moved or removed, so that the next `append` creates a new one. */
  follow(): void;
}

export function appendFile(path: string): AppendFile {
  let descriptor: number | undefined;
  return {
    append(text) {
      descriptor ??= openSync(path, "a", 0o600);
      writeFileSync(descriptor, text);
    },
    follow() {
      if (descriptor === undefined || fstatSync(descriptor).ino === statOf(path)?.ino) return;
      closeSync(descriptor);
      descriptor = undefined;
    },
  };
}

declare const Bun: {
  file(path: string): { slice(start: number, end: number): { arrayBuffer(): Promise<ArrayBuffer> } };
  peek<Value>(promise: Promise<Value>): Value | Promise<Value>;
};

/** Opens a file inside a Bun executable. node:fs can only copy such a file whole, which is slow for a large one. */
export function openBunFile(path: string): OpenFile | undefined {
  const stats = statOf(path);
  if (!stats) return undefined;
  let whole: Buffer | undefined;
  return {
    size: stats.size,
    modified: stats.mtimeMs,
    read(offset, length) {
      // The bytes are in memory, so the promise is settled at once. Bun does not guarantee that.
      const piece = Bun.peek(
        Bun.file(path)
          .slice(offset, offset + length)
          .arrayBuffer(),
      );
      if (!(piece instanceof Promise)) return Buffer.from(piece);
      whole ??= readBytes(path);
      return whole.subarray(offset, offset + length);
    },
    close() {},
  };
}
