import type { Call } from "../app/types.ts";
import { readData } from "../http/reply-data.ts";
import type { Output, Result } from "../model/result.ts";
import { gather } from "../output/render.ts";

/** What a command gave. */
export interface Outcome {
  call: Call;
  /** The answer, still unread where it is a reply or a list, so that an adapter can stream it. */
  output: Output;
  /** Reads all of `output`, as data and the facts about it. Use one or the other. */
  result(): Promise<Result>;
}

export const toOutcome = (call: Call, output: Output): Outcome => ({ call, output, result: () => readResult(output) });

async function readResult(output: Output): Promise<Result> {
  if ("reply" in output) {
    const data = await readData(output.reply);
    return { data, meta: output.inspect?.(data) };
  }
  if ("items" in output) return gather(output);
  if ("text" in output) return { data: output.text };
  return "data" in output ? output : { data: null };
}
