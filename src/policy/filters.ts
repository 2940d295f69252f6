/** Checks the filters that select what a destructive call affects. */

import { ValidationError } from "../base/errors.ts";
import { isObject, type JsonObject, stringifyJson } from "../base/json.ts";
import { splitWords } from "../base/text.ts";
import { wordSet } from "../english/words.ts";
import { isUpload } from "../model/http.ts";
import type { Args } from "../model/inputs.ts";

/** The last words of the body fields that are filters: `filter`, `label_selector`, `InstanceIds`. */
const FILTER_WORDS = wordSet("filter filters selector selectors query q where criteria match pattern prefix id ids");

/** Returns the fields of a body that are filters. */
export function bodyFilters(body: unknown): JsonObject {
  const fields = isObject(body) && !isUpload(body) ? Object.entries(body) : [];
  return Object.fromEntries(
    fields.filter(([name, value]) => FILTER_WORDS.has(splitWords(name).at(-1) ?? "") && !isUpload(value)),
  );
}

function isEmpty(value: unknown): boolean {
  if (typeof value === "string") return /^\s*(\{\s*\}|\[\s*\])?\s*$/.test(value);
  if (Array.isArray(value)) return value.every(isEmpty);
  return value === null || (isObject(value) && Object.values(value).every(isEmptyField));
}

/** Inside a filter, `{"owner": null}` and `{"name": ""}` are conditions. */
const isEmptyField = (value: unknown) => value !== null && typeof value === "object" && isEmpty(value);

/**
 * Servers treat an empty filter as no filter, which matches everything. The usual cause is a shell variable that was
 * not set. `written` is a query that was typed as text, in which a bare name such as `?cors` is no filter.
 */
export function refuseEmptyFilter({ params, body }: Args, written = ""): void {
  const inQuery = [...params]
    .filter(([{ in: place, schema }]) => place === "query" && !schema.enum?.includes("") && schema.const !== "")
    .map(([{ name }, value]): [string, unknown] => [name, value]);
  const typed = new URLSearchParams(
    written
      .split("&")
      .filter((pair) => pair.includes("="))
      .join("&"),
  );
  const empty = [...inQuery, ...typed, ...Object.entries(bodyFilters(body))].find(([, value]) => isEmpty(value));
  if (!empty) return;
  const [name, value] = empty;
  throw new ValidationError({
    subtype: "empty_filter",
    message: `${name} is empty (${stringifyJson(value)}). This call is destructive, and an empty filter may match everything.`,
    hint: "Give it a value. To mean everything, leave it out, or give a filter that matches everything.",
  });
}
