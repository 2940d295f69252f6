import { describe, expect, test } from "vitest";
import { binary, integer, list, openapi, param, record, ref, string, takes } from "./support/documents.ts";
import { folder } from "./support/folder.ts";
import { guarded, sandbox } from "./support/gateway.ts";
import { BASE, generated } from "./support/in-process.ts";
import { dataOf, printed } from "./support/outcome.ts";

const v32 = (operations, more?) => openapi(operations, { openapi: "3.2.0", ...more });
const target = async (app, line) => (await app.sent(line)).url.replace(BASE, "");
const warningsOf = async (app) =>
  dataOf(await app.run("doctor")).problems.filter(({ where }) => where !== "credentials");
const withBody = (type, media, more?) =>
  generated(v32({ "POST /bins post": { requestBody: { content: { [type]: media } } } }, more));
const post = (app, value) => app.sent(["call", "post", "--json-body", JSON.stringify(value)]);
const FORM = "application/x-www-form-urlencoded";

describe("methods", () => {
  const additional = (additionalOperations) =>
    generated(v32({}, { paths: { "/bins": { get: {}, parameters: [param("q")], additionalOperations } } }));

  test("QUERY sends its body", async () => {
    const app = generated(v32({ "QUERY /bins match": takes(record({ colour: string })) }));
    expect(await app.sent("call match --colour red")).toMatchObject({ method: "QUERY", body: '{"colour":"red"}' });
  });

  test("an additional operation has a command, and its path's parameters", async () => {
    const app = additional({ COPY: {} });
    expect(await app.sent(["call", "COPY /bins", "--q", "a"])).toMatchObject({
      method: "COPY",
      url: `${BASE}/bins?q=a`,
    });
    await app.refused(["call", "COPY /bins"], 6, { env: { DEMO_READ_ONLY: "1" } });
  });

  test.each(["GET", "CONNECT", "NO SUCH"])("the additional method %s is left out, with a warning", async (method) => {
    expect(await warningsOf(additional({ [method]: {} }))).toMatchObject([{ where: `${method} /bins` }]);
  });
});

describe("a querystring parameter", () => {
  const fields = record({ q: string, ids: list(integer), near: record({ x: integer }) });

  test.each([
    [FORM, { schema: fields }, { q: "a + b", ids: [1, 2] }, "q=a%20%2B%20b&ids=1&ids=2"],
    [FORM, { schema: fields }, { near: { x: 1 } }, "near=%7B%22x%22%3A1%7D"],
    [FORM, { schema: fields, encoding: { ids: { explode: false } } }, { ids: [1, 2] }, "ids=1,2"],
    [FORM, { schema: string }, "a=1+2&b=%20#c", "a=1+2&b=%20%23c"],
    ["application/json", { schema: fields }, { ids: [1] }, "%7B%22ids%22%3A%5B1%5D%7D"],
    ["application/jsonpath", { schema: string }, "$.a[1:1]", "%24.a%5B1%3A1%5D"],
  ])("of %s is the whole query (%#)", async (type, media, filter, query) => {
    const parameters = [{ name: "filter", in: "querystring", content: { [type]: media } }];
    const app = generated(v32({ "GET /bins get": { parameters } }));
    expect(await target(app, ["call", "get", "--params", JSON.stringify({ filter })])).toBe(`/bins?${query}`);
  });
});

describe("allowReserved in a path", () => {
  const files = (version) =>
    generated(
      openapi(
        { "GET /files/{name} get": { parameters: [param("name", string, { in: "path", allowReserved: true })] } },
        { openapi: version },
      ),
    );

  test.each([
    ["3.2.0", "/files/a%20b/c:d@e%3F%23%25"],
    ["3.1.1", "/files/a%2520b/c%3Ad%40e%3F%23%25"],
  ])("in %s", async (version, expected) => {
    expect(await target(files(version), ["call", "get", "a%20b/c:d@e?#%"])).toBe(expected);
  });

  test.each(["..", "%2e%2E", "a/.%2e/b", "..%2Fb", "a%5C..%5Cb", "%2e;a"])("%s is refused", async (value) => {
    expect((await files("3.2.0").refused(["call", "get", value, "--no-validate"])).subtype).toBe("invalid_path");
  });
});

describe("media types", () => {
  test("may be references, in a parameter, a body and a reply", async () => {
    const content = { "application/json": { $ref: "#/components/mediaTypes/Bin" } };
    const operation = {
      parameters: [{ name: "like", in: "query", content }],
      requestBody: { content },
      responses: { 200: { content } },
    };
    const components = { mediaTypes: { Bin: { schema: record({ size: integer }) } } };
    const app = generated(v32({ "POST /bins post": operation }, { components }));
    expect((await app.sent("call post --size 1")).body).toBe('{"size":1}');
    await app.refused('call post --like {"size":"big"}');
    expect(dataOf(await app.run("describe post")).returns).toBe("{size:int}");
  });

  test("itemSchema describes each item of a reply", async () => {
    const responses = { 200: { content: { "application/jsonl": { itemSchema: record({ level: string }) } } } };
    const app = generated(v32({ "GET /logs tail": { responses } }));
    expect(dataOf(await app.run("describe tail")).returns).toBe("{level}");
  });

  test.each([
    ["application/jsonl", '{"n":1}\n{"n":2}\n'],
    ["application/json-seq", '\x1e{"n":1}\n\x1e{"n":2}\n'],
  ])("itemSchema checks each item of a %s body", async (type, expected) => {
    const app = withBody(type, { itemSchema: record({ n: integer }) });
    expect((await post(app, [{ n: 1 }, { n: 2 }])).body).toBe(expected);
    await app.refused('call post --json-body [{"n":"one"}]');
  });
});

describe("multipart parts by position", () => {
  /** The body, with `--` for the outer boundary and `==` for a nested one. */
  async function written(app, value) {
    const { headers, body } = await post(app, value);
    const outer = headers["content-type"].split("boundary=")[1];
    return body
      .replaceAll(`--${outer}`, "--")
      .replace(/(--)?reins-[\w-]{36}/g, "==")
      .replaceAll("\r\n", "|");
  }

  test("take their types and fixed headers from their encodings", async () => {
    const app = withBody("multipart/related; type=text/html", {
      schema: { type: "array", prefixItems: [string], items: record({}) },
      prefixEncoding: [{ contentType: "text/html", headers: { "Content-ID": { schema: { const: "<root>" } } } }],
    });
    expect(await written(app, ["<p>", {}])).toBe(
      "--|Content-Type: text/html|content-id: <root>||<p>|--|Content-Type: application/json||{}|----|",
    );
    expect((await post(app, ["<p>"])).headers["content-type"]).toMatch(
      /^multipart\/related; type=text\/html; boundary=/,
    );
  });

  test("may be files", async () => {
    const app = withBody("multipart/mixed", { itemSchema: binary, itemEncoding: { contentType: "image/*" } });
    app.write("a.png", "pixels");
    expect(await written(app, ["a.png"])).toBe("--|Content-Type: image/png||pixels|----|");
  });

  test.each([
    ["application/xml", '<?xml version="1.0" encoding="UTF-8"?><bin><n>1</n></bin>'],
    [FORM, "n=1"],
  ])("may be written as %s", async (contentType, expected) => {
    const itemSchema = record({ n: integer }, { xml: { name: "bin" } });
    const app = withBody("multipart/mixed", { itemSchema, itemEncoding: { contentType } });
    expect(await written(app, [{ n: 1 }])).toBe(`--|Content-Type: ${contentType}||${expected}|----|`);
  });

  test("may nest", async () => {
    const app = withBody("multipart/mixed", {
      itemSchema: list(string),
      itemEncoding: { contentType: "multipart/mixed", itemEncoding: { contentType: "text/csv" } },
    });
    expect(await written(app, [["a,b"]])).toBe(
      "--|Content-Type: multipart/mixed; boundary===||==|Content-Type: text/csv||a,b|==--||----|",
    );
  });
});

describe("xml.nodeType", () => {
  const node = (nodeType, schema = string, name?) => ({ ...schema, xml: { nodeType, name } });
  const schemas = { Lid: record({ n: integer }), Loose: node("none", record({ n: integer })) };
  const NIL = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:nil="true"';

  test.each([
    [record({ id: node("attribute"), a: node("text") }), { a: "x&y", id: "7" }, '<bin id="7">x&amp;y</bin>'],
    [record({ a: node("cdata") }), { a: "<b>]]>" }, "<bin><![CDATA[<b>]]]]><![CDATA[>]]></bin>"],
    [record({ a: node("none", record({ n: integer })) }), { a: { n: 1 } }, "<bin><n>1</n></bin>"],
    [record({ a: node("element", list(integer), "b") }), { a: [1] }, "<bin><b><b>1</b></b></bin>"],
    [record({ a: { type: ["string", "null"] } }), { a: null }, `<bin><a ${NIL}/></bin>`],
    [record({ a: ref("Lid") }), { a: { n: 1 } }, "<bin><Lid><n>1</n></Lid></bin>"],
    [ref("Loose"), { n: 1 }, "<bin><n>1</n></bin>"],
    [ref("Lid"), { n: 1 }, "<bin><Lid><n>1</n></Lid></bin>"],
    [
      { type: "array", prefixItems: [node("text"), node("element", integer, "n")] },
      ["Size ", 4],
      "<bin>Size <n>4</n></bin>",
    ],
  ])("%#: %3$s", async (schema, value, expected) => {
    const app = withBody("application/xml", { schema: node("element", schema, "bin") }, { components: { schemas } });
    expect((await post(app, value)).body.replace(/^<\?.*?\?>/, "")).toBe(expected);
  });
});

describe("$self and $id", () => {
  const $self = "https://ids.test/api/openapi";
  const referring = ($ref, more?, home?) =>
    generated(v32({ "GET /bins get": { parameters: [{ $ref }] } }, { $self, ...more }), {}, home);

  test.each([`${$self}#/x-limit`, "openapi#/x-limit", "#/x-limit"])("%s is in the document itself", async ($ref) => {
    expect(await target(referring($ref, { "x-limit": param("limit") }), "call get --limit 1")).toBe("/bins?limit=1");
  });

  test("a neighbouring file that claims the URI is used without a download", async () => {
    const home = folder();
    home.write("shared.json", { $self: "https://ids.test/api/shared.json", limit: param("limit") });
    expect(await target(referring("shared.json#/limit", {}, home), "call get --limit 1")).toBe("/bins?limit=1");
  });

  test("any other reference is relative to $self", async () => {
    const home = folder();
    home.write("shared.json", param("wrong"));
    const app = referring("shared.json", {}, home);
    const { requests } = await app.run("call get --limit 1", { reply: () => ({ json: param("limit") }) });
    expect(requests.map(({ url }) => url)).toEqual(["https://ids.test/api/shared.json", `${BASE}/bins?limit=1`]);
  });

  test("a remote file cannot reach a local one by claiming to be local", async () => {
    const home = folder();
    const local = `file://${home.write("local.json", param("local"))}`;
    const reply = () => ({ json: { $self: local, onward: { $ref: "local.json" } } });
    const { stderr } = await referring("https://a.test/remote#/onward", {}, home).run("call get", { reply });
    expect(stderr).toMatch(/may not read a local file/);
  });

  test("a schema's references are relative to its $id", async () => {
    const fields = { a: { $ref: "size" }, b: { $ref: "#/$defs/count" }, c: ref("Size") };
    const schemas = {
      Bin: { $id: "https://ids.test/schemas/bin", ...record(fields), $defs: { count: integer } },
      Size: { $id: "../schemas/size", ...integer },
    };
    const app = withBody("application/json", { schema: { $ref: "/schemas/bin" } }, { $self, components: { schemas } });
    expect((await app.sent("call post --a 1 --b 2 --c 3")).body).toBe('{"a":1,"b":2,"c":3}');
  });
});

describe("a security scheme named by URI", () => {
  const key = { type: "apiKey", in: "header", name: "X-Depot" };

  test.each([
    ["#/components/securitySchemes/key", { key }],
    ["./schemes.json#/key", undefined],
  ])("%s", async (uri, securitySchemes) => {
    const home = folder();
    home.write("schemes.json", { key });
    const document = v32({ "GET /bins get": { security: [{ [uri]: [] }] } }, { components: { securitySchemes } });
    const { headers } = await generated(document, {}, home).sent("call get", { env: { DEMO_API_KEY: "k3y-k3y" } });
    expect(headers["x-depot"]).toBe("k3y-k3y");
  });

  test("that points at nothing is a warning", async () => {
    const app = generated(v32({ "GET /bins get": { security: [{ "#/gone": [] }] } }));
    expect(await warningsOf(app)).toMatchObject([{ where: "security" }]);
  });
});

test("oauth2MetadataUrl says where tokens come from", async () => {
  const metadata = "https://auth.test/.well-known/oauth-authorization-server";
  const securitySchemes = { oauth: { type: "oauth2", flows: {}, oauth2MetadataUrl: metadata } };
  const app = generated(v32({ "GET /bins get": {} }, { components: { securitySchemes }, security: [{ oauth: [] }] }));
  const replies = {
    [metadata]: { issuer: "https://auth.test", token_endpoint: "https://auth.test/token" },
    "https://auth.test/token": { access_token: "t0ken-t0ken", token_type: "Bearer" },
  };
  const { requests } = await app.run("call get", {
    env: { DEMO_CLIENT_ID: "id", DEMO_CLIENT_SECRET: "s3cret" },
    reply: ({ url }) => ({ json: replies[url] ?? {} }),
  });
  expect(requests.at(-1).headers.authorization).toBe("Bearer t0ken-t0ken");
});

test("a tag that is only a badge names no module", async () => {
  const tags = [
    { name: "beta", kind: "badge" },
    { name: "storage", kind: "nav" },
  ];
  const app = generated(v32({ "GET /bins listBins": { tags: ["beta", "storage"] } }, { tags }));
  expect(await target(app, "storage get bins")).toBe("/bins");
});

test("a gateway's sandbox sends the same requests", async () => {
  const filter = { name: "filter", in: "querystring", content: { [FORM]: { schema: record({ q: string }) } } };
  const document = v32(
    {
      "QUERY /bins match": { parameters: [filter] },
      "GET /files/{name} file": { parameters: [param("name", string, { in: "path", allowReserved: true })] },
      "POST /lids lid": takes(ref("Lid"), "application/xml"),
    },
    { components: { schemas: { Lid: record({ n: integer }) } } },
  );
  document.paths["/lids"].additionalOperations = { COPY: { operationId: "copy" } };
  const gateway = await guarded(document);
  const box = sandbox("demo", gateway.url, await gateway.token("--allow", "* /**"));
  for (const line of ['match --filter {"q":"a"}', "file a%20b", "lid --n 1", "copy"]) {
    printed(await box.run(`call ${line}`));
  }
  expect(gateway.requests).toMatchObject([
    { method: "QUERY", url: "/bins?q=a" },
    { url: "/files/a%20b" },
    { body: expect.stringContaining("<Lid><n>1</n></Lid>") },
    { method: "COPY" },
  ]);
});
