// Streams and size limits, on real sockets.
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { describe, expect, test } from "vitest";
import { openapi, param } from "./support/documents.ts";
import { generated } from "./support/in-process.ts";
import { dataOf, errorOf, jsonLines, noticeOf, printed } from "./support/outcome.ts";
import { ended, registered } from "./support/process.ts";

const document = openapi({ "GET /rows list": { parameters: [param("cursor")] } });
const JSON_TYPE = "application/json";
const events = [
  { type: "ADDED", n: 1 },
  { type: "MODIFIED", n: 2 },
];
const asLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
const batchLine = (...flags) => JSON.stringify({ argv: ["call", "list", ...flags] });

/** A server that sends `text` and keeps the reply open. */
const openEnded = (text, type = JSON_TYPE) =>
  registered(document, (_, response) => void response.writeHead(200, { "content-type": type }).write(text));

describe.each([
  ["values that follow one another", JSON_TYPE, asLines(events)],
  ["indented values with nothing between", JSON_TYPE, events.map((one) => JSON.stringify(one, null, 2)).join("")],
  [
    "a JSON text sequence",
    "application/json-seq",
    events.map((one) => `\x1e${JSON.stringify(one, null, 2)}\n`).join(""),
  ],
  ["NDJSON", "application/x-ndjson", asLines(events)],
])("%s", (_, type, body) => {
  const run = (flags, text = body) =>
    generated(document, { reply: () => ({ body: text, headers: { "content-type": type } }) }).run(`call list ${flags}`);

  test("print one line each", async () => {
    expect(printed(await run(""))).toBe(asLines(events));
  });

  test("take --pick, --jq, --max-items and --output csv", async () => {
    expect(printed(await run("--pick n"))).toBe('{"n":1}\n{"n":2}\n');
    expect(printed(await run("--jq .type"))).toBe("ADDED\nMODIFIED\n");
    expect(printed(await run("--max-items 1"))).toBe(asLines(events.slice(0, 1)));
    expect(printed(await run("--output csv --jq {n}"))).toBe("n\n1\n2\n");
  });

  test("fail where --jq fails on any one", async () => {
    expect(errorOf(await run(["--jq", "if(.n==1)then(error)else(.)end"].join(" ")), 2).subtype).toBe("invalid_jq");
  });

  test.each(["", "--out a.json"])("fail when they are cut off in the middle of a value (%s)", async (flags) => {
    expect((await run(flags, `${body}{"type":"DEL`)).exitCode).toBe(4);
  });
});

describe("a watch", () => {
  test.each([1, 2])("with %i events so far prints them while it is open", async (count) => {
    const child = (await openEnded(asLines(events.slice(0, count)))).startDemo("call list --jq .type");
    expect(`${(await once(child.stdout, "data"))[0]}`).toMatch(/^ADDED\n/);
  });

  test.each([1, 2])("ends at --max-items %i", async (count) => {
    const result = await (await openEnded(asLines(events.slice(0, count)))).run(`call list --max-items ${count}`);
    expect(jsonLines(printed(result))).toEqual(events.slice(0, count));
    expect(noticeOf(result).type).toBe("paging_unknown");
  });

  test("keeps what came before the time limit, on stdout, in a file and in a batch", async () => {
    const demo = await openEnded(asLines(events));
    const [plain, saved, batch] = await Promise.all([
      demo.run("call list --max-time 3"),
      demo.run("call list --max-time 3 --out events.json"),
      demo.run("batch --input-file - --max-time 3", { stdin: batchLine() }),
    ]);
    expect(plain).toMatchObject({ exitCode: 4, stdout: asLines(events) });
    expect(saved.exitCode).toBe(4);
    expect(fs.readFileSync(path.join(demo.dir, "events.json"), "utf8")).toBe(asLines(events));
    expect(JSON.parse(batch.stdout).error).toMatchObject({ subtype: "timeout", received: events });
  });

  test("is not confused with one value that comes in pieces", async () => {
    const demo = await registered(document, (_, response) => {
      response.writeHead(200, { "content-type": JSON_TYPE }).write('{"rows":[{"id":1}');
      setTimeout(() => response.end('],"next_cursor":"c"}'), 200);
    });
    expect(noticeOf(await demo.run("call list")).next).toContain("--cursor c");
  });
});

test("--out keeps the old file when the JSON stops in the middle", async () => {
  const demo = generated(document, { reply: () => ({ body: '[{"id":1},{"i' }) });
  const file = demo.write("rows.json", "[1]");
  expect(errorOf(await demo.run(["call", "list", "--out", file, "--yes"]), 4).type).toBe("network");
  expect(fs.readFileSync(file, "utf8")).toBe("[1]");
});

describe("limits", () => {
  function flood(headers) {
    const block = Buffer.alloc(2 ** 20, "x");
    return registered(document, (_, response) => {
      pipeline(Readable.from(Array(520).fill(block)), response.writeHead(200, headers)).catch(() => {});
    });
  }

  test.each([{}, { "content-length": 520 * 2 ** 20 }])("a batch refuses a reply over 500 MB (%j)", async (length) => {
    const demo = await flood({ "content-type": "text/plain", ...length });
    const result = await demo.run("batch --input-file -", { stdin: batchLine() });
    expect(JSON.parse(result.stdout).error.subtype).toBe("reply_too_large");
  });

  test("one value of a stream has the same limit", async () => {
    const demo = await flood({ "content-type": "application/x-ndjson" });
    expect(errorOf(await demo.run("call list"), 1).subtype).toBe("reply_too_large");
  });

  test("--jq takes more than its library's own memory would hold", async () => {
    const json = Array.from({ length: 700_000 }, (_, id) => ({ id }));
    expect(dataOf(await (await registered(document, () => ({ json }))).run("call list --jq length"))).toBe(700_000);
  });

  test("--max-time stops a filter that never ends", async () => {
    const child = (await registered(document)).startDemo([
      "call",
      "list",
      "--jq",
      "until(false; .)",
      "--max-time",
      "1",
    ]);
    expect(errorOf(await ended(child), 4).subtype).toBe("timeout");
  });
});
