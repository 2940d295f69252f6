import { contextName } from "../app/context.ts";
import type { Call } from "../app/types.ts";
import { addCredentialHint, type LastAttempt } from "../auth/credentials.ts";
import type { RequestLimits } from "../auth/sources.ts";
import { PolicyError, toError } from "../base/errors.ts";
import { isObject, own, stringifyJson, tryParseJson } from "../base/json.ts";
import { redactHeaders, withholdIfManySecrets } from "../base/secrets.ts";
import { kebab } from "../base/text.ts";
import { setHeader } from "../http/build.ts";
import { DROPPED_HEADER, refuseDropped } from "../http/gateway.ts";
import { withoutSecrets } from "../http/redirect.ts";
import { type Attempt, DEFAULT_IDLE, defaultHeaders, type Sending, send } from "../http/send.ts";
import { bareMediaType, type HttpRequest, isUpload, mediaKind, originOf, type Reply } from "../model/http.ts";
import type { Operation } from "../model/operation.ts";
import type { RequestEvent } from "../model/plugin.ts";
import { admit } from "../policy/read-only.ts";
import { IDEMPOTENCY_KEY } from "../schema/inputs.ts";
import { afterUnauthorized, beforeRequest, observeRequest } from "./hooks.ts";
import { judgeReply } from "./judge-reply.ts";
import { refuseRedacted } from "./redacted.ts";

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
  const request = await addCallHeaders(call, built, intent);
  let last: LastAttempt = { request };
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
    async authorize(final) {
      const authorized = await credentials.authorize(final, need);
      refuseRedacted(session, authorized, operation);
      return authorized;
    },
    trust: credentials.trust,
    unauthorized: async (attempt) =>
      (await afterUnauthorized(call, toRequestEvent(call, attempt))) || credentials.renew(attempt.request),
    async observe(attempt) {
      last = attempt;
      if (call.ctx || options.trace) await observe(call, attempt);
    },
  };
  try {
    const received = await send(request, sending);
    const answered = { request: last.request, built, operation, isWrite };
    const reply = await judgeReply(call, received, answered);
    log.wrote ||= isWrite;
    if (reply.headers[DROPPED_HEADER]) await refuseDropped(reply);
    return reply;
  } catch (thrown) {
    const error = toError(thrown);
    await addCredentialHint(credentials, error, last, need);
    if (error.status === undefined || error.hint) throw error;
    const { adviseOnRefusal } = await import("./failure-hints.ts");
    error.hint = await adviseOnRefusal(call, error, { ...intent, isWrite, body: built.body });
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

/** Adds the default headers and, for the API's own origin, the app's stored ones, its context and the call's flags. */
async function addCallHeaders(call: Call, request: HttpRequest, { foreign, primary }: Intent): Promise<HttpRequest> {
  const { app, secrets } = call.session;
  const { header, idempotencyKey: key, out } = call.options;
  const defaults = { ...defaultHeaders(app), ...(out && { "accept-encoding": "identity" }) };
  const base = call.session.knownEndpoint();
  const isElsewhere = !primary && base && originOf(base.url) !== originOf(request.url);
  if (foreign || isElsewhere) {
    const url = foreign ? withoutSecrets(request.url, secrets) : request.url;
    return { ...request, url, headers: { ...defaults, ...request.headers } };
  }

  const headers: HttpRequest["headers"] = {
    ...defaults,
    ...app.headers,
    ...(await findContextHeaders(call)),
    ...request.headers,
  };
  // An operation's `Accept` is only the document's default.
  if (app.headers?.accept) headers.accept = app.headers.accept;
  for (const [name, value] of Object.entries(header ?? {})) addGivenHeader(headers, name, value);
  if (key !== undefined && (primary || request.method !== "GET")) {
    // Under one key, a server would take a command's second write for a repeat of its first.
    call.log.keysUsed += 1;
    setHeader(headers, IDEMPOTENCY_KEY, call.log.keysUsed === 1 ? key : `${key}-${call.log.keysUsed}`);
  }
  return { ...request, headers };
}

/** Documents often declare a tenant's header on only some of the operations that need it. */
async function findContextHeaders(call: Call): Promise<HttpRequest["headers"]> {
  const { app, credentials } = call.session;
  const headers: HttpRequest["headers"] = {};
  for (const name of credentials.setting.api()?.contextHeaders ?? []) {
    const value = own(await call.context(), contextName(app, kebab(name)) ?? "");
    if (value !== undefined) setHeader(headers, name, value);
  }
  return headers;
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
  const shownBody = withholdIfManySecrets(session.secrets, content ?? null);
  return session.secrets.redact({ dry_run: true, method, url, headers: redactHeaders(headers), body: shownBody });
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
