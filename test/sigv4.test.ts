import { createHash, createHmac, randomBytes } from "node:crypto";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { binary, openapi, param, string, takes } from "./support/documents.ts";
import { guarded, startGateway } from "./support/gateway.ts";
import { generated } from "./support/in-process.ts";
import { dataOf, errorOf, printed } from "./support/outcome.ts";
import { registered } from "./support/process.ts";

/** The example key of AWS's documentation. */
const env = {
  AWS_ACCESS_KEY_ID: "AKIAIOSFODNN7EXAMPLE",
  AWS_SECRET_ACCESS_KEY: "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY",
};

const keyScheme = (more) => ({ type: "apiKey", in: "header", name: "Authorization", ...more });
const signed = (info = {}, scheme = keyScheme({ "x-amazon-apigateway-authtype": "awsSigv4" })) =>
  openapi(
    {
      "GET /things/{name} get": { parameters: [param("tag"), param("X-Amz-Security-Token", string, { in: "header" })] },
      "PUT /things/{name} put": takes(binary, "application/octet-stream"),
    },
    {
      info: { title: "Things", version: "1", ...info },
      components: { securitySchemes: { hmac: scheme } },
      security: [{ hmac: [] }],
    },
  );
const s3 = signed({}, keyScheme({ "x-amazon-apigateway-authtype": "awsS3" }));

const sha256 = (data) => createHash("sha256").update(data).digest("hex");
const scopeOf = ({ headers }) => /\/\d{8}\/(.*)\/aws4_request/.exec(headers.authorization)[1];

/** Checks a request as a service other than S3 would, from the bytes that arrived and without the library. */
function isValid({ method, url, headers, bytes }) {
  const [, scope, names, signature] = /Credential=\w+\/(.*), SignedHeaders=(.*), Signature=(.*)/.exec(
    headers.authorization,
  );
  const [path, query = ""] = url.split("?");
  const lines = names.split(";").map((name) => `${name}:${headers[name]}\n`);
  const canonical = [
    method,
    path.replaceAll("%", "%25"),
    query.split("&").sort().join("&"),
    lines.join(""),
    names,
    sha256(bytes),
  ];
  const text = ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, sha256(canonical.join("\n"))].join("\n");
  const hmac = (key, data) => createHmac("sha256", key).update(data).digest();
  return [...scope.split("/"), text].reduce(hmac, `AWS4${env.AWS_SECRET_ACCESS_KEY}`).toString("hex") === signature;
}
const verifying = (request) => ({ status: isValid(request) ? 200 : 403, json: {} });

test.each([
  ["/?lifecycle", "fea454ca298b7da1c68078a5d1bdbfbbe0d65c699e0f91ac7a200a0136783543"],
  ["/?max-keys=2&prefix=J", "34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7"],
])("GET %s gets the signature of S3's own example", async (path, signature) => {
  vi.useFakeTimers({ now: new Date("2013-05-24T00:00:00Z"), toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const app = generated(s3, { baseUrl: "https://examplebucket.s3.amazonaws.com" });
  expect((await app.sent(["request", "GET", path], { env })).headers.authorization).toMatch(`Signature=${signature}`);
});

test("a path, a query, a session token and a large file are signed, and again after a redirect", async () => {
  const app = await registered(signed(), (request) =>
    request.url === "/things/old" ? { status: 307, headers: { location: "/things/new" } } : verifying(request),
  );
  const options = { env: { ...env, AWS_SESSION_TOKEN: "session-token" } };
  printed(await app.run(["call", "get", "arn:a b/ü", "--tag", "x+y z*"], options));
  expect(app.requests[0].headers["x-amz-security-token"]).toBe("session-token");
  printed(await app.run(["call", "put", "old", "--body-file", app.write("a.bin", randomBytes(2 << 20))], options));
  expect(app.requests.at(-1).url).toBe("/things/new");
});

test("S3's path is sent as S3 will read it", async () => {
  const { url } = await generated(s3).sent(["call", "get", "a/b c(1)"], { env });
  expect(url).toBe("https://api.test/things/a/b%20c%281%29");
});

describe("a signature's region and service", () => {
  test.each([
    ["the defaults", "https://api.test", {}, {}, "us-east-1/execute-api"],
    [
      "AWS_REGION",
      "https://api.test",
      {},
      { AWS_REGION: "eu-west-1", AWS_DEFAULT_REGION: "x" },
      "eu-west-1/execute-api",
    ],
    ["AWS_DEFAULT_REGION", "https://api.test", {}, { AWS_DEFAULT_REGION: "auto" }, "auto/execute-api"],
    ["the document", "https://api.test", { "x-serviceName": "lambda" }, {}, "us-east-1/lambda"],
    ["a signing name", "https://api.test", { "x-serviceName": "a.b", "x-aws-signingName": "b" }, {}, "us-east-1/b"],
    ["a variable", "https://api.test", { "x-serviceName": "lambda" }, { DEMO_SIGNING_SERVICE: "es" }, "us-east-1/es"],
    ["a typed host", "https://a.lambda-url.ap-south-1.on.aws", {}, { AWS_REGION: "eu-west-1" }, "ap-south-1/lambda"],
    [
      "a global host",
      "https://iam.amazonaws.com",
      { "x-serviceName": "iam" },
      { AWS_REGION: "eu-west-1" },
      "us-east-1/iam",
    ],
  ])("come from %s", async (_, baseUrl, info, more, expected) => {
    expect(scopeOf(await generated(signed(info), { baseUrl }).sent("call get a", { env: { ...env, ...more } }))).toBe(
      expected,
    );
  });

  test("may not silently differ from those of the document's server", async () => {
    const app = generated(
      { ...signed(), servers: [{ url: "https://sqs.us-east-1.amazonaws.com" }] },
      { baseUrl: undefined },
    );
    expect(await app.refused("call get a", 3, { env: { ...env, AWS_REGION: "eu-west-1" } })).toMatchObject({
      subtype: "wrong_region",
      hint: expect.stringContaining("DEMO_BASE_URL=https://sqs.eu-west-1.amazonaws.com"),
    });
  });
});

test.each([{ type: "http", scheme: "AWS4-HMAC-SHA256" }, keyScheme({ description: "AWS Signature Version 4" })])(
  "the scheme %j asks for a signature",
  async (scheme) => {
    const { headers } = await generated(signed({}, scheme)).sent("call get a", { env });
    expect(headers.authorization).toMatch(/^AWS4-HMAC-SHA256 /);
  },
);

test("AWS's variables are ignored by another API, and by a URL from ./.env", async () => {
  const other = generated(signed({}, keyScheme({})));
  expect(
    (await other.sent("call get a", { env: { AWS_ACCESS_KEY_ID: "half" } })).headers.authorization,
  ).toBeUndefined();
  const app = await registered(signed());
  app.write(".env", `DEMO_BASE_URL=${app.url}`);
  printed(await app.run("call get a", { env }));
  expect(app.requests[0].headers.authorization).toBeUndefined();
});

test.each(Object.keys(env))("a key pair without %s is an error that names it", async (missing) => {
  const error = await generated(signed()).refused("call get a", 3, { env: { ...env, [missing]: "" } });
  expect(error).toMatchObject({ type: "config", message: expect.stringContaining(`${missing} is not`) });
  expect(JSON.stringify(error)).not.toMatch("EXAMPLE");
});

test("a preview shows no signature, and a 403 says what to set or check", async () => {
  const app = generated(signed(), { reply: () => ({ status: 403, json: {} }) });
  expect(dataOf(await app.run("call get a --dry-run", { env })).headers.authorization).toBe("[redacted]");
  expect(errorOf(await app.run("call get a"), 3).hint).toMatch("Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
  expect(errorOf(await app.run("call get a", { env }), 3).hint).toMatch("us-east-1/execute-api");
});

describe("the gateway", () => {
  test("signs each request with its own body, and drops a client's AWS headers", async () => {
    const { outcome, token, requests } = await guarded(signed(), verifying, { env });
    const allowed = await token("--allow", "GET /**", "--allow", "PUT /**");
    const headers = { "x-amz-security-token": "from-client" };
    expect(await outcome("GET /things/a%20b?tag=x", allowed, { headers })).toBe(200);
    expect(requests[0].headers).not.toHaveProperty("x-amz-security-token");
    const upload = { headers: { "content-type": "application/octet-stream" } };
    expect(await outcome("PUT /things/a", allowed, { ...upload, body: "small" })).toBe(200);
    expect(await outcome("PUT /things/a", allowed, { ...upload, body: ["a".repeat(200_000), "b"] })).toBe(200);
  });

  test("does not start with half of a key pair", async () => {
    const starting = startGateway(await registered(signed()), "demo", "", { AWS_ACCESS_KEY_ID: "half" });
    await expect(starting).rejects.toThrow("AWS_SECRET_ACCESS_KEY is not");
  });
});
