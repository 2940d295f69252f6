/**
 * A hash table in a file, so that reading one value costs the same however many there are.
 *
 * The header holds a magic number, the slot count and the file's size. Each slot holds the hash, offset and length of
 * an entry. Collisions use linear probing, and spare slots follow the last one, so a probe never wraps around. An entry
 * holds its key's length, the key and the value. Every number is 32 bits, little-endian.
 */

import { hashText } from "../base/hash.ts";
import type { OpenFile } from "../host/fs/files.ts";
import type { Lookup } from "../model/command.ts";

const MAGIC = 0x31534e52;
const HEADER = 12;
const SLOT = 12;
const SLOTS_PER_READ = 8;

export function writePack(entries: Map<string, string | Uint8Array>): Buffer {
  const slotCount = entries.size * 2 + 1;
  const tableEnd = HEADER + SLOT * (slotCount + entries.size + SLOTS_PER_READ);
  let size = tableEnd;
  for (const [key, value] of entries) size += 4 + Buffer.byteLength(key) + Buffer.byteLength(value);

  const pack = Buffer.alloc(size);
  for (const [index, field] of [MAGIC, slotCount, size].entries()) pack.writeUInt32LE(field, index * 4);
  let offset = tableEnd;
  for (const [key, value] of entries) {
    const keyLength = pack.write(key, offset + 4);
    pack.writeUInt32LE(keyLength, offset);
    const start = offset + 4 + keyLength;
    if (typeof value !== "string") pack.set(value, start);
    const end = start + (typeof value === "string" ? pack.write(value, start) : value.length);

    const hash = hashText(key);
    let slot = HEADER + SLOT * (hash % slotCount);
    while (pack.readUInt32LE(slot + 4)) slot += SLOT;
    pack.writeUInt32LE(hash, slot);
    pack.writeUInt32LE(offset, slot + 4);
    pack.writeUInt32LE(end - offset, slot + 8);
    offset = end;
  }
  return pack;
}

/** Returns a function that reads a pack's values, or `undefined` if the file is not a complete pack. */
export function readPack(file: OpenFile): Lookup | undefined {
  const header = file.read(0, HEADER);
  if (header.length < HEADER || header.readUInt32LE(0) !== MAGIC || header.readUInt32LE(8) !== file.size)
    return undefined;
  const slotCount = header.readUInt32LE(4);

  return (key) => {
    for (const entry of readEntries(file, hashText(key), slotCount)) {
      const keyEnd = 4 + entry.readUInt32LE(0);
      if (entry.toString("utf8", 4, keyEnd) === key.toWellFormed()) return entry.subarray(keyEnd);
    }
    return undefined;
  };
}

/** Reads the entries whose keys have this hash. The first empty slot ends the search. */
function* readEntries(file: OpenFile, hash: number, slotCount: number): Generator<Buffer> {
  for (let first = hash % slotCount; ; first += SLOTS_PER_READ) {
    const slots = file.read(HEADER + SLOT * first, SLOT * SLOTS_PER_READ);
    for (let at = 0; at < SLOT * SLOTS_PER_READ; at += SLOT) {
      const offset = slots.readUInt32LE(at + 4);
      if (!offset) return;
      if (slots.readUInt32LE(at) === hash) yield file.read(offset, slots.readUInt32LE(at + 8));
    }
  }
}

export const memoryFile = (bytes: Buffer, modified = Date.now()): OpenFile => ({
  size: bytes.length,
  modified,
  read: (offset, length) => bytes.subarray(offset, offset + length),
  close() {},
});
