import { NetworkError } from "../model/errors.ts";
import { tryParseJson } from "../model/json.ts";

const [QUOTE, BACKSLASH, NEWLINE] = [34, 92, 10];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [91, 93, 123, 125];
const MAX_OUTLINE = 64 << 10;

export interface Compactor {
  /** The chunk without the white space outside strings. The chunk's own memory is used for it. */
  push(chunk: Uint8Array): Uint8Array;
  /** What remains to be written. Throws if the text stopped in the middle of a value. */
  end(): string;
  /** The value with a stand-in for the contents of each array, which is enough to see its paging fields. */
  outline(): unknown;
}

/** Makes JSON compact without parsing it, so that a reply of any size streams and keeps its digits and key order. */
export function createCompactor(outlines = true): Compactor {
  let depth = 0;
  let arrays = 0;
  let inString = false;
  let escaped = false;
  const outline: Uint8Array[] = [];
  let outlineSize = 0;
  let last = NEWLINE;
  const keep = (bytes: Uint8Array) => {
    outlineSize += bytes.length;
    if (outlineSize <= MAX_OUTLINE) outline.push(Buffer.from(bytes));
  };

  function push(bytes: Uint8Array): Uint8Array {
    const { length } = bytes;
    let from = 0;
    let to = 0;
    let kept = 0;
    // Copies of the state, since a loop over a closure's variables is several times slower.
    let level = depth;
    let open = arrays;
    let quoted = inString;
    if (escaped && length) {
      from = to = 1;
      escaped = false;
    }

    while (from < length) {
      if (quoted) {
        let byte = 0;
        while (from < length && byte !== QUOTE && byte !== BACKSLASH) bytes[to++] = byte = bytes[from++] as number;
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
      else if (byte === OPEN_ARRAY) {
        level++;
        if (open++ === 0 && outlines) keep(bytes.subarray(kept, to));
      } else if (byte === CLOSE_ARRAY) {
        level--;
        if (--open > 0 || !outlines) continue;
        if (bytes[to - 2] !== OPEN_ARRAY) keep(Buffer.from("{}"));
        kept = to - 1;
      }
    }
    if (open === 0 && outlines) keep(bytes.subarray(kept, to));
    depth = level;
    arrays = open;
    inString = quoted;
    last = bytes[to - 1] ?? last;
    return bytes.subarray(0, to);
  }

  return {
    push,
    end() {
      if (depth !== 0 || inString)
        throw new NetworkError({ message: "The reply ended in the middle of its JSON.", retryable: true });
      return last === NEWLINE ? "" : "\n";
    },
    outline: () => (outlineSize <= MAX_OUTLINE ? tryParseJson(`${Buffer.concat(outline)}`) : undefined),
  };
}
