/** What a gateway and its clients agree on, beyond plain HTTP. */
import { PolicyError } from "../model/errors.ts";
import type { Reply } from "../model/http.ts";
import { joinUrl, pathUnder } from "../model/path.ts";

/** The paths that a gateway answers itself. */
export const GATEWAY_PATHS = {
  health: "/.reins/health",
  document: "/.reins/openapi.json",
  settings: "/.reins/app.json",
} as const;

/** On every reply that a gateway passes on: the API's base URL, a space, and the gateway's own base path. */
export const UPSTREAM_HEADER = "x-reins-upstream";

/** The names of the query parameters that a gateway left out, percent-encoded. */
export const DROPPED_HEADER = "x-reins-dropped";

/** A link from a reply's body. A gateway leaves bodies untouched, so a link to the API is led back through it here. */
export function throughGateway(link: string, { headers, url }: Pick<Reply, "headers" | "url">): string {
  const [api = "", prefix = ""] = headers[UPSTREAM_HEADER]?.split(" ") ?? [];
  // A link that is relative to the page is as good on the gateway as on the API.
  if (!/^(\/|https?:)/i.test(link) || !URL.canParse(link, api)) return link;
  const { href } = new URL(link, api);
  const target = URL.canParse(api) && pathUnder(api, href);
  return target ? joinUrl(new URL(url).origin + prefix, target) : href;
}

/** A read that lost a filter or a cursor on its way has answered another question. */
export function droppedError({ headers, url }: Reply): PolicyError | undefined {
  if (!headers[DROPPED_HEADER]) return undefined;
  return new PolicyError({
    subtype: "gateway_denied",
    message: `The gateway does not forward parameters that the document lacks: ${headers[DROPPED_HEADER]}.`,
    hint: "Leave them out, or ask the gateway's operator to declare them in an overlay.",
    url,
  });
}
