import { describe, expect, test } from "vitest";
import { binary, boolean, integer, list, openapi, param, record, ref, string, takes } from "./support/documents.ts";
import { BASE, generated } from "./support/in-process.ts";
import { dataOf, errorOf, printed } from "./support/outcome.ts";

const FORM = "application/x-www-form-urlencoded";
const MULTIPART = "multipart/form-data";

const target = async (app, line, more?) => (await app.sent(line, more)).url.replace(BASE, "");
const posting = (operation, more?) => generated(openapi({ "POST /bins post": operation }, more));
const offering = (content) => posting({ requestBody: { content } });
const bodyOf = async (app, line, more?) => {
  const { headers, body } = await app.sent(line, more);
  return [headers["content-type"], body];
};

describe("parameters", () => {
  const size = record({ w: integer, h: integer });
  test.each([
    [param("id", list(integer)), "--id 1 --id 2", "?id=1&id=2"],
    [param("id", list(integer), { style: "pipeDelimited" }), "--id 1 --id 2", "?id=1%7C2"],
    [param("id[]", list(integer)), "--id 1", "?id%5B%5D=1"],
    [param("size", size, { explode: false }), '--size {"w":1,"h":2}', "?size=w,1,h,2"],
    [param("f", record({ size }), { style: "deepObject" }), '--f {"size":{"w":1}}', "?f%5Bsize%5D%5Bw%5D=1"],
    [
      { name: "f", in: "query", content: { "application/json": { schema: list(string) } } },
      "--f a",
      "?f=%5B%22a%22%5D",
    ],
    [param("$top", integer), "--top 0", "?%24top=0"],
    [param("2fa", boolean), "--2fa", "?2fa=true"],
    [param("open", boolean), "--no-open", "?open=false"],
    [param("n", { ...integer, default: 5 }), "", ""],
    [param("n", { ...integer, default: "5" }, { required: true }), "", "?n=5"],
    [param("n", { ...list(string), default: "a" }, { required: true }), "", "?n=a"],
    [param("v", { enum: ["2031"] }, { required: true }), "", "?v=2031"],
  ])("%j with %j", async (parameter, flags, query) => {
    expect(await target(posting({ parameters: [parameter] }), `call post ${flags}`)).toBe(`/bins${query}`);
  });

  test("one name in every place reaches each", async () => {
    const parameters = ["query", "header", "cookie"].map((place) => param("id", string, { in: place }));
    const app = generated(openapi({ "PUT /bins/{id} put": { parameters, ...takes(record({ id: string })) } }));
    expect(await app.sent("call put p --id q --header.id h --cookie.id c --body.id b")).toMatchObject({
      url: `${BASE}/bins/p?id=q`,
      headers: { id: "h", cookie: "id=c" },
      body: '{"id":"b"}',
    });
  });

  test("names that differ only in spelling, or hold a space, are reached exactly", async () => {
    const app = posting({ parameters: [param("page_size"), param("pageSize"), param("a b")] });
    const line = ["call", "post", "--page-size", "1", "--query.pageSize", "2", "--query.a b", "3"];
    expect(await target(app, line)).toBe("/bins?page_size=1&pageSize=2&a%20b=3");
  });

  test("a parameter named Content-Type or Accept is no input", async () => {
    const parameters = ["Content-Type", "Accept"].map((name) => param(name, string, { in: "header", required: true }));
    expect(await target(posting({ parameters }), "call post")).toBe("/bins");
  });
});

describe("paths", () => {
  test.each([
    ["/files/{name}", ["a/b c%?#"], "/files/a%2Fb%20c%25%3F%23"],
    ["/files/{+name}", ["a/b c"], "/files/a/b%20c"],
    ["/{bucket}/{key+}", ["b", "a/b"], "/b/a/b"],
    ["/v1/{name=bins/*}:seal", ["bins/7"], "/v1/bins/7:seal"],
    ["/bins({id})/{id}.{kind}", ["7", "csv"], "/bins(7)/7.csv"],
    ["/bins/", [], "/bins/"],
    ["/#Action=List", [], "/"],
    ["/find?kind=bin&q={q}", ["--q", "a&b"], "/find?kind=bin&q=a%26b"],
    ["/find?kind=bin&q={q}", [], "/find?kind=bin"],
  ])("%s with %j", async (path, words, expected) => {
    const app = generated(openapi({}, { paths: { [path]: { get: { operationId: "get" } } } }));
    expect(await target(app, ["call", "get", ...words])).toBe(expected);
  });

  test.each(["", ".", "..", "a/../b", "..\\b"])("%j is refused, even unchecked", async (value) => {
    const app = generated(openapi({ "GET /files/{+name} get": {} }));
    expect((await app.refused(["call", "get", value, "--no-validate"])).subtype).toBe("invalid_path");
  });
});

describe("servers", () => {
  const urlWith = async (servers, own?, env?) => {
    const app = generated(openapi({ "GET /bins get": { servers: own } }, { servers }), { baseUrl: undefined });
    return (await app.sent("call get", { env })).url;
  };
  const main = [{ url: "https://a.test/v1/" }];

  test.each([
    ["a path is kept", main, "https://a.test/v1/bins"],
    ["https wins over its http twin", [{ url: "http://a.test" }, { url: "https://a.test" }], "https://a.test/bins"],
    [
      "variables take their defaults",
      [{ url: "https://{r}.test", variables: { r: { default: "eu" } } }],
      "https://eu.test/bins",
    ],
    ["a bare host is https", [{ url: "a.test/v1" }], "https://a.test/v1/bins"],
  ])("%s", async (_, servers, expected) => expect(await urlWith(servers)).toBe(expected));

  test("an operation's own server is used, and gets no credential on another origin", async () => {
    const document = openapi({ "GET /bins get": { servers: [{ url: "https://files.test" }] } }, { servers: main });
    const { url, headers } = await generated(document, { baseUrl: undefined }).sent("call get", {
      env: { DEMO_TOKEN: "t0ken" },
    });
    expect(url).toBe("https://files.test/bins");
    expect(headers.authorization).toBeUndefined();
  });

  test("a base URL on another origin takes every operation with it", async () => {
    const env = { DEMO_BASE_URL: "https://mine.test/v1" };
    expect(await urlWith(main, [{ url: "https://files.test" }], env)).toBe("https://mine.test/v1/bins");
    expect(await urlWith(main, [{ url: "https://a.test/v2" }], env)).toBe("https://mine.test/v2/bins");
    expect(await urlWith(main, [{ url: "/v2" }], env)).toBe("https://mine.test/v2/bins");
  });
});

describe("bodies", () => {
  const bin = record({ name: string, n: integer });

  test.each([
    ["application/vnd.depot+json", "--n 1", '{"n":1}'],
    ["application/json; charset=utf-8", '--json-body {"name":"a","n":1} --n 2', '{"name":"a","n":2}'],
    [FORM, "--name a&b --n 1", "name=a%26b&n=1"],
    ["application/xml", "--name a&b", '<?xml version="1.0" encoding="UTF-8"?><Bin><name>a&amp;b</name></Bin>'],
  ])("%s from %s", async (type, flags, expected) => {
    const app = posting(takes(ref("Bin"), type), { components: { schemas: { Bin: bin } } });
    expect(await bodyOf(app, `call post ${flags}`)).toEqual([type, expected]);
  });

  test("JSON is preferred, and a header or a file's extension picks another type", async () => {
    const app = offering({ "text/csv": {}, [FORM]: { schema: bin }, "application/json": { schema: bin } });
    app.write("a.csv", "n\r\n1\r\n");
    expect(await bodyOf(app, "call post --n 1")).toEqual(["application/json", '{"n":1}']);
    expect(await bodyOf(app, `call post --n 1 --header Content-Type:${FORM}`)).toEqual([FORM, "n=1"]);
    expect(await bodyOf(app, "call post --body-file a.csv")).toEqual(["text/csv", "n\r\n1\r\n"]);
  });

  test("an object is a merge patch, and an array a JSON Patch", async () => {
    const json = "application/json-patch+json";
    const merge = "application/merge-patch+json";
    const app = offering({ [json]: { schema: bin }, [merge]: { schema: bin } });
    expect(await bodyOf(app, "call post --n 1")).toEqual([merge, '{"n":1}']);
    expect(await bodyOf(app, "call post --json-body [{}]")).toEqual([json, "[{}]"]);
  });

  test("a range becomes the type of what is sent", async () => {
    const app = offering({ "*/*": {} });
    app.write("a.png", "x");
    expect(await bodyOf(app, "call post --json-body {}")).toEqual(["application/json", "{}"]);
    expect(await bodyOf(app, "call post --body-file a.png")).toEqual(["image/png", "x"]);
  });

  test("an array is NDJSON's lines", async () => {
    const app = offering({ "application/x-ndjson": {} });
    expect((await app.sent('call post --json-body [{"a":1},2]')).body).toBe('{"a":1}\n2\n');
  });

  test("text loses its BOM and keeps its line ends", async () => {
    const app = posting(takes(string, "text/plain"));
    app.write("a.txt", Buffer.from("\ufeffñ\r\n", "utf16le"));
    expect((await app.sent("call post --body-file a.txt")).body).toBe("ñ\r\n");
    expect((await app.sent("call post --body-file -", { stdin: "\ufeffñ\r\n" })).body).toBe("ñ\r\n");
  });

  test("a file that is not UTF-8 is refused, and not sent with its letters replaced", async () => {
    const app = posting(takes(bin));
    app.write("a.txt", Buffer.from("ñ", "latin1"));
    expect((await app.refused("call post --from-file name=a.txt")).message).toMatch(/a\.txt is not text in UTF-8/);
  });

  test("a required body with nothing given is an empty object, and an optional one is absent", async () => {
    const required = posting({ requestBody: { ...takes(bin).requestBody, required: true } });
    expect((await required.sent("call post")).body).toBe("{}");
    expect((await posting(takes(bin)).sent("call post")).body).toBeUndefined();
  });

  test("a file's flag picks multipart, and help says that it takes a file", async () => {
    const schema = record({ name: string, scan: binary });
    const app = offering({ "application/json": { schema }, [MULTIPART]: { schema } });
    app.write("a.pdf", "%PDF");
    expect((await app.sent("call post --scan a.pdf")).body).toContain(
      'filename="a.pdf"\r\nContent-Type: application/pdf\r\n\r\n%PDF',
    );
    expect((await app.sent("call post --name a.pdf")).body).toBe('{"name":"a.pdf"}');
    expect(printed(await app.run("call post --help"))).toMatch(/--scan file/);
    expect(printed(await posting(takes(schema)).run("call post --help"))).toMatch(/--scan string/);
  });

  test("a field that is a file in multipart may be an object in JSON", async () => {
    const app = offering({
      "application/json": { schema: record({ scan: bin }) },
      [MULTIPART]: { schema: record({ scan: binary }) },
    });
    expect(await bodyOf(app, 'call post --scan {"n":1}')).toEqual(["application/json", '{"scan":{"n":1}}']);
  });

  test("a GET whose body can hold nothing has none", async () => {
    const app = generated(openapi({ "GET /bins get": takes(record({}, { additionalProperties: false }), FORM) }));
    expect(dataOf(await app.run("describe get")).usage).toBe("demo bins get bins");
  });

  test("a type beside a reference is ignored", async () => {
    const app = posting(takes({ ...ref("Bin"), ...string }), { components: { schemas: { Bin: bin } } });
    expect((await app.sent("call post --n 1")).body).toBe('{"n":1}');
  });

  test("a part with no type is a file in OpenAPI 3.1, and text in 3.0", async () => {
    const sentUnder = async (version) => {
      const components = { schemas: { Scan: record({ scan: {} }) } };
      const app = posting(takes(ref("Scan"), MULTIPART), { openapi: version, components });
      app.write("a.pdf", "%PDF");
      return (await app.sent("call post --scan a.pdf")).body;
    };
    expect(await sentUnder("3.1.0")).toContain("%PDF");
    expect(await sentUnder("3.0.4")).not.toContain("%PDF");
  });

  test("--from-file uploads a part that the document does not describe", async () => {
    const app = offering({ [MULTIPART]: {} });
    app.write("a.png", Buffer.from([0x89, 0x50]));
    expect((await app.sent("call post --from-file scan=a.png")).body).toContain('name="scan"; filename="a.png"');
    expect((await app.refused("call post --body-file a.png")).hint).toContain("--from-file");
  });

  test.each([
    [takes(record({ scan: binary }), MULTIPART), "", /needs a file/],
    [takes(binary, "application/octet-stream"), "", /needs a file/],
    [takes(binary, "application/octet-stream"), "--scan a", /no flag --scan/],
    [takes(binary, "application/octet-stream"), "--body-file .", /is a folder/],
    [takes(bin), "--json-body {", /not valid JSON/],
    [takes(bin), "--json-body [] --n 1", /only over a JSON object/],
    [takes(bin), "--body-file - --params-file -", /cannot read stdin/],
    [{}, "--json-body {}", /takes no body/],
  ])("mistake %# is refused with its cause", async (operation, flags, message) => {
    expect((await posting(operation).refused(`call post ${flags}`, 2, { stdin: "{}" })).message).toMatch(message);
  });
});

const app = () =>
  generated(
    openapi({
      "GET /bins get": {},
      "POST /bins post": takes({}),
      "PUT /bins put": takes({}),
      "POST /orders order": { parameters: [param("Idempotency-Key", string, { in: "header" })] },
    }),
  );

/** Answers in turn. `null` drops the connection. */
const inTurn = (...replies) => ({
  reply(_, index) {
    if (replies[index] === null) throw new Error("dropped");
    return typeof replies[index] === "number" ? { status: replies[index] } : (replies[index] ?? { json: {} });
  },
});

describe("redirects", () => {
  const to = (status, location) => ({ status, headers: { location } });
  const trail = ({ requests }) =>
    requests.map(({ method, url, body }) => [method, url.replace(BASE, ""), body].join(" ").trim());

  test.each([
    ["get", 301, "moved", ["GET /bins", "GET /moved"]],
    ["post --json-body 1", 303, "/bins/7", ["POST /bins 1", "GET /bins/7"]],
    ["post --json-body 1", 302, "/bins/7", ["POST /bins 1", "GET /bins/7"]],
    ["put --json-body 1", 308, "/moved", ["PUT /bins 1", "PUT /moved 1"]],
  ])("%s follows a %i", async (line, status, location, expected) => {
    const result = await app().run(`call ${line}`, inTurn(to(status, location)));
    expect(result.exitCode).toBe(0);
    expect(trail(result)).toEqual(expected);
  });

  test.each([
    ["post", 301, "/moved", undefined],
    ["post", 302, "/bins/", "unknown"],
    ["put", 302, "/moved", "unknown"],
    ["get", 302, "file:///etc/hosts", undefined],
  ])("%s fails on a %i to %s", async (id, status, location, expected) => {
    const result = await app().run(`call ${id}`, inTurn(to(status, location)));
    const { subtype, outcome, hint } = errorOf(result, 1);
    expect(subtype).toBe("redirect");
    expect(outcome).toEqual(expected);
    expect(result.requests).toHaveLength(1);
    expect(hint).toMatch(expected ? /may have been applied/ : /base URL/);
  });

  test("no credential or extra header leaves the origin, or comes back to it", async () => {
    const { requests } = await app().run("call get --header X-Tenant:7", {
      ...inTurn(to(302, "/next"), to(302, "https://files.test/a"), to(302, `${BASE}/home`)),
      env: { DEMO_TOKEN: "t0ken" },
    });
    expect(requests.map(({ headers }) => [headers.authorization, headers["x-tenant"]].join())).toEqual([
      ...["Bearer t0ken,7", "Bearer t0ken,7", ",", ","],
    ]);
  });

  test("a loop ends", async () => {
    expect(errorOf(await app().run("call get", { reply: () => to(302, "/bins") }), 1).message).toMatch(/10 redirects/);
  });

  test.each([to(302, "/bins"), 500])("a write that meets %j is told to check before repeating", async (reply) => {
    expect(errorOf(await app().run("call put", inTurn(reply)), 1).hint).toMatch(/Check before you repeat it/);
  });

  test("a failure after a write's redirect does not invite a repeat", async () => {
    expect(errorOf(await app().run("call post", inTurn(to(303, "/bins/7"), 404)), 1).outcome).toBe("unknown");
  });
});

describe("retries", () => {
  const damaged = { headers: { "content-encoding": "gzip" }, body: "plain" };
  test.each([
    ["get", [503, null], 3, 0],
    ["get", [502, 504, 429], 3, 1],
    ["get", [500], 1, 1],
    ["get", [{ status: 429, headers: { "retry-after": "31" } }], 1, 1],
    ["post", [429], 2, 0],
    ["post", [503], 1, 1],
    ["post", [504], 1, 1, "unknown"],
    ["post", [damaged], 1, 4, "unknown"],
    ["put", [null], 1, 4, "unknown"],
    ["post --idempotency-key k", [null], 1, 4, "unknown"],
    ["order", [null], 1, 4, "unknown"],
    ["order --idempotency-key k", [null], 2, 0],
    ["order --idempotency-key k", [null, 503, 503], 3, 1, "unknown"],
  ])("%s meeting %j is sent %i times", async (line, replies, times, code, outcome?) => {
    const { requests, exitCode, stderr } = await app().run(`call ${line}`, inTurn(...replies));
    expect(requests.length).toEqual(times);
    expect(exitCode).toEqual(code);
    expect(JSON.parse(stderr || "{}").error?.outcome).toEqual(outcome);
  });
});

test("--dry-run shows a file by its name and size", async () => {
  const upload = posting(takes(record({ scan: binary }), MULTIPART));
  upload.write("a.pdf", "%PDF");
  expect(dataOf(await upload.run("call post --scan a.pdf --dry-run")).body).toEqual({
    scan: { file: "a.pdf", bytes: 4 },
  });
});

test("a form that its document calls a string is sent as it is written", async () => {
  const form = posting(takes(string, FORM));
  expect(await bodyOf(form, "call post --body-file -", { stdin: "text=a+b" })).toEqual([FORM, "text=a+b"]);
});
