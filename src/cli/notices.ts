import { messageOf } from "../base/errors.ts";
import type { Call } from "../exec/call.ts";
import type { Notice } from "../model/notice.ts";
import { mergeNotices } from "../output/report.ts";

export function staleNotice({ session }: Call): Notice | undefined {
  const why = session.staleness();
  return why ? { type: "stale_catalog", message: `These commands may be out of date. ${why}` } : undefined;
}

export function failureNotice({ outputFault, notices }: Call): Notice | undefined {
  if (!outputFault) return undefined;
  const isInDoubt = notices.some(({ type }) => type === "possible_failure");
  const advice = isInDoubt
    ? "The write was sent, so check before you repeat it."
    : "The write succeeded, so do not repeat it.";
  return { type: "output_failed", message: `${advice} ${messageOf(outputFault)}` };
}

/** A walk of many pages must not fill an agent's context with notices. */
const MAX_OF_A_TYPE = 10;

/** Keeps a notice for the call's result, unless an earlier reply gave the same one. */
export function addNotice({ notices }: Call, notice: Notice): void {
  const alike = notices.filter(({ type }) => type === notice.type);
  if (alike.length < MAX_OF_A_TYPE && !alike.some(({ message }) => message === notice.message)) notices.push(notice);
}

/** The notice for an envelope's `meta`. */
export function envelopeNotice(call: Call): Notice | undefined {
  const notices = [staleNotice(call), ...call.notices].filter((notice) => notice !== undefined);
  return call.session.secrets.redact(mergeNotices(notices));
}
