import { isNumber, isObject } from "../base/json.ts";

/** How an API marks success in a 2xx reply, as `x-reins-success` or `defineCli` declares it. */
export type Success =
  | {
      /** The dotted path of the field that tells. */
      field: string;
      /** The value that it has when the call worked. */
      equals: string | number | boolean | null;
    }
  /** Every 2xx reply is a success, whatever its body says. */
  | false;

export const SUCCESS_FORM = 'Write { "field": "code", "equals": 0 }, or false to take every 2xx reply as a success.';

/** What is wrong with a declaration, as the end of a sentence about it. */
export function findSuccessFault(value: unknown): string | undefined {
  if (value === false) return undefined;
  if (!isObject(value)) return "is neither an object nor false";
  const { field, equals, ...others } = value;
  const [unknown] = Object.keys(others);
  if (unknown !== undefined) return `has the unknown key "${unknown}"`;
  if (typeof field !== "string" || field.split(".").includes("")) return 'needs a "field", such as "meta.code"';
  const isScalar = equals === null || isNumber(equals) || typeof equals === "string" || typeof equals === "boolean";
  return isScalar ? undefined : 'needs an "equals" that is a string, a number, a boolean or null';
}
