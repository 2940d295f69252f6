/** A link from a reply as a step. */

import { isObject, type JsonObject, tryParseJson } from "../base/json.ts";
import { editQuery, encode, type Pair, splitUrl } from "../base/url.ts";
import { throughGateway } from "../http/gateway.ts";
import { linkTarget } from "../http/redirect.ts";
import { originOf } from "../model/http.ts";
import type { PageContext } from "./next.ts";
import { queryOf, type UrlStep } from "./step.ts";

type Origin = Pick<PageContext, "request" | "reply" | "inputs">;

/** `how` is the object that held the link, which may give a method and a body. */
export function stepToUrl(page: Origin, link: string, how: JsonObject = {}): UrlStep | undefined {
  const target = absoluteLink(page, link);
  if (!target) return undefined;
  const url = onOwnOrigin(page, target) ?? target;
  const { method, body } = page.request;
  if (method === "GET") return { url };
  if (how.method === method && isObject(how.body)) {
    const sent = how.merge === true && typeof body === "string" ? tryParseJson(body) : undefined;
    return { url, body: { ...(isObject(sent) && sent), ...how.body } };
  }
  // A query is posted again only to the list itself. Any other path is a page that the server has prepared.
  return how.method !== "GET" && isSameList(url, page.reply.url) ? { url } : { url, method: "GET" };
}

const pathOf = (url: string) => new URL(url).pathname.replace(/\/$/, "");

export const isSameList = (url: string, other: string): boolean => pathOf(url) === pathOf(other);

/** A query without its question mark: `limit=10&after=7`. */
const BARE_QUERY = /^[\w.%[\]-]+=[^?]*$/;

export function absoluteLink({ reply }: Pick<Origin, "reply">, link: string): string | undefined {
  const { pathname } = new URL(reply.url);
  if (BARE_QUERY.test(link)) return linkTarget(`?${link}`, reply.url);
  const { path } = splitUrl(link);
  // Some servers leave their own base path out of a link to the same list.
  const lacksBase = path.length > 1 && path.startsWith("/") && pathname.endsWith(path);
  return linkTarget(lacksBase ? pathname + link.slice(path.length) : throughGateway(link, reply), reply.url);
}

/**
 * A server behind a proxy often links to its inner address, where no credential may go. If the link changes only
 * parameters that the operation declares, the same change is made to the request itself.
 */
function onOwnOrigin({ request, inputs }: Origin, link: string): string | undefined {
  const lastWord = (url: string) => pathOf(url).split("/").at(-1);
  if (originOf(link) === originOf(request.url) || lastWord(link) !== lastWord(request.url)) return undefined;
  const sent = queryOf(request.url);
  const changed = [...queryOf(link)].filter(([name, value]) => !sent.getAll(name).includes(value));
  const declared = changed.map(([name]) => inputs.find((input) => input.in === "query" && input.name === name));
  if (declared.includes(undefined) || !declared.some((input) => input?.roles.length)) return undefined;
  return editQuery(
    request.url,
    changed.map(([name, value]): Pair => [encode(name), encode(value)]),
  );
}
