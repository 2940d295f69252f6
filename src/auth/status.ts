/** What `auth status` and `doctor` say about the credentials. */
import { originOf } from "../model/http.ts";
import type { Problem } from "../model/operation.ts";
import { type Credentials, checkChannel } from "./credentials.ts";
import { missingHint } from "./hints.ts";
import { readRequirement } from "./match.ts";
import { isExpired } from "./oauth/store.ts";

export interface Status {
  logged_in: boolean;
  source: string | null;
  variables?: string[];
  client_certificate?: true;
  expires_at?: string;
  profile?: string;
  sent_to?: string;
  hint?: string;
}

/** Describes the credential that a call would really send. Nothing is fetched or run to find out. */
export async function readAuthStatus({ setting, choice }: Credentials): Promise<Status> {
  const endpoint = setting.endpoint();
  const { uses } = await choice();
  const credential = uses[0]?.credential;
  const profile = setting.profile?.name;
  const tls = endpoint && (await setting.tlsFor(endpoint.url));
  if (!credential || !endpoint) return { logged_in: false, source: null, profile, hint: missingHint(setting) };
  checkChannel(setting, endpoint, credential);
  const grant = await credential.grant?.();
  const hasExpired = !!grant && isExpired(grant) && !credential.renew;
  const variables = [...new Set(uses.flatMap((use) => use.credential.variables ?? []))];
  const expiry = new Date(grant?.expiresAt ?? Number.NaN);
  return {
    logged_in: !hasExpired,
    source: credential.source,
    profile,
    variables: variables.length ? variables : undefined,
    client_certificate: tls?.cert ? true : undefined,
    expires_at: expiry.toJSON() ?? undefined,
    sent_to: originOf(endpoint.url),
    hint: hasExpired ? `The login has expired. ${missingHint(setting)}` : undefined,
  };
}

const warning = (message: string, fix: string): Problem => ({ level: "warning", where: "credentials", message, fix });

/** Lists what is wrong with the credentials. It throws where a call would. */
export async function credentialProblems(credentials: Credentials, status: Status): Promise<Problem[]> {
  const { setting } = credentials;
  const { alternatives } = readRequirement(setting.api());
  const { uses, complete } = await credentials.choice();
  const unsupported = new Set(
    alternatives.flat().flatMap(({ takes, scheme }) => (takes === "unsupported" ? scheme : [])),
  );
  const problems = [...unsupported].map((scheme) =>
    warning(
      `The scheme ${scheme} needs a handshake or a signature that Reins does not make.`,
      "Use another scheme, or a proxy that makes it.",
    ),
  );
  const isWanted = alternatives.length || setting.oauth || setting.endpoint()?.gateway || status.source;
  if (!status.logged_in && isWanted)
    problems.push(warning("No credential that can be used is set.", status.hint ?? ""));
  else if (uses.length && !complete && !status.client_certificate)
    problems.push(
      warning("The credentials that are set are not all that the document asks for.", missingHint(setting)),
    );
  if (status.client_certificate && status.sent_to?.startsWith("http:"))
    problems.push(warning("A client certificate cannot be shown over plain http.", "Use an https base URL."));
  // Only a token request or a run of the token command shows whether they work.
  for (const { credential } of uses) await credential.value();
  return problems;
}
