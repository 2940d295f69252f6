/** What a request does: read, write or destroy. */
import type { App, Session } from "../app/types.ts";
import { pathUnder } from "../base/url.ts";
import { bestRoutes, type Route } from "../catalog/routes.ts";
import { type EffectRule, type Guess, isMilder, statedRules } from "../model/effects.ts";
import type { HttpRequest } from "../model/http.ts";

/**
 * The rule by which the app states a request's effect. The catalog already has the stated effects of whole operations,
 * so a wildcard that only a path's values happen to match does not lift the guard of the `documented` route.
 */
export function statedRule(
  { effects }: App,
  method: string,
  target: string,
  documented?: Route,
): EffectRule | undefined {
  const rule = effects && statedRules(effects).find((one) => one.matches(method, target));
  if (!rule || (documented && !rule.isLiteral && isMilder(rule.effect, documented.effect))) return undefined;
  return rule;
}

/** The header that chooses a route. AWS's documents tell the operations of one path apart as `/#X-Amz-Target=Name`. */
export function selectingHeader({ path }: Route): { name: string; value: string } | undefined {
  const [, name, value = ""] = /#(x-[\w-]+)=(.*)/i.exec(path) ?? [];
  return name ? { name: name.toLowerCase(), value } : undefined;
}

export function fitsHeaders(route: Route, headers: Record<string, unknown>): boolean {
  const header = selectingHeader(route);
  return !header || headers[header.name] === header.value;
}

/** Finds the document's route for a request. Among equal matches it prefers `command`'s, and then the most guarded. */
export async function findRoute(session: Session, request: HttpRequest, command?: string): Promise<Route | undefined> {
  const catalog = await session.catalog();
  const target = targetUnderBase(session, request.url);
  if (!target) return undefined;
  const method = request.method === "HEAD" ? "GET" : request.method;
  const matches = (catalog?.match(method, target) ?? []).filter((route) => fitsHeaders(route, request.headers));
  const equals = bestRoutes(matches, target);
  const route =
    equals.find((one) => command && one.command === command) ??
    equals.find((one) => !equals.some((other) => isMilder(one.effect, other.effect)));
  const rule = statedRule(session.app, request.method, target, route);
  if (!rule) return route;
  // The guess for a POST that the document lacks is never a read, and may be destructive.
  const { effect } = rule.onlyBlocksReads && !route ? await guessRequest(request) : rule;
  return { path: route?.path ?? target, command: route?.command, effect };
}

/** Guesses what a request does if the document lacks it. The verb table is loaded only here. */
export async function guessRequest({ method, url }: Pick<HttpRequest, "method" | "url">): Promise<Guess> {
  return (await import("../english/effect.ts")).guessUndocumented(method, url.replace(/^\w+:\/\/[^/]*/, ""));
}

/**
 * Tells whether a request only reads. The CLI and the gateway both ask this. `target` is the path and query below the
 * base URL, and `routes` are all that a server may run for it. Where neither a route nor a stated effect decides, the
 * answer is `presumed`, or else a guess from the request's words.
 */
export async function isReadRequest(
  app: App,
  { method, target }: { method: string; target: string },
  routes: Route[],
  presumed?: boolean,
): Promise<boolean> {
  if (routes.some(({ effect }) => effect !== "read")) return false;
  const stated = statedRule(app, method, target, routes[0]);
  if (stated) return stated.effect === "read";
  return presumed ?? (await guessRequest({ method, url: target })).effect === "read";
}

/** A request's path and query below the base URL, or `undefined` if it goes somewhere else. */
export function targetUnderBase(session: Session, url: string): string | undefined {
  const base = session.knownEndpoint();
  return base && pathUnder(base.url, url);
}
