import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { collection, DEPOT, entry, har, imported, item, requestSchema } from "./support/captures.ts";
import { openapi } from "./support/documents.ts";
import { generated } from "./support/in-process.ts";
import { dataOf, errorOf, printed } from "./support/outcome.ts";
import { machine, serve } from "./support/process.ts";

const headers = { Authorization: "token s3cret-0123" };
const FIRST = har(
  entry("GET /bins/17?expand=lid", { headers, reply: { id: 17, label: "red" } }),
  entry("POST /bins", { headers, sent: { label: "red", grams: 5, lid: { open: true } } }),
  entry("DELETE /lids/3", { headers }),
);

test("a capture becomes a CLI, and its document is not overwritten", async () => {
  const box = machine();
  const api = await serve();
  const read = () => fs.readFileSync(path.join(box.dir, "api.yaml"), "utf8");
  box.write("calls.har", FIRST);
  expect(errorOf(await box.reins("import calls.har"), 2).message).toContain("--out is required");
  expect(dataOf(await box.reins("import calls.har --out api.yaml --dry-run")).added).toHaveLength(3);
  expect(read).toThrow("ENOENT");
  expect(dataOf(await box.reins("import calls.har --out api.yaml"))).toMatchObject({ base_url: DEPOT, requests: 3 });
  const added = dataOf(await box.reins(`add demo api.yaml --base-url ${api.url}`));
  expect(added.problems).toBeUndefined();
  // The variable that is named first is the one that is sent after the capture's word.
  expect(added.credentials.variables[0]).toBe("DEMO_API_KEY");
  printed(await box.reins("demo bins get bins red", { env: { DEMO_API_KEY: "mine" } }));
  expect(api.requests[0]).toMatchObject({ url: "/bins/red", headers: { authorization: "token mine" } });

  const written = read();
  expect(errorOf(await box.reins("import calls.har --out api.yaml --yes"), 2).hint).toContain("--merge");
  expect(read()).toBe(written);
  const merged = await box.reins("import - --out api.yaml --merge", { stdin: `curl ${DEPOT}/carts` });
  expect(dataOf(merged).added).toEqual(["GET /carts"]);
  expect(read()).toContain("/carts:");
});

test("an app that is named import keeps its name", async () => {
  const box = machine();
  const api = await serve();
  printed(
    await box.reins(["add", "import", box.write("api.json", openapi({ "GET /bins": {} })), "--base-url", api.url]),
  );
  printed(await box.reins("import bins get bins"));
  expect(api.requests).toHaveLength(1);
});

test.each([
  ["calls.har", FIRST, "reins import"],
  ["depot.json", collection([item("List", "GET /bins")]), "reins import"],
  ["calls.md", `# Bins\n\n\`\`\`\ncurl ${DEPOT} -H 'a: b'\n\`\`\`\nkey: [`, "reins import"],
  ["schema.graphql", "type Query {\n  bins: [Bin!]!\n}", "GraphQL is not supported"],
  ["schema.json", { data: { __schema: {} } }, "GraphQL is not supported"],
  ["broken.yaml", `openapi: 3.1.0\ninfo: [\n  curl ${DEPOT}`, "not valid JSON or YAML"],
])("adding %s says what to do", async (name, content, advice) => {
  const box = machine();
  expect(JSON.stringify(errorOf(await box.reins(["add", "demo", box.write(name, content)]), 3))).toContain(advice);
});

describe("an inferred operation", () => {
  async function open(edit = (_) => {}) {
    const { document } = await imported(FIRST);
    edit(document.paths["/bins"].post);
    return generated(document);
  }

  test.each([
    ["--label 123 --grams 0.5", { label: "123", grams: 0.5 }],
    ["--grams auto --body.unseen 1 --lid.unseen x", { grams: "auto", unseen: 1, lid: { unseen: "x" } }],
    ['--json-body {"label":7,"grams":null,"lid":[]}', { label: 7, grams: null, lid: [] }],
    ["--json-body [1]", [1]],
  ])("sends %s", async (flags, body) => {
    const { run } = await open();
    expect(dataOf(await run(`bins create bins ${flags} --dry-run`)).body).toEqual(body);
  });

  test("sends a parameter that no sample had", async () => {
    const { run } = await open();
    expect(dataOf(await run("bins get bins 7 --query.sort age --dry-run")).url).toContain("?sort=age");
  });

  test("still refuses a misspelt flag, and what a person has required", async () => {
    const { run } = await open((post) => Object.assign(requestSchema(post), { required: ["label"] }));
    expect(errorOf(await run("bins create bins --lable red"), 2).subtype).toBe("unknown_flag");
    expect(errorOf(await run("bins create bins --grams 1"), 2).subtype).toBe("missing_input");
  });

  test("is checked in full once its mark is removed", async () => {
    const { run } = await open((post) => Reflect.deleteProperty(post, "x-reins-inferred"));
    expect(errorOf(await run("bins create bins --grams auto"), 2).message).toContain("must be a number");
  });
});

describe("--merge", () => {
  const SECOND = har(
    ...FIRST.log.entries,
    entry("GET /bins/18?fields=id", { headers }),
    entry("PATCH /bins/18", { headers: { "X-Api-Key": "k" } }),
    entry("POST /bins", { headers, sent: { colour: "red" } }),
  );

  test("changes nothing where nothing is new", async () => {
    const { text } = await imported(FIRST);
    expect((await imported(FIRST, { existing: text })).text).toBe(text);
  });

  test("adds what is new, and keeps comments, changes, renamings and deletions", async () => {
    const edited = (await imported(FIRST)).text
      .replace("paths:", "# Checked against the handlers.\npaths:")
      .replaceAll("bin_id", "bin")
      .replace("grams: { type: number }", "grams: { type: integer, maximum: 9007199254740993 }")
      .replace(/ +label: .*\n/, "")
      .replace(/ +- name: expand\n.*\n.*\n/, "")
      .replace(/ {2}\/lids.*?(?=^components)/ms, "");
    const { text, document, added, extended } = await imported(SECOND, { existing: edited });
    expect(added).toEqual(["PATCH /bins/{bin}"]);
    expect(extended).toEqual(["POST /bins", "GET /bins/{bin}"]);
    expect(text.split("\n")).toEqual(expect.arrayContaining(edited.split("\n").slice(0, -2)));
    expect(Object.keys(document.paths)).toEqual(["/bins", "/bins/{bin}"]);
    expect(Object.keys(requestSchema(document.paths["/bins"].post).properties)).toEqual(["grams", "lid", "colour"]);
    const { get, patch } = document.paths["/bins/{bin}"];
    expect(get.parameters.map(({ name }) => name)).toEqual(["bin", "fields"]);
    expect(patch).toMatchObject({ parameters: [{ name: "bin" }], security: [{ "x-api-key": [] }] });
  });

  test("follows the references and the templates of a document that a person wrote, in JSON too", async () => {
    const content = { "application/json": { schema: { $ref: "#/components/schemas/User" } } };
    const existing = {
      openapi: "3.1.0",
      servers: [{ url: DEPOT }],
      security: [{ mine: [] }],
      paths: { "/users/{name}": { put: { requestBody: { content } } } },
      components: {
        schemas: { User: { properties: { age: { maximum: 150 } } } },
        securitySchemes: { mine: { type: "http", scheme: "bearer" } },
      },
    };
    const calls = `curl -X PUT ${DEPOT}/users/ada --json '{"age":1,"city":"x"}'\ncurl ${DEPOT}/bins --oauth2-bearer x`;
    const { paths, components } = JSON.parse((await imported(calls, { existing, asJson: true })).text);
    expect(Object.keys(paths)).toEqual(["/users/{name}", "/bins"]);
    expect(paths["/bins"].get.security).toBeUndefined();
    expect(Object.keys(components.securitySchemes)).toEqual(["mine"]);
    expect(components.schemas.User.properties).toEqual({ age: { maximum: 150 }, city: { type: "string" } });
  });

  test.each([
    ["a: 1\nb: [", "openapi.yaml, line 2: it is not valid YAML"],
    ["swagger: '2.0'", "not an OpenAPI 3 document"],
  ])("refuses the file %j", async (existing, message) => {
    await expect(imported(FIRST, { existing })).rejects.toThrow(message);
  });
});
