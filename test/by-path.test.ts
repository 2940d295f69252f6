import { describe, expect, test } from "vitest";
import { integer, openapi, param, record, string, takes } from "./support/documents.ts";
import { BASE, generated } from "./support/in-process.ts";
import { errorOf, printed } from "./support/outcome.ts";

const document = openapi({
  "GET /bins listBins": { parameters: [param("page_size", integer), param("label", string)] },
  "POST /bins/ addBin": takes(record({ label: string, max_grams: integer, lid: record({ is_open: string }) })),
  "GET /bins/{id} getBin": {},
  "PATCH /bins/{id} editBin": takes(record({ label: string })),
  "DELETE /bins/{id} dropBin": {},
  "GET /bins/archive getArchive": { "x-reins-hidden": true },
  "POST /bins/{id}/seal_bin sealBin": { summary: "Seal a bin" },
  "GET /depots/{depot}/reports/{name}.{format} getReport": {},
  "GET /stock?view=all allStock": {},
  "GET /rates listRates": {
    parameters: [
      param("amount", record({ value: integer }), { style: "deepObject" }),
      param("q", { example: "?q[name_eq]=a" }),
      param("plain", record({ value: integer })),
    ],
  },
  "POST /chat chat": takes(record({ params: record({}) })),
  "POST /chat#stream streamChat": {},
});
const demo = (options?) => generated(document, options);

describe("a method and a path", () => {
  test.each([
    ["GET /bins", "/bins"],
    ["get /bins/007", "/bins/007"],
    ["GET bins/7", "/bins/7"],
    [`GET ${BASE}/bins/7`, "/bins/7"],
    ["GET /bins/--yes", "/bins/--yes"],
    ["GET /bins/a%2Fb%20c", "/bins/a%2Fb%20c"],
    ["GET /bins/{bin} 7", "/bins/7"],
    ["GET /bins?page_size=5&label=a%26b", "/bins?page_size=5&label=a%26b"],
    ["GET /bins --page-size 5", "/bins?page_size=5"],
    ["POST /bins --label a", "/bins/"],
    ["GET /depots/north/reports/may.2026.csv", "/depots/north/reports/may.2026.csv"],
    ["GET /stock?view=all", "/stock?view=all"],
    ["GET /rates?amount[value]=5&q[a.b][0]=c", "/rates?amount%5Bvalue%5D=5&q%5Ba.b%5D%5B0%5D=c"],
    ["POST /chat", "/chat"],
  ])("%s is sent to %s", async (line, path) => {
    expect((await demo().sent(line)).url).toBe(BASE + path);
  });

  test("the path may start with the base URL's own", async () => {
    expect((await demo({ baseUrl: `${BASE}/v2` }).sent("GET /v2/bins/7")).url).toBe(`${BASE}/v2/bins/7`);
  });

  test("a value in the path wins over the context", async () => {
    const app = demo({ context: ["depot"] });
    const { url } = await app.sent("GET /depots/north/reports/a.csv", { env: { DEMO_DEPOT: "south" } });
    expect(url).toBe(`${BASE}/depots/north/reports/a.csv`);
  });

  test("--for-each fills a segment, which stays one segment", async () => {
    const stdin = '[{"id":1},{"id":"a/b"}]';
    const { requests } = await demo().run("PATCH /bins/{.id} --label x --for-each -", { stdin });
    expect(requests.map(({ url }) => url)).toEqual([`${BASE}/bins/1`, `${BASE}/bins/a%2Fb`]);
  });

  test.each([
    ["GET /bins?page_size=many", "invalid_input"],
    ["GET /bins?colour=red", "unknown_flag"],
    ["GET /rates?plain[value]=5", "unknown_flag"],
    ["GET /stock?view=all&view=some", "unknown_flag"],
    ["GET /bins/..", "invalid_path"],
    ["GET /bins/a%00b", "invalid_path"],
    ["GET https://elsewhere.test/bins/7", "invalid_path"],
    ["GET /crates", "unknown_command"],
    ["GET /bins/archive", "unknown_command"],
    ["get bins", "unknown_command"],
  ])("%s is refused as %s", async (line, subtype) => {
    expect((await demo().refused(line)).subtype).toBe(subtype);
  });

  test("a delete needs --yes, and its hint runs", async () => {
    const { hint } = await demo().refused("DELETE /bins/7", 10);
    expect(hint).toBe("demo call 'DELETE /bins/{id}' 7 --yes");
  });

  test("read-only mode refuses a write", async () => {
    const result = await demo({ readOnly: true }).run("PATCH /bins/7 --label a");
    expect(errorOf(result, 6).type).toBe("policy");
  });

  test.each([
    ["PUT /bins/7", "editBin"],
    ["POST /bins/7/seal", "sealBin"],
  ])("the wrong guess %s suggests the command of %s first", async (line, id) => {
    const { command } = JSON.parse(printed(await demo().run(`describe ${id}`)));
    expect((await demo().refused(line)).suggestions[0].command).toBe(command);
  });

  test("describe finds the operation", async () => {
    expect(JSON.parse(printed(await demo().run("describe POST /bins/7/seal_bin"))).summary).toBe("Seal a bin");
  });

  test.each([
    ['"GET /bins/a%2Fb"', "/bins/a%2Fb"],
    ['"GET /bins/{id}", { id: 7 }', "/bins/7"],
    ['"GET /bins?page_size=5", { label: "a" }', "/bins?page_size=5&label=a"],
  ])("a script's call(%s) is sent to %s", async (args, path) => {
    expect((await demo().sent(["run-script", "--eval", `await call(${args})`])).url).toBe(BASE + path);
  });

  test.each([
    ['"GET /bins/7", { id: 8 }', /given twice/],
    ['"GET /bins?colour=red"', /no parameter "query.colour"/],
    ['"GET /crates"', /has no GET \/crates/],
  ])("a script's call(%s) is refused", async (args, message) => {
    expect((await demo().refused(["run-script", "--eval", `await call(${args})`])).message).toMatch(message);
  });

  test("--help shows the operation", async () => {
    expect(printed(await demo().run("POST /bins/7/seal_bin --help"))).toContain("Seal a bin");
  });
});

test("a flag may be spelled as the document spells its input", async () => {
  const { body } = await demo().sent("call addBin --max_grams 5 --lid.is_open no");
  expect(body).toBe('{"max_grams":5,"lid":{"is_open":"no"}}');
});

test("--params names the flag of a field that has its name", async () => {
  expect((await demo().refused(["call", "chat", "--params", '{"a":1}'])).message).toContain("--body.params");
});

test("--accept is answered with the way to set that header", async () => {
  expect((await demo().refused("GET /bins --accept image/png")).message).toContain("--header 'Accept: …'");
});
