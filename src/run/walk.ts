import type { Pager } from "../http/paging/pager.ts";
import { startWalk } from "../http/paging/walk.ts";
import { isStream } from "../http/reply.ts";
import { type HttpRequest, originOf, type Reply } from "../model/http.ts";
import type { ItemsOutput, Pagination, ReplyOutput } from "../model/result.ts";
import { withPagesProgress } from "../output/progress.ts";
import type { Call } from "./call.ts";
import { type Intent, sendFor } from "./client.ts";
import { continuation, incomplete, unjoined } from "./listing.ts";

/** Where a walk stops by itself, so that a server that pages for ever cannot hang it or fill the memory. */
const MAX_PAGES = 10_000;
const MAX_STREAMED_PAGES = 100_000;

/** Follows a list as far as the flags say. */
export async function walkPages(
  call: Call,
  request: HttpRequest,
  pager: Pager,
  intent: Intent,
  flags = call.line.flags,
): Promise<ItemsOutput | ReplyOutput> {
  const { stdout, stderr } = call.session.host;
  const streams = flags.output === "ndjson";
  const home = originOf(request.url);
  const walk = await startWalk(request, {
    ...pager,
    fetch: (next) => sendFor(call, next, { ...intent, foreign: originOf(next.url) !== home }),
    skipItems: flags["skip-items"] ?? 0,
    maxItems: flags["max-items"] ?? Infinity,
    maxPages: flags["max-pages"] ?? (streams ? MAX_STREAMED_PAGES : MAX_PAGES),
    hintFor: (position) => continuation(call, request, position),
  });
  if (!("items" in walk)) {
    const most = flags["max-items"];
    return most && isStream(walk) ? firstOf(walk, most) : { reply: walk, inspect: () => unjoined(call, request, walk) };
  }

  const pagination = (): Pagination => {
    if (walk.stoppedAt) return incomplete(call, request, walk.stoppedAt);
    return walk.unsure ? { complete: false, unknown: true } : { complete: true };
  };
  const showsProgress = !call.embedding && stderr.isTerminal && !(streams && stdout.isTerminal);
  return {
    items: showsProgress ? withPagesProgress(walk.items, stderr) : walk.items,
    meta: () => ({ count: walk.count, pagination: pagination() }),
  };
}

/** A stream has no pages, but `--max-items` ends it all the same. */
async function firstOf(reply: Reply, most: number): Promise<ItemsOutput> {
  const { valuesOf } = await import("../http/events.ts");
  let count = 0;
  async function* items() {
    for await (const batch of valuesOf(reply)) {
      yield batch.slice(0, most - count);
      count += batch.length;
      if (count >= most) return;
    }
  }
  const pagination = (): Pagination => ({ complete: count < most, unknown: count === most || undefined });
  return { items: items(), live: true, meta: () => ({ count: Math.min(count, most), pagination: pagination() }) };
}
