import type { Notice } from "../model/notice.ts";
import type { CountMismatch, Meta } from "../model/result.ts";

/** What a bare result's stderr says where an envelope's `meta.pagination` would. */
export function pagingNotices({ pagination, count }: Meta = {}): Notice[] {
  if (!pagination || pagination.complete) return [];
  const { unknown, next, hint, total, count_mismatch: mismatch } = pagination;
  const doubt =
    count === undefined ? "There may be more results." : `There may be more results than the ${count} shown.`;
  const notices: Notice[] = [];
  if (unknown) notices.push({ type: "paging_unknown", message: doubt, next, hint, total });
  else if (next || !mismatch)
    notices.push({ type: "more_pages", message: "More results are available.", next, hint, total });
  if (mismatch) {
    notices.push({
      type: "count_mismatch",
      message: explainMismatch(mismatch, total),
      count: mismatch.received,
      total,
    });
  }
  return notices;
}

function explainMismatch({ received, first_total: first, repeated }: CountMismatch, total?: number): string {
  const came = `Reins received ${received} ${received === 1 ? "item" : "items"}`;
  if (first !== undefined) {
    return `${came}, and the server's total changed from ${first} to ${total} meanwhile, so some may be missing.`;
  }
  if (repeated) return `${came}, and ${repeated} seemed to come twice, so the list may have changed meanwhile.`;
  return `${came}, but the server's total is ${total}.`;
}
