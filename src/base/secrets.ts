import { isObject } from "./json.ts";

export const REDACTED = "[redacted]";

const SECRET_ENDS = [
  "-authorization",
  "-cookie",
  "-api-key",
  "-apikey",
  "-token",
  "-secret",
  "-password",
  "-signature",
];

/** Headers whose values are never shown, whoever set them. */
export function isSecretHeader(name: string): boolean {
  const dashed = `-${name.replaceAll("_", "-")}`;
  return SECRET_ENDS.some((end) => dashed.endsWith(end)) && !/page|next/.test(name);
}

/** The one redaction step. Errors, notices, traces and previews pass through it. */
export interface Secrets {
  /** Hides this value from now on, also where it turns up percent-encoded or escaped. */
  add(secret: string | undefined): void;
  /** A copy of `value` with no secret in any of its strings. */
  redact<T>(value: T): T;
  known(): string[];
}

/** `outer` holds those that outlast these, such as a session's beside one line of a batch. */
export function createSecrets(outer?: Secrets): Secrets {
  const secrets = new Set<string>();
  let hide: ((text: string) => string) | undefined;

  const redact = (value: unknown): unknown => {
    if (typeof value === "string") return (hide ??= createMasker([...secrets], () => REDACTED))(value);
    if (Array.isArray(value)) return value.map(redact);
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [redact(key), redact(field)]));
  };

  return {
    add(secret) {
      if (!secret || secret === REDACTED || secrets.has(secret)) return;
      secrets.add(secret);
      hide = undefined;
    },
    known: () => [...(outer?.known() ?? []), ...secrets],
    redact<T>(value: T): T {
      const rest = outer ? outer.redact(value) : value;
      return secrets.size ? (redact(rest) as T) : rest;
    },
  };
}

/** What puts a mask for each of these secrets in a text. The longest go first, since one may hold another. */
export function createMasker(secrets: string[], mask: (found: string) => string): (text: string) => string {
  const patterns = secrets.toSorted((a, b) => b.length - a.length).flatMap(patternsFor);
  return (text) => patterns.reduce((rest: string, pattern) => rest.replaceAll(pattern, mask), text);
}

/** Past this length a pattern is more than the engine will compile, and a secret is found by its usual spellings. */
const MAX_PATTERN = 400;

function patternsFor(secret: string): (RegExp | string)[] {
  if (secret.length > MAX_PATTERN) {
    const escaped = JSON.stringify(secret).slice(1, -1);
    const form = `${new URLSearchParams({ a: secret })}`.slice(2);
    return [secret, escaped, escaped.replaceAll("/", "\\/"), encodeURIComponent(secret.toWellFormed()), form];
  }
  const source = secret.replace(/[^a-zA-Z\d]/gu, anySpelling);
  // A very short secret would be found inside ordinary words, and one of only punctuation in every URL.
  if (secret.length < 3) return [new RegExp(`(?<=^|[="' >])${source}(?=$|[&"' <])`, "g")];
  return [new RegExp(secret.length < 5 ? `(?<![a-zA-Z\\d])${source}(?![a-zA-Z\\d])` : source, "g")];
}

const ESCAPES: Record<string, string[]> = { " ": ["+"], "/": ["\\/"], "'": ["'\\''"] };

/** Encoders disagree on which characters to escape, so each may stand as in a URL, JSON, XML or a shell. */
function anySpelling(character: string): string {
  const literal = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const anyCase = (hex: string) => hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  const percent = anyCase(Buffer.from(character).toString("hex").replace(/../g, "%$&"));
  const units = Buffer.from(character, "utf16le").swap16().toString("hex").match(/..../g) ?? [];
  const unicode = units.map((unit) => `\\\\u${anyCase(unit)}`).join("");
  const plain = new Set([JSON.stringify(character).slice(1, -1), ...(ESCAPES[character] ?? []), character]);
  return `(?:${[percent, unicode, "&#?\\w+;", ...[...plain].map(literal)].join("|")})`;
}

/** A header's value without a leading word such as `Bearer`. */
export const withoutScheme = (value = ""): string => value.replace(/^\w+ +(?=\S)/, "");

/** Makes the values of secret headers known. */
export function addHeaderSecrets(secrets: Secrets, headers?: Record<string, string>): void {
  for (const name in headers) if (isSecretHeader(name)) secrets.add(withoutScheme(headers[name]));
}

export const redactHeaders = (headers: Record<string, string>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [
      name,
      isSecretHeader(name) ? `${/^(Bearer|Basic) /.exec(value)?.[0] ?? ""}${REDACTED}` : value,
    ]),
  );
