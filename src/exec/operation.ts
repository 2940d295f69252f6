import type { App, Command } from "../app/app.ts";
import type { Session } from "../app/session.ts";
import { ConfigError, InternalError } from "../base/errors.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { buildRequest } from "../http/build.ts";
import type { Args, CommandInfo } from "../model/command.ts";
import { type HttpRequest, originOf } from "../model/http.ts";
import { type Operation, operationKey } from "../model/operation.ts";
import { createPager, type Pager } from "../paging/pager.ts";
import { isIdempotencyKey } from "../schema/inputs.ts";
import { replyOrList } from "./list.ts";

/** The command that sends one operation of a document. */
export function operationCommand(app: App, catalog: Catalog, name: string, operation: Operation): Command {
  const { summary, description, effect, parameters, body, returns } = operation;
  let pager: Pager | undefined;
  const command: Command = {
    name,
    summary,
    description,
    effect,
    parameters,
    body,
    returns,
    operation,
    resolve: catalog.resolve,
    confirm: app.confirm && effect === "destructive",
    idempotent: parameters.some(isIdempotencyKey),
    dryRun: "request",
    async run(call, args) {
      const request = await buildOperationRequest(call.session, command, args);
      // A write is repeated only for a page that its reply promises.
      const mayProbe = effect === "read" || !!operation.paging;
      const pages = () => (pager ??= createPager(command, operation.paging, mayProbe));
      return await replyOrList(call, request, pages, { operation, primary: true });
    },
  };
  return command;
}

/** Throws for an operation that its document describes too badly to be run. */
export function checkUsable({ bin }: App, { operation }: CommandInfo): void {
  if (!operation?.problem) return;
  const message = `${operationKey(operation)} cannot be run. ${operation.problem}`;
  throw new ConfigError({ subtype: "broken_operation", message, hint: `${bin} doctor` });
}

export async function buildOperationRequest(session: Session, command: CommandInfo, args: Args): Promise<HttpRequest> {
  const { operation, resolve } = command;
  if (!operation) throw new InternalError({ message: `${command.name} is not an operation.` });
  checkUsable(session.app, command);
  if (operation.effect === "destructive") (await import("../policy/filters.ts")).refuseEmptyFilter(args);
  const baseUrl = await serverFor(session, operation);
  return await buildRequest(operation, args, { baseUrl, resolve, objectQuery: session.app.objectQuery });
}

/** An operation's own server counts unless the user has pointed the app away from the document's. */
export async function serverFor(session: Session, { server }: Pick<Operation, "server">): Promise<string> {
  const { url: base, gateway } = await session.endpoint();
  if (!server || gateway || server.includes("{") || !URL.canParse(server, base)) return base;
  const own = new URL(server, `${base}/`);
  const { baseUrl: stated, api } = (await session.catalog())?.meta ?? {};
  if (stated && own.origin === originOf(stated)) return originOf(base) + own.pathname;
  const isRedirected = stated ? originOf(stated) !== originOf(base) : !!api?.server?.includes("{");
  return isRedirected && own.origin !== originOf(base) ? base : own.href;
}
