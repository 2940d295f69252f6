import type { Command } from "../app/app.ts";
import { contextValues } from "../app/context.ts";
import type { Session } from "../app/session.ts";
import { type Line, toArgv } from "../argv/line.ts";
import { ConfirmationRequiredError } from "../base/errors.ts";
import { shellLine, stripControlChars } from "../base/text.ts";
import type { Notice } from "../model/notice.ts";
import type { Ctx } from "../model/plugin.ts";
import type { Pagination } from "../model/result.ts";

/** The limits on a command that runs inside another, such as a line of a batch. */
export interface Embedding {
  /** The outer command, which has stdin and the terminal. */
  by: string;
  localFiles: boolean;
  readOnly?: boolean;
  /** Why a command may not run there, if it may not. */
  refuses?(command: Command): string | undefined;
  /** Awaited before each write is sent. */
  beforeWrite?(): Promise<void>;
}

/** One run of one command. */
export interface Call {
  session: Session;
  command: Command;
  line: Line;
  embedding?: Embedding;
  readOnly: boolean;
  /** What has taken stdin. */
  stdinOwner?: string;
  /** Its input has passed every check. */
  isChecked?: boolean;
  /** When `--max-time` runs out. */
  deadline?: number;
  /** The number of writes that were sent, and whether any succeeded. */
  writes: number;
  wrote: boolean;
  /** What failed after a write had succeeded. */
  outputFault?: Error;
  /** A list that `ctx.paginate` gave only in part. The result says so, even if the command leaves that out. */
  partial?: Pagination;
  /** What the user should know about the replies, beside the result. */
  notices: Notice[];
  /** The request at which `--dry-run` stopped. */
  preview?: object;
  /** Present once a hook or the command needs it. */
  ctx?: Ctx;
  context(): Promise<Record<string, string>>;
}

export function createCall(session: Session, command: Command, line: Line, embedding?: Embedding): Call {
  let context: ReturnType<Call["context"]> | undefined;
  return {
    session,
    command,
    line,
    writes: 0,
    wrote: false,
    notices: [],
    embedding,
    readOnly: session.readOnly || !!embedding?.readOnly,
    stdinOwner: embedding?.by,
    context: () => (context ??= contextValues(session, line.context)),
  };
}

/** Arguments as a command that can be pasted into a shell. */
export const commandLine = ({ session }: Call, argv: string[]): string => `${session.app.bin} ${shellLine(argv)}`;

/** Goes on with `--yes`, or after a yes on the terminal. `action` completes "This will …". */
export async function confirm(call: Call, action: string): Promise<void> {
  const { line, session } = call;
  const { stdin, stderr, ask } = session.host;
  if (line.flags.yes) return;
  const canAsk = !call.stdinOwner && stdin.isTerminal && stderr.isTerminal;
  if (
    canAsk &&
    /^y(es)?$/i.test(
      (await ask(`${stripControlChars(session.secrets.redact(`This will ${action}.`))} Go on? [y/N] `)).trim(),
    )
  )
    return;
  const tokens = [...line.ownTokens, ...line.globalTokens.filter(({ name }) => name !== "yes"), { raw: ["--yes"] }];
  const again = commandLine(call, toArgv(line, tokens));
  throw new ConfirmationRequiredError({
    message: canAsk ? "Not confirmed." : `This will ${action}, so it needs --yes.`,
    hint: again.length < 400 ? again : "Run it again with --yes.",
  });
}
