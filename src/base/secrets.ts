/** The secrets of a run, and their removal from what is shown. */
import { isNumber, isObject } from "./json.ts";
import { memoize } from "./memoize.ts";
import {
  CONTEXT_LENGTH,
  describeSecret,
  findSecrets,
  findUndecided,
  isSecretName,
  type Match,
  mayHoldSecret,
  type Search,
} from "./secret-search.ts";
import type { Secret } from "./secret-spellings.ts";
import { kebab } from "./text.ts";

export const REDACTED = "[redacted]";

/** Headers whose values are never shown, whoever set them. */
export const isSecretHeader = (name: string): boolean => isSecretName(name.toLowerCase());

export interface Secrets {
  /** Hides a credential from now on, in results too. `place` names the parameter, header or cookie that carries it. */
  add(credential: string | undefined, place?: string): void;
  /** Hides a value that the caller gave as a secret input. It is not a credential, so results keep it. */
  addInput(value: string): void;
  /** Redacts Reins' own output: messages, notices, traces and previews. Its words and keys are left alone. */
  redact<T>(value: T): T;
  /** Redacts what a server said in a failure, where a word-like secret may be anywhere in a sentence. */
  redactQuoted<T>(value: T): T;
  /** Redacts a command line in such a way that it is refused, and not sent, if it is run again. */
  redactArgv(argv: readonly string[]): string[];
  /** True if a URL, or a `name=value` pair, holds a secret or the marker that replaced one. */
  isIn(text: string): boolean;
  /** What to look for in a successful result. */
  credentials(): Search;
  all(): Search;
}

/** `outer` holds the secrets that outlast these, such as a session's beside those of one line of a batch. */
export function createSecrets(outer?: Secrets): Secrets {
  const own = new Map<string, Secret>();
  const places = new Set<string>();

  function remember(value: string | undefined, isInput: boolean): void {
    if (!value || value.includes(REDACTED)) return;
    const known = own.get(value);
    if (!known || (known.isInput && !isInput)) own.set(value, describeSecret(value, isInput));
  }

  function all(): Search {
    const inherited = outer?.all();
    return {
      secrets: [...(inherited?.secrets ?? []), ...own.values()],
      isPlace: (name) => places.has(kebab(name)) || (inherited?.isPlace ?? isSecretName)(name),
      isQuoted: false,
    };
  }

  return {
    add(credential, place) {
      remember(credential, false);
      if (place && !places.has(place)) places.add(kebab(place));
    },
    addInput: (value) => remember(value, true),
    redact: (value) => hideInValue(all(), value, "secret"),
    redactQuoted: (value) => hideInValue({ ...all(), isQuoted: true }, value, "secret"),
    redactArgv(argv) {
      const search = all();
      return argv.map((word, index) => redactArgument(search, word, argv[index - 1]));
    },
    isIn: (text) => text.includes(REDACTED) || findSecrets(all(), text).length > 0,
    credentials() {
      const search = all();
      return { ...search, secrets: search.secrets.filter(({ isInput }) => !isInput) };
    },
    all,
  };
}

/** `text` from `from` on, with each match replaced by its mask. */
function replaceMatches(text: string, matches: Match[], from: number, mask: (match: Match) => string): string {
  let result = "";
  let position = from;
  for (const match of matches) {
    result += text.slice(position, match.start) + mask(match);
    position = match.end;
  }
  return result + text.slice(position);
}

/** Hides the secrets in a text that is the value of the field `name`. */
function hideInText(search: Search, text: string, name: string): string {
  if (!mayHoldSecret(search, text)) return text;
  const context = `"${name}":"`;
  const matches = findSecrets(search, context + text, context.length);
  return matches.length ? replaceMatches(context + text, matches, context.length, () => REDACTED) : text;
}

/**
 * Hides the secrets in a value's strings, numbers and keys. It returns the very same value if there are none. `name`
 * is the field that holds it.
 */
export function hideInValue<T>(search: Search, value: T, name = ""): T {
  return search.secrets.length ? (hideInAnything(search, value, name) as T) : value;
}

function hideInAnything(search: Search, value: unknown, name: string): unknown {
  if (typeof value === "string") return hideInText(search, value, name);
  if (isNumber(value)) return hideInText(search, `${value}`, name) === REDACTED ? REDACTED : value;
  if (Array.isArray(value)) {
    const items = value.map((item) => hideInAnything(search, item, name));
    return items.every((item, index) => Object.is(item, value[index])) ? value : items;
  }
  if (!isObject(value) || value instanceof Uint8Array) return value;
  if (typeof value.toJSON !== "function") return hideInFields(search, value);
  const json: unknown = value.toJSON();
  const hidden = hideInAnything(search, json, name);
  return hidden === json ? value : hidden;
}

function hideInFields(search: Search, object: Record<string, unknown>): unknown {
  let hasChanged = false;
  const fields = Object.entries(object).map(([key, field]) => {
    const hiddenKey = mayHoldSecret(search, key) ? hideInText(withoutWordLike(search), key, "") : key;
    const hiddenField = hideInAnything(search, field, key);
    hasChanged ||= hiddenKey !== key || !Object.is(hiddenField, field);
    return [hiddenKey, hiddenField];
  });
  return hasChanged ? Object.fromEntries(fields) : object;
}

const withoutWordLike = memoize(
  (search: Search): Search => ({ ...search, secrets: search.secrets.filter(({ isWordLike }) => !isWordLike) }),
);

/**
 * A marker in the middle of a sentence would pass for the user's own text, and be sent. So such an argument loses its
 * whole value, and keeps only the name of its flag and its header.
 */
function redactArgument(search: Search, word: string, previous = ""): string {
  const flag = /^--[^=]+=/.exec(word)?.[0] ?? "";
  if (!flag && word.startsWith("--")) return hideInText(withoutWordLike(search), word, "");
  const name = /^--([^=]+)$/.exec(flag ? flag.slice(0, -1) : previous)?.[1] ?? "";
  const value = word.slice(flag.length);
  const header = name === "header" ? (/^[\w-]+: */.exec(value)?.[0] ?? "") : "";
  const hidden = hideInText(search, value, name);
  if (hidden === value) return word;
  return /[\s\\+%]/.test(hidden) ? flag + header + REDACTED : flag + hidden;
}

/** Masks secrets in a body as it arrives. Every other byte is passed on as it came. */
export interface StreamMasker {
  /** The bytes that can be passed on. Only an end that may be the start of a secret is held back. */
  push(chunk: Uint8Array): Buffer;
  /** The last bytes, with all that was held back. */
  end(chunk?: Uint8Array): Buffer;
}

export interface MaskerOptions {
  /** Pads each marker with `*` to the length of what it replaces. */
  pads?: boolean;
  onMask?(): void;
}

const NO_BYTES: Buffer = Buffer.alloc(0);

export function createStreamMasker(search: Search, { pads, onMask }: MaskerOptions = {}): StreamMasker {
  /** The end of what was passed on, which tells the place of what follows. */
  let context = "";
  let held = NO_BYTES;

  function mask(text: string, { start, end }: Match): string {
    onMask?.();
    // A secret of digits may be a JSON number, and its marker must leave the JSON valid.
    const isJsonNumber = /^\d+$/.test(text.slice(start, end)) && /[^\\]": ?$/.test(text.slice(0, start).slice(-4));
    const marker = isJsonNumber ? `"${REDACTED}"` : REDACTED;
    return pads ? marker.padEnd(end - start, isJsonNumber ? " " : "*") : marker;
  }

  function pass(chunk: Uint8Array, isLast: boolean): Buffer {
    const bytes = !held.length && Buffer.isBuffer(chunk) ? chunk : Buffer.concat([held, chunk]);
    const from = context.length;
    // Latin-1 gives each byte one character, whatever the real encoding.
    const text = context + bytes.toString("latin1");
    const found = findSecrets(search, text, from);
    if (isLast && !found.length) return bytes;
    const undecided = isLast ? text.length : findUndecided(search, text, from);
    const cut = found.find(({ start, end }) => start < undecided && undecided < end)?.start ?? undecided;
    const matches = found.filter(({ end }) => end <= cut);
    context = text.slice(Math.max(0, cut - CONTEXT_LENGTH), cut);
    held = Buffer.from(bytes.subarray(cut - from));
    if (!matches.length) return bytes.subarray(0, cut - from);
    const masked = replaceMatches(text.slice(0, cut), matches, from, (match) => mask(text, match));
    return Buffer.from(masked, "latin1");
  }

  return { push: (chunk) => pass(chunk, false), end: (chunk = NO_BYTES) => pass(chunk, true) };
}

/** Masks a body's chunks. If the body fails, what was held back is dropped, since it may be the start of a secret. */
export async function* maskChunks(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  masker: StreamMasker,
): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) {
    const masked = masker.push(chunk);
    if (masked.length) yield masked;
  }
  const last = masker.end();
  if (last.length) yield last;
}

/** A preview of a bulk import of users would be little but markers, and takes seconds to redact. */
const MAX_PREVIEWED_SECRETS = 1000;

/** The input of a preview, or only a marker if it has too many passwords to redact one by one. */
export const withholdIfManySecrets = (secrets: Secrets, input: unknown): unknown =>
  secrets.all().secrets.length > MAX_PREVIEWED_SECRETS
    ? `${REDACTED} (it holds over ${MAX_PREVIEWED_SECRETS} passwords)`
    : input;

/** A header's value without a leading word such as `Bearer`. */
export const withoutScheme = (value = ""): string => value.replace(/^\w+ +(?=\S)/, "");

/** Makes the values of secret headers known as credentials. */
export function addHeaderSecrets(secrets: Secrets, headers: Record<string, string> = {}): void {
  for (const [name, value] of Object.entries(headers)) if (isSecretHeader(name)) secrets.add(withoutScheme(value));
}

export const redactHeaders = (headers: Record<string, string>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [
      name,
      isSecretHeader(name) ? `${/^(Bearer|Basic) /.exec(value)?.[0] ?? ""}${REDACTED}` : value,
    ]),
  );
