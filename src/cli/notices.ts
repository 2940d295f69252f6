import type { Call } from "../app/types.ts";
import { messageOf } from "../base/errors.ts";
import type { Notice } from "../model/notice.ts";
import { mergeNotices } from "../output/report.ts";

export function staleNotice({ session }: Call): Notice | undefined {
  const why = session.staleness();
  return why ? { type: "stale_catalog", message: `These commands may be out of date. ${why}` } : undefined;
}

export function failureNotice({ log: { outputFault, notices } }: Call): Notice | undefined {
  if (!outputFault) return undefined;
  const isInDoubt = notices.some(({ type }) => type === "possible_failure");
  const advice = isInDoubt
    ? "The write was sent, so check before you repeat it."
    : "The write succeeded, so do not repeat it.";
  return { type: "output_failed", message: `${advice} ${messageOf(outputFault)}` };
}

/** The notice for an envelope's `meta`. */
export function envelopeNotice(call: Call): Notice | undefined {
  const notices = [staleNotice(call), ...call.log.notices].filter((notice) => notice !== undefined);
  return call.session.secrets.redact(mergeNotices(notices));
}
