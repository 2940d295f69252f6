import { clip, stripControlChars } from "../base/text.ts";

/** Markdown syntax that is active anywhere in a line, and syntax that is active only at its start. */
const INLINE = /[\\`*[\]<|~]|&(?=#?\w+;)|(?<![A-Za-z\d])_|_(?![A-Za-z\d])/g;
const LEADING = /^[#>+=-]|(?<=^\d+)[.)](?= |$)/;

/** Escapes untrusted text as one line of Markdown that renders literally. */
export const prose = (text: string, limit = Infinity): string =>
  clip(stripControlChars(text), limit).replace(INLINE, "\\$&").replace(LEADING, "\\$&");

/** Formats untrusted text as a code span, with a fence longer than any run of backticks in it. */
export function code(text: string): string {
  const line = clip(stripControlChars(text), Infinity);
  const longest = Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longest + 1);
  return longest ? `${fence} ${line} ${fence}` : fence + line + fence;
}

/** A table ends a cell at a bar even inside a code span. */
const row = (cells: string[]) => `| ${cells.map((cell) => cell.replace(/(?<!\\)\|/g, "\\|")).join(" | ")} |`;

/** A table of cells that are already Markdown, or nothing if it has no rows. */
export const table = (head: string[], rows: string[][]): string =>
  rows.length ? [head, head.map(() => "---"), ...rows].map(row).join("\n") : "";

export const paragraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join("\n\n");
