/** Errors and notices as a person reads them: a sentence, and a next step. */
import type { ErrorReport } from "../base/errors.ts";
import { isObject, textOf } from "../base/json.ts";
import { clip, stripControlChars } from "../base/text.ts";
import type { Notice } from "../model/notice.ts";
import { DIM, GREEN, paint, RED, type Style, YELLOW } from "./style.ts";

type Look = Pick<Style, "colour">;

const MAX_BODY = 600;

const indented = (lines: string[]) => lines.map((line) => `  ${stripControlChars(line)}`);

export function errorForPerson(report: ErrorReport, look: Look): string {
  const { message, url, body, hint, params = [], suggestions = [], writes = [], line } = report;
  const others = params.map((problem) => problem.message).filter((text) => !message.includes(text));
  const reply = body === undefined || isQuoted(body, message) ? undefined : clip(textOf(body), MAX_BODY);
  const details = indented([url, reply].filter((text) => text !== undefined)).map((text) => paint(text, DIM, look));
  const place = line !== undefined && !new RegExp(`\\bline ${line}\\b`, "i").test(message) ? ` (line ${line})` : "";
  const lines = [
    `${paint("Error:", RED, look)} ${stripControlChars(message)}${place}`,
    ...indented(others),
    ...details,
    ...section(
      "Did you mean:",
      suggestions.map(({ usage }) => usage),
    ),
    ...section("These writes were made:", writes.map(textOf)),
    ...(hint ? [stripControlChars(asStep(hint))] : []),
  ];
  return `${lines.join("\n")}\n`;
}

const section = (heading: string, lines: string[]) => (lines.length ? [heading, ...indented(lines)] : []);

/** True for a small body whose words the message already has. */
function isQuoted(body: unknown, message: string): boolean {
  const values = isObject(body) ? Object.values(body) : [body];
  const isSaid = (value: unknown) => typeof value === "string" && message.includes(value.trim());
  return values.some(isSaid) && values.every((value) => !isObject(value) && !Array.isArray(value));
}

/** A hint is a sentence, or else a command. */
const asStep = (hint: string) => (/^[A-Z]/.test(hint) ? hint : `Try: ${hint}`);

export const noticesForPerson = (notices: Notice[], look: Look): string =>
  notices
    .flatMap(({ message, next, hint, total, type }) => {
      const inAll = total !== undefined && type !== "count_mismatch" ? ` There are ${total} in all.` : "";
      const steps = [next && `Next: ${next}`, hint].filter((step) => step !== undefined);
      return [`${paint("Note:", YELLOW, look)} ${stripControlChars(message)}${inAll}`, ...indented(steps)];
    })
    .map((line) => `${line}\n`)
    .join("");

/** For a write that succeeded and printed nothing. */
export const doneForPerson = (look: Look): string => `${paint("Done.", GREEN, look)} The server sent no content.\n`;
