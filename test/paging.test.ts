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

const byToken = [["pageToken"], (at) => ({ json: { files: from(at ?? 0), nextPageToken: cursor(at) } })];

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
    expect(dataOf(result)).toEqual(made.json);
    expect(result.stderr).toBe("");
    expect(result.requests).toHaveLength(1);
  }
});

test.each([
  { id: "c1", metadata: {}, locales: ["en"] },
  { name: "a", city: "b", size: 1, tags: rows },
  { droplet: { id: 7, name: "a", tags: ["web"] } },
  { teams: rows, users: rows, note: "kept" },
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
  expect(printed(result)).toBe("1\n2\n");
  expect(noticeOf(result).type).toBe("more_pages");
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
    const result = await listing(...byToken).run("call list --envelope");
    expect(dataOf(result).meta).toMatchObject({ count: 3, pagination: { complete: false, next_token: "3" } });
    expect(result.stderr).toBe("");
  });
});

test("a failed page fails the list, and the hint resumes there", async () => {
  const [parameters, answer] = byToken;
  const demo = listing(parameters, (at) => (at === 6 ? { status: 500 } : answer(at)));
  expect(errorOf(await demo.run("call list --all-pages"), 1).hint).toBe("demo call list --page-token 6 --all-pages");
  const streamed = await demo.run("call list --all-pages --output ndjson");
  expect(streamed.exitCode).toBe(1);
  expect(jsonLines(streamed.stdout)).toEqual(rows.slice(0, 6));
});

test("a later page that is not a list is a failure, and so is more with no way to get it", async () => {
  for (const second of [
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
  expect(printed(endless)).toBe("10000\n");
  expect(noticeOf(endless).type).toBe("more_pages");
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
  expect(printed(result)).toBe('[{"id":9007199254740993},{"id":1.10}]\n');
  expect(result.requests[1].url).toEqual(`${BASE}/rows?starting_after=9007199254740993`);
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

const walk = (parameters, answer, flags = "", operation?) =>
  listing(parameters, answer, operation).run(`call list --all-pages ${flags}`);

describe("a sign of paging that is not understood", () => {
  test.each([
    ["an input", [param("resumeFrom")], { json: from(0) }, "resumeFrom"],
    ["an input's description", [param("pos", string, { description: "For pagination" })], { json: from(0) }, "pos"],
    ["a size with no way onwards", ["limit"], { json: from(0) }, "limit"],
    ["a field", [], { json: { rows, scrollKey: "k" } }, "scrollKey"],
    ["a nested field", [], { json: { rows, nav: { nextToken: "k" } } }, "nav.nextToken"],
    ["a link to the same list", [], { json: { rows, forward: "/rows?p=2" } }, "forward"],
    ["a header", [], { json: rows, headers: { "x-acme-next-marker": "k" } }, "x-acme-next-marker"],
    ["a range with no total", [], { status: 206, json: rows, headers: { "content-range": "0-7/*" } }, "content-range"],
    ["a field that may be the cursor", ["cursor"], { json: { rows, tok: "k3" } }, "cursor"],
    ["a count under another name", [], { json: { items: rows, itemCount: 25 } }, "itemCount"],
    ["a count in a header", [], { json: rows, headers: { "x-result-count": "25" } }, "x-result-count"],
    ["a flag under another name", [], { json: { items: rows, exhaustive: false } }, "exhaustive"],
    ["a first page inside a record", [], { json: { id: 1, tracks: { items: rows, next: "/tracks?p=2" } } }, "tracks"],
    ["JSON that is labelled as text", ["cursor"], { json: rows, headers: { "content-type": "text/plain" } }, "cursor"],
    ["the server's own admission", [], { json: { items: rows, incomplete_results: true } }, "incomplete_results"],
  ])("%s gives paging_unknown, with its name", async (_, parameters, answer, name) => {
    for (const flags of ["", "--all-pages"]) {
      const notice = noticeOf(await listing(parameters, () => answer).run(`call list ${flags}`));
      expect(notice).toMatchObject({ type: "paging_unknown", hint: expect.stringContaining(`"${name}"`) });
    }
  });

  test("has a hint that shows a declaration", async () => {
    const { hint } = noticeOf(await walk([], () => ({ json: { rows, scrollKey: "k" } })));
    expect(hint).toContain('x-reins-paging: {style: cursor, param: PARAMETER, next: "scrollKey"}');
  });

  test("is settled by declaring that nothing pages", async () => {
    const result = await walk(["limit"], () => ({ json: rows }), "", { "x-reins-paging": { style: "none" } });
    expect(noticeOf(result)).toBeUndefined();
  });

  test("a server that ignores the page number has not shown that its list is whole", async () => {
    const result = await walk(["page"], () => ({ json: from(0) }));
    expect(dataOf(result)).toEqual(from(0));
    expect(noticeOf(result).type).toBe("paging_unknown");
  });

  test("an offset that counts pages has not shown that its list is whole, and one that counts items has", async () => {
    expect(noticeOf(await walk(["offset"], (at = 0) => ({ json: from(at * 3) }))).type).toBe("paging_unknown");
    expect(noticeOf(await walk(["offset"], (at = 0) => ({ json: rows.slice(at) })))).toBeUndefined();
  });

  test("a CSV reply from an operation that pages says so", async () => {
    const result = await walk(["page"], () => ({ body: "id\n1\n", headers: { "content-type": "text/csv" } }));
    expect(noticeOf(result).type).toBe("paging_unknown");
  });

  test.each([
    [[], { json: rows, headers: { "x-nextjs-cache": "HIT" } }],
    [["pageToken"], { json: { kind: "drive#list", etag: "x1", files: rows, nextSyncToken: "s" } }],
    [[param("after", { ...string, format: "date-time" })], { json: rows }],
    [[], { json: { rows, self: "/rows?sort=id", total: 8 } }],
  ])("there is none in a plain list (%#)", async (parameters, answer) => {
    const result = await walk(parameters, () => answer);
    expect(noticeOf(result)).toBeUndefined();
    expect(result.requests).toHaveLength(1);
  });
});

describe("a later page", () => {
  const thenGives = (later) => (at) => (at ? later : { json: { code: 0, data: from(0), next_cursor: "3" } });

  test.each([
    [{ json: { errors: [{ message: "limited" }] } }],
    [{ json: { data: [], errors: [{ message: "limited" }] } }],
    [{ json: { code: 429, data: [] } }],
    [{ json: { message: "Try later" } }],
    [{ json: { ok: false, error: "ratelimited" } }],
    [{ json: { data: { message: "Try later" } } }],
    [{ json: "busy" }],
    [{ body: "" }],
    [{ status: 204, body: "" }],
  ])("that is %j fails the walk, and the hint resumes there", async (later) => {
    expect(errorOf(await walk(["cursor"], thenGives(later)), 1).hint).toBe("demo call list --cursor 3 --all-pages");
  });

  test("that is cut off fails as the network's fault", async () => {
    expect(errorOf(await walk(["cursor"], thenGives({ body: '{"data":[{"id"' })), 4).type).toBe("network");
  });

  test.each([[{ json: { code: 0, data: [] } }], [{ json: { code: 0 } }], [{ json: { data: null } }]])(
    "that is %j ends the list",
    async (later) => {
      expect(noticeOf(await walk(["cursor"], thenGives(later)))).toBeUndefined();
    },
  );

  test.each([[{ status: 204, body: "" }], [{ json: null }], [{ status: 404 }]])(
    "that nothing promised, after a short one, may be %j",
    async (later) => {
      const result = await walk(["page"], (n = 1) => (n > 3 ? later : { json: byPage(n) }));
      expect(noticeOf(result)).toBeUndefined();
    },
  );

  test.each([400, 404, 500])("that answers %i after a full one is a failure", async (status) => {
    expect(errorOf(await walk(["page"], (n = 1) => (n > 2 ? { status } : { json: byPage(n) })), 1).status).toBe(status);
  });

  test("that answers 500 after a short one is a failure too", async () => {
    const result = await walk(["page"], (n = 1) => (n > 3 ? { status: 500 } : { json: byPage(n) }));
    expect(errorOf(result, 1).status).toBe(500);
  });

  test("that is the first again, under a promise of more, is a failure", async () => {
    const result = await walk(["cursor"], () => ({ json: { rows, next_cursor: "1" } }));
    expect(errorOf(result, 1).subtype).toBe("pagination_incomplete");
  });

  test("that has lost its links before the last page says so", async () => {
    const link = '</rows?page=2>; rel="next", </rows?page=3>; rel="last"';
    const result = await walk(["page"], (n = 1) => ({ json: byPage(n), headers: n === 1 ? { link } : {} }));
    expect(noticeOf(result).type).toBe("paging_unknown");
  });
});

describe("totals", () => {
  test("fewer items than the total give both figures", async () => {
    const result = await walk(["offset"], (at = 0) => ({ json: { total: 99, items: from(at) } }));
    expect(dataOf(result)).toEqual(rows);
    expect(noticeOf(result)).toMatchObject({ type: "count_mismatch", count: 8, total: 99 });
  });

  test("a total that changes gives both totals", async () => {
    const answer = (at = 0) => ({ json: { total: at ? 7 : 8, items: from(at && at + 1) } });
    expect(noticeOf(await walk(["offset"], answer)).message).toContain("from 8 to 7");
    expect(dataOf(await walk(["offset"], answer, "--envelope")).meta.pagination).toEqual({
      complete: false,
      total: 7,
      count_mismatch: { received: 7, first_total: 8 },
    });
  });

  test("one page that ends below its total says so", async () => {
    const result = await listing([], () => ({ json: { total_count: 9, rows, has_more: false } })).run("call list");
    expect(noticeOf(result)).toMatchObject({ type: "count_mismatch", count: 8, total: 9 });
  });

  test.each([
    ["the walk starts midway", "--offset 3", () => 8],
    ["items are skipped", "--skip-items 4", () => 8],
    ["the total counts what is left", "", (at) => 8 - at],
    ["the total is the page's length", "", (at) => from(at).length],
  ])("nothing is said where %s", async (_, flags, total) => {
    const result = await walk(["offset"], (at = 0) => ({ json: { total_count: total(at), rows: from(at) } }), flags);
    expect(noticeOf(result)).toBeUndefined();
  });

  test.each(["", "--max-items 2", "--max-pages 1"])("the notice of `list %s` has the total", async (flags) => {
    const demo = listing(["offset"], (at = 0) => ({ json: { total: 8, items: from(at) } }));
    expect(noticeOf(await demo.run(`call list ${flags}`))).toMatchObject({ type: "more_pages", total: 8 });
  });
});

describe("an item that comes twice", () => {
  const pages =
    (...all) =>
    (at = 0) => ({ json: { data: all[at], next_cursor: all[at + 1] && `${at + 1}` } });

  test("is printed once", async () => {
    const result = await walk(["cursor"], pages(from(0), from(2), from(5)));
    expect(dataOf(result)).toEqual(rows);
    expect(noticeOf(result)).toBeUndefined();
  });

  test("is printed once if it has changed, with a notice", async () => {
    const result = await walk(["cursor"], pages(from(0), [{ id: 3, seen: 1 }, ...rows.slice(3)]));
    expect(dataOf(result)).toEqual(rows);
    expect(noticeOf(result).type).toBe("count_mismatch");
  });

  test("is told by its name and its place, if it has no id", async () => {
    const [a, b, c] = ["a", "b", "c"].map((name) => ({ name }));
    expect(dataOf(await walk(["cursor"], pages([a, b], [b, c])))).toEqual([a, b, c]);
  });

  test.each([
    ["equal readings", [0, 0], [0, 0], [0]],
    ["equal records", [{ v: 1 }, { v: 1 }], [{ v: 1 }]],
    ["one id in two types", [{ id: 1, type: "user" }], [{ id: 1, type: "team" }]],
    [
      "events of one subject",
      [
        { id: 1, at: 1 },
        { id: 1, at: 2 },
      ],
      [{ id: 1, at: 3 }],
    ],
    [
      "rounds of sensors",
      [
        { id: 1, at: 1 },
        { id: 2, at: 1 },
      ],
      [
        { id: 1, at: 2 },
        { id: 2, at: 2 },
      ],
    ],
  ])("is not confused with %s", async (_, ...all) => {
    const result = await walk(["cursor"], pages(...all));
    expect(dataOf(result)).toEqual(all.flat());
    expect(noticeOf(result)).toBeUndefined();
  });

  test("is kept, with a notice, where nothing identifies it", async () => {
    const result = await walk(["cursor"], pages(["a", "b"], ["b", "c"]));
    expect(dataOf(result)).toEqual(["a", "b", "b", "c"]);
    expect(noticeOf(result).type).toBe("count_mismatch");
  });
});

describe("pages with several lists", () => {
  const sync = (at = 0) => ({
    json: { added: from(at).slice(0, 1), modified: from(at).slice(1), next_cursor: cursor(at) },
  });
  const ids = (...all) => all.map((id) => ({ id }));

  test("print as one object", async () => {
    expect(dataOf(await walk(["cursor"], sync))).toEqual({ added: ids(1, 4, 7), modified: ids(2, 3, 5, 6, 8) });
  });

  test("stream as that object with one item a line", async () => {
    const result = await walk(["cursor"], sync, "--output ndjson --max-items 2");
    expect(jsonLines(printed(result))).toEqual([{ added: ids(1) }, { modified: ids(2) }]);
    expect(noticeOf(result).next).toContain("--skip-items 2");
  });

  test("keep related records once, and do not count them", async () => {
    const answer = (at = 0) => ({ json: { data: from(at), included: ids(90, 91 + at), next_cursor: cursor(at) } });
    expect(dataOf(await walk(["cursor"], answer, "--max-items 6"))).toEqual({
      data: rows.slice(0, 6),
      included: ids(90, 91, 94),
    });
  });

  test("keep the lists in an object beside the main one, and a legend once", async () => {
    const answer = (at = 0) => ({
      json: { columns: ["id"], data: from(at), includes: { users: ids(90 + at) }, next_cursor: cursor(at) },
    });
    expect(dataOf(await walk(["cursor"], answer))).toEqual({
      columns: ["id"],
      data: rows,
      includes: { users: ids(90, 93, 96) },
    });
  });

  test("keep a list that only some pages have", async () => {
    const answer = (at) => ({ json: at ? { items: rows } : { prefixes: ["a/"], nextPageToken: "1" } });
    expect(dataOf(await walk(["pageToken"], answer))).toEqual({ prefixes: ["a/"], items: rows });
  });

  test("give one array where the list is declared", async () => {
    const paging = { "x-reins-paging": { style: "cursor", items: "added" } };
    expect(dataOf(await walk(["cursor"], sync, "", paging))).toEqual(ids(1, 4, 7));
  });

  test("join items that are keyed by id", async () => {
    const byId = (some) => Object.fromEntries(some.map((row) => [`r${row.id}`, row]));
    const wrapped = await walk(["cursor"], (at = 0) => ({ json: { rows: byId(from(at)), next_cursor: cursor(at) } }));
    expect(dataOf(wrapped)).toEqual({ rows: byId(rows) });
    expect(dataOf(await walk(["offset"], (at = 0) => ({ json: byId(from(at)) })))).toEqual(byId(rows));
  });
});

describe("a POST that may write", () => {
  const run = (json, flags) =>
    generated(openapi({ "POST /rows/process process": takes(record({ offset: integer })) }), {
      reply: () => ({ json }),
    }).run(`call process ${flags}`);

  test.each(["", "--all-pages"])("is sent once by `process %s`, and says that its list may go on", async (flags) => {
    const result = await run({ total: 99, rows }, flags);
    expect(result.requests).toHaveLength(1);
    expect(noticeOf(result).total).toBe(99);
  });
});
