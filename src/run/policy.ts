import { matchRoutes, type Route } from "../catalog/routes.ts";
import { PolicyError } from "../model/errors.ts";
import type { HttpRequest } from "../model/http.ts";
import { pathUnder } from "../model/path.ts";
import { namedAsWrite } from "../model/write-words.ts";
import type { Call } from "./call.ts";
import type { Session } from "./session.ts";

/** Headers that make some servers run another method, or another path, than the request names. */
const OVERRIDE_HEADERS = [
  "x-http-method-override",
  "x-http-method",
  "x-method-override",
  "x-original-url",
  "x-rewrite-url",
];

export const overridesMethod = (headers: object, url: string): boolean =>
  Object.keys(headers).some((name) => OVERRIDE_HEADERS.includes(name.toLowerCase().replaceAll("_", "-"))) ||
  (url.includes("?") && new URLSearchParams(url.slice(url.indexOf("?"))).has("_method"));

export const readOnlyError = (what: string): PolicyError =>
  new PolicyError({
    subtype: "read_only",
    message: `${what} is refused in read-only mode.`,
    hint: "Ask the user to make this change.",
  });

/** What a request is for: a route that the app's author named, or else an operation of the document. */
export async function routeOf(session: Session, { method, url }: HttpRequest): Promise<Route | undefined> {
  const catalog = await session.catalog();
  const base = session.knownEndpoint();
  const { routes } = session.app;
  const target = (catalog ?? routes) && base && pathUnder(base.url, url);
  if (!target) return undefined;
  const asked = method === "HEAD" ? "get" : method.toLowerCase();
  return (routes && matchRoutes(asked, target, (key) => routes.get(key) ?? [])[0]) ?? catalog?.match(asked, target)[0];
}

export const looksLikeRead = ({ method, url }: Pick<HttpRequest, "method" | "url">): boolean =>
  (method === "GET" || method === "HEAD") && !namedAsWrite(url.replace(/^\w+:\/\/[^/]*/, ""));

/**
 * Tells whether a request is a read, and refuses a write where only reads are allowed. `isRead` is the operation's own
 * word, where the request is still the one that it built.
 */
export function admit(call: Call, request: HttpRequest, isRead?: boolean): boolean | Promise<boolean> {
  const promised = call.command.effect === "read" && !call.command.operation;
  const readsOnly = call.readOnly || promised;
  return isRead !== undefined && !readsOnly ? isRead : judge(call, request, readsOnly, isRead);
}

async function judge(call: Call, request: HttpRequest, readsOnly: boolean, isRead?: boolean): Promise<boolean> {
  // A path value can spell another operation's path, so the document is asked even about a command's own request.
  const route = await routeOf(call.session, request);
  const isOwn = route === undefined || route.command === call.command.name;
  const reads = (isOwn ? isRead : undefined) ?? (route ? route.effect === "read" : looksLikeRead(request));
  const overrides = overridesMethod(request.headers, request.url);
  if (!readsOnly || (reads && !overrides)) return reads && !overrides;

  const what = overrides ? "A method override" : `${request.method} ${new URL(request.url).pathname}`;
  if (call.readOnly) throw readOnlyError(what);
  throw new PolicyError({
    subtype: "read_policy",
    message: `${what} is refused, because "${call.command.name}" is declared as a read.`,
  });
}
