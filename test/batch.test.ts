import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { integer, openapi, record, takes } from "./support/documents.ts";
import { generated } from "./support/in-process.ts";
import { jsonLines, printed } from "./support/outcome.ts";
import { ended, readSlowly, registered } from "./support/process.ts";

const rows = openapi({
  "GET /rows/{id} get": {},
  "POST /rows add": takes(record({ n: integer })),
  "DELETE /rows/{id} drop": {},
});
const linesFor = (...lines) => lines.map((line) => JSON.stringify({ argv: line.split(" ") })).join("\n");
const batch = (demo, stdin, flags = "", options?) => demo.run(`batch --input-file - ${flags}`, { stdin, ...options });
const outcomes = ({ stdout }) =>
  jsonLines(stdout).map(({ line, ok, data, error }) => [line, ok ? data : error.subtype]);

test("answers come in order, whatever order they end in", async () => {
  let [running, most] = [0, 0];
  async function reply({ url }) {
    most = Math.max(most, ++running);
    await sleep(30 - 5 * Number(url.at(-1)));
    running--;
    return { body: url.at(-1) };
  }
  const result = await batch(
    generated(rows, { reply }),
    linesFor(...[1, 2, 3, 4, 5].map((n) => `call get ${n}`)),
    "--concurrency 3",
  );
  expect(outcomes(result).map(([, data]) => data)).toEqual([1, 2, 3, 4, 5]);
  expect(most).toBe(3);
});

test("a bad line fails alone, and the first failure sets the exit code", async () => {
  const stdin = `${linesFor("call drop 1", "call add --n x")}\n\n{"argv":\n${linesFor("batch --input-file -", "call add --body-file -", "call get 1")}`;
  const result = await batch(generated(rows), stdin, "--yes");
  expect(result.exitCode).toBe(10);
  expect(result.requests).toHaveLength(1);
  expect(outcomes(result)).toEqual([
    [1, "confirmation_required"],
    [2, "invalid_input"],
    [4, "invalid_line"],
    [5, "not_embeddable"],
    [6, "unreadable_file"],
    [7, {}],
  ]);
});

test("failed lines can be fed in again as they were printed", async () => {
  const demo = generated(rows);
  const first = await batch(demo, linesFor("call add --n 1", "call add --n 2"), "", {
    reply: ({ body }) => ({ status: body.includes("2") ? 500 : 201 }),
  });
  const again = await batch(
    demo,
    first.stdout
      .split("\n")
      .filter((line) => line.includes('"ok":false'))
      .join("\n"),
  );
  expect(again.requests.map(({ body }) => body)).toEqual(['{"n":2}']);
});

test("the batch's flags apply to every line, and no line escapes a dry run", async () => {
  const demo = generated(rows, { reply: () => ({ body: '{"id":9007199254740993,"name":"a"}' }) });
  expect(printed(await batch(demo, linesFor("call get 1", "call get 1 --pick name"), "--pick id"))).toBe(
    '{"line":1,"ok":true,"data":{"id":9007199254740993}}\n{"line":2,"ok":true,"data":{"name":"a"}}\n',
  );
  const preview = await batch(demo, linesFor("call add --n 1 --dry-run=false"), "--dry-run");
  expect(outcomes(preview)[0][1].dry_run).toBe(true);
  expect(preview.requests).toEqual([]);
});

test("every kind of reply stays on its own line, and a partial list says so", async () => {
  const replies = [
    { body: "a\nb", headers: { "content-type": "text/plain" } },
    { body: Buffer.of(0, 255), headers: { "content-type": "image/png" } },
    { body: '{"a":1}\n{"a":2}\n', headers: { "content-type": "application/x-ndjson" } },
    { status: 204 },
    { json: [1], headers: { link: "</rows/2>; rel=next" } },
  ];
  const result = await batch(
    generated(rows, { reply: (_, index) => replies[index] }),
    linesFor(...replies.map(() => "call get 1")),
  );
  expect(outcomes(result).map(([, data]) => data)).toEqual([
    "a\nb",
    { base64: "AP8=" },
    [{ a: 1 }, { a: 2 }],
    null,
    [1],
  ]);
  expect(jsonLines(result.stdout).at(-1).notice.type).toBe("more_pages");
});

test("a file as Windows saves it is read, over one connection", async () => {
  const demo = await registered(rows);
  demo.write(
    "calls.jsonl",
    Buffer.from(`\ufeff${linesFor("call get ñ", "call get 2", "call get 3").replaceAll("\n", "\r\n")}\r\n`, "utf16le"),
  );
  expect(jsonLines(printed(await demo.run("batch --input-file calls.jsonl")))).toHaveLength(3);
  expect(demo.requests[0].url).toBe("/rows/%C3%B1");
  expect(new Set(demo.requests.map(({ port }) => port)).size).toBe(1);
});

test("one connection serves every kind of reply", async () => {
  const replies = [
    () => ({ status: 204 }),
    () => ({ status: 404, json: {} }),
    () => ({ json: "x".repeat(300_000) }),
    () => ({ headers: { "content-encoding": "gzip" }, body: gzipSync("[1]") }),
    (response) => void response.writeHead(200, { "content-type": "text/plain" }).write("a", () => response.end("b")),
    () => ({ json: 1 }),
  ];
  const demo = await registered(rows, (_, response, index) => replies[index](response));
  const result = await batch(demo, linesFor("call add --n 1", ...replies.slice(1).map(() => "call get 1")));
  expect(outcomes(result).map(([, data]) => data)).toEqual([null, "not_found", "x".repeat(300_000), [1], "ab", 1]);
  expect(new Set(demo.requests.map(({ port }) => port)).size).toBe(1);
});

test("a reader that falls behind gets every line whole and in order", async () => {
  const padding = "ñ".repeat(1500);
  const demo = await registered(rows, (_, __, index) => ({ json: `${index}${padding}` }));
  const child = demo.startDemo("batch --input-file -", { stdin: linesFor(...Array(300).fill("call get 1")) });
  const texts = jsonLines(await readSlowly(child.stdout)).map(({ data }) => data);
  expect(texts).toEqual(Array.from({ length: 300 }, (_, index) => `${index}${padding}`));
});

test("a line is answered before the next one is written", async () => {
  const child = (await registered(rows)).startDemo("batch --input-file -");
  for (const line of [1, 2]) {
    child.stdin.write(`${linesFor("call get 1")}\n`);
    expect(`${await once(child.stdout, "data")}`).toBe(`{"line":${line},"ok":true,"data":{}}\n`);
  }
});

test("each line carries its own operation's credentials", async () => {
  const securitySchemes = {
    key: { type: "apiKey", in: "header", name: "X-Key" },
    bearer: { type: "http", scheme: "bearer" },
  };
  const document = openapi(
    {
      "GET /a a": { security: [{ key: [] }] },
      "GET /b b": { security: [{ bearer: [] }] },
      "GET /c c": { security: [] },
    },
    { components: { securitySchemes } },
  );
  const stdin = linesFor(...[..."abcabc"].map((id) => `call ${id}`));
  const { requests } = await batch(generated(document), stdin, "", {
    env: { DEMO_TOKEN: "t0ken", DEMO_API_KEY: "k3y" },
  });
  const round = [
    ["k3y", undefined],
    [undefined, "Bearer t0ken"],
    [undefined, undefined],
  ];
  expect(requests.map(({ headers }) => [headers["x-key"], headers.authorization])).toEqual([...round, ...round]);
});

test("a wrong --jq stops its line each time, before anything is sent", async () => {
  const result = await batch(
    generated(rows),
    linesFor(...[".", "[", "[", "."].map((jq) => `call add --n 1 --jq ${jq}`)),
  );
  expect(outcomes(result).map(([, data]) => data)).toEqual([{}, "invalid_jq", "invalid_jq", {}]);
  expect(result.requests).toHaveLength(2);
});

test("a result does not wait for a slow line after it", async () => {
  const demo = await registered(rows, (_, __, index) => (index ? undefined : { json: 1 }));
  const child = demo.startDemo("batch --input-file -", { stdin: `${linesFor("call get 1", "call get 2")}\n` });
  expect(`${await once(child.stdout, "data")}`).toBe('{"line":1,"ok":true,"data":1}\n');
});

test.each([
  ["as a write arrives", ["call get 1", "call get 2", "call add --n 1"]],
  ["just after a write", ["call get 1", "call add --n 1", "call get 2"]],
])("a batch that is killed %s has printed every line before", async (_, lines) => {
  const demo = await registered(rows, (_, __, index) => (index < 2 ? { json: index } : void child.kill("SIGKILL")));
  const child = demo.startDemo("batch --input-file -", { stdin: `${linesFor(...lines)}\n` });
  expect(outcomes(await ended(child))).toEqual([
    [1, 0],
    [2, 1],
  ]);
});

test("no write is sent once nobody reads the results", async () => {
  const demo = await registered(rows);
  const child = demo.startDemo("batch --input-file -");
  await once(child.stdout.destroy(), "close");
  child.stdin.end(`${linesFor("call get 1", "call add --n 1", "call add --n 2")}\n`);
  await once(child, "exit");
  expect(child.exitCode).toBe(3);
  expect(demo.requests.map(({ method }) => method)).toEqual(["GET"]);
});

const two = [{ argv: ["call", "get", "é"] }, { argv: ["call", "get", "2"] }];

test.each([
  ["on one line", JSON.stringify(two)],
  ["indented", `\n${JSON.stringify(two, null, 2)}\n`],
  ["with an object a line", `[\n${two.map((one) => JSON.stringify(one)).join(",\n")}\n]`],
  ["in UTF-16", Buffer.from(`\ufeff${JSON.stringify(two, null, 2).replaceAll("\n", "\r\n")}`, "utf16le")],
])("a JSON array runs whole: %s", async (_, stdin) => {
  const result = await batch(generated(rows, { reply: ({ url }) => ({ json: decodeURI(url).at(-1) }) }), stdin);
  expect(outcomes(result)).toEqual([
    [1, "é"],
    [2, "2"],
  ]);
});

test.each([
  ["that is cut off", "", ""],
  ["under a comment", "// rows\n", "]"],
])("no part of an array %s runs", async (_, before, after) => {
  const stdin = `${before}[\n${linesFor("call add --n 1")},\n${linesFor("call add --n 2")}\n${after}`;
  expect((await generated(rows).refused("batch --input-file -", 2, { stdin })).subtype).toBe("invalid_json");
});

test("no part of a file runs if its last line is not valid text", async () => {
  const demo = generated(rows);
  demo.write("lines", Buffer.from(`${linesFor("call get 1")}\n`.repeat(20_000) + linesFor("call get é"), "latin1"));
  expect((await demo.refused("batch --input-file lines")).message).toContain("is not text in UTF-8");
});

test("a pipe that stops being valid text says how far it ran", async () => {
  const demo = await registered(rows);
  const child = demo.startDemo("batch --input-file -");
  child.stdin.write(`${linesFor("call add --n 1")}\n`);
  await once(child.stdout, "readable");
  child.stdin.end(Buffer.from(linesFor("call get é"), "latin1"));
  const { exitCode, stderr } = await ended(child);
  expect(exitCode).toBe(2);
  expect(stderr).toContain("No line after line 1 was run.");
  expect(demo.requests).toHaveLength(1);
});

test("a line with an unknown key is not run", async () => {
  const result = await batch(generated(rows), '{"argv":["call","add"],"dry_run":true}');
  expect(jsonLines(result.stdout)[0].error.message).toContain('"dry_run" is not a key of a line');
  expect(result.requests).toEqual([]);
});
