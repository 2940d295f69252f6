/**
 * Many servers read a body's fields as they read the query, so a field can override the method (`_method`) or choose
 * the user (Gitea's `sudo`). A body is therefore scanned as it streams, and the value of such a field never passes.
 */
import { tryParseJson } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { ACTION_FIELD, isMethodField, looseName, overridesAction } from "../../policy/override.ts";
import { Refusal } from "../refusal.ts";
import { type AllowedInputs, nameOfPair, valueOfPair } from "./inputs.ts";

/** Takes a body's next bytes, or nothing at its end. Returns the bytes that may now be forwarded, or throws. */
export type BodyScanner = (chunk?: Buffer) => Buffer;

/** The parts of a request that decide which fields its body may have. */
export interface ScannedRequest {
  method: string;
  query: string;
  inputs: AllowedInputs;
  /** The query parameters that were judged by their values, which a field of the same name could replace. */
  boundNames(): string[];
}

type CheckField = (name: string, value?: string) => void;

/** Reads Latin-1 text, which has one character for each byte. Returns the length of the part that it has checked. */
type Scan = (text: string, isEnd: boolean) => number;

const MAX_HELD = 16_384;

const malformed = (what: string) => new Refusal("malformed_request", `The body ${what}.`);
const refusedField = (name: string) => new Refusal("input_denied", `The body's field ${clip(name, 80)} is refused.`);

/** Returns a scanner if a server may read fields from a body with these headers. */
export function createBodyScanner(headers: Record<string, string>, request: ScannedRequest): BodyScanner | undefined {
  const type = headers["content-type"] ?? "";
  if (/^multipart\//i.test(type)) return createFormScanner("multipart", headers, request);
  // Rack reads a body with no type as a form.
  if (!type || /form-(urlenc|data)/i.test(type)) return createFormScanner("form", headers, request);
  if (!/[/+]json/i.test(type)) return undefined;
  const { method, inputs } = request;
  const boundNames = request.boundNames();
  // Laravel reads `_method` from the JSON body of a POST, and Rails merges a JSON body with the query.
  if (method !== "POST" && !boundNames.length) return undefined;
  return holdUnchecked(
    scanJsonKeys((name) => {
      const isReserved = isMethodField(name) || boundNames.includes(looseName(name));
      if (isReserved && !inputs.bodyFields.has(name)) throw refusedField(name);
    }),
  );
}

function createFormScanner(
  kind: "form" | "multipart",
  { "content-type": type = "", "content-encoding": encoding }: Record<string, string>,
  request: ScannedRequest,
): BodyScanner {
  const { query, inputs } = request;
  const boundNames = request.boundNames();
  if (type && inputs.bodyKinds?.every((one) => one !== kind && one !== "binary"))
    throw new Refusal("input_denied", `The operation does not take a body of type ${clip(type, 80)}.`);
  if (encoding) throw malformed("is a form, and may not be compressed");
  if (/charset\s*=(?!"?(utf-?8|us-ascii|iso-8859-1)\b)/i.test(type)) throw malformed("is a form, and must be in UTF-8");

  const check: CheckField = (name, value) => {
    const isReserved = isMethodField(name) || inputs.guarded.query.has(looseName(name));
    if (isReserved && !inputs.bodyFields.has(name)) throw refusedField(name);
    if (boundNames.includes(looseName(name)) || overridesAction(name, value, query)) throw refusedField(name);
  };
  return holdUnchecked(kind === "form" ? scanPairs(check) : scanParts(type, check));
}

/** Keeps back the bytes that `scan` has not yet checked, and gives them to it again with the next chunk. */
function holdUnchecked(scan: Scan): BodyScanner {
  let held: Buffer = Buffer.alloc(0);
  return (chunk) => {
    const bytes = chunk ? Buffer.concat([held, chunk]) : held;
    const checked = scan(bytes.toString("latin1"), !chunk);
    held = bytes.subarray(checked);
    if (held.length > MAX_HELD) throw malformed("has a field whose name or headers are too long");
    return bytes.subarray(0, checked);
  };
}

function scanPairs(check: CheckField): Scan {
  let inValue = false;
  return (text, isEnd) => {
    const pairs = text.split(/[&;]/);
    // The start of the text continues a value whose name was checked before.
    if (inValue) pairs.shift();
    const last = pairs.at(-1);
    const mustWait = !isEnd && last !== undefined && (!last.includes("=") || nameOfPair(last) === ACTION_FIELD);
    if (mustWait) pairs.pop();
    for (const pair of pairs) check(nameOfPair(pair), valueOfPair(pair));
    inValue = !mustWait;
    return mustWait ? text.length - last.length : text.length;
  };
}

const MULTIPART =
  /^multipart\/[\w-]+(?:; *charset=[\w-]+)?; *boundary=("?)([\w'()+./:=?-]{1,200})\1(?:; *charset=[\w-]+)?$/i;
const PART_HEADERS = /^(\r\n[\w-]+:[^\r\n]*)*$/;
const DISPOSITION = /^content-disposition: *[\w-]+; *name=("?)([^"\\;]*)\1(; *filename\*?=("[^"]*"|[^\s";]*))*$/i;

/** The boundary in a multipart `Content-Type`, if the header is simple enough for all parsers to agree on it. */
export const multipartBoundary = (contentType: string): string | undefined => MULTIPART.exec(contentType)?.[2];

/** Parsers differ on all but the simplest multipart syntax, so only that is accepted. */
function scanParts(type: string, check: CheckField): Scan {
  const boundary = multipartBoundary(type);
  if (!boundary) throw malformed("has no plain boundary");
  const delimiter = `--${boundary}`;
  return (text, isEnd) => {
    let from = 0;
    for (let at = text.indexOf(delimiter); at >= 0; at = text.indexOf(delimiter, from)) {
      from = at + delimiter.length;
      if (text.startsWith("--", from)) continue;
      const end = text.indexOf("\r\n\r\n", from);
      if (end < 0 && isEnd) throw malformed("ends inside a part's headers");
      if (end < 0) return at;
      checkPart(text.slice(from, end), delimiter, check);
    }
    return isEnd ? text.length : Math.max(from, text.length - delimiter.length);
  };
}

function checkPart(headers: string, delimiter: string, check: CheckField): void {
  if (!PART_HEADERS.test(headers) || headers.includes(delimiter)) throw malformed("has a part with malformed headers");
  for (const line of headers.split("\r\n").filter((one) => /content-disposition/i.test(one))) {
    const [, , name] = DISPOSITION.exec(line) ?? [];
    if (name === undefined || line.split(/;\s*name\W/i).length > 2) throw malformed("has a part with no plain name");
    check(name);
    check(nameOfPair(name));
  }
}

/** No refused name is this long, even with every character escaped. */
const MAX_KEY = 1000;

const NESTING: Record<string, number> = { "{": 1, "[": 1, "}": -1, "]": -1 };

/** Checks the keys of a top-level JSON object. A key's value comes after its colon, so no text has to be held back. */
function scanJsonKeys(check: CheckField): Scan {
  let depth = 0;
  let inString = false;
  let isEscaped = false;
  let lastString = "";

  function readInString(character: string): void {
    inString = isEscaped || character !== '"';
    isEscaped = !isEscaped && character === "\\";
    if (inString && depth === 1 && lastString.length < MAX_KEY) lastString += character;
  }

  function readOutsideString(character: string): void {
    depth += NESTING[character] ?? 0;
    if (character === ":" && depth === 1) check(`${tryParseJson(`"${lastString}"`) ?? lastString}`);
    if (character !== '"') return;
    inString = true;
    lastString = "";
  }

  return (text) => {
    for (const character of text) {
      if (inString) readInString(character);
      else readOutsideString(character);
    }
    return text.length;
  };
}
