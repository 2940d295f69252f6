/** Finds a secret in a text, however the text encodes it, and decides whether what was found is the secret. */
import { findStarts } from "./secret-index.ts";
import { type Secret, spellCharacter, splitIntoParts } from "./secret-spellings.ts";
import { escapePattern, splitWords } from "./text.ts";
import { decode } from "./url.ts";

/** A secret of this length cannot be anything else, so it is hidden even inside other text. */
const LONG_SECRET = 16;

/** How much of the text before a match is read to find its place. */
export const CONTEXT_LENGTH = 120;

const OPENING_LENGTH = 6;

export function describeSecret(value: string, isInput: boolean): Secret {
  const isWord = value.length < 6 || /^([A-Z]?[a-z]+|[A-Z]+|\d{1,7})$/.test(value);
  const firstParts = splitIntoParts([...value].slice(0, OPENING_LENGTH).join(""));
  const source = firstParts.map((spellings) => `(?:${spellings.map(escapePattern).join("|")})`).join("");
  return { value, isInput, isWordLike: isWord && value.length < LONG_SECRET, opening: new RegExp(source, "g") };
}

interface Reading {
  /** Where the longest whole spelling ends, if there is one. */
  end?: number;
  /** The text ended inside a spelling. */
  isCutOff: boolean;
}

/** Reads the secret at `start`. Several spellings may fit at once, as `%` and `%25` do. */
function readSecret(secret: Secret, text: string, start: number): Reading {
  secret.parts ??= splitIntoParts(secret.value);
  let positions = [start];
  let isCutOff = false;
  for (const spellings of secret.parts) {
    const next: number[] = [];
    for (const at of positions) {
      for (const spelling of spellings) {
        if (text.startsWith(spelling, at)) next.push(at + spelling.length);
        else isCutOff ||= endsInside(text, at, spelling);
      }
    }
    if (!next.length) return { isCutOff };
    positions = next.length > 1 ? [...new Set(next)] : next;
  }
  return { end: Math.max(...positions), isCutOff };
}

const endsInside = (text: string, at: number, spelling: string) =>
  text.length - at < spelling.length && spelling.startsWith(text.slice(at));

/** What a search looks for. */
export interface Search {
  secrets: Secret[];
  /** True for the name of a field, parameter, header or flag that holds a secret. */
  isPlace(name: string): boolean;
  /** The text is a server's own message, in which a word-like secret is hidden wherever it is a whole word. */
  isQuoted: boolean;
}

export interface Match {
  start: number;
  end: number;
}

/** A pattern for each secret is fastest for a few. More, as in a bulk import of users, go through an index. */
const FEW_SECRETS = 256;

/** The secrets in `text` that start at `from` or later, in order. Matches that overlap are joined. */
export function findSecrets(search: Search, text: string, from = 0): Match[] {
  if (!mayHoldSecret(search, text, from)) return [];
  const { secrets } = search;
  const starts =
    secrets.length > FEW_SECRETS
      ? [...findStarts(secrets, text, from)]
      : secrets.map((secret) => [secret, listOpenings(secret, text, from)] as const);
  const found = starts.flatMap(([secret, indexes]) => findSecret(search, secret, text, indexes));
  const joined: Match[] = [];
  for (const match of found.sort((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && match.start < last.end) last.end = Math.max(last.end, match.end);
    else joined.push(match);
  }
  return joined;
}

export const mayHoldSecret = ({ secrets }: Search, text: string, from = 0): boolean =>
  secrets.length > FEW_SECRETS || secrets.some((secret) => findOpening(secret, text, from) >= 0);

/** The next index at which the secret may start, or -1. */
function findOpening({ opening }: Secret, text: string, from = 0): number {
  opening.lastIndex = from;
  return opening.exec(text)?.index ?? -1;
}

function* listOpenings(secret: Secret, text: string, from: number): Generator<number> {
  for (let at = findOpening(secret, text, from); at >= 0; at = findOpening(secret, text, at + 1)) yield at;
}

function findSecret(search: Search, secret: Secret, text: string, starts: Iterable<number>): Match[] {
  const matches: Match[] = [];
  for (const start of starts) {
    if (start < (matches.at(-1)?.end ?? 0)) continue;
    const { end } = readSecret(secret, text, start);
    if (end !== undefined && isSecretHere(search, secret, text, { start, end })) matches.push({ start, end });
  }
  return matches;
}

/** The most characters that one UTF-16 unit takes when it is escaped: three bytes, each encoded twice. */
const LONGEST_ESCAPE = 15;

/** How much of the text after a match is read, which is enough for an escaped quote. */
const LOOKAHEAD = 6;

/** Where the end of a text starts that may yet become a secret, or turn out not to be one. */
export function findUndecided({ secrets }: Search, text: string, from: number): number {
  let undecided = text.length;
  for (const secret of secrets) {
    const earliest = Math.max(from, text.length - secret.value.length * LONGEST_ESCAPE - LOOKAHEAD);
    const firstCharacters = spellCharacter([...secret.value][0] ?? "").map((spelling) => spelling.charAt(0));
    for (let start = earliest; start < undecided; start++) {
      if (firstCharacters.includes(text.charAt(start)) && isUndecided(secret, text, start)) undecided = start;
    }
  }
  return undecided;
}

function isUndecided(secret: Secret, text: string, start: number): boolean {
  const { end, isCutOff } = readSecret(secret, text, start);
  if (isCutOff || end === undefined) return isCutOff;
  const after = text.slice(end, end + LOOKAHEAD);
  const awaitsBoundary = secret.value.length < LONG_SECRET || /^\d+$/.test(secret.value);
  return awaitsBoundary && after.length < LOOKAHEAD && /^("|[\\%&][\w\\]*)?$/.test(after);
}

/** Undoes the escapes that may surround a value, so that its neighbours can be recognised. */
function unescapeContext(text: string): string {
  const unicode = (_: string, hex: string) => String.fromCharCode(Number.parseInt(hex, 16));
  return decode(decode(text))
    .replace(/\\+u([\da-f]{4})/gi, unicode)
    .replace(/\\+[nrtbf]/g, "\n")
    .replaceAll("\\", "")
    .replaceAll("&quot;", '"');
}

/**
 * The one rule for the command line and the gateway. A long secret is hidden everywhere. A short one is hidden only as
 * a whole value, and if it is word-like, only in a place that holds secrets.
 */
function isSecretHere(search: Search, secret: Secret, text: string, { start, end }: Match): boolean {
  if (secret.value.length >= LONG_SECRET) return true;
  const after = unescapeContext(text.slice(end, end + LOOKAHEAD));
  if (/^[\w-]/.test(after) && /\w$/.test(secret.value)) return false;
  const before = unescapeContext(text.slice(Math.max(0, start - CONTEXT_LENGTH), start));
  if (/[\w-]/.test(before.slice(-1)) && /^\w/.test(secret.value)) return false;
  if (!secret.isWordLike) return true;
  const isKey = after.startsWith('":');
  if (search.isQuoted && secret.value.length >= 3) return !isKey;
  return !isKey && isInPlace(search, secret, before, after);
}

/** A name and what leads from it to its value: `name=`, `"name":"`, `Name: Bearer `, `<name>` or `--name `. */
const NAME_BEFORE = /(?:--([\w.-]+) |(?<![\w.-])([\w.-]+)["']?\s*[:=>]\s*\[?)["']?(?:(?:Bearer|Token|Basic|SSWS) )?$/i;

function isInPlace({ isPlace }: Search, { isInput }: Secret, before: string, after: string): boolean {
  const isPartOfQuoted = /["']$/.test(before) && !/^(["']|$)/.test(after);
  if (isPartOfQuoted) return false;
  if (/(Bearer|Basic) $/.test(before)) return true;
  const isInUserInfo = after.startsWith("@") && /:\/\/[^/\s]*:$/.test(before);
  if (isInUserInfo) return true;
  // The caller's own password is in this very request, so any whole value that equals it is taken for it.
  if (isInput && /[="'/>]$/.test(before) && /^([\s"'&/?<]|$)/.test(after)) return true;
  const [, flag, field] = NAME_BEFORE.exec(before) ?? [];
  const name = flag ?? field;
  return name !== undefined && isPlace(name);
}

const SECRET_NAME =
  /(^|-)(authorization|cookie|(api|rapid-?api|access|secret|private|subscription|auth)-?key|(api|access|auth)?token|secret|password|passwd|signature)$/;

/** `X-Next-Page-Token` is a cursor, but `X-Statuspage-Api-Key` and `X-Nextcloud-Token` are secrets. */
const CURSOR_NAME = /(^|-)(page|next|nextpage|continuation)-token$/;

/** True for a header, field or parameter whose name says that it holds a secret. Only whole words count. */
export function isSecretName(name: string): boolean {
  const words = splitWords(name).join("-");
  return SECRET_NAME.test(words) && !CURSOR_NAME.test(words);
}
