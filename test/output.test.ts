import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { openapi } from "./support/documents.ts";
import { generated } from "./support/in-process.ts";
import { dataOf, errorOf, noticeOf, printed } from "./support/outcome.ts";

const thing = openapi({ "GET /thing get": {}, "POST /thing post": {} });
const replying = (reply, options?) => generated(thing, { reply: () => reply, ...options });
const print = async (reply, flags = "", options?) =>
  printed(
    await replying(reply).run(typeof flags === "string" ? `call get ${flags}` : ["call", "get", ...flags], options),
  );
const people = [
  { id: 1, name: "Ana", team: { name: "red", size: 3 }, roles: [{ id: 9, kind: "admin" }] },
  { id: 2, name: "Bo", team: null, roles: [] },
];
const terminal = { terminal: { columns: 40 } };

describe("formats", () => {
  const body = '{ "b": 1.10,\n "2": "a  b", "id": 9007199254740993 }';

  test("a pipe gets the reply's own text without its white space", async () => {
    expect(await print({ body })).toBe('{"b":1.10,"2":"a  b","id":9007199254740993}\n');
  });

  test("a terminal gets it indented, with nothing that it would act on", async () => {
    expect(await print({ json: { a: "\x1b[2J\x9b\u202e" } }, "", terminal)).toBe(
      '{\n  "a": "\\u001b[2J\\u009b\\u202e"\n}\n',
    );
    expect(await print({ body: "a\x1b]0;title\x07", headers: { "content-type": "text/plain" } }, "", terminal)).toBe(
      "a]0;title\n",
    );
  });

  test("digits survive every format", async () => {
    for (const flags of [
      "--envelope",
      "--output pretty",
      "--output ndjson",
      "--output csv",
      "--output human",
      "--pick b,id",
      "--jq .b,.id",
    ]) {
      expect(await print({ body }, flags), flags).toMatch(/1\.10.*9007199254740993/s);
    }
  });

  test("APP_OUTPUT sets the format, and --json overrides it", async () => {
    const env = { DEMO_OUTPUT: "csv" };
    expect(await print({ json: [{ a: 1 }] }, "", { env })).toBe("a\n1\n");
    expect(await print({ json: [{ a: 1 }] }, "--json", { env })).toBe('[{"a":1}]\n');
    expect((await replying({}).refused("call get", 3, { env: { DEMO_OUTPUT: "xml" } })).message).toContain(
      "DEMO_OUTPUT",
    );
  });

  test("an empty reply prints nothing, or null in an envelope", async () => {
    expect(await print({ status: 204 })).toBe("");
    expect(JSON.parse(await print({ status: 204 }, "--envelope"))).toEqual({
      ok: true,
      source: "demo",
      data: null,
      meta: {},
    });
  });

  test("a reply that only claims to be JSON comes through as it is", async () => {
    expect(await print({ body: "not  json" })).toBe("not  json");
  });

  test("JSON that stops in the middle is a failure", async () => {
    errorOf(await replying({ body: '{"id":1' }).run("call get"), 4);
  });

  test("CSV keeps the fields beside a list, unless they only describe it", async () => {
    expect(await print({ json: { name: "a", lines: [{ n: 1 }] } }, "--output csv")).toMatch(/^name,lines\n/);
  });

  test("binary never goes to a terminal", async () => {
    const result = await replying({ body: Buffer.of(0, 255), headers: { "content-type": "image/png" } }).run(
      "call get",
      terminal,
    );
    expect(result).toMatchObject({ exitCode: 2, stdout: "", stderr: expect.stringContaining("--out") });
  });

  test("CSV spells out nested fields, quotes, and defuses formulas", async () => {
    expect(await print({ json: { total: 2, people } }, "--output csv")).toBe(
      'id,name,team.name,team.size,roles\n1,Ana,red,3,"[{""id"":9,""kind"":""admin""}]"\n2,Bo,,,[]\n',
    );
    expect(await print({ json: [{ "=a": "@x", n: -1, s: "a\nb" }] }, "--output csv")).toBe(
      "'=a,n,s\n'@x,-1,\"a\nb\"\n",
    );
  });

  test("a table fits the terminal, wide characters too, and has colour unless NO_COLOR is set", async () => {
    const json = [{ id: 1, title: "箱".repeat(40), more: "x".repeat(30) }];
    const plain = await print({ json }, "--output human", { ...terminal, env: { NO_COLOR: "1" } });
    expect(plain.split("\n").slice(0, 2)).toEqual(["id  title", `1   ${"箱".repeat(17)}…`]);
    expect(plain).toContain("1 more column");
    expect(await print({ json }, "--output human", terminal)).toContain("\x1b[1m");
  });
});

describe("--pick", () => {
  test("keeps fields nested as they were, through arrays and nulls", async () => {
    expect(JSON.parse(await print({ json: people }, "--pick name,team.name,roles.kind"))).toEqual([
      { name: "Ana", team: { name: "red" }, roles: [{ kind: "admin" }] },
      { name: "Bo", team: null, roles: [] },
    ]);
    expect(await print({ json: { "@odata.count": 2, value: [] } }, "--pick @odata.count")).toBe('{"@odata.count":2}\n');
    expect(await print({ json: [] }, "--pick anything")).toBe("[]\n");
  });

  test("names what exists when a name matches nothing", async () => {
    const failure = async (json, flags) => errorOf(await replying({ json }).run(`call get ${flags}`), 2);
    expect(await failure(people, "--pick nmae")).toMatchObject({
      message: expect.stringContaining("Did you mean name?"),
      hint: "The fields are: id, name, team, roles",
    });
    expect((await failure(people, "--pick team.colour")).message).toContain("team has: name, size");
    expect((await failure({ total: 2, people }, "--pick name")).message).toContain("Did you mean people.name?");
    await failure(people, "--pick nmae --all-pages --output ndjson");
  });
});

test("--jq prints strings raw, sees the data and not the envelope, and is compiled before anything is sent", async () => {
  expect(await print({ json: people }, ["--jq", ".[] | .name, .id", "--envelope"])).toBe("Ana\n1\nBo\n2\n");
  expect(await print({ json: people }, "--jq .[0].name --json")).toBe('"Ana"\n');
  expect((await replying({}).refused("call post --jq .[")).subtype).toBe("invalid_jq");
  errorOf(await replying({ json: people }).run("call get --jq .name"), 2);
});

test.each(["--pick nope", "--jq .[0]"])("a write that succeeded does not fail over %s", async (flags) => {
  const result = await replying({ status: 201, json: { id: 1 } }).run(`call post ${flags}`);
  expect(dataOf(result)).toEqual({ id: 1 });
  expect(noticeOf(result).type).toBe("output_failed");
});

test("a write that streams its answer prints it plain if --pick is wrong", async () => {
  const result = await replying({ body: '{"id":1}\n', headers: { "content-type": "application/x-ndjson" } }).run(
    "call post --pick nope",
  );
  expect(dataOf(result)).toEqual({ id: 1 });
  expect(noticeOf(result).type).toBe("output_failed");
});

test("a write that is redirected to a login page is no success", async () => {
  const replies = [
    { status: 302, headers: { location: "/login" } },
    { body: "<form>", headers: { "content-type": "text/html" } },
  ];
  expect(errorOf(await generated(thing).run("call post", { reply: (_, index) => replies[index] }), 1).outcome).toBe(
    "unknown",
  );
});

test("a write whose file cannot be saved prints its result", async () => {
  const demo = generated(thing, {
    reply() {
      fs.rmSync(`${demo.dir}/gone`, { recursive: true });
      return { json: { id: 1 } };
    },
  });
  demo.write("gone/keep", "");
  const result = await demo.run("call post --out gone/reply.json");
  expect(dataOf(result)).toEqual({ id: 1 });
  expect(noticeOf(result).type).toBe("output_failed");
});

test("--out saves the exact bytes, and is checked before anything is sent", async () => {
  const demo = replying({ body: '{ "a": 1 }' });
  expect(dataOf(await demo.run("call get --out a.json"))).toEqual({
    path: `${demo.dir}/a.json`,
    bytes: 10,
    content_type: "application/json",
  });
  expect(demo.read("a.json")).toBe('{ "a": 1 }');
  await demo.refused("call get --out a.json", 10);
  await demo.refused("call get --out missing/a.json");
  await demo.sent("call get --out a.json --yes --pick a");
  expect(demo.read("a.json")).toBe('{"a":1}\n');
});

test("--max-bytes moves a larger result to a private file", async () => {
  const json = Array(300).fill('é"箱');
  const stdout = await print({ json }, "", { env: { DEMO_MAX_BYTES: "400" } });
  const { path, preview, truncated } = JSON.parse(stdout);
  expect(Buffer.byteLength(stdout) <= 400).toBe(true);
  expect(truncated).toBe(true);
  expect(preview.slice(0, 3)).toBe('["é');
  expect(JSON.parse(fs.readFileSync(path, "utf8"))).toEqual(json);
  expect(fs.statSync(path).mode & 0o777).toEqual(0o600);
  expect(await print({ json: [1] }, "--max-bytes 400")).toBe("[1]\n");
});

describe("errors", () => {
  test.each([
    [400, 1, "api", "http_error"],
    [401, 3, "authentication", "unauthorized"],
    [403, 3, "authorization", "forbidden"],
    [404, 1, "api", "not_found"],
    [409, 1, "api", "conflict"],
    [429, 1, "api", "rate_limited"],
    [500, 1, "api", "server_error"],
  ])("%i exits %i as %s/%s, with a hint", async (status, code, type, subtype) => {
    expect(errorOf(await replying({ status, json: { why: 1 } }).run("call get"), code)).toMatchObject({
      type,
      subtype,
      status,
      body: { why: 1 },
      hint: expect.any(String),
    });
  });

  test("a long body is cut, and says so", async () => {
    const result = await replying({ status: 400, body: '"\n'.repeat(9000) }).run("call get");
    expect(errorOf(result, 1).body_truncated).toBe(true);
    expect(result.stderr.length < 4600).toBe(true);
  });

  test("an app may choose subtypes and exit codes", async () => {
    const options = { errorOnStatus: { 503: "resting", "5xx": "broken" }, exitCodes: { api: 9, "api/resting": 8 } };
    expect(errorOf(await replying({ status: 503 }, options).run("call get"), 8).subtype).toBe("resting");
    expect(errorOf(await replying({ status: 500 }, options).run("call get"), 9).subtype).toBe("broken");
  });
});
