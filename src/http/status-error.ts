import {
  APIError,
  AuthenticationError,
  ConfirmationRequiredError,
  PermissionError,
  PolicyError,
  type ReinsError,
} from "../base/errors.ts";
import { own, tryParseJson, valueAt } from "../base/json.ts";
import type { Secrets } from "../base/secrets.ts";
import { mediaKind, type Reply } from "../model/http.ts";
import { passedOnHint } from "./gateway.ts";
import { findRateLimit, retryAfter } from "./quota.ts";
import { discard, readReplyText } from "./reply.ts";
import { quoteServer } from "./server-message.ts";

/** Subtypes by status (`404`) or by class (`"5xx"`). */
export type ErrorOnStatus = Partial<Record<number | `${3 | 4 | 5}xx`, string>>;

/** Marks a refusal as a gateway's own, and not the API's. */
export const GATEWAY_HEADER = "x-reins-gateway";

const SUBTYPES: ErrorOnStatus = {
  401: "unauthorized",
  403: "forbidden",
  404: "not_found",
  409: "conflict",
  "5xx": "server_error",
};

const TRANSIENT_STATUSES = [502, 503, 504];

/** A reply that is not a success. */
export interface FailedAttempt {
  error: ReinsError;
  /** A rate limit turned the request away, so it had no effect. */
  isRateLimit: boolean;
}

interface Options {
  errorOnStatus?: ErrorOnStatus;
  /** Without them the server's message is not quoted, since it could not be cut safely. */
  secrets?: Secrets;
}

export async function readFailure(reply: Reply, { errorOnStatus = {}, secrets }: Options): Promise<FailedAttempt> {
  const { status, url, headers } = reply;
  const { text, isBinary } = await readText(reply);
  const body = tryParseJson(text) ?? (text || undefined);
  const fromGateway = headers[GATEWAY_HEADER] ? readGatewayMessage(body) : undefined;
  if (fromGateway && status === 403) return { error: gatewayDenial(reply, fromGateway, body), isRateLimit: false };

  const limit = findRateLimit(status, headers, text);
  const said = secrets && !isBinary ? quoteServer(body, secrets) : undefined;
  const options = {
    message: fromGateway ?? (await describeStatus(reply, said)),
    subtype: chooseSubtype(status, errorOnStatus, !!limit),
    status,
    url,
    body,
    retryable: (limit ? !limit.isFinal : TRANSIENT_STATUSES.includes(status)) || undefined,
    retry_after: limit ? limit.wait : retryAfter(headers),
    hint: limit?.isFinal ? "The account's quota is used up, and waiting will not restore it." : passedOnHint(reply),
  };
  if (limit) return { error: new APIError(options), isRateLimit: true };
  const Kind = { 401: AuthenticationError, 403: PermissionError }[status] ?? APIError;
  return { error: new Kind(options), isRateLimit: false };
}

/** The start of a body, which is all that an error shows. */
async function readText(reply: Reply): Promise<{ text: string; isBinary: boolean }> {
  await discard(reply);
  const type = reply.headers["content-type"];
  const isBinary = mediaKind(type) === "binary" && reply.head.includes(0);
  return { isBinary, text: isBinary ? `(${type}, not shown)` : await readReplyText({ ...reply, rest: undefined }) };
}

function chooseSubtype(status: number, overrides: ErrorOnStatus, isRateLimit: boolean): string | undefined {
  const family = `${Math.floor(status / 100)}xx` as "4xx";
  const overridden = overrides[status] ?? overrides[family];
  // An app's word for 403 is about permissions, so it does not rename a rate limit that came as one.
  if (isRateLimit) return (status === 429 ? overridden : overrides[429]) ?? "rate_limited";
  return overridden ?? SUBTYPES[status] ?? SUBTYPES[family];
}

async function describeStatus({ status, statusText }: Reply, said?: string): Promise<string> {
  const reason = statusText || (await import("node:http")).STATUS_CODES[status] || "";
  const line = `HTTP ${status} ${reason}`.trim();
  const repeats = [reason, `${status} ${reason}`, `${status}: ${reason}`].map((text) => text.toLowerCase());
  return said && !repeats.includes(said.toLowerCase().replace(/\.$/, "")) ? `${line}: ${said}` : line;
}

function readGatewayMessage(body: unknown): string {
  const message = valueAt(body, ["error", "message"]);
  return typeof message === "string" ? message : "The gateway refused this call.";
}

const DENIAL_HINTS: Record<string, string> = {
  approval_denied: "Do not repeat it. Tell the user that it was denied.",
  too_many_approvals: "Run it again once a person has decided the requests that wait.",
};

/** The error for a gateway's own 403. */
function gatewayDenial({ status, url, headers }: Reply, message: string, body: unknown): ReinsError {
  const reason = headers[GATEWAY_HEADER] ?? "";
  if (reason === "approval_required") {
    const id = valueAt(body, ["error", "approval_id"]);
    const hint = `Ask a person to approve ${id}, and run the same command again later. --yes does not help.`;
    const approval = { approval_id: id, expires_at: valueAt(body, ["error", "expires_at"]) };
    return new ConfirmationRequiredError({ subtype: reason, message, hint, status, url, body: approval });
  }
  const hint = own(DENIAL_HINTS, reason);
  if (hint) return new PolicyError({ subtype: reason, message, hint, status, url });
  const advice = "Ask the gateway's operator for a token that allows it.";
  return new PolicyError({ subtype: "gateway_denied", message, hint: advice, status, url });
}
