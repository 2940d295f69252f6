import { ValidationError } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import { memoize } from "../base/memoize.ts";
import {
  decode,
  editQuery,
  hasDotSegment,
  isAbsoluteUrl,
  joinUrl,
  type Pair,
  PLACEHOLDER,
  placeholderName,
  splitUrl,
  textBefore,
  withQuery,
} from "../base/url.ts";
import { type HttpRequest, isUpload } from "../model/http.ts";
import type { Args, Parameter } from "../model/inputs.ts";
import type { Operation } from "../model/operation.ts";
import type { Resolve } from "../model/schema.ts";
import { encodeBody } from "./body.ts";
import { cookiePairs, formPairs, headerValue, joinPairs, pathValue, wholeQueryValue } from "./serialise.ts";

export interface BuildOptions {
  baseUrl: string;
  resolve: Resolve;
  /** Objects in a query are sent as JSON, whatever their style says. */
  objectQuery?: "json";
}

/** The request that an operation makes with these arguments. */
export function buildRequest(operation: Operation, args: Args, options: BuildOptions): Promise<HttpRequest> {
  const { method, accept } = operation;
  const url = joinUrl(options.baseUrl, fillPath(operation, args));
  return withInputs({ method: method.toUpperCase(), url, headers: accept ? { accept } : {} }, args, options);
}

/** A request with the query, headers, cookies and body of `args` added. */
export async function withInputs(
  request: HttpRequest,
  args: Args,
  options: Omit<BuildOptions, "baseUrl">,
): Promise<HttpRequest> {
  const { url, headers } = withParameters(request, args.params, options);
  let body = args.raw;
  if (args.content && (body !== undefined || args.body !== undefined)) {
    const encoded = body === undefined ? await encodeBody(args.body, args.content, options.resolve) : undefined;
    body ??= encoded?.body;
    headers["content-type"] = concreteType(encoded?.contentType ?? args.content.mediaType, body);
  }
  return { method: request.method, url, headers, body };
}

/** A range such as `image/*` cannot be sent, so the file's own type stands in for it. */
function concreteType(type: string, body: HttpRequest["body"]): string {
  if (!type.includes("*")) return type;
  return (isUpload(body) && body.type) || "application/octet-stream";
}

/** A query parameter that is given replaces one of the same name that the path fixes. */
function withParameters(
  request: HttpRequest,
  params: Args["params"],
  { objectQuery }: Pick<BuildOptions, "objectQuery">,
): Pick<HttpRequest, "url" | "headers"> {
  const headers = { ...request.headers };
  const query: Pair[][] = [];
  const cookies: Pair[][] = [];
  let { url } = request;
  for (const [parameter, value] of params) {
    const { name, in: place } = parameter;
    const how = objectQuery && isObject(value) ? { contentType: "application/json" } : parameter;
    if (parameter.wholeQuery) url = withQuery(url, wholeQueryValue(value, parameter));
    else if (place === "query") query.push(formPairs(name, value, how));
    else if (place === "header") setHeader(headers, name, headerValue(value, parameter));
    else if (place === "cookie") cookies.push(cookiePairs(name, value, parameter));
  }
  const cookie = joinPairs(cookies.flat(), "; ");
  if (cookie) setHeader(headers, "cookie", cookie);
  return { url: editQuery(url, query.flat()), headers };
}

/** A path's fixed text, and the parameters that go between. */
type Template = (string | Parameter)[];

const templateOf = memoize(({ path: whole, parameters }: Operation): Template => {
  const named = (inner: string) => parameters.find((one) => one.in === "path" && one.name === placeholderName(inner));
  // A fragment only tells operations apart. Other placeholders in a query stand for query parameters.
  const { path, query } = splitUrl(whole.replace(/#.*|\{[?&][^}]*\}/g, ""));
  const fixed = query
    .split("&")
    .filter((pair) => [...pair.matchAll(PLACEHOLDER)].every(([, inner = ""]) => named(inner)));
  return withQuery(path, fixed.join("&"))
    .split(PLACEHOLDER)
    .map((part, index) => (index % 2 ? (named(part) ?? { name: part, in: "path", schema: {} }) : part));
});

function fillPath(operation: Operation, { params }: Args): string {
  let path = "";
  for (const part of templateOf(operation))
    path += typeof part === "string" ? part : pathValue(part.name, params.get(part) ?? "", part);
  return path;
}

/** Sets a header, unless its name or value could be read as the start of another. */
export function setHeader(headers: Record<string, string>, name: string, value: string): void {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it refuses
  const problem = !/^[\w!#$%&'*+.^`|~-]+$/.test(name) ? "name" : /[\x00-\x08\x0a-\x1f\x7f]/.test(value) && "value";
  if (problem) {
    const message = `The ${problem} of the header ${JSON.stringify(name)} holds a character that HTTP does not allow there.`;
    throw new ValidationError({ subtype: "invalid_header", message });
  }
  headers[name.toLowerCase()] = value;
}

/** The URL for a path that was written by hand. It is refused if it could lead anywhere but where it seems to. */
export function urlFor(baseUrl: string, path: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: URL parsers drop these silently
  if (/[#\\\x00-\x1f\x7f]/.test(path) || hasDotSegment(decode(textBefore(path, "?")).trimEnd())) {
    throw new ValidationError({
      subtype: "invalid_path",
      message: `The path ${JSON.stringify(path)} holds "#", "\\", a control character, or a "." or ".." segment.`,
    });
  }
  if (!isAbsoluteUrl(path)) return joinUrl(baseUrl, path);
  if (URL.canParse(path)) return path;
  throw new ValidationError({ subtype: "invalid_path", message: `${path} is not a valid URL.` });
}
