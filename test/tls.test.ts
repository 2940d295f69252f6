import { createPrivateKey } from "node:crypto";
import { describe, expect, test } from "vitest";
import { certificate, serveTls } from "./support/certificates.ts";
import { openapi } from "./support/documents.ts";
import { issue, startGateway } from "./support/gateway.ts";
import { generated } from "./support/in-process.ts";
import { dataOf, errorOf, jsonLines, printed } from "./support/outcome.ts";
import { machine } from "./support/process.ts";

const document = openapi({ "GET /me me": {} });
const variablesFor = ({ cert, key }) => ({ DEMO_CLIENT_CERT: cert, DEMO_CLIENT_KEY: key });

/** An app whose API has a private authority, on a machine whose variables name that and the certificate of `robot`. */
async function withCertificate(reply?) {
  const server = certificate("server");
  const robot = certificate("robot");
  const api = await serveTls(server, reply);
  const box = machine();
  printed(await box.reins(["add", "demo", box.write("api.json", document), "--base-url", api.url]));
  Object.assign(box.env, { DEMO_CA_CERT: server.cert, ...variablesFor(robot) });
  return { ...box, api, server, robot };
}

describe("a client certificate", () => {
  test("is shown to the API, and its files may be saved in any usual way", async () => {
    const { reins, write, robot } = await withCertificate();
    expect(dataOf(await reins("demo call me"))).toBe("robot");
    expect(dataOf(await reins("demo auth status"))).toMatchObject({ logged_in: true, client_certificate: true });
    const both = `\ufeffBag Attributes\n${robot.pem.key}${robot.pem.cert}`.replaceAll("\n", "\r\n");
    for (const encoding of ["utf8", "utf16le"]) {
      write("both.pem", Buffer.from(both, encoding));
      const env = { DEMO_CLIENT_CERT: "both.pem", DEMO_CLIENT_KEY: "" };
      expect(dataOf(await reins("demo call me", { env }))).toBe("robot");
    }
  });

  test("does not follow a redirect to another origin, nor come back from there", async () => {
    let other;
    const { reins, api, server } = await withCertificate(({ url, client }) =>
      url === "/me" ? { status: 302, headers: { location: other.url } } : { json: client ?? "nobody" },
    );
    other = await serveTls(server, () => ({ status: 302, headers: { location: `${api.url}/back` } }));
    expect(dataOf(await reins("demo call me"))).toBe("nobody");
    expect(api.requests[0].client).toBe("robot");
    expect(other.requests[0].client).toBeUndefined();
  });

  test("does not follow a next link to another origin", async () => {
    let other;
    const { reins, server } = await withCertificate(() => ({
      json: [1],
      headers: { link: `<${other.url}/more>; rel="next"` },
    }));
    other = await serveTls(server, () => ({ json: [2] }));
    expect(dataOf(await reins("demo call me --all-pages"))).toEqual([1, 2]);
    expect(other.requests[0].client).toBeUndefined();
  });

  test("does not go to a URL from ./.env, nor through an authority from there", async () => {
    const { reins, write, api, server } = await withCertificate();
    write(".env", `DEMO_BASE_URL=${api.url}`);
    expect(dataOf(await reins("demo call me"))).toBeNull();
    write(".env", `DEMO_CA_CERT=${server.cert}`);
    expect(errorOf(await reins("demo call me", { env: { DEMO_CA_CERT: "" } }), 3).subtype).toBe("untrusted_authority");
  });

  test("of a profile wins, has its own connection, and stays with its origin", async () => {
    const { reins, server } = await withCertificate();
    const { cert, key } = certificate("ana");
    printed(await reins(`demo profile set ana --client-cert ${cert} --client-key ${key} --ca-cert ${server.cert}`));
    expect(dataOf(await reins("demo call me --profile ana", { env: { DEMO_CA_CERT: cert } }))).toBe("ana");

    const stdin = [[], ["--profile", "ana"], []]
      .map((flags) => JSON.stringify({ argv: ["call", "me", ...flags] }))
      .join("\n");
    const lines = jsonLines(printed(await reins("demo batch --input-file - --concurrency 1", { stdin })));
    expect(lines.map(({ data }) => data)).toEqual(["robot", "ana", "robot"]);

    const other = await serveTls(server);
    expect(dataOf(await reins("demo call me --profile ana", { env: { DEMO_BASE_URL: other.url } }))).toBeNull();
    expect(dataOf(await reins(`demo profile set ana --base-url ${other.url}`))).not.toHaveProperty("client_cert");
  });

  test("downloads the document from a server that demands it, which names it if it is missing", async () => {
    const server = certificate("server");
    const robot = certificate("robot");
    // Under TLS 1.3 the refusal comes after the handshake, and races with the request.
    const demanding = { rejectUnauthorized: true, ca: robot.pem.cert, maxVersion: "TLSv1.2" };
    const api = await serveTls(server, () => ({ json: document }), demanding);
    const { reins, env } = machine();
    env.DEMO_CA_CERT = server.cert;
    expect(dataOf(await reins(`add demo ${api.url}/api.json`, { env: variablesFor(robot) })).base_url).toBe(api.url);
    expect(errorOf(await reins("demo call me"), 4).hint).toMatch("DEMO_CLIENT_CERT and DEMO_CLIENT_KEY");
  });

  test("is shown by the gateway, which does not start with a bad one", async () => {
    const box = await withCertificate();
    const { send } = await startGateway(box, "demo");
    expect((await send("GET /me", (await issue(box, "demo")).token)).body).toBe('"robot"');
    await expect(startGateway(box, "demo", "", { DEMO_CLIENT_KEY: box.server.key })).rejects.toThrow("DEMO_CLIENT_KEY");
  });
});

test("a private authority is trusted only when it is named, and replaces the usual ones for the API", async () => {
  const { reins, server, robot } = await withCertificate();
  expect(errorOf(await reins("demo call me", { env: { DEMO_CA_CERT: "" } }), 4)).toMatchObject({
    subtype: "tls_error",
    hint: expect.stringContaining("set DEMO_CA_CERT"),
  });
  const env = { DEMO_CA_CERT: robot.cert, NODE_EXTRA_CA_CERTS: server.cert };
  expect(errorOf(await reins("demo call me", { env }), 4).hint).toMatch("Check that DEMO_CA_CERT");
});

test("a private authority is added to the usual ones for another origin", async () => {
  const usual = certificate("usual");
  const other = await serveTls(usual, () => ({ json: "public" }));
  const { reins } = await withCertificate(() => ({ status: 302, headers: { location: other.url } }));
  expect(dataOf(await reins("demo call me", { env: { NODE_EXTRA_CA_CERTS: usual.cert } }))).toBe("public");
});

test("each bad PEM setting is a config error that names its variable and shows no secret", async () => {
  const app = generated(document);
  const { cert, key, pem } = certificate();
  const encrypted = createPrivateKey(pem.key).export({
    type: "pkcs8",
    format: "pem",
    cipher: "aes-128-cbc",
    passphrase: "p",
  });
  const cases = [
    ["DEMO_CLIENT_CERT", "missing.pem", "no such file"],
    ["DEMO_CLIENT_CERT", app.dir, "not a file"],
    ["DEMO_CLIENT_CERT", key, "no PEM certificate"],
    ["DEMO_CLIENT_CERT", "", "is not set"],
    ["DEMO_CLIENT_KEY", "", "is not set"],
    ["DEMO_CLIENT_KEY", cert, "no valid PEM private key"],
    ["DEMO_CLIENT_KEY", certificate().key, "does not match"],
    ["DEMO_CLIENT_KEY", app.write("encrypted.pem", encrypted), "encrypted"],
    ["DEMO_CLIENT_KEY", pem.key, "holds PEM text"],
    ["DEMO_CLIENT_KEY", btoa(pem.key), "cannot be read"],
    ["DEMO_CA_CERT", "missing.pem", "no such file"],
    ["DEMO_CA_CERT", app.write("damaged.pem", pem.cert.replace(/\n.*\n/, "\n")), "damaged"],
  ];
  for (const [variable, value, fault] of cases) {
    const options = { env: { ...variablesFor({ cert, key }), [variable]: value } };
    const error = await app.refused("call me", 3, options);
    expect(error).toMatchObject({ type: "config", message: expect.stringMatching(`^${variable} .*${fault}`) });
    for (const secret of [pem.key.split("\n")[1], btoa(pem.key).slice(40, 80)])
      expect(JSON.stringify(error)).not.toContain(secret);
    printed(await app.run("search me", options));
  }
  expect((await app.refused(["profile", "set", "a", "--client-cert", cert], 3)).message).toMatch(
    /^--client-key is not set/,
  );
});
