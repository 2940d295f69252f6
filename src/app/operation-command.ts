import { ConfigError } from "../base/errors.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { CommandInfo } from "../model/command.ts";
import { originOf } from "../model/http.ts";
import { type Operation, operationKey } from "../model/operation.ts";
import { isIdempotencyKey } from "../schema/inputs.ts";
import type { App, OperationCommand, Session } from "./types.ts";

/** The command that sends one operation of a document. */
export function operationCommand(app: App, catalog: Catalog, name: string, operation: Operation): OperationCommand {
  const { summary, description, effect, parameters, body, returns, columns, examples, featured } = operation;
  return {
    kind: "operation",
    name,
    summary,
    description,
    effect,
    parameters,
    body,
    returns,
    columns,
    examples,
    featured,
    operation,
    resolve: catalog.resolve,
    confirm: app.confirm && effect === "destructive",
    idempotent: parameters.some(isIdempotencyKey),
  };
}

/** Throws for an operation that its document describes too badly to be run. */
export function checkUsable({ bin }: App, { operation }: CommandInfo): void {
  if (!operation?.problem) return;
  const message = `${operationKey(operation)} cannot be run. ${operation.problem}`;
  throw new ConfigError({ subtype: "broken_operation", message, hint: `${bin} doctor` });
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
