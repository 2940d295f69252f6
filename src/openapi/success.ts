import type { JsonObject } from "../base/json.ts";
import { findSuccessFault, SUCCESS_FORM, type Success } from "../model/success.ts";

const KEY = "x-reins-success";

/** The `x-reins-success` of a document or an operation, if it has one. A malformed one is reported. */
export function readSuccess(holder: JsonObject, report: (message: string, fix: string) => void): Success | undefined {
  if (!(KEY in holder)) return undefined;
  const fault = findSuccessFault(holder[KEY]);
  if (!fault) return holder[KEY] as Success;
  report(`${KEY} ${fault}.`, SUCCESS_FORM);
  return undefined;
}
