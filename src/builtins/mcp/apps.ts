/** What the tools act on. */
import { findCommand } from "../../app/commands.ts";
import { buildManual } from "../../app/manual.ts";
import type { Session } from "../../app/types.ts";
import type { Secrets } from "../../base/secrets.ts";
import { VERSION } from "../../base/version.ts";
import type { Locate } from "../../script/call.ts";
import { commands as describe } from "../describe.ts";
import { type BuiltinAnswer, runBuiltin } from "../run-builtin.ts";
import { commands as search } from "../search.ts";

/** One app or several, behind the four tools. */
export interface ServedApps {
  name: string;
  /** What the tools say that they act on, if that is not `name`. */
  subject?: string;
  version: string;
  description: string;
  /** There is no `write` tool. */
  readOnly: boolean;
  /** Redacts what belongs to no one command, such as a script's log. */
  secrets: Secrets;
  /** It is given an `argv`, or the words of a script's call. */
  locate: Locate;
  search(query: string, limit?: number): Promise<BuiltinAnswer>;
  describe(words: string[], part: { at?: string; full?: boolean }): Promise<BuiltinAnswer>;
}

export async function serveOneApp(session: Session): Promise<ServedApps> {
  const { name, description } = await buildManual(session);
  return {
    name,
    version: session.app.version ?? VERSION,
    description,
    readOnly: session.readOnly,
    secrets: session.secrets,
    locate: async (words) => ({ session, words: await withoutBin(session, words) }),
    search: (query, limit) => runBuiltin(session, search, { words: [query], limit }),
    describe: async (words, part) =>
      runBuiltin(session, describe, { words: await withoutBin(session, words), ...part }),
  };
}

/** A `usage` starts with the program's name, and an agent may copy that too. */
async function withoutBin(session: Session, words: string[]): Promise<string[]> {
  const bin = session.app.bin.split(" ");
  const rest = words.slice(bin.length);
  if (!bin.every((word, index) => words[index] === word)) return words;
  return !(await findCommand(session, words)) && (await findCommand(session, rest)) ? rest : words;
}
