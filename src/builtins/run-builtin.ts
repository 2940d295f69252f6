import type { RunnableCommand, Session } from "../app/types.ts";
import { InternalError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { staleNotice } from "../cli/notices.ts";
import { invoke } from "../exec/invoke.ts";
import { valuesByName } from "../input/binding.ts";
import type { Notice } from "../model/notice.ts";

export interface BuiltinAnswer<Data = unknown> {
  data: Data;
  notices: Notice[];
}

/** Runs a built-in itself and not by its name, which the app may have given to a command of its own. */
export async function runBuiltin(
  session: Session,
  [command]: RunnableCommand[],
  named: JsonObject,
): Promise<BuiltinAnswer> {
  if (!command) throw new InternalError({ message: "The built-in is missing." });
  const { call, result } = await invoke(session, command, valuesByName(session, command, named));
  const { data } = await result();
  const notices = [staleNotice(call), ...call.log.notices].filter((notice) => notice !== undefined);
  return { data, notices: session.secrets.redact(notices) };
}
