/** What a gateway and its clients agree on, beyond plain HTTP. */

import { PolicyError, type ReinsError } from "../base/errors.ts";
import { valueAt } from "../base/json.ts";
import { originOf, type Reply } from "../model/http.ts";
import { discard } from "./reply.ts";

/** The paths that a gateway answers itself. */
export const GATEWAY_PATHS = {
  health: "/.reins/health",
  document: "/.reins/openapi.json",
  settings: "/.reins/app.json",
  mcp: "/.reins/mcp",
} as const;

/**
 * A gateway adds this header to every reply that it forwards. Its parts, separated by spaces, are the API's origin, the
 * number of segments in the API's base path (which may hold a secret), and the gateway's own base path if it has one.
 */
export const UPSTREAM_HEADER = "x-reins-upstream";

/** The names of the query parameters that a gateway left out, percent-encoded. */
export const DROPPED_HEADER = "x-reins-dropped";

/** True if the error shows that the URL belongs to a gateway. */
export const wantsGatewayToken = ({ body }: ReinsError): boolean =>
  valueAt(body, ["error", "subtype"]) === "no_gateway_token";

/** The hint for a 401 that came from the API behind a gateway. The client's own token was valid. */
export const passedOnHint = ({ status, headers }: Pick<Reply, "status" | "headers">): string | undefined =>
  status === 401 && headers[UPSTREAM_HEADER]
    ? "The gateway took your token, but the API rejected the gateway's own credential. Tell the gateway's operator."
    : undefined;

/** Points a link to the API at the gateway instead. A gateway does not rewrite the links in a reply's body. */
export function throughGateway(link: string, { headers, url }: Pick<Reply, "headers" | "url">): string {
  const [api = "", depth, prefix = ""] = headers[UPSTREAM_HEADER]?.split(" ") ?? [];
  // A link that is relative to the page works on the gateway too, and a link in a header is already rewritten.
  if (!/^(\/|https?:)/i.test(link) || !URL.canParse(link, api) || headers.link?.includes(`<${link}>`)) return link;
  const { origin, pathname, search } = new URL(link, api);
  const path = pathname
    .split("/")
    .slice(1 + Number(depth))
    .join("/");
  return origin === api ? `${originOf(url)}${prefix}/${path}${search}` : link;
}

/** Fails a read from which the gateway dropped a filter or a cursor, because its result would be wrong. */
export async function refuseDropped(reply: Reply): Promise<never> {
  const { headers, url } = reply;
  await discard(reply);
  throw new PolicyError({
    subtype: "gateway_denied",
    message: `The gateway does not forward parameters that the document lacks: ${headers[DROPPED_HEADER]}.`,
    hint: "Leave them out, or ask the gateway's operator to declare them in an overlay.",
    url,
  });
}
