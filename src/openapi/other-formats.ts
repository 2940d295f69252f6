/** Recognises the files that people offer in place of an API document. */
import { isObject, valueAt } from "../base/json.ts";

/** What may precede a command on its line: a prompt, a list's marker, a quote's marker, or `NAME=$(`. */
const LEAD = String.raw`[ \t]*(?:(?:[$>%*+-]|\d+[.)]|[\w.@:~/\\ -]{1,60}[$>]|\w+@[\w.:~/-]+#)[ \t]*)?(?:\w+="?\$\([ \t]*)?(?:sudo +)?`;

/** The word `curl` where it starts a command. Its first argument tells it from a sentence about curl. */
export const CURL_COMMAND = new RegExp(
  String.raw`(?:^${LEAD}|\x60|(?:[|;]|&&?)[ \t]*)(?<curl>curl(?:\.exe)?)[ \t\u00a0]+(?=[-–—"'“‘$^\\\x60{<%]|https?:|localhost|[\w-]+[.:][\w-])`,
  "gim",
);

const GRAPHQL_DEFINITION = /^[ \t]*(?:(?:extend +)?(?:type|input|interface) +\w+[^{}:=\n]{0,200}\s?|schema\s*)\{/m;

/** The Postman API wraps a collection or an environment in an object of one field. */
export const unwrapPostman = (value: unknown): unknown =>
  valueAt(value, ["collection"]) ?? valueAt(value, ["environment"]) ?? value;

export type OtherFormat = "har" | "postman" | "postman1" | "environment" | "curl" | "graphql";

/** The format of a parsed file, if it is one of these. */
export function recogniseValue(value: unknown): OtherFormat | undefined {
  if (Array.isArray(valueAt(value, ["log", "entries"]))) return "har";
  if (valueAt(value, ["data", "__schema"]) ?? valueAt(value, ["__schema"])) return "graphql";
  const inner = unwrapPostman(value);
  if (!isObject(inner)) return undefined;
  if (Array.isArray(inner.item)) return "postman";
  if (Array.isArray(inner.requests) && "order" in inner) return "postman1";
  return Array.isArray(inner.values) ? "environment" : undefined;
}

/** The format of a file that is not JSON, if it is one of these. */
export function recogniseText(text: string): OtherFormat | undefined {
  if (text.search(CURL_COMMAND) >= 0) return "curl";
  return GRAPHQL_DEFINITION.test(text) ? "graphql" : undefined;
}

export const GRAPHQL_ADVICE =
  "Reins reads OpenAPI and Swagger. To send GraphQL queries, save one curl command that posts a query, and run `reins import FILE --out openapi.yaml`. That gives one command for the endpoint, which takes the query and its variables.";
