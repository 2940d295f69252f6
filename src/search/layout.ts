/** The keys of an index. An entry's id is its place in the list that the index was built from. */
export const KEY = {
  /** A byte an entry: its place in `ACTIONS`, and the `WRITES` bit. */
  kinds: "#",
  /** The words of all titles, the commonest first, with a space on each side. */
  vocabulary: "v",
  /** A JSON array of the names in this entry's block. */
  names: (id: number) => `n${Math.floor(id / NAMES_PER_BLOCK)}`,
  /** How many entries have the stem, as a float, and then their postings. */
  postings: (stem: string) => `t${stem}`,
};

export const NAMES_PER_BLOCK = 16;
export const WRITES = 0x80;
export const POSTINGS_START = 4;

/** A posting: three bytes of id (the lowest first), then a byte each of strength, share and place. */
export const POSTING_BYTES = 6;

/** One stem in one entry. */
export interface Posting {
  id: number;
  /** How prominent the stem is, from 0 to 255. */
  strength: number;
  /** How much of the entry's summary and path it makes up, from 0 to 255. */
  share: number;
  /** Its place in the summary, counted from 1; 0 if it is not there. */
  place: number;
}

export function encodePostings(frequency: number, postings: Posting[]): Uint8Array {
  const bytes = Buffer.allocUnsafe(POSTINGS_START + postings.length * POSTING_BYTES);
  let at = bytes.writeFloatLE(frequency);
  for (const { id, strength, share, place } of postings) {
    bytes[at++] = id;
    bytes[at++] = id >> 8;
    bytes[at++] = id >> 16;
    bytes[at++] = strength;
    bytes[at++] = share;
    bytes[at++] = place;
  }
  return bytes;
}

const view = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

export const frequencyOf = (postings: Uint8Array | undefined): number => (postings ? view(postings).readFloatLE() : 0);

export const textOf = (bytes: Uint8Array | undefined): string => (bytes ? view(bytes).toString() : "");
