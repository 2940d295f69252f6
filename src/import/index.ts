/** From captures, collections and curl commands to the text of an OpenAPI document. */
import { decodeText } from "../base/encoding.ts";
import { type JsonObject, MAX_DEPTH, whyNotJson } from "../base/json.ts";
import { isAbsoluteUrl } from "../base/url.ts";
import { scanJson } from "../openapi/json-scan.ts";
import { GRAPHQL_ADVICE, recogniseText, recogniseValue } from "../openapi/other-formats.ts";
import { objectOf } from "../openapi/parse.ts";
import { readCurl } from "./curl.ts";
import { writeDocument } from "./document.ts";
import { readHar } from "./har.ts";
import { type Merged, mergeDocument, parseExisting } from "./merge.ts";
import { noteSecrets, observe } from "./observe.ts";
import { readCollection, readEnvironment } from "./postman.ts";
import { badImport, type Gathered, rankCounts, type VariableValues } from "./sample.ts";
import { chooseScope } from "./scope.ts";
import { createSensitive, type Sensitive } from "./sensitive.ts";

export interface ImportFile {
  name: string;
  read(): Promise<Uint8Array>;
}

export interface ImportOptions {
  environment?: ImportFile;
  baseUrl?: string;
  /** The document to merge into. */
  existing?: ImportFile;
  asJson?: boolean;
}

export interface Imported extends Merged {
  server?: string;
  /** How many requests went into the document. */
  calls: number;
  /** The names of the security schemes that they use. */
  schemes: string[];
  leftOut: JsonObject;
  warnings: string[];
}

const MAX_ORIGINS_SHOWN = 20;

export async function importFiles(files: ImportFile[], options: ImportOptions = {}): Promise<Imported> {
  const existing = options.existing && parseExisting(decodeText(await options.existing.read()), options.existing.name);
  const sensitive = createSensitive();
  const gathered: Gathered = { samples: [], leftOut: new Map(), warnings: new Set() };
  const environment = options.environment ? await loadEnvironment(options.environment, sensitive) : new Map();
  for (const file of files) readFile(decodeText(await file.read()), file.name, environment, gathered, sensitive);

  // The base URL is chosen before the bodies are read, and must not hold what a header shows to be a credential.
  for (const { headers } of gathered.samples) sensitive.addHeaders(headers);
  const stated = `${existing?.getIn(["servers", 0, "url"])}`;
  const baseUrl = options.baseUrl ?? (isAbsoluteUrl(stated) && !stated.includes("{") ? stated : undefined);
  const names = files.map(({ name }) => name).join(", ");
  const { server, calls, others, otherOrigins } = chooseScope(gathered, names, sensitive, baseUrl);
  for (const sample of others) noteSecrets(sample, sensitive);

  const document = writeDocument(observe(calls, sensitive), gathered, server, sensitive);
  const schemes = Object.keys(objectOf(objectOf(document.components).securitySchemes));
  if (!server) gathered.warnings.add("The files do not say where the API is. Give --base-url, or --environment.");
  if (!schemes.length && calls.some(({ source }) => source === "har"))
    gathered.warnings.add(
      "No credentials were seen. Chrome leaves them out, unless you export the HAR with sensitive data.",
    );
  const origins = rankCounts(otherOrigins).slice(0, MAX_ORIGINS_SHOWN);
  return {
    ...mergeDocument(document, existing, !!options.asJson),
    server,
    calls: calls.length,
    schemes,
    leftOut: {
      ...Object.fromEntries(rankCounts(gathered.leftOut)),
      other_origins: origins.length ? Object.fromEntries(origins) : undefined,
    },
    warnings: [...gathered.warnings],
  };
}

async function loadEnvironment({ name, read }: ImportFile, sensitive: Sensitive): Promise<VariableValues> {
  const value = parseJsonFile(decodeText(await read()), name);
  if (recogniseValue(value) === "environment") return readEnvironment(value, sensitive);
  throw badImport(`${name} is not a Postman environment: it has no list of "values".`);
}

const FORMATS_HINT = "Give a HAR capture, a Postman collection 2.0 or 2.1, or a file of curl commands.";

function readFile(
  text: string,
  name: string,
  environment: VariableValues,
  gathered: Gathered,
  sensitive: Sensitive,
): void {
  const isJson = /^\s*(\{\s*("|\}|$)|\[\s*[{\]])/.test(text);
  const value = isJson ? parseJsonFile(text, name) : undefined;
  const isDocument = isJson ? objectOf(value).openapi || objectOf(value).swagger : /^(openapi|swagger) *:/m.test(text);
  if (isDocument) throw badImport(`${name} is already an API document.`, { hint: "Register it with `reins add`." });
  switch (isJson ? recogniseValue(value) : recogniseText(text)) {
    case "har":
      readHar(value, name, gathered, sensitive);
      break;
    case "postman":
      if (scanJson(text).tooDeep) throw badImport(`${name} is nested more than ${MAX_DEPTH} deep, which is the limit.`);
      readCollection(value, environment, gathered, sensitive);
      break;
    case "curl":
      readCurl(text, name, environment, gathered, sensitive);
      break;
    case "postman1":
      throw badImport(`${name} is a Postman collection of version 1.`, { hint: "Export it again as version 2.1." });
    case "environment":
      throw badImport(`${name} is a Postman environment.`, {
        hint: "Give it with --environment, beside its collection.",
      });
    case "graphql":
      throw badImport(`${name} is a GraphQL schema, and GraphQL is not supported.`, { hint: GRAPHQL_ADVICE });
    default:
      throw badImport(`${name} ${text.trim() ? "holds no request that Reins can read" : "is empty"}.`, {
        hint: FORMATS_HINT,
      });
  }
}

function parseJsonFile(text: string, name: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    const position = locateFault(text, `${cause}`);
    const before = text.slice(0, position);
    const where = `${name}, line ${before.split("\n").length}, column ${position - before.lastIndexOf("\n")}`;
    if (position >= text.trimEnd().length)
      throw badImport(`${where}: the file is cut off before its JSON ends.`, { hint: "Export it again.", cause });
    const reason = whyNotJson(cause).replace(/( in JSON)? at position.*/s, "");
    throw badImport(`${where}: it is not valid JSON: ${reason}.`, { cause });
  }
}

/** The parser's message gives a position, or else quotes the text around the fault. */
function locateFault(text: string, message: string): number {
  const position = /at position (\d+)/.exec(message)?.[1];
  if (position) return Number(position);
  const [, token = "", excerpt] = /token '(.)', (?:\.\.\.)?"(.*)"(?:\.\.\.)? is not valid JSON/s.exec(message) ?? [];
  return excerpt ? text.indexOf(excerpt) + Math.max(0, excerpt.indexOf(token)) : text.trimEnd().length;
}
