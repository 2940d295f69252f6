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

/** An error that the gateway sends to the client in place of the API's reply. */
export class Refusal extends Error {
  readonly reason: Reason;
  readonly status: number;
  /** Seconds. */
  readonly retryAfter?: number;

  /** `cause` is for the operator, and is never sent to the client. */
  constructor(reason: Reason, message: string, { cause, retryAfter }: { cause?: unknown; retryAfter?: number } = {}) {
    super(message, { cause });
    this.reason = reason;
    this.status = REASONS[reason][0];
    this.retryAfter = retryAfter;
  }
}

export function toRefusal(cause: unknown): Refusal {
  if (cause instanceof Refusal) return cause;
  // A configuration error at this point comes from Redis, or from a file in the state folder.
  return toError(cause).type === "config"
    ? new Refusal("state_unavailable", "The gateway cannot read its state, so it forwards nothing.", { cause })
    : new Refusal("internal", "The gateway failed.", { cause });
}

export function refusalReply({ reason, status, message, retryAfter }: Refusal) {
  const body = JSON.stringify({ ok: false, error: { type: REASONS[reason][1], subtype: reason, message } });
  const headers = {
    [GATEWAY_HEADER]: reason,
    "content-type": "application/json",
    "content-length": `${Buffer.byteLength(body)}`,
    ...(status === 401 && { "www-authenticate": "Bearer" }),
    ...(retryAfter && { "retry-after": `${retryAfter}` }),
  };
  return { headers, body };
}
