/** A streamed reply as items. */
import { type ReinsError, toError } from "../base/errors.ts";
import type { ItemsOutput, Meta, ReplyOutput } from "../model/result.ts";

/** Passes values on until a time limit, which is handed to `onLimit` and not thrown, so that they can all be kept. */
export async function* untilTimeLimit<T>(
  values: AsyncIterable<T>,
  onLimit: (error: ReinsError) => void,
): AsyncIterable<T> {
  try {
    yield* values;
  } catch (error) {
    if (toError(error).subtype !== "timeout") throw error;
    onLimit(toError(error));
  }
}

/** The values of a stream, up to `maxItems`. If a time limit ends it, `output.failure` tells. */
export function streamOutput(output: ReplyOutput, maxItems = Infinity): ItemsOutput {
  const { reply, inspect } = output;
  let failure: ReinsError | undefined;
  let first: unknown;
  let count = 0;
  let isCut = false;

  async function* items() {
    const { readStreamValues } = await import("../http/events.ts");
    for await (const batch of untilTimeLimit(readStreamValues(reply), (error) => (failure = error))) {
      const taken = batch.slice(0, maxItems - count);
      first ??= batch[0];
      count += taken.length;
      isCut = taken.length < batch.length;
      yield taken;
      if (count >= maxItems && (isCut || reply.rest)) return;
    }
  }

  function meta(): Meta {
    if (count >= maxItems && (isCut || reply.rest))
      return { count, pagination: { complete: false, unknown: !isCut || undefined } };
    // A reply that stalled after one value, and then ended, was an ordinary one after all.
    return inspect?.(reply.values === "maybe" && count === 1 && !failure ? first : undefined) ?? {};
  }

  output.failure = () => failure;
  return { items: items(), live: true, ended: !reply.rest, meta, failure: output.failure };
}
