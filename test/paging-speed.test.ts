// What makes a walk quick where there is latency: the largest page, and several pages at once.
import { setImmediate as nextTurn } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { integer, openapi, param } from "./support/documents.ts";
import { generated } from "./support/in-process.ts";
import { dataOf, errorOf, noticeOf } from "./support/outcome.ts";

const rows = Array.from({ length: 100 }, (_, id) => ({ id }));
const queryOf = ({ url }) =>
  Object.fromEntries([...new URL(url).searchParams].map(([name, text]) => [name, Number(text)]));

describe("the page size", () => {
  function sized(schema, description?, refuses = (_) => false) {
    const parameters = [
      param("page", { ...integer, default: 1 }),
      param("per_page", { ...integer, ...schema }, { description }),
    ];
    function reply(request) {
      const { page = 1, per_page: size = 10 } = queryOf(request);
      return refuses(size)
        ? { status: 422 }
        : { json: rows.slice((page - 1) * size, page * size), headers: { "x-total-count": "100" } };
    }
    return generated(openapi({ "GET /rows list": { parameters } }), { reply });
  }
  const firstSize = async (demo, flags = "") =>
    queryOf((await demo.run(`call list --all-pages ${flags}`)).requests[0]).per_page;

  test.each([
    [{ maximum: 40 }, undefined, 40],
    [{ enum: [10, 25, 50] }, undefined, 50],
    [{ maximum: 50_000 }, undefined, 10_000],
    [{ maximum: 2 ** 31 - 1 }, undefined, undefined],
    [{ default: 40, maximum: 40 }, undefined, undefined],
    [{}, "The number of results per page (max 100).", 100],
    [{}, "Default is 20. The maximum allowed value is `500`.", 500],
    [{}, "A value between 1 and 250. The default is 50.", 250],
    [{}, "Allowed values 1-100, default is 25.", 100],
    [{}, "It cannot exceed 1,000.", 1000],
    [{}, "Items to get (200 max)", 200],
    [{}, "Up to 250, or a maximum of 25 with content.", 25],
    [{}, "Maximum number of results. Defaults to 40.", undefined],
    [{}, "Added in version 1.5 to 2.0.", undefined],
  ])("for %j and %j is %s", async (schema, description, size) => {
    expect(await firstSize(sized(schema, description))).toBe(size);
  });

  test("is the user's own, where the user chose a size or a page", async () => {
    expect(await firstSize(sized({ maximum: 40 }), "--per-page 7")).toBe(7);
    expect(await firstSize(sized({ maximum: 40 }), "--page 3")).toBeUndefined();
  });

  test("is left out where the server refuses it", async () => {
    const demo = sized({ maximum: 40 }, undefined, (size) => size > 10);
    expect(dataOf(await demo.run("call list --all-pages"))).toEqual(rows);
  });

  test("is part of the command that resumes at a page", async () => {
    const result = await sized({ maximum: 40 }).run("call list --max-items 45");
    expect(noticeOf(result).next).toBe("demo call list --per-page 40 --page 2 --max-items 45 --skip-items 5");
  });
});

describe("pages whose last is known", () => {
  const SIGNALS = {
    "a Link header": (page) => ({
      link: page < 10 ? `<?page=${page + 1}>; rel=next, <?page=10>; rel=last` : "<?page=1>; rel=first",
    }),
    "a total": () => ({ "x-total-count": "100" }),
    "a page count": () => ({ "x-total-pages": "10" }),
  };

  /** Later pages answer sooner than earlier ones. `atOnce` has the number of open requests as each one started. */
  function slow(signal, instead = (_page, _attempt) => undefined) {
    const atOnce = [];
    const attempts = {};
    let open = 0;
    async function reply(request) {
      const { page = 1 } = queryOf(request);
      attempts[page] = (attempts[page] ?? 0) + 1;
      atOnce.push(++open);
      for (let turn = 0; turn < 200 - page * 10; turn++) await nextTurn();
      open--;
      return instead(page, attempts[page]) ?? { json: rows.slice(page * 10 - 10, page * 10), headers: signal(page) };
    }
    const parameters = [param("page", { ...integer, default: 1 })];
    return { ...generated(openapi({ "GET /rows list": { parameters } }), { reply }), atOnce };
  }

  test.each(Object.entries(SIGNALS))("by %s come four at once, and print in order", async (_, signal) => {
    const demo = slow(signal);
    expect(dataOf(await demo.run("call list --all-pages"))).toEqual(rows);
    expect(Math.max(...demo.atOnce)).toBe(4);
    expect(demo.atOnce.length).toBeLessThanOrEqual(11);
  });

  test("come one at a time with --page-concurrency 1, and where the last is not known", async () => {
    for (const [demo, flags] of [
      [slow(SIGNALS["a total"]), "--page-concurrency 1"],
      [slow(() => ({})), ""],
    ]) {
      expect(dataOf(await demo.run(`call list --all-pages ${flags}`))).toEqual(rows);
      expect(Math.max(...demo.atOnce)).toBe(1);
    }
  });

  test("come one at a time after a rate limit", async () => {
    const demo = slow(SIGNALS["a total"], (page, attempt) =>
      page > 1 && page < 6 && attempt === 1 ? { status: 429 } : undefined,
    );
    expect(dataOf(await demo.run("call list --all-pages"))).toEqual(rows);
    expect(new Set(demo.atOnce.slice(5))).toEqual(new Set([1]));
  });

  test("are not asked for beyond --max-items", async () => {
    const result = await slow(SIGNALS["a Link header"]).run("call list --max-items 25");
    expect(dataOf(result)).toEqual(rows.slice(0, 25));
    expect(result.requests).toHaveLength(3);
  });

  test("fail at the first that fails, whichever failed sooner", async () => {
    const demo = slow(SIGNALS["a total"], (page) => (page === 3 || page === 5 ? { status: 500 } : undefined));
    expect(errorOf(await demo.run("call list --all-pages"), 1).hint).toBe("demo call list --page 3 --all-pages");
  });

  test("lose nothing where a page is shorter than was foreseen", async () => {
    const reply = (request) => {
      const { offset = 0 } = queryOf(request);
      return { json: { total: 100, rows: rows.slice(offset, offset + (offset === 20 ? 4 : 10)) } };
    };
    const demo = generated(openapi({ "GET /rows list": { parameters: [param("offset", integer)] } }), { reply });
    expect(dataOf(await demo.run("call list --all-pages"))).toEqual(rows);
  });
});

test("--page-concurrency yields to an input of that name", async () => {
  const demo = generated(openapi({ "GET /rows list": { parameters: [param("page_concurrency", integer)] } }));
  expect((await demo.sent("call list --page-concurrency 99")).url).toContain("page_concurrency=99");
});
