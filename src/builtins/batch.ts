import type { Session } from "../app/types.ts";
import { toFlags } from "../argv/flags.ts";
import { route } from "../argv/route.ts";
import { toError } from "../base/errors.ts";
import { kebab } from "../base/text.ts";
import { type Embedding, runEmbedded, toFailedAnswer } from "../cli/embedded.ts";
import { createJobRunner, endRun, type Job, type JobRunner } from "../cli/runner.ts";
import { isSafeMethod } from "../http/redirect.ts";
import { badFlag } from "../input/problems.ts";
import { type BatchEntry, type BatchInput, openBatch } from "./batch-input.ts";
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
    const { session, options } = call;
    const { yes, onlyFailures, ...flags } = toFlags(options);
    const misplaced = PER_LINE.find((name) => name in flags);
    if (misplaced) throw badFlag(kebab(misplaced), "belongs in a line's own argv.");
    const embedding: Embedding = {
      by: "batch",
      allowsFiles: true,
      hintsStandAlone: true,
      flags,
      context: options.context,
    };
    const toJob = ({ line, argv }: BatchEntry): Job => ({
      line,
      run: (beforeWrite) =>
        Array.isArray(argv) ? runEmbedded(session, argv, { ...embedding, beforeWrite }) : toFailedAnswer(argv, session),
    });
    const input = await openBatch(call, file);
    const runner = createJobRunner(session, { concurrency, onlyFailures });
    try {
      const left = await runAll(input, runner, toJob).finally(runner.finish);
      const unstarted = { any: left.length > 0, mayWrite: () => leavesWrites(session, left, input) };
      return { exitCode: await endRun(runner.progress, unstarted, options.dryRun) };
    } finally {
      await input.groups.return?.();
    }
  },
});

/** Starts each entry in its turn, until the input ends or the output fails. Returns those that were read and not started. */
async function runAll(
  { groups }: BatchInput,
  runner: JobRunner,
  toJob: (entry: BatchEntry) => Job,
): Promise<BatchEntry[]> {
  for (;;) {
    const step = await groups.next().catch((thrown) => Promise.reject(withPlace(thrown, runner.progress.lastStarted)));
    if (step.done) return [];
    const entries = step.value;
    for (const [index, entry] of entries.entries()) {
      if (!(await runner.start(toJob(entry), index === entries.length - 1))) return entries.slice(index);
    }
  }
}

function withPlace(thrown: unknown, lastStarted: number): Error {
  const error = toError(thrown);
  error.message += lastStarted ? ` No line after line ${lastStarted} was run.` : " No line was run.";
  return error;
}

async function leavesWrites(session: Session, unstarted: BatchEntry[], input: BatchInput): Promise<boolean> {
  for (let entries: BatchEntry[] | undefined = unstarted; entries; ) {
    for (const { argv } of entries) if (Array.isArray(argv) && (await mayWrite(session, argv))) return true;
    // A pipe may never end, so only a file is read on.
    entries = input.isFile ? (await input.groups.next()).value : undefined;
  }
  return false;
}

async function mayWrite(session: Session, argv: string[]): Promise<boolean> {
  const { command, line } = (await route(session, argv).catch(() => undefined)) ?? {};
  if (!command || !line || line.flags.dryRun) return false;
  return command.name === "request" ? !isSafeMethod(line.words[0]?.toUpperCase() ?? "") : command.effect !== "read";
}

export const commands = [batch];
