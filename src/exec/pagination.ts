/** What a result's `meta.pagination` says, for one page and for a walk. */

import { declareHint, resumeCommand } from "../argv/hints.ts";
import { textOf } from "../base/json.ts";
import type { HttpRequest } from "../model/http.ts";
import type { Meta, Pagination } from "../model/result.ts";
import type { Next, PageResponse } from "../paging/next.ts";
import { readPage, readUnjoinable } from "../paging/page.ts";
import { isCounter, type Pager } from "../paging/pager.ts";
import { findMismatch, noteTotal, type Tally } from "../paging/tally.ts";
import type { Ending, Position } from "../paging/walk.ts";
import type { Call } from "./call.ts";

export function describePage(call: Call, response: PageResponse, pager: Pager): Meta | undefined {
  const page = readPage(response, pager);
  if (!page) {
    const next = readUnjoinable(response, pager);
    return next.more === "no" ? undefined : { pagination: describeNext(call, response.request, next, 0) };
  }
  const { count, next, partial, before } = page;
  const tally: Tally = { received: 0, doubtful: 0 };
  noteTotal(tally, page);
  const { total } = tally;
  if (next.more === "yes" || next.more === "maybe") {
    return { count, pagination: { ...describeNext(call, response.request, next, count), total } };
  }
  const mismatch = findMismatch({ ...tally, received: count }, before.most);
  return {
    count,
    pagination: describeEnding(call, response.request, {
      count,
      total,
      mismatch,
      isUnknown: !!partial,
      doubt: partial,
    }),
  };
}

function describeNext(call: Call, request: HttpRequest, next: Next, count: number): Pagination {
  const { more, step, isGuess, doubt, scheme } = next;
  const unknown = more === "maybe" || undefined;
  // A scheme with no step belongs to a reply that was too large to parse. A walk does parse it.
  if (!step && !scheme) return { complete: false, unknown, hint: declareHint(call, doubt) };
  const position = more === "yes" && step && !isGuess ? { step, skip: 0, index: count } : undefined;
  return { ...goesOnAt(call, request, position), unknown };
}

function goesOnAt(call: Call, request: HttpRequest, position?: Position): Pagination {
  const step = position?.skip ? undefined : position?.step;
  const token = step && "input" in step && !isCounter(step.input) ? textOf(step.value) : undefined;
  return { complete: false, next: resumeCommand(call, request, position), next_token: token };
}

export function describeEnding(call: Call, request: HttpRequest, ending: Ending): Pagination {
  const { stoppedAt, isUnknown, doubt, total, mismatch } = ending;
  const facts = { total, count_mismatch: mismatch };
  if (stoppedAt) return { ...goesOnAt(call, request, stoppedAt), ...facts };
  if (!isUnknown) return { complete: !mismatch, ...facts };
  const hint = doubt?.isAdmission
    ? `The server says in "${doubt.name}" that it left something out.`
    : declareHint(call, doubt);
  return { complete: false, unknown: true, hint, ...facts };
}
