// What a gateway lets through, and in what form.
import { expect, test } from "vitest";
import { binary, integer, list, openapi, param, record, string, takes } from "./support/documents.ts";
import { expectOutcomes, guarded, issue } from "./support/gateway.ts";
import { errorOf, printed } from "./support/outcome.ts";

const named = (name, more?) => ({ "x-reins-name": name, ...more });
const DOCUMENT = openapi(
  {
    "GET /bins": named("bins get all", {
      parameters: [
        param("limit", integer),
        param("q"),
        param("tag", list(string)),
        param("filter", record({}), { style: "deepObject" }),
        param("sudo"),
        ...["X-Tenant", "Sudo", "X-Forwarded-For"].map((name) => param(name, string, { in: "header" })),
        param("theme", string, { in: "cookie" }),
      ],
    }),
    "POST /bins": named("bins create one", takes(record({ name: string }))),
    "GET /bins/{id}": named("bins get one"),
    "DELETE /bins/{id}": named("bins delete one"),
    "GET /bins/mine": named("bins get mine"),
    "GET /bins/keys": named("admin get keys"),
    "GET /bins/internal": { "x-reins-hidden": true },
    "GET /bins/{id}/logout": named("bins update session"),
    "GET /bins/{id}/secrets/{path}": named("admin get secrets"),
    "GET /bins/{id}/files/{path}": named("bins get files"),
    "GET /carts/{n}": named("carts get one", { parameters: [param("n", integer, { in: "path" })] }),
    "POST /notes": named("bins create notes", takes(record({ text: string }), "application/x-www-form-urlencoded")),
    "POST /photos": named("bins create photos", takes(record({ file: binary }), "multipart/form-data")),
    "GET /?Action=ListRacks": named("racks get all"),
    "GET /?Action=DeleteRack": named("racks delete one"),
  },
  {
    components: {
      securitySchemes: {
        bearer: { type: "http", scheme: "bearer" },
        sudoHeader: { type: "apiKey", in: "header", name: "Sudo" },
        sudoQuery: { type: "apiKey", in: "query", name: "sudo" },
      },
    },
  },
);

test("a token with no rules runs every read, and nothing else", async () => {
  const gateway = await guarded(DOCUMENT);
  await expectOutcomes(gateway, await gateway.token(), {
    "GET /bins/7": 200,
    "HEAD /bins/7": 200,
    "GET /?Action=ListRacks": 200,
    "POST /bins": "not_allowed",
    "GET /bins/7/logout": "not_allowed",
    "HEAD /bins/7/logout": "not_allowed",
    "GET /?Action=DeleteRack": "not_allowed",
    "GET /?Action=ListRacks&q=?&Action=DeleteRack": "malformed_request",
    "GET /?q=?&Action=DeleteRack": "not_allowed",
    "GET /?Action=ListRacks&Action=Other": "malformed_request",
    "GET /bins/internal": "unknown_operation",
    "GET /unlisted": "unknown_operation",
    "OPTIONS /bins": "unknown_operation",
  });
  expect(gateway.requests.map(({ url }) => url)).toEqual(["/bins/7", "/bins/7", "/?Action=ListRacks"]);
});

test("no spelling of a path passes a denied operation off as an allowed one", async () => {
  const gateway = await guarded(DOCUMENT);
  const denied = [
    "keys",
    "KEYS",
    "%6beys",
    "%256beys",
    "keys/",
    "keys;x",
    "keys%3Bx",
    "keys.json",
    "keys%20",
    "keys%3F",
  ];
  const deeper = [
    "7%2Fsecrets%2Fa",
    "7%2fsecrets%2fa%2fb",
    "7%5Csecrets%5Ca",
    "7%252Fsecrets%252Fa",
    "7%2Fsecrets/files/a",
  ];
  const malformed = [
    "..",
    "%2e%2E",
    "%252e%252e",
    "..;x",
    "a%2F..%2Fkeys",
    "/keys",
    "a\\b",
    "a%00",
    "%c0%ae",
    "%zz",
    "a#b",
  ];
  const all = (ids, outcome) => Object.fromEntries(ids.map((id) => [`GET /bins/${id}`, outcome]));
  await expectOutcomes(gateway, await gateway.token("--deny", "admin *"), {
    ...all([...denied, ...deeper], "not_allowed"),
    ...all(malformed, "malformed_request"),
    "GET /BINS/7": "unknown_operation",
    "GET /carts/7%2Fundocumented": "malformed_request",
    [`GET ${gateway.api.url}/bins/7`]: "malformed_request",
  });
  await expectOutcomes(
    gateway,
    await gateway.token("--allow", "bins get mine"),
    all(["MINE", "%6dine"], "not_allowed"),
  );
  expect(gateway.requests).toEqual([]);
});

test("an allowed path is forwarded as it was spelled", async () => {
  const { outcome, token, requests } = await guarded(DOCUMENT);
  const paths = [
    "/bins/7/files/docs%2Fa%C3%B1o%201%20%232.md",
    "/bins/a.b",
    "/bins/100%25",
    "/bins/a%3Bb",
    "/bins/mine",
  ];
  const allowed = await token("--allow", "bins get *");
  for (const path of paths) await outcome(`GET ${path}`, allowed);
  expect(requests.map(({ url }) => url)).toEqual(paths);
});

test("a reply whose chunks arrive together is forwarded whole", async () => {
  const { send, token } = await guarded(DOCUMENT, (_, response) => {
    // Written by hand, because Node.js may join the chunks.
    response.socket.end("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n2\r\nbc\r\n0\r\n\r\n");
  });
  expect((await send("GET /bins/7", await token())).body).toBe("abc");
});

test("only declared parameters and plain headers reach the API", async () => {
  const { send, outcome, token, requests, api } = await guarded(DOCUMENT);
  const allowed = await token("--allow", "bins *");
  const headers = {
    "x-tenant": "t",
    accept: "text/csv",
    cookie: "theme=dark; session=x",
    sudo: "root",
    "x-other": "1",
    "x-forwarded-for": "10.0.0.1",
    connection: "upgrade, prefer",
    upgrade: "websocket",
    prefer: "x",
    host: "evil",
  };
  const reply = await send("GET /bins?tag=a&tag=b&filter[a]=1&q=x;sudo=root&%73udo=root&debug=1", allowed, { headers });
  expect(reply.headers["x-reins-dropped"]).toBe("debug");
  expect(requests[0].url).toBe("/bins?tag=a&tag=b&filter[a]=1&q=x%3Bsudo=root");
  expect(requests[0].headers).toEqual({
    "x-tenant": "t",
    accept: "text/csv",
    cookie: "theme=dark",
    authorization: "Bearer s3cret",
    host: new URL(api.url).host,
    connection: "keep-alive",
  });

  await expectOutcomes({ outcome }, allowed, {
    "GET /bins?limit=1&limit=2": "malformed_request",
    "POST /bins?_method=DELETE": "input_denied",
    "POST /bins?.method=DELETE": "input_denied",
    "DELETE /bins/7?dry_run=true": "input_denied",
  });
  expect(await outcome("POST /bins", allowed, { headers: { x_http_method_override: "PUT" } })).toBe("input_denied");
  expect(await outcome("GET /bins", allowed, { body: "{}" })).toBe("input_denied");
  expect(requests).toHaveLength(1);
});

test("a client cannot fill a parameter that is really a credential", async () => {
  const securitySchemes = { oauth: { type: "oauth2", flows: {} } };
  const parameters = [param("token", string, { required: true })];
  const { send, token, requests } = await guarded(
    openapi({ "GET /bins": { parameters } }, { components: { securitySchemes } }),
  );
  await send("GET /bins?token=another", await token());
  expect(requests.map(({ url }) => url)).toEqual(["/bins"]);
});

test("no request carries a header of the one before it", async () => {
  const { outcome, token, requests } = await guarded(DOCUMENT);
  const allowed = await token();
  await outcome("GET /bins?q=1", allowed, { headers: { "x-tenant": "t", cookie: "theme=dark" } });
  await outcome("GET /bins", allowed);
  expect(requests[1].url).toBe("/bins");
  expect(Object.keys(requests[1].headers).sort()).toEqual(["authorization", "connection", "host"]);
});

test("a form cannot override the method or choose the user", async () => {
  const { outcome, token, requests } = await guarded(DOCUMENT);
  const allowed = await token("--allow", "bins create *");
  const post = (path, type, body) =>
    outcome(`POST ${path}`, allowed, { body, headers: type && { "content-type": type } });
  const form = "application/x-www-form-urlencoded";
  const multipart = "multipart/form-data; boundary=b";
  const parts = (disposition) => `--b\r\nContent-Disposition: form-data; ${disposition}\r\n\r\nsudo=root\r\n--b--\r\n`;

  expect(await post("/bins", form, "name=x")).toBe("input_denied");
  expect(await post("/bins", "application/json", '{"_method":"DELETE"}')).toBe("input_denied");
  expect(await post("/bins", undefined, "_method=DELETE")).toBe("input_denied");
  expect(await post("/notes", form, "text=x&%5Fmethod=DELETE")).toBe("input_denied");
  expect(await post("/photos", multipart, parts('name="sudo"'))).toBe("input_denied");
  expect(await post("/photos", multipart, parts("name*=UTF-8''sudo"))).toBe("malformed_request");
  expect(requests).toEqual([]);

  const bodies = ["text=_method", parts('name="file"; filename="sudo.txt"')];
  expect(await post("/notes", form, bodies[0])).toBe(200);
  expect(await post("/photos", multipart, [...bodies[1]])).toBe(200);
  expect(requests.map(({ body }) => body)).toEqual(bodies);
});

test("operations that a header or an Action tells apart are judged one by one", async () => {
  const form = "application/x-www-form-urlencoded";
  const { outcome, token, requests } = await guarded(
    openapi({
      "POST /#X-Amz-Target=Depot.ListBins": named("bins get all", takes(record({}))),
      "POST /#X-Amz-Target=Depot.DeleteBin": named("bins delete one", takes(record({}))),
      "POST /q#Action=ListRacks": named("racks get all", takes(record({}), form)),
    }),
  );
  const allowed = await token("--allow", "* get *");
  const target = (name, more?) => outcome("POST /", allowed, { headers: { "x-amz-target": name, ...more } });
  expect(await target("Depot.ListBins")).toBe(200);
  expect(await target("Depot.DeleteBin")).toBe("not_allowed");
  expect(await target("Depot.Other")).toBe("unknown_operation");
  expect(await target("Depot.ListBins", { connection: "x-amz-target" })).toBe("unknown_operation");
  expect(requests.map(({ headers }) => headers["x-amz-target"])).toEqual(["Depot.ListBins"]);

  const action = (body) => outcome("POST /q?Action=ListRacks", allowed, { body, headers: { "content-type": form } });
  expect(await action("Action=ListRacks")).toBe(200);
  expect(await action("Action=DeleteRack")).toBe("input_denied");
});

test("rules may name a method and a path, and a denial wins", async () => {
  const gateway = await guarded(DOCUMENT);
  const rules = ["--allow", "GET /parcels/*", "--allow", "* /files/**", "--allow", "GET /bins/*"];
  await expectOutcomes(gateway, await gateway.token(...rules, "--deny", "* /files/private/**", "--deny", "admin *"), {
    "GET /parcels/7?any=1": 200,
    "PUT /files/a/b": 200,
    "GET /bins/7": 200,
    "GET /bins/keys": "not_allowed",
    "GET /bins/internal": "unknown_operation",
    "TRACE /files/a": "not_allowed",
    "POST /parcels/7": "unknown_operation",
    "GET /parcels/7/label": "unknown_operation",
    "GET /parcels/7%2Flabel": "unknown_operation",
    "GET /files/Private/a": "not_allowed",
    "GET /files/private%2Fa": "not_allowed",
  });
  expect(gateway.requests[0].url).toBe("/parcels/7?any=1");
});

test("the app's read-only variable binds every token", async () => {
  const gateway = await guarded(DOCUMENT, undefined, { env: { DEMO_READ_ONLY: "1" } });
  await expectOutcomes(gateway, await gateway.token("--allow", "*", "--allow", "* /other/**"), {
    "GET /bins": 200,
    "GET /other/x": 200,
    "POST /bins": "read_only",
    "PUT /other/x": "read_only",
    "GET /other/logout": "read_only",
  });
});

test("a token is good only for its own gateway, until it expires or is revoked", async () => {
  const [{ api, outcome, decisions }, other] = await Promise.all([guarded(DOCUMENT), guarded(DOCUMENT)]);
  const kept = await issue(api, "demo");
  const brief = await issue(api, "demo", "--ttl", "1ms");
  const unsigned = `${Buffer.from('{"alg":"none"}').toString("base64url")}.${kept.token.split(".")[1]}.`;
  expect(await outcome("GET /bins")).toBe("no_gateway_token");
  for (const token of [await other.token(), unsigned]) expect(await outcome("GET /bins", token)).toBe("invalid_token");
  await expect.poll(() => outcome("GET /bins", brief.token), { timeout: 5000 }).toBe("expired_token");

  expect(await outcome("GET /bins", kept.token)).toBe(200);
  expect(errorOf(await api.reins(`gateway revoke demo ${kept.id.slice(0, -1)}`), 2).subtype).toBe("unknown_token");
  printed(await api.reins(`gateway revoke demo ${kept.id}`));
  expect(await outcome("GET /bins?q=private", kept.token)).toBe("revoked_token");
  await expect
    .poll(() => decisions().at(-1))
    .toMatchObject({ v: 1, subject: "bot", token_id: kept.id, path: "/bins", decision: "deny", status: 401 });
});

test("a rule that matches nothing and a flag that makes no sense are refused by name", async () => {
  const { api, url } = await guarded(DOCUMENT);
  for (const [argv, code, said] of [
    [["token", "demo", "--subject", "s", "--deny", "bin delete *"], 2, "matches no operation"],
    [["token", "demo", "--subject", "s", "--ttl", "soon"], 2, "--ttl"],
    [["token", "nope", "--subject", "s"], 2, "No app"],
    [["serve", "demo", "--allow-from", "10.0.0.0/40"], 2, "--allow-from"],
    [["serve", "demo", "--tls-cert", "api.json"], 2, "--tls-key"],
    [["serve", "demo", "--audit", "missing/audit.jsonl"], 3, "audit log"],
    [["serve", "demo", "--listen", new URL(url).host], 3, "cannot listen"],
  ]) {
    expect(errorOf(await api.reins(["gateway", ...argv]), code).message).toContain(said);
  }
});
