/** What to do next about a reply that is not a success. */

import { findOperation } from "../app/commands.ts";
import type { Call } from "../app/types.ts";
import type { ReinsError } from "../base/errors.ts";
import { joinNames } from "../base/nearest.ts";
import type { HttpRequest } from "../model/http.ts";
import { type Operation, operationKey } from "../model/operation.ts";
import { inputsOf, spell } from "../schema/inputs.ts";

interface Sent {
  isWrite: boolean;
  /** It is the request that the command exists to send, so the command's flags can change it. */
  primary?: boolean;
  operation?: Operation;
  body: HttpRequest["body"];
}

export async function adviseOnRefusal(call: Call, error: ReinsError, sent: Sent): Promise<string> {
  const { session, command } = call;
  const { status = 0, retry_after: wait, retryable } = error;
  const { bin, builtins } = session.app;
  if (wait !== undefined) return `Wait ${wait} s, and try again.`;
  if (status >= 500 && status !== 503 && sent.isWrite)
    return "The server may have done a part of this. Check before you repeat it.";
  if (retryable || status >= 500) return "Try again later.";
  if (status >= 300 && status < 400) return "Check the base URL. --trace shows where the request leads.";
  if (status === 403 && builtins.auth) return `The credential may lack a permission. See: ${bin} auth status`;

  const missing = await describeMissingBody(call, sent);
  if (status === 404) {
    const advice = "Check the names and ids that you gave. Some APIs also answer 404 to a missing permission.";
    return missing ? `${advice} ${missing}` : advice;
  }
  return `${missing ?? "The reply has the reason."} The inputs: ${bin} describe ${command.name}`;
}

/** Documents often call a body optional that the server needs. */
async function describeMissingBody({ session, command }: Call, sent: Sent): Promise<string | undefined> {
  const { primary, operation, body } = sent;
  if (!primary || !operation?.body || (body !== undefined && body !== "{}" && body !== "")) return undefined;
  const fact = body === undefined ? "No body was sent" : "The body was empty";
  // `request` has no flags for an operation's fields.
  const hasFlags = !!command.operation;
  const described = hasFlags ? command : await findOperation(session, operationKey(operation));
  const fields = (described ? inputsOf(described) : []).filter(({ parameter }) => !parameter);
  if (!fields.length) return `${fact}. Give one with --body-file FILE.`;

  const required = fields.filter((field) => field.required);
  const names = (required.length ? required : fields).map((field) => (hasFlags ? spell(field) : `"${field.name}"`));
  const where = hasFlags ? "" : " in --json-body";
  return `${fact}, and a body ${required.length ? "needs" : "takes"} ${joinNames(names, 20)}${where}.`;
}
