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
  expires_at?: string;
  profile?: string;
  sent_to?: string;
  hint?: string;
}

/** The credential that a call would really send. Nothing is fetched or run to find out. */
export async function readAuthStatus({ setting, choice }: Credentials): Promise<Status> {
  const [endpoint, { uses }] = [setting.endpoint(), await choice()];
  const [credential, profile] = [uses[0]?.credential, setting.profile?.name];
  if (!credential || !endpoint) return { logged_in: false, source: null, profile, hint: missingHint(setting) };
  checkChannel(setting, endpoint);
  const grant = await credential.grant?.();
  const isOver = !!grant && isExpired(grant) && !credential.renew;
  const variables = [...new Set(uses.flatMap((use) => use.credential.variables ?? []))];
  const expiry = new Date(grant?.expiresAt ?? Number.NaN);
  return {
    logged_in: !isOver,
    source: credential.source,
    profile,
    variables: variables.length ? variables : undefined,
    expires_at: expiry.toJSON() ?? undefined,
    sent_to: originOf(endpoint.url),
    hint: isOver ? `The login has expired. ${missingHint(setting)}` : undefined,
  };
}

/** What `doctor` says of the credentials. It throws where a call would. */
export async function credentialProblems(credentials: Credentials, status: Status): Promise<Problem[]> {
  const { setting } = credentials;
  const { ways } = readRequirement(setting.api());
  const { uses, complete } = await credentials.choice();
  const warning = (message: string, fix: string): Problem => ({ level: "warning", where: "credentials", message, fix });
  const problems = [
    ...new Set(ways.flat().flatMap(({ takes, scheme }) => (takes === "unsupported" ? [scheme] : []))),
  ].map((scheme) =>
    warning(
      `The scheme ${scheme} needs a handshake that Reins does not make.`,
      "Use another scheme, or a proxy that makes it.",
    ),
  );
  const isWanted = ways.length || setting.oauth || setting.endpoint()?.gateway || status.source;
  if (!status.logged_in && isWanted)
    problems.push(warning("No credential that can be used is set.", status.hint ?? ""));
  else if (uses.length && !complete)
    problems.push(
      warning("The credentials that are set are not all that the document asks for.", missingHint(setting)),
    );
  // Only a token request or a run of the token command shows whether they work.
  for (const { credential } of uses) await credential.value();
  return problems;
}
