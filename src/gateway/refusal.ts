import { type ErrorType, toError } from "../base/errors.ts";
import { GATEWAY_HEADER } from "../http/status-error.ts";

const REASONS = {
  malformed_request: [400, "validation"],
  no_gateway_token: [401, "authentication"],
  invalid_token: [401, "authentication"],
  expired_token: [401, "authentication"],
  revoked_token: [401, "authentication"],
  address_denied: [403, "policy"],
  unknown_operation: [403, "policy"],
  not_allowed: [403, "policy"],
  read_only: [403, "policy"],
  input_denied: [403, "policy"],
  approval_required: [403, "confirmation"],
  approval_denied: [403, "policy"],
  too_many_approvals: [403, "policy"],
  slow_client: [408, "network"],
  body_too_large: [413, "validation"],
  rate_limited: [429, "api"],
  headers_too_large: [431, "validation"],
  client_gone: [499, "network"],
  internal: [500, "internal"],
  upstream_failed: [502, "network"],
  no_credential: [503, "config"],
  state_unavailable: [503, "config"],
  audit_unavailable: [503, "config"],
  upstream_timeout: [504, "network"],
} satisfies Record<string, [status: number, type: ErrorType]>;

export type Reason = keyof typeof REASONS;

interface RefusalOptions {
  /** It is reported to the operator, and never sent to the client. */
  cause?: unknown;
  /** In seconds. */
  retryAfter?: number;
  /** More fields for the error that the client gets. */
  details?: object;
}

/** An error that the gateway sends to the client in place of the API's reply. */
export class Refusal extends Error {
  readonly reason: Reason;
  readonly status: number;
  readonly retryAfter?: number;
  readonly details?: object;

  constructor(reason: Reason, message: string, { cause, retryAfter, details }: RefusalOptions = {}) {
    super(message, { cause });
    this.reason = reason;
    this.status = REASONS[reason][0];
    this.retryAfter = retryAfter;
    this.details = details;
  }
}

export function toRefusal(cause: unknown): Refusal {
  if (cause instanceof Refusal) return cause;
  // A configuration error at this point comes from Redis, or from a file in the state folder.
  return toError(cause).type === "config"
    ? new Refusal("state_unavailable", "The gateway cannot read its state, so it forwards nothing.", { cause })
    : new Refusal("internal", "The gateway failed.", { cause });
}

export function refusalReply({ reason, status, message, retryAfter, details }: Refusal) {
  const body = JSON.stringify({ ok: false, error: { type: REASONS[reason][1], subtype: reason, message, ...details } });
  const headers = {
    [GATEWAY_HEADER]: reason,
    "content-type": "application/json",
    "content-length": `${Buffer.byteLength(body)}`,
    ...(status === 401 && { "www-authenticate": "Bearer" }),
    ...(retryAfter && { "retry-after": `${retryAfter}` }),
  };
  return { headers, body };
}
