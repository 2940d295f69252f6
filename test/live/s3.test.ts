// SeaweedFS checks each signature as S3 does.
import { randomBytes } from "node:crypto";
import { expect, inject, test } from "vitest";
import { binary, openapi, param, takes } from "../support/documents.ts";
import { issue, sandbox, startGateway } from "../support/gateway.ts";
import { errorOf, printed } from "../support/outcome.ts";
import { machine } from "../support/process.ts";

const { url, key_id: keyId, secret } = inject("seaweedfs");
const hmac = { type: "apiKey", in: "header", name: "Authorization", "x-amazon-apigateway-authtype": "awsS3" };
const document = openapi(
  {
    "PUT /{Bucket} CreateBucket": {},
    "GET /{Bucket} ListObjects": { parameters: [param("prefix")] },
    "PUT /{Bucket}/{Key} PutObject": takes(binary, "application/octet-stream"),
    "GET /{Bucket}/{Key} GetObject": {},
  },
  { components: { securitySchemes: { hmac } }, security: [{ hmac: [] }] },
);
const content = randomBytes(3 << 20);

async function withBucket() {
  const box = machine();
  Object.assign(box.env, { AWS_ACCESS_KEY_ID: keyId, AWS_SECRET_ACCESS_KEY: secret, AWS_REGION: "eu-west-1" });
  printed(await box.reins(["add", "s3", box.write("s3.json", document), "--base-url", url]));
  const bucket = `bucket-${randomBytes(4).toString("hex")}`;
  const run = (argv, options?) => box.reins(["s3", ...argv], options);
  printed(await run(["call", "CreateBucket", bucket]));
  return { ...box, bucket, run };
}

async function expectRoundTrip({ run, write }, bucket, key) {
  printed(await run(["call", "PutObject", bucket, key, "--body-file", write("object.bin", content)]));
  expect((await run(["call", "GetObject", bucket, key])).bytes.equals(content)).toBe(true);
  expect(printed(await run(["call", "ListObjects", bucket, "--prefix", key.slice(0, 6)]))).toContain(
    `<Key>${key}</Key>`,
  );
}

test("an object with an awkward key is stored, read and listed", async () => {
  const box = await withBucket();
  await expectRoundTrip(box, box.bucket, "a b+c/ü (1)*=~%.bin");
});

test("a wrong secret key is rejected, and is not shown", async () => {
  const { run, bucket } = await withBucket();
  const error = errorOf(
    await run(["call", "ListObjects", bucket], { env: { AWS_SECRET_ACCESS_KEY: "wrong-secret-key" } }),
    3,
  );
  expect(error.body).toMatch("SignatureDoesNotMatch");
  expect(JSON.stringify(error)).not.toMatch("wrong-secret-key");
});

test("a gateway signs for a sandbox that has no key", async () => {
  const box = await withBucket();
  const gateway = await startGateway(box, "s3");
  const { token } = await issue(box, "s3", "--allow", "GET /**", "--allow", "PUT /**");
  await expectRoundTrip(sandbox("s3", gateway.url, token), box.bucket, "a b+c ü (1).bin");
});
