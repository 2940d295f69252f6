import { describe, expect, test } from "vitest";
import { defineCommand } from "../src/index.ts";
import { integer, openapi, param, record, string, takes } from "./support/documents.ts";
import { BASE, declared, generated } from "./support/in-process.ts";
import { dataOf, errorOf, jsonLines, noticeOf, printed } from "./support/outcome.ts";

const rows = Array.from({ length: 8 }, (_, index) => ({ id: index + 1 }));
const from = (start) => rows.slice(start, start + 3);
const NUMBERS = /^(page|offset|limit|startAt|\$skip|page\[number\])$/;

/** An app with one list. `answer(at, request)` gets the first parameter's value as a number, if it was sent. */
function listing(parameters, answer, operation = {}) {
  const declaredAs = parameters.map((one) => (one.name ? one : param(one, NUMBERS.test(one) ? integer : string)));
  const reply = (request) => {
    const sent = new URL(request.url).searchParams.get(declaredAs[0]?.name ?? "p");
    return answer(sent === null ? undefined : Number(sent), request);
  };
  return generated(openapi({ "GET /rows list": { parameters: declaredAs, ...operation } }), { reply });
}

const after = (at = 0) => (at + 3 < rows.length ? at + 3 : null);
const cursor = (at) => after(at)?.toString();
const byPage = (page = 1) => from((page - 1) * 3);

const SCHEMES = {
  "a Link header": [
    [],
    (at = 0) => ({
      json: from(at),
      headers: after(at) && { link: `<?p=${after(at)}>; title="a, <b>"; rel="next last"` },
    }),
  ],
  "a Link header on declared pages": [
    ["page"],
    (n = 1) => ({
      json: byPage(n),
      headers: { link: n < 3 ? `</rows?page=${n + 1}>; rel=next` : "</rows>; rel=first" },
    }),
  ],
  "pages with no signal": [["page", "limit"], (n) => ({ json: byPage(n) })],
  "pages that count from 0 without saying so": [["page"], (n = 0) => ({ json: from(n * 3) })],
  "pages that count from 0 and say so": [
    [param("page", { ...integer, default: 0 })],
    (n = 0) => ({ json: { content: from(n * 3), last: n === 2 } }),
  ],
  "a server that pages only when asked to": [["page"], (n) => ({ json: n ? byPage(n) : rows })],
  "a server that repeats its last page": [["page"], (n = 1) => ({ json: byPage(Math.min(n, 3)) })],
  "a server that wraps to its first page": [["page"], (n = 1) => ({ json: byPage(((n - 1) % 3) + 1) })],
  "a server that answers 404 past the end": [["page"], (n = 1) => (n > 3 ? { status: 404 } : { json: byPage(n) })],
  "a total that is the page's length": [["page"], (n) => ({ json: byPage(n), headers: { "x-total-count": "3" } })],
  "a total that is too high": [["offset"], (at = 0) => ({ json: { total: 99, items: from(at) } })],
  "a next page's number": [
    ["page"],
    (n = 1) => ({ json: { data: byPage(n), meta: { pagination: { next_page: n < 3 ? n + 1 : null } } } }),
  ],
  "a next page in a header": [
    ["page"],
    (n = 1) => ({ json: byPage(n), headers: { "x-next-page": n < 3 ? `${n + 1}` : "" } }),
  ],
  "JSON:API": [
    ["page[number]"],
    (n = 1) => ({
      json: {
        data: byPage(n),
        included: rows,
        links: { next: n < 3 ? `${BASE}/rows?page%5Bnumber%5D=${n + 1}` : null },
      },
    }),
  ],
  HAL: [
    [],
    (at = 0) => ({
      json: {
        _embedded: { rows: from(at) },
        _links: { self: { href: "/rows" }, next: after(at) && { href: `/rows?p=${after(at)}` } },
      },
    }),
  ],
  OData: [
    ["$skip"],
    (at = 0) => ({
      json: { value: from(at), "@odata.nextLink": after(at) ? `${BASE}/rows?$skip=${after(at)}` : undefined },
    }),
  ],
  startAt: [["startAt"], (at = 0) => ({ json: { startAt: at, total: 8, issues: from(at) } })],
  "a page token": [["pageToken"], (at) => ({ json: { files: from(at ?? 0), nextPageToken: cursor(at) } })],
  "an empty page before the last": [
    ["pageToken"],
    (at = 0) => ({
      json:
        at === 0 ? { nextPageToken: "1" } : { files: from(at - 1), nextPageToken: at < 7 ? `${at + 3}` : undefined },
    }),
  ],
  "a cursor that is sent even at the end": [
    ["cursor"],
    (at = 0) => ({ json: { entries: from(at), cursor: `${at + 3}`, has_more: !!after(at) } }),
  ],
  "a cursor inside a wrapper": [
    ["after"],
    (at = 0) => ({
      json: { data: { nodes: from(at), pageInfo: { endCursor: `${at + 3}`, hasNextPage: !!after(at) } } },
    }),
  ],
  "a cursor under paging.next": [
    ["after"],
    (at) => ({ json: { results: from(at ?? 0), paging: after(at) && { next: { after: cursor(at) } } } }),
  ],
  "a cursor beside a page count": [
    ["cursor", "page"],
    (at) => ({ json: { errors: [], result: from(at ?? 0), result_info: { cursor: cursor(at) ?? "" } } }),
  ],
  "the last id": [["starting_after"], (at = 0) => ({ json: { data: from(at), has_more: !!after(at) } })],
  "the last id with no flag": [["after"], (at = 0) => ({ json: from(at) })],
  "a cursor that ends by repeating itself": [
    ["cursorMark"],
    (at = 0) => ({ json: { response: { docs: from(at) }, nextCursorMark: `${Math.min(at + 3, 9)}` } }),
  ],
  "a cursor deep in a wrapper": [
    ["after"],
    (at = 0) => ({
      json: {
        data: { me: { repos: { nodes: from(at), pageInfo: { endCursor: `${at + 3}`, hasNextPage: !!after(at) } } } },
      },
    }),
  ],
  "the last key": [
    ["ExclusiveStartName"],
    (at) => ({ json: { Tables: from(at ?? 0), LastEvaluatedName: cursor(at) } }),
  ],
  "records sent beside the list": [
    ["cursor"],
    (at) => ({ json: { users: rows.concat(rows), rows: from(at ?? 0), next_cursor: cursor(at) } }),
  ],
  "an empty page that promises more": [
    ["page"],
    (n = 1) => ({ json: { values: n === 2 ? [] : byPage(n - Number(n > 1)), isLast: n === 4 } }),
  ],
  "a declared scheme": [
    ["pos"],
    (at) => ({ json: { a: rows, b: from(at ?? 0), go: { on: cursor(at) } } }),
    { "x-reins-paging": { style: "cursor", param: "pos", next: "go.on", items: "b" } },
  ],
};

describe.each(Object.entries(SCHEMES))("%s", (name, scheme) => {
  test("is followed to its end", async () => {
    const result = await listing(...scheme).run("call list --all-pages");
    expect([dataOf(result), result.stderr]).toEqual([rows, ""]);
  });

  // A run that starts on the last page has no earlier page to tell these two ends by.
  if (/wraps|404/.test(name)) return;
  test("is continued exactly by the command in the notice", async () => {
    const demo = listing(...scheme);
    const seen = [];
    for (let line = ["call", "list", "--max-items", "2"]; line && seen.length <= rows.length; ) {
      const result = await demo.run(line);
      seen.push(...dataOf(result));
      line = noticeOf(result)
        ?.next.match(/'[^']*'|\S+/g)
        .slice(1)
        .map((word) => word.replace(/^'|'$/g, ""));
    }
    expect(seen).toEqual(rows);
  });
});

test("a cursor in a POST body is followed, and the rest of the body is kept", async () => {
  const reply = ({ body }) => {
    const at = Number(JSON.parse(body).start_cursor ?? 0);
    return { json: { results: from(at), next_cursor: cursor(at) ?? null } };
  };
  const demo = generated(openapi({ "POST /rows/search find": takes(record({ q: string, start_cursor: string })) }), {
    reply,
  });
  const result = await demo.run("call find --q a --all-pages");
  expect(dataOf(result)).toEqual(rows);
  expect(result.requests.at(-1).body).toBe('{"q":"a","start_cursor":"6"}');
  expect(noticeOf(await demo.run("call find --q a")).next).toBe("demo call find --q a --start-cursor 3");
});

test("a write is not repeated in search of more pages", async () => {
  const demo = generated(openapi({ "POST /marks add": takes(record({ page: integer })) }), {
    reply: () => ({ json: { tags: rows } }),
  });
  expect((await demo.sent("call add --page 3 --all-pages")).body).toBe('{"page":3}');
});

test("what a write has made is never taken for a list", async () => {
  const made = {
    json: { number: 7, items: rows, next_url: "/orders/7/pay", has_more: true },
    headers: { link: "</orders>; rel=next" },
  };
  const demo = generated(openapi({ "POST /orders order": {} }), { reply: () => made });
  for (const flags of ["", "--all-pages"]) {
    const result = await demo.run(`call order ${flags}`);
    expect([dataOf(result), result.stderr, result.requests.length]).toEqual([made.json, "", 1]);
  }
});

test.each([
  { id: "c1", metadata: {}, locales: ["en"] },
  { name: "a", city: "b", size: 1, tags: rows },
  { ok: false, error: "no", messages: ["bad"] },
])("a paging flag leaves an object that is no list as it is (%#)", async (json) => {
  expect(dataOf(await listing([], () => ({ json })).run("call list --all-pages"))).toEqual(json);
});

test("a list that cannot be joined still says that it goes on", async () => {
  const csv = listing(["page"], () => ({
    body: "id\n1\n",
    headers: { "content-type": "text/csv", link: "</rows?page=2>; rel=next" },
  }));
  expect(noticeOf(await csv.run("call list")).next).toBe("demo call list --page 2");
  expect(errorOf(await csv.run("call list --all-pages"), 1).subtype).toBe("pagination_incomplete");
});

test("offsets that count from 1, a list read backwards, and links that never end", async () => {
  const idsOf = async (demo, flags = "") =>
    dataOf(await demo.run(`call list --all-pages --jq map(.id) ${flags}`)).join("");
  expect(await idsOf(listing([param("startIndex", integer)], (at = 1) => ({ json: from(at - 1) })))).toBe("12345678");
  const backwards = listing(["ending_before", "starting_after"], (at) => ({
    json: { data: rows.slice(Math.max(at - 4, 0), at - 1), has_more: at > 4 },
  }));
  expect(await idsOf(backwards, "--ending-before 7")).toBe("456123");
  const endless = listing([], (at = 0) => ({ json: from(at), headers: { link: `<?p=${at + 3}>; rel=next` } }));
  expect((await endless.run("call list --all-pages")).requests.length).toBeLessThan(10);
});

test("--max-items ends a stream", async () => {
  const demo = listing([], () => ({ body: "1\n2\n3\n", headers: { "content-type": "application/x-ndjson" } }));
  const result = await demo.run("call list --max-items 2");
  expect([printed(result), noticeOf(result).type]).toEqual(["1\n2\n", "more_pages"]);
});

describe("one page", () => {
  const typeOf = async (parameters, answer, flags = "") =>
    noticeOf(await listing(parameters, () => answer).run(`call list ${flags}`))?.type;
  const withDefault = ["page", param("limit", { ...integer, default: 20 })];

  test("says that more follow when the server does", async () => {
    expect(await typeOf(["page"], { json: from(0), headers: { "x-total-count": "8" } })).toBe("more_pages");
    expect(await typeOf([], { json: { rows, has_more: true } })).toBe("more_pages");
  });

  test("says that more may follow when it may be full", async () => {
    expect(await typeOf(["page", "limit"], { json: from(0) }, "--limit 100")).toBe("paging_unknown");
    expect(await typeOf(withDefault, { json: from(0) }, "--limit 3")).toBe("paging_unknown");
  });

  test("is silent when it is known to be whole, or is no list", async () => {
    expect(await typeOf(withDefault, { json: from(0) })).toBeUndefined();
    expect(await typeOf(["page"], { json: [] })).toBeUndefined();
    expect(await typeOf(["page"], { json: from(0), headers: { "x-total-count": "3" } })).toBeUndefined();
    expect(
      await typeOf([], { json: { id: 1, total: 99, lines: rows, next_action: { url: "https://pay.test/a" } } }),
    ).toBeUndefined();
  });

  test("says so in a reply too large to hold, and in a saved one", async () => {
    const json = {
      items: Array.from({ length: 30_000 }, (_, id) => ({ id, text: "x".repeat(40) })),
      next_cursor: "c2",
    };
    const demo = listing(["cursor"], () => ({ json }));
    expect(noticeOf(await demo.run("call list")).next).toBe("demo call list --cursor c2");
    expect(noticeOf(await demo.run("call list --out page.json")).type).toBe("more_pages");
  });

  test("carries its cursor in the envelope, and not on stderr", async () => {
    const result = await listing(...SCHEMES["a page token"]).run("call list --envelope");
    expect([dataOf(result).meta, result.stderr]).toMatchObject([
      { count: 3, pagination: { complete: false, next_token: "3" } },
      "",
    ]);
  });
});

test("a failed page fails the list, and the hint resumes there", async () => {
  const [parameters, answer] = SCHEMES["a page token"];
  const demo = listing(parameters, (at) => (at === 6 ? { status: 500 } : answer(at)));
  expect(errorOf(await demo.run("call list --all-pages"), 1).hint).toBe("demo call list --page-token 6 --all-pages");
  const streamed = await demo.run("call list --all-pages --output ndjson");
  expect([streamed.exitCode, jsonLines(streamed.stdout)]).toEqual([1, rows.slice(0, 6)]);
});

test("a later page that is not a list is a failure, and so is more with no way to get it", async () => {
  for (const second of [
    { json: { ok: false, error: "ratelimited" } },
    { json: { success: false, result: null } },
    { body: "<html>", headers: { "content-type": "text/html" } },
  ]) {
    const demo = listing(["cursor"], (at) => (at ? second : { json: { rows, next_cursor: "3" } }));
    expect(errorOf(await demo.run("call list --all-pages"), 1).subtype).toBe("pagination_incomplete");
  }
  expect(
    errorOf(await listing([], () => ({ json: { rows, has_more: true } })).run("call list --all-pages"), 1).subtype,
  ).toBe("pagination_incomplete");
});

test("a server that pages for ever is stopped, and the result says so", async () => {
  const endless = await listing(["cursor"], (at = 0) => ({ json: { rows: [at], next_cursor: `${at + 1}` } })).run(
    "call list --all-pages --jq length",
  );
  expect([printed(endless), noticeOf(endless).type]).toEqual(["10000\n", "more_pages"]);
  const stuck = await listing(["cursor"], () => ({ json: { rows, next_cursor: "1" } })).run("call list --all-pages");
  expect([dataOf(stuck), noticeOf(stuck).type]).toEqual([rows, "paging_unknown"]);
});

test("a link to another origin is followed without credentials or added headers", async () => {
  const demo = listing([], (_, { url }) =>
    url.startsWith(BASE) ? { json: [1], headers: { link: "<https://other.test/rows>; rel=next" } } : { json: [2] },
  );
  const result = await demo.run(["call", "list", "--all-pages", "--header", "X-Mine: s3cret"], {
    env: { DEMO_TOKEN: "s3cret" },
  });
  expect(dataOf(result)).toEqual([1, 2]);
  expect(JSON.stringify(result.requests[1])).not.toContain("s3cret");
});

test("merged pages keep their digits", async () => {
  const demo = listing(["starting_after"], (at) => ({
    body: at ? '{"data":[{"id":1.10}],"has_more":false}' : '{"data":[{"id":9007199254740993}],"has_more":true}',
  }));
  const result = await demo.run("call list --all-pages");
  expect([printed(result), result.requests[1].url]).toEqual([
    '[{"id":9007199254740993},{"id":1.10}]\n',
    `${BASE}/rows?starting_after=9007199254740993`,
  ]);
});

test("ctx.paginate gives a result, or items as they come, and honours --max-items", async () => {
  const pages = (ctx) => ctx.paginate("/rows", {}, { style: "offset", param: "at" });
  const last = async (ctx) => {
    let data;
    for await (data of pages(ctx));
    return { data };
  };
  const reply = ({ url }) => ({ json: from(Number(new URL(url).searchParams.get("at"))) });
  const demo = declared({
    reply,
    commands: {
      all: defineCommand({ description: "All", run: pages }),
      last: defineCommand({ description: "Last", run: last }),
    },
  });
  expect(dataOf(await demo.run("all"))).toMatchObject({
    data: rows,
    meta: { count: 8, pagination: { complete: true } },
  });
  expect(dataOf(await demo.run("all --max-items 4")).meta.pagination).toEqual({
    complete: false,
    next: "demo all --max-items 4 --skip-items 4",
  });
  expect(dataOf(await demo.run("last --max-items 1")).data).toEqual({ id: 8 });
  const count = defineCommand({ description: "Count", run: async (ctx) => ({ data: (await pages(ctx)).data.length }) });
  expect(
    noticeOf(await declared({ reply, envelope: false, commands: { count } }).run("count --max-items 2")).type,
  ).toBe("more_pages");
});
