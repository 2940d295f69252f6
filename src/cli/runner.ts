/** Runs the lines of a batch or the items of `--for-each`, prints their answers in order, and keeps account of how far it has come. */
import type { Session } from "../app/types.ts";
import { ConfigError, toError } from "../base/errors.ts";
import { stringifyJson } from "../base/json.ts";
import { ReaderGone } from "../host/host.ts";
import { createBufferedWriter } from "../output/buffered-writer.ts";
import type { Answer } from "./embedded.ts";

export interface Job {
  /** The number of its line, or its place in an array, from 1. */
  line: number;
  /** `beforeWrite` must be awaited before each write is sent. */
  run(beforeWrite: () => Promise<void>): Answer | Promise<Answer>;
}

export interface RunProgress {
  /** The first failure's, or 0. */
  exitCode: number;
  succeeded: number;
  failed: number;
  hasWritten: boolean;
  /** The last line that was started. */
  lastStarted: number;
  /** Why nothing more can be printed. */
  outputFault?: unknown;
  /** The lines whose write was not sent, because its answer could not have been printed. */
  heldBack: number[];
}

export interface JobRunner {
  progress: RunProgress;
  /** Starts a job once there is room for it. False if it was not started, because the output has failed. */
  start(job: Job, isLastInHand: boolean): Promise<boolean>;
  /** Resolves when every job that was started has ended. */
  finish(): Promise<void>;
}

export function createJobRunner(session: Session, { concurrency = 1, onlyFailures = false }): JobRunner {
  const out = createBufferedWriter(session.host.stdout);
  const progress: RunProgress = {
    exitCode: 0,
    succeeded: 0,
    failed: 0,
    hasWritten: false,
    lastStarted: 0,
    heldBack: [],
  };
  const noteFault = (fault: unknown) => {
    progress.outputFault ??= fault;
  };
  // Each job prints once it and all before it have ended. The queue bounds both the work and the memory.
  const queue: Promise<void>[] = [];

  function run({ line, run }: Job): Answer | Promise<Answer> {
    let isUnderWay = false;
    // Whoever goes on after a kill must know of every write that was sent, so from the first one nothing is held back.
    return run(async () => {
      progress.hasWritten = true;
      await out.flush().catch(noteFault);
      // A command that has made one of its writes is not left half done.
      if (progress.outputFault && !isUnderWay) {
        progress.heldBack.push(line);
        throw toError(progress.outputFault);
      }
      isUnderWay = true;
    });
  }

  async function print(job: Job, isLastInHand: boolean, before?: Promise<void>): Promise<void> {
    const answer = await run(job);
    await before;
    progress[answer.ok ? "succeeded" : "failed"]++;
    if (!answer.ok) progress.exitCode ||= answer.exitCode;
    // A notice says that a success is less than it seems, so it is shown even among failures.
    const shown =
      onlyFailures && answer.ok ? answer.notice && formatNotice(job.line, answer) : formatAnswer(job.line, answer);
    if (shown) await out.add(`${shown}\n`).catch(noteFault);
    if (progress.hasWritten || isLastInHand) await out.flush().catch(noteFault);
  }

  return {
    progress,
    async start(job, isLastInHand) {
      if (queue.length >= concurrency) await queue.shift();
      if (progress.outputFault) return false;
      progress.lastStarted = job.line;
      queue.push(print(job, isLastInHand, queue.at(-1)));
      return true;
    },
    async finish() {
      await queue.at(-1);
      const { succeeded, failed } = progress;
      if (onlyFailures) await out.add(`${stringifyJson({ succeeded, failed })}\n`).catch(noteFault);
      await out.flush().catch(noteFault);
    },
  };
}

const formatNotice = (line: number, { notice }: Answer & { ok: true }) => stringifyJson({ line, ok: true, notice });

function formatAnswer(line: number, answer: Answer): string {
  if (!answer.ok) return stringifyJson({ line, ok: false, error: answer.error, argv: answer.argv });
  const notice = answer.notice ? `,"notice":${stringifyJson(answer.notice)}` : "";
  return `{"line":${line},"ok":true,"data":${answer.json}${notice}}`;
}

interface Unstarted {
  any: boolean;
  /** Whether a job that was not started may write. */
  mayWrite(): Promise<boolean>;
}

/** The exit code of a run. It throws if the output failed, or if its reader left while a write was still to be made. */
export async function endRun(progress: RunProgress, unstarted: Unstarted, isDryRun = false): Promise<number> {
  const { outputFault, hasWritten, heldBack, exitCode, lastStarted } = progress;
  if (!outputFault) return exitCode;
  const isClosed = outputFault instanceof ReaderGone;
  if (isClosed && !heldBack.length) {
    if (isDryRun || (!hasWritten && !(await unstarted.mayWrite()))) return 0;
    if (hasWritten && !unstarted.any) return exitCode;
  }

  const skipped = heldBack.toSorted((a, b) => a - b).join(", ");
  const sentences = [
    isClosed ? "The reader of stdout closed the pipe." : toError(outputFault).message,
    `The batch stopped after line ${lastStarted}, and ran no later line.`,
    skipped && `It did not send the write of line ${skipped} either.`,
    "The answers of its last lines were lost.",
  ];
  throw new ConfigError({
    subtype: isClosed ? "output_closed" : "unwritable_file",
    message: sentences.filter(Boolean).join(" "),
    hint: "Run only the lines that are left, and send the answers to a file with room for them.",
  });
}
