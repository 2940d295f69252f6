/** What a request does: read, write or destroy. */
import type { App, Session } from "../app/types.ts";
import { pathUnder } from "../base/url.ts";
import { bestRoutes, type Route } from "../catalog/routes.ts";
import type { Effect } from "../model/command.ts";
import { type Guess, isMilder, statedRules } from "../model/effects.ts";
import type { HttpRequest } from "../model/http.ts";

/**
 * The effect that the app states for a request. The catalog already has the stated effects of whole operations, so a
 * wildcard that only a path's values happen to match does not lift the guard of the `documented` route.
 */
export function statedEffect({ effects }: App, method: string, target: string, documented?: Route): Effect | undefined {
  const rule = effects && statedRules(effects).find((one) => one.matches(method, target));
  if (!rule || (documented && !rule.isLiteral && isMilder(rule.effect, documented.effect))) return undefined;
  return rule.effect;
}

/** AWS's documents tell the operations of one path apart by a header, which they spell `/#X-Amz-Target=Name`. */
function fitsHeaders({ path }: Route, headers: HttpRequest["headers"]): boolean {
  const [, name, value] = /#(x-[\w-]+)=(.*)/i.exec(path) ?? [];
  return !name || headers[name.toLowerCase()] === value;
}

/** The document's route for a request. Of several that fit equally, it is `command`'s, or else the most guarded. */
export async function findRoute(session: Session, request: HttpRequest, command?: string): Promise<Route | undefined> {
  const catalog = await session.catalog();
  const base = session.knownEndpoint();
  const target = base && pathUnder(base.url, request.url);
  if (!target) return undefined;
  const method = request.method === "HEAD" ? "GET" : request.method;
  const matches = (catalog?.match(method, target) ?? []).filter((route) => fitsHeaders(route, request.headers));
  const equals = bestRoutes(matches, target);
  const route =
    equals.find((one) => command && one.command === command) ??
    equals.find((one) => !equals.some((other) => isMilder(one.effect, other.effect)));
  const effect = statedEffect(session.app, request.method, target, route);
  return effect ? { path: route?.path ?? target, command: route?.command, effect } : route;
}

/** What a request does if the document lacks it. Its words load the verb table, which a plain call does without. */
export async function guessRequest({ method, url }: HttpRequest): Promise<Guess> {
  return (await import("../english/effect.ts")).guessUndocumented(method, url.replace(/^\w+:\/\/[^/]*/, ""));
}
