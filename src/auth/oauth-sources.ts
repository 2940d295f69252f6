/** The credentials that are kept in the token store: a client's cached token, and a person's login. */
import { NetworkError, toError } from "../base/errors.ts";
import { hashText } from "../base/hash.ts";
import { acceptsStoredCredentials, type Endpoint } from "../config/endpoint.ts";
import { originOf } from "../model/http.ts";
import { type Authority, authorityFor, type Client } from "./oauth/settings.ts";
import { findLogin, type Obtain } from "./oauth/store.ts";
import {
  type AuthContext,
  CLIENT_VARIABLES,
  type CredentialSource,
  loginKey,
  lookUp,
  type RequestLimits,
  scopeOf,
  serviceClient,
} from "./sources.ts";

export const clientAccount = ({ id }: Client): string => `client ${id}`;

const loadRequests = () => import("./oauth/requests.ts");

/** OAuth client credentials, if they are set and something says where their token comes from. */
export async function fromClient(setting: AuthContext): Promise<CredentialSource | undefined> {
  const client = serviceClient(setting);
  const endpoint = setting.endpoint();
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
  const targets = ["AUDIENCE", "RESOURCE"].flatMap((suffix) => {
    const found = lookUp(setting, suffix);
    return found ? `${suffix}=${found.value}` : [];
  });
  // The hash only keeps a token from outliving the secret, the scope or the audience that it was issued for.
  const terms = hashText([`${client.secret} ${scope}`, ...targets].join(" "));
  const key = `${originOf(endpoint.url)} client ${client.id} ${issuer} ${terms}`;
  const obtain = async (watch = setting.watch) =>
    (await loadRequests()).clientGrant({ ...setting, watch }, authority, client, scope);
  const stored = renewable(setting, key, (watch) => () => obtain(watch));

  // Such a token can always be fetched again, so a folder that cannot be written to only costs time.
  let inMemory: string | undefined;
  const keepInMemory = (watch?: RequestLimits) => async (thrown: unknown) => {
    if (toError(thrown).subtype !== "unwritable_file") throw thrown;
    inMemory = (await obtain(watch)).accessToken;
    return inMemory;
  };
  return {
    kind: "bearer",
    source: lookUp(setting, "CLIENT_SECRET")?.source ?? "app",
    variables: CLIENT_VARIABLES.map(setting.variables.nameOf),
    account: clientAccount(client),
    grant: stored.grant,
    value: (watch) => inMemory ?? stored.value(watch).catch(keepInMemory(watch)),
    renew: (rejected, watch) => stored.renew(rejected, watch).catch(keepInMemory(watch)),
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
  if (!endpoint || !acceptsStoredCredentials(endpoint)) return undefined;
  const grant = await findLogin(setting.grants, loginKey(endpoint));
  if (!grant) return undefined;
  const refresh =
    (watch = setting.watch): Obtain =>
    async (old) =>
      old && (await loadRequests()).refreshedGrant({ ...setting, watch }, old);
  return {
    kind: grant.parties ? "bearer" : "either",
    source: "login",
    account: grant.account ?? grant.accessToken,
    ...(grant.refreshToken
      ? renewable(setting, loginKey(endpoint), refresh)
      : { value: () => grant.accessToken, grant: async () => grant }),
  };
}
