import { once } from "node:events";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { defineCommand } from "../src/index.ts";
import { integer, list, openapi, param, record, string, takes } from "./support/documents.ts";
import { generated } from "./support/in-process.ts";
import { dataOf, errorOf, noticeOf, printed } from "./support/outcome.ts";
import { ended, registered } from "./support/process.ts";

const bin = record({ label: string, near: integer, body: string, pin: { type: "string", format: "password" } });
const document = openapi({
  "GET /bins listBins": { parameters: [param("page", integer)] },
  "GET /bins/{id} getBin": {},
  "POST /bins addBin": takes(bin),
  "PUT /bins/{id} setBin": takes(record({ id: string, label: string })),
  "DELETE /bins/{id} dropBin": { parameters: [param("label")] },
  "POST /labels addLabels": takes(list(string)),
});

function app(reply = () => ({ json: { id: 3 } }), options?) {
  const demo = generated(document, { reply, confirm: true, ...options });
  const script = (code, ...flags) => demo.run(["run-script", "--eval", code, ...flags]);
  const refused = (code, exitCode = 2, more?) => demo.refused(["run-script", "--eval", code], exitCode, more);
  return { ...demo, script, refused, sent: (code) => demo.sent(["run-script", "--eval", code]) };
}

const pages = ({ url }) => ({
  json: { 1: [{ id: 1 }], 2: [{ id: 2 }] }[new URL(url).searchParams.get("page") ?? 1] ?? [],
});
const bodyOf = ({ body }) => `${body}`;

test("the returned value takes the output flags, and the log goes to stderr", async () => {
  const { script } = app();
  const result = await script('console.log("a", { b: 1n }, 2n); return [{ id: 1, name: "x" }]', "--pick", "id");
  expect(result).toMatchObject({ exitCode: 0, stdout: '[{"id":1}]\n', stderr: 'a {"b":1} 2\n' });
  expect(printed(await script("return [1, 2]", "--jq", "length"))).toBe("2\n");
  expect(dataOf(await script("await sleep(1)"))).toBeNull();
  expect(dataOf(await script('return [new Map([["a", 1]]), new Set([2])]'))).toEqual([{ a: 1 }, [2]]);
});

test("a script comes from a file as editors save it, or from stdin, and from one place only", async () => {
  const demo = app();
  const code = "#!/usr/bin/env demo\r\nconst n: number = 1;\r\nreturn n // one";
  const file = demo.write("job.ts", Buffer.from(`\ufeff${code}`, "utf16le"));
  expect(dataOf(await demo.run(["run-script", file]))).toBe(1);
  expect(dataOf(await demo.run("run-script -", { stdin: `\ufeff${code}` }))).toBe(1);
  for (const argv of [[], [file, "--eval", "1"], ["missing.js"], ["--eval", " "], [file, "--all-pages"]]) {
    errorOf(await demo.run(["run-script", ...argv]), 2);
  }
});

test("type arguments are types, though they are also valid JavaScript", async () => {
  expect(dataOf(await app().script('return (await call<Bin>("listBins")).id'))).toBe(3);
});

test.each([
  ['call("bins get bins")', "/bins"],
  ['call("bins get bins", { id: 7 })', "/bins/7"],
  ['call("getBin", { id: "a/b" })', "/bins/a%2Fb"],
  ['call("GET /bins", { page: 2, other: undefined })', "/bins?page=2"],
  ['call("call listBins", { "query.page": 2 })', "/bins?page=2"],
  ['call("request", { method: "GET", path: "/other", "query.a": 1, b: 2 })', "/other?a=1&b=2"],
])("%s asks for %s", async (code, path) => {
  expect((await app().sent(code)).url).toBe(`https://api.test${path}`);
});

test.each([
  ['call("addBin", { label: "x", body: "text" })', '{"label":"x","body":"text"}'],
  ['call("setBin", { id: "7", "body.id": "8" })', '{"id":"8"}'],
  ['call("setBin", { id: "7", body: { id: "8" }, label: "x" })', '{"id":"8","label":"x"}'],
  ['call("addLabels", { body: ["a"] })', '["a"]'],
  ['call("request", { method: "POST", path: "/other", body: { a: 1 } })', '{"a":1}'],
])("%s sends %s", async (code, body) => {
  expect(bodyOf(await app().sent(code))).toBe(body);
});

test.each([
  ['call("addBin", { lable: "x" })', "label"],
  ['call("addBin", { near: "far" })', "near"],
  ['call("addBin", { near: 9007199254740993 })', "BigInt"],
  ['call("addBin", { near: NaN })', "NaN"],
  ['call("addBin", { label: Promise.resolve("x") })', "await"],
  ['call("bins get bins", { id: undefined })', "id is required"],
  ['call("dropBin", { id: 7, label: undefined }, { yes: true })', "undefined"],
  ['call("addLabels", { body: ["a"], label: "x" })', "not an object"],
  ['call("bins get bins 7")', "by name"],
  ['call("listBin")', "listBins"],
  ['call("bins gte bins")', "no command"],
  ['call("listBins", [])', "object"],
  ['call("listBins", {}, { allpages: true })', "allpages"],
  ['call("listBins", {}, { maxItems: -1 })', "maxItems"],
  ["call()", "words"],
  ['sleep("1")', "milliseconds"],
])("%s is refused", async (code, words) => {
  expect((await app().refused(`await ${code}`)).message).toContain(words);
});

test("integers of any size pass through a script unchanged", async () => {
  const integers = fc.sample(fc.bigInt({ min: -(2n ** 80n), max: 2n ** 80n }), { seed: 7, numRuns: 200 });
  const body = `[${[...integers, 2n ** 53n - 1n, 2n ** 53n, 2n ** 53n + 1n, 10n ** 21n]},1.5,"12345678901234567890"]`;
  const { script } = app(() => ({ body, headers: { "content-type": "application/json" } }));
  const result = await script(
    'const all = await call("listBins"); await call("addBin", { near: all.at(-4) }); return all',
  );
  expect(printed(result)).toBe(`${body}\n`);
  expect(bodyOf(result.requests[1])).toBe('{"near":9007199254740993}');
});

test("a list is followed on request, and one page of it is reported with its line", async () => {
  const { script } = app((request) => ({ ...pages(request), headers: { "x-total-count": "2" } }));
  const whole = await script('return call("listBins", {}, { allPages: true })');
  expect(dataOf(whole)).toEqual([{ id: 1 }, { id: 2 }]);
  expect(noticeOf(whole)).toBeUndefined();
  expect(await script('return call("listBins", {}, { maxItems: 1 })')).toMatchObject({
    stdout: '[{"id":1}]\n',
    stderr: "",
  });
  const notice = noticeOf(await script('\nreturn call("listBins")'));
  expect(notice).toMatchObject({ type: "more_pages", message: expect.stringMatching(/^Line 2/) });
});

test("policy and confirmation hold, and built-ins that act on this machine are out of reach", async () => {
  const demo = app();
  await demo.refused('await call("addBin")', 6, { env: { DEMO_READ_ONLY: "1" } });
  await demo.refused('await call("context clear")', 6);
  await demo.refused('await call("run-script", { eval: "1" })', 6);
  expect(errorOf(await demo.script('await call("dropBin", { id: 7 })', "--yes"), 10).hint).toContain("{ yes: true }");
  expect((await demo.sent('await call("dropBin", { id: 7 }, { yes: true })')).method).toBe("DELETE");
});

test("plugins see each call, and declared commands can be called", async () => {
  const plugin = {
    name: "tag",
    beforeRequest: (_, request) => ({ ...request, headers: { ...request.headers, "x-tag": "1" } }),
    transformOutput: (_, data) => ({ shown: data }),
  };
  const double = defineCommand({
    description: "Double a number",
    args: { schema: z.object({ n: z.number() }) },
    run: (_, { n }) => ({ data: 2 * n }),
  });
  const { script } = app(undefined, { plugins: [plugin], commands: { double } });
  const result = await script('return [await call("listBins"), await call("double", { n: 2 })]');
  expect(dataOf(result)).toEqual([{ shown: { id: 3 } }, { shown: 4 }]);
  expect(result.requests[0].headers["x-tag"]).toBe("1");
});

test("a failed call throws its typed error, which keeps its exit code if nothing catches it", async () => {
  const { script } = app(() => ({ status: 404, json: { message: "gone" } }));
  const caught = 'try { await call("listBins") } catch (e) { return [e instanceof Error, e.type, e.status, e.body] }';
  expect(dataOf(await script(caught))).toEqual([true, "api", 404, { message: "gone" }]);
  expect(errorOf(await script('\n\nawait call("listBins")'), 1)).toMatchObject({ status: 404, line: 3, writes: [] });
  expect(errorOf(await script('call("listBins"); return 1'), 1).status).toBe(404);
});

test.each([
  ["let a: number;\nnull.x", "script_error", 2],
  ["\nconst a = ;", "script_syntax", 2],
  ["\nif (true) {\n", "script_syntax", 2],
  ["let a;\nlet a;", "script_syntax", 2],
  ['import fs from "node:fs"', "script_syntax", 1],
  ['\nawait fetch("/")', "script_error", 2],
  ["const f = () => f();\nf()", "script_error", 1],
  ["\nconst all = []; for (;;) all.push(new Uint8Array(1e7))", "limit_exceeded", 2],
  ["\nfor (;;) sleep(1)", "limit_exceeded", 2],
  ['\nfor (let n = 0; n < 1001; n++) call("listBins")', "limit_exceeded", 2],
  ['async () => { await call("addBin") }', "script_syntax", 1],
  ["await new Promise(() => {})", "script_error", undefined],
  ["return [sleep(1)]", "script_error", undefined],
  ["const a = {}; a.a = a; return a", "script_error", undefined],
  ['await import("node:fs")', "script_error", undefined],
])("%j is the script's own fault", async (code, subtype, line) => {
  const error = await app().refused(code);
  expect(error.subtype).toBe(subtype);
  expect(error.line).toBe(line);
});

test.each([
  "for (;;);",
  "await sleep(1e12)",
  "for (;;) await 0",
  "for (;;) try { for (;;); } catch {}",
  "[].lastIndexOf.call({ length: 2 ** 50 }, 1)",
])("%s ends at the time limit", async (code) => {
  expect(errorOf(await app().script(code, "--max-time", "0.2"), 2).subtype).toBe("script_timeout");
});

test("calls and the log are bounded", async () => {
  const { script } = app();
  const result = await script('for (;;) await call("listBins").catch(() => {})', "--max-calls", "3");
  expect(errorOf(result, 2).subtype).toBe("limit_exceeded");
  expect(result.requests).toHaveLength(3);
  const { stderr } = await script('for (let n = 0; n < 30; n++) console.log("x".repeat(1e5))');
  expect(stderr.length).toBeLessThan(2 ** 20 + 100);
});

test("each script has its own random numbers, and the present time", async () => {
  const run = async () => dataOf(await app().script("return { random: Math.random(), now: Date.now() }"));
  const started = Date.now();
  const first = await run();
  expect(first.now).toBeGreaterThanOrEqual(started);
  expect((await run()).random).not.toBe(first.random);
});

test("a script has nothing of the host", async () => {
  const names = ["process", "require", "fetch", "std", "os", "send", "guest", "Bun", "WebAssembly"];
  const code = `return ${JSON.stringify(names)}.filter((name) => name in call.constructor("return globalThis")())`;
  expect(dataOf(await app().script(code))).toEqual([]);
});

test("a failure lists the writes that were made, with no password and none that the server refused", async () => {
  const { script } = app((request) =>
    bodyOf(request).includes("bad") ? { status: 422, json: {} } : { json: { id: 3 } },
  );
  const code = `await call("addBin", { label: "x", pin: "hunter22" }); await call("listBins");
    await call("addBin", { label: "bad" })`;
  const error = errorOf(await script(code), 1);
  expect(error.line).toBe(2);
  expect(error.writes).toEqual([{ line: 1, command: "addBin", inputs: { label: "x", pin: "[redacted]" }, id: 3 }]);
  expect(error.hint).toContain("do not repeat");
});

test("a write that may have been applied is listed as unknown", async () => {
  const { writes } = errorOf(await app(() => ({ status: 504, json: {} })).script('await call("addBin")'), 1);
  expect(writes).toEqual([{ line: 1, command: "addBin", outcome: "unknown" }]);
});

test("every write that was sent in parallel is listed when one of them fails the script", async () => {
  const { script } = app((request) => (bodyOf(request).includes('"2"') ? { status: 422, json: {} } : { json: {} }));
  const result = await script(
    'await Promise.all([...Array(50).keys()].map((n) => call("addBin", { label: String(n) })))',
  );
  const made = result.requests.map((request) => JSON.parse(bodyOf(request)).label).filter((label) => label !== "2");
  expect(
    errorOf(result, 1)
      .writes.map(({ inputs }) => inputs.label)
      .sort(),
  ).toEqual(made.sort());
  expect(made.length).toBeLessThan(49);
});

test.each(['call("addBin", { near: id })', 'call("request", { method: "POST", path: "/bins", body: { near: id } })'])(
  "--dry-run lets reads through, and stops at %s",
  async (write) => {
    const code = `const { id } = await call("listBins");\nawait Promise.all([${write}, call("addLabels")]).catch(() => {}); return 1`;
    const result = await app().script(code, "--dry-run", "--pick", "other");
    expect(dataOf(result)).toMatchObject({ dry_run: true, method: "POST", body: { near: 3 }, line: 2 });
    expect(result.requests).toMatchObject([{ method: "GET" }]);
  },
);

test("a script never sees a credential that the API echoes", async () => {
  const echo = ({ headers, url }) => ({
    status: url.endsWith("/7") ? 400 : 200,
    json: { seen: headers.authorization },
  });
  const code = `const replies = [await call("listBins"), await call("getBin", { id: 7 }).catch((error) => error)];
    return [...JSON.stringify(replies)].join(" ")`;
  const result = await app(echo).run(["run-script", "--eval", code], {
    env: { DEMO_TOKEN: "secret-token-1234567890" },
  });
  expect(result.requests[0].headers.authorization).toContain("secret-token");
  expect(dataOf(result).replaceAll(" ", "")).not.toContain("secret-token");
});

test("an app's own module or command named run-script keeps its name", async () => {
  const jobs = generated(openapi({ "GET /run-script listJobs": { tags: ["run-script"] } }), {
    reply: () => ({ json: [] }),
  });
  const [{ command }] = dataOf(await jobs.run("describe run-script"));
  expect(command).toMatch(/^run-script get/);
  expect((await jobs.sent(command)).url).toBe("https://api.test/run-script");
  const own = app(undefined, { commands: { "run-script": { description: "Ours", run: () => ({ data: "ours" }) } } });
  expect(dataOf(await own.run("run-script"))).toBe("ours");
});

test("eight calls run at once, and no more", async () => {
  const held = [];
  let most = 0;
  const demo = await registered(document, async () => {
    const released = new Promise((resolve) => held.push(resolve));
    most = Math.max(most, held.length);
    if (held.length === 8) setImmediate(() => held.splice(0).map((release) => release()));
    await released;
    return { json: 1 };
  });
  const code = 'return Promise.all([...Array(24).keys()].map((id) => call("getBin", { id })))';
  expect(dataOf(await demo.run(["run-script", "--eval", code]))).toHaveLength(24);
  expect(most).toBe(8);
});

test("a write that gets no reply in time is the network's fault, and is listed as unknown", async () => {
  const demo = await registered(document, () => undefined);
  const error = errorOf(await demo.run(["run-script", "--eval", 'await call("addBin")', "--max-time", "2"]), 4);
  expect(error.writes).toMatchObject(demo.requests.map(() => ({ outcome: "unknown" })));
});

test("Ctrl-C ends a script that is busy", async () => {
  const demo = await registered(document);
  const child = demo.startDemo(["run-script", "--eval", 'await call("listBins"); for (;;);']);
  await once(demo.server, "request");
  child.kill("SIGINT");
  expect((await ended(child)).exitCode).toBe(130);
});
