import { accessSync, constants, createWriteStream, openSync, realpathSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { statOf } from "./files.ts";
import { claimPartial, releasePartial } from "./partial-files.ts";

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
    // Opened at once, so that a signal never finds the file half made.
    const fd = partial === undefined ? undefined : openSync(partial, "wx", mode ?? present?.mode);
    const file = createWriteStream(partial ?? target, { fd, highWaterMark: 1 << 20 });
    await pipeline(chunks, file);
    if (partial) renameSync(partial, target);
    return file.bytesWritten;
  } finally {
    if (partial) releasePartial(partial);
  }
}
