/** Finds where one JSON value ends and the next begins, without parsing either. */

import { BACKSLASH, CLOSE_ARRAY, CLOSE_OBJECT, OPEN_ARRAY, OPEN_OBJECT, QUOTE } from "../base/json.ts";

/** White space, and the record separator of `application/json-seq`, are all at most this. */
const SPACE = 0x20;

export class ValueSplitter {
  private held: Uint8Array[] = [];
  private isInValue = false;
  private isInString = false;
  private isEscaped = false;
  private depth = 0;

  /** The texts of the values that end in this chunk. */
  push(chunk: Uint8Array): string[] {
    const texts: string[] = [];
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at] as number;
      if (!this.isInValue && byte <= SPACE) start = at + 1;
      else if (this.endsValue(byte)) {
        texts.push(Buffer.concat([...this.held.splice(0), chunk.subarray(start, at + 1)]).toString());
        this.isInValue = false;
        start = at + 1;
      }
    }
    if (start < chunk.length) this.held.push(chunk.subarray(start));
    return texts;
  }

  /** The text of the value that has begun and not ended. */
  rest(): string {
    return Buffer.concat(this.held).toString();
  }

  get hasRest(): boolean {
    return this.isInValue;
  }

  private endsValue(byte: number): boolean {
    this.isInValue = true;
    if (this.isInString) {
      this.isInString = this.isEscaped || byte !== QUOTE;
      this.isEscaped = !this.isEscaped && byte === BACKSLASH;
      return !this.isInString && this.depth === 0;
    }
    if (byte === QUOTE) this.isInString = true;
    else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) this.depth++;
    else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) return this.depth > 0 && --this.depth === 0;
    // A number, `true`, `false` or `null` ends at the next space.
    return byte <= SPACE && this.depth === 0;
  }
}
