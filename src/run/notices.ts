import { messageOf } from "../model/errors.ts";
import type { Notice } from "../model/notice.ts";
import type { Call } from "./call.ts";

export function staleNotice({ session }: Call): Notice | undefined {
  const why = session.staleness();
  return why ? { type: "stale_catalog", message: `These commands may be out of date. ${why}` } : undefined;
}

export const failureNotice = ({ outputFault }: Call): Notice | undefined =>
  outputFault && {
    type: "output_failed",
    message: `The write succeeded, so do not repeat it. ${messageOf(outputFault)}`,
  };
