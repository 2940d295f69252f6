import { ConfigError, messageOf, ValidationError } from "../base/errors.ts";
import { isSecretHeader, type Secrets } from "../base/secrets.ts";
import { isAbsoluteUrl } from "../base/url.ts";
import { originOf } from "../model/http.ts";
import type { Source, Variables } from "./variables.ts";

/** Where an app's requests go, and who said so. */
export interface Endpoint {
  url: string;
  /** `app` is its author, or the user at `reins add`. Only a URL from the `document` was typed by nobody. */
  source: Source | "profile" | "app" | "document";
  /** It is a gateway, which takes its own token and holds the API's credentials. */
  gateway?: boolean;
}

/** A base URL, checked and without a trailing slash. `what` names where it was given. */
export function checkBaseUrl(text: string, what: string): string {
  const url = isAbsoluteUrl(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (url && !url.username && !url.password) return Object.assign(url, { hash: "" }).href.replace(/\/+$/, "");
  const message = url ? `${what} may not hold a user or a password.` : `${what} must be an http:// or https:// URL.`;
  throw new ConfigError({ subtype: "invalid_base_url", message });
}

/** Checks a base URL from the command line, where a bad one is a validation error. */
export function checkTypedUrl(text: string, what: string): string {
  try {
    return checkBaseUrl(text, what);
  } catch (error) {
    throw new ValidationError({ subtype: "invalid_url", message: messageOf(error), cause: error });
  }
}

export const isLoopback = ({ hostname }: URL): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

export const isCallbackUrl = (text: string): boolean =>
  text.startsWith("http://") && URL.canParse(text) && isLoopback(new URL(text));

/** A gateway takes only its own token, and a URL from `./.env` only what that file holds. */
export const acceptsStoredCredentials = ({ gateway, source }: Endpoint): boolean => !gateway && source !== "./.env";

/** True if a credential that was stored for `origin` may go to this endpoint. */
export const isStoredFor = (origin: string, endpoint?: Endpoint): boolean =>
  !!endpoint && acceptsStoredCredentials(endpoint) && originOf(endpoint.url) === origin;

/** Throws where a credential that is stored for this endpoint would never be sent. */
export function checkStorable(endpoint: Endpoint, { nameOf }: Variables): void {
  if (acceptsStoredCredentials(endpoint)) return;
  const subtype = "no_stored_credentials";
  if (endpoint.gateway) {
    const message = "Calls go through a gateway, which takes only its own token.";
    throw new ConfigError({ subtype, message, hint: `Set ${nameOf("GATEWAY_TOKEN")}.` });
  }
  throw new ConfigError({
    subtype,
    message: "The base URL comes from ./.env, so only credentials from that file are used.",
    hint: `Put them there, or set ${nameOf("BASE_URL")} in the environment.`,
  });
}

/** The endpoint that the variables name. A gateway wins over a base URL from the same place. */
export function endpointFrom({ layers, nameOf }: Variables): Endpoint | undefined {
  for (const { source, get } of layers) {
    const suffix = ["GATEWAY_URL", "BASE_URL"].find(get);
    if (suffix)
      return { url: checkBaseUrl(get(suffix) ?? "", nameOf(suffix)), source, gateway: suffix === "GATEWAY_URL" };
  }
  return undefined;
}

/** A URL may itself hold a credential, as a signed link does. */
function findCredentials(url = ""): [name: string, value: string][] {
  const [, query] = /\?([^#]*)/.exec(url) ?? [];
  if (!query) return [];
  return [...new URLSearchParams(query)].filter(
    ([name]) => isSecretHeader(name) || /^(key|sig|auth|code)$|token|secret/i.test(name),
  );
}

export const holdsCredential = (url?: string): boolean => findCredentials(url).length > 0;

export function hideCredentialsIn(urls: (string | undefined)[], secrets: Secrets): void {
  for (const [name, value] of urls.flatMap((url) => findCredentials(url))) secrets.add(value, name);
}
