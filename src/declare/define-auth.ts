import { FLOWS, type OAuthSettings } from "../auth/oauth/settings.ts";
import { checkBaseUrl, isCallbackUrl } from "../config/endpoint.ts";
import { badDefinition } from "./declared-command.ts";
import type { Plugin } from "./define-plugin.ts";

export type AuthOptions = OAuthSettings;

/**
 * Declares how an app logs in with OAuth. The `auth` commands and every request then follow it.
 * @example
 * const auth = defineAuth({ credentialNamespace: "shop", baseUrl: "https://id.shop.example", clientId: "cli" });
 */
export function defineAuth(options: AuthOptions): Plugin {
  const { credentialNamespace = "default", baseUrl, flow = "device", clientAuth = "basic", redirectUri } = options;
  const problem = [
    !/^\w[\w.-]*$/.test(credentialNamespace) && "`credentialNamespace` takes letters, digits, `.`, `_` and `-`",
    !FLOWS.includes(flow) && `\`flow\` is one of ${FLOWS.join(", ")}`,
    !["basic", "post"].includes(clientAuth) && "`clientAuth` is basic or post",
    redirectUri && !isCallbackUrl(redirectUri) && "`redirectUri` must be an http:// URL on loopback",
  ].find(Boolean);
  if (problem) throw badDefinition(`defineAuth: ${problem}.`);
  return {
    name: "auth",
    oauth: { ...options, flow, baseUrl: baseUrl && checkBaseUrl(baseUrl, "defineAuth's baseUrl") },
  };
}
