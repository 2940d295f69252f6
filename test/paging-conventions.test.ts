// One server for each row of the table of conventions, and for each habit that servers have at the end of a list.
import { describe, expect, test } from "vitest";
import { CONVENTIONS } from "../src/paging/conventions.ts";
import { integer, list, openapi, param, record, string, takes } from "./support/documents.ts";
import { BASE, generated } from "./support/in-process.ts";
import { dataOf, noticeOf } from "./support/outcome.ts";

const rows = Array.from({ length: 8 }, (_, index) => ({ id: index + 1 }));
const from = (start = 0) => rows.slice(start, start + 3);
const after = (at = 0) => (at + 3 < rows.length ? at + 3 : undefined);
const token = (at = 0) => after(at) && `t${after(at)}`;
const link = (at, name = "p") => after(at) && `${BASE}/rows?${name}=${after(at)}`;
const page = (number = 1) => from((number - 1) * 3);

/** Query parameters by name. `#` marks an integer. */
const get = (...names) => ({
  key: "GET /rows list",
  parameters: names.map((name) =>
    name.name ? name : param(name.replace("#", ""), name[0] === "#" ? integer : string),
  ),
});
const post = (fields) => ({ key: "POST /rows/search list", ...takes(record(fields)) });

/** `answer` gets every value of the query, the headers and the body by its own name, as the number that ends it. */
function serve({ key, ...operation }, answer) {
  function reply({ url, headers, body }) {
    const sent = {};
    const note = (name, value) => {
      if (value instanceof Object && !Array.isArray(value)) for (const field of Object.entries(value)) note(...field);
      else sent[name] = Number(/\d+$/.exec(`${value}`)?.[0]);
    };
    note("", { ...headers, ...Object.fromEntries(new URL(url).searchParams), ...JSON.parse(body ?? "{}") });
    const { headers: given = {}, ...rest } = answer(sent);
    return { ...rest, headers: Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) };
  }
  return generated(openapi({ [key]: operation }), { reply });
}

const sorted = rows.map((row) => ({ ...row, sort: [row.id] }));
const newestFirst = rows.toReversed();

const PAGE_OFFSET = param("offset", integer, { description: "Page offset of the results" });
const groups = [0, 2, 4, 6].map((at) => ({ name: `g${at}`, items: rows.slice(at, at + 2) }));
const underscored = rows.map(({ id }) => ({ _id: id }));
const mixed = rows.map(({ id }) => ({ id: id % 5, mediaType: id > 5 ? "tv" : "movie" }));

const SERVERS = {
  "Link header": [
    get(),
    ({ p }) => ({ json: from(p), headers: { link: link(p) && `<${link(p)}>; title="a, <b>"; rel="next"` } }),
  ],
  "Link header that says whether it has results": [
    get("cursor"),
    ({ cursor = 0 }) => ({
      json: from(cursor),
      headers: { link: `</rows?cursor=${cursor + 3}>; rel="next"; results="${!!after(cursor)}"` },
    }),
  ],
  "next URL beside a count": [
    get("#offset"),
    ({ offset }) => ({ json: { count: 8, next: link(offset, "offset") ?? null, results: from(offset) } }),
  ],
  "next URL under links": [
    get("p"),
    ({ p }) => ({
      json: { _embedded: { rows: from(p) }, _links: { self: { href: "/rows" }, next: link(p) && { href: link(p) } } },
    }),
  ],
  "next link with a method and a body": [
    post({ token: string }),
    ({ token: at }) => ({
      json: {
        numberMatched: 8,
        features: from(at),
        links: token(at)
          ? [{ rel: "next", href: "/rows/search", method: "POST", body: { token: token(at) }, merge: true }]
          : [],
      },
    }),
  ],
  "next page URL": [get("p"), ({ p }) => ({ json: { rows: from(p), next_page_uri: link(p) ?? null } })],
  OData: [
    get("#$skip"),
    ({ $skip }) => ({ json: { value: from($skip), "@odata.count": 8, "@odata.nextLink": link($skip, "$skip") } }),
  ],
  Hydra: [
    get("p"),
    ({ p }) => ({
      json: { "@id": "/rows", "hydra:member": from(p), "hydra:totalItems": 8, "hydra:view": { "hydra:next": link(p) } },
    }),
  ],
  "next records URL": [
    get("p"),
    ({ p }) => ({ json: { totalSize: 8, done: !after(p), records: from(p), nextRecordsUrl: link(p) } }),
  ],
  "previous URL that leads to older items": [
    get("before_id", "after_id"),
    ({ before_id: at }) => ({
      json: {
        page_details: { prev_url: after(at) ? `/rows?before_id=${after(at)}` : null, next_url: null },
        transcripts: from(at),
      },
    }),
  ],
  "next link that is only a query": [
    get("p"),
    ({ p }) => ({ json: { items: from(p), links: after(p) ? [{ rel: "next", href: `p=${after(p)}` }] : [] } }),
  ],
  "more NAME URL": [
    get("p"),
    ({ p }) => ({
      json: { users: [{ id: 9 }], topic_list: { per_page: 3, more_topics_url: link(p), topics: from(p) } },
    }),
  ],
  "page token": [
    get("pageToken"),
    ({ pageToken }) => ({ json: { files: from(pageToken), nextPageToken: token(pageToken) } }),
  ],
  "next cursor": [
    post({ start_cursor: string }),
    ({ start_cursor: at }) => ({ json: { results: from(at), next_cursor: token(at) ?? null, has_more: !!token(at) } }),
  ],
  "next token or marker": [
    get("Marker"),
    ({ Marker }) => ({ json: { Functions: from(Marker), NextMarker: token(Marker), IsTruncated: !!token(Marker) } }),
  ],
  "last evaluated key": [
    post({ ExclusiveStartKey: record({ S: string }) }),
    ({ S }) => ({ json: { Items: from(S), Count: from(S).length, LastEvaluatedKey: token(S) && { S: token(S) } } }),
  ],
  continue: [
    get("continue", "#limit"),
    ({ continue: at = 0 }) => ({
      json: {
        kind: "RowList",
        metadata: { resourceVersion: "7", continue: token(at), remainingItemCount: token(at) && 5 - at },
        items: from(at),
      },
    }),
  ],
  "continuation token in a header": [
    get(param("x-ms-continuation", string, { in: "header" })),
    ({ "x-ms-continuation": at }) => ({ json: { Documents: from(at) }, headers: { "x-ms-continuation": token(at) } }),
  ],
  "cursor that is sent even at the end": [
    get("cursor"),
    ({ cursor = 0 }) => ({ json: { entries: from(cursor), cursor: `t${cursor + 3}`, has_more: !!after(cursor) } }),
  ],
  "pagination key": [
    get("paginationKey"),
    ({ paginationKey: at }) => ({ json: { visits: from(at), paginationKey: token(at) } }),
  ],
  "next token in a vendor's header": [
    get("next_token"),
    ({ next_token: at }) => ({ json: from(at), headers: { "x-nomad-nexttoken": token(at) } }),
  ],
  connection: [
    get("after"),
    ({ after: at = 0 }) => ({
      json: {
        data: { me: { repos: { nodes: from(at), pageInfo: { endCursor: `t${at + 3}`, hasNextPage: !!after(at) } } } },
      },
    }),
  ],
  "cursor under paging.next": [
    get("after"),
    ({ after: at }) => ({ json: { results: from(at), paging: token(at) && { next: { after: token(at) } } } }),
  ],
  "cursor beside a page number": [
    get("starting_after", "#page"),
    ({ starting_after: at = 0 }) => ({
      json: { data: from(at), pages: { next: token(at) && { page: at / 3 + 2, starting_after: token(at) } } },
    }),
  ],
  "cursor named offset": [get("offset"), ({ offset }) => ({ json: { records: from(offset), offset: token(offset) } })],
  "cursor that ends by repeating itself": [
    get("cursorMark"),
    ({ cursorMark = 0 }) => ({
      json: { response: { numFound: 8, docs: from(cursorMark) }, nextCursorMark: `t${Math.min(cursorMark + 3, 9)}` },
    }),
  ],
  "scroll id": [
    post({ scroll_id: string }),
    ({ scroll_id = 0 }) => ({ json: { _scroll_id: `t${scroll_id + 3}`, hits: { hits: from(scroll_id) } } }),
  ],
  "next NAME for the input NAME": [
    get("stream_position"),
    ({ stream_position: at = 0 }) => ({ json: { entries: from(at), next_stream_position: at + from(at).length } }),
  ],
  "place to resume from": [
    get("#offset"),
    ({ offset = 0 }) => ({
      json: { events: from(offset / 100), resumeOffset: offset + 300, isComplete: !after(offset / 100) },
    }),
  ],
  "end of stream": [
    get("cursor"),
    ({ cursor = 0 }) => ({
      json: { rows: from(cursor), after_cursor: `t${cursor + 3}`, end_of_stream: !after(cursor) },
    }),
  ],
  "last id": [
    get("starting_after", "ending_before"),
    ({ starting_after: at }) => ({ json: { data: from(at), has_more: !!after(at) } }),
  ],
  "last id in the reply": [
    get("after_id", "before_id"),
    ({ after_id: at }) => ({ json: { data: from(at), last_id: from(at).at(-1)?.id, has_more: !!after(at) } }),
  ],
  "cursor of the last item": [
    post({ starting_after: string }),
    ({ starting_after: at = 100 }) => ({ json: { data: from(at - 100), last: `t${at + 3}`, more: !!after(at - 100) } }),
  ],
  "page after an id": [
    get(param("pageAfter", string, { description: "An ID after which the page begins" })),
    ({ pageAfter }) => ({ json: { data: from(pageAfter) } }),
  ],
  "newest first": [
    get("after", "before"),
    ({ after: newer, before = 99 }) => ({
      json: newer
        ? newestFirst.filter(({ id }) => id > newer).slice(-3)
        : newestFirst.filter(({ id }) => id < before).slice(0, 3),
    }),
    newestFirst,
  ],
  "sort values of the last item": [
    post({ search_after: list(integer) }),
    ({ search_after: at = 0 }) => ({
      json: { timed_out: false, hits: { total: { value: 8 }, hits: sorted.slice(at, at + 3) } },
    }),
    sorted,
  ],
  "total in a header": [
    get("#page", "#limit"),
    ({ page: n }) => ({ json: page(n), headers: { "x-total-count": "8" } }),
  ],
  "next page's number": [
    get("#page"),
    ({ page: n = 1 }) => ({ json: page(n), headers: { "x-next-page": n < 3 ? `${n + 1}` : "" } }),
  ],
  "page count": [
    get("#page"),
    ({ page: n = 1 }) => ({ json: { data: page(n), meta: { current_page: n, last_page: 3, total: 8 } } }),
  ],
  pageable: [
    get(param("pageable", record({ page: { ...integer, default: 0 }, size: integer }))),
    ({ page: n = 0 }) => ({ json: { content: page(n + 1), number: n, totalElements: 8, last: n >= 2 } }),
  ],
  offset: [post({ offset: integer, limit: integer }), ({ offset }) => ({ json: from(offset) })],
  "record offset": [
    post({ record_offset: integer, record_size: integer }),
    ({ record_offset: at }) => ({ json: { rows: from(at), is_last_batch: !after(at) } }),
  ],
  "current page": [get("#current", "#size"), ({ current }) => ({ json: { rows: page(current), total: 8 } })],
  "offset inside options": [
    post({ options: record({ offset: integer }) }),
    ({ offset }) => ({ json: { transactions: from(offset), total_transactions: 8 } }),
  ],
  "offset and size in an object of their own": [
    post({ window: record({ offset: integer, size: integer }), period: record({ start: integer, count: integer }) }),
    ({ offset }) => ({ json: from(offset) }),
  ],
  "offset that counts the items of groups": [
    get("#offset"),
    ({ offset = 0 }) => ({ json: { groups: groups.slice(Math.ceil(offset / 2), Math.ceil(offset / 2) + 2) } }),
    groups,
  ],
  "offset that counts pages": [
    get(PAGE_OFFSET),
    ({ offset = 0 }) => ({ json: { items: page(offset + 1), hasNext: offset < 2 } }),
  ],
  startAt: [
    get("#startAt"),
    ({ startAt = 0 }) => ({ json: { startAt, maxResults: 3, total: 8, issues: from(startAt) } }),
  ],
  "next start": [
    get("#start"),
    ({ start }) => ({ json: { values: from(start), nextPageStart: after(start), isLastPage: !after(start) } }),
  ],
  "startIndex from 1": [
    get("#startIndex"),
    ({ startIndex = 1 }) => ({ json: { totalResults: 8, Resources: from(startIndex - 1) } }),
  ],
  "exceeded transfer limit": [
    get("#resultOffset"),
    ({ resultOffset: at }) => ({ json: { features: from(at), exceededTransferLimit: !!after(at) } }),
  ],
  "pagination[page]": [
    get("#pagination[page]"),
    ({ "pagination[page]": n = 1 }) => ({ json: { data: page(n), meta: { pagination: { page: n, pageCount: 3 } } } }),
  ],
  "facts before the list": [get("#page"), ({ page: n = 1 }) => ({ json: [{ page: n, pages: 3, total: 8 }, page(n)] })],
  "first and max": [get("#first", "#max"), ({ first }) => ({ json: from(first) })],
  "Content-Range": [
    get("offset", "limit"),
    ({ offset = 0 }) => ({
      json: from(offset),
      headers: { "content-range": `${offset}-${offset + from(offset).length - 1}/8` },
    }),
  ],
};

const HABITS = {
  "pages with no signal": [get("#page", "#limit"), ({ page: n }) => ({ json: page(n) })],
  "pages that count from 0 without saying so": [get("#page"), ({ page: n = 0 }) => ({ json: page(n + 1) })],
  "a server that pages only when asked to": [get("#page"), ({ page: n }) => ({ json: n ? page(n) : rows })],
  "a server that repeats its last page": [get("#page"), ({ page: n = 1 }) => ({ json: page(Math.min(n, 3)) })],
  "a server that wraps to its first page": [get("#page"), ({ page: n = 1 }) => ({ json: page(((n - 1) % 3) + 1) })],
  "a server that answers 404 past the end": [
    get("#page"),
    ({ page: n = 1 }) => (n > 3 ? { status: 404 } : { json: page(n) }),
  ],
  "a page number that the document lacks": [
    get(),
    ({ page: n = 1 }) => ({ json: { data: page(n), page: n, total_pages: 3 } }),
  ],
  "a cursor that the document lacks": [
    get(),
    ({ cursor }) => ({ json: { data: from(cursor), next_cursor: token(cursor) } }),
  ],
  "a page number inside an object": [
    get(param("page", record({ number: integer }), { style: "deepObject" })),
    ({ "page[number]": n }) => ({ json: { data: page(n) } }),
  ],
  "an empty page before the last": [
    get("pageToken"),
    ({ pageToken: at }) => ({
      json: at ? { files: from(at - 1), nextPageToken: at < 7 ? `${at + 3}` : undefined } : { nextPageToken: "1" },
    }),
  ],
  "an empty page that promises more": [
    get("#page"),
    ({ page: n = 1 }) => ({ json: { values: n === 2 ? [] : page(n - Number(n > 1)), isLast: n === 4 } }),
  ],
  "a link from every page, empty ones too": [
    get("p"),
    ({ p = 0 }) => ({ json: from(p), headers: { link: `<?p=${p + 3}>; rel=next` } }),
  ],
  "a link to the server's inner address": [
    get("#offset"),
    ({ offset }) => ({
      json: { rows: from(offset), next: link(offset, "offset")?.replace(BASE, "http://inner.test") },
    }),
  ],
  "a cursor beside a page number's input": [
    get("cursor", "#page"),
    ({ cursor }) => ({ json: { errors: [], result: from(cursor), result_info: { cursor: token(cursor) ?? "" } } }),
  ],
  "the last id with no flag": [get("after"), ({ after: at }) => ({ json: from(at) })],
  "a POST with a next URL": [
    post({ q: string }),
    ({ p }) => ({ json: { items: from(p), next: link(p)?.replace("/rows", "/rows/search") } }),
  ],
  "a field that is named as its input": [
    get("sync_token"),
    ({ sync_token: at = 0 }) => ({ json: { changes: from(at), sync_token: `t${at + 3}`, has_more: !!after(at) } }),
  ],
  "a next time that goes into `until`, beside `since`": [
    get("#since", "#until"),
    ({ until: at = 0 }) => ({ json: { deployments: from(at), pagination: { count: 3, next: after(at) ?? null } } }),
  ],
  "a page offset that counts items": [
    get(PAGE_OFFSET),
    ({ offset }) => ({ json: { items: from(offset), hasNext: !!after(offset) } }),
  ],
  "a token that is named as its input, with no flag": [
    post({ continuous_token: string }),
    ({ continuous_token: at }) => ({ json: { tenants: from(at), continuous_token: token(at) ?? "" } }),
  ],
  "the last item's `_id`": [
    get("after"),
    ({ after: at = 0 }) => ({ json: { entries: underscored.slice(at, at + 3) } }),
    underscored,
  ],
  "ids that each kind of item counts for itself": [
    get("#page"),
    ({ page: n = 1 }) => ({ json: { results: mixed.slice(n * 3 - 3, n * 3), totalPages: 3 } }),
    mixed,
  ],
  "a cursor that only its description names": [
    get(param("before", string, { description: "The cursor of the page that came last" })),
    ({ before: at = 100 }) => ({ json: { rows: from(at - 100), nextCursor: after(at - 100) && `t${at + 3}` } }),
  ],
  "a flag that only says whether the total is exact": [
    post({ page: record({ after: string }) }),
    ({ after: at }) => ({ json: { items: from(at), page: { hasMoreTotalItems: false, endCursor: token(at) } } }),
  ],
  "a list inside its cursor, which takes no page size beside it": [
    get(
      param("cursor", string, { description: "No other parameters can be set with it." }),
      param("pageSize", { type: "integer", maximum: 100 }),
    ),
    ({ cursor, pageSize }) =>
      cursor && pageSize
        ? { status: 400 }
        : { json: { cursor: { hasMore: !!after(cursor), next: token(cursor), data: from(cursor) } } },
  ],
  "a declared scheme": [
    { ...get("pos"), "x-reins-paging": { style: "cursor", param: "pos", next: "go.on", items: "b" } },
    ({ pos }) => ({ json: { a: rows, b: from(pos), go: { on: token(pos) } } }),
  ],
};

test("every convention has a server", () => {
  expect(Object.keys(SERVERS)).toEqual(CONVENTIONS.map(({ name }) => name));
});

const wordsOf = (command) => command.match(/'[^']*'|\S+/g).map((word) => word.replace(/^'|'$/g, ""));

describe.each(Object.entries({ ...SERVERS, ...HABITS }))("%s", (name, [operation, answer, expected = rows]) => {
  test("is followed to its end, with no notice", async () => {
    const result = await serve(operation, answer).run("call list --all-pages");
    expect(dataOf(result)).toEqual(expected);
    expect(noticeOf(result)).toBeUndefined();
  });

  test("says on its first page that there may be more", async () => {
    expect(noticeOf(await serve(operation, answer).run("call list")).next).toMatch(/^demo /);
  });

  // A run that starts on the last page has no earlier page to tell these two ends by.
  if (/wraps|404/.test(name)) return;
  test.each([2, 3])("is continued exactly, %i items at a time, by the command in the notice", async (most) => {
    const demo = serve(operation, answer);
    const seen = [];
    for (let next = `demo call list --max-items ${most}`; next && seen.length <= rows.length; ) {
      const result = await demo.run(wordsOf(next).slice(1));
      seen.push(...dataOf(result));
      next = noticeOf(result)?.next;
    }
    expect(seen).toEqual(expected);
  });
});

test("a reply with no cursor is no end where its document gives it no place for one", async () => {
  const noticeFor = async (fields) => {
    const responses = { 200: { description: "", content: { "application/json": { schema: record(fields) } } } };
    const demo = serve({ ...get("cursor"), responses }, () => ({ json: { data: from(0) } }));
    return noticeOf(await demo.run("call list --all-pages"));
  };
  expect(await noticeFor({ data: list(record({})), next_cursor: string })).toBeUndefined();
  expect(await noticeFor({ data: list(record({})) })).toMatchObject({ type: "paging_unknown" });
});

test("a hint never offers the page size as the input that selects a page", async () => {
  const { hint } = noticeOf(await serve(get("#limit"), () => ({ json: from(0) })).run("call list --all-pages"));
  expect(hint).toMatch(/cannot follow the input "limit".*param: PARAMETER/);
});

test("a total that is reached ends a list whose cursor is always sent", async () => {
  const demo = serve(get("cursor"), () => ({ json: { rows: from(0), cursor: "t3", totalCount: 3 } }));
  expect(noticeOf(await demo.run("call list"))).toBeUndefined();
});

test("a documented cursor that is absent is an end, whatever other text the reply has", async () => {
  const schema = record({ owner: string, data: list(record({})), next_cursor: string });
  const responses = { 200: { description: "", content: { "application/json": { schema } } } };
  const demo = serve({ ...get("cursor"), responses }, () => ({ json: { owner: "a7", data: from(0) } }));
  expect(noticeOf(await demo.run("call list --all-pages"))).toBeUndefined();
});

test.each(["offset", "position"])("a documented number named %s is not the cursor that is absent", async (name) => {
  const schema = record({ [name]: integer, onwards: string, data: list(record({})) });
  const responses = { 200: { description: "", content: { "application/json": { schema } } } };
  const demo = serve({ ...get("cursor"), responses }, () => ({ json: { onwards: "k3", data: from(0) } }));
  expect(noticeOf(await demo.run("call list --all-pages"))).toMatchObject({ type: "paging_unknown" });
});

const sizeByProse = param("num_max_rows", integer, { description: "The max number of rows to return" });
test.each([
  ["an offset under another name", get("#index_offset"), "", () => ({ rows: from(0) })],
  ["a page size that only its description names", get(sizeByProse), "", () => ({ rows: from(0) })],
  ["a time that is no id", get("#after", "#limit"), "", () => [{ id: "a-1" }]],
  [
    "a page inside the only item",
    post({ record_offset: integer, record_size: integer }),
    "",
    () => ({ contents: [{ record_offset: 0, record_size: 3, data_rows: from(0) }] }),
  ],
  [
    "a full page from what may be a write",
    { ...post({ limit: integer }), key: "POST /rows/history list" },
    " --limit 3",
    () => ({ result: { publications: from(0) } }),
  ],
])("%s gives paging_unknown after one request", async (_, operation, flags, reply) => {
  const result = await serve(operation, () => ({ json: reply() })).run(`call list --all-pages${flags}`);
  expect(noticeOf(result)).toMatchObject({ type: "paging_unknown" });
  expect(result.requests).toHaveLength(1);
});

test("a first page that was really the list's end gives a notice", async () => {
  const events = rows.map(({ id }) => ({ sequence: id }));
  const demo = serve(get("#offset"), ({ offset = 4 }) => ({ json: events.slice(offset, offset + 3) }));
  expect(noticeOf(await demo.run("call list --all-pages"))).toMatchObject({ type: "count_mismatch" });
});
