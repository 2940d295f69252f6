/** Confirmation, and the guards on a destructive request: no empty filter, and a question that shows what will be sent. */
import type { Call } from "../app/types.ts";
import { ConfirmationRequiredError } from "../base/errors.ts";
import { stringifyJson } from "../base/json.ts";
import { clip, stripControlChars } from "../base/text.ts";
import type { HttpRequest } from "../model/http.ts";
import type { Args } from "../model/inputs.ts";
import { bodyFilters, refuseEmptyFilter } from "../policy/filters.ts";

const MAX_HINT = 400;

/** Goes on with `--yes`, or after a yes on the terminal. `action` completes "This will …". */
export async function confirm({ session, options, files }: Call, action: string): Promise<void> {
  if (options.yes) return;
  const { stdin, stderr, ask } = session.host;
  const canAsk = options.ownsTerminal && files.isStdinFree() && stdin.isTerminal && stderr.isTerminal;
  if (canAsk) {
    const answer = await ask(`${stripControlChars(session.secrets.redact(`This will ${action}.`))} Go on? [y/N] `);
    if (/^y(es)?$/i.test(answer.trim())) return;
  }
  const again = options.hints?.repeat({ add: "yes" });
  throw new ConfirmationRequiredError({
    message: canAsk ? "Not confirmed." : `This will ${action}, so it needs --yes.`,
    hint: again && again.length < MAX_HINT ? again : "Run it again with --yes.",
  });
}

const SHOWN_FILTERS = 300;

/** `written` is the part of the query that was typed as text. */
export async function guardRequest(call: Call, { method, url }: HttpRequest, args: Args, written = ""): Promise<void> {
  const { app, secrets } = call.session;
  refuseEmptyFilter(args, written);
  if (!app.confirm || (call.options.dryRun && !call.options.checkOnly)) return;
  const filters = bodyFilters(args.body);
  const shown = Object.keys(filters).length
    ? ` with ${clip(stringifyJson(secrets.redact(filters)), SHOWN_FILTERS)}`
    : "";
  await confirm(call, `send ${method} ${url}${shown}`);
}
