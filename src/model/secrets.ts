import { isObject } from "./json.ts";

export const REDACTED = "[redacted]";

/** Headers whose values are never shown, whoever set them. */
export const isSecretHeader = (name: string): boolean =>
  /(^|[-_])(authorization|cookie|api-?key|token|secret|password|signature)$/.test(name) && !/page|next/.test(name);

/** The one redaction step. Errors, notices, traces and previews pass through it. */
export interface Secrets {
  /** Hides this value from now on, also where it turns up percent-encoded or escaped. */
  add(secret: string | undefined): void;
  /** A copy of `value` with no secret in any of its strings. */
  redact<T>(value: T): T;
}

export function createSecrets(): Secrets {
  const secrets = new Set<string>();
  let pattern: RegExp | undefined;

  const redact = (value: unknown): unknown => {
    if (typeof value === "string") {
      pattern ??= patternFor([...secrets]);
      return value.replace(pattern, REDACTED);
    }
    if (Array.isArray(value)) return value.map(redact);
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [redact(key), redact(field)]));
  };

  return {
    add(secret) {
      if (!secret || secret === REDACTED || secrets.has(secret)) return;
      secrets.add(secret);
      pattern = undefined;
    },
    redact: <T>(value: T) => (secrets.size ? (redact(value) as T) : value),
  };
}

function patternFor(secrets: string[]): RegExp {
  const spellings = secrets.flatMap((secret) => {
    const escaped = JSON.stringify(secret).slice(1, -1);
    return [secret, escaped, escaped.replaceAll("/", "\\/"), secret.replaceAll("'", "'\\''")];
  });
  const sources = [...new Set(spellings)]
    .sort((a, b) => b.length - a.length)
    .map((secret) => {
      const source = secret.replace(/[^a-zA-Z\d]/gu, anyEncoding);
      // A very short secret would be found inside ordinary words, and one of only punctuation in every URL.
      if (secret.length < 3) return `(?<=^|[="' ])${source}(?=$|[&"' ])`;
      return secret.length < 5 ? `(?<![a-zA-Z\\d])${source}(?![a-zA-Z\\d])` : source;
    });
  return new RegExp(sources.join("|"), "g");
}

/** Encoders disagree on which characters to escape, so each may stand either way. */
function anyEncoding(character: string): string {
  const encoded = Buffer.from(character)
    .toString("hex")
    .replace(/../g, "%$&")
    .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  return `(?:${character.replace(/[\\^$.*+?()[\]{}|]/, "\\$&")}|${encoded}${character === " " ? "|\\+" : ""})`;
}

export const redactHeaders = (headers: Record<string, string>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [
      name,
      isSecretHeader(name) ? `${/^(Bearer|Basic) /.exec(value)?.[0] ?? ""}${REDACTED}` : value,
    ]),
  );
