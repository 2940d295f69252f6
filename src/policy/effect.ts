/** Decides what a request does, and refuses a write where only reads are allowed. */

import type { App } from "../app/app.ts";
import type { Session } from "../app/session.ts";
import { PolicyError } from "../base/errors.ts";
import { shellLine } from "../base/text.ts";
import { pathUnder, splitUrl } from "../base/url.ts";
import { bestRoutes, type Route } from "../catalog/routes.ts";
import type { Call } from "../exec/call.ts";
import type { Effect } from "../model/command.ts";
import { type Guess, isMilder, statedRules } from "../model/effects.ts";
import type { HttpRequest } from "../model/http.ts";
import { operationKey } from "../model/operation.ts";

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
  new URLSearchParams(splitUrl(url).query).has("_method");

/** Rails and Laravel take `_method` from a POST's body too, and AWS takes `Action` from its form. */
function overridesInBody({ body, url }: HttpRequest): boolean {
  if (typeof body !== "string" && !(body instanceof Uint8Array)) return false;
  const text = Buffer.from(body).toString();
  if (/^\s*[{[]/.test(text)) return /"_method"\s*:/.test(text);
  const form = new URLSearchParams(text);
  const action = new URLSearchParams(splitUrl(url).query).get("Action");
  return form.has("_method") || (action !== null && form.getAll("Action").some((other) => other !== action));
}

/** How to state an operation's effect, in the way that its app takes. */
export function howToState({ name, isRegistered }: App, key: string, effect: Effect | "EFFECT"): string {
  if (isRegistered) return `reins add ${name} ${shellLine(["--effect", `${key}=${effect}`])}`;
  return `\`effects: { ${JSON.stringify(key)}: "${effect}" }\` in the app's definition`;
}

/** The operation that read-only mode refuses. */
interface Refused {
  app: App;
  operation?: { method: string; path: string; maybe?: Effect };
}

export function readOnlyError(what: string, { app, operation }: Partial<Refused> = {}): PolicyError {
  const advice = app && operation?.maybe === "read" && howToState(app, operationKey(operation), "read");
  return new PolicyError({
    subtype: "read_only",
    message: `${what} is refused in read-only mode.`,
    hint: advice
      ? `It may only read, but its words leave doubt. If so, ask the user to state that: ${advice}`
      : "Ask the user to make this change.",
  });
}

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

/**
 * Tells whether a request is a read, and refuses a write where only reads are allowed. `isRead` is the operation's
 * effect. Pass it only if no plugin or redirect changed the method or URL.
 */
export async function admit(call: Call, request: HttpRequest, isRead?: boolean): Promise<boolean> {
  const { session, command } = call;
  const readsOnly = call.readOnly || (command.effect === "read" && !command.operation);
  if (isRead !== undefined && !readsOnly && !session.app.effects) return isRead;

  // A path value can spell another operation's path, so the document is asked even about a command's own request.
  const route = await findRoute(session, request, isRead === undefined ? undefined : command.name);
  const reads = route ? route.effect === "read" : (isRead ?? (await guessRequest(request)).effect === "read");
  const overrides = overridesMethod(request.headers, request.url) || (reads && overridesInBody(request));
  const isAdmitted = reads && isRead !== false && !overrides;
  if (isAdmitted || !readsOnly) return isAdmitted;

  if (overrides) throw refusal(call, "A method override");
  const what = `${request.method} ${new URL(request.url).pathname}`;
  throw refusal(call, what, await refusedOperation(session, request, route));
}

function refusal({ readOnly, session, command }: Call, what: string, operation?: Refused["operation"]): PolicyError {
  if (readOnly) return readOnlyError(what, { app: session.app, operation });
  const message = `${what} is refused, because "${command.name}" is declared as a read.`;
  return new PolicyError({ subtype: "read_policy", message });
}

async function refusedOperation(session: Session, request: HttpRequest, route?: Route): Promise<Refused["operation"]> {
  const { method, url } = request;
  if (route) return { method, path: route.path, maybe: route.maybe };
  const base = session.knownEndpoint();
  const target = base && pathUnder(base.url, url);
  return target ? { method, path: splitUrl(target).path, maybe: (await guessRequest(request)).maybe } : undefined;
}
