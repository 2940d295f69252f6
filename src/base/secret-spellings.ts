/** A secret, and the ways in which a text may write its characters. */

export interface Secret {
  value: string;
  /** The caller typed it for this call, as with a password. It is not a credential. */
  isInput: boolean;
  /** It could be an ordinary word, name or number, such as `admin` or `1234`. */
  isWordLike: boolean;
  /** Finds its first characters in any spelling. A pattern for all of a long token would be too large to compile. */
  opening: RegExp;
  /** The spellings of each of its parts, in order. They are worked out at the first possible match. */
  parts?: string[][];
}

const OTHER_SPELLINGS: Record<string, string[]> = {
  " ": ["+", "%2B"],
  "/": ["\\/", "\\\\/", "\\\\\\/"],
  "'": ["'\\''", "&apos;"],
  '"': ["&quot;"],
  "&": ["&amp;"],
  "<": ["&lt;"],
  ">": ["&gt;"],
};

const escapeAsJson = (text: string) => JSON.stringify(text).slice(1, -1);

/** Encoders disagree on what to escape, so a character may be written as in a URL, JSON, XML or a shell. */
export function spellCharacter(character: string): string[] {
  const bytes = Buffer.from(character);
  const units = Buffer.from(character, "utf16le").swap16().toString("hex");
  const code = character.codePointAt(0) ?? 0;
  const inBothCases = (hex: string, write: (hex: string) => string) => [write(hex), write(hex.toUpperCase())];
  const spellings = [
    character,
    bytes.toString("latin1"),
    escapeAsJson(character),
    escapeAsJson(escapeAsJson(character)),
    ...inBothCases(bytes.toString("hex"), (hex) => hex.replace(/../g, "%$&")),
    // A URL that is quoted inside another one is encoded twice.
    ...inBothCases(bytes.toString("hex"), (hex) => hex.replace(/../g, "%25$&")),
    ...inBothCases(units, (hex) => hex.replace(/..../g, "\\u$&")),
    ...inBothCases(units, (hex) => hex.replace(/..../g, "\\\\u$&")),
    ...inBothCases(code.toString(16), (hex) => `&#x${hex};`),
    `&#${code};`,
    `&#0${code};`,
    ...(OTHER_SPELLINGS[character] ?? []),
  ];
  return [...new Set(spellings)];
}

/** No encoder escapes a letter or a digit, so a run of them is one part with one spelling. */
export function splitIntoParts(value: string): string[][] {
  return [...value.matchAll(/([a-zA-Z\d]+)|./gsu)].map(([part, run]) => (run ? [run] : spellCharacter(part)));
}
