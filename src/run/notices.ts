import { messageOf } from "../model/errors.ts";
import type { Meta, Notice } from "../model/result.ts";
import type { Call } from "./call.ts";

export function staleNotice({ session }: Call): Notice | undefined {
  const why = session.staleness();
  return why ? { type: "stale_catalog", message: `These commands may be out of date. ${why}` } : undefined;
}

export const failureNotice = ({ outputFault }: Call): Notice | undefined =>
  outputFault && {
    type: "output_failed",
    message: `The write succeeded, so do not repeat it. ${messageOf(outputFault)}`,
  };

export function pagingNotice({ pagination, count }: Meta = {}): Notice | undefined {
  if (!pagination || pagination.complete) return undefined;
  const { unknown, next } = pagination;
  const message = `More ${unknown ? "may follow" : "follow"} these ${count ?? "items"}.`;
  return { type: unknown ? "paging_unknown" : "more_pages", message, next };
}
