/** Tells a stream of JSON values, such as a watch, from one value that arrives slowly. Both are `application/json`. */

import { tryParseJson } from "../base/json.ts";
import type { Reply } from "../model/http.ts";
import { ValueSplitter } from "./json-values.ts";

/** How often an unfinished reply is looked at. One that ends sooner costs nothing. */
const LOOK_EVERY_MS = 50;
/** How many looks may find one whole value and nothing new before the reply counts as a stream. */
const PATIENCE = 10;

export const opensJson = (bytes: Uint8Array): boolean =>
  /^\s*[[{]/.test(Buffer.from(bytes.subarray(0, 256)).toString("latin1"));

/** True for bytes that start with one whole JSON value and go on with another. */
export function holdsSeveralValues(bytes: Uint8Array): boolean {
  if (!opensJson(bytes)) return false;
  const splitter = new ValueSplitter();
  const texts: string[] = [];
  // In slices, so that a long stream is not split further than its second value.
  for (let at = 0; at < bytes.length && texts.length < 2; at += 65_536) {
    texts.push(...splitter.push(bytes.subarray(at, at + 65_536)).slice(0, 2));
  }
  const [first, second = splitter.rest()] = texts;
  return first !== undefined && /^[[{]/.test(second) && tryParseJson(first) !== undefined;
}

export interface StallWatch {
  /** Resolves once the chunks so far show that the reply is a stream. */
  found: Promise<NonNullable<Reply["values"]>>;
  /** What they show now, where no more will come in time. */
  verdict(): Reply["values"];
  stop(): void;
}

/** Watches an array of chunks as it grows. */
export function watchForValues(chunks: Uint8Array[]): StallWatch {
  const splitter = new ValueSplitter();
  let read = 0;
  let values = 0;
  let quietLooks = 0;
  let timer: NodeJS.Timeout | undefined;

  function verdict(): Reply["values"] {
    quietLooks = read < chunks.length ? 0 : quietLooks + 1;
    for (const chunk of chunks.slice(read)) values += splitter.push(chunk).length;
    read = chunks.length;
    if (!values) return undefined;
    const bytes = Buffer.concat(chunks);
    if (values > 1 || splitter.hasRest) return holdsSeveralValues(bytes) ? "several" : undefined;
    return opensJson(bytes) ? "maybe" : undefined;
  }

  const found: StallWatch["found"] = new Promise((resolve) => {
    timer = setInterval(() => {
      const values = verdict();
      if (values === "several" || (values && quietLooks >= PATIENCE)) resolve(values);
    }, LOOK_EVERY_MS);
  });
  return { found, verdict, stop: () => clearInterval(timer) };
}
