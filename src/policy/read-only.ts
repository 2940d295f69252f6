/** Refuses a write where only reads are allowed. */
import type { App, Call, Command, Session } from "../app/types.ts";
import { PolicyError } from "../base/errors.ts";
import { shellLine } from "../base/text.ts";
import { splitUrl } from "../base/url.ts";
import type { Route } from "../catalog/routes.ts";
import { writes } from "../model/command.ts";
import type { Effect } from "../model/effects.ts";
import type { HttpRequest } from "../model/http.ts";
import { operationKey } from "../model/operation.ts";
import { findRoute, guessRequest, isReadRequest, targetUnderBase } from "./effect.ts";
import { overridesInBody, overridesMethod } from "./override.ts";

/** Returns the command or the code with which this app's user states an operation's effect. */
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
      ? `This operation may be a read, but the document does not make that clear. If it is, ask the user to state that: ${advice}`
      : "Ask the user to make this change.",
  });
}

export function refuseWriteCommand(app: App, command: Command, readOnly: boolean): void {
  if (readOnly && writes(command)) throw readOnlyError(`"${command.name}"`, { app, operation: command.operation });
}

/** Returns the outermost command of a call, if its author declared it as a read. */
function declaredRead({ command, options }: Call): Command | undefined {
  if (options.parent) return declaredRead(options.parent);
  return command.effect === "read" && command.kind !== "operation" ? command : undefined;
}

/**
 * Tells whether a request is a read, and refuses a write where only reads are allowed. `isRead` is the operation's
 * effect. Pass it only if no plugin or redirect changed the method or URL.
 */
export async function admit(call: Call, request: HttpRequest, isRead?: boolean): Promise<boolean> {
  const { session, command } = call;
  const readsOnly = call.readOnly || declaredRead(call) !== undefined;
  if (isRead !== undefined && !readsOnly && !session.app.effects) return isRead;

  // A path value can spell another operation's path, so the document is asked even about a command's own request.
  const route = await findRoute(session, request, isRead === undefined ? undefined : command.name);
  const target = targetUnderBase(session, request.url) ?? request.url;
  const routes = route ? [route] : [];
  const reads = await isReadRequest(session.app, { method: request.method, target }, routes, route ? true : isRead);
  const overrides = overridesMethod(request) || (reads && overridesInBody(request));
  const isAdmitted = reads && isRead !== false && !overrides;
  if (isAdmitted || !readsOnly) return isAdmitted;

  if (overrides) throw refusal(call, "A method override");
  const what = `${request.method} ${new URL(request.url).pathname}`;
  throw refusal(call, what, await refusedOperation(session, request, route));
}

function refusal(call: Call, what: string, operation?: Refused["operation"]): PolicyError {
  if (call.readOnly) return readOnlyError(what, { app: call.session.app, operation });
  const message = `${what} is refused, because "${declaredRead(call)?.name}" is declared as a read.`;
  return new PolicyError({ subtype: "read_policy", message });
}

async function refusedOperation(session: Session, request: HttpRequest, route?: Route): Promise<Refused["operation"]> {
  const { method, url } = request;
  if (route) return { method, path: route.path, maybe: route.maybe };
  const target = targetUnderBase(session, url);
  return target ? { method, path: splitUrl(target).path, maybe: (await guessRequest(request)).maybe } : undefined;
}
