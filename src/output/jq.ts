import { type JqResult, loadJq } from "jq-wasm/inline";
import { withoutOptimising } from "../host/wasm.ts";
import { messageOf, ValidationError } from "../model/errors.ts";
import { clip } from "../model/words.ts";

let engine: ReturnType<typeof loadJq> | undefined;

let lastSound: string | undefined;

/** Throws unless a program compiles. The lines of a batch share one, and compiling it is most of a run. */
export async function checkJq(program: string): Promise<void> {
  if (program !== lastSound) await runJq(program, "");
  lastSound = program;
}

/** jq's outputs for a JSON text, each as compact JSON. */
export async function runJq(program: string, json: string): Promise<string[]> {
  const failure = (why: string) =>
    new ValidationError({
      subtype: "invalid_jq",
      message: `--jq failed: ${clip(why.replace(/^jq: (error[^:]*:( |\d+\): ))?/, ""), 400)}`,
    });
  let result: JqResult;
  try {
    // The space keeps a program that starts with a minus from being read as an option.
    result = await withoutOptimising(async () => (await (engine ??= loadJq())).raw(json, ` ${program}`, ["-c"]));
  } catch (error) {
    engine = undefined;
    throw failure(messageOf(error));
  }
  if (result.exitCode !== 0) throw failure(result.stderr);
  return result.stdout.split("\n").filter(Boolean);
}
