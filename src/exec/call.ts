import { contextValues } from "../app/context.ts";
import type { Call, CallOptions, RunnableCommand, Session } from "../app/types.ts";
import { createLocalFiles } from "../input/files.ts";
import type { Notice } from "../model/notice.ts";

export function createCall(session: Session, command: RunnableCommand, options: CallOptions): Call {
  const { parent, maxTime } = options;
  if (parent) return { ...parent, command, options };
  let context: ReturnType<Call["context"]> | undefined;
  let deadline: number | undefined;
  return {
    session,
    command,
    options,
    readOnly: session.readOnly || !!options.readOnly,
    files: options.files ?? createLocalFiles(session.host, { allowsFiles: false, stdinOwner: "the caller" }),
    log: { keysUsed: 0, wrote: false, notices: [] },
    deadline() {
      if (maxTime !== undefined) deadline ??= Date.now() + maxTime * 1000;
      return deadline;
    },
    context() {
      context ??= contextValues(session, options.context ?? {});
      return context;
    },
  };
}

/** A walk of many pages must not fill an agent's context with notices. */
const MAX_OF_A_TYPE = 10;

/** Keeps a notice for the call's result, unless an earlier reply gave the same one. */
export function addNotice({ log: { notices } }: Call, notice: Notice): void {
  const alike = notices.filter(({ type }) => type === notice.type);
  if (alike.length < MAX_OF_A_TYPE && !alike.some(({ message }) => message === notice.message)) notices.push(notice);
}
