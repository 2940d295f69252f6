/** Finds the next-page URL in a reply's body, in the way that the client will find it. */
import type { IncomingHttpHeaders } from "node:http";
import { tryParseJson } from "../../base/json.ts";
import { decompress } from "../../http/decompress.ts";
import type { HttpResponse } from "../../model/http.ts";
import type { Paging } from "../../model/paging.ts";
import { readPage } from "../../paging/page.ts";

export const MAX_PAGE_BYTES = 4 << 20;

/** This test is far cheaper than parsing, and most bodies fail it. */
const NAMES_NEXT = /(next|more)[\w-]*"\s*[:,}]/i;

/** False for a plain body that cannot hold a link to a next page. */
export const mayLinkToNext = (text: string, declared?: Paging): boolean =>
  /^\s*\{/.test(text) && (declared?.style === "url" || NAMES_NEXT.test(text));

export async function findNextInBody(
  bytes: Buffer,
  { "content-encoding": encoding }: IncomingHttpHeaders,
  url: string,
  declared?: Paging,
): Promise<string | undefined> {
  const text = `${encoding ? await decompressPage(bytes, encoding, url) : bytes}`;
  if (!mayLinkToNext(text, declared)) return undefined;
  const response = {
    request: { method: "GET", url, headers: {} },
    reply: { url, status: 200, head: bytes, headers: {} },
  };
  const page = readPage({ ...response, value: tryParseJson(text) }, { declared, inputs: [], mayProbe: true });
  const step = page?.next.step;
  return step && "url" in step ? step.url : undefined;
}

/** Returns an empty buffer if the decompressed body is too large. */
async function decompressPage(bytes: Buffer, encoding: string, url: string): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of decompress([bytes], encoding, url)) {
    size += chunk.length;
    if (size > MAX_PAGE_BYTES) return Buffer.alloc(0);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Streams a body. If it is small enough, `inspect` gets all of it before the client gets its last chunk. */
export async function* inspectWhole(
  body: HttpResponse["body"],
  length: number,
  inspect: (whole: Buffer) => Promise<void>,
): AsyncGenerator<Uint8Array> {
  let kept: Uint8Array[] | undefined = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_PAGE_BYTES) kept = undefined;
    kept?.push(chunk);
    if (kept && size === length) await inspect(Buffer.concat(kept));
    yield chunk;
  }
  if (kept && size !== length) await inspect(Buffer.concat(kept));
}
