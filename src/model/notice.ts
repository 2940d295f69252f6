/** A line on stderr that says a result is less than it seems. */
export interface Notice {
  type: "more_pages" | "paging_unknown" | "count_mismatch" | "stale_catalog" | "output_failed";
  message: string;
  next?: string;
  hint?: string;
  /** The number of items that the server says the list has. */
  total?: number;
  /** The number of items that were received. */
  count?: number;
}
