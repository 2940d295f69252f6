import type { Sink } from "../host/host.ts";
import type { Reply } from "../model/http.ts";

const QUIET_MS = 400;
const FRAME_MS = 100;
const BAR = 24;

const megabytes = (bytes: number) => `${(bytes / 2 ** 20).toFixed(1)} MB`;

/** Passes values through, and draws one line on a terminal while that takes long. The line is gone at the end. */
async function* drawing<T>(values: AsyncIterable<T>, terminal: Sink, line: (value: T) => string): AsyncIterable<T> {
  let due = Date.now() + QUIET_MS;
  let drawn = false;
  try {
    for await (const value of values) {
      const text = line(value);
      if (Date.now() >= due) {
        due = Date.now() + FRAME_MS;
        drawn = true;
        await terminal.write(`\r${text.slice(0, (terminal.columns || 80) - 1)}\x1b[K`);
      }
      yield value;
    }
  } finally {
    if (drawn) await terminal.write("\r\x1b[K");
  }
}

export function withBytesProgress(
  chunks: AsyncIterable<Uint8Array>,
  terminal: Sink,
  label: string,
  total?: number,
  done = 0,
) {
  let bytes = done;
  return drawing(chunks, terminal, ({ length }) => {
    bytes += length;
    if (!total) return `${label} ${megabytes(bytes)}`;
    const share = Math.min(bytes / total, 1);
    return `${label} [${"#".repeat(share * BAR).padEnd(BAR, "-")}] ${Math.floor(share * 100)}% of ${megabytes(total)}`;
  });
}

export function showDownload(reply: Reply, terminal: Sink): void {
  const { headers, head, rest } = reply;
  const total = headers["content-encoding"] ? undefined : Number(headers["content-length"]);
  reply.rest = rest && withBytesProgress(rest, terminal, "Receiving", total, head.length);
}

export function withPagesProgress<T>(pages: AsyncIterable<T>, terminal: Sink, countItems: () => number) {
  let count = 0;
  return drawing(pages, terminal, () => `Page ${++count}, ${countItems()} items`);
}
