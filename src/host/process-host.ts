import { homedir } from "node:os";
import { codeOf } from "../model/errors.ts";
import { reinsDirs } from "./dirs.ts";
import { type Host, ReaderGone, type Sink } from "./host.ts";
import { nodeTransport } from "./transport.ts";

export const INTERRUPTED = 130;

/** The host that is this process. Streams are opened on first use, since each costs start-up time. */
export function processHost(): Host {
  return {
    env: process.env,
    cwd: process.cwd(),
    home: homedir(),
    dirs: reinsDirs(),
    stdin: {
      read: () => process.stdin,
      get isTerminal() {
        return process.stdin.isTTY === true;
      },
    },
    stdout: sink(() => process.stdout),
    stderr: sink(() => process.stderr),
    transport: nodeTransport,
    sleep: (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds)),
    ask,
  };
}

export const processArguments = (): string[] => process.argv.slice(2);

/** Runs a program as this process: Ctrl-C ends it with 130, and its result becomes the exit code. */
export async function runAsProcess(program: (host: Host) => Promise<number>): Promise<void> {
  const interrupt = () => process.exit(INTERRUPTED);
  process.on("SIGINT", interrupt);
  process.exitCode = await program(processHost());
  process.off("SIGINT", interrupt);
}

function sink(open: () => NodeJS.WriteStream): Sink {
  let opened: NodeJS.WriteStream | undefined;
  // A failed write reports to its own callback; without a listener it would also crash the process.
  const stream = () => (opened ??= open().on("error", () => {}));
  return {
    get isTerminal() {
      return stream().isTTY === true;
    },
    get columns() {
      return stream().columns;
    },
    write: (chunk) =>
      new Promise((resolve, reject) => {
        stream().write(chunk, (error) => {
          if (!error) return resolve();
          reject(/^(EPIPE|ECONNRESET|EOF|ERR_STREAM_DESTROYED)$/.test(codeOf(error) ?? "") ? new ReaderGone() : error);
        });
      }),
  };
}

async function ask(question: string): Promise<string> {
  const { createInterface } = await import("node:readline");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise<string>((resolve) => {
    terminal.on("SIGINT", () => process.exit(INTERRUPTED)).on("close", () => resolve(""));
    terminal.question(question, resolve);
  }).finally(() => terminal.close());
}
