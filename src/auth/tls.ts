/** An app's client certificate and private certificate authority: where they are set, and whom they apply to. */
import { resolve } from "node:path";
import { memoize } from "../base/memoize.ts";
import { isStoredFor } from "../config/endpoint.ts";
import type { Variables } from "../config/variables.ts";
import { originOf, type TlsOptions } from "../model/http.ts";
import type { PemFile } from "./pem.ts";
import { type AuthContext, type CredentialSource, lookUp } from "./sources.ts";

export const CERTIFICATE_VARIABLES = ["CLIENT_CERT", "CLIENT_KEY"];

const loadPem = () => import("./pem.ts");

/** The file that a variable names. A relative path in `~/.env` starts in the home folder. */
function fileInVariable(
  { host, variables }: AuthContext,
  suffix: string,
  found: ReturnType<Variables["find"]>,
): PemFile {
  const folder = found?.source === "~/.env" ? host.home : host.cwd;
  // No shell has expanded the `~` of a value in a `.env` file.
  const path =
    found &&
    resolve(
      folder,
      found.value.replace(/^~(?=[/\\])/, () => host.home),
    );
  return { setting: variables.nameOf(suffix), path };
}

const fileInProfile = ({ profile }: AuthContext, flag: string, path?: string): PemFile => ({
  setting: `The ${flag} of profile "${profile?.name}"`,
  path,
});

/** The files are read when a request first needs them, so that a bad one does not stop help or search. */
function certificateSource(cert: PemFile, key: PemFile, source: CredentialSource["source"]): CredentialSource {
  let reading: Promise<TlsOptions> | undefined;
  function identity(): Promise<TlsOptions> {
    reading ??= loadPem().then(({ readIdentity }) => readIdentity(cert, key));
    return reading;
  }
  const account = `certificate ${cert.path}`;
  return { kind: "certificate", source, account, identity, value: async () => (await identity()).key };
}

/** The certificate of `APP_CLIENT_CERT` and `APP_CLIENT_KEY`. */
export function readCertificate(setting: AuthContext): CredentialSource | undefined {
  const cert = lookUp(setting, "CLIENT_CERT");
  const key = lookUp(setting, "CLIENT_KEY");
  const source = (cert ?? key)?.source;
  if (!source) return undefined;
  return {
    ...certificateSource(
      fileInVariable(setting, "CLIENT_CERT", cert),
      fileInVariable(setting, "CLIENT_KEY", key),
      source,
    ),
    variables: CERTIFICATE_VARIABLES.filter((suffix) => lookUp(setting, suffix)).map(setting.variables.nameOf),
  };
}

/** The profile's certificate, if the endpoint is the one that it was set up for. */
export function fromProfileCertificate(setting: AuthContext): CredentialSource | undefined {
  const stored = setting.profile?.clientCertificate;
  if (!stored || !isStoredFor(stored.origin, setting.endpoint())) return undefined;
  const cert = fileInProfile(setting, "--client-cert", stored.cert);
  return certificateSource(cert, fileInProfile(setting, "--client-key", stored.key), "profile");
}

const findAuthority = (setting: AuthContext): PemFile =>
  setting.profile?.caCert
    ? fileInProfile(setting, "--ca-cert", setting.profile.caCert)
    : fileInVariable(setting, "CA_CERT", setting.variables.find("CA_CERT"));

/** True if the authority that vouches for the API was named by `./.env`. */
export const trustsWorkingFolder = ({ profile, variables }: AuthContext): boolean =>
  !profile?.caCert && variables.find("CA_CERT")?.source === "./.env";

/**
 * Makes the function that says whom to trust for a URL. Like curl's `--cacert`, a private authority replaces the usual
 * ones for the API that it was named for. A login server or a download may be public, so elsewhere it is added to them.
 */
export function createTrust(setting: AuthContext): (url: string) => Promise<TlsOptions | undefined> {
  const file = findAuthority(setting);
  const readAlone = memoize(async (pem: PemFile) => [(await loadPem()).readAuthority(pem)]);
  const readWithUsual = memoize(async (pem: PemFile) => [
    ...(await (await loadPem()).usualAuthorities(setting.host)),
    ...(await readAlone(pem)),
  ]);
  return async (url) => {
    if (!file.path) return undefined;
    const endpoint = setting.endpoint();
    const isNamedForApi = endpoint && (endpoint.source !== "profile" || setting.profile?.caCert);
    const isAlone = isNamedForApi && originOf(url) === originOf(endpoint.url);
    return { ca: await (isAlone ? readAlone(file) : readWithUsual(file)) };
  };
}
