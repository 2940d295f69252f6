import type { CallOptions, LocalFiles, Session } from "../app/types.ts";
import { readValues } from "../argv/bind.ts";
import { createHints } from "../argv/hints.ts";
import type { Routed } from "../argv/route.ts";
import { invoke } from "../exec/invoke.ts";
import type { Outcome } from "../exec/outcome.ts";
import { badFlag } from "../input/problems.ts";
import { checkOutput } from "./emit.ts";

/** Reads a command line's values and options, and runs it. */
export async function invokeLine(
  session: Session,
  { command: merged, line }: Routed,
  options: CallOptions & { files: LocalFiles },
): Promise<Outcome> {
  const { command, values } = await readValues({ session, line, files: options.files }, merged);
  const all: CallOptions = {
    context: line.context,
    hints: createHints({ session, command, line }),
    ...line.flags,
    ...options,
    async beforeRun(call) {
      await options.beforeRun?.(call);
      await checkOutput(call);
    },
  };
  const { waitUntil, waitEvery } = line.flags;
  if (waitUntil === undefined && waitEvery !== undefined) throw badFlag("wait-every", "needs --wait-until.");
  if (waitUntil === undefined) return invoke(session, command, values, all);
  return (await import("./wait.ts")).invokeUntil(session, command, values, all, { waitUntil, waitEvery });
}
