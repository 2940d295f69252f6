/** One request and its replies, in the form that every reader gives. `{{name}}` in any text stands for a variable. */
import { type ErrorOptions, ValidationError } from "../base/errors.ts";
import { type JsonObject, tryParseJson } from "../base/json.ts";
import { decode, splitUrl, textBefore } from "../base/url.ts";
import { bareMediaType, mediaKind } from "../model/http.ts";

export interface Field {
  name: string;
  value: string;
  description?: string;
  isFile?: boolean;
  /** The collection lists it, but does not send it. */
  isDisabled?: boolean;
}

export interface SampleBody {
  mediaType: string;
  /** The parsed body, if it is JSON. */
  json?: unknown;
  /** The fields of a form or of a multipart body. */
  fields?: Field[];
}

export interface SampleReply {
  status: number;
  mediaType: string;
  text: string;
  name?: string;
}

export interface Address {
  /** The scheme and the host. Where a variable without a value gives them, it is that variable. */
  origin: string;
  /** The decoded parts of the path. A final slash gives an empty one. */
  segments: string[];
  /** How many of the segments came with the origin, from a variable such as `{{baseUrl}}`. */
  rootLength: number;
  query: Field[];
  /** The `user:password` before the host. */
  user?: string;
}

export interface Titled {
  name: string;
  description?: string;
}

/** A security scheme of OpenAPI, with a name to declare it under. */
export interface NamedScheme {
  name: string;
  definition: JsonObject;
}

export interface Sample extends Address {
  source: "har" | "postman" | "curl";
  /** In lower case. */
  method: string;
  headers: Field[];
  body?: SampleBody;
  replies: SampleReply[];
  /** How it says that it authenticates, beside what its headers show. An empty list says that it does not. */
  schemes?: NamedScheme[];
  name?: string;
  description?: string;
  /** The folders that hold it, the outermost first. */
  folders?: Titled[];
  pathFields?: Field[];
  /** The inputs of its saved examples. */
  variants?: { query: Field[]; headers: Field[]; body?: SampleBody }[];
  /** Why it is no API call. Its credentials still count as secrets. */
  leftOutAs?: string;
}

export type SampleInputs = Pick<Sample, "query" | "headers" | "body">;

/** What has been read from the files. */
export interface Gathered extends Partial<Titled> {
  samples: Sample[];
  /** How many requests were left out, by reason. */
  leftOut: Map<string, number>;
  warnings: Set<string>;
}

export function countIn<Key>(counts: Map<Key, number>, key: Key): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

/** The keys and their counts, the most frequent first. */
export const rankCounts = <Key>(counts: Map<Key, number>): [Key, number][] => [...counts].sort((a, b) => b[1] - a[1]);

export const badImport = (message: string, details?: Omit<ErrorOptions, "message">): ValidationError =>
  new ValidationError({ subtype: "invalid_import", message, ...details });

export const VARIABLE = /\{\{([^{}]{1,100})\}\}/g;

export type VariableValues = ReadonlyMap<string, string>;

const MAX_VARIABLE_DEPTH = 5;
const MAX_FILLED_LENGTH = 100_000;

/** Replaces each variable that has a value. Values may name other variables, and even themselves. */
export function fillVariables(text: string, variables: VariableValues): string {
  let filled = text;
  for (let depth = 0; depth < MAX_VARIABLE_DEPTH && filled.includes("{{"); depth++) {
    let room = MAX_FILLED_LENGTH;
    filled = filled.replace(VARIABLE, (whole, name: string) => {
      const value = variables.get(name) || whole;
      room -= value.length;
      return room > 0 ? value : whole;
    });
  }
  return filled;
}

export const findHeader = (headers: Field[], name: string): string | undefined =>
  headers.find((header) => !header.isDisabled && header.name.toLowerCase() === name)?.value;

/** Splits `name=value` at the first `mark`. */
export function splitField(text: string, mark: string): Field {
  const name = textBefore(text, mark);
  return { name: name.trim(), value: text.slice(name.length + 1).trim() };
}

export function parsePairs(text: string): Field[] {
  const decodePart = (part: string) => decode(part.replaceAll("+", " "));
  return text
    .split("&")
    .filter(Boolean)
    .map((pair) => splitField(pair, "="))
    .map(({ name, value }) => ({ name: decodePart(name), value: decodePart(value) }));
}

export const parseCookies = (text = ""): Field[] =>
  text
    .split(";")
    .filter((pair) => pair.includes("="))
    .map((pair) => splitField(pair, "="));

const origins = new Map<string, string>();

/** A capture repeats a few origins in all of its entries, so each is parsed once. */
function normaliseOrigin(written: string): string | undefined {
  if (!origins.has(written) && !written.includes("{{") && URL.canParse(written))
    origins.set(written, new URL(written).origin);
  return origins.get(written);
}

/** Splits a URL, which may lack its scheme or hold variables. Returns `undefined` unless it is for HTTP. */
export function parseAddress(url: string): Address | undefined {
  const { path, query } = splitUrl(textBefore(url.trim(), "#"));
  const [, scheme = "", user, host = "", rest = ""] = /^(?:([^/]+):\/\/)?(?:([^/]*)@)?([^/]*)(.*)$/s.exec(path) ?? [];
  if (!/^(https?|\{\{.*|)$/i.test(scheme)) return undefined;
  const written = `${scheme || "http"}://${host}`;
  const origin = normaliseOrigin(written);
  if (!origin && !/^$|\{\{/.test(scheme + host)) return undefined;
  // What follows a semicolon, such as `;jsessionid=…`, is no part of a segment's name.
  const segments = rest.split("/").map((segment) => decode(textBefore(segment, ";")));
  return {
    origin: origin ?? host,
    segments: segments.filter((segment, index) => segment || (index > 1 && index === segments.length - 1)),
    rootLength: 0,
    query: parsePairs(query),
    user: user && decode(user),
  };
}

/** The ways in which docs mark a value to fill in: `{id}`, `<id>`, `${ID}`, `$ID`, `:id`, `[id]` and `ACCOUNT_ID`. */
const WRITTEN_PLACEHOLDERS = [
  /\$?(?<!\{)\{([\w. -]+)\}(?!\})/g,
  /<([\w. -]+)>/g,
  /\$([A-Z][A-Z\d_]+)\b/g,
  /(?<=[/=]):([A-Za-z_][\w-]*)/g,
  /(?<=\/)\[([\w -]+)\](?=[/?]|$)/g,
  /(?<=\/)([A-Z]+(?:[_-][A-Z]+)+|ID)(?=[/?]|$)/g,
];

/** Variables with such names hold a part of the API's own paths, where others hold someone's data. */
const STRUCTURAL_VARIABLE = /(version|ver|prefix|(base|api|root|context)[_-]?path|endpoint|^api|^base)$/i;

/** Splits a URL that a person wrote. Variables give their values to its root, and stay variables in its path. */
export function parseWrittenAddress(url: string, variables: VariableValues): Address | undefined {
  const marked = WRITTEN_PLACEHOLDERS.reduce((text, pattern) => text.replace(pattern, "{{$1}}"), url.trim());
  const [, head = "", tail = ""] = /^((?:[^/?]+:\/\/)?[^/?]*)(.*)$/s.exec(marked) ?? [];
  // `{{base}}users` relies on the slash that ends the variable's value.
  const [, variable, glued] = /^(\{\{[^{}]+\}\})([a-z][\w-]*)$/i.exec(head) ?? [];
  const root = fillVariables(variable ?? head, variables);
  const path = (glued ? `/${glued}${tail}` : tail).replace(VARIABLE, (whole, name: string) =>
    STRUCTURAL_VARIABLE.test(name) ? fillVariables(whole, variables) : whole,
  );
  const address = parseAddress(root + path);
  const rootLength = parseAddress(root)?.segments.filter(Boolean).length ?? 0;
  return address && { ...address, rootLength };
}

/** A string, a comment, a variable, or a comma that ends a list. */
const LOOSE_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\/\/.*|\/\*[^*]*\*\/|\{\{[^{}"]+\}\}|<[\w -]+>|\$\w+|,(?=\s*[}\]])/g;

/** Parses JSON as people write it in collections and docs. A variable outside a string has no known type, so it is null. */
export function parseLooseJson(text: string): unknown {
  const repair = (token: string) => {
    if (token.startsWith('"')) return token.replace(/[\n\r\t]/g, " ");
    return /^[/,]/.test(token) ? "" : "null";
  };
  // Removing a comment can leave a comma at the end of a list, so there are two passes.
  return tryParseJson(text) ?? tryParseJson(text.replace(LOOSE_TOKEN, repair).replace(LOOSE_TOKEN, repair));
}

export const FORM = "application/x-www-form-urlencoded";
export const MULTIPART = "multipart/form-data";

export const startsAsJson = (text: string): boolean => /^\s*(\{(?!\{)|\[)/.test(text);

/** A media type without its parameters. Anything that is not one gives the empty text. */
export const cleanMediaType = (contentType?: string): string =>
  /^(application|text|image|audio|video|font|multipart)\/[\w.+-]+$/.exec(bareMediaType(contentType))?.[0] ?? "";

/** Reads a body from its text. JSON under no type, or under curl's default type, is taken for what it is. */
export function parseBody(contentType: string | undefined, text: string): SampleBody {
  const mediaType = cleanMediaType(contentType);
  const kind = mediaKind(mediaType);
  if (kind === "json") return { mediaType, json: parseLooseJson(text) };
  if ((!mediaType || kind === "form") && startsAsJson(text))
    return { mediaType: "application/json", json: parseLooseJson(text) };
  if (kind === "multipart") return { mediaType, fields: parseParts(text) };
  // A text that is not made of pairs would otherwise become the name of a field.
  if (kind === "form") return { mediaType, fields: parsePairs(text.replace(/(^|&)[^&=]*(?=&|$)/g, "")) };
  return { mediaType: mediaType || "text/plain" };
}

const PART = /^content-disposition: *form-data; *name="([^"\r\n]*)"(; *filename)?.*(?:\r?\n\r?\n(.*))?/gim;

const parseParts = (text: string): Field[] =>
  [...text.matchAll(PART)].map(([, name = "", file, value = ""]) => ({ name, value, isFile: !!file }));
