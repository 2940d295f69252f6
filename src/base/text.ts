/** The lower-case words of an identifier, a path segment or a phrase: `listIPRanges_v2` is list, ip, ranges, v2. */
export function splitWords(text: string): string[] {
  const spaced = text.replace(/([a-z\d])([A-Z])/g, "$1 $2").replace(/([A-Z])([A-Z](?!s\b)[a-z])/g, "$1 $2");
  // Unicode classes take a millisecond to compile, and most names are ASCII.
  const word = /[^ -~]/.test(text) ? /[\p{L}\p{M}\p{N}]+/gu : /[a-z\d]+/g;
  return spaced.toLowerCase().match(word) ?? [];
}

export const kebab = (text: string): string => splitWords(text).join("-");

/** A name as it is spelled in an environment variable. */
export const variableName = (text: string): string => splitWords(text).join("_").toUpperCase();

/** Text on one line, cut at a word so that it has at most `limit` characters. */
export function clip(text: string, limit: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  if (line.length <= limit) return line;
  const cut = line.slice(0, Math.max(0, limit - 1)).replace(/[\ud800-\udbff]$/, "");
  return `${cut.replace(/ \S{0,20}$/, "")}…`;
}

/** A description without the HTML tags and link targets that cost bytes and say nothing. `<owner>` is not a tag. */
export const withoutMarkup = (text: string): string =>
  text
    .replace(/<\/?(p|br|div|[ou]l|li|d[ltd]|h\d|table|t[rdh]|pre|note|important)(\s[^<>]*|\/)?>/gi, " ")
    .replace(/<\/?(a|b|i|em|strong|span|code|tt)(\s[^<>]*)?>/gi, "")
    .replace(/\[([^[\]]*)\]\([^()\s]*[/#][^()\s]*\)/g, "$1");

/** A description as plain text of at most `limit` characters. With no limit, it keeps its links. */
export const toPlainText = (text: string | undefined, limit: number): string =>
  text ? clip(limit === Infinity ? text : withoutMarkup(text), limit) : "";

/** Text without the characters that a terminal would act on. Tabs and line feeds stay. */
export const stripControlChars = (text: string): string =>
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
  text.replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, "");

/** Words as a POSIX shell would need them typed. */
export const shellLine = (words: readonly string[]): string =>
  words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");

/** A text as a regular expression that matches only it. */
export const escapePattern = (text: string): string => text.replace(/\W/g, "\\$&");

/** Orders texts by their UTF-16 units, as `<` does. */
export const compareText = (a: string, b: string): number => Number(a > b) - Number(a < b);
