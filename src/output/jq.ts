import { type JqResult, loadJq } from "jq-wasm";
import { APIError, isReinsError, messageOf, NetworkError, type ReinsError, ValidationError } from "../base/errors.ts";
import { clip } from "../base/text.ts";
import { needsThread, runUntil, withoutOptimising } from "../host/wasm.ts";
import type { JqJob, JqQuestion } from "./jq-thread.ts";
import type { Style } from "./style.ts";

/** jq's values take up to fifteen times the room of their text, and WebAssembly has 4 GB. */
const MAX_INPUT = 256 * 2 ** 20;
/** Without `--max-time`, a filter gets as long as a request that makes no progress, and more for a large input. */
const defaultLimit = (json: string) => 60_000 + json.length / 1000;

/** A server shares its memory among its clients, so there a filter gets only what its input may need. */
const memoryLimit = (json: string, signal?: AbortSignal) =>
  Math.min(signal ? 512 * 2 ** 20 + 16 * json.length : Infinity, 2 ** 32);

const TIMED_OUT = {
  subtype: "timeout",
  message: "--jq did not finish within the time limit.",
  hint: "Check that the filter ends, or allow more time with --max-time SECONDS.",
};

/** What ends a filter early. With a signal, it runs in a worker thread. */
type Bounds = Pick<Style, "deadline" | "signal">;

let lastValid: string | undefined;

/** Throws unless a program compiles. The lines of a batch share one, and compiling it is most of a run. */
export async function checkJq(program: string, signal?: AbortSignal): Promise<void> {
  if (program !== lastValid) await runJq(program, "", { signal });
  lastValid = program;
}

/** jq's outputs for JSON texts, each as compact JSON. */
export async function runJq(program: string, json: string, { deadline, signal }: Bounds): Promise<string[]> {
  if (json.length > MAX_INPUT) throw tooLarge("The result is over 256 MB, which is the limit for --jq.");
  const run = needsThread(signal) ? runInThread : runOnMainThread;
  // The space keeps a program that starts with a minus from being read as an option.
  const job = { program: ` ${program}`, json };
  const result = await run(job, deadline ?? Date.now() + defaultLimit(json), signal).catch((error) => {
    throw explainAbort(error, memoryLimit(json, signal));
  });
  // With several inputs, jq reports a failure of any but the last only on stderr.
  if (result.exitCode !== 0 || /^jq: error/m.test(result.stderr)) throw invalidFilter(result.stderr);
  return result.stdout.split("\n").filter(Boolean);
}

const readWasm = async () => (await import("jq-wasm/jq.wasm?base64")).default;

let engine: ReturnType<typeof loadJq> | undefined;

async function runOnMainThread({ program, json }: JqJob, deadline: number): Promise<JqResult> {
  try {
    const wasmBinary = await readWasm();
    engine ??= withoutOptimising(() => loadJq({ wasmBinary }));
    const jq = await engine;
    return await runUntil(deadline, new NetworkError(TIMED_OUT), () => jq.raw(json, program, ["-c"]));
  } catch (error) {
    // An engine that was stopped part-way cannot be used again.
    engine = undefined;
    throw error;
  }
}

async function runInThread(job: JqJob, deadline: number, signal?: AbortSignal): Promise<JqResult> {
  const maxBytes = memoryLimit(job.json, signal);
  const { openThread } = await import("../host/thread.ts");
  const thread = openThread<JqQuestion, JqResult>((await import("./jq-thread.ts?source")).default);
  try {
    const result = await thread.ask({ ...job, wasmBinary: await readWasm(), maxBytes }, deadline, signal);
    if (!result) throw new NetworkError(TIMED_OUT);
    return result;
  } finally {
    thread.release();
  }
}

function explainAbort(error: unknown, maxBytes: number): ReinsError {
  if (isReinsError(error)) return error;
  const why = messageOf(error);
  return /abort|memory|length|allocat/i.test(why)
    ? tooLarge(`--jq needed more than ${Math.round(maxBytes / 2 ** 20)} MB of memory, which is its limit.`)
    : invalidFilter(why);
}

const tooLarge = (message: string) =>
  new APIError({ subtype: "reply_too_large", message, hint: "Use --pick first, or save the reply with --out FILE." });

const invalidFilter = (why: string) =>
  new ValidationError({
    subtype: "invalid_jq",
    message: `--jq failed: ${clip(why.replace(/^jq: (error[^:]*:( |\d+\): ))?/, ""), 400)}`,
  });
