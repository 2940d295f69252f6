import type { Sink } from "../host/host.ts";

const MAX_WAIT_MS = 5;
const MAX_CHARACTERS = 8000;

/** Both resolve when more may be written, and reject once a write has failed. */
export interface BufferedWriter {
  add(text: string): Promise<void>;
  flush(): Promise<void>;
}

/** Texts that follow each other within moments reach the sink as one, since every write wakes its reader. */
export function createBufferedWriter(sink: Sink): BufferedWriter {
  let held = "";
  let timer: NodeJS.Timeout | undefined;
  let written = Promise.resolve();

  function flush(): Promise<void> {
    const text = held;
    clearTimeout(timer);
    held = "";
    timer = undefined;
    if (text) written = written.then(() => sink.write(text));
    return written;
  }

  return {
    flush,
    add(text) {
      held += text;
      if (held.length > MAX_CHARACTERS) return flush();
      // A failure is reported by the next call.
      timer ??= setTimeout(() => flush().catch(() => {}), MAX_WAIT_MS);
      return written;
    },
  };
}
