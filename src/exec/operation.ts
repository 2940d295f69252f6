/** Running a command that is an operation of the document. */
import { serverFor } from "../app/operation-command.ts";
import type { Call, OperationCommand, Session } from "../app/types.ts";
import { memoize } from "../base/memoize.ts";
import { buildRequest } from "../http/build.ts";
import type { HttpRequest } from "../model/http.ts";
import type { Args } from "../model/inputs.ts";
import type { Output } from "../model/result.ts";
import { createPager } from "../paging/pager.ts";
import { findRoute } from "../policy/effect.ts";
import { replyOrList } from "./list.ts";

/** A write is repeated only for a page that its reply promises, unless its paging is declared. */
const pagerFor = memoize((command: OperationCommand) => {
  const { effect, paging } = command.operation;
  return createPager(command, paging, effect === "read" || !!paging);
});

async function buildOperationRequest(
  session: Session,
  { operation, resolve }: OperationCommand,
  args: Args,
): Promise<HttpRequest> {
  const baseUrl = await serverFor(session, operation);
  return buildRequest(operation, args, { baseUrl, resolve, objectQuery: session.app.objectQuery });
}

/** Guards an operation that is destructive, or whose values spell a URL that the app states to be. */
export async function guardOperation(call: Call, command: OperationCommand, args: Args): Promise<void> {
  const { session } = call;
  if (command.effect !== "destructive" && !session.app.effects) return;
  // The body is left out, since it may be a stream that can be read only once.
  const request = await buildOperationRequest(session, command, { params: args.params });
  const isDestructive =
    command.effect === "destructive" || (await findRoute(session, request, command.name))?.effect === "destructive";
  if (isDestructive) await (await import("./confirm.ts")).guardRequest(call, request, args);
}

export async function runOperation(call: Call, command: OperationCommand, args: Args): Promise<Output> {
  const request = await buildOperationRequest(call.session, command, args);
  const intent = { operation: command.operation, primary: !call.options.parent };
  return replyOrList(call, request, () => pagerFor(command), intent);
}
