import { writeSync } from "node:fs";
import { homedir } from "node:os";
import { exitCodeOf, toError } from "../../base/errors.ts";
import { reinsDirs } from "../fs/paths.ts";
import type { Host } from "../host.ts";
import { nodeTransport } from "../net/transport.ts";
import { standardSink } from "./standard-sink.ts";

export const INTERRUPTED = 130;

/** The host that is this process. */
function processHost(): Host {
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
  const interrupt = () => process.exit(INTERRUPTED);
  process.on("SIGINT", interrupt);
  if (!process.listeners("uncaughtException").includes(crash)) process.on("uncaughtException", crash);
  process.exitCode = await program(processHost());
  process.off("SIGINT", interrupt);
}

/** A failure that nothing awaited. Its message may hold a secret, so only its kind is shown. */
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

async function ask(question: string): Promise<string> {
  const { createInterface } = await import("node:readline");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise<string>((resolve) => {
    terminal.on("SIGINT", () => process.exit(INTERRUPTED)).on("close", () => resolve(""));
    terminal.question(question, resolve);
  }).finally(() => terminal.close());
}
