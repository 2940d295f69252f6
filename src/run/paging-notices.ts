import type { Notice } from "../model/notice.ts";
import type { Meta } from "../model/result.ts";

export function pagingNotices({ pagination, count }: Meta = {}): Notice[] {
  if (!pagination || pagination.complete) return [];
  const { unknown, next } = pagination;
  const message = `More ${unknown ? "may follow" : "follow"} these ${count ?? "items"}.`;
  return [{ type: unknown ? "paging_unknown" : "more_pages", message, next }];
}
