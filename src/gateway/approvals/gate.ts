/** The gateway's side of approvals: it holds a request back until a person has approved it, and then lets it pass once. */
import { createHash } from "node:crypto";
import { messageOf } from "../../base/errors.ts";
import { withQuery } from "../../base/url.ts";
import type { Audit, RequestFacts } from "../audit.ts";
import type { AllowedRequest } from "../forward/upstream.ts";
import type { OpenGateway } from "../open.ts";
import { multipartBoundary } from "../policy/forms.ts";
import { Refusal } from "../refusal.ts";
import type { ApprovalSettings } from "../settings.ts";
import type { TokenClaims } from "../tokens/jwt.ts";
import { type Approval, approvalFacts, generateApprovalId, subjectGroup, updateGroup, withApproval } from "./store.ts";
import { callWebhook } from "./webhook.ts";

export interface AskedRequest extends AllowedRequest {
  /** The API's base URL. */
  base: string;
}

export interface ApprovalGate {
  /** Resolves if the request was approved, and spends that approval. Otherwise it rejects with a refusal. */
  pass(token: TokenClaims, request: AskedRequest, facts: RequestFacts): Promise<void>;
  /** Removes the approvals that have expired, and those of revoked tokens. */
  sweep(): Promise<void>;
}

/** Clients change these headers from one attempt to the next, and they do not change what a request does. */
const VARYING_HEADERS = new Set([
  "accept-encoding",
  "content-length",
  "idempotency-key",
  "traceparent",
  "tracestate",
  "user-agent",
  "x-request-id",
]);

const significantHeaders = (headers: Record<string, string>) =>
  Object.entries(headers)
    .filter(([name]) => !VARYING_HEADERS.has(name))
    .sort(([a], [b]) => (a < b ? -1 : 1));

/** Hashes all that reaches the API. A multipart boundary is left out, because clients draw a new one each time. */
export function fingerprintRequest(
  tokenId: string,
  { base, method, path, query, headers, body }: AskedRequest,
): string {
  const boundary = multipartBoundary(headers["content-type"] ?? "");
  const head = boundary
    ? { ...headers, "content-type": `${headers["content-type"]}`.replace(/boundary=[^;]*/i, "") }
    : headers;
  const text = body?.toString("latin1") ?? "";
  const parts = boundary ? text.split(`--${boundary}`) : [text];
  const whole = JSON.stringify([tokenId, base, method, path, query, significantHeaders(head), parts]);
  return createHash("sha256").update(whole).digest("hex");
}

/** Runs the jobs that have the same key one after another. */
function createKeyedQueue() {
  const tails = new Map<string, Promise<unknown>>();
  return <T>(key: string, job: () => Promise<T>): Promise<T> => {
    const result = (tails.get(key) ?? Promise.resolve()).then(job);
    const tail: Promise<unknown> = result.catch(() => {}).then(() => tails.get(key) === tail && tails.delete(key));
    tails.set(key, tail);
    return result;
  };
}

/** What a request found among its subject's approvals. */
interface Lookup {
  approval: Approval;
  shouldAnnounce: boolean;
}

export function createApprovalGate(
  { session, state, approvals: store }: OpenGateway,
  settings: ApprovalSettings,
  audit: Audit,
  warn: (error: unknown) => void,
): ApprovalGate {
  // The store alone makes each change atomic. The queue only keeps this process from competing with itself.
  const inTurn = createKeyedQueue();

  function newApproval(token: TokenClaims, fingerprint: string, method: string, facts: RequestFacts): Approval {
    const { id, subject, issued, expires } = token;
    const now = Date.now();
    return {
      id: generateApprovalId(subject),
      status: "waiting",
      fingerprint,
      subject,
      token: { id, issued, expires },
      command: facts.command,
      method,
      path: facts.path,
      requested: now,
      expires: Math.min(now + settings.lifetime, expires),
      lifetime: settings.lifetime,
    };
  }

  /** Adds an approval that waits. Resolves to nothing if another process changed the group first. */
  async function add(approval: Approval, request: AskedRequest, others: Approval[]): Promise<Lookup | undefined> {
    const { subject } = approval;
    const waiting = others.filter((one) => one.subject === subject && one.status === "waiting" && isCurrent(one));
    if (waiting.length >= settings.maxWaiting) {
      const message = `${waiting.length} requests of ${subject} already wait for approval, and no more may. Ask a person to decide them.`;
      throw new Refusal("too_many_approvals", message);
    }
    await store.saveRequest(approval, {
      url: session.secrets.redact(request.base) + withQuery(request.path, request.query),
      headers: Object.fromEntries(significantHeaders(request.headers)),
      body: request.body?.toString("base64"),
    });
    if (await store.replace(subjectGroup(subject), others, [...others, approval]))
      return { approval, shouldAnnounce: true };
    await store.removeRequest(approval.id);
    return undefined;
  }

  /**
   * Finds the request's approval and spends it if it is approved, or else adds `fresh`. Resolves to nothing if another
   * process changed the group first.
   */
  async function tryLookup(fresh: Approval, request: AskedRequest): Promise<Lookup | undefined> {
    const group = subjectGroup(fresh.subject);
    const all = await store.read(group);
    const found = findUnspent(all, fresh.fingerprint);
    if (!found) return add(fresh, request, all);
    const approval = afterRepeat(found);
    if (approval === found) return { approval, shouldAnnounce: false };
    const isReplaced = await store.replace(group, all, withApproval(all, approval));
    return isReplaced ? { approval, shouldAnnounce: approval.status === "waiting" } : undefined;
  }

  const findOrAdd = async (fresh: Approval, request: AskedRequest): Promise<Lookup> =>
    (await tryLookup(fresh, request)) ?? findOrAdd(fresh, request);

  /** Resolves to false if the webhook failed. The approval then still waits, and can be listed and decided. */
  async function announce(approval: Approval): Promise<boolean> {
    if (!settings.webhook) return true;
    try {
      await callWebhook(session, settings.webhook, approval);
      await audit.record("approval_announced", approvalFacts(approval));
      return true;
    } catch (error) {
      warn(error);
      await audit.record("approval_webhook_failed", { ...approvalFacts(approval), reason: messageOf(error) });
      await updateGroup(store, subjectGroup(approval.subject), (all) =>
        all.map((one) => (one.id === approval.id ? { ...one, isUnannounced: true } : one)),
      );
      return false;
    }
  }

  /** Maps the id of each approval that can no longer be used to the reason. */
  async function findEnded(group: string): Promise<Map<string, string>> {
    const ended = new Map<string, string>();
    for (const approval of await store.read(group)) {
      if (!isCurrent(approval)) ended.set(approval.id, "expired");
      else if (await state.isRevoked(approval.token)) ended.set(approval.id, "revoked_token");
    }
    return ended;
  }

  async function sweepGroup(group: string): Promise<void> {
    const ended = await findEnded(group);
    if (!ended.size) return;
    const before = await updateGroup(store, group, (all) => all.filter(({ id }) => !ended.has(id)));
    for (const approval of before.filter(({ id }) => ended.has(id))) {
      await store.removeRequest(approval.id);
      if (approval.status === "waiting" || approval.status === "approved")
        await audit.record("approval_expired", { ...approvalFacts(approval), reason: ended.get(approval.id) });
    }
  }

  return {
    async pass(token, request, facts) {
      audit.checkWritable();
      const fresh = newApproval(token, fingerprintRequest(token.id, request), request.method, facts);
      const { approval, shouldAnnounce } = await inTurn(token.subject, () => findOrAdd(fresh, request));
      facts.approval_id = approval.id;
      const logged = { request: facts.request, ...approvalFacts(approval) };
      if (approval.status === "used")
        return audit.require("approval_used", { ...logged, decided_by: approval.decidedBy });
      if (approval.status === "denied") throw deniedRefusal(approval);
      if (approval === fresh) await audit.record("approval_requested", logged);
      throw waitingRefusal(approval, shouldAnnounce && !(await announce(approval)));
    },
    async sweep() {
      for (const group of await store.groups()) await sweepGroup(group);
    },
  };
}

const isCurrent = ({ expires }: Approval) => expires > Date.now();

const findUnspent = (approvals: Approval[], fingerprint: string) =>
  approvals.find((one) => one.fingerprint === fingerprint && one.status !== "used" && isCurrent(one));

/** What an approval becomes when its request is sent again. */
function afterRepeat(approval: Approval): Approval {
  if (approval.status === "approved") return { ...approval, status: "used" };
  return approval.status === "waiting" && approval.isUnannounced ? { ...approval, isUnannounced: false } : approval;
}

const detailsOf = ({ id, expires }: Approval) => ({ approval_id: id, expires_at: new Date(expires).toISOString() });

function waitingRefusal(approval: Approval, hasWebhookFailed: boolean): Refusal {
  const failure = hasWebhookFailed ? " The approval webhook failed, so nobody has been notified." : "";
  const message = `This request needs a person's approval, and was not sent. It waits as ${approval.id}.${failure}`;
  return new Refusal("approval_required", message, { details: detailsOf(approval) });
}

function deniedRefusal(approval: Approval): Refusal {
  const message = `A person denied this request (${approval.id})${approval.reason ? `: ${approval.reason}` : "."}`;
  return new Refusal("approval_denied", message, { details: detailsOf(approval) });
}
