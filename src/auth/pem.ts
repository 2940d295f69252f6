/** Reads and checks PEM files. An error never shows a path, since a user may have put the key itself in its place. */
import { createPrivateKey, type KeyObject, X509Certificate } from "node:crypto";
import { decodeText } from "../base/encoding.ts";
import { ConfigError, codeOf } from "../base/errors.ts";
import { readBytes, readIfPresent, statOf } from "../host/fs/files.ts";
import type { Host } from "../host/host.ts";
import type { TlsOptions } from "../model/http.ts";

export interface PemFile {
  /** The variable or flag that names the file, for errors. */
  setting: string;
  /** Absolute. It is absent if the setting is not set. */
  path?: string;
}

/** The system's whole bundle of authorities is a quarter of this. */
const MAX_BYTES = 1 << 20;

const CERTIFICATES = /-----BEGIN ((?:TRUSTED )?CERTIFICATE)-----[^-]*-----END \1-----/g;

const invalid = ({ setting }: PemFile, fault: string, hint = "Set it to the path of a PEM file.") =>
  new ConfigError({ subtype: "invalid_certificate", message: `${setting} ${fault}.`, hint });

function readPem(file: PemFile): string {
  const { path = "" } = file;
  if (path.includes("-----BEGIN")) throw invalid(file, "holds PEM text, and not the path of a file");
  let fault: string;
  try {
    const stats = statOf(path);
    if (stats && (stats.isFile() || stats.isFIFO()) && stats.size <= MAX_BYTES) return decodeText(readBytes(path));
    fault = stats ? "it is not a file of at most 1 MiB" : "there is no such file";
  } catch (error) {
    fault = codeOf(error) === "EACCES" ? "permission denied" : (codeOf(error) ?? "unknown error");
  }
  throw invalid(file, `names a file that cannot be read: ${fault}`);
}

/** The certificates in a text, without anything else that it holds. */
function findCertificates(file: PemFile, text: string): { pem: string; first: X509Certificate } {
  const blocks = text.match(CERTIFICATES) ?? [];
  try {
    const [first] = blocks.map((block) => new X509Certificate(block));
    if (first) return { pem: blocks.join("\n"), first };
  } catch {
    throw invalid(file, "names a file with a damaged certificate");
  }
  const hint = "Convert a DER file with `openssl x509 -inform der`, and a PKCS #12 file with `openssl pkcs12 -nodes`.";
  throw invalid(file, "names a file that holds no PEM certificate", hint);
}

function parseKey(file: PemFile, text: string): KeyObject {
  if (/BEGIN ENCRYPTED|Proc-Type: 4,ENCRYPTED/.test(text))
    throw invalid(file, "names a key that is encrypted", "Decrypt it with `openssl pkey`.");
  try {
    return createPrivateKey(text);
  } catch {
    throw invalid(file, "names a file that holds no valid PEM private key");
  }
}

export const readAuthority = (file: PemFile): string => findCertificates(file, readPem(file)).pem;

/** Reads a certificate and its key, which may be in the certificate's own file. */
export function readIdentity(certFile: PemFile, keyFile: PemFile): TlsOptions {
  if (!certFile.path) throw invalid(certFile, `is not set, and ${keyFile.setting} is of no use without it`);
  const text = readPem(certFile);
  const { pem: cert, first } = findCertificates(certFile, text);
  if (!keyFile.path && !text.includes("PRIVATE KEY"))
    throw invalid(keyFile, `is not set, and the file of ${certFile.setting} holds no key`);
  const holder = keyFile.path ? keyFile : certFile;
  const key = keyFile.path ? readPem(keyFile) : text;
  if (first.checkPrivateKey(parseKey(holder, key))) return { cert, key };
  const fault = `names a key that does not match the certificate of ${certFile.setting}`;
  throw invalid(
    holder,
    fault,
    "Use the key that the certificate was issued for. In a chain, the client's comes first.",
  );
}

/** The authorities that Node.js trusts by default. Naming any other one turns them all off. */
export async function usualAuthorities({ env }: Host): Promise<string[]> {
  const { rootCertificates } = await import("node:tls");
  const extra = env.NODE_EXTRA_CA_CERTS && readIfPresent(env.NODE_EXTRA_CA_CERTS);
  return extra ? [...rootCertificates, `${extra}`] : [...rootCertificates];
}
