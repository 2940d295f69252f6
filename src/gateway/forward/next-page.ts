/** The next-page URL in a reply's body, found as the client will find it. */
import type { IncomingHttpHeaders } from "node:http";
import { tryParseJson } from "../../base/json.ts";
import { decompress } from "../../http/decompress.ts";
import type { HttpResponse } from "../../model/http.ts";
import type { Paging } from "../../model/paging.ts";
import { readPage } from "../../paging/page.ts";

export const MAX_PAGE_BYTES = 4 << 20;

/** Far cheaper than parsing, and most bodies fail it. */
const NAMES_NEXT = /(next|more)[\w-]*"\s*[:,}]/i;

export async function nextInBody(
  bytes: Buffer,
  { "content-encoding": encoding }: IncomingHttpHeaders,
  url: string,
  declared?: Paging,
): Promise<string | undefined> {
  const text = `${encoding ? await unpacked(bytes, encoding, url) : bytes}`;
  if (!/^\s*\{/.test(text) || !(declared?.style === "url" || NAMES_NEXT.test(text))) return undefined;
  const response = {
    request: { method: "GET", url, headers: {} },
    reply: { url, status: 200, head: bytes, headers: {} },
  };
  const page = readPage({ ...response, value: tryParseJson(text) }, { declared, inputs: [], mayProbe: true });
  const step = page?.next.step;
  return step && "url" in step ? step.url : undefined;
}

/** Empty if it is too large. */
async function unpacked(bytes: Buffer, encoding: string, url: string): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of decompress([bytes], encoding, url)) {
    size += chunk.length;
    if (size > MAX_PAGE_BYTES) return Buffer.alloc(0);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Passes a body on as it comes. One that is small enough is shown whole to `look`, before the client has its end. */
export async function* watched(
  body: HttpResponse["body"],
  length: number,
  look: (whole: Buffer) => Promise<void>,
): AsyncGenerator<Uint8Array> {
  let kept: Uint8Array[] | undefined = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_PAGE_BYTES) kept = undefined;
    kept?.push(chunk);
    if (kept && size === length) await look(Buffer.concat(kept));
    yield chunk;
  }
  if (kept && size !== length) await look(Buffer.concat(kept));
}
