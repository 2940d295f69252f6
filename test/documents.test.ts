import fs from "node:fs";
import zlib from "node:zlib";
import { describe, expect, test } from "vitest";
import { gives, integer, list, openapi, param, record, ref, string, takes } from "./support/documents.ts";
import { folder } from "./support/folder.ts";
import { BASE, declared, generated } from "./support/in-process.ts";
import { dataOf, errorOf, printed } from "./support/outcome.ts";
import { machine, serve } from "./support/process.ts";

const target = async (app, line) => (await app.sent(line)).url.replace(BASE, "");
const problemsOf = async (app, more?) =>
  JSON.parse((await app.run("doctor", more)).stdout).problems.filter(({ where }) => where !== "credentials");

describe("references", () => {
  test("each file's references are relative to that file", async () => {
    const home = folder();
    home.write("paths/bins.yaml", "post: {$ref: './post bin.yaml'}\nparameters: {$ref: '../shared.json#/all'}");
    home.write("paths/post bin.yaml", "{operationId: post, requestBody: {$ref: '../shared.json#/body'}}");
    home.write("shared.json", {
      all: [{ $ref: "#/a~0b~1c" }],
      "a~b/c": param("limit", integer),
      body: takes(record({ size: { $ref: "api.json#/components/schemas/Size" } })).requestBody,
    });
    const document = openapi(
      {},
      { paths: { "/bins": { $ref: "paths/bins.yaml" } }, components: { schemas: { Size: integer } } },
    );
    const app = generated(document, {}, home);
    expect(await app.sent("call post --limit 1 --size 2")).toMatchObject({
      url: `${BASE}/bins?limit=1`,
      body: '{"size":2}',
    });

    home.write("shared.json", { all: [param("top")], body: {} });
    expect(await target(app, "call post --top 1")).toBe("/bins?top=1");
  });

  test("a schema is found by its $anchor or its $id", async () => {
    const schemas = { A: { $anchor: "a", ...integer }, B: { $id: "https://ids.test/b", ...integer } };
    const body = takes(record({ a: { $ref: "#a" }, b: { $ref: "https://ids.test/b" } }));
    const app = generated(openapi({ "POST /bins post": body }, { openapi: "3.1.0", components: { schemas } }));
    expect((await app.sent("call post --a 1 --b 2")).body).toBe('{"a":1,"b":2}');
  });

  test("a file beside one that has an $id is read without a download", async () => {
    const home = folder();
    home.write("bin.json", { $id: "https://ids.test/bin.json", ...record({ size: { $ref: "size.json" } }) });
    home.write("size.json", { ...integer, maximum: 5 });
    const app = generated(openapi({ "POST /bins post": takes({ $ref: "bin.json" }) }), {}, home);
    expect((await app.refused("call post --size 6")).message).toMatch(/at most 5/);
  });

  test("a $ref among a schema's allowed values is data", async () => {
    const home = folder();
    home.write("bin.json", record({ link: { enum: [{ $ref: "#/a" }] }, const: { $ref: "#/properties/link" } }));
    const app = generated(openapi({ "POST /bins post": takes({ $ref: "bin.json" }) }), {}, home);
    const body = '{"link":{"$ref":"#/a"},"const":{"$ref":"#/a"}}';
    expect((await app.sent(`call post --json-body ${body}`)).body).toBe(body);
    expect(await problemsOf(app)).toEqual([]);
  });

  test.each([
    ["#/nowhere", /points at nothing/],
    ["#/x-loop", /leads back to itself/],
    ["gone.yaml#/a", /gone\.yaml.*cannot be read/],
  ])("a parameter at %s stops its own operation only", async ($ref, message) => {
    const operations = { "GET /bad bad": { parameters: [{ $ref }] }, "GET /good good": {} };
    const app = generated(openapi(operations, { "x-loop": { $ref: "#/x-loop" } }));
    expect(await target(app, "call good")).toBe("/good");
    expect((await app.refused("call bad", 3)).message).toMatch(message);
    expect(await problemsOf(app)).toMatchObject([{ level: "error", where: "GET /bad" }]);
  });

  test.each([(next) => next, (next) => ({ anyOf: [next, string] })])(
    "a very long chain of them ends (%#)",
    async (link) => {
      const schemas = Object.fromEntries(Array.from({ length: 20_000 }, (_, n) => [n, link(ref(n + 1))]));
      const app = generated(openapi({ "POST /bins post": takes(ref(0)) }, { components: { schemas } }));
      expect(dataOf(await app.run("describe post")).path).toBe("/bins");
    },
  );

  test("a schema that is missing lets any value pass, with a warning", async () => {
    const app = generated(openapi({ "POST /bins post": takes(ref("Gone")) }));
    expect((await app.sent("call post --body.a 1")).body).toBe('{"a":1}');
    expect(await problemsOf(app)).toMatchObject([{ level: "warning", where: "POST /bins" }]);
  });

  test("a remote document reads its neighbours, and no local file", async () => {
    const home = folder();
    const local = `file://${home.write("local.json", param("local"))}`;
    const files = {
      "/spec/api.json": openapi({
        "GET /a a": { parameters: [{ $ref: "near.json" }] },
        "GET /b b": { parameters: [{ $ref: "onward.json" }] },
      }),
      "/spec/near.json": param("near"),
      "/spec/onward.json": { $ref: local },
    };
    const reply = ({ url }) => ({ json: files[new URL(url).pathname] });
    const app = declared({ reply, envelope: false, openapi: { source: `${BASE}/spec/api.json` } }, home);
    expect(dataOf(await app.run("call a --near 1 --dry-run")).url).toBe(`${BASE}/a?near=1`);
    expect(errorOf(await app.run("call b"), 3).message).toMatch(/may not read a local file/);
  });
});

describe("slips in a document", () => {
  test("operations with no id, or the same one, each run", async () => {
    const app = generated(openapi({ "GET /a same": {}, "GET /b same": {}, "GET /c": {} }));
    for (const path of ["/a", "/b", "/c"]) expect(await target(app, ["call", `GET ${path}`])).toBe(path);
    expect((await app.refused("call same")).subtype).toBe("ambiguous_operation");
    expect(await problemsOf(app)).toMatchObject([{ where: "GET /b", fix: expect.stringContaining("GET /b") }]);
  });

  test("a path parameter that is not declared is text", async () => {
    const app = generated(openapi({}, { paths: { "/bins/{id}": { get: { operationId: "get" } } } }));
    expect(await target(app, "call get 7")).toBe("/bins/7");
  });

  test("a path that climbs out of the base URL cannot be run", async () => {
    expect((await generated(openapi({ "GET /%2e%2e/a get": {} })).refused("call get", 3)).subtype).toBe(
      "broken_operation",
    );
  });

  test("any field may hold a value of the wrong kind", async () => {
    const whole = openapi(
      {
        "POST /bins/{id} post": {
          tags: ["a"],
          parameters: [param("q", list(string))],
          ...takes(record({ a: ref("A") })),
          ...gives(ref("A")),
        },
      },
      {
        servers: [{ url: "/v1" }],
        tags: [{ name: "a" }],
        components: { schemas: { A: { allOf: [string] } }, securitySchemes: { k: { type: "http" } } },
      },
    );
    const spoilt = (node, junk) =>
      Object.entries(typeof node === "object" ? node : {}).flatMap(([key, child]) =>
        [junk, ...spoilt(child, junk)].map((value) => Object.assign(structuredClone(node), { [key]: value })),
      );
    const app = generated(whole);
    for (const document of [null, "x", [null]].flatMap((junk) => spoilt(whole, junk))) {
      app.write("api.json", { ...document, openapi: whole.openapi });
      expect(await app.run("describe --all --full"), JSON.stringify(document)).toMatchObject({
        exitCode: 0,
        stderr: "",
      });
    }
  });

  test.each([
    ["", /is empty/],
    ["<!doctype html><p>Sign in", /is HTML/],
    ['{"openapi":"3.0.3",', /is not valid JSON/],
    ["openapi: 3.0.3\n---\nopenapi: 3.0.3", /several documents/],
    ["swaggerVersion: 1.2", /version 1\.2/],
    ["asyncapi: 2.0.0", /no "openapi" or "swagger" field/],
  ])("%j is refused with its cause", async (text, message) => {
    expect((await generated(text, { file: "api" }).refused("describe", 3)).message).toMatch(message);
  });
});

describe("Swagger 2.0", () => {
  const swagger = (post, more?, options?) =>
    generated(
      { swagger: "2.0", paths: { "/bins": { post: { operationId: "post", ...post }, ...more?.item } }, ...more },
      options,
    );
  const field = (name, type, more?) => ({ name, in: "formData", type, ...more });

  test.each([
    [undefined, "id=1,2"],
    ["ssv", "id=1%202"],
    ["tsv", "id=1%092"],
    ["pipes", "id=1%7C2"],
    ["multi", "id=1&id=2"],
  ])("collectionFormat %s, in a query and in a form", async (collectionFormat, expected) => {
    const ids = field("id", "array", { items: integer, collectionFormat });
    expect(await target(swagger({ parameters: [{ ...ids, in: "query" }] }), "call post --id 1 --id 2")).toBe(
      `/bins?${expected}`,
    );
    expect((await swagger({ parameters: [ids] }).sent("call post --id 1 --id 2")).body).toBe(expected);
  });

  test("a file makes the form multipart", async () => {
    const app = swagger({ consumes: ["application/json"], parameters: [field("scan", "file")] });
    app.write("a.txt", "words");
    expect((await app.sent("call post --scan a.txt")).body).toMatch(/filename="a\.txt".*words/s);
  });

  test("a body of bytes is sent as it is, whatever the document consumes", async () => {
    const app = swagger({ parameters: [{ name: "scan", in: "body", schema: { type: "string", format: "binary" } }] });
    expect((await app.sent("call post --body-file -", { stdin: "%PDF" })).body).toBe("%PDF");
  });

  test("an operation's body and fields replace its path's", async () => {
    const body = (schema) => ({ parameters: [{ name: "body", in: "body", schema }] });
    expect((await swagger(body(record({ n: integer })), { item: body(string) }).sent("call post --n 1")).body).toBe(
      '{"n":1}',
    );
    const item = { parameters: [field("a", "string", { required: true })] };
    expect((await swagger({ parameters: [field("a", "string")] }, { item }).sent("call post")).body).toBeUndefined();
  });

  test("host, basePath and schemes make the server, and produces the Accept header", async () => {
    const more = { host: "a.test", basePath: "/v1", schemes: ["http", "https"], produces: ["text/csv"] };
    const { url, headers } = await swagger({}, more, { baseUrl: undefined }).sent("call post");
    expect(url).toBe("https://a.test/v1/bins");
    expect(headers.accept).toBe("text/csv");
  });

  test.each([
    ["http://docs.test/api", "http://a.test/a"],
    ["https://docs.test/api", "https://a.test/a"],
  ])("with no schemes, the scheme is that of %s", async (source, expected) => {
    const reply = () => ({ json: { swagger: "2.0", host: "a.test", paths: { "/a": { get: { operationId: "a" } } } } });
    const app = declared({ reply, baseUrl: undefined, envelope: false, openapi: { source } });
    expect(dataOf(await app.run("call a --dry-run")).url).toBe(expected);
  });

  test("a list whose name ends in [] repeats", async () => {
    const parameters = [field("id[]", "array", { in: "query", items: integer })];
    expect(await target(swagger({ parameters }), "call post --id 1 --id 2")).toBe("/bins?id%5B%5D=1&id%5B%5D=2");
  });

  test("with no host, the API is where the document came from", async () => {
    const reply = () => ({
      json: { swagger: "2.0", basePath: "/v1", schemes: ["https"], paths: { "/a": { get: { operationId: "a" } } } },
    });
    const app = declared({ reply, baseUrl: undefined, envelope: false, openapi: { source: "http://a.test/docs/api" } });
    expect(dataOf(await app.run("call a --dry-run")).url).toBe("http://a.test/v1/a");
  });
});

describe("YAML", () => {
  const yaml = (schema, more = "") =>
    `openapi: 3.0\npaths:\n  /a:\n    get:\n      operationId: get\n      parameters:\n        - {name: v, in: query, required: true, schema: ${schema}}\n${more}`;
  const from = (text) => generated(text, { file: "api.yaml" });

  test.each(["NO", "off", "2031-04-09", "12:30", "1.0", "1.10", "007", "1e3", "0x1F", "9007199254740993"])(
    "%s keeps its spelling",
    async (text) => {
      expect(decodeURIComponent(await target(from(yaml(`{type: string, enum: [${text}]}`)), "call get"))).toBe(
        `/a?v=${text}`,
      );
    },
  );

  test("such spellings are numbers where numbers are wanted", async () => {
    const bounded = from(yaml("{type: number, minimum: 1.0, maximum: 1e3}"));
    expect((await bounded.refused("call get --v 1001")).message).toMatch(/at most 1000/);
    expect(await target(from(yaml("{type: number, enum: [1.0, 2.50]}")), "call get --v 2.5")).toBe("/a?v=2.5");
  });

  test.each([
    ["a closing brace in line with its key", 'x-a: {\n  "b": 1\n}'],
    ["a closing bracket in line with its key", "x-a:\n  b: [{\n    c: 1\n  }]"],
    ["items in line with their key", "x-a:\n  b: [\n  1,\n  2\n  ]"],
    ["a quoted string that goes on in line with its key", "x-a:\n  b: 'one\n  two'"],
    ["tags that JSON has no type for", "x-a: [!!timestamp 2031-04-09, !!binary aGk=, !!set {b}]"],
  ])("%s, which PyYAML takes, is read", async (_, more) => {
    expect(await target(from(yaml("{default: a}", more)), "call get")).toBe("/a?v=a");
  });

  test("required: yes is true", async () => {
    const text = yaml("{type: string}").replace("required: true", "required: yes");
    expect((await from(text).refused("call get")).message).toMatch(/--v is required/);
  });

  test("a repeated key, a closing marker, CRLF and UTF-16 are read", async () => {
    const text = `\ufeff${yaml("{default: a, default: ñ}", "---\n")}`.replaceAll("\n", "\r\n");
    expect(await target(from(Buffer.from(text, "utf16le")), "call get")).toBe("/a?v=%C3%B1");
  });
});

describe("what a file loses is reported", () => {
  test.each([
    ["api.yaml", "openapi: 3.0.3\npaths:\n  /a: {get: {}}\n  /a: {post: {}}"],
    ["api.json", '{"openapi": "3.0.3",\n"paths": {\n"/a": {"get": {}},\n"\\/a": {"post": {}}}}'],
  ])("a repeated key in %s", async (file, text) => {
    expect(await problemsOf(generated(text, { file }))).toMatchObject([
      { where: `${file}, line 4`, message: expect.stringContaining('"/a" is repeated') },
    ]);
  });

  test("a repeated key in a file that is referred to", async () => {
    const home = folder();
    home.write("shared.yaml", "name: a\nin: query\nname: b");
    const app = generated(openapi({ "GET /a get": { parameters: [{ $ref: "shared.yaml" }] } }), {}, home);
    expect(await problemsOf(app)).toMatchObject([{ where: "shared.yaml, line 3" }]);
  });

  test("text that is not UTF-8", async () => {
    const app = generated(Buffer.from("openapi: 3.0.3\ninfo: {title: Café}", "latin1"), { file: "api.yaml" });
    expect(await problemsOf(app)).toMatchObject([{ where: "api.yaml, line 2", fix: "Save the file as UTF-8." }]);
  });
});

describe("versions", () => {
  test.each(["3.0.4", "3.1.2", "3.2.0", "3.2.9"])("%s is known", async (version) => {
    expect(await problemsOf(generated(openapi({ "GET /a get": {} }, { openapi: version })))).toEqual([]);
  });

  test.each(["3.3.0", "3.10.0"])("%s is read, and add says that it is newer", async (version) => {
    const box = machine();
    const file = box.write("api.json", openapi({ "GET /a get": {} }, { openapi: version }));
    const added = dataOf(await box.reins(["add", "demo", file, "--base-url", "http://127.0.0.1:9"]));
    expect(added).toMatchObject({ commands: 1, warnings: [expect.stringContaining(`OpenAPI ${version} is newer`)] });
  });
});

test("brackets inside strings are not nesting", async () => {
  const texts = ["[".repeat(600), '\\"[\n'.repeat(600), ...Array(2000).fill("{")];
  expect(await target(generated(openapi({ "GET /a get": {} }, { "x-texts": texts })), "call get")).toBe("/a");
});

describe("limits hold within a 96 MB heap", () => {
  async function refusal(box, source) {
    const env = { NODE_OPTIONS: "--max-old-space-size=96" };
    const error = errorOf(await box.reins(["add", "demo", source, "--base-url", "http://127.0.0.1:9"], { env }), 3);
    expect(error.subtype).toBe("limit_exceeded");
    return error.message;
  }
  const doubling = (item) => Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} ${item(`*a${n}`)}`).join("\n");

  test.each([
    ["deep JSON", `${"[".repeat(513)}${"]".repeat(513)}`, /512 deep/],
    ["very deep JSON", `${"[".repeat(4e6)}${"]".repeat(4e6)}`, /512 deep/],
    ["deep YAML", `a: ${"[".repeat(1e5)}${"]".repeat(1e5)}`, /512 deep/],
    ["an alias inside itself", "a: &a [*a]", /512 deep/],
    ["aliases that double", `a0: &a0 x\n${doubling((alias) => `[${alias}, ${alias}]`)}`, /aliases.*256 MB/],
    [
      "merges that double",
      `a0: &a0 {x: x}\n${doubling((alias) => `{l: {<<: ${alias}}, r: {<<: ${alias}}}`)}`,
      /aliases.*256 MB/,
    ],
  ])("%s", async (_, text, message) => {
    const box = machine();
    expect(await refusal(box, box.write("api", text))).toMatch(message);
  });

  test("a large file", async () => {
    const box = machine();
    const file = box.write("api.json", "");
    fs.truncateSync(file, 2 ** 28 + 1);
    expect(await refusal(box, file)).toMatch(/over 256 MB/);
  });

  test("a small download that unpacks to a large one", async () => {
    const body = Buffer.concat(Array(300).fill(zlib.gzipSync(Buffer.alloc(2 ** 20, " "))));
    const { url } = await serve(() => ({ headers: { "content-encoding": "gzip" }, body }));
    expect(await refusal(machine(), url)).toMatch(/over 256 MB/);
  });
});

describe("describe", () => {
  const described = async (operation, schemas?, flags = "") =>
    printed(
      await generated(openapi({ "POST /bins post": operation }, { components: { schemas } })).run(
        `describe post ${flags}`,
      ),
    );
  const many = (count, make) => Array.from({ length: count }, (_, n) => make(n));

  test("a vast body fits in 8 KB, and --at opens what was cut", async () => {
    const Node = record(
      Object.fromEntries(many(300, (n) => [`field${n}`, { ...ref("Node"), description: "Words. ".repeat(50) }])),
    );
    const text = await described({ ...takes(record({ node: ref("Node") })), ...gives(ref("Node")) }, { Node });
    expect(Buffer.byteLength(text)).toBeLessThan(8000);
    expect(JSON.parse(text).body.properties.node.cut).toMatch(/^--at body\.node/);
    expect(await described(takes(ref("Node")), { Node }, "--at body.field299 --full")).toContain('"field299"');
  });

  test("required parameters stay when others must go", async () => {
    const parameters = [...many(400, (n) => param(`p${n}`)), param("last", string, { required: true })];
    expect(JSON.parse(await described({ parameters })).parameters[0].name).toBe("last");
  });

  test("inputs omit readOnly fields, and replies writeOnly ones", async () => {
    const Bin = record({ id: { ...integer, readOnly: true }, pin: { ...string, writeOnly: true }, tags: list(string) });
    const operation = { parameters: [param("like", ref("Bin"))], ...takes(ref("Bin")), ...gives(ref("Bin")) };
    const { body, parameters, returns } = JSON.parse(await described(operation, { Bin }));
    expect(Object.keys(body.properties)).toEqual(["pin", "tags"]);
    expect(parameters[0].fields).toBe("{pin,tags:[string]}");
    expect(returns).toBe("{id:int,tags:[string]}");
  });

  test("descriptions lose their markup, unless --full is given", async () => {
    const operation = { summary: "A", description: "<p>See <b>the</b> [guide](https://a.test) for <owner>.</p>" };
    expect(JSON.parse(await described(operation)).description).toBe("See the guide for <owner>.");
    expect(JSON.parse(await described(operation, {}, "--full")).description).toBe(operation.description);
  });
});

describe("a header's default", () => {
  const withHeader = (name) => {
    const parameters = [param(name, ref("Version"), { in: "header" })];
    const schemas = { Version: { ...string, default: "2.14" } };
    return generated(openapi({ "GET /bins get": { parameters } }, { components: { schemas } }));
  };

  test.each([
    ["Depot-Version", "2.14"],
    ["x-apiVersion", "2.14"],
    ["If-Match-Version", undefined],
    ["X-Conversion", undefined],
  ])("is sent only for a version: %s", async (name, expected) => {
    expect((await withHeader(name).sent("call get")).headers[name.toLowerCase()]).toBe(expected);
  });

  test.each(["--depot-version 2.9", "--header Depot-Version:2.9"])("yields to %s", async (flag) => {
    expect((await withHeader("Depot-Version").sent(`call get ${flag}`)).headers["depot-version"]).toBe("2.9");
  });
});

test("a PATCH that offers a strategic merge is sent as one", async () => {
  const types = ["json-patch", "merge-patch", "strategic-merge-patch"].map((name) => `application/${name}+json`);
  const content = Object.fromEntries(types.map((type) => [type, { schema: record({}) }]));
  const app = generated(openapi({ "PATCH /bins edit": { requestBody: { content } } }));
  expect((await app.sent("call edit --json-body {}")).headers["content-type"]).toBe(types[2]);
});

test("a query with a second question mark survives an added parameter", async () => {
  const app = generated(openapi({ "GET /echo echo": { parameters: [param("c")] } }));
  expect(await target(app, "request GET /echo?return=/a?b=1&keep=2 --query.c 3")).toBe(
    "/echo?return=/a?b=1&keep=2&c=3",
  );
});

test("a required Accept header with one value is sent, and an optional one is not", async () => {
  const type = "application/vnd.demo+json;version=2";
  const accepting = (required) => ({ parameters: [param("Accept", { default: type }, { in: "header", required })] });
  const app = generated(openapi({ "GET /a a": accepting(true), "GET /b b": accepting(false) }));
  expect((await app.sent("GET /a")).headers.accept).toBe(type);
  expect((await app.sent("GET /b")).headers.accept).not.toBe(type);
});

test("several bodies of a Swagger operation are alternatives", async () => {
  const body = (name) => ({ name, in: "body", schema: { ...record({ [name]: string }), required: [name] } });
  const post = { parameters: [body("text"), body("url")], responses: {} };
  const app = generated({ swagger: "2.0", info: { title: "", version: "" }, paths: { "/stacks": { post } } });
  expect((await app.sent("POST /stacks --text a")).body).toBe('{"text":"a"}');
  expect((await app.sent("POST /stacks --url b")).body).toBe('{"url":"b"}');
});
