import { accessSync, constants, createWriteStream, realpathSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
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
  const partial = present && !present.isFile() ? undefined : `${target}.${process.pid}.part`;
  const discard = () => void (partial && rmSync(partial, { force: true }));
  const file = createWriteStream(partial ?? target, { mode: mode ?? present?.mode, highWaterMark: 1 << 20 });
  process.on("exit", discard);
  try {
    await pipeline(chunks, file);
    if (partial) renameSync(partial, target);
    return file.bytesWritten;
  } finally {
    discard();
    process.off("exit", discard);
  }
}
