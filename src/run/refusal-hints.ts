/** What to do next about a reply that is not a success. */
import type { ReinsError } from "../model/errors.ts";
import { listed } from "../model/nearest.ts";
import { inputsOf, spell } from "../schema/inputs.ts";
import type { Command } from "./app.ts";
import type { Call } from "./call.ts";

interface Sent {
  isWrite: boolean;
  /** It was the command's own request, and it had no body. */
  lacksBody: boolean;
}

export function adviseOnRefusal({ session, command }: Call, error: ReinsError, { isWrite, lacksBody }: Sent): string {
  const { status = 0, retry_after: wait, retryable } = error;
  const { bin, builtins } = session.app;
  if (wait !== undefined) return `Wait ${wait} s, and try again.`;
  if (status >= 500 && status !== 503 && isWrite)
    return "The server may have done a part of this. Check before you repeat it.";
  if (retryable || status >= 500) return "Try again later.";
  if (status >= 300 && status < 400) return "Check the base URL. --trace shows where the request leads.";
  if (status === 403 && builtins.auth) return `The credential may lack a permission. See: ${bin} auth status`;

  const missing = lacksBody ? describeMissingBody(command) : undefined;
  if (status === 404) {
    const advice = "Check the names and ids that you gave. Some APIs also answer 404 to a missing permission.";
    return missing ? `${advice} ${missing}` : advice;
  }
  return `${missing ?? `"body" has the server's reason.`} The inputs: ${bin} describe ${command.name}`;
}

/** Documents often call a body optional that the server needs. */
function describeMissingBody(command: Command): string | undefined {
  if (!command.operation || !command.body) return undefined;
  const fields = inputsOf(command).filter(({ parameter, flag }) => !parameter && flag);
  const required = fields.filter((field) => field.required);
  if (required.length) return `No body was sent, and a body needs ${listed(required.map(spell), 20)}.`;
  if (fields.length) return `No body was sent. Its fields are ${listed(fields.map(spell), 20)}.`;
  return "No body was sent. Give one with --body-file FILE.";
}
