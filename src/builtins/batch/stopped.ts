/** How a batch ends when its answers can no longer be printed. */

import type { Call, Command, Session } from "../../app/types.ts";
import { route } from "../../argv/route.ts";
import { ConfigError, toError } from "../../base/errors.ts";
import { ReaderGone } from "../../host/host.ts";
import { isSafeMethod } from "../../http/redirect.ts";
import type { BatchEntry, BatchInput } from "./entries.ts";
import type { BatchProgress } from "./runner.ts";

export interface Stop {
  tally: BatchProgress;
  input: BatchInput;
  /** The last line that was started. */
  lastStarted: number;
  /** The entries that had been read, and were not started. */
  unstarted: BatchEntry[];
}

/** The exit code of a batch whose reader wanted no more. It throws if the output failed, or a write was left undone. */
export async function endStopped({ session, options }: Call, stop: Stop): Promise<number> {
  const { outputFault, hasWritten, heldBack, exitCode } = stop.tally;
  const isClosed = outputFault instanceof ReaderGone;
  if (isClosed && !heldBack.length) {
    if (options.dryRun) return 0;
    if (!hasWritten && !(await leavesWrites(session, stop))) return 0;
    if (hasWritten && !stop.unstarted.length) return exitCode;
  }

  const cause = isClosed ? "The reader of stdout closed the pipe." : toError(outputFault).message;
  const skipped = heldBack.toSorted((a, b) => a - b).join(", ");
  const progress = [
    `The batch stopped after line ${stop.lastStarted}, and ran no later line.`,
    skipped && `It did not send the write of line ${skipped} either.`,
    "The answers of its last lines were lost.",
  ];
  throw new ConfigError({
    subtype: isClosed ? "output_closed" : "unwritable_file",
    message: [cause, ...progress].filter(Boolean).join(" "),
    hint: "Run only the lines that are left, and send the answers to a file with room for them.",
  });
}

async function leavesWrites(session: Session, { input, unstarted }: Stop): Promise<boolean> {
  for (let entries: BatchEntry[] | undefined = unstarted; entries; ) {
    for (const { argv } of entries) if (Array.isArray(argv) && (await mayWrite(session, argv))) return true;
    // A pipe may never end, so only a file is read on.
    entries = input.isFile ? (await input.groups.next()).value : undefined;
  }
  return false;
}

async function mayWrite(session: Session, argv: string[]): Promise<boolean> {
  const routed = await route(session, argv).catch(() => undefined);
  return !!routed && !routed.line.flags.dryRun && !onlyReads(routed.command, routed.line.words);
}

function onlyReads({ name, effect }: Command, [method = ""]: string[]): boolean {
  return name === "request" ? isSafeMethod(method.toUpperCase()) : effect === "read";
}
