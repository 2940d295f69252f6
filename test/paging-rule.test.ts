// The rule of paging, over generated servers: every item once, or a notice, or a failure.
import fc from "fast-check";
import { expect, test } from "vitest";
import { integer, openapi, param, string } from "./support/documents.ts";
import { generated } from "./support/in-process.ts";

const opaque = (id) => `k${id}`;

/** Each turns a page into a reply. `at` is its offset, and `last` its last item. */
const SCHEMES = {
  link: ({ items, at, more }) => ({
    json: items,
    headers: more ? { link: `<?offset=${at + items.length}>; rel=next` } : {},
  }),
  linkWithLast: ({ items, number, pages }) => ({
    json: items,
    headers: {
      link: number < pages ? `<?page=${number + 1}>; rel=next, <?page=${pages}>; rel=last` : "<?page=1>; rel=first",
    },
  }),
  url: ({ items, last, more }) => ({ json: { results: items, next: more ? `/rows?cursor=${opaque(last.id)}` : null } }),
  cursor: ({ items, last, more }) => ({ json: { data: items, next_cursor: more ? opaque(last.id) : null } }),
  lastId: ({ items, more }) => ({ json: { data: items, has_more: more } }),
  page: ({ items }) => ({ json: items }),
  pageWithCount: ({ items, number, pages }) => ({ json: { data: items, page: number, total_pages: pages } }),
  offset: ({ items }) => ({ json: { rows: items } }),
  unknown: ({ items, last, more }) => ({ json: { rows: items, ...(more && { onwards: opaque(last.id) }) } }),
};
const INPUTS = {
  link: "offset",
  linkWithLast: "page",
  url: "cursor",
  cursor: "cursor",
  lastId: "starting_after",
  page: "page",
  pageWithCount: "page",
  offset: "offset",
  unknown: "resume",
};

const FAULTS = {
  none: undefined,
  status500: { status: 500 },
  status404: { status: 404 },
  errors: { json: { errors: [{ message: "limited" }] } },
  message: { json: { message: "Try later" } },
  noBody: { body: "" },
  html: { body: "<html>", headers: { "content-type": "text/html" } },
  cutOff: { body: '{"data":[{"id":1' },
  ignoresPosition: undefined,
};

const servers = fc.record({
  scheme: fc.constantFrom(...Object.keys(SCHEMES)),
  length: fc.integer({ min: 0, max: 30 }),
  cap: fc.integer({ min: 1, max: 7 }),
  statesTotal: fc.boolean(),
  fault: fc.oneof(fc.constant("none"), fc.constantFrom(...Object.keys(FAULTS))),
  change: fc.oneof(fc.constant("none"), fc.constantFrom("insert", "delete")),
  changed: fc.integer({ min: 1, max: 5 }),
  /** The offset from which the fault or the change shows. */
  from: fc.integer({ min: 1, max: 20 }),
  concurrency: fc.constantFrom(1, 4),
});

/** A list in the order of its ids. Items are added and removed at its front. */
function createServer({ scheme, length, cap, statesTotal, fault, change, changed, from }) {
  const original = Array.from({ length }, (_, index) => ({ id: index + 100 }));
  let rows = original;
  const server = { original, isDisturbed: false, survivors: () => original.filter((row) => rows.includes(row)) };

  function offsetOf(url) {
    const given = new URL(url).searchParams.get(INPUTS[scheme]);
    if (given === null || fault === "ignoresPosition") return 0;
    if (INPUTS[scheme] === "page") return (Number(given) - 1) * cap;
    if (INPUTS[scheme] === "offset") return Number(given);
    return rows.filter(({ id }) => id <= Number(given.replace("k", ""))).length;
  }

  function disturb() {
    const added = Array.from({ length: changed }, (_, index) => ({ id: index + 1 }));
    if (rows === original && change === "insert") rows = [...added, ...rows];
    if (rows === original && change === "delete") rows = rows.slice(changed);
    server.isDisturbed ||= rows !== original || FAULTS[fault] !== undefined;
    return FAULTS[fault];
  }

  function reply({ url }) {
    const instead = offsetOf(url) >= from && offsetOf(url) < length ? disturb() : undefined;
    if (instead) return instead;
    const at = offsetOf(url);
    const items = rows.slice(at, at + cap);
    const page = {
      items,
      at,
      last: items.at(-1),
      more: at + cap < rows.length,
      number: at / cap + 1,
      pages: Math.ceil(rows.length / cap),
    };
    const answer = SCHEMES[scheme](page);
    return statesTotal ? { ...answer, headers: { ...answer.headers, "x-total-count": `${rows.length}` } } : answer;
  }
  return Object.assign(server, { reply });
}

test("a walk gives every item once, or says that it may not have, and raises no false alarm", async () => {
  const document = (name) =>
    openapi({ "GET /rows list": { parameters: [param(name, /page|offset/.test(name) ? integer : string)] } });
  const apps = Object.fromEntries(Object.entries(INPUTS).map(([scheme, name]) => [scheme, generated(document(name))]));
  const property = fc.asyncProperty(servers, async (given) => {
    // With no total, nothing shows that positions have moved up under a walk that counts.
    fc.pre(!(given.change === "delete" && !given.statesTotal && /page|offset/.test(INPUTS[given.scheme])));
    const server = createServer(given);
    const line = `call list --all-pages --page-concurrency ${given.concurrency}`;
    const { exitCode, stdout, stderr } = await apps[given.scheme].run(line, { reply: server.reply });
    expect([0, 1, 4]).toContain(exitCode);
    const isHealthy = !server.isDisturbed && given.fault !== "ignoresPosition" && given.scheme !== "unknown";
    if (isHealthy) expect(stderr).toBe("");
    if (exitCode !== 0) return;
    const ids = JSON.parse(stdout).map(({ id }) => id);
    expect(ids).toEqual([...new Set(ids)]);
    if (stderr === "") expect(ids).toEqual(expect.arrayContaining(server.survivors().map(({ id }) => id)));
  });
  await fc.assert(property, { seed: 14, numRuns: 1500 });
});
