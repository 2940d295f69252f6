/** Which variables an app reads, and where their values can go. */
import type { Session } from "../../app/types.ts";
import { authorityFor, FLOWS } from "../../auth/oauth/settings.ts";
import { AUTH_SCHEMES } from "../../auth/schemes.ts";
import { AWS_VARIABLES, CLIENT_VARIABLES, schemeSuffix } from "../../auth/sources.ts";
import { variableName } from "../../base/text.ts";
import { isAbsoluteUrl } from "../../base/url.ts";
import { originOf } from "../../model/http.ts";
import type { Api } from "../../model/operation.ts";

/** Every origin that a login or a token request may use, by any flow of any of the schemes. */
export function listLoginOrigins({ app }: Pick<Session, "app">, schemes: Api["schemes"]): string[] {
  const { endpoint, oauth } = app;
  if (!endpoint || endpoint.gateway) return [];
  const authorities = Object.values(schemes).flatMap((scheme) =>
    FLOWS.map((flow) => authorityFor([flow], undefined, { scheme }, endpoint)),
  );
  const urls = authorities.flatMap((authority) => [authority?.discovery, ...Object.values(authority?.server ?? {})]);
  const absolute = [oauth?.endpoints?.token, ...urls].filter((url) => typeof url === "string" && isAbsoluteUrl(url));
  return [...new Set(absolute.map(originOf))];
}

const AWS_CREDENTIALS = [...AWS_VARIABLES, "AWS_SESSION_TOKEN"];

/** The suffixes of the variables that may be sent to the API. Without `api`, the document could ask for any. */
function listCredentialSuffixes(api?: Api): string[] {
  const schemes = Object.entries(api?.schemes ?? {});
  const usual = Object.values(AUTH_SCHEMES).flatMap(({ variables }) => variables);
  const named = schemes.flatMap(([name]) => [schemeSuffix(name), `AUTH_${name.toUpperCase()}`]);
  const signs = !api || schemes.some(([, scheme]) => scheme.aws);
  const own = [...usual, ...named, ...CLIENT_VARIABLES].filter((suffix) => !AWS_CREDENTIALS.includes(suffix));
  // The document's own URL may turn out to be a gateway's.
  return [...own, "GATEWAY_TOKEN", ...(signs ? AWS_CREDENTIALS : [])];
}

/**
 * The variables whose values may be sent to the app's origin: those that the document asks for, and any other that is
 * set and could be used. `api` is absent if the document has not been read.
 */
export async function listVariables(session: Session, api?: Api): Promise<string[]> {
  const { app, variables, credentials } = session;
  const { nameOf, isSet } = variables;
  const context = app.context.map((name) => nameOf(variableName(name)));
  // A gateway that serves the document also names the context parameters, each of which is read from a variable.
  if (app.endpoint?.gateway) return [nameOf("GATEWAY_TOKEN"), ...context, ...(api ? [] : [nameOf("*")])];
  const asked = (await credentials.variables()).flat();
  const others = listCredentialSuffixes(api).map(nameOf).filter(isSet);
  return [...new Set([...asked, ...others, ...context, ...(api ? [] : [nameOf("AUTH_*")])])];
}
