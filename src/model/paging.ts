/** How an operation pages, as `x-reins-paging` or `ctx.paginate` declares it. Fields are dotted paths into a reply. */
export interface Paging {
  /** `none` says that the operation does not page. */
  style: "link" | "url" | "cursor" | "last-id" | "page" | "offset" | "none";
  /** The query parameter or body field that selects a page. */
  param?: string;
  /** Where `param` goes. The default is `query`. */
  in?: "query" | "body";
  /** The field that holds the next URL or cursor; for `last-id`, the field of an item that holds its id. */
  next?: string;
  /** The field that holds the items. By default it is found from the reply. */
  items?: string;
  /** The field that is true while more pages follow. */
  more?: string;
  /** The number of the first page or offset. */
  start?: number;
}
