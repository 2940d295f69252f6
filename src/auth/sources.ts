/** What a credential is, and how one is read from an app's variables. */
import { ConfigError } from "../base/errors.ts";
import type { Secrets } from "../base/secrets.ts";
import { variableName } from "../base/text.ts";
import type { Endpoint } from "../config/endpoint.ts";
import type { NamedProfile } from "../config/profiles.ts";
import type { Source, Variables } from "../config/variables.ts";
import type { Host } from "../host/host.ts";
import type { Sending } from "../http/send.ts";
import { originOf, type TlsOptions } from "../model/http.ts";
import type { Api } from "../model/operation.ts";
import type { Client, OAuthSettings } from "./oauth/settings.ts";
import type { Grant, Grants, LoginFiles } from "./oauth/store.ts";

/** The time limit and the trace of the call that a token request is made for. */
export type RequestLimits = Pick<Sending, "limits" | "observe">;

/** Everything that an app's credentials depend on. */
export interface AuthContext {
  host: Host;
  bin: string;
  variables: Variables;
  profile?: NamedProfile;
  oauth?: OAuthSettings;
  secrets: Secrets;
  files: LoginFiles;
  grants: Grants;
  /** The headers of every OAuth request. */
  headers: Record<string, string>;
  watch: RequestLimits;
  /** `reins add` is reading the app's document, so hints may not name the app's own commands yet. */
  isBeingAdded?: boolean;
  /** Absent until a first catalog exists, unless the app was given a base URL. */
  endpoint(): Endpoint | undefined;
  /** Absent until a first catalog exists. */
  api(): Api | undefined;
  /** The document's schemes. If this account has no catalog yet, the OAuth schemes that were pinned. */
  schemes(): Promise<Api["schemes"]>;
  /** The app's private authority and, if the URL is on the API's origin, its client certificate. */
  tlsFor(url: string): Promise<TlsOptions | undefined>;
}

/** A credential that is set, or that can be fetched without asking a person. */
export interface CredentialSource {
  /** `either` is a token or a key, as the document wants. A `username` has no password. `named` is for one scheme. */
  kind: "bearer" | "key" | "either" | "basic" | "username" | "named" | "aws" | "certificate";
  scheme?: string;
  source: Source | "app" | "profile" | "token_command" | "login";
  /** The variables that hold it. */
  variables?: string[];
  /** Identifies whose it is, and does not change when a token is renewed. */
  account: string;
  /** The secret. It is absent if the login has just ended. */
  value(watch?: RequestLimits): string | Promise<string | undefined>;
  /** After a 401, resolves to a value to try in place of the rejected one. */
  renew?(rejected: string, watch?: RequestLimits): Promise<string | undefined>;
  grant?(): Promise<Grant | undefined>;
  /** What a signature names beside the secret key. */
  aws?: { accessKeyId: string; sessionToken?: string };
  /** Reads a client certificate and its key. */
  identity?(): Promise<TlsOptions>;
}

export const loginKey = ({ url }: Endpoint): string => `${originOf(url)} login`;

/** A base URL from a profile or from `./.env` gets only the credentials that come from that same place. */
export function ownPlace({ endpoint }: AuthContext): "profile" | "./.env" | undefined {
  const source = endpoint()?.source;
  return source === "profile" || source === "./.env" ? source : undefined;
}

/** A variable, if it may be used with the endpoint. */
export const lookUp = (setting: AuthContext, suffix: string): ReturnType<Variables["find"]> =>
  setting.variables.find(suffix, ownPlace(setting));

export const schemeSuffix = (scheme: string): string => `AUTH_${variableName(scheme)}`;

export const scopeOf = (setting: AuthContext): string | undefined =>
  lookUp(setting, "SCOPE")?.value ?? setting.oauth?.scope;

export const CLIENT_VARIABLES = ["CLIENT_ID", "CLIENT_SECRET"];

/** The OAuth client that the variables name, or else the app's own. */
export function clientOf(setting: AuthContext): Client | undefined {
  const { clientId, clientSecret, clientAuth: auth } = setting.oauth ?? {};
  const id = lookUp(setting, "CLIENT_ID")?.value.trim() ?? clientId;
  const isOwn = id === clientId && !ownPlace(setting);
  const secret = lookUp(setting, "CLIENT_SECRET")?.value.trim() ?? (isOwn ? clientSecret : undefined);
  setting.secrets.add(secret);
  return id ? { id, secret, auth } : undefined;
}

/** The client, if it is to get tokens by itself. An app's own secret may be only for its logins. */
export function serviceClient(setting: AuthContext): Client | undefined {
  const client = clientOf(setting);
  const isMeant = lookUp(setting, "CLIENT_SECRET") || setting.oauth?.flow === "client_credentials";
  return client?.secret && isMeant ? client : undefined;
}

/** Trims the white space that files and programs leave around a token. `what` says where it came from. */
export function checkedToken(text: string, what: string, secrets: Secrets): string {
  const token = text.trim();
  secrets.add(token);
  // A server may echo `Bearer abc` as `abc`.
  secrets.add(token.split(" ").at(-1));
  if (token && !/[^ -~\xa0-\uffff]/.test(token)) return token;
  const fault = token ? "holds a line break or a control character" : "is empty";
  throw new ConfigError({ subtype: "invalid_credential", message: `${what} ${fault}.` });
}

/** Reads a credential that one variable holds whole. `encode` turns its text into what is sent. */
export function readVariable(
  setting: AuthContext,
  kind: CredentialSource["kind"],
  suffix: string,
  encode = (text: string) => text,
): CredentialSource | undefined {
  const found = lookUp(setting, suffix);
  if (!found) return undefined;
  const variable = setting.variables.nameOf(suffix);
  const value = encode(checkedToken(found.value, variable, setting.secrets));
  return { kind, source: found.source, variables: [variable], account: value, value: () => value };
}

/** Encodes `user:password` for Basic. Text with no colon is taken to be encoded already. */
export function encodeBasic(pair: string, secrets: Secrets): string {
  if (!pair.includes(":")) return pair;
  const encoded = Buffer.from(pair).toString("base64");
  secrets.add(pair.slice(pair.indexOf(":") + 1));
  secrets.add(encoded);
  return encoded;
}

export const BASIC_VARIABLES = ["USERNAME", "PASSWORD"];

export function readPassword(setting: AuthContext): CredentialSource | undefined {
  const user = lookUp(setting, "USERNAME");
  const password = lookUp(setting, "PASSWORD");
  const source = (password ?? user)?.source;
  if (!source) return undefined;
  const value = encodeBasic(`${user?.value ?? ""}:${password?.value ?? ""}`, setting.secrets);
  const variables = BASIC_VARIABLES.map(setting.variables.nameOf);
  return { kind: password ? "basic" : "username", source, variables, account: value, value: () => value };
}

export const AWS_VARIABLES = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"];

/** Other programs use these variables too, so they are read only if the document asks for a signature. */
export function readAwsKeys(setting: AuthContext): CredentialSource | undefined {
  const { variables, secrets } = setting;
  if (!Object.values(setting.api()?.schemes ?? {}).some(({ aws }) => aws?.version === 4)) return undefined;
  const place = ownPlace(setting);
  // The parts of a key belong together, so all come from the first place that has one of them.
  const layer = variables.layers.find(({ source, get }) => source === (place ?? source) && AWS_VARIABLES.some(get));
  if (!layer) return undefined;
  const read = (name: string) => {
    const text = layer.get(name);
    return text && checkedToken(text, name, secrets);
  };
  const accessKeyId = layer.get("AWS_ACCESS_KEY_ID")?.trim();
  const secret = read("AWS_SECRET_ACCESS_KEY");
  const aws = accessKeyId && { accessKeyId, sessionToken: read("AWS_SESSION_TOKEN") };
  if (aws && secret)
    return {
      kind: "aws",
      source: layer.source,
      variables: AWS_VARIABLES,
      account: accessKeyId,
      aws,
      value: () => secret,
    };
  const [set, missing] = aws ? AWS_VARIABLES : AWS_VARIABLES.toReversed();
  throw new ConfigError({
    subtype: "invalid_credential",
    message: `${set} is set (in ${layer.source === "environment" ? "the environment" : layer.source}), but ${missing} is not.`,
    hint: `Set ${missing} in the same place.`,
  });
}
