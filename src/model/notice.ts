/** A line on stderr that says what a result does not say for itself. */
export interface Notice {
  type:
    | "more_pages"
    | "paging_unknown"
    | "count_mismatch"
    | "stale_catalog"
    | "output_failed"
    | "possible_failure"
    | "server_warning"
    | "credential_masked"
    | "deprecated"
    | "gateway_warning"
    | "no_match"
    | "outside_project"
    | "app_unavailable"
    | "brief"
    | "location";
  message: string;
  next?: string;
  hint?: string;
  /** The number of items that the server says the list has. */
  total?: number;
  /** The number of items that were received. */
  count?: number;
  /** Where the thing that was created or accepted is. */
  location?: string;
  /** When the operation will stop working, in ISO 8601. */
  sunset?: string;
}
