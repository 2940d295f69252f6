/** Runs a batch's lines, prints their answers in order, and keeps account of how far it has come. */

import type { Session } from "../../app/types.ts";
import { toError } from "../../base/errors.ts";
import { stringifyJson } from "../../base/json.ts";
import { type Answer, type Embedding, runEmbedded, toFailedAnswer } from "../../cli/embedded.ts";
import { createBufferedWriter } from "../../output/buffered-writer.ts";
import type { BatchEntry } from "./entries.ts";

export interface BatchSettings extends Pick<Embedding, "flags" | "context"> {
  concurrency: number;
}

export interface BatchProgress {
  /** The first failure's, or 0. */
  exitCode: number;
  hasWritten: boolean;
  /** Why nothing more can be printed. */
  outputFault?: unknown;
  /** The lines whose write was not sent, because its answer could not have been printed. */
  heldBack: number[];
}

export interface BatchRunner {
  tally: BatchProgress;
  /** Starts a line once there is room for it. False if it was not started, because the output has failed. */
  start(entry: BatchEntry, isLastInHand: boolean): Promise<boolean>;
  /** Resolves when every line that was started has ended. */
  finish(): Promise<void>;
}

export function createRunner(session: Session, { flags, context, concurrency }: BatchSettings): BatchRunner {
  const out = createBufferedWriter(session.host.stdout);
  const tally: BatchProgress = { exitCode: 0, hasWritten: false, heldBack: [] };
  const noteFault = (fault: unknown) => {
    tally.outputFault ??= fault;
  };
  // Each line prints once it and all before it have ended. The queue bounds both the work and the memory.
  const queue: Promise<void>[] = [];

  function run({ line, argv }: BatchEntry): Answer | Promise<Answer> {
    if (!Array.isArray(argv)) return toFailedAnswer(argv, session);
    let isUnderWay = false;
    // Whoever goes on after a kill must know of every write that was sent, so from the first one nothing is held back.
    async function beforeWrite(): Promise<void> {
      tally.hasWritten = true;
      await out.flush().catch(noteFault);
      // A command that has made one of its writes is not left half done.
      if (tally.outputFault && !isUnderWay) {
        tally.heldBack.push(line);
        throw toError(tally.outputFault);
      }
      isUnderWay = true;
    }
    const embedding = { by: "batch", allowsFiles: true, hintsStandAlone: true, flags, context, beforeWrite };
    return runEmbedded(session, argv, embedding);
  }

  async function print(entry: BatchEntry, isLastInHand: boolean, before?: Promise<void>): Promise<void> {
    const answer = await run(entry);
    await before;
    if (!answer.ok) tally.exitCode ||= answer.exitCode;
    await out.add(`${formatAnswer(entry.line, answer)}\n`).catch(noteFault);
    if (tally.hasWritten || isLastInHand) await out.flush().catch(noteFault);
  }

  return {
    tally,
    async start(entry, isLastInHand) {
      if (queue.length >= concurrency) await queue.shift();
      if (tally.outputFault) return false;
      queue.push(print(entry, isLastInHand, queue.at(-1)));
      return true;
    },
    async finish() {
      await queue.at(-1);
      await out.flush().catch(noteFault);
    },
  };
}

function formatAnswer(line: number, answer: Answer): string {
  if (!answer.ok) return stringifyJson({ line, ok: false, error: answer.error, argv: answer.argv });
  const notice = answer.notice ? `,"notice":${stringifyJson(answer.notice)}` : "";
  return `{"line":${line},"ok":true,"data":${answer.json}${notice}}`;
}
