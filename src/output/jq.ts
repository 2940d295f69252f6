import { type JqResult, loadJq } from "jq-wasm/inline";
import { APIError, isReinsError, messageOf, NetworkError, type ReinsError, ValidationError } from "../base/errors.ts";
import { clip } from "../base/text.ts";
import { runWithin, withoutOptimising } from "../host/wasm.ts";

/** jq's values take up to fifteen times the room of their text, and WebAssembly has 4 GB. */
const MAX_INPUT = 256 * 2 ** 20;
/** Without `--max-time`, a filter gets as long as a request that makes no progress, and more for a large input. */
const defaultLimit = (json: string) => 60_000 + json.length / 1000;

const TIMED_OUT = {
  subtype: "timeout",
  message: "--jq did not finish within the time limit.",
  hint: "Check that the filter ends, or allow more time with --max-time SECONDS.",
};

let engine: ReturnType<typeof loadJq> | undefined;
let lastValid: string | undefined;

/** Throws unless a program compiles. The lines of a batch share one, and compiling it is most of a run. */
export async function checkJq(program: string, signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();
  if (program !== lastValid) await runJq(program, "");
  lastValid = program;
}

/** jq's outputs for JSON texts, each as compact JSON. */
export async function runJq(program: string, json: string, deadline?: number): Promise<string[]> {
  if (json.length > MAX_INPUT) throw tooLarge("The result is over 256 MB, which is the limit for --jq.");
  const limit = deadline === undefined ? defaultLimit(json) : deadline - Date.now();
  let result: JqResult;
  try {
    result = await withoutOptimising(async () => {
      engine ??= loadJq();
      const jq = await engine;
      // The space keeps a program that starts with a minus from being read as an option.
      return runWithin(limit, new NetworkError(TIMED_OUT), () => jq.raw(json, ` ${program}`, ["-c"]));
    });
  } catch (error) {
    // An engine that was stopped part-way cannot be used again.
    engine = undefined;
    throw explainAbort(error);
  }
  // With several inputs, jq reports a failure of any but the last only on stderr.
  if (result.exitCode !== 0 || /^jq: error/m.test(result.stderr)) throw invalid(result.stderr);
  return result.stdout.split("\n").filter(Boolean);
}

function explainAbort(error: unknown): ReinsError {
  if (isReinsError(error)) return error;
  const why = messageOf(error);
  return /abort|memory|length|allocat/i.test(why)
    ? tooLarge("--jq needed more than 4 GB of memory, which is its limit.")
    : invalid(why);
}

const tooLarge = (message: string) =>
  new APIError({ subtype: "reply_too_large", message, hint: "Use --pick first, or save the reply with --out FILE." });

const invalid = (why: string) =>
  new ValidationError({
    subtype: "invalid_jq",
    message: `--jq failed: ${clip(why.replace(/^jq: (error[^:]*:( |\d+\): ))?/, ""), 400)}`,
  });
