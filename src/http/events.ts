/** The values of a streamed reply: events, lines, or JSON values that follow one another. */
import { createParser } from "eventsource-parser";
import { APIError } from "../base/errors.ts";
import { tryParseJson } from "../base/json.ts";
import { mediaKind, type Reply } from "../model/http.ts";
import { ValueSplitter } from "./json-values.ts";
import { cutOff, MAX_IN_MEMORY, readChunks, tooLargeToHold } from "./reply.ts";

export interface StreamReader {
  /** The values that end in this chunk. */
  push(chunk: Uint8Array): unknown[];
  /** The last value, if nothing followed it. Throws if the stream ended in the middle of one. */
  end(): unknown[];
}

/** A reply's values, in the batches in which they arrive. */
export async function* readStreamValues(reply: Reply): AsyncIterable<unknown[]> {
  const reader = createStreamReader(reply);
  for await (const chunk of readChunks(reply)) {
    const values = reader.push(chunk);
    if (values.length) yield values;
  }
  const last = reader.end();
  if (last.length) yield last;
}

/** Checks that a stream which is saved as it is does not end in the middle of a value. Of lines, only the last is parsed. */
export function createEndCheck(reply: Reply): { push(chunk: Uint8Array): void; end(): void } {
  const isLines = mediaKind(reply.headers["content-type"]) === "ndjson";
  if (!isLines) return createStreamReader(reply);
  let lastLine: Uint8Array[] = [];
  let size = 0;
  return {
    push(chunk) {
      const start = chunk.lastIndexOf(0x0a) + 1;
      if (start) {
        lastLine = [];
        size = 0;
      }
      size += chunk.length - start;
      if (size <= MAX_IN_MEMORY) lastLine.push(chunk.subarray(start));
    },
    end() {
      if (size <= MAX_IN_MEMORY) checkWhole(parsedIfJson(Buffer.concat(lastLine).toString().replace("\x1e", "")));
    },
  };
}

function createStreamReader({ headers, url }: Reply): StreamReader {
  const type = headers["content-type"];
  const kind = mediaKind(type);
  if (kind === "events") return bounded(eventReader());
  return bounded(kind === "json" || type?.includes("json-seq") ? sequenceReader(url) : lineReader());
}

function bounded(reader: StreamReader): StreamReader {
  let sinceLastValue = 0;
  return {
    end: reader.end,
    push(chunk) {
      sinceLastValue += chunk.length;
      if (sinceLastValue > MAX_IN_MEMORY) throw tooLargeToHold("One value of the stream");
      const values = reader.push(chunk);
      if (values.length) sinceLastValue = 0;
      return values;
    },
  };
}

function parsedIfJson(text: string): unknown {
  const value = tryParseJson(text);
  return value === undefined ? text : value;
}

/** Text that was not ended as the others were is whole, unless it starts like JSON and is none. */
function checkWhole(value: unknown): void {
  if (typeof value === "string" && /^\s*(\{\s*("|$)|\[\s*([{["\d]|$))/.test(value)) throw cutOff();
}

function lineReader(): StreamReader {
  const decoder = new TextDecoder();
  let partial = "";
  const parse = (lines: string[]) => lines.filter((line) => line.trim()).map(parsedIfJson);
  return {
    push(chunk) {
      const lines = decoder.decode(chunk, { stream: true }).split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      return parse(lines);
    },
    end() {
      const values = parse([partial + decoder.decode()]);
      checkWhole(values[0]);
      return values;
    },
  };
}

function eventReader(): StreamReader {
  const decoder = new TextDecoder();
  const events: { event?: string; id?: string; data: unknown }[] = [];
  const parser = createParser({
    onEvent: ({ event, id, data }) => events.push({ event, id, data: parsedIfJson(data) }),
  });
  return {
    push(chunk) {
      parser.feed(decoder.decode(chunk, { stream: true }));
      return events.splice(0);
    },
    end() {
      // Many servers leave out the blank line after their last event.
      parser.feed("\n\n");
      checkWhole(events[0]?.data);
      return events;
    },
  };
}

function sequenceReader(url: string): StreamReader {
  const splitter = new ValueSplitter();
  let broken: string | undefined;
  function failIfBroken(): void {
    if (broken === undefined) return;
    const message = "The stream holds something that is not JSON.";
    throw new APIError({ subtype: "invalid_reply", message, url, body: broken });
  }
  return {
    // The values before a broken one are given first.
    push(chunk) {
      failIfBroken();
      const texts = splitter.push(chunk);
      const values = texts.map(tryParseJson);
      const end = values.indexOf(undefined);
      if (end >= 0) broken = texts[end];
      return end < 0 ? values : values.slice(0, end);
    },
    end() {
      failIfBroken();
      if (splitter.hasRest) throw cutOff();
      return [];
    },
  };
}
