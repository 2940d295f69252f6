import { APIError, abandoned, type ReinsError, toError } from "../base/errors.ts";
import type { Secrets } from "../base/secrets.ts";
import { VERSION } from "../base/version.ts";
import { bareMediaType, type HttpRequest, type Limits, originOf, type Reply, type Transport } from "../model/http.ts";
import { withOutcome } from "./outcome.ts";
import { canResend, redirected, withoutSecrets } from "./redirect.ts";
import { discard, receive } from "./reply.ts";
import type { ErrorOnStatus, FailedAttempt } from "./status-error.ts";

/** One attempt, once it has ended. */
export interface Attempt {
  /** As it was sent, with its credentials. */
  request: HttpRequest;
  number: number;
  duration: number;
  reply?: Reply;
  error?: ReinsError;
}

/** What the layers above add to a request on its way out. */
export interface Steps {
  /** Runs first, and again when a 401 is answered with a retry. */
  prepare?(request: HttpRequest): Promise<HttpRequest>;
  /** Throws if policy refuses this very request. Otherwise tells whether it is a read. */
  admit(request: HttpRequest): Promise<boolean> | boolean;
  /** Adds the credentials that belong to the request's origin. */
  authorize?(request: HttpRequest): Promise<HttpRequest>;
  /** Adds the app's private authority to a request that has left its origin, and so carries no credentials. */
  trust?(request: HttpRequest): Promise<HttpRequest>;
  /** Handles a request's first 401. True to try again. */
  unauthorized?(attempt: Attempt): Promise<boolean>;
  observe?(attempt: Attempt): Promise<void> | undefined;
}

export interface Sending extends Steps {
  transport: Transport;
  /** Ends early once `signal` is aborted. */
  sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
  limits: Limits;
  /** What a redirect may not take to another origin. */
  secrets?: Secrets;
  errorOnStatus?: ErrorOnStatus;
  /** The server takes the request's `Idempotency-Key`, so that sending it twice is safe. */
  idempotent?: boolean;
  retries?: number;
  /** Called when a rate limit turns an attempt away, or a reply says that the quota is nearly spent. */
  onRateLimit?(): void;
  /** Awaited after the wait that precedes a retry. */
  beforeRetry?(): Promise<void>;
}

const MAX_REDIRECTS = 10;
const MAX_WAIT_SECONDS = 30;

/** What has happened to a request so far. */
interface Progress {
  /** What is to be sent next. */
  request: HttpRequest;
  retries: number;
  redirects: number;
  hasRenewed: boolean;
  hasLeftOrigin: boolean;
  /** A write was answered with a redirect to its result. */
  hasWritten: boolean;
  mayHaveWritten: boolean;
}

/** Sends a request, following redirects and retrying what is safe to retry. Throws unless it ends in 2xx or 304. */
export async function send(original: HttpRequest, sending: Sending): Promise<Reply> {
  const progress: Progress = {
    request: (await sending.prepare?.(original)) ?? original,
    retries: 0,
    redirects: 0,
    hasRenewed: false,
    hasLeftOrigin: false,
    hasWritten: false,
    mayHaveWritten: false,
  };
  for (let number = 1; ; number++) {
    const { request } = progress;
    const isRead = await sending.admit(request);
    const complete = progress.hasLeftOrigin ? sending.trust : sending.authorize;
    const sent = (await complete?.(request)) ?? request;
    const attempt = await attemptOnce(sent, number, sending);
    await sending.observe?.(attempt);
    const { reply } = attempt;
    if (reply && (reply.status < 300 || reply.status === 304)) return accept(reply, progress, sending);
    if (reply && (await followRedirect(reply, isRead, progress, sending))) continue;

    const refusal = await explainFailure(attempt, sending);
    if (!(await renewCredentials(original, attempt, progress, sending)))
      await waitToRetry(refusal, isRead, progress, sending);
  }
}

async function accept(reply: Reply, { request, hasWritten }: Progress, { onRateLimit }: Sending): Promise<Reply> {
  const isPage = reply.status < 300 && bareMediaType(reply.headers["content-type"]) === "text/html";
  if (hasWritten && isPage && !request.headers.accept?.includes("html")) {
    await discard(reply);
    const message = "The write was redirected to a web page, such as a login form.";
    throw withOutcome(new APIError({ subtype: "redirect", message, url: request.url }), true);
  }
  if (onRateLimit && (await import("./quota.ts")).isNearlySpent(reply.headers)) onRateLimit();
  return reply;
}

/** Points the request at the address that the reply names. False if the reply is not a redirect. */
async function followRedirect(reply: Reply, isRead: boolean, progress: Progress, sending: Sending): Promise<boolean> {
  const { request } = progress;
  const next = redirected(request, reply);
  if (!next) return false;
  await discard(reply);
  progress.redirects += 1;
  if (progress.redirects > MAX_REDIRECTS) {
    const message = `More than ${MAX_REDIRECTS} redirects.`;
    throw withOutcome(new APIError({ subtype: "redirect", message, url: request.url }), progress.hasWritten);
  }
  // After a cross-origin redirect, never send credentials again, even to the original origin.
  progress.hasLeftOrigin ||= originOf(next.url) !== originOf(request.url);
  progress.hasWritten ||= !isRead && next.method !== request.method;
  progress.request = progress.hasLeftOrigin
    ? { ...next, url: withoutSecrets(next.url, sending.secrets), tls: undefined }
    : { ...next, tls: request.tls };
  return true;
}

async function explainFailure({ reply, error }: Attempt, sending: Sending): Promise<FailedAttempt> {
  if (!reply) return { error: toError(error), isRateLimit: false };
  const refusal = await (await import("./status-error.ts")).readFailure(reply, sending);
  if (refusal.isRateLimit) sending.onRateLimit?.();
  return refusal;
}

/** Answers a request's first 401. True if it is to be sent again. */
async function renewCredentials(
  original: HttpRequest,
  attempt: Attempt,
  progress: Progress,
  sending: Sending,
): Promise<boolean> {
  const { request, hasRenewed, hasLeftOrigin, hasWritten } = progress;
  if (attempt.reply?.status !== 401 || hasRenewed || hasLeftOrigin || !canResend(request)) return false;
  progress.hasRenewed = true;
  if (!(await sending.unauthorized?.(attempt))) return false;
  if (!hasWritten) progress.request = (await sending.prepare?.(original)) ?? original;
  return true;
}

/** Resolves when the request may be sent again, and throws its error if it may not. */
async function waitToRetry(
  refusal: FailedAttempt,
  isRead: boolean,
  progress: Progress,
  sending: Sending,
): Promise<void> {
  const { error } = refusal;
  const { limits, retries = 2, idempotent = false } = sending;
  // A retry that is turned away says nothing about the attempts before it.
  progress.mayHaveWritten ||= !isRead && (error.outcome === "unknown" || [502, 504].includes(error.status ?? 0));
  const mayRetry =
    progress.retries < retries && canResend(progress.request) && isTransient(refusal, isRead || idempotent);
  progress.retries += 1;
  const wait = mayRetry ? waitBefore(progress.retries, error) : undefined;
  if (wait === undefined || Date.now() + wait >= (limits.deadline ?? Infinity))
    throw withOutcome(error, progress.hasWritten || progress.mayHaveWritten);
  await sending.sleep(wait, limits.signal);
  await sending.beforeRetry?.();
}

async function attemptOnce(request: HttpRequest, number: number, { transport, limits }: Sending): Promise<Attempt> {
  const started = Date.now();
  try {
    if (limits.signal?.aborted) throw abandoned();
    const reply = await receive(await transport(request, limits), request.url);
    return { request, number, duration: Date.now() - started, reply };
  } catch (error) {
    return { request, number, duration: Date.now() - started, error: toError(error) };
  }
}

/** True where another attempt may succeed, and can do no harm. */
function isTransient({ error, isRateLimit }: FailedAttempt, isRepeatable: boolean): boolean {
  if (error.status === undefined) return isRepeatable && error.subtype === "connection_reset";
  if (!error.retryable) return false;
  if (!isRateLimit) return isRepeatable;
  // GitHub bans a client that soon repeats a call that it refused with a 403 and no time.
  if (error.status === 403 && error.retry_after === undefined) return false;
  return isRepeatable || error.status === 429 || error.status === 403;
}

/** Milliseconds to wait before a retry, or `undefined` if the server asks for too long a wait. */
function waitBefore(retry: number, { retry_after: asked }: ReinsError): number | undefined {
  if (asked === undefined) return 100 * 2 ** retry * (0.75 + Math.random() / 2);
  return asked <= MAX_WAIT_SECONDS ? asked * 1000 : undefined;
}

/** Milliseconds that a request may go without progress. */
export const DEFAULT_IDLE = 60_000;

/** The headers that every request of an app starts with. */
export const defaultHeaders = ({ name }: { name: string }): Record<string, string> => ({
  "user-agent": `${name} (reins/${VERSION})`,
  accept: "application/json, */*;q=0.8",
  "accept-encoding": "gzip, br",
});
