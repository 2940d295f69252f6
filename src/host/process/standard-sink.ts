import { fstatSync, writeSync } from "node:fs";
import { codeOf, unwritableFile } from "../../base/errors.ts";
import { fileFault } from "../fs/files.ts";
import { ReaderGone, type Sink } from "../host.ts";

/** Any pipe takes this much without waiting for its reader. */
const DIRECT_BYTES = 16 << 10;

/**
 * stdout or stderr. Node.js builds their streams on first use, which costs a tenth of a whole call, so a small result
 * goes straight to the descriptor.
 */
export function standardSink(descriptor: 1 | 2): Sink {
  let opened: NodeJS.WriteStream | undefined;
  // A failed write reports to its own callback; without a listener it would also crash the process.
  const stream = () => (opened ??= (descriptor === 1 ? process.stdout : process.stderr).on("error", () => {}));
  let isTerminal: boolean | undefined;
  let room = DIRECT_BYTES;

  const failure = (error: unknown) =>
    /^(EPIPE|ECONNRESET|EOF|ERR_STREAM_DESTROYED)$/.test(codeOf(error) ?? "")
      ? new ReaderGone()
      : unwritableFile(descriptor === 1 ? "stdout" : "stderr", fileFault(error));

  const sink: Sink = {
    get isTerminal() {
      return (isTerminal ??= fstatSync(descriptor).isCharacterDevice() && stream().isTTY === true);
    },
    get columns() {
      return stream().columns;
    },
    async write(chunk) {
      let rest = chunk;
      room -= chunk.length;
      // An open stream has made its descriptor refuse what would have to wait.
      const isDirect = opened ? !opened.writableLength && chunk.length <= DIRECT_BYTES : room >= 0;
      try {
        if (isDirect && !sink.isTerminal) {
          const written = writeSync(descriptor, chunk as string);
          if (written === Buffer.byteLength(chunk)) return;
          rest = Buffer.from(chunk).subarray(written);
        }
      } catch (error) {
        if (codeOf(error) !== "EAGAIN") throw failure(error);
      }
      await new Promise<void>((resolve, reject) =>
        stream().write(rest, (error) => (error ? reject(failure(error)) : resolve())),
      );
    },
  };
  return sink;
}
