/** Refuses a request in which the marker of a redacted value stands for the value. */
import type { Session } from "../app/types.ts";
import { ValidationError } from "../base/errors.ts";
import { isObject, tryParseJson } from "../base/json.ts";
import { REDACTED } from "../base/secrets.ts";
import { decode, splitUrl } from "../base/url.ts";
import { type HttpRequest, isUpload, mediaKind } from "../model/http.ts";
import type { Operation } from "../model/operation.ts";

/**
 * Call it once the credentials are in the request, since a marker in a credential's own parameter has then been
 * replaced.
 */
export function refuseRedacted(session: Session, request: HttpRequest, operation?: Operation): void {
  const place = findInUrl(session, request.url, operation) ?? findInHeaders(request) ?? findInBody(request);
  if (!place) return;
  const allowed = session.variables.find("ALLOW_REDACTED")?.value;
  if (allowed && !/^(0|false|no|off)$/i.test(allowed)) return;
  throw new ValidationError({
    subtype: "redacted_value",
    message: `${place} holds ${REDACTED}, which stands for a secret that was hidden, so the request was not sent.`,
    hint: `Put the real value there, or leave it out. To send that very text, set ${session.variables.nameOf("ALLOW_REDACTED")}=1.`,
  });
}

/** A marker that is a whole value, or a part of one word such as a URL. One inside a sentence is the user's own text. */
const isRedacted = (text: string) =>
  text.includes(REDACTED) && !/\s/.test(text.trim().replace(/^(Bearer|Basic|Token) /i, ""));

function findInUrl(session: Session, url: string, operation?: Operation): string | undefined {
  const { path, query } = splitUrl(url);
  if (decode(path).includes(REDACTED)) return "The path";
  // A gateway leaves the marker in the API's next-page links, in a parameter that its document does not show.
  const isFromGateway = (name: string) =>
    session.knownEndpoint()?.gateway && !operation?.parameters.some((parameter) => parameter.name === name);
  const name = findInForm(query).find((found) => !isFromGateway(found));
  return name === undefined ? undefined : `The query parameter "${name}"`;
}

/** The names of the pairs whose values are redacted. */
function findInForm(form: string): string[] {
  if (!form.includes("redacted")) return [];
  return [...new URLSearchParams(form)].filter(([, value]) => isRedacted(value)).map(([name]) => name);
}

function findInHeaders({ headers }: HttpRequest): string | undefined {
  const name = Object.entries(headers).find(([, value]) => decode(value).includes(REDACTED))?.[0];
  return name && `The header "${name}"`;
}

/** A marker between quotes or tags, or after a name, in a body that is neither JSON nor a form. */
const MARKER_AS_VALUE = /(^|["'>=]|: )\[redacted\]\**(["'<&]|$)/m;

function findInBody({ headers, body }: HttpRequest): string | undefined {
  // A multipart body's preview has its fields. A file is sent as it is.
  if (isUpload(body)) return findInValue(body.preview, "body");
  if (!(typeof body === "string" || Buffer.isBuffer(body)) || !body.includes("redacted")) return undefined;
  const text = body.toString();
  const kind = mediaKind(headers["content-type"]);
  const json = kind === "json" ? tryParseJson(text) : undefined;
  if (json !== undefined) return findInValue(json, "body");
  if (kind !== "form") return MARKER_AS_VALUE.test(text) ? "The body" : undefined;
  const [name] = findInForm(text);
  return name === undefined ? undefined : `The field "body.${name}"`;
}

function findInValue(value: unknown, path: string): string | undefined {
  if (typeof value === "string") return isRedacted(value) ? `The field "${path}"` : undefined;
  if (!isObject(value) && !Array.isArray(value)) return undefined;
  for (const [key, field] of Object.entries(value)) {
    const found = findInValue(key, path) ?? findInValue(field, `${path}.${key}`);
    if (found) return found;
  }
  return undefined;
}
