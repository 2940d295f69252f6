import { describe, expect, test } from "vitest";
import { collection, DEPOT, entry, har, imported, item, replySchema, requestSchema } from "./support/captures.ts";

const FORM = "application/x-www-form-urlencoded";
const templatesOf = async (...entries) => Object.keys((await imported(har(...entries))).document.paths);

describe("paths", () => {
  test.each([
    ["/bins/17", "/bins/{bin_id}"],
    ["/bins/17/lids/3", "/bins/{bin_id}/lids/{lid_id}"],
    ["/bins/0b0e7c1e-7a4b-4a3c-9d1e-5f6a7b8c9d0e", "/bins/{bin_id}"],
    ["/customers/cus_NffrFeUfNV2Hib", "/customers/{customer_id}"],
    ["/issues/DEPOT-12", "/issues/{issue_id}"],
    ["/users/ada%40depot.example", "/users/{user_id}"],
    ["/days/2030-01-31", "/days/{day_id}"],
    ["/bins/17.json", "/bins/{bin_id}.json"],
    ["/jobs/17:cancel", "/jobs/{job_id}:cancel"],
    ["/Accounts(17)", "/Accounts({id})"],
    ["/pairs/1/2/3", "/pairs/{pair_id}/{id}/{id2}"],
    ["/bins/17/", "/bins/{bin_id}/"],
    ["/bins;jsessionid=A1B2", "/bins"],
  ])("%s becomes %s", async (path, template) => {
    expect(await templatesOf(entry(`GET ${path}`))).toEqual([template]);
  });

  test.each(["/oauth2/token", "/2/issue", "/apps/v1beta1/s3", "/getUserById", "/files/sha256", "/chat.postMessage"])(
    "%s has no id",
    async (path) => expect(await templatesOf(entry(`GET ${path}`))).toEqual([path]),
  );

  test("a word that a reply gives as a name is a parameter", async () => {
    const repository = entry("GET /repos/ada/engine", { reply: { name: "engine", owner: { login: "ada" } } });
    const issues = entry("GET /repos/ada/engine/issues", { reply: [{ type: "issues" }] });
    expect(await templatesOf(repository, issues)).toEqual(["/repos/{repo_id}/{id}", "/repos/{repo_id}/{id}/issues"]);
  });

  test("words that lead to the same paths are a parameter, but a route word is not", async () => {
    const entries = ["ada", "grace", "me"].map((name) => entry(`GET /users/${name}/keys`));
    expect(await templatesOf(...entries)).toEqual(["/users/me/keys", "/users/{user_id}/keys"]);
  });

  test("many words after a plural are its items", async () => {
    const entries = [..."abcdefghijklmnopqrst"].map((letter) => entry(`GET /pages/about-${letter}`));
    expect(await templatesOf(...entries)).toEqual(["/pages/{page_id}"]);
  });
});

describe("traffic", () => {
  test("the samples of one operation are merged", async () => {
    const { document } = await imported(
      har(
        entry("PUT /bins/1?tag=a&tag=b&limit=5", { sent: { grams: 5 }, reply: { id: 1, size: 1, note: null } }),
        entry("PUT /bins/2?zip=01234", { sent: { label: "red" }, reply: { id: 2, size: 1.5, note: "x" } }),
      ),
    );
    const { put } = document.paths["/bins/{bin_id}"];
    expect(requestSchema(put).properties).toEqual({ grams: { type: "number" }, label: { type: "string" } });
    expect(replySchema(put).properties).toEqual({
      id: { type: "integer" },
      size: { type: "number" },
      note: { type: ["null", "string"] },
    });
    const types = Object.fromEntries(put.parameters.map(({ name, schema }) => [name, schema.type]));
    expect(types).toEqual({ bin_id: "string", tag: "array", limit: "number", zip: "string" });
  });

  test("what is no call of the API is left out and counted", async () => {
    const capture = har(
      entry("GET /bins"),
      entry("OPTIONS /bins"),
      entry("GET /nowhere", { status: 404 }),
      entry("GET https://depot.example/", { type: "text/html", reply: "<html>" }),
      entry("GET https://depot.example/app.js", { type: "text/javascript" }),
      entry("GET https://depot.example/manifest.json"),
      entry("GET https://depot.example/health"),
      entry("GET https://cdn.example/logo", { _resourceType: "image" }),
      entry("POST https://stats.example/collect"),
      entry("GET data:image/png;base64,AAAA"),
    );
    const { added, leftOut } = await imported(capture, { baseUrl: DEPOT });
    expect(added).toEqual(["GET /bins"]);
    expect(leftOut).toEqual({
      assets: 3,
      pages: 1,
      preflights: 1,
      not_found: 1,
      not_http: 1,
      outside_base_url: 1,
      other_origins: { "https://stats.example": 1 },
    });
  });

  test("several APIs are listed, and none is chosen", async () => {
    const capture = har(entry("POST https://stats.example/collect"), entry("GET /bins"), entry("GET /lids"));
    await expect(imported(capture)).rejects.toMatchObject({
      message: expect.stringContaining(`${DEPOT} (2 calls), https://stats.example (1 call)`),
      hint: `Choose one with --base-url ${DEPOT}`,
    });
    await expect(imported(capture, { baseUrl: "https://other.example" })).rejects.toThrow(
      `There are calls to ${DEPOT}`,
    );
  });

  test("a reply in base64, and a form that is given only as parameters, are read", async () => {
    const call = entry("POST /bins", { postData: { mimeType: FORM, params: [{ name: "label", value: "red" }] } });
    Object.assign(call.response.content, { encoding: "base64", text: btoa('{"id":1}') });
    const { post } = (await imported(har(call))).document.paths["/bins"];
    expect(requestSchema(post, FORM).properties).toHaveProperty("label");
    expect(replySchema(post).properties).toHaveProperty("id");
  });

  test("a version header gets its value, other headers none, and the browser's are left out", async () => {
    const headers = { "Depot-Version": "2030-01-31", "X-Tenant": "acme", "User-Agent": "x", ":path": "/bins" };
    const { document } = await imported(har(entry("GET /bins", { headers })));
    expect(document.paths["/bins"].get.parameters).toEqual([
      { name: "Depot-Version", in: "header", required: true, schema: { type: "string", default: "2030-01-31" } },
      { name: "X-Tenant", in: "header", schema: { type: "string" } },
    ]);
  });
});

describe("collections", () => {
  test("names, folders and descriptions are kept", async () => {
    const url = {
      host: ["{{base}}"],
      path: ["bins", ":bin"],
      variable: [{ key: "bin", value: "7", description: "Its number" }],
      query: [{ key: "expand", value: "lid", description: { content: "What to include" }, disabled: true }],
    };
    const request = { ...item("Get a bin", "GET /", { url, description: "Shows one." }) };
    request.response = [{ name: "Found", code: 200, body: '{"id":7}' }];
    const folders = [{ name: "Stock", item: [{ name: "Bins", description: "Where things lie", item: [request] }] }];
    const { document } = await imported(collection(folders));
    expect(document.info.title).toBe("Depot");
    expect(document.tags).toEqual([{ name: "Stock" }, { name: "Bins", description: "Where things lie" }]);
    expect(document.paths["/bins/{bin}"].get).toMatchObject({
      summary: "Get a bin",
      description: "Shows one.",
      tags: ["Bins", "Stock"],
      parameters: [{ description: "Its number" }, { name: "expand", description: "What to include" }],
      responses: { 200: { description: "Found" } },
    });
  });

  test("an environment wins over the collection, and a variable in a path stays a parameter", async () => {
    const values = [
      { key: "base", value: "https://{{host}}/v2" },
      { key: "host", value: "staging.example" },
      { key: "team", value: "blue" },
    ];
    const result = await imported(collection([item("List", "GET /teams/{{team}}")]), { environment: { values } });
    expect(result.server).toBe("https://staging.example/v2");
    expect(result.added).toEqual(["GET /teams/{team}"]);
  });

  test("--base-url stands in for a variable, whether or not that has a value", async () => {
    for (const variable of [[], [{ key: "base", value: DEPOT }], [{ key: "base", value: "{{base}}" }]]) {
      const result = await imported(collection([item("List", "GET /bins")], { variable }), {
        baseUrl: "http://x.test",
      });
      expect(result.server).toBe("http://x.test");
      expect(result.added).toEqual(["GET /bins"]);
    }
  });

  test("a script is not run, and the report says so", async () => {
    const event = [{ listen: "prerequest", script: { exec: ["globalThis.hasRun = true"] } }];
    const { warnings } = await imported(collection([item("List", "GET /bins")], { event }));
    expect(globalThis.hasRun).toBeUndefined();
    expect(warnings).toEqual([expect.stringContaining("scripts were not run")]);
  });

  test.each([
    [{ mode: "raw", raw: '{ // Grams\n "a": {{grams}}, }' }, "application/json", { a: {} }],
    [{ mode: "urlencoded", urlencoded: [{ key: "a", value: "x" }] }, FORM, { a: { type: "string" } }],
    [{ mode: "formdata", formdata: [{ key: "a", type: "file" }] }, "multipart/form-data", { a: { format: "binary" } }],
    [{ mode: "graphql", graphql: { query: "{ a }" } }, "application/json", { query: {}, variables: {} }],
  ])("the body %j is read", async (body, type, properties) => {
    const { document } = await imported(collection([item("Create", "POST /bins", { body })]));
    expect(requestSchema(document.paths["/bins"].post, type).properties).toMatchObject(properties);
  });

  test.each([
    [{ type: "basic", basic: { username: "ada", password: "x" } }, { scheme: "basic" }],
    [
      { type: "apikey", apikey: { key: "k", in: "query" } },
      { in: "query", name: "k" },
    ],
    [{ type: "awsv4" }, { "x-amazon-apigateway-authtype": "awsSigv4" }],
    [
      { type: "oauth2", oauth2: [{ key: "accessTokenUrl", value: "{{base}}/token?client_secret=x" }] },
      { flows: { clientCredentials: { tokenUrl: `${DEPOT}/token` } } },
    ],
  ])("%j is inherited, except by a request that has none", async (auth, scheme) => {
    const items = [item("List", "GET /bins"), item("Ping", "GET /ping", { auth: { type: "noauth" } })];
    const { document } = await imported(collection(items, { auth }));
    expect(Object.values(document.components.securitySchemes)).toMatchObject([scheme]);
    expect(document.security).toHaveLength(1);
    expect(document.paths["/ping"].get.security).toEqual([]);
  });
});

describe("curl commands", () => {
  test.each([
    [`curl -sSLXDELETE ${DEPOT}/bins/<bin>`, "DELETE /bins/{bin}"],
    [`$ curl --request PATCH --url '${DEPOT}/bins/{bin}' | jq .`, "PATCH /bins/{bin}"],
    [`export BASE="${DEPOT}"\nID=$(curl -I "$BASE/bins/\${BIN}")`, "HEAD /bins/{BIN}"],
    [`curl -T bin.csv ${DEPOT}/bins/BIN_ID`, "PUT /bins/{BIN_ID}"],
    [`curl -G ${DEPOT}/bins -d a=1`, "GET /bins"],
    [`curl ${DEPOT}/bins?a=1&b=2 -X POST`, "POST /bins"],
    [`curl ${DEPOT}/bins \\ \n  -H 'A: b'\n  -X POST`, "POST /bins"],
    [`curl –X POST “${DEPOT}/bins”`, "POST /bins"],
    [`curl.exe "${DEPOT}/bins" \`\n  -X POST`, "POST /bins"],
    [`It's easy with \`curl -X\`: run \`curl ${DEPOT}/bins\`.\n# curl ${DEPOT}/old`, "GET /bins"],
  ])("%s is %s", async (text, operation) => {
    expect((await imported(text)).added).toEqual([operation]);
  });

  test.each([
    [`--json '{"a":"x"}'`, "application/json"],
    [`-d '{"a":"x"}'`, "application/json"],
    [`--data-raw $'{"a":"it\\'s"}'`, "application/json"],
    [`-d @- <<EOF\n{"a":"$A"}\nEOF`, "application/json"],
    [`^\n  --data-raw ^"^{^\\^"a^\\^":^\\^"x^\\^"^}^"`, "application/json"],
    [`--data-raw "{""a"":""x""}"`, "application/json"],
    ["--data-urlencode 'a=x&y=z'", FORM],
    ["-F a=x", "multipart/form-data"],
  ])("the body of %s is read", async (options, type) => {
    const { document } = await imported(`curl ${DEPOT}/bins ${options}`);
    expect(requestSchema(document.paths["/bins"].post, type).properties).toEqual({ a: { type: "string" } });
  });

  test("a heading names the command under it, and --next starts another request", async () => {
    const page = `## List the bins\n\nDon't page.\n\n\`\`\`sh\ncurl ${DEPOT}/bins --next -d a=1 ${DEPOT}/lids\n\`\`\``;
    const { document, added } = await imported(page);
    expect(added).toEqual(["GET /bins", "POST /lids"]);
    expect(document.paths["/bins"].get.summary).toBe("List the bins");
  });

  test.each([
    ["-u ada:x", { type: "http", scheme: "basic" }],
    ["--oauth2-bearer x", { type: "http", scheme: "bearer" }],
    ["-H 'Authorization: SSWS x'", { name: "Authorization", description: "Sent as `Authorization: SSWS <key>`." }],
    ["-H 'X-Api-Key: x'", { in: "header", name: "X-Api-Key" }],
    ["--url-query api_key=x", { in: "query", name: "api_key" }],
    ["-b '_ga=GA1.2.345678; sessionid=x'", { in: "cookie", name: "sessionid" }],
    ["-b sid=x -H 'Authorization: Bearer x' -H 'Idempotency-Key: 1a2b3c4d'", { scheme: "bearer" }],
    ["--cert me.pem", { type: "mutualTLS" }],
  ])("%s declares its scheme", async (options, scheme) => {
    const { document } = await imported(`curl ${DEPOT}/bins ${options}`);
    expect(Object.values(document.components.securitySchemes)).toMatchObject([scheme]);
  });
});

describe("bad input", () => {
  test.each([
    ['{"log": {\n  "entries": [{"requ', "input, line 2, column 21: the file is cut off"],
    ['{"log": {\n  "entries": [', "input, line 2, column 15: the file is cut off"],
    ['{"log": {\n  "entries": [oops]}}', "input, line 2, column 15: it is not valid JSON"],
    [har({ request: {} }), "input, entry 1: the request has no URL"],
    [har(entry("GET /app.css")), "There is no API call in input. Left out were assets: 1"],
    [`\ncurl ${DEPOT} --heder x`, "input, line 2: --heder is not a curl option that Reins knows. Did you mean"],
    [`curl ${DEPOT} -sW`, "input, line 1: -W is not a curl option"],
    [`curl ${DEPOT} -d '{"a":\ncurl ${DEPOT} -d '`, "line 1: the command is cut off, or a quote is not closed. (And 1"],
    [`curl ${DEPOT} \\\n`, "input, line 1: the command is cut off"],
    [`curl ^"${DEPOT}^" ^\n`, "input, line 1: the command is cut off"],
    [`curl ${DEPOT} -H`, "--header has no value"],
    ["curl -K settings", "has no URL, and its --config file is not read"],
    ["", "input is empty"],
    ["openapi: 3.1.0", "already an API document"],
    ["type Query {\n  bins: [Bin]\n}", "GraphQL is not supported"],
    [{ order: [], requests: [] }, "collection of version 1"],
    [{ values: [] }, "is a Postman environment"],
  ])("%j is refused", async (content, message) => {
    await expect(imported(content)).rejects.toThrow(message);
  });

  test.each([
    JSON.stringify(har(entry("POST /bins", { sent: { größe: 1 } })), null, 2),
    JSON.stringify(collection([item("Größe", "GET /bins")]), null, 2),
    `# Größe ändern\ncurl ${DEPOT}/bins \\\n  -d '{\n"a": 1\n}'\n`,
  ])("a file as Windows saves it gives the same document", async (text) => {
    const expected = (await imported(text)).text;
    const marked = `\ufeff${text.replaceAll("\n", "\r\n")}`;
    for (const bytes of [Buffer.from(marked), Buffer.from(marked, "utf16le"), Buffer.from(marked, "utf16le").swap16()])
      expect((await imported(bytes)).text).toBe(expected);
  });
});
