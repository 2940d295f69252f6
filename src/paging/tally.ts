/** Compares the items that a list gave with the totals that its server stated. */
import type { CountMismatch } from "../model/result.ts";
import type { Page } from "./page.ts";

export interface Tally {
  /** The total that the latest page stated. */
  total?: number;
  firstTotal?: number;
  /** The distinct items so far, skipped ones included. */
  received: number;
  /** Items that came twice with other content, or that may have come twice. */
  doubtful: number;
}

/** Notes a page's total. Call it before the page's items are added to `received`. */
export function noteTotal(tally: Tally, { total, count, list }: Page): void {
  // Past the end some servers give 0, and some give each page's own length, or the number of items that are left.
  if (!total || count === 0) return;
  const isOwnLength = total.value === count || total.value === list.items.length;
  if (isOwnLength && (tally.received > 0 || total.isDoubtful)) return;
  if (tally.firstTotal !== undefined && tally.firstTotal === total.value + tally.received) return;
  tally.firstTotal ??= total.value;
  tally.total = total.value;
}

/** `before` is the most items that can lie before the walk's first page, and is `undefined` if it stopped early. */
export function findMismatch(tally: Tally, before: number | undefined): CountMismatch | undefined {
  const { total, firstTotal, received, doubtful } = tally;
  const isShort = total !== undefined && before !== undefined && before + received < total;
  const hasChanged = total !== firstTotal;
  const isConfirmed = before !== undefined && total === before + received;
  if (!isShort && !hasChanged && (!doubtful || isConfirmed)) return undefined;
  return { received, first_total: hasChanged ? firstTotal : undefined, repeated: doubtful || undefined };
}
