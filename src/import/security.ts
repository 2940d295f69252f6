/** Recognises how a request authenticates. Only the places of credentials are kept. */
import { kebab } from "../base/text.ts";
import { type Field, type NamedScheme, parseCookies, type Sample } from "./sample.ts";
import { isCredentialName, isFieldName, looksRandom } from "./sensitive.ts";

export const httpScheme = (scheme: string): NamedScheme => ({ name: scheme, definition: { type: "http", scheme } });

export const AWS_SCHEME: NamedScheme = {
  name: "sigv4",
  definition: { type: "apiKey", in: "header", name: "Authorization", "x-amazon-apigateway-authtype": "awsSigv4" },
};

/** The word before a credential, and perhaps a parameter, as in `SSWS …` or `Token token="…"`. */
const PREFIX = /^([A-Za-z][A-Za-z\d-]{1,24}) +(?=\S)(?:((?:token|key|api_?key)=)("?))?/i;

export function keyScheme(place: string, name: string, value = ""): NamedScheme {
  const definition = { type: "apiKey", in: place, name };
  const [, word, parameter = "", quote = ""] = (place === "header" && PREFIX.exec(value)) || [];
  if (!word || looksRandom(word) || /^(your|my|insert)$/i.test(word)) return { name: kebab(name), definition };
  // OpenAPI has no field for a prefix. Reins reads it from a description in this form.
  const description = `Sent as \`${name}: ${word} ${parameter}${quote}<key>${quote}\`.`;
  return { name: kebab(/^authorization$/i.test(name) ? word : name), definition: { ...definition, description } };
}

function readAuthorization(value: string): NamedScheme {
  const word = /^\S+/.exec(value)?.[0].toLowerCase() ?? "";
  if (["bearer", "basic", "digest", "negotiate", "ntlm"].includes(word)) return httpScheme(word);
  return word === "aws4-hmac-sha256" ? AWS_SCHEME : keyScheme("header", "Authorization", value);
}

const isGuard = (name: string) => /[cx]srf|verification-?token|antiforgery/i.test(name);

/** A header or a parameter that ends in `key` may also be one of these. */
const OTHER_KEY = /(idempotency|cache|partition|routing|sort|row|websocket|project|issue|object|public)-key$/;

const mayBeKey = ({ name, value }: Field) =>
  /(^|-)(key|appid)$/.test(kebab(name)) &&
  !OTHER_KEY.test(kebab(name)) &&
  (looksRandom(value) || /^[{<$]|key/i.test(value));

const isKeyHeader = (field: Field) =>
  !/^((proxy-)?authorization|cookie|x-amz-.*)$/i.test(field.name) && (isCredentialName(field.name) || mayBeKey(field));

/** A password or a signature in a query is an input of one call. */
const isKeyParameter = (field: Field) =>
  (isCredentialName(field.name) && /key|token|auth|jwt/i.test(field.name)) || mayBeKey(field);

/** Analytics and load balancers set these. */
const UNRELATED_COOKIE = /^(_(?!_host-|_secure-|\w*session$)|ajs_|amp_|mp_|intercom|optanon|awsalb|cf_)|^_hj/i;

function findSessionCookie(headers: Field[]): Field | undefined {
  const cookies = headers
    .filter(({ name }) => /^cookie$/i.test(name))
    .flatMap(({ value }) => parseCookies(value))
    .filter(({ name }) => !UNRELATED_COOKIE.test(name) && !isGuard(name) && isFieldName(name));
  return (
    cookies.find(({ name }) => /sess|sid$|auth|token|jwt|login|identity/i.test(name)) ??
    cookies.find(({ value }) => looksRandom(value))
  );
}

/** The schemes that a request uses together. Cookies and query parameters count only where no header does the job. */
export function findSchemes({ schemes = [], headers: listed, query, user }: Sample): NamedScheme[] {
  const isUsable = ({ name, isDisabled }: Field) => !isDisabled && isFieldName(name);
  const headers = listed.filter(({ isDisabled }) => !isDisabled);
  const authorization = headers.find(({ name, value }) => value && /^authorization$/i.test(name));
  const keys = headers.filter((header) => isKeyHeader(header) && isUsable(header));
  const asSchemes = (fields: Field[]) => fields.map(({ name, value }) => keyScheme("header", name, value));
  const found = [...schemes, ...asSchemes(keys.filter(({ name }) => !isGuard(name)))];
  if (authorization && !schemes.some(({ definition }) => definition.type !== "mutualTLS" && !definition.in))
    found.unshift(readAuthorization(authorization.value));
  else if (user) found.unshift(httpScheme("basic"));
  if (found.length) return [...new Map(found.map((scheme) => [scheme.name, scheme])).values()];

  const parameters = query.filter((field) => isKeyParameter(field) && isUsable(field));
  if (parameters.length) return parameters.map(({ name }) => keyScheme("query", name));
  const cookie = findSessionCookie(headers);
  return cookie ? [keyScheme("cookie", cookie.name), ...asSchemes(keys)] : [];
}
