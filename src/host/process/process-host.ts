import { writeSync } from "node:fs";
import { homedir } from "node:os";
import { exitCodeOf, toError } from "../../base/errors.ts";
import { reinsDirs } from "../fs/paths.ts";
import type { Host } from "../host.ts";
import { nodeTransport } from "../net/transport.ts";
import { exitOnInterrupt, INTERRUPTED } from "./signals.ts";
import { standardSink } from "./standard-sink.ts";

function createProcessHost(): Host {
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
    stdout: standardSink(1),
    stderr: standardSink(2),
    transport: nodeTransport,
    sleep,
    ask,
  };
}

export const processArguments = (): string[] => process.argv.slice(2);

/** Runs a program as this process: Ctrl-C ends it with 130, and its result becomes the exit code. */
export async function runAsProcess(program: (host: Host) => Promise<number>): Promise<void> {
  const restoreInterrupt = exitOnInterrupt();
  if (!process.listeners("uncaughtException").includes(crash)) process.on("uncaughtException", crash);
  process.exitCode = await program(createProcessHost());
  restoreInterrupt();
}

/** Reports a failure that nothing awaited. Its message may hold a secret, so only its kind is shown. */
function crash(thrown: unknown): never {
  const { type, subtype, status } = toError(thrown);
  const message = `${thrown instanceof Error ? thrown.name : "A value"} was thrown where nothing awaited it.`;
  const error = { type, subtype, message, hint: "The app's author must await every request.", status };
  writeSync(2, `${JSON.stringify({ ok: false, error })}\n`);
  process.exit(exitCodeOf(error));
}

async function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  const { setTimeout } = await import("node:timers/promises");
  // The timer rejects only when the signal is aborted.
  await setTimeout(milliseconds, undefined, { signal }).catch(() => {});
}

async function ask(question: string, { hidden = false } = {}): Promise<string> {
  const { createInterface } = await import("node:readline");
  // With no output, readline still edits the line in raw mode, and shows none of it.
  const options = hidden ? { terminal: true, historySize: 0 } : { output: process.stderr };
  const terminal = createInterface({ input: process.stdin, ...options });
  // Echo is off by now, so nothing that is pasted at the prompt can be shown.
  if (hidden) process.stderr.write(question);
  const answer = await new Promise<string>((resolve) => {
    terminal.on("close", () => resolve(""));
    terminal.on("SIGINT", () => {
      process.stderr.write("\n");
      process.exit(INTERRUPTED);
    });
    terminal.question(question, resolve);
  });
  terminal.close();
  if (hidden) process.stderr.write("\n");
  return answer;
}
