// What is shown when less is better: brief output for agents, and text for people.
import { describe, expect, test } from "vitest";
import { gives, integer, list, openapi, param, record, string, takes } from "./support/documents.ts";
import { generated } from "./support/in-process.ts";
import { dataOf, jsonLines, noticeOf, printed } from "./support/outcome.ts";

const issue = (number) => ({
  url: `https://api.test/issues/${number}`,
  node_id: `SXNzdWU${number}`,
  id: number + 100,
  number,
  body: "x".repeat(900),
  closed_at: null,
  locked: false,
  user: { avatar_url: "https://api.test/a.png", login: "ana", id: 4 },
  labels: [{ id: 9, name: "bug", color: "f00" }],
  title: `Issue ${number}`,
  state: "open",
});
const briefIssue = (number) => ({
  id: number + 100,
  number,
  title: `Issue ${number}`,
  state: "open",
  user: { login: "ana" },
  labels: [{ name: "bug" }],
});

const document = openapi({
  "GET /rows list": {
    parameters: [param("cursor")],
    ...gives(list(record({ tier: { enum: ["gold", "tin"] }, owner: record({ login: string }) }))),
  },
  "GET /rows/{row_ref}/parts listParts": {},
  "POST /rows make": takes(record({ a: integer, b: integer })),
});
const demo = (json, more?) => generated(document, { reply: () => ({ json, ...more }) });
const brief = async (json) => dataOf(await demo(json).run("call list --output brief"));

describe("--output brief", () => {
  test.each([
    ["a list", [issue(1), issue(2)], [briefIssue(1), briefIssue(2)]],
    ["one object", issue(1), briefIssue(1)],
    [
      "a wrapper, with its total",
      { total_count: 1, facets: { a: 1 }, items: [issue(1)] },
      { total_count: 1, items: [briefIssue(1)] },
    ],
    ["one object in a wrapper", { data: issue(1) }, { data: briefIssue(1) }],
    [
      "fields under metadata and status",
      [
        {
          metadata: { name: "web", namespace: "shop", uid: "u", managedFields: [{}] },
          spec: { containers: [{}] },
          status: { phase: "Running" },
        },
      ],
      [{ metadata: { namespace: "shop", name: "web" }, status: { phase: "Running" } }],
    ],
    ["plain values", ["a", 1], ["a", 1]],
  ])("of %s", async (_, json, expected) => {
    expect(await brief(json)).toEqual(expected);
  });

  test("keeps the id that another command takes, and a field with choices", async () => {
    const rows = ["gold", "tin"].map((tier, at) => ({
      a: 1,
      b: at,
      c: at,
      id: at,
      name: `n${at}`,
      ref: `r${at}`,
      tier,
    }));
    expect((await brief(rows))[0]).toEqual({ id: 0, ref: "r0", name: "n0", tier: "gold" });
  });

  test("keeps a reference to something that other commands manage", async () => {
    expect(await brief([{ id: 1, name: "a", state: "b", trace_id: "t", row_id: 7 }])).toEqual([
      { id: 1, name: "a", state: "b", row_id: 7 },
    ]);
  });

  test("keeps fields that tell items apart where none has a usual name", async () => {
    const rows = [1, 2].map((n) => ({ same: "x", link: `https://api.test/${n}`, iata: `A${n}` }));
    expect(await brief(rows)).toEqual([{ iata: "A1" }, { iata: "A2" }]);
  });

  test("cuts a text that stands in for a name", async () => {
    expect((await brief([{ id: 1, body: "x".repeat(900) }]))[0].body).toBe(`${"x".repeat(120)}…`);
  });

  test("still says that a list goes on, gives way to --pick, and comes before --jq", async () => {
    const paged = demo({ items: [issue(1)], next_cursor: "c" });
    expect(noticeOf(await paged.run("call list --output brief")).type).toBe("more_pages");
    expect(dataOf(await paged.run("call list --output brief --pick items.locked"))).toEqual({
      items: [{ locked: false }],
    });
    expect(dataOf(await paged.run("call list --output brief --jq .items[0]"))).toEqual(briefIssue(1));
  });

  test("works on a stream and in a batch", async () => {
    const stream = demo(undefined, {
      body: `${JSON.stringify(issue(1))}\n`,
      headers: { "content-type": "application/x-ndjson" },
    });
    expect(jsonLines(printed(await stream.run("call list --output brief")))).toEqual([briefIssue(1)]);
    const batch = await demo([issue(1)]).run("batch --input-file - --output brief", {
      stdin: '{"argv":["call","list"]}',
    });
    expect(dataOf(batch).data).toEqual([briefIssue(1)]);
  });
});

describe("on a terminal", () => {
  const onTerminal = (app, line) => app.run(line, { terminal: { columns: 100 }, env: { NO_COLOR: "1" } });

  test("a table has the brief fields", async () => {
    const [head, first] = printed(await onTerminal(demo([issue(1), issue(2)]), "call list --output human")).split("\n");
    expect(head.split(/ +/)).toEqual(["id", "number", "title", "state", "user.login", "labels.name"]);
    expect(first).toMatch(/^101 +1 +Issue 1 +open +ana +bug$/);
  });

  test("one object starts with what matters, and ends with its long text", async () => {
    const lines = printed(await onTerminal(demo(issue(1)), "call list --output human"))
      .trimEnd()
      .split("\n");
    expect(lines.slice(0, 4).map((line) => line.split(" ")[0])).toEqual(["id", "number", "title", "state"]);
    expect(lines.at(-2)).toMatch(/^body/);
  });

  test("an error is a sentence, its other problems and a next step", async () => {
    const { stderr } = await onTerminal(demo({}), "call make --a x --b y");
    expect(stderr).toMatch(/^Error: --a .*\n {2}--b .*\nTry: demo describe rows create rows/);
  });

  test("an error is still JSON where JSON was asked for", async () => {
    expect(JSON.parse((await onTerminal(demo({}), "call make --a x --json")).stderr).ok).toBe(false);
  });

  test("a write with an empty reply says that it is done, which it does not in a pipe", async () => {
    const empty = demo(undefined, { status: 204 });
    expect((await onTerminal(empty, "call make")).stderr).toMatch(/^Done\./);
    expect((await empty.run("call make")).stderr).toBe("");
  });
});

test.each([
  ["", ["tier", "owner"]],
  ["tier,owner.", ["tier,owner.login"]],
])("completion offers the reply's fields after --pick %s", async (typed, words) => {
  const result = await demo({}).run(["completion", "__complete", "--", "call", "list", "--pick", typed]);
  expect(printed(result).trimEnd().split("\n")).toEqual(words);
});

test("the guide fits in 1,600 bytes whatever the app is called, and --full has the rest", async () => {
  for (const name of ["demo", "a-very-long-name-for-an-application-that-someone-chose"]) {
    const app = generated(document, { name, context: ["tenant_id", "region"] });
    expect(Buffer.byteLength(printed(await app.run("agents")))).toBeLessThanOrEqual(1600);
    expect(printed(await app.run("agents --full"))).toContain("Exit codes");
  }
});
