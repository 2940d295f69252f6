import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import zlib from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { certificate, serveTls } from "./support/certificates.ts";
import { binary, openapi, record, takes } from "./support/documents.ts";
import { dataOf, errorOf, jsonLines, printed } from "./support/outcome.ts";
import { ended, registered, serve } from "./support/process.ts";

const document = openapi({
  "GET /bins get": {},
  "POST /bins post": takes({}),
  "PUT /blob put": takes(binary, "application/octet-stream"),
  "POST /scans scan": takes(record({ scan: binary }), "multipart/form-data"),
});
const answering = (reply?) => registered(document, reply);
const BYTES = { "content-type": "application/octet-stream" };
const large = randomBytes(3 << 20);

describe("replies", () => {
  test("each compression is undone, and damage is a failure", async () => {
    const packed = zlib.gzipSync("[1]");
    const replies = [
      ["gzip", packed],
      ["br", zlib.brotliCompressSync("[1]")],
      ["deflate", zlib.deflateSync("[1]")],
      ["deflate", zlib.deflateRawSync("[1]")],
      ["gzip, br", zlib.brotliCompressSync(packed)],
      ["identity", "[1]"],
    ];
    let [encoding, body] = replies[0];
    const app = await answering(() => ({ headers: { "content-encoding": encoding }, body }));
    for ([encoding, body] of replies) expect(printed(await app.run("call get"))).toBe("[1]\n");
    encoding = "gzip";
    body = packed.subarray(0, -6);
    expect(errorOf(await app.run("call get"), 4).message).toMatch(/damaged/);
  });

  test("an empty reply may name a compression", async () => {
    const app = await answering(() => ({ status: 204, headers: { "content-encoding": "gzip" } }));
    expect(printed(await app.run("call post"))).toBe("");
  });

  test("bytes reach a pipe and a file unchanged", async () => {
    const app = await answering(() => ({ headers: BYTES, body: large }));
    expect((await app.run("call get")).bytes.equals(large)).toBe(true);
    expect(dataOf(await app.run("call get --out a.bin")).bytes).toBe(large.length);
    expect(app.read("a.bin", null).equals(large)).toBe(true);
  });

  test("a download that is cut off fails, and leaves the old file alone", async () => {
    const app = await answering(
      (_, response) => void response.writeHead(200, BYTES).write(large, () => response.destroy()),
    );
    app.write("a.bin", "old");
    expect(errorOf(await app.run("call get --out a.bin --yes"), 4).subtype).toBe("connection_reset");
    expect(app.read("a.bin")).toBe("old");
    expect(fs.readdirSync(app.dir).sort()).toEqual(["a.bin", "api.json"]);
    expect((await app.run("call get")).exitCode).toBe(4);
  });

  test.each([
    [
      "text/event-stream",
      ": hi\r\nid: 1\r\ndata: a\r\ndata: b\r\n\r\n",
      "data: 1.10\n\n",
      '{"id":"1","data":"a\\nb"}\n',
      /"data":1\.10}\n$/,
    ],
    ["application/x-ndjson", '{"a": 1}\r\n\r\n', "1.10", '{"a":1}\n', /^1\.10\n$/],
  ])("%s is printed as it arrives", async (type, first, last, firstLine, lastLine) => {
    let stream;
    const app = await answering((_, response) => {
      stream = response.writeHead(200, { "content-type": type });
      stream.write(first);
    });
    const child = app.startDemo("call get");
    expect(`${await once(child.stdout, "data")}`).toBe(firstLine);
    stream.end(last);
    expect(printed(await ended(child))).toMatch(lastLine);
  });

  test("a slow reader gets every byte", async () => {
    const child = (await answering(() => ({ headers: BYTES, body: large }))).startDemo("call get");
    await once(child.stdout, "readable");
    await sleep(300);
    expect((await ended(child)).bytes.equals(large)).toBe(true);
  });

  test("a reader that leaves ends an endless reply quietly", async () => {
    const app = await answering((_, response) => void response.writeHead(200, BYTES).write(large));
    const child = app.startDemo("call get");
    const errors = child.stderr.toArray();
    child.stdout.once("data", () => child.stdout.destroy());
    expect((await once(child, "close"))[0]).toBe(0);
    expect(await errors).toEqual([]);
  });

  test("stray bytes after a whole reply do not spoil it", async () => {
    const reply = "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 3\r\n\r\n[1]stray";
    const app = await answering((_, response) => void response.socket.write(reply));
    expect(dataOf(await app.run("call post"))).toEqual([1]);
  });

  test("long headers are read", async () => {
    const app = await answering(() => ({ headers: { "x-long": "a".repeat(40_000) }, json: 1 }));
    expect(dataOf(await app.run("call get"))).toBe(1);
  });

  test.each(["SSH-2.0\r\n", "HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n"])(
    "%j is a network error",
    async (text) => {
      const app = await answering((_, response) => void response.socket.write(text));
      expect(errorOf(await app.run("call post"), 4).outcome).toBe("unknown");
    },
  );
});

describe("uploads", () => {
  test("a file or a pipe goes with its length, and again after a 307", async () => {
    const app = await answering(({ url }) =>
      url === "/blob" ? { status: 307, headers: { location: "/store" } } : { json: {} },
    );
    app.write("a.bin", large);
    printed(await app.run("call put --body-file a.bin"));
    printed(await app.run("call put --body-file -", { stdin: large }));
    expect(app.requests).toHaveLength(4);
    for (const { headers, bytes } of app.requests) {
      expect(Number(headers["content-length"])).toBe(large.length);
      expect(bytes.equals(large)).toBe(true);
    }
  });

  test("a refusal that comes before the upload ends is reported", async () => {
    const app = await answering();
    app.server.removeAllListeners("request").on("request", (_, response) => response.writeHead(413).end());
    fs.truncateSync(app.write("a.bin", ""), 64 << 20);
    expect(errorOf(await app.run("call scan --scan a.bin"), 1).status).toBe(413);
  });

  test("a header beyond ASCII is sent as UTF-8", async () => {
    const app = await answering();
    printed(await app.run("call post --json-body {} --header X-Name:ñ日"));
    expect(`${Buffer.from(app.requests[0].headers["x-name"], "latin1")}`).toBe("ñ日");
  });
});

describe("failures to connect or finish", () => {
  test.each([
    [404, 1],
    [503, 2],
  ])("a write after a %i makes %i connections in all", async (status, connections) => {
    const app = await answering(() => ({ status, json: {} }));
    await app.run("batch --input-file -", { stdin: '{"argv":["call","post","--json-body","1"]}\n'.repeat(2) });
    expect(new Set(app.requests.map(({ port }) => port)).size).toBe(connections);
  });

  test("a write that was refused a connection certainly did not happen", async () => {
    const app = await answering();
    app.close();
    const { subtype, outcome } = errorOf(await app.run("call post"), 4);
    expect(subtype).toBe("connection_refused");
    expect(outcome).toBeUndefined();
  });

  test("--max-time ends a reply that drips, and its write is not repeated", async () => {
    const app = await answering((_, response) => {
      const timer = setInterval(() => response.write(" "), 20);
      response.on("close", () => clearInterval(timer));
    });
    expect(errorOf(await app.run("call post --max-time 1"), 4)).toMatchObject({
      subtype: "timeout",
      outcome: "unknown",
    });
    expect(app.requests).toHaveLength(1);
  });
});

const secured = ({ url }) => url.replace("http:", "https:");

/** A proxy that opens tunnels to loopback, or answers each request for one with `refusal`. */
async function tunnelling(create = http.createServer, refusal?) {
  const proxy = await serve(undefined, create);
  const asked = [];
  proxy.server.on("connect", ({ url, headers }, client) => {
    asked.push({ url, headers });
    onTestFinished(() => void client.destroy());
    client.on("error", () => {});
    if (refusal !== undefined) return client.write(refusal);
    const onward = net.connect(url.split(":")[1], "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
    client.pipe(onward.on("error", () => {})).pipe(client);
  });
  return { ...proxy, asked };
}

async function overTls() {
  const own = certificate();
  const create = (listener) => https.createServer(own.pem, listener);
  const trusted = { NODE_EXTRA_CA_CERTS: own.cert };
  const app = await answering();
  const api = await serve(() => ({ json: "secure" }), create);
  const base = { DEMO_BASE_URL: secured(api), DEMO_TOKEN: "t0ken" };
  return { create, api, run: (line, env?) => app.run(line, { env: { ...base, ...trusted, ...env } }) };
}

test("a private certificate authority is trusted only when it is named", async () => {
  const { run } = await overTls();
  const { subtype, hint, outcome } = errorOf(await run("call post", { NODE_EXTRA_CA_CERTS: undefined }), 4);
  expect(subtype).toBe("tls_error");
  expect(hint).toMatch("NODE_EXTRA_CA_CERTS");
  expect(outcome).toBeUndefined();
  expect(dataOf(await run("call get"))).toBe("secure");
});

describe("proxies", () => {
  test("plain HTTP is handed over whole, uploads included", async () => {
    const app = await answering();
    const proxy = await serve();
    const env = { HTTP_PROXY: proxy.url.replace("//", "//me:p%40ss@") };
    app.write("a.bin", large);
    printed(await app.run("call put --body-file a.bin", { env }));
    printed(await app.run('call post --json-body "ñ"', { env }));
    const [{ url, headers, bytes }, { body }] = proxy.requests;
    expect(url).toBe(`${app.url}/blob`);
    expect(headers["proxy-authorization"]).toBe(`Basic ${btoa("me:p@ss")}`);
    expect(bytes.equals(large)).toBe(true);
    expect(body).toBe('"ñ"');
    printed(await app.run("call get", { env: { ...env, no_proxy: "other.test,127.0.0.0/8" } }));
    expect(app.requests).toHaveLength(1);
  });

  test("HTTPS is tunnelled, and the proxy sees no credential", async () => {
    const { run, create, api } = await overTls();
    const plain = await tunnelling();
    const secure = await tunnelling(create);
    for (const proxy of [plain.url, plain.url.replace("http://", ""), secured(secure)])
      expect(dataOf(await run("call get", { HTTPS_PROXY: proxy }))).toBe("secure");
    expect(plain.asked).toHaveLength(2);
    expect(secure.asked).toHaveLength(1);
    expect(api.requests[0].headers.authorization).toBe("Bearer t0ken");
    expect(JSON.stringify(plain.asked)).not.toContain("t0ken");
  });

  test("a client certificate and a private authority work through a tunnel", async () => {
    const own = certificate("robot");
    const api = await serveTls(own);
    const proxy = await tunnelling();
    const tls = { DEMO_CA_CERT: own.cert, DEMO_CLIENT_CERT: own.cert, DEMO_CLIENT_KEY: own.key };
    const env = { ...tls, DEMO_BASE_URL: api.url, HTTPS_PROXY: proxy.url };
    expect(dataOf(await (await answering()).run("call get", { env }))).toBe("robot");
    expect(proxy.asked).toHaveLength(1);
  });

  test.each([
    ["a refusal", "HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n", "connection_refused"],
    ["silence", "", "timeout"],
  ])("%s from the proxy is not taken for the API's", async (_, refusal, expected) => {
    const { run } = await overTls();
    const proxy = await tunnelling(undefined, refusal);
    const { subtype, outcome } = errorOf(await run("call post --max-time 1", { HTTPS_PROXY: proxy.url }), 4);
    expect(subtype).toBe(expected);
    expect(outcome).toBeUndefined();
  });

  test("a SOCKS proxy is refused, and not gone around", async () => {
    const app = await answering();
    expect(errorOf(await app.run("call get", { env: { ALL_PROXY: "socks5://127.0.0.1:9" } }), 3).subtype).toBe(
      "invalid_proxy",
    );
    expect(app.requests).toEqual([]);
  });
});

test("--trace logs each attempt without its secrets", async () => {
  const app = await answering((_, __, index) => ({
    status: index ? 200 : 503,
    headers: { "set-cookie": "s=c00kie" },
    json: 1,
  }));
  const { stdout, stderr } = await app.run("call get --trace", { env: { DEMO_TOKEN: "t0ken" } });
  expect(stdout).toBe("1\n");
  expect(jsonLines(stderr).map(({ attempt, status }) => attempt ?? status)).toEqual([1, 503, 2, 200]);
  expect(stderr).not.toMatch(/t0ken|c00kie/);
});
