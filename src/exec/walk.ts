/** `--all-pages` and the flags that bound it. */

import type { Call } from "../app/types.ts";
import { tryParseJson } from "../base/json.ts";
import { collect, discard, isStream, MAX_IN_MEMORY, readJson, tooLargeToHold } from "../http/reply.ts";
import type { OutputFlags, RunFlags } from "../model/global-flags.ts";
import { type HttpRequest, originOf, type Reply } from "../model/http.ts";
import type { ItemsOutput, ReplyOutput } from "../model/result.ts";
import { withPagesProgress } from "../output/progress.ts";
import { streamOutput } from "../output/stream.ts";
import { fetchFirst, incomplete } from "../paging/fetch-page.ts";
import { joinBatches, linesOfBatches } from "../paging/join.ts";
import { countedItems } from "../paging/list.ts";
import { readPage, readUnjoinable } from "../paging/page.ts";
import type { Pager } from "../paging/pager.ts";
import { createPrefetcher } from "../paging/prefetch.ts";
import { type Batch, Walk } from "../paging/walk.ts";
import { type Intent, sendFor } from "./client.ts";
import { declareHint, describeEnding, describePage } from "./pagination.ts";

/** Where a walk stops by itself, so that a server that pages for ever cannot hang it. */
const MAX_PAGES = 10_000;
const MAX_STREAMED_PAGES = 100_000;
const DEFAULT_CONCURRENCY = 4;

export interface WalkOutput extends ItemsOutput {
  /** Reads the items of every list of each page, without the related records, in place of `items`. */
  flat(): AsyncIterable<unknown[]>;
}

/** Follows a list as far as the flags say. A first reply that holds none is returned as it is. */
export async function walkPages(
  call: Call,
  given: HttpRequest,
  pager: Pager,
  intent: Intent,
  flags: RunFlags & OutputFlags = call.options,
): Promise<WalkOutput | ItemsOutput | ReplyOutput> {
  const home = originOf(given.url);
  const prefetcher = createPrefetcher(
    (request, options) => sendFor(call, request, { ...intent, ...options, foreign: originOf(request.url) !== home }),
    flags.pageConcurrency ?? DEFAULT_CONCURRENCY,
  );
  const first = await fetchFirst(given, pager, prefetcher.get);
  const value = await firstValue(first, pager);
  const page = readPage({ ...first, value }, pager);
  if (!page) return withoutList(call, { ...first, value }, pager, flags.maxItems);

  const streams = flags.output === "ndjson" && flags.jq === undefined;
  const walk = new Walk(
    { ...first, value, page },
    {
      ...pager,
      prefetcher,
      skipItems: flags.skipItems ?? 0,
      maxItems: flags.maxItems ?? Infinity,
      maxPages: flags.maxPages ?? (streams ? MAX_STREAMED_PAGES : MAX_PAGES),
      hintFor: (position) => call.options.hints?.resume(given, position),
      declareHint: (doubt) => declareHint(call, doubt),
    },
  );
  const { stdout, stderr } = call.session.host;
  const showsProgress = call.options.ownsTerminal && stderr.isTerminal && !(streams && stdout.isTerminal);
  const bounded = streams ? walk.batches() : withinMemory(walk.batches());
  const reported = reportingPages(bounded, (page) =>
    call.options.onProgress?.(`Page ${page}, ${walk.ending.count} items`),
  );
  const batches = showsProgress ? withPagesProgress(reported, stderr, () => walk.ending.count) : reported;
  return {
    items: linesOfBatches(batches),
    join: () => joinBatches(batches),
    async *flat() {
      for await (const batch of batches) yield countedItems(batch);
    },
    meta: () => ({ count: walk.ending.count, pagination: describeEnding(call, given, walk.ending) }),
  };
}

type First = { request: HttpRequest; reply: Reply };

async function firstValue({ request, reply }: First, pager: Pager): Promise<unknown> {
  // A reply that stalls after one value is the start of a stream, unless that value is a page that leads on.
  if (reply.values === "maybe") {
    const page = readPage({ request, reply, value: tryParseJson(`${reply.head}`) }, pager);
    if (page?.next.step) await collect(reply);
  }
  return isStream(reply) ? undefined : readJson(reply);
}

async function withoutList(
  call: Call,
  first: First & { value: unknown },
  pager: Pager,
  maxItems?: number,
): Promise<ItemsOutput | ReplyOutput> {
  const { request, reply } = first;
  const output = { reply, inspect: (value: unknown) => describePage(call, { request, reply, value }, pager) };
  if (maxItems && isStream(reply)) return streamOutput(output, maxItems);
  const { more, doubt } = readUnjoinable(first, pager);
  if (more !== "yes") return output;
  await discard(reply);
  const message = "The reply says that there is more, but it is not a JSON list that pages could be added to.";
  throw Object.assign(incomplete(request, message), { hint: `Get one page at a time. ${declareHint(call, doubt)}` });
}

async function* withinMemory(batches: AsyncIterable<Batch>): AsyncIterable<Batch> {
  let bytes = 0;
  for await (const batch of batches) {
    bytes += batch.bytes;
    if (bytes > MAX_IN_MEMORY) throw tooLargeToHold("The list", "Stream it with --output ndjson, and without --jq.");
    yield batch;
  }
}

async function* reportingPages(batches: AsyncIterable<Batch>, report: (page: number) => void): AsyncIterable<Batch> {
  let page = 0;
  for await (const batch of batches) {
    report(++page);
    yield batch;
  }
}
