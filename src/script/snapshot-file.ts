/** A snapshot of QuickJS as bytes: a line of JSON, and then those pages of its memory that are not all zeros. */
import type { Snapshot } from "quickjs-wasi";

const PAGE = 4096;

interface Header extends Omit<Snapshot, "memory"> {
  size: number;
  offsets: number[];
  /** The token of the handle of the `Guest`. */
  guest: number;
}

export function packSnapshot({ memory, ...state }: Snapshot, guest: number): Buffer {
  const pageAt = (offset: number) => memory.subarray(offset, offset + PAGE);
  const all = Array.from({ length: memory.length / PAGE }, (_, index) => index * PAGE);
  const offsets = all.filter((offset) => pageAt(offset).some(Boolean));
  const header: Header = { ...state, size: memory.length, offsets, guest };
  return Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), ...offsets.map(pageAt)]);
}

export function unpackSnapshot(bytes: Uint8Array): { snapshot: Snapshot; guest: number } {
  const start = bytes.indexOf(10) + 1;
  const { size, offsets, guest, ...state }: Header = JSON.parse(Buffer.from(bytes.subarray(0, start)).toString());
  const memory = new Uint8Array(size);
  for (const [index, offset] of offsets.entries()) {
    memory.set(bytes.subarray(start + index * PAGE, start + (index + 1) * PAGE), offset);
  }
  return { snapshot: { ...state, memory }, guest };
}
