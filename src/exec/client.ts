import { DEFAULT_IDLE, defaultHeaders } from "../app/defaults.ts";
import type { Call } from "../app/types.ts";
import type { RequestLimits } from "../auth/sources.ts";
import { PolicyError, toError } from "../base/errors.ts";
import { isObject, stringifyJson, tryParseJson } from "../base/json.ts";
import { redactHeaders } from "../base/secrets.ts";
import { setHeader } from "../http/build.ts";
import { DROPPED_HEADER, refuseDropped } from "../http/gateway.ts";
import { withoutSecrets } from "../http/redirect.ts";
import { type Attempt, type Sending, send } from "../http/send.ts";
import { bareMediaType, type HttpRequest, isUpload, mediaKind, originOf, type Reply } from "../model/http.ts";
import type { Operation } from "../model/operation.ts";
import type { RequestEvent } from "../model/plugin.ts";
import { admit } from "../policy/read-only.ts";
import { IDEMPOTENCY_KEY } from "../schema/inputs.ts";
import { afterUnauthorized, beforeRequest, observeRequest } from "./hooks.ts";
import { judgeReply } from "./judge-reply.ts";

export interface Intent {
  /** The operation that built the request. */
  operation?: Operation;
  /** It is the request that the command exists to send. */
  primary?: boolean;
  /** Its URL is on an origin that a server named, so neither plugins nor flags add to it. */
  foreign?: boolean;
  idempotent?: boolean;
  /** Abandons the request, or the wait before its retry. It then fails as `network/abandoned`. */
  signal?: AbortSignal;
  /** Called when a rate limit turns an attempt away, or a reply says that the quota is nearly spent. */
  onRateLimit?(): void;
  /** Awaited after the wait that precedes a retry. */
  beforeRetry?(): Promise<void>;
}

/** Sends a request for a call: with its flags, plugins, credentials and policy. */
export async function sendFor(call: Call, built: HttpRequest, intent: Intent = {}): Promise<Reply> {
  const { session, options, log } = call;
  const { app, host, credentials } = session;
  const { operation } = intent;
  const watch = requestLimits(call);
  const need = { operation, watch };
  const request = withFlags(call, built, intent);
  let last = request;
  let isWrite = false;

  const sending: Sending = {
    transport: await chooseTransport(call, request),
    sleep: host.sleep,
    limits: { ...watch.limits, signal: eitherSignal(options.signal, intent.signal) },
    onRateLimit: intent.onRateLimit,
    beforeRetry: intent.beforeRetry,
    secrets: session.secrets,
    errorOnStatus: app.errorOnStatus,
    idempotent: (intent.idempotent ?? call.command.idempotent) && IDEMPOTENCY_KEY in request.headers,
    prepare: call.ctx && !intent.foreign ? (original) => beforeRequest(call, original) : undefined,
    async admit(final) {
      const isOwn = operation && final.method === built.method && final.url === built.url;
      const isRead = await admit(call, final, isOwn ? operation.effect === "read" : undefined);
      if (options.dryRun && (!isRead || intent.primary)) {
        log.preview ??= buildPreview(call, await credentials.authorize(final, { ...need, preview: true }));
        throw new PolicyError({ subtype: "dry_run", message: "This is a dry run, so the request was not sent." });
      }
      if (!isRead) await options.beforeWrite?.();
      isWrite ||= !isRead;
      return isRead;
    },
    authorize: async (final) => (last = await credentials.authorize(final, need)),
    unauthorized: async (attempt) =>
      (await afterUnauthorized(call, toRequestEvent(call, attempt))) || credentials.renew(attempt.request),
    observe: call.ctx || options.trace ? (attempt) => observe(call, attempt) : undefined,
  };
  try {
    const received = await send(request, sending);
    const answered = { request: last, built, operation, isWrite };
    const reply = await judgeReply(call, received, answered);
    log.wrote ||= isWrite;
    if (reply.headers[DROPPED_HEADER]) await refuseDropped(reply);
    return reply;
  } catch (thrown) {
    const error = toError(thrown);
    if (error.status === undefined || error.hint) throw error;
    error.hint =
      error.status === 401
        ? await credentials.hint({ ...last, url: error.url ?? last.url }, need)
        : await (await import("./failure-hints.ts")).adviseOnRefusal(call, error, {
            ...intent,
            isWrite,
            body: built.body,
          });
    throw error;
  }
}

const eitherSignal = (first?: AbortSignal, second?: AbortSignal) =>
  first && second ? AbortSignal.any([first, second]) : (first ?? second);

/** What `--max-time` and `--trace` ask of every request that a call causes, those for tokens too. */
export function requestLimits(call: Call): RequestLimits {
  const { maxTime, trace: traces, signal } = call.options;
  return {
    limits: { idle: maxTime === undefined ? DEFAULT_IDLE : maxTime * 1000 + 1000, deadline: call.deadline(), signal },
    observe: traces ? (attempt) => trace(call, attempt) : undefined,
  };
}

function withFlags(call: Call, request: HttpRequest, { foreign, primary }: Intent): HttpRequest {
  const { app, secrets } = call.session;
  const { header, idempotencyKey: key, out } = call.options;
  const headers = { ...defaultHeaders(app), ...(out && { "accept-encoding": "identity" }), ...request.headers };
  const base = call.session.knownEndpoint();
  if (foreign) return { ...request, url: withoutSecrets(request.url, secrets), headers };
  if (!primary && base && originOf(base.url) !== originOf(request.url)) return { ...request, headers };

  for (const [name, value] of Object.entries(header ?? {})) addGivenHeader(headers, name, value);
  if (key !== undefined && (primary || request.method !== "GET")) {
    // Under one key, a server would take a command's second write for a repeat of its first.
    setHeader(headers, IDEMPOTENCY_KEY, ++call.log.keysUsed === 1 ? key : `${key}-${call.log.keysUsed}`);
  }
  return { ...request, headers };
}

function addGivenHeader(headers: HttpRequest["headers"], name: string, value: string): void {
  // A multipart body's own type carries its boundary.
  const isOwnType = name === "content-type" && bareMediaType(headers[name]) === bareMediaType(value);
  if (isOwnType && mediaKind(value) === "multipart") return;
  headers[name] = name === "cookie" && headers.cookie ? `${headers.cookie}; ${value}` : value;
}

function buildPreview({ session }: Call, { method, url, headers, body }: HttpRequest): object {
  const shown = (value: unknown): unknown => {
    if (isUpload(value)) return shown(value.preview);
    if (value instanceof Uint8Array) return { bytes: value.length };
    if (Array.isArray(value)) return value.map(shown);
    return isObject(value)
      ? Object.fromEntries(Object.entries(value).map(([name, field]) => [name, shown(field)]))
      : value;
  };
  const isJson = typeof body === "string" && mediaKind(headers["content-type"]) === "json";
  const content = isJson ? (tryParseJson(body) ?? body) : shown(body);
  return session.secrets.redact({ dry_run: true, method, url, headers: redactHeaders(headers), body: content ?? null });
}

function toRequestEvent({ session }: Call, { request, number, duration, reply, error }: Attempt): RequestEvent {
  const facts = { url: request.url, status: reply?.status, headers: reply && redactHeaders(reply.headers) };
  return { method: request.method, attempt: number, duration, error, ...session.secrets.redact(facts) };
}

async function observe(call: Call, attempt: Attempt): Promise<void> {
  if (call.options.trace) await trace(call, attempt);
  await observeRequest(call, toRequestEvent(call, attempt), !!attempt.reply && attempt.reply.status < 400);
}

async function trace(call: Call, attempt: Attempt): Promise<void> {
  const { host, secrets } = call.session;
  const { method, url, status, headers, duration: ms, error } = toRequestEvent(call, attempt);
  const sent = redactHeaders(attempt.request.headers);
  const request = { trace: "request", method, url, attempt: attempt.number, headers: sent };
  const response = error ? { trace: "error", message: error.message, ms } : { trace: "response", status, headers, ms };
  await host.stderr.write([request, response].map((entry) => `${stringifyJson(secrets.redact(entry))}\n`).join(""));
}

/** The host's transport, with a progress bar for an upload where a person is watching. */
async function chooseTransport(
  { session: { host }, options }: Call,
  { body }: HttpRequest,
): Promise<Sending["transport"]> {
  if (!isUpload(body) || !options.ownsTerminal || !host.stderr.isTerminal) return host.transport;
  const { withBytesProgress } = await import("../output/progress.ts");
  return ({ body, ...request }, limits) => {
    const shown = isUpload(body)
      ? { ...body, open: () => withBytesProgress(body.open(), host.stderr, "Sending", body.length) }
      : body;
    return host.transport({ ...request, body: shown }, limits);
  };
}
