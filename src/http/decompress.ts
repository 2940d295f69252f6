import { pipeline, type Transform } from "node:stream";
import { createBrotliDecompress, createInflateRaw, createUnzip } from "node:zlib";
import { APIError, isReinsError, messageOf, NetworkError } from "../base/errors.ts";
import type { HttpResponse } from "../model/http.ts";

type Bytes = HttpResponse["body"];

const options = { chunkSize: 256 << 10 };

const DECODERS: Record<string, (first: Uint8Array) => Transform> = {
  gzip: () => createUnzip(options),
  "x-gzip": () => createUnzip(options),
  br: () => createBrotliDecompress(options),
  // Some servers leave out the zlib wrapper, whose first four bits are always 8.
  deflate: ([byte = 0]) => ((byte & 15) === 8 ? createUnzip(options) : createInflateRaw(options)),
};

export function decompress(body: Bytes, encodings: string, url: string): Bytes {
  return encodings
    .toLowerCase()
    .split(/\s*,\s*/)
    .reduceRight((bytes, name) => {
      if (name === "zstd" || name === "compress") {
        const message = `The reply is compressed with ${name}, which was not asked for.`;
        throw new APIError({ subtype: "unsupported_encoding", message, url, outcome: "unknown" });
      }
      // Other names, such as `identity` or a misplaced charset, compress nothing.
      const decoder = Object.hasOwn(DECODERS, name) && DECODERS[name];
      return decoder ? decode(bytes, decoder, url) : bytes;
    }, body);
}

async function* decode(body: Bytes, decoder: (first: Uint8Array) => Transform, url: string): AsyncIterable<Uint8Array> {
  const source = (async function* () {
    for await (const chunk of body) if (chunk.length) yield chunk;
  })();
  // A HEAD's or a 204's reply names an encoding and has no body.
  const first = await source.next();
  if (first.done) return;
  const stream = decoder(first.value);
  stream.write(first.value);
  try {
    yield* pipeline(source, stream, () => {});
  } catch (error) {
    throw isReinsError(error)
      ? error
      : new NetworkError({ message: `The compressed reply is damaged: ${messageOf(error)}`, url, outcome: "unknown" });
  }
}
