import { APIError, abandoned, type ReinsError, toError } from "../model/errors.ts";
import { essenceOf, type HttpRequest, type Limits, originOf, type Reply, type Transport } from "../model/http.ts";
import type { Secrets } from "../model/secrets.ts";
import { withOutcome } from "./outcome.ts";
import { canResend, redirected, withoutSecrets } from "./redirect.ts";
import { discard, receive } from "./reply.ts";
import { type ErrorOnStatus, RETRIED_STATUSES, retryAfter, statusError } from "./status-error.ts";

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
  /** Answers a 401, once a request. True to try again. */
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
  onRateLimit?(): void;
}

const MAX_REDIRECTS = 10;
const MAX_WAIT_SECONDS = 30;

/** Sends a request, following redirects and retrying what is safe to retry. Throws unless it ends in 2xx or 304. */
export async function send(original: HttpRequest, sending: Sending): Promise<Reply> {
  let request = sending.prepare ? await sending.prepare(original) : original;
  let retries = 0;
  let redirects = 0;
  let renewed = false;
  let leftOrigin = false;
  let hasWritten = false;
  let mayHaveWritten = false;

  for (let number = 1; ; number++) {
    const isRead = await sending.admit(request);
    const sent = leftOrigin ? request : await (sending.authorize?.(request) ?? request);
    const attempt = await attemptOnce(sent, number, sending);
    if (sending.observe) await sending.observe(attempt);
    const { reply } = attempt;
    if (reply && hasWritten && isPageInstead(request, reply)) {
      await discard(reply);
      const message = "The write was redirected to a web page, such as a login form.";
      throw withOutcome(new APIError({ subtype: "redirect", message, url: request.url }), true);
    }
    if (reply && (reply.status < 300 || reply.status === 304)) return reply;

    const next = reply && redirected(request, reply);
    if (next) {
      await discard(reply);
      if (++redirects > MAX_REDIRECTS) {
        const message = `More than ${MAX_REDIRECTS} redirects.`;
        throw withOutcome(new APIError({ subtype: "redirect", message, url: request.url }), hasWritten);
      }
      // Once another origin has had a say in where the request goes, it carries no credential even back home.
      leftOrigin ||= originOf(next.url) !== originOf(request.url);
      hasWritten ||= !isRead && next.method !== request.method;
      request = leftOrigin ? { ...next, url: withoutSecrets(next.url, sending.secrets) } : next;
      continue;
    }

    const error = reply ? await statusError(reply, sending.errorOnStatus) : toError(attempt.error);
    if (reply?.status === 429) sending.onRateLimit?.();
    if (reply?.status === 401 && !renewed && !leftOrigin && canResend(request)) {
      renewed = true;
      if (await sending.unauthorized?.(attempt)) {
        if (!hasWritten) request = (await sending.prepare?.(original)) ?? original;
        continue;
      }
    }
    // A retry that is turned away says nothing about the attempts before it.
    mayHaveWritten ||= !isRead && (error.outcome === "unknown" || [502, 504].includes(error.status ?? 0));
    const isSafe = isRead || !!sending.idempotent;
    const wait =
      retries < (sending.retries ?? 2) && canResend(request) ? waitBefore(++retries, attempt, isSafe) : undefined;
    if (wait === undefined || Date.now() + wait >= (sending.limits.deadline ?? Infinity))
      throw withOutcome(error, hasWritten || mayHaveWritten);
    await sending.sleep(wait, sending.limits.signal);
  }
}

const isPageInstead = ({ headers }: HttpRequest, reply: Reply) =>
  reply.status < 300 && essenceOf(reply.headers["content-type"]) === "text/html" && !headers.accept?.includes("html");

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

/** Milliseconds to wait before a retry, or `undefined` if there is to be none. */
function waitBefore(retry: number, { reply, error }: Attempt, isSafe: boolean): number | undefined {
  const passing = reply ? RETRIED_STATUSES.includes(reply.status) : error?.subtype === "connection_reset";
  if (!passing || !(isSafe || reply?.status === 429)) return undefined;
  const asked = reply && retryAfter(reply);
  if (asked === undefined) return 100 * 2 ** retry * (0.75 + Math.random() / 2);
  return asked <= MAX_WAIT_SECONDS ? asked * 1000 : undefined;
}
