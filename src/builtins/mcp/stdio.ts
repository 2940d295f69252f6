/** Serves the tools over stdin and stdout. */
import { Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { setImmediate as nextTurn } from "node:timers/promises";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Call } from "../../app/types.ts";
import type { ServedApps } from "./apps.ts";
import { createMcpServer } from "./server.ts";

/** Serves until the client closes stdin. The flags of `call` apply to every tool call. */
export async function serveOverStdio({ session: { host }, options }: Call, apps: ServedApps): Promise<void> {
  let answered: Promise<unknown> = Promise.resolve();
  function onCall(answer: Promise<unknown>): void {
    answered = Promise.allSettled([answered, answer]).then(() => {});
  }

  /** The SDK abandons its calls when its input ends, so the end is held back until they are answered. */
  async function* readUntilAnswered() {
    yield* host.stdin.read();
    // The SDK takes a turn of the event loop to start a call, and another to send its answer.
    await nextTurn();
    await answered;
    await nextTurn();
  }

  const input = Readable.from(readUntilAnswered());
  const output = new Writable({
    write: (chunk, _, done) => void Promise.resolve(host.stdout.write(chunk)).then(() => done(), done),
  });
  const transport = new StdioServerTransport(input, output);
  const connection = serveStdio(() => createMcpServer(apps, options, onCall), { transport });
  try {
    await Promise.race([finished(input), finished(output)]);
    await finished(output.end());
  } finally {
    await connection.close();
  }
}
