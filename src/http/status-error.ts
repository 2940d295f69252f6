import { APIError, AuthenticationError, PermissionError, PolicyError, type ReinsError } from "../model/errors.ts";
import { mediaKind, type Reply } from "../model/http.ts";
import { tryParseJson, valueAt } from "../model/json.ts";
import { passedOnHint } from "./gateway.ts";
import { discard, textOfReply } from "./reply.ts";

/** Subtypes by status (`404`) or by class (`"5xx"`). */
export type ErrorOnStatus = Partial<Record<number | `${3 | 4 | 5}xx`, string>>;

/** Marks a refusal as a gateway's own, and not the API's. */
export const GATEWAY_HEADER = "x-reins-gateway";

const SUBTYPES: ErrorOnStatus = {
  401: "unauthorized",
  403: "forbidden",
  404: "not_found",
  409: "conflict",
  429: "rate_limited",
  "5xx": "server_error",
};

/** Seconds that a reply asks the client to wait. */
export function retryAfter({ headers }: Pick<Reply, "headers">): number | undefined {
  const value = headers["retry-after"]?.trim() ?? "";
  const seconds = /^\d+(\.\d+)?$/.test(value) ? Number(value) : Math.ceil((Date.parse(value) - Date.now()) / 1000);
  return Number.isNaN(seconds) ? undefined : Math.max(seconds, 0);
}

export const RETRIED_STATUSES = [429, 502, 503, 504];

/** The typed error for a reply that is not a success. */
export async function statusError(reply: Reply, overrides: ErrorOnStatus = {}): Promise<ReinsError> {
  const { status, url, headers } = reply;
  await discard(reply);
  const type = headers["content-type"];
  const isBinary = mediaKind(type) === "binary" && reply.head.includes(0);
  const text = isBinary ? `(${type}, not shown)` : await textOfReply({ ...reply, rest: undefined });
  const body = tryParseJson(text) ?? (text || undefined);

  const family = `${Math.floor(status / 100)}xx` as "4xx";
  const reason = reply.statusText || (await import("node:http")).STATUS_CODES[status];
  const said = headers[GATEWAY_HEADER] && valueAt(body, ["error", "message"]);
  const why = typeof said === "string" ? said : undefined;
  const options = {
    message: why ?? `HTTP ${status} ${reason ?? ""}`.trim(),
    subtype: overrides[status] ?? overrides[family] ?? SUBTYPES[status] ?? SUBTYPES[family],
    status,
    url,
    body,
    retryable: RETRIED_STATUSES.includes(status) || undefined,
    retry_after: retryAfter(reply),
    hint: passedOnHint(reply),
  };
  if (status === 403 && headers[GATEWAY_HEADER]) {
    const message = why ?? "The gateway refused this call.";
    const hint = "Ask the gateway's operator for a token that allows it.";
    return new PolicyError({ status, url, subtype: "gateway_denied", message, hint });
  }
  return new (status === 401 ? AuthenticationError : status === 403 ? PermissionError : APIError)(options);
}
