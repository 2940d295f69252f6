/** Chooses which of the API's replies are searched for its credential. The rule itself is the command line's. */
import type { IncomingMessage } from "node:http";
import type { Search } from "../../base/secret-search.ts";
import { createStreamMasker, maskChunks, REDACTED, type Secrets } from "../../base/secrets.ts";
import { type HttpResponse, mediaKind } from "../../model/http.ts";

const READABLE_CODING = /^ *(gzip|deflate|br|identity) *(;|$)/i;

/** How many of the earliest secrets are searched for, and how many of the latest. */
const KEPT_SECRETS = 16;

/** The longest marker, which stands for a JSON number. */
const QUOTED_MARKER = `"${REDACTED}"`;

export interface Scrubber {
  search: Search;
  /** Each marker is padded to the length of its secret, so `Content-Length` stays true. */
  keepsLength: boolean;
}

export interface Scrubbers {
  failure: Scrubber;
  success: Scrubber;
}

/** What the scrubber needs to know of the credential that a request carried. */
interface Carried {
  isInQuery: boolean;
  scrubbers: Scrubbers;
}

export function scrubbersOf(known: Secrets): Scrubbers {
  const all = known.credentials();
  // The settings' secrets come first. Each renewal adds more, and those of long ago must not slow every reply.
  const secrets = all.secrets.filter((_, index, { length }) => index < KEPT_SECRETS || index >= length - KEPT_SECRETS);
  const keepsLength = secrets.every(({ value }) => value.length >= QUOTED_MARKER.length);
  return {
    failure: { search: { ...all, secrets, isQuoted: true }, keepsLength: false },
    success: { search: { ...all, secrets }, keepsLength },
  };
}

/**
 * Errors quote what they refuse, an API that takes its key in the query repeats it in its links, and some give the
 * caller's own key among the fields of its account.
 */
export function scrubberFor(method: string, reply: IncomingMessage, credential: Carried): Scrubber | undefined {
  const { statusCode: status = 0, headers } = reply;
  const { failure, success } = credential.scrubbers;
  if (method === "HEAD" || status === 204 || status === 304 || !success.search.secrets.length) return undefined;
  if (status >= 300) return failure;
  const type = headers["content-type"];
  if (type && mediaKind(type) === "binary") return undefined;
  // A link with the plain marker is recognised when a client follows it.
  if (credential.isInQuery) return { ...success, keepsLength: false };
  // A part of a compressed file cannot be read.
  return status === 206 && headers["content-encoding"] ? undefined : success;
}

/** A request's headers, changed so that its reply can be searched. */
export function askingReadably(
  given: Record<string, string>,
  { isInQuery }: Pick<Carried, "isInQuery">,
): Record<string, string> {
  if (isInQuery) {
    // Byte ranges would let a client fetch a key in pieces.
    const { range, ...headers } = given;
    return { ...headers, ...(range && !/bytes/i.test(range) && { range }), "accept-encoding": "identity" };
  }
  const codings = given["accept-encoding"]?.split(",").filter((coding) => READABLE_CODING.test(coding));
  return codings ? { ...given, "accept-encoding": codings.join(",").trim() || "identity" } : given;
}

const createMasker = ({ search, keepsLength }: Scrubber) => createStreamMasker(search, { pads: keepsLength });

export const scrubbedWhole = (body: Buffer, scrubber: Scrubber): Buffer => createMasker(scrubber).end(body);

export const scrubbed = (body: HttpResponse["body"], scrubber: Scrubber): AsyncGenerator<Buffer> =>
  maskChunks(body, createMasker(scrubber));
