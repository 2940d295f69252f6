// Limits, faults, and the life of the process.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { openapi, record, takes } from "./support/documents.ts";
import { guarded, issue, sandbox, startGateway } from "./support/gateway.ts";
import { dataOf, printed } from "./support/outcome.ts";
import { registered, serve } from "./support/process.ts";

const DOCUMENT = openapi({ "GET /bins": {}, "POST /bins": takes(record({})) });
const HEALTH = "GET /.reins/health";
const json = (body) => ({ body, headers: { "content-type": "application/json" } });
const post = (token, more) => `POST /bins HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${token}\r\n${more}`;

test("malformed and slow requests are refused and audited, and the gateway goes on", async () => {
  const { raw, outcome, token, decisions } = await guarded(DOCUMENT, undefined, { flags: "--idle-timeout 1s" });
  const allowed = await token("--allow", "*");
  const cases = [
    ["NOT HTTP\r\n\r\n", 400],
    ["CONNECT 127.0.0.1:1 HTTP/1.1\r\n\r\n", 400],
    [post(allowed, "Content-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n{}"), 400],
    [post(allowed, "Transfer-Encoding: chunked\r\n\r\nxyz\r\n"), 400],
    [post(allowed, `X-Long: ${"x".repeat(20_000)}\r\n\r\n`), 431],
    [post(allowed, "Content-Length: 9\r\n\r\n{"), 408],
    ["GET /bins HTTP/1.1\r\nHo", 408],
  ];
  const statuses = cases.map(([, status]) => status);
  const replies = await Promise.all(cases.map(([bytes]) => raw(bytes)));
  expect(replies.map((reply) => Number(reply.split(" ")[1]))).toEqual(statuses);
  await expect
    .poll(() =>
      decisions()
        .map(({ decision, status }) => `${decision} ${status}`)
        .sort(),
    )
    .toEqual(statuses.map((status) => `deny ${status}`).sort());
  expect(await outcome("GET /bins", allowed)).toBe(200);
});

test("a body over the limit never reaches the API whole", async () => {
  const { outcome, raw, token, requests } = await guarded(DOCUMENT, undefined, { flags: "--max-body 100kb" });
  const allowed = await token("--allow", "*");
  const chunk = "x".repeat(60_000);
  expect(await outcome("POST /bins", allowed, json(chunk + chunk))).toBe("body_too_large");
  expect(await outcome("POST /bins", allowed, json([chunk, chunk]))).toBe("body_too_large");
  expect(await raw(post(allowed, "Expect: 100-continue\r\nContent-Length: 200000\r\n\r\n"))).toMatch(/^HTTP\/1.1 413/);
  expect(requests.filter(({ body }) => body)).toEqual([]);
  expect(await outcome("POST /bins", allowed, json([chunk, "y"]))).toBe(200);
  expect(requests.at(-1).body).toBe(`${chunk}y`);
});

test("a silent, broken or dead API is reported as such", async () => {
  const answers = [() => {}, (response) => void response.write("[1,", () => response.destroy())];
  const gateway = await guarded(DOCUMENT, (_, response, n) => answers[n](response), { flags: "--idle-timeout 1s" });
  const token = await gateway.token();
  expect(await gateway.outcome("GET /bins", token)).toBe("upstream_timeout");
  await expect(gateway.send("GET /bins", token)).rejects.toThrow();
  gateway.api.close();
  expect(await gateway.outcome("GET /bins", token)).toBe("upstream_failed");
  await expect.poll(() => gateway.decisions().map(({ status }) => status)).toEqual([504, 200, 502]);
});

test("nothing is forwarded while the audit log or the revocations cannot be used", async () => {
  const { api, audit, outcome, token, requests, decisions, stderr } = await guarded(DOCUMENT);
  const allowed = await token();
  const soon = (line) => expect.poll(() => outcome(line, allowed), { timeout: 5000 });
  fs.rmSync(audit);
  fs.mkdirSync(audit);
  await soon("GET /bins").toBe("audit_unavailable");
  const forwarded = requests.length;
  expect(await outcome("GET /bins", allowed)).toBe("audit_unavailable");
  expect(await outcome(HEALTH)).toBe(503);
  expect(requests.length).toBe(forwarded);
  expect(stderr()).toEqual(expect.stringContaining("audit log"));
  fs.rmdirSync(audit);
  await soon(HEALTH).toBe(200);
  expect(decisions().at(-1).reason).toBe("audit_unavailable");

  api.write(path.join(audit, "../revoked.json"), "{");
  await soon("GET /bins").toBe("state_unavailable");
});

test("each subject has its own rate, and only listed addresses get in", async () => {
  const { api, send, outcome, token } = await guarded(DOCUMENT, undefined, {
    flags: "--rate-limit 2/h --allow-from 127.0.0.0/8",
  });
  const first = await token();
  const second = await token();
  const other = dataOf(await api.reins("gateway token demo --subject other")).token;
  expect(await outcome("GET /bins", first)).toBe(200);
  expect(await outcome("GET /bins", second)).toBe(200);
  const { status, headers } = await send("GET /bins", first);
  expect(status).toBe(429);
  expect(Number(headers["retry-after"])).toBeGreaterThan(3000);
  expect(await outcome("GET /bins", other)).toBe(200);

  const fenced = await startGateway(api, "demo", "--allow-from 10.0.0.0/8");
  expect(await fenced.outcome("GET /bins", other)).toBe("address_denied");
  expect(await fenced.outcome(HEALTH)).toBe(200);
});

test("a stop lets a request that is under way finish", async () => {
  let finish;
  const { child, send, outcome, token, decisions } = await guarded(
    DOCUMENT,
    () => new Promise((end) => (finish = end)),
  );
  const pending = send("GET /bins", await token());
  const exited = once(child, "exit");
  await expect.poll(() => finish).toBeDefined();
  child.kill("SIGTERM");
  await expect.poll(() => outcome(HEALTH).catch(() => "closed")).toBe("closed");
  finish({ json: [1] });
  expect((await pending).body).toBe("[1]");
  expect((await exited)[0]).toBe(0);
  expect(decisions().length).toBe(1);
});

test("it serves https from a certificate and a key", async () => {
  const api = await registered(DOCUMENT);
  const subject = "-subj /CN=gateway -addext subjectAltName=IP:127.0.0.1";
  const argv = `req -x509 -newkey rsa:2048 -nodes -days 1 -keyout key.pem -out cert.pem ${subject}`.split(" ");
  execFileSync("openssl", argv, { cwd: api.dir, stdio: "ignore" });
  const { url } = await startGateway(api, "demo", "--tls-cert cert.pem --tls-key key.pem");
  const box = sandbox("demo", url, (await issue(api, "demo")).token);
  expect(url).toMatch(/^https:/);
  expect(printed(await box.run("bins get bins", { env: { NODE_EXTRA_CA_CERTS: `${api.dir}/cert.pem` } }))).toBe("{}\n");
});

test("it renews the API's token after a 401, and sends the body again", async () => {
  const issuer = await serve((_, __, n) => ({
    json: { access_token: `token-${n}`, token_type: "Bearer", expires_in: 3600 },
  }));
  const reply = ({ headers }) => ({ status: headers.authorization === "Bearer token-0" ? 401 : 200, json: {} });
  const env = { DEMO_CLIENT_ID: "id", DEMO_CLIENT_SECRET: "client-s3cret" };
  const { outcome, token, requests } = await guarded(DOCUMENT, reply, { add: ["--token-url", issuer.url], env });
  expect(await outcome("POST /bins", await token("--allow", "*"), json("[1]"))).toBe(200);
  expect(requests.map(({ headers, body }) => `${headers.authorization} ${body}`)).toEqual([
    "Bearer token-0 [1]",
    "Bearer token-1 [1]",
  ]);
});

test("a revoked token stays refused when the gateway's files are lost", async () => {
  const { api, outcome, audit } = await guarded(DOCUMENT);
  const revoked = await issue(api, "demo");
  const other = await issue(api, "demo");
  printed(await api.reins(["gateway", "revoke", "demo", revoked.id]));
  expect(await outcome("GET /bins", revoked.token)).toBe("revoked_token");
  fs.rmSync(path.join(path.dirname(audit), "revoked.json"));
  printed(await api.reins(["gateway", "revoke", "demo", (await issue(api, "demo")).id]));
  expect(await outcome("GET /bins", revoked.token)).toBe("revoked_token");

  printed(await api.reins("remove demo"));
  await expect.poll(() => outcome("GET /bins", other.token)).toBe("state_unavailable");
  expect(await outcome("GET /bins", revoked.token)).toBe("state_unavailable");
  expect(await outcome(HEALTH)).toBe(503);
});

test.each([
  ["code", "password"],
  ["newPassword", undefined],
])("the audit log hides a password in a path, however the request ends: %s", async (name, format) => {
  const parameter = { name, in: "path", required: true, schema: { type: "string", format } };
  const { outcome, token, decisions, audit } = await guarded(
    openapi({ [`GET /{site}/reset/{${name}}`]: { parameters: [parameter] } }),
  );
  const allowed = await token();
  for (const [method, bearer] of [
    ["GET", allowed],
    ["GET", "wrong"],
    ["DELETE", allowed],
  ])
    await outcome(`${method} /north/reset/hunter2`, bearer);
  await expect.poll(() => decisions().map((line) => line.path)).toEqual(Array(3).fill("/north/reset/[redacted]"));
  expect(fs.readFileSync(audit, "utf8")).not.toContain("hunter2");
});

test("an error that quotes the credential is scrubbed, even if it is compressed", async () => {
  const { send, token, requests } = await guarded(DOCUMENT, ({ headers }) => ({
    status: 500,
    headers: { "content-encoding": "gzip" },
    body: gzipSync(`Cannot use ${headers.authorization}.`),
  }));
  const reply = await send("GET /bins", await token(), { headers: { "accept-encoding": "zstd, gzip" } });
  expect(reply).toMatchObject({ status: 500, body: "Cannot use Bearer [redacted]." });
  expect(reply.headers["content-encoding"]).toBeUndefined();
  expect(requests[0].headers["accept-encoding"]).toBe("gzip");
});

const KEY = "k3y-0123456789abcdef";

test.each([
  ["small", (text) => ({ body: text, headers: { "content-length": text.length } }), 0, "30"],
  ["long", (text) => ({ body: text, headers: { "content-length": text.length } }), 500_000, "500000"],
  ["chunked", (text) => ({ body: text }), 500_000, undefined],
  ["compressed", (text) => ({ body: gzipSync(text), headers: { "content-encoding": "gzip" } }), 0, undefined],
])("a %s success that holds the credential has it masked", async (_, pack, size, length) => {
  const reply = () => pack(JSON.stringify({ key: KEY }).padStart(size));
  const { send, token } = await guarded(DOCUMENT, reply, { env: { DEMO_TOKEN: KEY } });
  const { body, headers } = await send("GET /bins", await token());
  expect(body).toEqual('{"key":"[redacted]**********"}'.padStart(size));
  expect(headers["content-length"]).toBe(length);
});

test.each([202, 404])("an empty %i that names a compression is passed on", async (status) => {
  const reply = () => ({ status, body: "", headers: { "content-encoding": "gzip", "content-length": 0 } });
  const { send, token } = await guarded(DOCUMENT, reply, { env: { DEMO_TOKEN: KEY } });
  expect(await send("GET /bins", await token())).toMatchObject({ status, body: "" });
});

test("a success that echoes a short credential has it masked, and keeps a true length", async () => {
  const reply = () => ({ body: '{"key":"k3y-42"}', headers: { "content-length": 16 } });
  const { send, token } = await guarded(DOCUMENT, reply, { env: { DEMO_TOKEN: "k3y-42" } });
  expect((await send("GET /bins", await token())).body).toBe('{"key":"[redacted]"}');
});

test("a success keeps a word that is also the password", async () => {
  const env = { DEMO_USERNAME: "administrator@example.test", DEMO_PASSWORD: "admin" };
  const json = { email: env.DEMO_USERNAME, role: "admin" };
  const { send, token } = await guarded(DOCUMENT, () => ({ json }), { env });
  expect(JSON.parse((await send("GET /bins", await token())).body)).toEqual(json);
});

test.each([
  ["compressed", (text) => ({ body: gzipSync(text), headers: { "content-encoding": "gzip" } })],
  ["long", (text) => ({ body: text.padEnd(500_000), headers: { "content-length": 500_000 } })],
  ["chunked", (text) => ({ body: text.padEnd(500_000) })],
])("the next URL in a %s body opens that very query, and no other path", async (_, pack) => {
  let next = "/bins?page_size=2";
  const { send, outcome, token } = await guarded(DOCUMENT, () => pack(JSON.stringify({ results: [1], next })));
  const allowed = await token();
  const dropped = async (query) => (await send(`GET /bins?${query}`, allowed)).headers["x-reins-dropped"];
  expect(await dropped("page_size=2")).toBe("page_size");
  expect(await dropped("page_size=2")).toBeUndefined();
  expect(await dropped("page_size=3")).toBe("page_size");
  next = "/unlisted?page=2";
  await send("GET /bins", allowed);
  expect(await outcome(`GET ${next}`, allowed)).toBe("unknown_operation");
});
