/** A URL may itself be a credential, as a signed link is. */
import { isSecretHeader, type Secrets } from "../base/secrets.ts";

function credentialsIn(url = ""): string[] {
  const [, query] = /\?([^#]*)/.exec(url) ?? [];
  if (!query) return [];
  return [...new URLSearchParams(query)]
    .filter(([name]) => isSecretHeader(name.toLowerCase()) || /^(key|sig|auth|code)$|token|secret/i.test(name))
    .map(([, value]) => value);
}

export const holdsCredential = (url?: string): boolean => credentialsIn(url).length > 0;

export function hideCredentialsIn(urls: (string | undefined)[], secrets: Secrets): void {
  for (const url of urls) for (const value of credentialsIn(url)) secrets.add(value);
}
