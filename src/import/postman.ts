/** Reads Postman collections 2.0 and 2.1, and environments. Scripts are never run. */
import { isObject, type JsonObject, own, textOf, valueAt } from "../base/json.ts";
import { unwrapPostman } from "../openapi/other-formats.ts";
import { arrayOf, objectOf, stringOf } from "../openapi/parse.ts";
import {
  cleanMediaType,
  countIn,
  type Field,
  FORM,
  fillVariables,
  findHeader,
  type Gathered,
  MULTIPART,
  type NamedScheme,
  parseAddress,
  parseBody,
  parseLooseJson,
  parsePairs,
  parseWrittenAddress,
  type Sample,
  type SampleBody,
  type SampleInputs,
  type SampleReply,
  splitField,
  type Titled,
  type VariableValues,
} from "./sample.ts";
import { AWS_SCHEME, httpScheme, keyScheme } from "./security.ts";
import { looksRandom, type Sensitive } from "./sensitive.ts";

interface Scope {
  gathered: Gathered;
  sensitive: Sensitive;
  environment: VariableValues;
  variables: VariableValues;
  folders: Titled[];
  schemes?: NamedScheme[];
}

/** A description is a text, or an object that holds one. */
const readProse = (value: unknown) => stringOf(isObject(value) ? value.content : value);

function readFields(list: unknown): Field[] {
  return arrayOf(list)
    .filter(isObject)
    .map((field) => ({
      name: stringOf(field.key ?? field.id) ?? "",
      value: textOf(field.value ?? ""),
      description: readProse(field.description),
      isFile: field.type === "file",
      isDisabled: field.disabled === true || field.enabled === false,
    }));
}

const readHeaders = (header: unknown): Field[] =>
  typeof header === "string" ? header.split("\n").map((line) => splitField(line, ":")) : readFields(header);

function readVariables(list: unknown, sensitive: Sensitive): VariableValues {
  const toMap = (fields: Field[]) => new Map(fields.map(({ name, value }) => [name, value]));
  const fields = readFields(list);
  sensitive.addVariables(toMap(fields));
  for (const { type, value } of arrayOf(list).filter(isObject)) if (type === "secret") sensitive.add(`${value}`);
  return toMap(fields.filter(({ isDisabled, value }) => !isDisabled && value));
}

export const readEnvironment = (value: unknown, sensitive: Sensitive): VariableValues =>
  readVariables(valueAt(unwrapPostman(value), ["values"]), sensitive);

export function readCollection(
  value: unknown,
  environment: VariableValues,
  gathered: Gathered,
  sensitive: Sensitive,
): void {
  const collection = objectOf(unwrapPostman(value));
  const info = objectOf(collection.info);
  gathered.name ??= stringOf(info.name);
  gathered.description ??= readProse(info.description);
  readItem(collection, { gathered, sensitive, environment, variables: environment, folders: [] });
}

/** Reads a collection, a folder or a request. Each inherits variables and authentication from what holds it. */
function readItem(item: JsonObject, outer: Scope): void {
  const { gathered, sensitive, environment } = outer;
  const declared = readVariables(item.variable, sensitive);
  const variables = declared.size ? new Map([...outer.variables, ...declared, ...environment]) : outer.variables;
  const request = typeof item.request === "string" ? { url: item.request } : objectOf(item.request);
  const schemes = readAuth(objectOf(request.auth ?? item.auth), variables, sensitive) ?? outer.schemes;
  const scope = { ...outer, variables, schemes };
  if (arrayOf(item.event).some(isPreparingScript))
    gathered.warnings.add(
      "Pre-request scripts were not run. The document lacks any header or signature that they add.",
    );
  if (!Array.isArray(item.item)) {
    readRequest(item, request, scope);
    return;
  }
  const name = stringOf(item.name);
  const folders = name ? [...outer.folders, { name, description: readProse(item.description) }] : outer.folders;
  for (const child of item.item) readItem(objectOf(child), { ...scope, folders });
}

const isPreparingScript = (event: unknown) =>
  valueAt(event, ["listen"]) === "prerequest" && !!`${valueAt(event, ["script", "exec"]) ?? ""}`.replace(/[\s,]/g, "");

/** Postman sends a URL's parts. Its `raw` text is for display, and may be absent. */
function joinUrlParts(url: unknown): string {
  if (!isObject(url)) return stringOf(url) ?? "";
  if (!url.host) return stringOf(url.raw) ?? "";
  const join = (parts: unknown, mark: string) =>
    [parts ?? []]
      .flat()
      .map((part) => (isObject(part) ? part.value : part))
      .join(mark);
  const scheme = url.protocol ? `${url.protocol}://` : "";
  return `${scheme}${join(url.host, ".")}${url.port ? `:${url.port}` : ""}/${join(url.path, "/").replace(/^\//, "")}`;
}

/** The query, the headers and the body of a request. */
function readInputs(request: JsonObject, variables: VariableValues): SampleInputs {
  const fill = (field: Field) => ({ ...field, value: fillVariables(field.value, variables) });
  const url = objectOf(request.url);
  const written = /\?([^#]*)/.exec(stringOf(url.raw ?? request.url) ?? "")?.[1] ?? "";
  const listed = readFields(url.query).map((field) => ({ ...field, name: parsePairs(field.name)[0]?.name ?? "" }));
  const headers = readHeaders(request.header).map(fill);
  return {
    query: (listed.length ? listed : parsePairs(written)).map(fill),
    headers,
    body: readBody(objectOf(request.body), findHeader(headers, "content-type")),
  };
}

function readRequest(item: JsonObject, request: JsonObject, { gathered, variables, sensitive, ...scope }: Scope): void {
  const url = joinUrlParts(request.url);
  const address = url ? parseWrittenAddress(url, variables) : undefined;
  if (!address) {
    countIn(gathered.leftOut, url ? "not_http" : "no_url");
    return;
  }
  const sample: Sample = {
    ...address,
    ...readInputs(request, variables),
    source: "postman",
    method: (stringOf(request.method) ?? "get").toLowerCase(),
    replies: [],
    schemes: scope.schemes,
    name: stringOf(item.name),
    description: readProse(request.description) ?? readProse(item.description),
    folders: scope.folders,
    pathFields: readFields(valueAt(request.url, ["variable"])),
  };
  const examples = arrayOf(item.response).filter(isObject);
  sample.replies = examples.map((example) => readReply(example, sensitive));
  // A saved example has a request of its own, which may show more inputs.
  sample.variants = examples.map(({ originalRequest }) => readInputs(objectOf(originalRequest), variables));
  gathered.samples.push(sample);
}

function readReply(example: JsonObject, sensitive: Sensitive): SampleReply {
  const headers = readHeaders(example.header);
  sensitive.addHeaders(headers);
  for (const cookie of arrayOf(example.cookie).filter(isObject))
    sensitive.addHeaders([{ name: "cookie", value: `${cookie.name ?? cookie.key}=${cookie.value}` }]);
  return {
    status: Number(example.code) || 200,
    mediaType: cleanMediaType(findHeader(headers, "content-type")),
    text: stringOf(example.body) ?? "",
    name: stringOf(example.name),
  };
}

const RAW_TYPES: Record<string, string> = {
  json: "application/json",
  xml: "application/xml",
  html: "text/html",
  javascript: "application/javascript",
};

function readBody(body: JsonObject, contentType?: string): SampleBody | undefined {
  if (body.disabled === true) return undefined;
  switch (body.mode) {
    case "raw": {
      const text = stringOf(body.raw);
      const language = `${valueAt(body, ["options", "raw", "language"])}`;
      return text ? parseBody(contentType ?? own(RAW_TYPES, language), text) : undefined;
    }
    case "urlencoded":
    case "formdata": {
      const listed = body[body.mode];
      const fields = typeof listed === "string" ? parsePairs(listed) : readFields(listed);
      return fields.length ? { mediaType: body.mode === "formdata" ? MULTIPART : FORM, fields } : undefined;
    }
    case "file":
      return { mediaType: cleanMediaType(contentType) || "application/octet-stream" };
    case "graphql": {
      const variables = parseLooseJson(textOf(valueAt(body, ["graphql", "variables"]) ?? "")) ?? {};
      return { mediaType: "application/json", json: { query: "", variables } };
    }
    default:
      return undefined;
  }
}

const SECRET_SETTING = /token$|secret|password|^value$|[a-z]key$|verifier$/i;

/** Returns `undefined` where authentication is inherited. */
function readAuth(auth: JsonObject, variables: VariableValues, sensitive: Sensitive): NamedScheme[] | undefined {
  const type = stringOf(auth.type);
  // Version 2.1 lists the settings, and 2.0 has an object of them. Those of a type that is not chosen stay in the file.
  const readSettings = (given: unknown): [string, string][] =>
    isObject(given)
      ? Object.entries(given).map(([name, value]) => [name, `${value}`])
      : readFields(given).map(({ name, value }) => [name, value]);
  for (const [name, value] of Object.values(auth).flatMap(readSettings))
    if (SECRET_SETTING.test(name)) sensitive.addHeaders([{ name: "authorization", value }]);
  if (!type || type === "inherit") return undefined;
  const settings = new Map(readSettings(own(auth, type)));
  const setting = (name: string) => fillVariables(settings.get(name) ?? "", variables);

  switch (type) {
    case "noauth":
      return [];
    case "apikey":
      return [
        keyScheme(setting("in") === "query" ? "query" : "header", setting("key") || "X-API-Key", setting("value")),
      ];
    case "oauth2":
      return [readOAuth(setting, sensitive) ?? httpScheme("bearer")];
    case "awsv4":
      return [AWS_SCHEME];
    default:
      return [httpScheme(own(HTTP_SCHEMES, type) ?? "bearer")];
  }
}

const HTTP_SCHEMES: Record<string, string> = {
  basic: "basic",
  digest: "digest",
  ntlm: "ntlm",
  hawk: "hawk",
  oauth1: "oauth",
  edgegrid: "eg1-hmac-sha256",
};

function readOAuth(setting: (name: string) => string, sensitive: Sensitive): NamedScheme | undefined {
  function readUrl(name: string): string | undefined {
    const address = parseAddress(setting(name));
    const url = address && [address.origin, ...address.segments].join("/");
    return url && /^https?:[^{]*$/.test(url) && !sensitive.isIn(url) && !looksRandom(url) ? url : undefined;
  }
  const tokenUrl = readUrl("accessTokenUrl");
  const authorizationUrl = readUrl("authUrl");
  if (!tokenUrl) return undefined;
  const flows =
    authorizationUrl && setting("grant_type") !== "client_credentials"
      ? { authorizationCode: { authorizationUrl, tokenUrl, scopes: {} } }
      : { clientCredentials: { tokenUrl, scopes: {} } };
  return { name: "oauth2", definition: { type: "oauth2", flows } };
}
