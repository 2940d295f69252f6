/** What a result's `meta.pagination` says, for one page and for a walk. */

import type { Call } from "../app/types.ts";
import { textOf } from "../base/json.ts";
import { clip } from "../base/text.ts";
import type { HttpRequest } from "../model/http.ts";
import type { Meta, Pagination } from "../model/result.ts";
import type { Doubt, Next, PageResponse } from "../paging/next.ts";
import { readPage, readUnjoinable } from "../paging/page.ts";
import { isCounter } from "../paging/page-input.ts";
import type { Pager } from "../paging/pager.ts";
import { findMismatch, noteTotal, type Tally } from "../paging/tally.ts";
import type { Ending, Position } from "../paging/walk.ts";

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
  return { complete: false, next: call.options.hints?.resume(request, position), next_token: token };
}

export function describeEnding(call: Call, request: HttpRequest, ending: Ending): Pagination {
  const { stoppedAt, isUnknown, doubt, total, mismatch } = ending;
  const facts = { total, count_mismatch: mismatch };
  if (stoppedAt) return { ...goesOnAt(call, request, stoppedAt), ...facts };
  if (!isUnknown) return { complete: !mismatch, ...facts };
  return { complete: false, unknown: true, hint: declareHint(call, doubt), ...facts };
}

/** Says what raised a doubt, and shows how to declare the scheme. */
export function declareHint({ command }: Call, doubt?: Doubt): string {
  const name = doubt && JSON.stringify(clip(doubt.name, 60));
  if (doubt?.isAdmission) return `The server says in ${name} that it left something out.`;
  const way = doubt?.isCount ? undefined : doubt;
  const param = way?.isInput ? name : "PARAMETER";
  const next = way && !way.isInput ? name : "FIELD";
  const scheme = `{style: cursor, param: ${param}, next: ${next}}`;
  const kind = doubt?.isInput ? "input" : "reply's";
  const why = doubt ? `Reins cannot follow the ${kind} ${name}. ` : "";
  const where = command.operation
    ? `in an overlay, as x-reins-paging: ${scheme}`
    : `as ${scheme}, in x-reins-paging or the last argument of ctx.paginate`;
  return `${why}Declare the scheme ${where}. The other styles are link, url, last-id, page, offset and none.`;
}
