import {
  BACKSLASH,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  isObject,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  tryParseJson,
} from "../base/json.ts";
import { cutOff } from "../http/reply.ts";

const NEWLINE = 0x0a;
const COMMA = 0x2c;
const MAX_OUTLINE = 16 << 20;

export interface Compactor {
  /** The chunk without the white space outside strings. The chunk's own memory is used for it. */
  push(chunk: Uint8Array): Uint8Array;
  /** What remains to be written. Throws if the text stopped in the middle of a value. */
  end(): string;
  /** The value with `{}` for each item of its arrays, which is enough to see its paging fields and its length. */
  outline(): unknown;
}

/** Makes JSON compact without parsing it, so that a reply of any size streams and keeps its digits and key order. */
export function createCompactor(outlines = true): Compactor {
  let depth = 0;
  /** The level of the items of the outermost open array, or 0 outside any. */
  let itemLevel = 0;
  let commas = 0;
  let inString = false;
  let escaped = false;
  const outline: Uint8Array[] = [];
  let outlineSize = 0;
  let last = NEWLINE;
  const keep = (bytes: Uint8Array) => {
    outlineSize += bytes.length;
    if (outlineSize <= MAX_OUTLINE) outline.push(Buffer.from(bytes));
  };

  // biome-ignore lint/complexity/noExcessiveCognitiveComplexity: it runs for every byte of a reply, and calls would make it several times slower
  function push(bytes: Uint8Array): Uint8Array {
    const { length } = bytes;
    let from = 0;
    let to = 0;
    let kept = 0;
    // Copies of the state, since a loop over a closure's variables is several times slower.
    let level = depth;
    let items = itemLevel;
    let quoted = inString;
    if (escaped && length) {
      from = 1;
      to = 1;
      escaped = false;
    }

    while (from < length) {
      if (quoted) {
        let byte = 0;
        while (from < length && byte !== QUOTE && byte !== BACKSLASH) {
          byte = bytes[from++] as number;
          bytes[to++] = byte;
        }
        if (byte === QUOTE) quoted = false;
        else if (byte === BACKSLASH && from < length) bytes[to++] = bytes[from++] as number;
        else escaped = byte === BACKSLASH;
        continue;
      }
      const byte = bytes[from++] as number;
      if (byte <= 32) {
        // Some servers send one value after another under a JSON type. Each keeps its own line.
        if (level === 0 && byte === NEWLINE && (to ? bytes[to - 1] : last) !== NEWLINE) bytes[to++] = byte;
        continue;
      }
      bytes[to++] = byte;
      if (byte === QUOTE) quoted = true;
      else if (byte === OPEN_OBJECT) level++;
      else if (byte === CLOSE_OBJECT) level--;
      else if (byte === COMMA && level === items) commas++;
      else if (byte === OPEN_ARRAY) {
        level++;
        if (items || !outlines) continue;
        items = level;
        commas = 0;
        keep(bytes.subarray(kept, to));
      } else if (byte === CLOSE_ARRAY && level-- === items) {
        const isEmpty = (to > 1 ? bytes[to - 2] : last) === OPEN_ARRAY;
        keep(Buffer.from(isEmpty ? "0" : `${commas + 1}`));
        items = 0;
        kept = to - 1;
      }
    }
    if (!items && outlines) keep(bytes.subarray(kept, to));
    depth = level;
    itemLevel = items;
    inString = quoted;
    last = bytes[to - 1] ?? last;
    return bytes.subarray(0, to);
  }

  return {
    push,
    end() {
      if (depth !== 0 || inString) throw cutOff();
      return last === NEWLINE ? "" : "\n";
    },
    outline: () => (outlineSize <= MAX_OUTLINE ? withStandIns(tryParseJson(`${Buffer.concat(outline)}`)) : undefined),
  };
}

/** In an outline's text, each array holds only its length. */
function withStandIns(value: unknown): unknown {
  if (Array.isArray(value)) return new Array(value[0]).fill({});
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, withStandIns(field)]));
}
