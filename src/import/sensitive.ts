/**
 * The document holds no values: only names, literal path segments and prose. This file finds the values that hide among
 * those, by their look, or because they were seen elsewhere as a credential.
 */
import { isSecretName } from "../base/secret-search.ts";
import { REDACTED } from "../base/secrets.ts";
import { kebab, splitWords } from "../base/text.ts";
import { decode } from "../base/url.ts";
import { wordSet } from "../english/words.ts";
import { type Field, fillVariables, parseCookies, splitField } from "./sample.ts";

const SHORT_WORDS = wordSet("a an as at by db do go id if in io ip is it me my no of ok on or os to ui up us v vm");

/** Technical words that hold digits. */
const NUMBERED_WORD =
  /^(v\d+(p\d+)?((alpha|beta)\d*)?|sha\d+(sum)?|x509|[hp]\d{3}|(utf|iso|rfc|md|win|base)\d+|\w{0,9}36[05])$/i;

function isRandomRun(run: string): boolean {
  if (run.length < 6 || NUMBERED_WORD.test(run)) return false;
  if (/\d{3}|\d[a-z]+\d|^[\da-f]{12,}$|^\d[\da-f]+$/i.test(run)) return true;
  const words = splitWords(run.replace(/\d+/g, " "));
  const odd = words.filter((word) => (word.length < 3 ? !SHORT_WORDS.has(word) : !/[aeiouy]/.test(word)));
  const hasUnspeakable = words.some((word) => word.length > 30 || /[^aeiouy]{7}/.test(word));
  return hasUnspeakable || odd.length >= 3 || (odd.length === 2 && words.length <= 4 && run.length >= 8);
}

/** The prefixes that Stripe, GitHub, GitLab, Slack and AWS give their keys, and the start of a JWT. */
const KEY_PREFIX = /\b([sprw]k_(live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|sk-|AKIA|eyJ)[\w-]{6}/;

const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;

/** True for a text with a part that a machine made, such as a token, a hash or a long number. */
export const looksRandom = (text: string): boolean =>
  KEY_PREFIX.test(text) || UUID.test(text) || text.split(/[^a-z\d]+/i).some(isRandomRun);

/** True for a text that can be the name of a field or a parameter, and is not someone's data in a name's place. */
export const isFieldName = (name: string): boolean =>
  /^[@$_.]{0,2}\p{L}[\p{L}\p{M}\p{N}_.:$[\] -]{0,63}$|^_$|^2fa/u.test(name) &&
  /^[^\s]+( \S+){0,3}$/.test(name) &&
  !/\d{4}|\.(com|org|net|io)$/.test(name) &&
  !looksRandom(name);

const CREDENTIAL_NAME =
  /(^|-)(auth|authentication|jwt|bearer|session|(php|j)?sess(ion)?-?id|sid|pass|pwd?|pass(code|phrase)|pin|otp|credentials?|(app|application|client|consumer|license|master|admin|functions)-?key|[cx]srf-?(token)?|tokens|secrets|passwords)$/;

export const isCredentialName = (name: string): boolean => isSecretName(name) || CREDENTIAL_NAME.test(kebab(name));

/** What stands in for a secret in examples, or says what kind it is. Hiding these would only spoil the prose. */
const STAND_INS = wordSet("token password secret string key apikey true false null none bearer basic required user");

/** A short word may be a password, but a path segment or a field that is spelled like it is no copy of it. */
const isPlainWord = (text: string) => /^[a-z]{1,7}$/i.test(text);

const MIN_SECRET_LENGTH = 4;
const ANCHOR_LENGTH = 2;
/** Past this many, a long random secret is not stored, since its look alone keeps it out of the document. */
const MANY_SECRETS = 100_000;
const MAX_CACHED_NAMES = 10_000;

export interface Sensitive {
  /** Remembers a credential. Variables in it give their values. */
  add(value: string): void;
  /** Remembers the value if its name says that it is a credential. */
  addNamed(name: string, value: string): void;
  /** Remembers the password of `user:password`, or the user where there is none, as with Stripe's keys. */
  addUser(user: string): void;
  addHeaders(headers: Field[]): void;
  /** Remembers the variables that hold credentials, and keeps all of them for `add`. */
  addVariables(variables: ReadonlyMap<string, string>): void;
  /** True if a name or a path segment holds a credential. */
  isIn(text: string): boolean;
  /** True for a short word that was seen as a credential, which `isIn` does not report. */
  isWeakSecret(word: string): boolean;
  /** Prose without the credentials that were seen, and without anything that looks like one. */
  scrub(prose: string): string;
}

export function createSensitive(): Sensitive {
  const secrets = new Set<string>();
  const words = new Set<string>();
  /** The lengths of the secrets, by their first characters. A capture can hold too many to try each in turn. */
  const lengths = new Map<string, Set<number>>();
  const variables = new Map<string, string>();
  const verdicts = new Map<string, boolean>();
  const seenHeaders = new Set<string>();

  function remember(value: string): void {
    if (value.length < MIN_SECRET_LENGTH || STAND_INS.has(value.toLowerCase()) || value.includes("{{")) return;
    if (isPlainWord(value)) {
      words.add(value);
      return;
    }
    if (secrets.size >= MANY_SECRETS && value.length >= 20 && looksRandom(value)) return;
    const anchor = value.slice(0, ANCHOR_LENGTH);
    secrets.add(value);
    lengths.set(anchor, (lengths.get(anchor) ?? new Set<number>()).add(value.length));
  }

  function add(value: string): void {
    const filled = fillVariables(value, variables).trim();
    remember(filled);
    if (filled.includes("%")) remember(decode(filled));
  }

  function isCredential(name: string): boolean {
    const verdict = verdicts.get(name) ?? isCredentialName(name);
    if (verdicts.size < MAX_CACHED_NAMES) verdicts.set(name, verdict);
    return verdict;
  }

  function addNamed(name: string, value: string): void {
    if (isCredential(name)) add(value);
  }

  function addUser(user: string): void {
    const { name, value } = splitField(user, ":");
    add(value || name);
  }

  function addCookies(text = ""): void {
    // A cookie such as `view=overview` holds a word that the API may use too.
    for (const { name, value } of parseCookies(text))
      if (isCredential(name) || /^(?=.*\d).{8}|.{16}/.test(value)) add(value);
  }

  function addHeader({ name, value }: Field): void {
    if (/cookie$/i.test(name)) {
      addCookies(/^set/i.test(name) ? value.split(";", 1)[0] : value);
      return;
    }
    const [, scheme = "", credential = value] = /^(\w+) +(?:\w+="?(?=[^=]))?([^"]+)/.exec(value) ?? [];
    add(credential);
    if (/^basic$/i.test(scheme)) addUser(Buffer.from(credential, "base64").toString());
  }

  /** The length of the longest secret that starts at this place, or 0. */
  function measureSecret(text: string, at: number): number {
    const candidates = [...(lengths.get(text.slice(at, at + ANCHOR_LENGTH)) ?? [])];
    return Math.max(0, ...candidates.filter((length) => secrets.has(text.slice(at, at + length))));
  }

  function hideKnown(text: string): string {
    let result = "";
    for (let at = 0; at < text.length; ) {
      const length = measureSecret(text, at);
      result += length ? REDACTED : text[at];
      at += length || 1;
    }
    return result;
  }

  return {
    add,
    addNamed,
    addUser,
    addHeaders(headers) {
      for (const header of headers) {
        if (!isCredential(header.name) || seenHeaders.has(header.value)) continue;
        seenHeaders.add(header.value);
        addHeader(header);
      }
    },
    addVariables(given) {
      for (const [name, value] of given) variables.set(name, value);
      for (const [name, value] of given)
        if (isCredential(name) || /key$/i.test(name) || (!value.includes("/") && looksRandom(value))) add(value);
    },
    isIn: (text) => hideKnown(text) !== text,
    isWeakSecret: (word) => words.has(word),
    scrub: (prose) =>
      hideByLook(hideKnown(prose.replaceAll("\r\n", "\n"))).replace(/[a-z]+/gi, (word) =>
        words.has(word) ? REDACTED : word,
      ),
  };
}

/** In each of these, the first group is kept and the rest is a credential or a person's address. */
const PROSE_SECRETS = [
  /()-----BEGIN [A-Z ]+-----[^-]*(?:-----END [A-Z ]+-----)?/g,
  /(:\/\/)[^\s/@:]*:[^\s/@]+(?=@)/g,
  /(\s(?:-u|--user) +["']?[^\s:]*:)[^\s"']+/g,
  /(\b(?:Set-)?Cookie: *|\s(?:-b|--cookie) +["'])[^\n"'`]+/gi,
  /(\bAuthorization: *[a-z]+ +)(?![<{$[])[^\s"'`]+/gi,
  /(\b(?:Bearer|Basic) +)(?=[a-z]*[\d_=+/])[\w.~+/=-]{6,}/gi,
  /()(?<![\w.+-])(?!(?:support|help|api|info|contact|sales|security)@)[\w.+-]+@[\w-]+(?:\.[\w-]+)+/g,
];

/** A name and its value, as in `password: x`, `"token": "x"`, `key=x` or `the password is x`. */
const LABELLED_VALUE =
  /(?<![\w-])([\w-]+)(["'`*]*(?: *[:=|] *| is )[* ]*)(?=("[^"\n]+"|'[^'\n]+'|`[^`\n]+`|[^\s"'`&,;|]+(?: [a-z]+)?))/g;

function hideLabelled(prose: string): string {
  let result = "";
  let position = 0;
  for (const { 0: label, 1: name = "", 3: following = "", index } of prose.matchAll(LABELLED_VALUE)) {
    // Lower-case words that go on, as in "token: the one from the login", are a sentence.
    const isSentence = /^[A-Za-z][a-z]* [a-z]+$|^(Bearer|Basic)\b/.test(following);
    const value = /^["'`]/.test(following) ? following.slice(1, -1) : (following.split(" ")[0] ?? "");
    const isStandIn = /^[<{$[]/.test(value) || STAND_INS.has(value.toLowerCase().replace(/\.$/, ""));
    if (index < position || !isCredentialName(name) || isSentence || isStandIn) continue;
    const start = index + label.length + following.indexOf(value);
    result += prose.slice(position, start) + REDACTED;
    position = start + value.length;
  }
  return result + prose.slice(position);
}

/** A plain number in prose, such as the id of an article in a link, is left alone. */
function hideByLook(prose: string): string {
  const hidden = PROSE_SECRETS.reduce((text, pattern) => text.replace(pattern, `$1${REDACTED}`), prose);
  return hideLabelled(hidden).replace(/[\w+~-]{10,}(?:\.[\w+~-]{10,})*={0,2}/g, (word) =>
    UUID.test(word) || looksRandom(word.replace(/\b\d+\b/g, "")) ? REDACTED : word,
  );
}
