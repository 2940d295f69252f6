// Exit 0 means that it worked.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { defineCommand } from "../src/index.ts";
import { gives, openapi, param, record, string, takes } from "./support/documents.ts";
import { guarded, issue, sandbox, startGateway } from "./support/gateway.ts";
import { declared, generated } from "./support/in-process.ts";
import { dataOf, errorOf, jsonLines, noticeOf, printed } from "./support/outcome.ts";
import { machine, registered, serve } from "./support/process.ts";

const json = gives(record({}));
const operations = {
  "GET /bins list": { ...json, parameters: [param("cursor")] },
  "POST /bins add": { ...json, ...takes(record({ label: string, size: string }, { required: ["label"] })) },
  "GET /imports/errors listErrors": json,
  "GET /page page": {},
  "POST /page post": {},
};
const document = openapi(operations);
const answering = (reply, options?) =>
  generated(document, { reply: typeof reply === "function" ? reply : () => reply, ...options });
const ADD = "call add --label a";
const FAILED = { json: { ok: false, error: "bin_not_found" } };
const twoPages = (second) => (_, index) => (index ? second : { json: { bins: [{ id: 1 }], next_cursor: "2" } });
const large = Array.from({ length: 60_000 }, (_, id) => ({ id, ok: false, error: "x" }));

describe("a 2xx reply", () => {
  test.each([
    { ok: false, error: "bin_not_found" },
    { ok: false, error_code: 400, description: "Bad Request" },
    { success: false, errors: [{ code: 7003, message: "No route" }], messages: [], result: null },
    { Success: "false", Message: "Invalid key" },
    { id: null, success: false, error: { message: "No" } },
    { errors: [{ message: "denied" }], data: null },
    { errors: [{ message: "denied" }], data: { addBin: null }, extensions: { cost: 1 } },
    { errors: { label: ["is taken"] } },
    { jsonrpc: "2.0", id: 1, error: { code: -32601, message: "No such method" } },
  ])("%j is a failure", async (body) => {
    const error = errorOf(await answering({ json: body }).run(`${ADD} --jq .id`), 1);
    expect(error).toMatchObject({ type: "api", subtype: "error_reply", status: 200, body });
    expect(error.outcome).toBeUndefined();
  });

  test.each([
    { errors: [{ message: "no avatar" }], data: { name: "Ann" } },
    { took: 3, errors: true, items: [{}] },
    { valid: false, errors: ["too long"] },
    { ok: false },
    { error: { error_code: 5, error_msg: "No token" } },
    { errcode: 40013, errmsg: "invalid appid" },
    { status: "error", message: "Try later" },
  ])("%j is a result with a notice", async (body) => {
    const result = await answering({ json: body }).run(ADD);
    expect(dataOf(result)).toEqual(body);
    expect(noticeOf(result).type).toBe("possible_failure");
  });

  test.each([
    [{ id: 7, success: false, error: "disk full" }],
    [{ success: true, errors: [], result: { ok: false, error: "x" } }],
    [{ error: { code: 0, message: "fine" }, rows: 2 }],
    [{ errors: 3, warnings: 1 }],
    [{ mean: 2, error: 0.03 }],
    [{ status: "failed", finished: true }],
    [[{ ok: false, error: "x" }]],
  ])("%j is a plain result", async (body) => {
    expect(noticeOf(await answering({ json: body }).run(ADD))).toBeUndefined();
  });

  test("carries the server's message", async () => {
    expect(errorOf(await answering(FAILED).run(ADD), 1).message).toContain("bin_not_found");
  });

  test.each([
    ["a BOM", { body: `\ufeff${JSON.stringify(FAILED.json)}` }],
    ["UTF-16", { body: Buffer.from(`\ufeff${JSON.stringify(FAILED.json)}`, "utf16le") }],
    ["indentation", { body: `\n${JSON.stringify(FAILED.json, null, 2)}` }],
    ["the label of HTML", { ...FAILED, headers: { "content-type": "text/html" } }],
  ])("is judged in spite of %s", async (_, reply) => {
    expect(errorOf(await answering(reply).run("call list"), 1).subtype).toBe("error_reply");
  });

  test("is not judged where it is a stored file, or the errors that were asked for", async () => {
    printed(await answering({ ...FAILED, headers: { "content-disposition": "attachment" } }).run("call list"));
    printed(await answering({ json: { errors: [{ message: "row 3" }] } }).run("call listErrors"));
  });

  test("fails its line of a batch, which can be fed in again", async () => {
    const demo = answering(FAILED);
    const result = await demo.run("batch --input-file -", { stdin: JSON.stringify({ argv: ADD.split(" ") }) });
    expect(result.exitCode).toBe(1);
    expect(jsonLines(result.stdout)[0].error.subtype).toBe("error_reply");
    printed(await demo.run("batch --input-file -", { stdin: result.stdout, reply: () => ({ json: {} }) }));
  });

  test("fails a walk at a later page, and says how to go on", async () => {
    const error = errorOf(await answering(twoPages(FAILED)).run("call list --all-pages"), 1);
    expect(error.subtype).toBe("error_reply");
    expect(error.hint).toContain("--cursor 2");
  });

  test("is thrown in a declared command, and leaves no write in doubt", async () => {
    const commands = { add: defineCommand({ description: "", run: (ctx) => ctx.post("/bins", {}) }) };
    const error = errorOf(await declared({ commands, reply: () => FAILED }).run("add"), 1);
    expect(error.subtype).toBe("error_reply");
    expect(error.outcome).toBeUndefined();
  });

  test("is not saved by --out", async () => {
    const demo = answering(FAILED);
    errorOf(await demo.run("call list --out bins.json"), 1);
    expect(fs.existsSync(path.join(demo.dir, "bins.json"))).toBe(false);
  });
});

describe("a reply too large to parse", () => {
  test("fails by the fields that open it, before anything is printed", async () => {
    const demo = answering({ json: { ok: false, errors: large } });
    expect(errorOf(await demo.run("call list"), 1).subtype).toBe("error_reply");
  });

  test("fails by the fields that close it, and is then not saved", async () => {
    const demo = answering({ json: { rows: large, ok: false, error: "cut short" } });
    expect(errorOf(await demo.run("call list --out bins.json"), 1).message).toContain("cut short");
    expect(fs.existsSync(path.join(demo.dir, "bins.json"))).toBe(false);
  });

  test.each(["", "--jq .errors"])("gives a notice for errors after its data (%s)", async (flags) => {
    const demo = answering({ json: { data: { rows: large }, errors: [{ message: "no avatar" }] } });
    expect(noticeOf(await demo.run(`call list ${flags}`)).message).toContain("no avatar");
  });

  test("is judged by a declared field inside its large value", async () => {
    const success = { field: "response.code", equals: 0 };
    const demo = (code) => answering({ json: { response: { rows: large, code } } }, { success });
    expect(errorOf(await demo(9).run("call list"), 1).subtype).toBe("error_reply");
    expect(noticeOf(await demo(0).run("call list"))).toBeUndefined();
  });

  test("is not judged by its items", async () => {
    const result = await answering({ json: { rows: large } }).run("call list");
    expect(noticeOf(result)).toBeUndefined();
    expect(dataOf(result).rows).toHaveLength(large.length);
  });

  test.each([
    ["call list", undefined],
    [ADD, "unknown"],
  ])("that breaks off after %s has the outcome %s", async (line, outcome) => {
    const demo = await registered(document, (_, response) => {
      response.writeHead(200, { "content-type": "application/octet-stream" });
      response.write(Buffer.alloc(3 << 20), () => response.socket.end());
    });
    const { exitCode, stderr } = await demo.run(line);
    expect(exitCode).toBe(4);
    expect(JSON.parse(stderr).error.outcome).toBe(outcome);
  });
});

describe("a declared mark of success", () => {
  const success = { field: "code", equals: 0 };
  const reply = () => ({ json: { id: 1, code: 4001, msg: "No such bin" } });
  const marked = openapi(
    { ...operations, "GET /health health": { "x-reins-success": false } },
    { "x-reins-success": success },
  );

  test.each(["call list", "request GET /unlisted"])("on a document holds for %s", async (line) => {
    expect(errorOf(await generated(marked, { reply }).run(line), 1).message).toContain("No such bin");
  });

  test("is switched off by an operation's false", async () => {
    expect(noticeOf(await generated(marked, { reply: () => FAILED }).run("call health"))).toBeUndefined();
  });

  test("on an operation holds for a command's own request to it", async () => {
    const commands = { show: defineCommand({ description: "", run: (ctx) => ctx.get("/bins") }) };
    const demo = generated(openapi({ "GET /bins list": { "x-reins-success": success } }), { commands, reply });
    expect(errorOf(await demo.run("show"), 1).subtype).toBe("error_reply");
  });

  test("in defineCli holds for the API, and for no other server", async () => {
    const getting = (url) => defineCommand({ description: "", run: (ctx) => ctx.get(url) });
    const demo = declared({ success, reply, commands: { own: getting("/a"), other: getting("https://other.test/a") } });
    expect(errorOf(await demo.run("own"), 1).subtype).toBe("error_reply");
    printed(await demo.run("other"));
  });

  test("reaches the clients of a gateway", async () => {
    const gateway = await guarded(marked, reply);
    const client = sandbox("demo", gateway.url, await gateway.token("--allow", "GET /**"));
    expect(errorOf(await client.run("call list"), 1).subtype).toBe("error_reply");
    printed(await client.run("call health"));
  });

  test("in defineCli reaches a client that knows only the gateway", async () => {
    const home = machine();
    const api = await serve(reply);
    const options = JSON.stringify({ name: "shop", description: "Bins", baseUrl: api.url, success });
    home.write(
      "shop.mjs",
      `import { defineCli } from "reins"; await defineCli(${options}).run(process.argv.slice(2));`,
    );
    const { url } = await startGateway(home, "shop.mjs");
    const client = sandbox("shop", url, (await issue(home, "shop.mjs", "--allow", "GET /bins")).token);
    expect(errorOf(await client.run("request GET /bins"), 1).subtype).toBe("error_reply");
  });

  test.each([{ field: "code" }, { feild: "code", equals: 0 }, "code"])("is reported if it is %j", async (value) => {
    const { stdout, stderr } = await generated(openapi(operations, { "x-reins-success": value })).run("doctor");
    expect(stdout + stderr).toContain("x-reins-success");
    expect(() => declared({ success: value })).toThrow("success");
  });
});

describe("a web page", () => {
  const page = { headers: { "content-type": "text/html" }, body: "<!doctype html><title>Sign in</title><form>" };

  test.each([
    ["call list", undefined],
    [`${ADD} --jq .id`, "unknown"],
  ])("where only JSON is documented fails %s, with the outcome %s", async (line, outcome) => {
    const error = errorOf(await answering(page).run(line), 1);
    expect(error).toMatchObject({ subtype: "html_reply", message: expect.stringContaining("Sign in") });
    expect(error.outcome).toBe(outcome);
  });

  test("fails even where it is labelled as JSON", async () => {
    expect(errorOf(await answering({ body: page.body }).run("call list"), 1).subtype).toBe("html_reply");
  });

  test("is a result where it is asked for, or where nothing is documented", async () => {
    expect(printed(await answering(page).run("call list --header Accept:text/html"))).toBe(page.body);
    expect(noticeOf(await answering(page).run("call page"))).toBeUndefined();
  });

  test("is a result where the document offers it beside JSON", async () => {
    const responses = { 200: { content: { "application/json": {}, "text/html": {} } } };
    const demo = generated(openapi({ "POST /render render": { responses } }), { reply: () => page });
    expect(noticeOf(await demo.run("call render"))).toBeUndefined();
  });

  test("after a write with no documented reply is never called a success", async () => {
    const result = await answering(page).run("call post --jq .id");
    expect(result.stderr).toContain("login form");
    expect(result.stderr).not.toContain("succeeded");
  });
});

describe("headers", () => {
  const noticeFor = async (reply) => noticeOf(await answering({ json: { id: 1 }, ...reply }).run(ADD));

  test("each warning becomes a notice", async () => {
    const warning = '299 - "unknown field \\"a, b\\"", 199 proxy:80 "old" "Sat, 25 Aug 2012 23:34:45 GMT"';
    expect(await noticeFor({ headers: { warning } })).toEqual({
      type: "server_warning",
      message: 'The server warns: unknown field "a, b"',
      also: [{ type: "server_warning", message: "The server warns: old" }],
    });
  });

  test.each([
    [{ deprecation: "@1688169599" }, "deprecated as of 2023-06-30T23:59:59Z"],
    [{ deprecation: "Fri, 30 Jun 2023 23:59:59 GMT" }, "deprecated as of 2023-06-30T23:59:59Z"],
    [{ deprecation: "true", link: '</v2>; rel="deprecation"' }, "deprecated. See https://api.test/v2"],
    [{ sunset: "Sun, 30 Jun 2024 23:59:59 GMT" }, "stop answering this call at 2024-06-30T23:59:59Z"],
  ])("%j becomes a notice", async (headers, words) => {
    expect(await noticeFor({ headers })).toMatchObject({ type: "deprecated", message: expect.stringContaining(words) });
  });

  test.each([201, 202])("the Location of a %d is shown only where there is no body", async (status) => {
    const headers = { location: "/bins/b77" };
    expect((await noticeFor({ status, headers, body: "" })).location).toBe("https://api.test/bins/b77");
    expect(await noticeFor({ status, headers })).toBeUndefined();
  });

  const warned = twoPages({ json: { bins: [{ id: 2 }] }, headers: { warning: '299 - "key s3cret-s3cret is old"' } });

  test.each(["", "--out bins.json"])("an envelope has a later page's notice, redacted (%s)", async (flags) => {
    const env = { DEMO_TOKEN: "s3cret-s3cret" };
    const { meta } = dataOf(await answering(warned).run(`call list --all-pages --envelope ${flags}`, { env }));
    expect(meta.notice.message).toBe("The server warns: key [redacted] is old");
  });

  test("a warning on every page is given once", async () => {
    const demo = answering((...request) => ({ ...warned(...request), headers: { warning: '299 - "old"' } }));
    expect(noticeOf(await demo.run("call list --all-pages")).also).toBeUndefined();
  });

  test("a person reads the notice as a sentence", async () => {
    const result = await answering({ json: {}, headers: { warning: '299 - "old"' } }).run(`${ADD} --output human`);
    expect(result.stderr).toBe("Note: The server warns: old\n");
  });
});

describe("a refusal", () => {
  test.each([
    [{ message: "No bin 7" }, "HTTP 404 Not Found: No bin 7"],
    [{ message: "Not Found" }, "HTTP 404 Not Found"],
  ])("with %j has the message %j", async (body, message) => {
    expect(errorOf(await answering({ status: 404, json: body }).run("call list"), 1).message).toBe(message);
  });

  test("of a call with no body names the flags that a body needs", async () => {
    const demo = answering({ status: 422, json: {} });
    expect(errorOf(await demo.run("call add"), 1).hint).toContain("No body was sent, and a body needs --label.");
    expect(errorOf(await demo.run("request POST /bins"), 1).hint).toContain('needs "label" in --json-body.');
    expect(errorOf(await demo.run(ADD), 1).hint).not.toContain("No body");
    expect(errorOf(await demo.run("call post"), 1).hint).not.toContain("No body");
  });

  const spent = (status, reset) => ({ status, headers: { ratelimit: `"hour";r=0;t=${reset}` }, json: {} });

  test.each([403, 429])("%d for a spent quota is not retried before its reset", async (status) => {
    const result = await answering(spent(status, 900)).run("call list");
    expect(errorOf(result, 1)).toMatchObject({ subtype: "rate_limited", retry_after: 900, retryable: true, status });
    expect(result.requests).toHaveLength(1);
  });

  test("for a quota that is soon restored is retried, a write too", async () => {
    const result = await answering((_, index) => (index ? { json: { id: 1 } } : spent(403, 2))).run(ADD);
    expect(dataOf(result)).toEqual({ id: 1 });
  });

  test.each([
    [403, { message: "You have exceeded a secondary rate limit" }],
    [429, { error: { code: "insufficient_quota" } }],
  ])("%d %j is a rate limit that is not retried", async (status, body) => {
    const result = await answering({ status, json: body }).run("call list");
    expect(errorOf(result, 1).subtype).toBe("rate_limited");
    expect(result.requests).toHaveLength(1);
  });
});
