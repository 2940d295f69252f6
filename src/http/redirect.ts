import { APIError } from "../base/errors.ts";
import type { Secrets } from "../base/secrets.ts";
import { isAbsoluteUrl, withQuery } from "../base/url.ts";
import { type HttpRequest, isUpload, originOf, type Reply } from "../model/http.ts";
import { withOutcome } from "./outcome.ts";

/** Any other header may be a credential, so it stays with its origin. */
const PORTABLE_HEADERS = ["accept", "accept-encoding", "accept-language", "content-type", "range", "user-agent"];

/** The same request for a URL that a server named. */
export function retarget(request: HttpRequest, url: string): HttpRequest {
  if (originOf(url) === originOf(request.url)) return { ...request, url };
  const headers = Object.entries(request.headers).filter(([name]) => PORTABLE_HEADERS.includes(name));
  return { ...request, url, headers: Object.fromEntries(headers) };
}

/** A URL for another origin, less the query values that are secrets. Servers copy a request's query into their links. */
export function withoutSecrets(url: string, secrets?: Secrets): string {
  const [, path = "", query = ""] = /^([^?]*)\??(.*)$/s.exec(url) ?? [];
  const kept = query.split("&").filter((pair) => (secrets?.redact(pair) ?? pair) === pair);
  return withQuery(path, kept.join("&"));
}

/** A link from a reply as an absolute `http(s)` URL, without a user or a fragment. */
export function linkTarget(link: string, from: string): string | undefined {
  if (!URL.canParse(link, from)) return undefined;
  const url = Object.assign(new URL(link, from), { username: "", password: "", hash: "" });
  return isAbsoluteUrl(url.href) ? url.href : undefined;
}

/** The methods that change nothing, by their definition. */
export const isSafeMethod = (method: string): boolean => ["GET", "HEAD", "QUERY"].includes(method);

export const canResend = ({ body }: HttpRequest): boolean => !isUpload(body) || body.length !== undefined;

/** The request that a redirect asks for, or `undefined` if the reply is not one. */
export function redirected(request: HttpRequest, { status, headers }: Reply): HttpRequest | undefined {
  if (![301, 302, 303, 307, 308].includes(status) || !headers.location) return undefined;
  const refuse = (why: string, mayHaveWritten = false) =>
    withOutcome(
      new APIError({
        subtype: "redirect",
        message: `HTTP ${status} to ${headers.location}: ${why}.`,
        status,
        url: request.url,
      }),
      mayHaveWritten,
    );
  // Node.js hands over a header's bytes one to a character.
  const url = linkTarget(Buffer.from(headers.location, "latin1").toString(), request.url);
  if (!url) throw refuse("that is not an http or https URL", !isSafeMethod(request.method));

  const next = retarget(request, url);
  if (request.method === "GET" || request.method === "HEAD") return next;
  if (status >= 307 || (request.method === "QUERY" && status !== 303)) {
    if (canResend(request)) return next;
    throw refuse("a body from stdin cannot be sent again");
  }
  const pathOf = (of: string) => new URL(of).pathname.replace(/\/$/, "");
  // A 302 that leads from a POST to another path is the old way to say 303. The others mean that the target has moved,
  // and a GET there would report a write that never happened.
  if (status !== 303 && !(status === 302 && request.method === "POST" && pathOf(url) !== pathOf(request.url))) {
    throw refuse(`a ${request.method} is not sent twice. If the API has moved, correct the base URL`, status === 302);
  }
  const { "content-type": _, ...kept } = next.headers;
  return { method: "GET", url, headers: kept };
}
