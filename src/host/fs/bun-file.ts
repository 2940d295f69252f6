import { type OpenFile, readBytes, statOf } from "./files.ts";

declare const Bun: {
  file(path: string): { slice(start: number, end: number): { arrayBuffer(): Promise<ArrayBuffer> } };
  peek<Value>(promise: Promise<Value>): Value | Promise<Value>;
};

/** A file inside an executable that Bun made. node:fs can only copy such a file whole, which is slow for a large one. */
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
      return piece instanceof Promise
        ? (whole ??= readBytes(path)).subarray(offset, offset + length)
        : Buffer.from(piece);
    },
    close() {},
  };
}
