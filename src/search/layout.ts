/** The keys of an index. An entry's id is its place in the list that the index was built from. */
export const KEY = {
  /** A byte an entry: its place in `ACTIONS`, and the `WRITES` bit. */
  kinds: "#",
  /** The words of all titles, the commonest first, with a space on each side. */
  vocabulary: "v",
  /** A JSON array of the names in this entry's block. */
  names: (id: number) => `n${Math.floor(id / NAMES_PER_BLOCK)}`,
  /** How many entries have the stem, as a float, and then their postings, the strongest first. */
  postings: (stem: string) => `t${stem}`,
};

export const NAMES_PER_BLOCK = 16;
export const WRITES = 0x80;
export const POSTINGS_START = 4;

/**
 * A posting is one stem in one entry. Its bytes are the entry's id (three, the lowest first); the stem's place in the
 * summary, from 1, or 0, with the `PLURAL` bit; its share of the summary and path, out of 255; and its strength, out of 255.
 */
export const POSTING_BYTES = 6;
export const PLURAL = 0x80;

/** A posting as one number, which costs no allocation and sorts by strength. */
export const packPosting = (id: number, place: number, share: number, strength: number): number =>
  id + 2 ** 24 * (place | (share << 8) | (strength << 16));

/** A stem keeps only its strongest postings, so that a search takes no longer on a huge API. */
const MOST_POSTINGS = 1000;

export function encodePostings(frequency: number, postings: number[]): Uint8Array {
  const kept = new Float64Array(postings).sort().reverse().subarray(0, MOST_POSTINGS);
  const bytes = Buffer.allocUnsafe(POSTINGS_START + kept.length * POSTING_BYTES);
  let at = bytes.writeFloatLE(frequency);
  for (const posting of kept) at = bytes.writeUIntLE(posting, at, POSTING_BYTES);
  return bytes;
}

const view = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

export const frequencyOf = (postings: Uint8Array | undefined): number => (postings ? view(postings).readFloatLE() : 0);

export const decodeEntry = (bytes: Uint8Array | undefined): string => (bytes ? view(bytes).toString() : "");
