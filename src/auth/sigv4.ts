/** AWS Signature Version 4. The AWS SDK's signer computes it, and this file decides what is signed and for whom. */
import { createHash } from "node:crypto";
import { Hash } from "@smithy/core/serde";
import { SignatureV4 } from "@smithy/signature-v4";
import { ConfigError, ValidationError } from "../base/errors.ts";
import { own } from "../base/json.ts";
import { decode, hasDotSegment } from "../base/url.ts";
import { type HttpRequest, isUpload } from "../model/http.ts";
import type { AuthContext } from "./sources.ts";

export interface SigningKey {
  /** The document's name for the scheme. */
  scheme?: string;
  accessKeyId?: string;
  sessionToken?: string;
  secret: string;
}

/** A proxy or the gateway may change any other header. */
const SIGNED_HEADER = /^(x-amz-.*|host|content-type|content-md5)$/;

const PAYLOAD_HEADER = "x-amz-content-sha256";
const DEFAULT_REGION = "us-east-1";

const AWS_HOST = /\.(amazonaws\.com(\.cn)?|(api|on)\.aws)$/;
const REGION_IN_HOST = /^.*(?:^|[.-])((?:us-gov|us|eu|ap|ca|sa|me|af|il|mx|cn)-[a-z]+-\d+)\./;

/** The services that can be told by their host, for a document that names none. */
const SERVICE_HOSTS: [host: RegExp, service: string][] = [
  [/\.execute-api\./, "execute-api"],
  [/\.lambda-url\./, "lambda"],
  [/\.es\.amazonaws\./, "es"],
  [/\.aoss\.amazonaws\./, "aoss"],
  [/(^|\.)s3[.-]/, "s3"],
];

export async function signRequest(request: HttpRequest, key: SigningKey, setting: AuthContext): Promise<HttpRequest> {
  const url = new URL(request.url);
  const service = chooseService(url, key, setting);
  const isS3 = service === "s3";
  if (isS3) url.pathname = canonicalS3Path(url.pathname);
  const signer = new SignatureV4({
    credentials: { accessKeyId: key.accessKeyId ?? "", secretAccessKey: key.secret, sessionToken: key.sessionToken },
    region: chooseRegion(url, setting),
    service,
    sha256: Hash.bind(null, "sha256"),
    // Every service but S3 signs a path that has been encoded a second time.
    uriEscapePath: !isS3,
  });
  const signed = await signer.sign({
    method: request.method,
    protocol: url.protocol,
    hostname: url.hostname,
    path: url.pathname,
    query: Object.fromEntries([...url.searchParams.keys()].map((name) => [name, url.searchParams.getAll(name)])),
    headers: {
      host: url.host,
      ...Object.fromEntries(Object.entries(request.headers).filter(([name]) => SIGNED_HEADER.test(name))),
      [PAYLOAD_HEADER]: request.headers[PAYLOAD_HEADER] ?? (await hashBody(request)),
    },
  });
  return { ...request, url: url.href, headers: { ...request.headers, ...signed.headers } };
}

/** A file is read twice, once for its hash and once to be sent, so that it is never held in memory. */
async function hashBody({ body = "" }: HttpRequest): Promise<string> {
  if (isUpload(body) && body.length === undefined) {
    const message = "A signed request needs the hash of its body, and a pipe of this size can be read only once.";
    throw new ValidationError({ subtype: "invalid_request", message, hint: "Save the body to a file, and name that." });
  }
  const hash = createHash("sha256");
  for await (const chunk of isUpload(body) ? body.open() : [body]) hash.update(chunk);
  return hash.digest("hex");
}

/** S3 decodes a path and encodes it again before it checks a signature, so the path is sent in that final form. */
function canonicalS3Path(path: string): string {
  // A URL parser would fold `a%2F..%2Fb`, once decoded, into another key.
  const unescaped = hasDotSegment(decode(path)) ? /[\w.~-]/ : /[\w.~/-]/;
  return path.replace(/%[\da-f]{2}|[^\w.~/-]/gi, (found) => {
    const byte = found.length === 3 ? Number.parseInt(found.slice(1), 16) : found.charCodeAt(0);
    const character = String.fromCharCode(byte);
    return unescaped.test(character) ? character : `%${byte.toString(16).toUpperCase().padStart(2, "0")}`;
  });
}

/** The extension that asks for a signature is API Gateway's own, so that service is the default. */
function chooseService({ hostname }: URL, { scheme = "" }: SigningKey, { variables, api }: AuthContext): string {
  const byHost = AWS_HOST.test(hostname) ? SERVICE_HOSTS.find(([host]) => host.test(hostname))?.[1] : undefined;
  const stated = variables.find("SIGNING_SERVICE")?.value.trim() ?? own(api()?.schemes, scheme)?.aws?.service;
  return stated ?? byHost ?? "execute-api";
}

/** An AWS host takes only signatures for its own region, and a global one those for `us-east-1`. */
function chooseRegion({ hostname }: URL, { variables, endpoint }: AuthContext): string {
  const name = ["AWS_REGION", "AWS_DEFAULT_REGION"].find((one) => variables.find(one));
  const wanted = name && variables.find(name)?.value.trim();
  if (!AWS_HOST.test(hostname)) return wanted || DEFAULT_REGION;
  const region = REGION_IN_HOST.exec(hostname)?.[1];
  if (region && wanted && region !== wanted && endpoint()?.source === "document") {
    throw new ConfigError({
      subtype: "wrong_region",
      message: `${name} is ${wanted}, but the document's server, ${hostname}, is in ${region}.`,
      hint: `Set ${variables.nameOf("BASE_URL")}=https://${hostname.replace(region, wanted)}, or ${name}=${region}.`,
    });
  }
  return region ?? DEFAULT_REGION;
}
