// The CLI on a machine that has only a gateway's address and a token.
import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { binary, gives, list, openapi, param, record, ref, string, takes } from "./support/documents.ts";
import { guarded, issue, sandbox, startGateway } from "./support/gateway.ts";
import { dataOf, errorOf, printed } from "./support/outcome.ts";
import { machine, ROOT, serve } from "./support/process.ts";

const OPERATIONS = {
  "GET /bins listBins": { parameters: [param("cursor")], ...gives(list(ref("Bin"))) },
  "GET /bins/{id} getBin": gives(ref("Bin")),
  "DELETE /bins/{id} deleteBin": {},
  "POST /photos addPhoto": takes(record({ file: binary }), "multipart/form-data"),
  "POST /sites/{site}/find find": takes({ $ref: "parts.json#/Question" }),
};
const components = {
  schemas: { Bin: record({ id: string, parent: ref("Bin") }) },
  securitySchemes: { key: { type: "apiKey", in: "query", name: "api_key" } },
};

/** An API under a base path that takes its key in the query, a gateway for it, and a sandbox. */
async function setUp(reply?, ...rules) {
  const home = machine();
  const api = await serve(reply);
  const update = { "x-reins-name": "lookup get things", "x-reins-effect": "read" };
  home.write("overlay.json", { overlay: "1.0.0", actions: [{ target: "$.paths['/sites/{site}/find'].post", update }] });
  home.write("parts.json", { Question: record({ text: string }) });
  home.write("api.json", openapi(OPERATIONS, { components, security: [{ key: [] }] }));
  printed(await home.reins(`add demo api.json --base-url ${api.url}/v2 --overlay overlay.json --context site`));
  const gateway = await startGateway(home, "demo", "", { DEMO_API_KEY: "s3cret/key" });
  const { token } = await issue(home, "demo", ...rules);
  return { home, api, gateway, token, box: sandbox("demo", gateway.url, token) };
}

test("a sandbox sees the gateway's own commands, effects and context, and none of its secrets", async () => {
  const { home, api, gateway, token, box } = await setUp();
  expect(dataOf(await box.run("describe --all --full"))).toEqual(
    dataOf(await home.reins("demo describe --all --full")),
  );
  printed(await box.run("lookup get things --text x", { env: { DEMO_SITE: "north", DEMO_READ_ONLY: "1" } }));
  expect(api.requests).toMatchObject([{ url: "/v2/sites/north/find?api_key=s3cret%2Fkey", body: '{"text":"x"}' }]);
  expect(errorOf(await box.run("bins delete bins 7 --yes"), 6).message).toContain('"bins delete bins"');

  const { body } = await gateway.send("GET /.reins/openapi.json", token);
  for (const secret of [home.dir, "parts.json", "s3cret", api.url]) expect(body).not.toContain(secret);
  expect(await gateway.outcome("GET /.reins/openapi.json")).toBe("no_gateway_token");
  expect(errorOf(await box.run("bins get bins", { env: { DEMO_GATEWAY_TOKEN: "x" } }), 3).hint).toContain(
    "GATEWAY_TOKEN",
  );
});

test("reins add takes a gateway's URL, with or without the variable for it", async () => {
  const { gateway, token, api } = await setUp();
  for (const more of [{}, { DEMO_GATEWAY_URL: gateway.url }]) {
    const box = machine();
    const env = { DEMO_GATEWAY_TOKEN: token };
    expect(dataOf(await box.reins(`add demo ${gateway.url}`, { env: { ...env, ...more } })).commands).toBe(4);
    printed(await box.reins("demo lookup get things --site south --text x", { env }));
    expect(api.requests.at(-1).url).toContain("/sites/south/find");
  }
});

test.each([
  ["a Link", (api) => ({ link: `<${api}/v2/bins?cursor=b&api_key=s3cret%2Fkey>; rel="next"` })],
  ["a Link that the document lacks", (api) => ({ link: `<${api}/v2/racks/1/bins?cursor=b&after=1>; rel="next"` })],
  ["a URL in the body", (api) => ({ next: `${api}/v2/bins?cursor=b` })],
  [
    "a URL in the body with the key and an undeclared parameter",
    (api) => ({ next: `${api}/v2/bins?api_key=s3cret%2Fkey&cursor=b&page_size=1` }),
  ],
  ["a path in the body", () => ({ next: "/v2/bins?cursor=b" })],
])("pages are followed by %s", async (_, pointer) => {
  const { box, api } = await setUp(({ url, headers }) => {
    const { link, next = null } = url.includes("cursor=b") ? {} : pointer(`http://${headers.host}`);
    return { json: { items: [link || next ? 1 : 2], next }, headers: link && { link } };
  });
  expect(dataOf(await box.run("bins get bins --all-pages"))).toEqual([1, 2]);
  expect(api.requests.map(({ url }) => url.match(/api_key=/g)?.length)).toEqual([1, 1]);
});

test("a next link opens nothing that the token is denied, and nothing for another token", async () => {
  let next = "/v2/bins/7?view=x";
  const reply = () => ({ json: [], headers: { link: `<${next}>; rel="next"` } });
  const { gateway, token, home } = await setUp(reply, "--deny", "GET /bins/*");
  await gateway.send("GET /bins", token);
  expect(await gateway.outcome("GET /bins/7?view=x", token)).toBe("not_allowed");
  next = "/v2/unlisted";
  await gateway.send("GET /bins", token);
  expect(await gateway.outcome("DELETE /unlisted", token)).toBe("unknown_operation");
  expect(await gateway.outcome("GET /unlisted", (await issue(home, "demo")).token)).toBe("unknown_operation");
});

test("a read that would lose a parameter fails rather than answer another question", async () => {
  const { box } = await setUp();
  expect(errorOf(await box.run("request GET /bins?colour=red"), 6).message).toContain("colour");
});

test("redirects lead through the gateway, and no header carries the API's key", async () => {
  const storage = await serve(() => ({ json: "stored" }));
  const { box, gateway, token } = await setUp(({ url }) => {
    const [path, query] = url.split("?");
    const location = { "/v2/bins/1": `2?${query}`, "/v2/bins/2": `${storage.url}/x?sig=1&${query}` }[path];
    return { status: 302, json: {}, headers: { location, "x-asked": url, "x-reins-gateway": "forged" } };
  });
  const { headers, refusal } = await gateway.send("GET /bins/1", token);
  expect(headers.location).toBe("/bins/2");
  expect(refusal).toBeUndefined();
  expect(JSON.stringify(headers)).not.toContain("s3cret");
  expect(dataOf(await box.run("bins get bins 1"))).toBe("stored");
  expect(storage.requests[0].url).toBe("/x?sig=1");
  expect(storage.requests[0].headers.authorization).toBeUndefined();
});

test("an upload and a download are exact to the byte", async () => {
  const bytes = randomBytes(3 << 20);
  const { box, api } = await setUp(() => ({ body: bytes, headers: { "content-type": "image/png" } }), "--allow", "*");
  const result = await box.run(["call", "addPhoto", "--file", box.write("a.png", bytes)]);
  expect(result.stderr).toBe("");
  expect(result.bytes.equals(bytes)).toBe(true);
  expect(api.requests[0].bytes.includes(bytes)).toBe(true);
});

test("a changed document reaches the gateway without a restart", async () => {
  const { api, outcome, token } = await guarded(openapi({ "GET /bins": {} }));
  const allowed = await token();
  expect(await outcome("GET /bins", allowed)).toBe(200);
  api.write("api.json", openapi({ "GET /bins": { "x-reins-effect": "write" } }));
  await expect.poll(() => outcome("GET /bins", allowed), { timeout: 5000 }).toBe("not_allowed");
});

test("an SDK app is served from its entry, and runs in a sandbox", async () => {
  const home = machine();
  const api = await serve(() => ({ json: { id: 7 } }));
  const entry = (from) => `import { defineCli, defineCommand } from ${JSON.stringify(from)};
    const send = (method) => defineCommand({ description: method, run: (ctx) => ctx.request({ method, path: "/parcels/7" }) });
    const commands = { show: send("GET"), drop: send("DELETE") };
    await defineCli({ name: "shop", description: "Parcels", baseUrl: "${api.url}", commands }).run(process.argv.slice(2));`;
  home.write("shop.mjs", entry("reins"));
  const { url } = await startGateway(home, "shop.mjs", "", { SHOP_TOKEN: "s3cret" });
  expect(errorOf(await home.reins("gateway token shop.mjs --subject bot"), 2).message).toContain("--allow");

  const box = sandbox("shop", url, (await issue(home, "shop.mjs", "--allow", "GET /parcels/*")).token);
  const run = (word) => box.exec([process.execPath, box.write("shop.mjs", entry(`${ROOT}/dist/sdk/index.js`)), word]);
  expect(dataOf(await run("show")).data).toEqual({ id: 7 });
  errorOf(await run("drop"), 6);
  expect(dataOf(await box.run("request GET /parcels/7"))).toEqual({ id: 7 });
  expect(api.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer s3cret", "Bearer s3cret"]);
});

test.each([200, 302, 401])("a %i body never holds a key that travels in the query", async (status) => {
  const { gateway, token, api } = await setUp(({ url }) => ({
    status,
    headers: { "content-type": "text/html" },
    body: `é ${url} /login?next=${encodeURIComponent(url)} s3cret/key`,
  }));
  const { body } = await gateway.send("GET /bins", token, {
    headers: { "accept-encoding": "gzip", range: "bytes=0-22" },
  });
  expect(body).toBe("é /v2/bins?api_key=[redacted] /login?next=%2Fv2%2Fbins%3Fapi_key%3D[redacted] [redacted]");
  expect(api.requests[0].headers["accept-encoding"]).toBe("identity");
  expect(api.requests[0].headers.range).toBeUndefined();
});

test("the sandbox's token is not blamed when the API rejects the gateway's credential", async () => {
  const { box } = await setUp(() => ({ status: 401, json: {} }));
  expect(errorOf(await box.run("bins get bins"), 3).hint).toMatch("the gateway's own credential");
});
