/** The guards on a destructive request: no empty filter, and a confirmation that shows what will be sent. */

import { stringifyJson } from "../base/json.ts";
import { clip } from "../base/text.ts";
import type { Args } from "../model/command.ts";
import type { HttpRequest } from "../model/http.ts";
import { findRoute } from "../policy/effect.ts";
import { bodyFilters, refuseEmptyFilter } from "../policy/filters.ts";
import { type Call, confirm } from "./call.ts";
import { buildOperationRequest } from "./operation.ts";

const SHOWN_FILTERS = 300;

/** `written` is the part of the query that was typed as text. */
export async function guardRequest(call: Call, { method, url }: HttpRequest, args: Args, written = ""): Promise<void> {
  const { app, secrets } = call.session;
  refuseEmptyFilter(args, written);
  if (!app.confirm || call.line.flags["dry-run"]) return;
  const filters = bodyFilters(args.body);
  const shown = Object.keys(filters).length
    ? ` with ${clip(stringifyJson(secrets.redact(filters)), SHOWN_FILTERS)}`
    : "";
  await confirm(call, `send ${method} ${url}${shown}`);
}

/** Guards a generated command if it is destructive, or if the app states that of the URL which its values spell. */
export async function guardOperation(call: Call, args: Args): Promise<void> {
  const { session, command } = call;
  // Without the body, which may be a stream that can be read only once.
  const request = await buildOperationRequest(session, command, { params: args.params });
  const isDestructive =
    command.effect === "destructive" || (await findRoute(session, request, command.name))?.effect === "destructive";
  if (isDestructive) await guardRequest(call, request, args);
}
