/**
 * Asks for pages before their turn, where the last page is known. The walk still works out each next request from the
 * page before it, and a prefetched reply is used only if it answers that very request, so a wrong forecast costs time
 * and never an item.
 */

import { discard } from "../http/reply.ts";
import type { HttpRequest, Reply } from "../model/http.ts";
import { isInputRole, plainName } from "./conventions.ts";
import { absoluteLink } from "./next-url.ts";
import type { Page } from "./page.ts";
import { isCounter, type PageInput } from "./page-input.ts";
import { applyStep, queryOf, requestKey, type Step, sentValue, toCount } from "./step.ts";

export interface FetchOptions {
  signal?: AbortSignal;
  onRateLimit?(): void;
  /** Awaited before a retry. */
  beforeRetry?(): Promise<void>;
}

export type FetchPage = (request: HttpRequest, options: FetchOptions) => Promise<Reply>;

export interface Prefetcher {
  /** The reply to `request`. The first few of `upcoming` are sent at the same time. */
  get(request: HttpRequest, upcoming?: Iterable<HttpRequest>): Promise<Reply>;
  /** Abandons the requests that nobody has asked for. */
  close(): void;
}

interface Pending {
  reply: Promise<Reply>;
  controller: AbortController;
  allowRetry(): void;
}

export function createPrefetcher(fetch: FetchPage, concurrency: number): Prefetcher {
  const pending = new Map<string, Pending>();
  let isSerial = concurrency === 1;
  const onRateLimit = () => {
    isSerial = true;
  };

  function start(request: HttpRequest): Pending {
    const controller = new AbortController();
    let allowRetry = () => {};
    // A retry waits for its page's turn, so that a server which is struggling gets one request at a time.
    const turn = new Promise<void>((resolve) => {
      allowRetry = resolve;
    });
    const reply = fetch(request, { signal: controller.signal, onRateLimit, beforeRetry: () => turn });
    reply.catch(() => {}); // It is awaited in its turn, or never needed.
    return { reply, controller, allowRetry };
  }

  function close(): void {
    for (const { reply, controller, allowRetry } of pending.values()) {
      controller.abort();
      allowRetry();
      reply.then(discard).catch(() => {});
    }
    pending.clear();
  }

  function get(request: HttpRequest, upcoming: Iterable<HttpRequest> = []): Promise<Reply> {
    const key = pending.size ? requestKey(request) : "";
    const early = pending.get(key);
    pending.delete(key);
    if (!early && pending.size) {
      close();
      isSerial = true;
    }
    early?.allowRetry();
    const reply = early?.reply ?? fetch(request, { onRateLimit });
    if (!isSerial) startSome(upcoming);
    return reply;
  }

  function startSome(upcoming: Iterable<HttpRequest>): void {
    for (const request of upcoming) {
      if (pending.size >= concurrency - 1) return;
      const key = requestKey(request);
      if (!pending.has(key)) pending.set(key, start(request));
    }
  }

  return { get, close };
}

interface Forecast {
  page: Page;
  /** The request and the reply of `page`. */
  request: HttpRequest;
  reply: Pick<Reply, "status" | "headers" | "url" | "head">;
  step: Step;
  /** The most pages that the walk may still want. */
  wanted: number;
}

/** The requests that are likely to follow the one that `step` makes, up to the last page. */
export function* forecast({ page, request, reply, step, wanted }: Forecast): Iterable<HttpRequest> {
  const next = applyStep(request, step);
  const input = "input" in step ? step.input : counterInUrl(step.url);
  const at = input && isCounter(input) ? toCount(sentValue(next, input)) : undefined;
  if (!input || at === undefined || !page.count) return;
  const distance = input.roles.includes("page") ? 1 : page.count;
  const lastUrl = page.next.lastUrl && absoluteLink({ reply }, page.next.lastUrl);
  const last = lastUrl ? toCount(queryOf(lastUrl).get(input.name)) : undefined;
  const following = last === undefined ? pagesLeft(page, input, at) - 1 : (last - at) / distance;
  // A list that is paged by counting ends with an empty page, which can be asked for at the same time.
  const extra = "input" in step && !page.hasFlag && following >= 0 ? 1 : 0;
  for (let ahead = 1; ahead <= Math.min(following + extra, wanted - 1); ahead++) {
    yield applyStep(next, { input, value: at + ahead * distance });
  }
}

/** The number of pages after this one, or -1 if that is not known. `at` is the next one's number or offset. */
function pagesLeft({ total, pageCount, before, count }: Page, input: PageInput, at: number): number {
  if (pageCount !== undefined && input.roles.includes("page")) return pageCount - at + (input.first ?? 1);
  return total && before.most < Infinity ? Math.ceil((total.value - before.most - count) / count) : -1;
}

function counterInUrl(url: string): PageInput | undefined {
  for (const name of queryOf(url).keys()) {
    const key = plainName(name);
    const role = (["page", "offset"] as const).find((one) => isInputRole(key, one));
    if (role) return { name, in: "query", key, roles: [role] };
  }
  return undefined;
}
