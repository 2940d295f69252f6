/** The top-level fields at the two ends of a JSON object that is too large to parse. */
import { endOfString, isObject, type JsonObject, tryParseJson } from "../base/json.ts";

/** How much of each end is read. */
export const EDGE_BYTES = 64 << 10;

/** Stands for the value that the edge cuts through. It is known only to be large. */
const CUT_VALUE = "[{}]";

/** The fields that start in `text`, which is the start of an object. */
export function readOpeningFields(text: string): JsonObject {
  let depth = 0;
  let lastColon = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if (character === "{" || character === "[") depth++;
    else if (character === "}" || character === "]") depth--;
    else if (character === ":" && depth === 1) lastColon = at;
  }
  const fields = tryParseJson(`${text.slice(0, lastColon)}:${CUT_VALUE}}`);
  return isObject(fields) ? fields : {};
}

/** The fields that lie wholly in `text`, which is the end of an object. */
export function readClosingFields(text: string): JsonObject {
  let depth = 0;
  let firstComma = text.length;
  for (let at = text.length - 1; at >= 0; at--) {
    const character = text[at];
    if (character === '"') at = startOfString(text, at);
    else if (character === "}" || character === "]") depth++;
    else if (character === "{" || character === "[") depth--;
    else if (character === "," && depth === 1) firstComma = at;
  }
  const fields = tryParseJson(`{${text.slice(firstComma + 1)}`);
  return isObject(fields) ? fields : {};
}

/** A quote inside a string follows a backslash, and the quote that opens it never does. */
function startOfString(text: string, end: number): number {
  let start = end - 1;
  // What comes before the text is unknown, so a quote that is its first character opens nothing.
  while (start > 0 && (text[start] !== '"' || text[start - 1] === "\\")) start--;
  return start;
}
