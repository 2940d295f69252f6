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
  let stream: NodeJS.WriteStream | undefined;
  let isTerminal: boolean | undefined;
  let room = DIRECT_BYTES;

  function openStream(): NodeJS.WriteStream {
    // A failed write reports to its own callback. Without a listener it would also crash the process.
    stream ??= (descriptor === 1 ? process.stdout : process.stderr).on("error", () => {});
    return stream;
  }

  const toWriteError = (error: unknown) =>
    /^(EPIPE|ECONNRESET|EOF|ERR_STREAM_DESTROYED)$/.test(codeOf(error) ?? "")
      ? new ReaderGone()
      : unwritableFile(descriptor === 1 ? "stdout" : "stderr", fileFault(error));

  /** Returns what the descriptor did not take, if anything. */
  function writeDirectly(chunk: string | Uint8Array): string | Uint8Array | undefined {
    try {
      const written = writeSync(descriptor, chunk as string);
      return written === Buffer.byteLength(chunk) ? undefined : Buffer.from(chunk).subarray(written);
    } catch (error) {
      if (codeOf(error) === "EAGAIN") return chunk;
      throw toWriteError(error);
    }
  }

  const sink: Sink = {
    get isTerminal() {
      isTerminal ??= fstatSync(descriptor).isCharacterDevice() && openStream().isTTY === true;
      return isTerminal;
    },
    get columns() {
      return sink.isTerminal ? openStream().columns : undefined;
    },
    async write(chunk) {
      room -= chunk.length;
      // Opening the stream makes the descriptor non-blocking, so a direct write can then never hang.
      const isDirect = stream ? !stream.writableLength && chunk.length <= DIRECT_BYTES : room >= 0;
      const rest = isDirect && !sink.isTerminal ? writeDirectly(chunk) : chunk;
      if (rest === undefined) return;
      await new Promise<void>((resolve, reject) =>
        openStream().write(rest, (error) => (error ? reject(toWriteError(error)) : resolve())),
      );
    },
  };
  return sink;
}
