/** Takes the API's credential out of the bodies that are likely to repeat it. */
import type { IncomingMessage } from "node:http";
import { type HttpResponse, mediaKind } from "../model/http.ts";
import type { Secrets } from "../model/secrets.ts";
import type { Credential } from "./upstream.ts";

const READABLE_CODING = /^ *(gzip|deflate|br|identity) *(;|$)/i;

/** Errors quote what they refuse, and an API that takes its key in the query repeats it in its links. */
export function mayEcho(method: string, { statusCode = 0, headers }: IncomingMessage, credential: Credential): boolean {
  if (method === "HEAD" || statusCode === 204 || statusCode === 304) return false;
  const type = headers["content-type"];
  return statusCode >= 300 || (credential.isInQuery && (!type || mediaKind(type) !== "binary"));
}

/** A request's headers, changed so that a body that `mayEcho` can be searched. */
export function askingReadably(given: Record<string, string>, { isInQuery }: Credential): Record<string, string> {
  if (isInQuery) {
    // Byte ranges would let a client fetch a key in pieces.
    const { range, ...headers } = given;
    return { ...headers, ...(range && !/bytes/i.test(range) && { range }), "accept-encoding": "identity" };
  }
  const codings = given["accept-encoding"]?.split(",").filter((coding) => READABLE_CODING.test(coding));
  return codings ? { ...given, "accept-encoding": codings.join(",").trim() || "identity" } : given;
}

/** The length of the credential's longest spelling, in which each character is escaped twice. */
export const reachOf = ({ query, headers }: Credential): number =>
  5 * Math.max(query.length, ...Object.values(headers).map(({ length }) => length));

/** Holds back what may be the start of a secret. None holds a line break, so a stream's events are not delayed. */
export async function* scrubbed(body: HttpResponse["body"], secrets: Secrets, reach: number): AsyncGenerator<Buffer> {
  let held = "";
  for await (const chunk of body) {
    // Latin-1 gives every other byte back as it came.
    const text = secrets.redact(held + Buffer.from(chunk).toString("latin1"));
    const cut = Math.max(text.length - reach, text.lastIndexOf("\n") + 1);
    held = text.slice(cut);
    if (cut) yield Buffer.from(text.slice(0, cut), "latin1");
  }
  if (held) yield Buffer.from(held, "latin1");
}
