/** Plugins' hooks, run in order. None runs for a call that has no `ctx`. */

import type { Call } from "../app/types.ts";
import { InternalError, toError } from "../base/errors.ts";
import { stringifyJson } from "../base/json.ts";
import { addHeaderSecrets } from "../base/secrets.ts";
import { setHeader } from "../http/build.ts";
import { isSafeMethod } from "../http/redirect.ts";
import { type HttpRequest, isUpload } from "../model/http.ts";
import type { Ctx, Hooks, RequestEvent } from "../model/plugin.ts";
import type { Result } from "../model/result.ts";

function* hooked({ session, ctx }: Call): Iterable<[Hooks, Ctx]> {
  if (ctx) for (const plugin of session.app.plugins) yield [plugin, ctx];
}

/** Plugins see what an app does with its API, and not the built-ins that manage the app itself. */
export const hasHooks = ({ session, command }: Call): boolean =>
  session.app.plugins.length > 0 && (command.kind !== "builtin" || !!command.sendsAnyRequest);

export const hasHook = (call: Call, name: keyof Hooks): boolean => [...hooked(call)].some(([plugin]) => plugin[name]);

export async function beforeCommand(call: Call): Promise<void> {
  const provider = call.command.kind === "declared" ? call.command.provider : undefined;
  for (const [plugin, ctx] of hooked(call)) if (plugin !== provider) await plugin.beforeCommand?.(ctx);
}

export async function beforeRequest(call: Call, original: HttpRequest): Promise<HttpRequest> {
  let request = { ...original, headers: { ...original.headers } };
  for (const [plugin, ctx] of hooked(call)) {
    if (plugin.beforeRequest) request = normalised((await plugin.beforeRequest(ctx, request)) ?? request);
  }
  addHeaderSecrets(call.session.secrets, request.headers);
  return request;
}

/** Policy must see what will be sent, however a plugin spelled it. */
function normalised({ method, url, headers: given, body }: HttpRequest): HttpRequest {
  if (typeof method !== "string" || !URL.canParse(url)) {
    throw new InternalError({
      subtype: "invalid_plugin",
      message: "beforeRequest must return a request with a method and an absolute url.",
    });
  }
  const headers: HttpRequest["headers"] = {};
  for (const [name, value] of Object.entries(given ?? {}))
    if (value !== undefined) setHeader(headers, name, `${value}`);
  const isSerialised = body === undefined || typeof body === "string" || body instanceof Uint8Array || isUpload(body);
  return { method: method.toUpperCase(), url: `${url}`, headers, body: isSerialised ? body : stringifyJson(body) };
}

export async function observeRequest(call: Call, event: RequestEvent, succeeded: boolean): Promise<void> {
  try {
    for (const [plugin, ctx] of hooked(call)) await plugin.observeRequest?.(ctx, event);
  } catch (thrown) {
    // Failing now would make an agent repeat a write that has been applied.
    if (!succeeded || isSafeMethod(event.method)) throw thrown;
    call.log.outputFault ??= toError(thrown);
  }
}

/** True if a plugin asks for the request to be sent again. */
export async function afterUnauthorized(call: Call, event: RequestEvent): Promise<boolean> {
  for (const [plugin, ctx] of hooked(call)) {
    const decision = await plugin.handleUnauthorized?.(ctx, event);
    if (decision?.action === "reject") throw decision.error;
    if (decision?.action === "retry") return true;
  }
  return false;
}

export async function transformOutput(call: Call, original: unknown): Promise<unknown> {
  let data = original;
  for (const [plugin, ctx] of hooked(call)) if (plugin.transformOutput) data = await plugin.transformOutput(ctx, data);
  return data;
}

/** A plugin's result in place of a failure. Otherwise the failure is thrown, as the plugins left it. */
export async function handleError(call: Call, thrown: unknown): Promise<Result> {
  let error = toError(thrown);
  for (const [plugin, ctx] of hooked(call)) {
    const decision = await plugin.handleError?.(ctx, error);
    if (decision?.action === "recover") return { data: decision.result?.data, meta: decision.result?.meta };
    if (decision?.action === "replace") error = toError(decision.error);
  }
  throw error;
}
