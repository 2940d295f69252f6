import { ConfigError, NetworkError, toError } from "../base/errors.ts";
import { hashText } from "../base/hash.ts";
import type { Secrets } from "../base/secrets.ts";
import { variableName } from "../base/text.ts";
import { acceptsStoredCredentials, type Endpoint } from "../config/endpoint.ts";
import type { NamedProfile } from "../config/profiles.ts";
import type { Source, Variables } from "../config/variables.ts";
import type { Host } from "../host/host.ts";
import type { Sending } from "../http/send.ts";
import { originOf } from "../model/http.ts";
import type { Api } from "../model/operation.ts";
import { type Authority, authorityFor, type Client, type OAuthSettings } from "./oauth/settings.ts";
import type { Grant, Grants, LoginFiles, Obtain } from "./oauth/store.ts";
import { slotOf } from "./slots.ts";

/** The time limit and the trace of the call that a token request is made for. */
export type RequestLimits = Pick<Sending, "limits" | "observe">;

/** What an app's credentials are worked out from. */
export interface AuthContext {
  host: Host;
  bin: string;
  variables: Variables;
  profile?: NamedProfile;
  oauth?: OAuthSettings;
  secrets: Secrets;
  files: LoginFiles;
  grants: Grants;
  /** For every OAuth request. */
  headers: Record<string, string>;
  watch: RequestLimits;
  /** These two are absent until a first catalog exists, unless the app was given a base URL. */
  endpoint(): Endpoint | undefined;
  api(): Api | undefined;
  /** The document's schemes. With no catalog for this account yet, the OAuth ones that were pinned. */
  schemes(): Promise<Api["schemes"]>;
}

/** One credential that is at hand, or can be had without a person. */
export interface CredentialSource {
  /** `either` is a token or a key, as the document wants. A `username` has no password. `named` is for one scheme. */
  kind: "bearer" | "key" | "either" | "basic" | "username" | "named";
  scheme?: string;
  source: Source | "app" | "token_command" | "login";
  /** The variables that hold it. */
  variables?: string[];
  /** Whose it is. It stays the same when a token is renewed. */
  account: string;
  /** Absent if the login has just ended. */
  value(watch?: RequestLimits): string | Promise<string | undefined>;
  /** After a 401: a value to try in place of this one. */
  renew?(rejected: string, watch?: RequestLimits): Promise<string | undefined>;
  grant?(): Promise<Grant | undefined>;
}

export const loginKey = ({ url }: Endpoint): string => `${originOf(url)} login`;

/**
 * The only place that credentials may come from, if there is one: a profile with its own base URL, even where a variable
 * overrides that URL, or else `./.env` if the URL is from there.
 */
export function ownPlace({ profile, endpoint }: AuthContext): "profile" | "./.env" | undefined {
  const base = endpoint();
  if (profile?.baseUrl && !base?.gateway) return "profile";
  return base?.source === "./.env" ? base.source : undefined;
}

/** A variable that may be used with the endpoint. */
export const lookUp = (setting: AuthContext, suffix: string): ReturnType<Variables["find"]> =>
  setting.variables.find(suffix, ownPlace(setting));

export const schemeSuffix = (scheme: string): string => `AUTH_${variableName(scheme)}`;

export const scopeOf = (setting: AuthContext): string | undefined =>
  lookUp(setting, "SCOPE")?.value ?? setting.oauth?.scope;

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

/** The credentials that variables hold, in the order in which they win. */
export async function fromVariables(setting: AuthContext): Promise<CredentialSource[]> {
  const { variables, secrets } = setting;
  const endpoint = setting.endpoint();
  const fixed = (
    kind: CredentialSource["kind"],
    source: Source,
    suffixes: string[],
    value: string,
  ): CredentialSource => {
    secrets.add(value);
    return { kind, source, variables: suffixes.map(variables.nameOf), account: value, value: () => value };
  };
  const basic = (pair: string) => Buffer.from(pair).toString("base64");
  function single(kind: CredentialSource["kind"], suffix: string, isBasic = false): CredentialSource | undefined {
    const found = lookUp(setting, suffix);
    if (!found) return undefined;
    const value = checkedToken(found.value, variables.nameOf(suffix), secrets);
    if (isBasic) secrets.add(value.slice(value.indexOf(":") + 1));
    return fixed(kind, found.source, [suffix], isBasic && value.includes(":") ? basic(value) : value);
  }
  if (endpoint?.gateway) return [single("bearer", "GATEWAY_TOKEN")].filter((one) => one !== undefined);

  // Spelling each scheme's variable takes a noticeable part of a call, and few users set one.
  const schemes = variables.layers.some(({ hasAny }) => hasAny("AUTH_")) ? setting.api()?.schemes : undefined;
  const named = Object.entries(schemes ?? {}).map(([scheme, declared]) => {
    const isBasic = slotOf(scheme, declared).takes === "basic";
    const found =
      single("named", schemeSuffix(scheme), isBasic) ?? single("named", `AUTH_${scheme.toUpperCase()}`, isBasic);
    return found && { ...found, scheme };
  });
  const [user, password] = [lookUp(setting, "USERNAME"), lookUp(setting, "PASSWORD")];
  const secret = password ?? user;
  const pair = basic(`${user?.value ?? ""}:${password?.value ?? ""}`);
  secrets.add(password?.value);
  const chain = [
    ...named,
    single("bearer", "TOKEN"),
    single("key", "API_KEY"),
    secret && fixed(password ? "basic" : "username", secret.source, ["USERNAME", "PASSWORD"], pair),
    await fromClient(setting),
  ].filter((one) => one !== undefined);
  const places = [...variables.layers.map(({ source }) => source), "app"];
  return chain.sort((a, b) => places.indexOf(a.source) - places.indexOf(b.source));
}

/** A token without the white space that files and programs leave around it. `what` says where it came from. */
export function checkedToken(text: string, what: string, secrets: Secrets): string {
  const token = text.trim();
  secrets.add(token);
  // A server may echo `Bearer abc` as `abc`.
  secrets.add(token.split(" ").at(-1));
  if (token && !/[^ -~\xa0-\uffff]/.test(token)) return token;
  const fault = token ? "holds a line break or a control character" : "is empty";
  throw new ConfigError({ subtype: "invalid_credential", message: `${what} ${fault}.` });
}

export const clientAccount = ({ id }: Client): string => `client ${id}`;

const oauth = () => import("./oauth/requests.ts");

async function fromClient(setting: AuthContext): Promise<CredentialSource | undefined> {
  const [client, endpoint] = [serviceClient(setting), setting.endpoint()];
  if (!client || !endpoint) return undefined;
  const authority = authorityFor(["client_credentials"], setting.oauth, await setting.schemes(), endpoint);
  return authority && clientCredential(setting, endpoint, authority, client);
}

function clientCredential(
  setting: AuthContext,
  endpoint: Endpoint,
  authority: Authority,
  client: Client,
): CredentialSource {
  const scope = scopeOf(setting);
  const issuer = authority.server.token ?? authority.discovery;
  // The hash only keeps a token from outliving the secret or the scope that it was issued for.
  const key = `${originOf(endpoint.url)} client ${client.id} ${issuer} ${hashText(`${client.secret} ${scope}`)}`;
  const obtain = async (watch?: RequestLimits) =>
    (await oauth()).clientGrant({ ...setting, watch: watch ?? setting.watch }, authority, client, scope);
  const kept = renewable(setting, key, (watch) => () => obtain(watch));
  // Such a token can always be had again, so a folder that cannot be written to only costs time.
  let unkept: string | undefined;
  const orUnkept = (watch?: RequestLimits) => async (thrown: unknown) => {
    if (toError(thrown).subtype !== "unwritable_file") throw thrown;
    return (unkept = (await obtain(watch)).accessToken);
  };
  return {
    kind: "bearer",
    source: lookUp(setting, "CLIENT_SECRET")?.source ?? "app",
    variables: ["CLIENT_ID", "CLIENT_SECRET"].map(setting.variables.nameOf),
    account: clientAccount(client),
    grant: kept.grant,
    value: (watch) => unkept ?? kept.value(watch).catch(orUnkept(watch)),
    renew: (rejected, watch) => kept.renew(rejected, watch).catch(orUnkept(watch)),
  };
}

const renewable = ({ grants }: AuthContext, key: string, obtain: (watch?: RequestLimits) => Obtain) => ({
  grant: () => grants.find(key),
  async value(watch?: RequestLimits) {
    const grant = await grants.fresh(key, obtain(watch));
    // A renewal may outlast the time limit, but no request is started after it.
    if (Date.now() < (watch?.limits.deadline ?? Infinity)) return grant?.accessToken;
    const message = "--max-time ran out before the request could be sent.";
    throw new NetworkError({ subtype: "timeout", message, hint: "Allow more time with --max-time SECONDS." });
  },
  renew: async (rejected: string, watch?: RequestLimits) =>
    (await grants.after(rejected, key, obtain(watch)))?.accessToken,
});

/** The login that was stored for the endpoint's origin. */
export async function fromLogin(setting: AuthContext): Promise<CredentialSource | undefined> {
  const endpoint = setting.endpoint();
  const grant = endpoint && acceptsStoredCredentials(endpoint) && (await setting.grants.find(loginKey(endpoint)));
  if (!grant) return undefined;
  const refresh =
    (watch = setting.watch): Obtain =>
    async (old) =>
      old && (await oauth()).refreshedGrant({ ...setting, watch }, old);
  return {
    kind: grant.parties ? "bearer" : "either",
    source: "login",
    account: grant.account ?? grant.accessToken,
    ...(grant.refreshToken
      ? renewable(setting, loginKey(endpoint), refresh)
      : { value: () => grant.accessToken, grant: async () => grant }),
  };
}
