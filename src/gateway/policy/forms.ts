/**
 * Many servers read a form's fields as they read the query, so a field can override the method (`_method`) or choose
 * the user (Gitea's `sudo`). A form is therefore watched as it streams, and no part of such a field is let through.
 */
import { clip } from "../../base/text.ts";
import { Refusal } from "../refusal.ts";
import { type Inputs, looseName, nameOfPair } from "./inputs.ts";

/** Takes a body's next bytes, or nothing at its end. Returns those that may now be sent on, or throws. */
export type FormScanner = (chunk?: Buffer) => Buffer;

type CheckName = (name: string) => void;

/** Reads text that is held one byte to a character, and returns how much of it is settled. */
type Scan = (text: string, isEnd: boolean) => number;

const MAX_HELD = 16_384;

const malformed = (what: string) => new Refusal("malformed_request", `The form ${what}.`);

/** The watch for a body with these headers, if a server may take it for a form. */
export function createFormScanner(headers: Record<string, string>, inputs: Inputs): FormScanner | undefined {
  const type = headers["content-type"] ?? "";
  // Rack reads a body with no type as a form.
  const kind = /^multipart\//i.test(type)
    ? "multipart"
    : !type || /form-(urlenc|data)/i.test(type)
      ? "form"
      : undefined;
  if (!kind) return undefined;
  if (type && inputs.bodyKinds?.every((one) => one !== kind && one !== "binary"))
    throw new Refusal("input_denied", `The operation does not take a body of type ${clip(type, 80)}.`);
  if (headers["content-encoding"]) throw malformed("may not be compressed");
  if (/charset\s*=(?!"?(utf-?8|us-ascii|iso-8859-1)\b)/i.test(type)) throw malformed("must be in UTF-8");

  const check: CheckName = (name) => {
    const loose = looseName(name);
    if ((loose === "_method" || inputs.guarded.query.has(loose)) && !inputs.bodyFields.has(name))
      throw new Refusal("input_denied", `The form field ${clip(name, 80)} is refused.`);
  };
  return watching(kind === "form" ? scanPairs(check) : scanParts(type, check));
}

function watching(scan: Scan): FormScanner {
  let held: Buffer = Buffer.alloc(0);
  return (chunk) => {
    const bytes = chunk ? Buffer.concat([held, chunk]) : held;
    const settled = scan(bytes.toString("latin1"), !chunk);
    held = bytes.subarray(settled);
    if (held.length > MAX_HELD) throw malformed("has a field whose name or headers are too long");
    return bytes.subarray(0, settled);
  };
}

function scanPairs(check: CheckName): Scan {
  let inValue = false;
  return (text, isEnd) => {
    const pairs = text.split(/[&;]/);
    const last = pairs.at(-1) ?? "";
    const isOpenName = !isEnd && !last.includes("=") && !(inValue && pairs.length === 1);
    for (const pair of pairs.slice(Number(inValue), isOpenName ? -1 : undefined)) check(nameOfPair(pair));
    inValue = !isOpenName;
    return text.length - (isOpenName ? last.length : 0);
  };
}

const MULTIPART =
  /^multipart\/[\w-]+(?:; *charset=[\w-]+)?; *boundary=("?)([\w'()+./:=?-]{1,200})\1(?:; *charset=[\w-]+)?$/i;
const PART_HEADERS = /^(\r\n[\w-]+:[^\r\n]*)*$/;
const DISPOSITION = /^content-disposition: *[\w-]+; *name=("?)([^"\\;]*)\1(; *filename\*?=("[^"]*"|[^\s";]*))*$/i;

/** Parsers differ on all but the plainest multipart syntax, so only that is let through. */
function scanParts(type: string, check: CheckName): Scan {
  const [, , boundary] = MULTIPART.exec(type) ?? [];
  if (!boundary) throw malformed("has no plain boundary");
  const delimiter = `--${boundary}`;

  function checkPart(headers: string): void {
    if (!PART_HEADERS.test(headers) || headers.includes(delimiter))
      throw malformed("has a part with malformed headers");
    for (const line of headers.split("\r\n").filter((one) => /content-disposition/i.test(one))) {
      const [, , name] = DISPOSITION.exec(line) ?? [];
      if (name === undefined || line.split(/;\s*name\W/i).length > 2) throw malformed("has a part with no plain name");
      for (const spelling of [name, nameOfPair(name)]) check(spelling);
    }
  }

  return (text, isEnd) => {
    let from = 0;
    for (let at = text.indexOf(delimiter); at >= 0; at = text.indexOf(delimiter, from)) {
      from = at + delimiter.length;
      if (text.startsWith("--", from)) continue;
      const end = text.indexOf("\r\n\r\n", from);
      if (end < 0 && isEnd) throw malformed("ends inside a part's headers");
      if (end < 0) return at;
      checkPart(text.slice(from, end));
    }
    return isEnd ? text.length : Math.max(from, text.length - delimiter.length);
  };
}
