/** Reads a HAR capture, and tells its API calls from the rest of a browser's traffic. */
import { isObject, type JsonObject, valueAt } from "../base/json.ts";
import { mediaKind } from "../model/http.ts";
import { arrayOf, objectOf, stringOf } from "../openapi/parse.ts";
import {
  type Address,
  badImport,
  cleanMediaType,
  countIn,
  type Field,
  findHeader,
  type Gathered,
  parseAddress,
  parseBody,
  type Sample,
  type SampleBody,
  type SampleReply,
  startsAsJson,
} from "./sample.ts";
import type { Sensitive } from "./sensitive.ts";

/** Empties the capture's list of entries as it goes, so that a large one is not held twice. */
export function readHar(har: unknown, file: string, gathered: Gathered, sensitive: Sensitive): void {
  const entries = arrayOf(valueAt(har, ["log", "entries"])).reverse();
  for (let number = 1; entries.length; number++) {
    const entry = objectOf(entries.pop());
    const url = stringOf(objectOf(entry.request).url);
    if (!url) throw badImport(`${file}, entry ${number}: the request has no URL.`);
    const address = /^https?:/i.test(url) ? parseAddress(url) : undefined;
    if (address) gathered.samples.push(readEntry(entry, address, sensitive));
    else countIn(gathered.leftOut, "not_http");
  }
}

function readEntry(entry: JsonObject, { origin, segments, query, user }: Address, sensitive: Sensitive): Sample {
  const request = objectOf(entry.request);
  const response = objectOf(entry.response);
  const headers = readHeaders(request, "cookie");
  const replyHeaders = readHeaders(response, "set-cookie");
  sensitive.addHeaders(replyHeaders);
  const reply = readReply(response, replyHeaders);
  const sample: Sample = {
    source: "har",
    method: (stringOf(request.method) ?? "get").toLowerCase(),
    origin,
    segments,
    rootLength: 0,
    query,
    user,
    headers,
    body: readBody(objectOf(request.postData), headers),
    replies: [reply],
    leftOutAs: undefined,
  };
  // Chrome records what a request was for, and Firefox's requests say so themselves.
  const purpose = stringOf(entry._resourceType) ?? findHeader(headers, "sec-fetch-dest") ?? "";
  sample.leftOutAs = classify(sample, reply, purpose.toLowerCase());
  return sample;
}

const isPair = (value: unknown): value is Field =>
  isObject(value) && typeof value.name === "string" && typeof value.value === "string";

const readParams = (list: unknown): Field[] =>
  arrayOf(list)
    .filter(isObject)
    .map(({ name, value, fileName }) => ({ name: `${name}`, value: `${value ?? ""}`, isFile: fileName !== undefined }));

/** A list that is well formed, as nearly all are, is used as it is. */
function readPairs(given: unknown): Field[] {
  const list = arrayOf(given);
  return list.every(isPair) ? list : readParams(list);
}

/** Some tools list cookies only apart from the headers. */
function readHeaders(message: JsonObject, cookieHeader: string): Field[] {
  const headers = readPairs(message.headers);
  const cookies = readPairs(message.cookies);
  if (!cookies.length || findHeader(headers, cookieHeader)) return headers;
  return [...headers, ...cookies.map(({ name, value }) => ({ name: cookieHeader, value: `${name}=${value}` }))];
}

function readBody({ mimeType, text, params }: JsonObject, headers: Field[]): SampleBody | undefined {
  const contentType = stringOf(mimeType) ?? findHeader(headers, "content-type");
  const body = typeof text === "string" && text ? parseBody(contentType, text) : undefined;
  if (body && body.fields?.length !== 0) return body;
  const fields = readParams(params);
  return fields.length ? { ...parseBody(contentType, ""), fields } : body;
}

function readReply(response: JsonObject, headers: Field[]): SampleReply {
  const { mimeType, text, encoding } = objectOf(response.content);
  const mediaType = cleanMediaType(stringOf(mimeType)) || cleanMediaType(findHeader(headers, "content-type"));
  const status = Number(response.status) || 0;
  const isText = !mediaType || ["json", "text"].includes(mediaKind(mediaType));
  if (typeof text !== "string" || !isText) return { status, mediaType, text: "" };
  return { status, mediaType, text: encoding === "base64" ? Buffer.from(text, "base64").toString() : text };
}

const ASSET_PURPOSE = /^(script|style(sheet)?|image|font|media|audio|video|manifest|texttrack|\w*worker)$/;
const ASSET_TYPE = /^(image|font|audio|video)\/|(css|javascript|ecmascript|wasm|font-\w+|manifest\+json)$/;
const ASSET_PATH =
  /\.([cm]?js|css|map|png|jpe?g|gif|svg|ico|webp|avif|woff2?|[ot]tf|eot|wasm|webmanifest)$|(^|\/)manifest\.json$|^(static|assets|_next|_nuxt|locales?|i18n)\/.*\.\w+$/i;

function isAsset({ method, headers, segments }: Sample, mediaType: string, purpose: string): boolean {
  // A script that asks for a picture with a token is downloading from the API.
  const isDownload = !!findHeader(headers, "authorization") && /^(xhr|fetch|empty)$/.test(purpose);
  const looksStatic = ASSET_TYPE.test(mediaType) || ASSET_PATH.test(segments.join("/"));
  return ASSET_PURPOSE.test(purpose) || (method === "get" && looksStatic && !isDownload);
}

/** Says why a request is no API call, if it is none. */
function classify(sample: Sample, { status, mediaType, text }: SampleReply, purpose: string): string | undefined {
  const { method, body } = sample;
  if (method === "options") return "preflights";
  if (status === 101 || purpose === "websocket") return "not_http";
  if (/^(ping|beacon|cspviolationreport|csp_report|report)$/.test(purpose)) return "beacons";
  if (isAsset(sample, mediaType, purpose)) return "assets";
  const hasJson = mediaKind(mediaType) === "json" || startsAsJson(text) || body?.json !== undefined;
  if (!hasJson && (/html/.test(mediaType) || /^(document|i?frame)$/.test(purpose))) return "pages";
  if (status === 404 || status === 405) return "not_found";
  return method === "get" && [301, 308].includes(status) ? "redirects" : undefined;
}
