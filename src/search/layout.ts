/** How an index is stored. An entry's id is its position in the list that the index was built from. */

export const INDEX_KEYS = {
  /** One byte for each entry: the position of its action in `ACTIONS`, and the flags of `KIND_BITS`. */
  kinds: "#",
  /** The words of all titles, the commonest first, with a space on each side. */
  vocabulary: "v",
  /** A JSON array with a `StoredEntry` for each entry in the block of this id. */
  block: (id: number) => `n${Math.floor(id / ENTRIES_PER_BLOCK)}`,
  /** How many entries have the stem, as a float, and then their postings, the strongest first. */
  postings: (stem: string) => `t${stem}`,
};

export type StoredEntry = [name: string, ...needs: string[]];

export const ENTRIES_PER_BLOCK = 16;
export const KIND_BITS = { action: 0x0f, readsOneItem: 0x20, featured: 0x40, writes: 0x80 };

/** One stem in one entry. */
export interface Posting {
  id: number;
  /** The stem's position in the summary, from 1, with the `PLURAL_BIT`. It is 0 if the summary lacks the stem. */
  place: number;
  /** How much of the summary and path the stem makes up, from 0 to 1. */
  share: number;
  /** How strongly the entry is about the stem, above 0 and up to 1. */
  strength: number;
}

export const PLURAL_BIT = 0x80;

/** A stored posting has three bytes for its id, the lowest first, and one byte for each other field. */
export const POSTING_LAYOUT = { start: 4, size: 6, place: 3, share: 4, strength: 5 };

/** A posting as one number. These sort by strength, and a huge API has millions of them. */
export const packPosting = ({ id, place, share, strength }: Posting): number =>
  id + 2 ** 24 * (place | ((255 * share) << 8) | (Math.ceil(255 * strength) << 16));

/** A stem keeps only its strongest postings, so that a search takes no longer on a huge API. */
const MAX_POSTINGS = 1000;

export function encodePostings(frequency: number, postings: number[]): Uint8Array {
  const kept = new Float64Array(postings).sort().reverse().subarray(0, MAX_POSTINGS);
  const bytes = Buffer.allocUnsafe(POSTING_LAYOUT.start + kept.length * POSTING_LAYOUT.size);
  let at = bytes.writeFloatLE(frequency);
  for (const posting of kept) at = bytes.writeUIntLE(posting, at, POSTING_LAYOUT.size);
  return bytes;
}

const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

export const readFrequency = (postings: Uint8Array | undefined): number =>
  postings ? asBuffer(postings).readFloatLE() : 0;

export const readIndexText = (bytes: Uint8Array | undefined): string => (bytes ? asBuffer(bytes).toString() : "");
