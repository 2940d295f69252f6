import { describe, expect, test } from "vitest";
import { boolean, integer, openapi, record, string, takes } from "./support/documents.ts";
import { generated } from "./support/in-process.ts";
import { dataOf, errorOf, jsonLines, printed } from "./support/outcome.ts";

const fields = { label: string, grams: integer, sealed: boolean, value: { type: ["string", "integer", "null"] } };
const document = openapi({
  "GET /bins/{id} getBin": {},
  "PATCH /bins/{id} editBin": takes(record(fields)),
  "DELETE /bins/{id} dropBin": {},
});
const paths = ({ requests }) => requests.map(({ url }) => new URL(url).pathname);

describe("--for-each", () => {
  const run = (line, stdin, more?) => generated(document).run(`call ${line} --for-each -`, { stdin, ...more });

  test.each([
    ["a JSON array", '[{"id":1},{"id":"007"}]', "{.id}"],
    ["NDJSON", '{"a":{"id":1}}\r\n\r\n{"a":{"id":"007"}}', "{.a.id}"],
    ["an envelope", '{"ok":true,"source":"demo","data":[[1],["007"]]}', "{.0}"],
    ["JSON strings", '"1"\n"007"\n', "{.}"],
    ["plain lines", "\ufeff1\r\n007\r\n", "{.}"],
  ])("reads %s", async (_, stdin, placeholder) => {
    expect(paths(await run(`getBin ${placeholder}`, stdin))).toEqual(["/bins/1", "/bins/007"]);
  });

  test("keeps each value what it was", async () => {
    const stdin =
      '[{"id":"--yes","l":"{.id}","g":9007199254740993,"s":false,"v":"5"},{"id":2,"l":"--help","g":1,"s":true,"v":null}]';
    const result = await run("editBin {.id} --label {.l} --grams {.g} --sealed={.s} --value {.v}", stdin);
    expect(paths(result)).toEqual(["/bins/--yes", "/bins/2"]);
    expect(result.requests.map(({ body }) => body)).toEqual([
      '{"label":"{.id}","grams":9007199254740993,"sealed":false,"value":"5"}',
      '{"label":"--help","grams":1,"sealed":true,"value":null}',
    ]);
  });

  test("takes a whole item as the body", async () => {
    const { requests } = await run("editBin 7 --json-body {.}", '[{"label":"a"}]');
    expect(requests[0].body).toBe('{"label":"a"}');
  });

  test.each([
    ["a missing field", "getBin {.id}", '[{"id":1},{"ID":2}]', "Item 2: It has no {.id}. Did you mean {.ID}?"],
    ["a null argument", "getBin {.id}", '[{"id":1},{"id":null}]', "Item 2: {.id} is null"],
    ["a null for text", "editBin 1 --label {.}", '["a",null]', "Item 2: {.} is null"],
    ["a value of the wrong type", "editBin 1 --grams {.}", "1\nmany", "Item 2: --grams"],
    ["a path that could lead elsewhere", "getBin {.}", "a\n..", "Item 2:"],
    ["an array that is cut off", "getBin {.}", '[\n"a",\n"b"', "not valid JSON"],
    ["no placeholder", "getBin 7", "a", "the same command for every item"],
    ["one file for all", "getBin {.} --out a.json", "a", "--out must differ"],
  ])("sends nothing where there is %s", async (_, line, stdin, message) => {
    const error = await generated(document).refused(`call ${line} --for-each -`, 2, { stdin });
    expect(error.message).toContain(message);
  });

  test("asks once, with the count and the first request", async () => {
    const error = await generated(document).refused("call dropBin {.} --for-each -", 10, { stdin: "a\nb\nc" });
    expect(error.message).toMatch(/for 3 items.*DELETE https:\/\/api.test\/bins\/a/);
    expect(error.hint).toBe("demo call dropBin '{.}' --for-each - --yes");
  });

  test("takes one yes on a terminal for all items", async () => {
    const demo = generated(document);
    const result = await demo.run(["call", "dropBin", "{.}", "--for-each", demo.write("ids.txt", "a\nb")], {
      terminal: { answer: "y" },
    });
    expect(paths(result)).toEqual(["/bins/a", "/bins/b"]);
  });

  test("previews every item under --dry-run, and sends none", async () => {
    const result = await run("dropBin {.} --dry-run", "a\nb");
    expect(jsonLines(printed(result)).map(({ data }) => data.method)).toEqual(["DELETE", "DELETE"]);
    expect(result.requests).toEqual([]);
  });

  test("with --only-failures prints failures that a batch can run again, and a count", async () => {
    const reply = ({ url }) => ({ status: url.endsWith("b") ? 404 : 200, json: {} });
    const result = await run("dropBin {.} --yes --only-failures --concurrency 2", "a\nb\nc", { reply });
    expect(result.exitCode).toBe(1);
    expect(jsonLines(result.stdout)).toMatchObject([
      { line: 2, ok: false, argv: ["call", "dropBin", "b", "--yes"] },
      { succeeded: 2, failed: 1 },
    ]);
  });

  test("its other flags are refused without it", async () => {
    expect((await generated(document).refused("call getBin 1 --concurrency 2")).message).toContain("needs --for-each");
    expect((await generated(document).refused("call getBin 1 --only-failures")).message).toContain("needs --for-each");
  });
});

test("a batch takes --only-failures", async () => {
  const stdin = '{"argv":["call","getBin","1"]}\n{"argv":["call","getBin"]}';
  const { stdout } = await generated(document).run("batch --input-file - --only-failures", { stdin });
  expect(jsonLines(stdout)).toMatchObject([
    { line: 2, ok: false },
    { succeeded: 1, failed: 1 },
  ]);
});

describe("--wait-until", () => {
  const filling = () => generated(document, { reply: (_, index) => ({ json: { id: 7, levels: [3, index] } }) });

  test("repeats a read until every output of the condition holds, and then shapes the result", async () => {
    const result = await filling().run("call getBin 7 --wait-until .levels[]>1 --pick levels");
    expect(dataOf(result)).toEqual({ levels: [3, 2] });
    expect(result.requests).toHaveLength(3);
  });

  test("fails at the time limit", async () => {
    expect(errorOf(await filling().run("call getBin 7 --wait-until false --max-time 0.2"), 4).subtype).toBe("timeout");
  });

  test("fails at once where the read does", async () => {
    const result = await generated(document, { reply: () => ({ status: 404 }) }).run("call getBin 7 --wait-until true");
    expect(errorOf(result, 1).subtype).toBe("not_found");
  });

  test.each([
    "call editBin 7 --wait-until true",
    "request POST /bins --wait-until true",
    "call getBin 7 --wait-until .[",
    "call getBin 7 --wait-every 1",
  ])("refuses `%s` before anything is sent", async (line) => {
    expect((await filling().refused(line)).message).toMatch(/^--wait-/);
  });
});
