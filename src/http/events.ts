import { createParser } from "eventsource-parser";
import { mediaKind, type Reply } from "../model/http.ts";
import { tryParseJson } from "../model/json.ts";
import { linesOf } from "../model/lines.ts";
import { chunksOf } from "./reply.ts";

function parsedIfJson(text: string): unknown {
  const value = tryParseJson(text);
  return value === undefined ? text : value;
}

/** The events or lines of a streamed reply, in the batches in which they arrive. */
export async function* valuesOf(reply: Reply): AsyncIterable<unknown[]> {
  if (mediaKind(reply.headers["content-type"]) === "ndjson") {
    for await (const lines of linesOf(chunksOf(reply))) yield lines.filter((line) => line.trim()).map(parsedIfJson);
    return;
  }
  const events: unknown[] = [];
  const parser = createParser({
    onEvent: ({ event, id, data }) => events.push({ event, id, data: parsedIfJson(data) }),
  });
  const decoder = new TextDecoder();
  for await (const chunk of chunksOf(reply)) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    if (events.length) yield events.splice(0);
  }
}
