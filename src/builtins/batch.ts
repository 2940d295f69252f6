import { toFlags } from "../argv/flags.ts";
import { toError } from "../base/errors.ts";
import { kebab } from "../base/text.ts";
import { badFlag } from "../input/problems.ts";
import { type BatchEntry, type BatchInput, openBatch } from "./batch/entries.ts";
import { type BatchRunner, createRunner } from "./batch/runner.ts";
import { builtin, integer, requiredText } from "./builtin.ts";

/** These would mean the wrong thing if every line shared them. */
const PER_LINE = ["out", "idempotencyKey", "paramsFile", "bodyFile"] as const;

const batch = builtin({
  name: "batch",
  summary: "Run many commands in one process",
  description:
    'Reads one {"argv":[…]} a line, or a JSON array of them, and prints {"line","ok","data"|"error"} for each, in order. A valid line that failed ' +
    "is printed with its argv, so it can be fed in again. Global flags apply to every line, but each needs its own --yes.",
  standalone: true,
  inputs: {
    "input-file": requiredText("A file of lines, or - for stdin"),
    concurrency: integer("How many lines run at once", { default: 1, minimum: 1, maximum: 64 }),
  },
  async run(call, { "input-file": file, concurrency }) {
    const { yes, ...flags } = toFlags(call.options);
    const misplaced = PER_LINE.find((name) => name in flags);
    if (misplaced) throw badFlag(kebab(misplaced), "belongs in a line's own argv.");
    const input = await openBatch(call, file);
    const runner = createRunner(call.session, { flags, context: call.options.context, concurrency });
    const { tally } = runner;
    try {
      const reached = await runAll(input, runner).finally(runner.finish);
      if (!tally.outputFault) return { exitCode: tally.exitCode };
      const { endStopped } = await import("./batch/stopped.ts");
      return { exitCode: await endStopped(call, { ...reached, tally, input }) };
    } finally {
      await input.groups.return?.();
    }
  },
});

/** Starts each entry in its turn, until the input ends or the output fails. */
async function runAll(
  { groups }: BatchInput,
  runner: BatchRunner,
): Promise<{ lastStarted: number; unstarted: BatchEntry[] }> {
  let lastStarted = 0;
  for (;;) {
    const step = await groups.next().catch((thrown) => Promise.reject(withPlace(thrown, lastStarted)));
    if (step.done) return { lastStarted, unstarted: [] };
    const entries = step.value;
    for (const [index, entry] of entries.entries()) {
      const isStarted = await runner.start(entry, index === entries.length - 1);
      if (!isStarted) return { lastStarted, unstarted: entries.slice(index) };
      lastStarted = entry.line;
    }
  }
}

function withPlace(thrown: unknown, lastStarted: number): Error {
  const error = toError(thrown);
  error.message += lastStarted ? ` No line after line ${lastStarted} was run.` : " No line was run.";
  return error;
}

export const commands = [batch];
