/**
 * Saves a stream to a file. It is written beside its target as `TARGET.PID.part` and renamed at the end. A partial file
 * is removed when its process ends or, if that was killed, by the next download of the same target.
 */
import {
  accessSync,
  constants,
  createWriteStream,
  openSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { codeOf } from "../../base/errors.ts";
import { onTermination } from "../process/signals.ts";
import { statOf } from "./files.ts";

/** Throws if `path` could not be saved. */
export const checkWritable = (path: string): void => accessSync(statOf(path) ? path : dirname(path), constants.W_OK);

/** Streams into a file, which keeps its old content unless every byte arrives. Resolves to the number of bytes. */
export async function saveStream(
  path: string,
  chunks: AsyncIterable<Uint8Array | string> | Iterable<Uint8Array | string>,
  mode?: number,
): Promise<number> {
  const present = statOf(path);
  const target = present?.isFile() ? realpathSync(path) : path;
  // A device or a pipe cannot be replaced, only written to.
  const partial = present && !present.isFile() ? undefined : claimPartial(target);
  try {
    // It is opened synchronously, so that it cannot appear after a signal's handler has cleaned up.
    const fd = partial === undefined ? undefined : openSync(partial, "wx", mode ?? present?.mode);
    const file = createWriteStream(partial ?? target, { fd, highWaterMark: 1 << 20 });
    await pipeline(chunks, file);
    if (partial) renameSync(partial, target);
    return file.bytesWritten;
  } finally {
    if (partial) releasePartial(partial);
  }
}

const PARTIAL = /^(.+)\.(\d+)(?:-\d+)?\.part$/;

/** The partial files of this process, each with the function that cancels its clean-up. */
const inUse = new Map<string, () => void>();
/** The partial files that were in each folder. A folder is listed once, since a batch may save thousands of files in one. */
const foundEarlier = new Map<string, string[]>();

/** Returns the path to write to. Until it is released, it is removed if the process ends. */
function claimPartial(target: string): string {
  removeAbandoned(target);
  let path = `${target}.${process.pid}.part`;
  // Two lines of a batch may save to one target at once.
  for (let count = 2; inUse.has(path); count++) path = `${target}.${process.pid}-${count}.part`;
  // In a container every run may have the same pid.
  rmSync(path, { force: true });
  inUse.set(
    path,
    onTermination(() => rmSync(path, { force: true })),
  );
  return path;
}

function releasePartial(path: string): void {
  inUse.get(path)?.();
  inUse.delete(path);
  rmSync(path, { force: true });
}

/** Removes the partial files of this target that belong to processes which no longer run. */
function removeAbandoned(target: string): void {
  const folder = dirname(target);
  try {
    const names = foundEarlier.get(folder) ?? readdirSync(folder).filter((name) => PARTIAL.test(name));
    foundEarlier.set(folder, names);
    for (const name of names) {
      const [, targetName, pid] = PARTIAL.exec(name) ?? [];
      if (targetName === basename(target) && hasEnded(Number(pid))) rmSync(join(folder, name), { force: true });
    }
  } catch {
    // A leftover that cannot be listed or removed does not affect this download.
  }
}

function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}
