import type { ReinsError } from "../base/errors.ts";

const CHECK_FIRST = "The write may have been applied. Check before you repeat it.";

/** Marks the failure of a write that may have been applied, so that nobody repeats it blindly. */
export function withOutcome(error: ReinsError, isUnknown: boolean): ReinsError {
  return Object.assign(
    error,
    isUnknown ? { outcome: "unknown", retryable: undefined, hint: CHECK_FIRST } : { outcome: undefined },
  );
}
