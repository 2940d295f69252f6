/** Takes the API's credential out of the bodies that may repeat it. */
import type { IncomingMessage } from "node:http";
import { createMasker, REDACTED, type Secrets } from "../../base/secrets.ts";
import { type HttpResponse, mediaKind } from "../../model/http.ts";
import type { UpstreamCredential } from "./upstream.ts";

const READABLE_CODING = /^ *(gzip|deflate|br|identity) *(;|$)/i;

/** A shorter secret may be a word or a name, which is in a successful reply as data. */
const UNMISTAKABLE = 16;

const KEPT = 16;

export interface Scrubber {
  /** Its text is bytes read as Latin-1, which gives every other byte back as it came. */
  hide(text: string): string;
  /** How much of a text can be passed on, whatever follows it. */
  settled(text: string): number;
  keepsLength: boolean;
}

export interface Scrubbers {
  every: Scrubber;
  /** For the secrets that cannot be anything else. Absent if there is none. */
  long?: Scrubber;
}

export function scrubbersOf(secrets: Secrets): Scrubbers {
  const known = secrets.known();
  // The settings' secrets come first. Each renewal adds more, and those of long ago must not slow every reply.
  const long = known
    .filter(({ length }) => length >= UNMISTAKABLE)
    .filter((_, index, { length }) => index < KEPT || index >= length - KEPT);
  const hide = createMasker(long, ({ length }) => REDACTED.padEnd(length, "*"));
  return {
    every: { hide: secrets.redact, settled: settler(known), keepsLength: false },
    long: long.length ? { hide, settled: settler(long), keepsLength: true } : undefined,
  };
}

/** Only what may be the start of a secret waits. None holds a line break, and no encoder escapes a letter or a digit. */
function settler(secrets: string[]): Scrubber["settled"] {
  const starts = secrets.map((secret) => secret.replace(/[^a-zA-Z\d].*/s, ""));
  // The longest spelling, in which each character is escaped.
  const reach = 12 * Math.max(0, ...secrets.map(({ length }) => length));
  return (text) => {
    const from = Math.max(text.length - reach, text.lastIndexOf("\n") + 1);
    return Math.min(text.length, ...starts.map((start) => opening(text, start, from)));
  };
}

/** Where `start` stands in a text, or as much of it as the text ends with. */
function opening(text: string, start: string, from: number): number {
  let at = text.indexOf(start, from);
  if (at < 0) at = Math.max(from, text.length - start.length);
  while (!start.startsWith(text.slice(at, at + start.length))) at++;
  return at;
}

/**
 * Errors quote what they refuse, an API that takes its key in the query repeats it in its links, and some give the
 * caller's own key among the fields of its account.
 */
export function scrubberFor(
  method: string,
  reply: IncomingMessage,
  credential: UpstreamCredential,
): Scrubber | undefined {
  const { statusCode: status = 0, headers } = reply;
  const { every, long } = credential.scrubbers;
  if (method === "HEAD" || status === 204 || status === 304) return undefined;
  if (status >= 300) return every;
  const type = headers["content-type"];
  if (type && mediaKind(type) === "binary") return undefined;
  if (credential.isInQuery) return every;
  // A part of a compressed file cannot be read.
  return status === 206 && headers["content-encoding"] ? undefined : long;
}

/** A request's headers, changed so that its reply can be searched. */
export function askingReadably(
  given: Record<string, string>,
  { isInQuery }: UpstreamCredential,
): Record<string, string> {
  if (isInQuery) {
    // Byte ranges would let a client fetch a key in pieces.
    const { range, ...headers } = given;
    return { ...headers, ...(range && !/bytes/i.test(range) && { range }), "accept-encoding": "identity" };
  }
  const codings = given["accept-encoding"]?.split(",").filter((coding) => READABLE_CODING.test(coding));
  return codings ? { ...given, "accept-encoding": codings.join(",").trim() || "identity" } : given;
}

export function scrubbedWhole(body: Buffer, { hide }: Scrubber): Buffer {
  const text = body.toString("latin1");
  const hidden = hide(text);
  return hidden === text ? body : Buffer.from(hidden, "latin1");
}

export async function* scrubbed(body: HttpResponse["body"], { hide, settled }: Scrubber): AsyncGenerator<Buffer> {
  let held = "";
  for await (const chunk of body) {
    const text = hide(held + Buffer.from(chunk).toString("latin1"));
    const cut = settled(text);
    held = text.slice(cut);
    if (cut) yield Buffer.from(text.slice(0, cut), "latin1");
  }
  if (held) yield Buffer.from(held, "latin1");
}
