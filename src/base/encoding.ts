import { getBOMEncoding, legacyHookDecode, normalizeEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";

/** Text as a browser would read it: by its BOM, else by `charset`, else as UTF-8. */
export const decodeText = (bytes: Uint8Array, charset = "utf-8"): string =>
  legacyHookDecode(bytes, normalizeEncoding(charset) ?? "utf-8");

export const encodingOf = (start: Uint8Array): string => getBOMEncoding(start) ?? "utf-8";

/** The same for text that will be sent on, where a replaced character would be lost data. It throws instead. */
export const decodeExactly = (bytes: Uint8Array): string =>
  new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);

export const hasBom = (bytes: Uint8Array): boolean => getBOMEncoding(bytes) !== null;
