import { ConfigError } from "../model/errors.ts";
import { isAbsoluteUrl } from "../model/path.ts";
import type { Source, Variables } from "./variables.ts";

/** Where an app's requests go, and who said so. */
export interface Endpoint {
  url: string;
  /** `app` is its author, or the user at `reins add`. Only `document` is a URL that nobody typed. */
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

/** The endpoint that the variables name. A gateway wins over a base URL from the same place. */
export function endpointFrom({ layers, nameOf }: Variables): Endpoint | undefined {
  for (const { source, get } of layers) {
    const suffix = ["GATEWAY_URL", "BASE_URL"].find(get);
    if (suffix)
      return { url: checkBaseUrl(get(suffix) ?? "", nameOf(suffix)), source, gateway: suffix === "GATEWAY_URL" };
  }
  return undefined;
}
