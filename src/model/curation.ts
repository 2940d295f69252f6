/** The forms of what an author can add to a command. A document and `defineCommand` share them. */
import { isObject } from "../base/json.ts";

/** A test that a value has the right form, and the words that describe that form. */
interface Form {
  accepts(value: unknown): boolean;
  description: string;
}

const isText = (value: unknown): value is string => typeof value === "string" && value.trim() !== "";
const isExample = (value: unknown) => isObject(value) && isText(value.summary) && typeof value.args === "string";
const isColumn = (value: unknown) => isText(value) && value.split(".").every(isText);

export const CURATION_FORMS = {
  columns: {
    accepts: (value) => Array.isArray(value) && value.length > 0 && value.every(isColumn),
    description: 'a list of fields, such as ["number", "user.login"]',
  },
  examples: {
    accepts: (value) => Array.isArray(value) && value.every(isExample),
    description: 'a list such as [{ "summary": "Open ones", "args": "--state open" }]',
  },
  short: {
    // A digit would be read as a negative number, and -h is help.
    accepts: (value) => typeof value === "string" && /^[A-Za-gi-z]$/.test(value),
    description: 'one letter, without a dash, and not "h"',
  },
  mount: {
    accepts: (value) => typeof value === "string" && /^[a-z][a-z\d]*(-[a-z\d]+)*$/.test(value),
    description: 'one word in lower case, such as "api"',
  },
} satisfies Record<string, Form>;

/** Says what is wrong with a value, as the rest of a sentence that starts with its name. An absent value is valid. */
export function findFormFault(form: keyof typeof CURATION_FORMS, value: unknown): string | undefined {
  const { accepts, description } = CURATION_FORMS[form];
  return value === undefined || accepts(value) ? undefined : `must be ${description}`;
}
