import type { Pager } from "../http/paging/pager.ts";
import { startWalk } from "../http/paging/walk.ts";
import { type HttpRequest, originOf } from "../model/http.ts";
import type { ItemsOutput, Pagination, ReplyOutput } from "../model/result.ts";
import { withPagesProgress } from "../output/progress.ts";
import type { Call } from "./call.ts";
import { type Intent, sendFor } from "./client.ts";
import { continuation, incomplete } from "./listing.ts";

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
  if (!("items" in walk)) return { reply: walk };

  const pagination = (): Pagination => {
    if (walk.stoppedAt) return incomplete(call, request, walk.stoppedAt);
    return walk.unsure ? { complete: false, unknown: true } : { complete: true };
  };
  const showsProgress = !call.embedded && stderr.isTerminal && !(streams && stdout.isTerminal);
  return {
    items: showsProgress ? withPagesProgress(walk.items, stderr) : walk.items,
    meta: () => ({ count: walk.count, pagination: pagination() }),
  };
}
