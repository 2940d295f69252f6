/** A URL may itself be a credential, as a signed link is. */
import { isSecretHeader, type Secrets } from "../base/secrets.ts";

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
