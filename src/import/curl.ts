/** Works out the request that each curl command would send. Files that a command names are never opened. */
import { isReinsError, type ReinsError } from "../base/errors.ts";
import { encode } from "../base/url.ts";
import { parseCurlOptions } from "./curl-options.ts";
import {
  badImport,
  cleanMediaType,
  countIn,
  type Field,
  FORM,
  fillVariables,
  findHeader,
  type Gathered,
  MULTIPART,
  type NamedScheme,
  parseBody,
  parsePairs,
  parseWrittenAddress,
  type Sample,
  type SampleBody,
  splitField,
  type VariableValues,
} from "./sample.ts";
import { AWS_SCHEME, httpScheme } from "./security.ts";
import type { Sensitive } from "./sensitive.ts";
import { findAssignments, findCommands, type ShellCommand } from "./shell.ts";

const MAX_FAULTS_SHOWN = 20;

/** The options of one request. */
interface Options {
  all: Field[];
  values(name: string): string[];
  has(name: string): boolean;
}

export function readCurl(
  source: string,
  file: string,
  environment: VariableValues,
  gathered: Gathered,
  sensitive: Sensitive,
): void {
  const text = source.replace(/\r\n?/g, "\n");
  const variables = new Map([...findAssignments(text), ...environment]);
  sensitive.addVariables(variables);
  const faults: ReinsError[] = [];
  for (const command of findCommands(text, file)) {
    try {
      readCommand(command, variables, gathered, sensitive);
    } catch (error) {
      if (!isReinsError(error)) throw error;
      faults.push(error);
    }
  }
  const [first, ...others] = faults;
  if (!first) return;
  if (!others.length) throw first;
  const params = faults.slice(0, MAX_FAULTS_SHOWN).map(({ message }) => ({ param: file, message }));
  throw badImport(`${first.message} (And ${others.length} more.)`, { subtype: first.subtype, params, cause: first });
}

function readCommand(command: ShellCommand, variables: VariableValues, gathered: Gathered, sensitive: Sensitive): void {
  const { where, words, isInline, isCutOff } = command;
  if (isInline && !words.some((word) => word.includes("/"))) return;
  if (isCutOff) throw badImport(`${where}: the command is cut off, or a quote is not closed.`);
  for (const options of splitRequests(parseCurlOptions(words, where), variables)) {
    const request = readRequest(options, command, sensitive);
    for (const url of listUrls(options, command)) {
      const address = parseWrittenAddress(url, variables);
      if (address) gathered.samples.push({ ...address, ...request, query: [...address.query, ...request.query] });
      else countIn(gathered.leftOut, "not_http");
    }
  }
}

/** `--next` starts another request. */
function splitRequests(options: Field[], variables: VariableValues): Options[] {
  const groups: Field[][] = [[]];
  for (const { name, value } of options) {
    if (name === "next") groups.push([]);
    else groups.at(-1)?.push({ name, value: name === "url" ? value : fillVariables(value, variables) });
  }
  return groups.map((all) => ({
    all,
    values: (name) => all.filter((option) => option.name === name).map(({ value }) => value),
    has: (name) => all.some((option) => option.name === name),
  }));
}

/** Other words, such as the `...` of docs or a variable that holds options, are not URLs. */
function listUrls({ values, has }: Options, { where }: ShellCommand): string[] {
  const words = values("url");
  const kinds = [/^\S+:\/\//, /^([\w.-]+|\{\{\w+\}\})[\w.:{}-]*\/|^localhost|^\w[\w-]*\.\w/, /^\{\{[^{}]+\}\}/];
  const urls = kinds.map((kind) => words.filter((word) => kind.test(word))).find((found) => found.length);
  if (urls) return urls;
  if (has("version") || has("help") || has("manual")) return [];
  throw badImport(`${where}: the command has no URL${has("config") ? ", and its --config file is not read" : ""}.`);
}

type Request = Omit<Sample, "origin" | "segments" | "rootLength">;

function readRequest(options: Options, { title, stdin }: ShellCommand, sensitive: Sensitive): Request {
  const { values, has } = options;
  const headers = [
    ...values("header").map((line) => splitField(line.replace(/^([\w-]+);$/, "$1:"), ":")),
    ...values("cookie").map((value) => ({ name: "Cookie", value })),
    ...values("oauth2-bearer").map((token) => ({ name: "Authorization", value: `Bearer ${token}` })),
  ];
  for (const user of [...values("user"), ...values("proxy-user")]) sensitive.addUser(user);
  const data = readData(options, stdin);
  const inQuery = [...(has("get") ? data : []), ...values("url-query").map(encodeData)];
  const body = readBody(options, has("get") ? [] : data, findHeader(headers, "content-type"));
  return {
    source: "curl",
    method: values("request").at(-1)?.toLowerCase() ?? implyMethod(options, body),
    query: parsePairs(inQuery.join("&")),
    headers,
    body,
    replies: [],
    schemes: readSchemes(options),
    name: title,
  };
}

function implyMethod({ has }: Options, body?: SampleBody): string {
  if (has("head")) return "head";
  if (has("upload-file")) return "put";
  return body ? "post" : "get";
}

/** `--data-urlencode` takes `name=text`, `name@file`, or a content with no name. */
function encodeData(given: string): string {
  const [, name, text = ""] = /^([^=@]+)(?:=(.*)|@.*)$/s.exec(given) ?? [];
  return name ? `${name}=${encode(text)}` : "";
}

function readData({ all }: Options, stdin = ""): string[] {
  return all
    .filter(({ name }) => name === "json" || name.startsWith("data"))
    .map(({ name, value }) => {
      if (name === "data-urlencode") return encodeData(value);
      if (name === "data-raw" || !value.startsWith("@")) return value;
      return value === "@-" ? stdin : "";
    });
}

function readBody({ all, has }: Options, data: string[], contentType?: string): SampleBody | undefined {
  const parts = all
    .filter(({ name }) => name === "form" || name === "form-string")
    .map(({ name, value }) => ({ ...splitField(value, "="), isFile: name === "form" && /^[^=]*=@/.test(value) }));
  if (parts.length) return { mediaType: MULTIPART, fields: parts };
  if (has("json")) return parseBody(contentType ?? "application/json", data.join(""));
  const text = data.join("&");
  const isFile = has("upload-file") || (!text && all.some(({ value }) => value.startsWith("@")) && data.length > 0);
  if (isFile) return { mediaType: cleanMediaType(contentType) || "application/octet-stream" };
  return data.length ? parseBody(contentType ?? FORM, text) : undefined;
}

function readSchemes({ has }: Options): NamedScheme[] | undefined {
  if (has("aws-sigv4")) return [AWS_SCHEME];
  const certificate = has("cert") ? [{ name: "certificate", definition: { type: "mutualTLS" } }] : [];
  const word = ["digest", "ntlm", "negotiate"].find(has) ?? "basic";
  const schemes = has("user") || has("netrc") ? [httpScheme(word), ...certificate] : certificate;
  return schemes.length ? schemes : undefined;
}
