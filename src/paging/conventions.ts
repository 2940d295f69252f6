/**
 * The names that APIs give to the parts of paging. The rows mix freely: any input here can be filled from any field.
 * Each row has a server of the same name in test/paging-conventions.test.ts.
 */

export type InputRole =
  | "cursor"
  | "page"
  | "offset"
  | "size"
  /** The id of the item after which, or before which, the page lies. */
  | "afterId"
  | "beforeId"
  /** The `sort` values of the last item. */
  | "sortValues";

export type FieldRole =
  | "nextUrl"
  /** It leads on where the list is newest first, and "previous" means earlier in time. */
  | "previousUrl"
  /** A value for the next request, which promises another page. */
  | "nextCursor"
  /** A value that may lead to the next page, or may only repeat the request. */
  | "cursor"
  | "lastId"
  /** Where it is a token, and no flag, number or URL, it stands for the last item in place of its id. */
  | "lastItem"
  | "hasMore"
  | "isLast"
  | "total"
  /** A number that may be the total, the page's own length, or something else. */
  | "count"
  | "remaining"
  | "pageCount"
  | "page"
  | "offset"
  | "size"
  /** The server admits that it left something out. */
  | "partial";

interface Convention {
  name: string;
  /** An API that needs the row. */
  api: string;
  /**
   * Names, with spaces between, in lower case and without punctuation or an `X-` prefix. `*` stands for any text. A
   * field inside an object named `next` or `total` has that word before its name: `next.href` is `nexthref`.
   */
  inputs?: Partial<Record<InputRole, string>>;
  /** Reply fields and headers, spelled the same way. */
  fields?: Partial<Record<FieldRole, string>>;
}

export const CONVENTIONS: Convention[] = [
  { name: "Link header", api: "GitHub", inputs: { page: "page", size: "perpage" } },
  { name: "Link header that says whether it has results", api: "Sentry", inputs: { cursor: "cursor" } },
  { name: "next URL beside a count", api: "Django REST framework", fields: { nextUrl: "next", count: "count" } },
  {
    name: "next URL under links",
    api: "JSON:API, HAL",
    inputs: { page: "pagenumber", size: "pagesize pagelimit" },
    fields: { nextUrl: "nexthref nexturl nextlink nexturi nextpath" },
  },
  { name: "next link with a method and a body", api: "STAC", fields: { total: "numbermatched" } },
  {
    name: "next page URL",
    api: "Twilio, Zendesk",
    fields: { nextUrl: "nextpage nextpageur* nextpagelink nextpagehref nextpagepath nextpageapi" },
  },
  {
    name: "OData",
    api: "Microsoft Graph",
    inputs: { offset: "skip", size: "top", cursor: "skiptoken" },
    fields: { nextUrl: "odatanextlink", total: "odatacount" },
  },
  {
    name: "Hydra",
    api: "API Platform",
    inputs: { size: "itemsperpage" },
    fields: { nextUrl: "hydranext", total: "hydratotalitems totalitems" },
  },
  {
    name: "next records URL",
    api: "Salesforce",
    fields: { nextUrl: "nextrecordsurl nextresults*", total: "totalsize", isLast: "done" },
  },
  { name: "previous URL that leads to older items", api: "AssemblyAI", fields: { previousUrl: "prevurl previousurl" } },
  { name: "next link that is only a query", api: "SumUp" },
  { name: "more NAME URL", api: "Discourse", fields: { nextUrl: "more*url loadmore*" } },

  {
    name: "page token",
    api: "Google",
    inputs: { cursor: "pagetoken nextpagetoken" },
    fields: { nextCursor: "next*token", partial: "incompletesearch unreachable" },
  },
  {
    name: "next cursor",
    api: "Slack, Notion",
    inputs: { cursor: "startcursor nextcursor pagecursor pagepointer", size: "limit" },
    fields: { nextCursor: "next next*cursor nextid nextkey nextpagekey nextpagepointer", hasMore: "hasmore*" },
  },
  {
    name: "next token or marker",
    api: "AWS",
    inputs: { cursor: "next nexttoken startingtoken marker", size: "maxresults maxitems maxrecords" },
    fields: { nextCursor: "next*marker", cursor: "marker", hasMore: "istruncated truncated" },
  },
  {
    name: "last evaluated key",
    api: "DynamoDB",
    inputs: { cursor: "exclusivestart* startkey" },
    fields: { nextCursor: "lastevaluated*" },
  },
  {
    name: "continue",
    api: "Kubernetes",
    inputs: { cursor: "continue" },
    fields: { nextCursor: "continue", remaining: "remainingitemcount" },
  },
  {
    name: "continuation token in a header",
    api: "Azure DevOps",
    inputs: { cursor: "continuation continuationtoken mscontinuation" },
    fields: { nextCursor: "continuation continuationtoken mscontinuation*" },
  },
  {
    name: "cursor that is sent even at the end",
    api: "Dropbox, Square",
    inputs: { cursor: "paginationtoken pagingtoken batchtoken bookmark" },
    fields: { cursor: "cursor pagecursor lastcursor pagetoken paginationtoken pagingtoken position bookmark" },
  },
  {
    name: "pagination key",
    api: "Fingerprint",
    inputs: { cursor: "paginationkey" },
    fields: { cursor: "paginationkey" },
  },
  { name: "next token in a vendor's header", api: "Nomad", fields: { nextCursor: "*nexttoken" } },
  {
    name: "connection",
    api: "Relay",
    inputs: { cursor: "after aftercursor pageafter" },
    fields: { cursor: "endcursor aftercursor", hasMore: "hasnext*" },
  },
  { name: "cursor under paging.next", api: "HubSpot, Meta", fields: { nextCursor: "nextafter", cursor: "after" } },
  { name: "cursor beside a page number", api: "Intercom", fields: { nextCursor: "nextstartingafter nextstartafter" } },
  {
    name: "cursor named offset",
    api: "Airtable, Asana, Qdrant",
    fields: { cursor: "offset", nextCursor: "nextoffset nextpageoffset" },
  },
  {
    name: "cursor that ends by repeating itself",
    api: "Solr",
    inputs: { cursor: "cursormark", size: "rows" },
    fields: { nextCursor: "nextcursormark", total: "numfound" },
  },
  { name: "scroll id", api: "Elasticsearch", inputs: { cursor: "scrollid" }, fields: { cursor: "scrollid" } },
  { name: "next NAME for the input NAME", api: "Box", fields: { nextCursor: "next*position" } },
  {
    name: "place to resume from",
    api: "Ceramic",
    inputs: { cursor: "resumeat" },
    fields: { nextCursor: "resumeoffset", cursor: "resumetoken", isLast: "iscomplete" },
  },
  { name: "end of stream", api: "Zendesk", fields: { isLast: "endofstream" } },

  {
    name: "last id",
    api: "Stripe",
    inputs: { afterId: "startingafter startafter startafterid", beforeId: "endingbefore" },
  },
  {
    name: "last id in the reply",
    api: "OpenAI, Anthropic",
    inputs: { afterId: "afterid idafter fromid minid since lastid" },
    fields: { lastId: "lastid" },
  },
  { name: "cursor of the last item", api: "PagerDuty", fields: { lastItem: "last" } },
  { name: "page after an id", api: "Circle", inputs: { afterId: "pageafter", beforeId: "pagebefore" } },
  {
    name: "newest first",
    api: "Discord, Mastodon",
    inputs: { afterId: "after sinceid", beforeId: "before beforeid maxid" },
  },
  {
    name: "sort values of the last item",
    api: "Elasticsearch",
    inputs: { sortValues: "searchafter", size: "size", offset: "from" },
    fields: { total: "totalvalue", partial: "timedout" },
  },

  {
    name: "total in a header",
    api: "Gitea",
    fields: {
      total: "totalcount paginationtotalcount pagingtotalresults",
      count: "total",
      partial: "incompleteresults",
    },
  },
  { name: "next page's number", api: "GitLab", fields: { nextCursor: "nextpage nextpagenumber" } },
  {
    name: "page count",
    api: "WordPress, Laravel",
    inputs: {
      page: "currentpage pagenum pageno pagenr pageindex paginatepage",
      size: "pagelen pagelength resultsperpage hitsperpage rpp listpagesize paginatelimit",
    },
    fields: {
      page: "page currentpage pagenumber",
      size: "perpage pagesize limit",
      pageCount: "totalpages wptotalpages pagecount lastpage pages nbpages",
      total: "wptotal totalentries totalrecords totalhits nbhits totalrows recordstotal",
    },
  },
  { name: "pageable", api: "Spring Data", fields: { isLast: "last lastpage islastpage", total: "totalelements" } },
  {
    name: "offset",
    api: "Prefect, Spotify",
    inputs: {
      offset: "offset pageoffset resultoffset startoffset startrow startnum pagestart skiprecords firstresult",
      size: "take count",
    },
    fields: { offset: "offset" },
  },
  {
    name: "record offset",
    api: "ThoughtSpot, Outscale",
    inputs: { offset: "recordoffset firstitem", size: "recordsize" },
    fields: { isLast: "islastbatch" },
  },
  { name: "current page", api: "Binance", inputs: { page: "current" } },
  { name: "offset inside options", api: "Plaid" },
  { name: "offset and size in an object of their own", api: "Deepfence" },
  { name: "offset that counts the items of groups", api: "Docspell" },
  { name: "offset that counts pages", api: "Frontegg" },
  {
    name: "startAt",
    api: "Jira",
    inputs: { offset: "startat" },
    fields: { offset: "startat", size: "maxresults", isLast: "islast" },
  },
  {
    name: "next start",
    api: "Bitbucket Server, Pipedrive",
    inputs: { offset: "start" },
    fields: {
      nextCursor: "nextpagestart nextstart nextstartat",
      hasMore: "more moreitems* moreresult* moreavailable moredataavailable morerecords",
    },
  },
  {
    name: "startIndex from 1",
    api: "SCIM",
    inputs: { offset: "startindex" },
    fields: { total: "totalresults totalrecordcount" },
  },
  {
    name: "exceeded transfer limit",
    api: "ArcGIS",
    inputs: { size: "resultrecordcount" },
    fields: { hasMore: "exceededtransferlimit" },
  },
  {
    name: "pagination[page]",
    api: "Strapi",
    inputs: {
      page: "paginationpage p pg",
      offset: "paginationstart paginationoffset",
      size: "paginationpagesize paginationlimit",
    },
  },
  { name: "facts before the list", api: "World Bank" },
  { name: "first and max", api: "Keycloak", inputs: { size: "max" } },
  { name: "Content-Range", api: "PostgREST" },
];

/** A name without case or punctuation, so that one spelling stands for `nextPage`, `next_page` and `X-Next-Page`. */
export const plainName = (name: string): string => name.toLowerCase().replace(/^x-|[^a-z\d]/g, "");

type Matcher = (key: string) => boolean;
const matchers = new Map<string, Matcher>();

function matcherFor(id: string, names: (row: Convention) => string | undefined): Matcher {
  let matcher = matchers.get(id);
  if (!matcher) {
    const all = CONVENTIONS.flatMap((row) => names(row)?.split(" ") ?? []);
    const exact = new Set(all);
    const patterns = all.filter((name) => name.includes("*")).map((name) => name.split("*") as [string, string]);
    matcher = (key) => exact.has(key) || patterns.some(([start, end]) => key.startsWith(start) && key.endsWith(end));
    matchers.set(id, matcher);
  }
  return matcher;
}

/** `key` is a plain name. */
export const isInputRole = (key: string, role: InputRole): boolean =>
  matcherFor(`input ${role}`, (row) => row.inputs?.[role])(key);

export const isFieldRole = (key: string, role: FieldRole): boolean =>
  matcherFor(`field ${role}`, (row) => row.fields?.[role])(key);
