/** `--wait-until`: repeats a read until a condition holds. */
import type { CallOptions, RunnableCommand, Session } from "../app/types.ts";
import { abandoned, NetworkError, toError } from "../base/errors.ts";
import { stringifyJson } from "../base/json.ts";
import { invoke } from "../exec/invoke.ts";
import { type Outcome, toOutcome } from "../exec/outcome.ts";
import { discard, isStream } from "../http/reply.ts";
import type { Values } from "../input/binding.ts";
import { badFlag } from "../input/problems.ts";
import { writes } from "../model/command.ts";
import { toBrief } from "../output/brief.ts";
import { checkJq, runJq } from "../output/jq.ts";

const DEFAULT_SECONDS = 600;
const DEFAULT_INTERVAL = 2;

export async function invokeUntil(
  session: Session,
  command: RunnableCommand,
  values: Values,
  options: CallOptions,
  { waitUntil, waitEvery = DEFAULT_INTERVAL }: { waitUntil: string; waitEvery?: number },
): Promise<Outcome> {
  if (writes(command)) throw notARead(command);
  await checkJq(waitUntil, options.signal).catch(renameFlag);
  const seconds = options.maxTime ?? DEFAULT_SECONDS;
  const deadline = Date.now() + seconds * 1000;
  let last: unknown;
  const timedOut = () =>
    new NetworkError({
      subtype: "timeout",
      message: `The condition of --wait-until did not hold within ${seconds} s.`,
      hint: "Check the condition against the last reply, or allow more time with --max-time SECONDS.",
      body: last === undefined ? undefined : toBrief(last, command),
    });

  for (let beforeRun = options.beforeRun; Date.now() < deadline; beforeRun = undefined) {
    const maxTime = (deadline - Date.now()) / 1000;
    const outcome = await invoke(session, command, values, { ...options, maxTime, beforeRun, readOnly: true }).catch(
      (thrown) => {
        const error = toError(thrown);
        if (error.subtype === "read_only" && !session.readOnly) throw notARead(command);
        throw error.subtype === "timeout" && last !== undefined ? timedOut() : error;
      },
    );
    if (options.dryRun || options.checkOnly) return outcome;
    const result = await readWhole(outcome);
    last = result.data;
    if (await holds(waitUntil, last, options.signal))
      return "reply" in outcome.output ? outcome : toOutcome(outcome.call, result);
    await session.host.sleep(Math.min(waitEvery * 1000, Math.max(deadline - Date.now(), 0)), options.signal);
    if (options.signal?.aborted) throw abandoned();
  }
  throw timedOut();
}

const notARead = ({ name }: RunnableCommand) =>
  badFlag(
    "wait-until",
    `repeats only a read, and "${name}" is not one here.`,
    "Make the write first, and then wait on a read.",
  );

async function readWhole({ output, result }: Outcome) {
  if (!("reply" in output) || !isStream(output.reply)) return result();
  await discard(output.reply);
  throw badFlag("wait-until", "cannot be used on a stream.", "Use --jq 'select(…)' to see only some of its values.");
}

/** A condition with several outputs, such as `.[].done`, holds when all of them do. */
async function holds(condition: string, data: unknown, signal?: AbortSignal): Promise<boolean> {
  const outputs = await runJq(condition, stringifyJson(data), { signal }).catch(renameFlag);
  return outputs.length > 0 && outputs.every((output) => output !== "false" && output !== "null");
}

function renameFlag(thrown: unknown): never {
  const error = toError(thrown);
  error.message = error.message.replace("--jq", "--wait-until");
  throw error;
}
