import { createCredentials } from "../auth/credentials.ts";
import { createGrants, fileTokenStore, loginFiles, type TokenStore } from "../auth/oauth/store.ts";
import { ConfigError } from "../base/errors.ts";
import { createSecrets } from "../base/secrets.ts";
import { type CatalogCache, createCatalogCache } from "../catalog/cache.ts";
import { pins } from "../catalog/source.ts";
import { type Endpoint, endpointFrom, hideCredentialsIn } from "../config/endpoint.ts";
import { findProfile } from "../config/profiles.ts";
import { loadVariables, type Variables } from "../config/variables.ts";
import type { Host } from "../host/host.ts";
import { DEFAULT_IDLE, defaultHeaders } from "../http/send.ts";
import { catalogSource } from "./document.ts";
import type { App, Session } from "./types.ts";

export interface SessionOptions {
  /** Replaces the app's own token file, which it is given, with another store. */
  tokenStore?(file: TokenStore): TokenStore;
  /** Throws if credentials may not go to an origin that is only presumed to be the API's. */
  checkPresumed?(origin: string): Promise<void>;
  /** `reins add` is about to replace the app, so its cached catalog says nothing about where credentials go. */
  isBeingAdded?: boolean;
}

/** An app that names only its issuer may call that issuer with its login. */
const issuerEndpoint = ({ document, oauth }: App): Endpoint | undefined =>
  !document && oauth?.baseUrl ? { url: oauth.baseUrl, source: "app" } : undefined;

/** Any place can turn it on, and none can turn it off. */
export const isReadOnly = (app: App, { layers }: Variables): boolean =>
  app.readOnly || layers.some(({ get }) => !/^(0|false|no|off)$/i.test(get("READ_ONLY") ?? "0"));

/** `reins` itself has no profiles: each of its registered apps has its own. */
const profileHint = ({ appNames, bin }: App): string =>
  appNames
    ? `A profile belongs to one app. Run \`${bin} NAME … --profile PROFILE\`, or set that app's variable, such as SHOP_PROFILE for shop.`
    : `${bin} profile set --help`;

/** Reads an app's settings and opens its cached catalog. Nothing is downloaded or compiled until a command needs it. */
export async function openSession(
  app: App,
  host: Host,
  profileName?: string,
  options: SessionOptions = {},
): Promise<Session> {
  const variables = await loadVariables(host, app.envPrefix, app.envNames);
  const folders = app.folders(host);
  const chosen = profileName ?? variables.findTrusted("PROFILE");
  const profile = chosen === undefined ? undefined : await findProfile(folders.state, chosen, profileHint(app));
  const secrets = createSecrets();
  const urls = [app.document?.source, app.document?.overlay, app.endpoint?.url, profile?.baseUrl];
  hideCredentialsIn([...urls, variables.find("BASE_URL")?.value], secrets);
  const files = loginFiles(folders.state, app.oauth?.credentialNamespace ?? app.name, profile?.name);
  const file = fileTokenStore(files.credentials);
  const others = new Map<string, Promise<Session>>();
  let cache: CatalogCache | undefined;
  let configured: { endpoint?: Endpoint } | undefined;
  let presumed: Endpoint | undefined;

  function knownEndpoint(): Endpoint | undefined {
    // A bad URL in a variable throws here, and not at the start, so that help still works.
    configured ??= {
      endpoint: profile?.baseUrl ? { url: profile.baseUrl, source: "profile" } : endpointFrom(variables),
    };
    const fromDocument = cache?.stored?.meta.baseUrl;
    return configured.endpoint ?? app.endpoint ?? (fromDocument ? { url: fromDocument, source: "document" } : presumed);
  }

  const session: Session = {
    app,
    host,
    folders,
    variables,
    profile,
    secrets,
    readOnly: isReadOnly(app, variables),
    credentials: createCredentials({
      host,
      bin: app.bin,
      oauth: app.oauth,
      variables,
      profile,
      secrets,
      files,
      grants: createGrants(options.tokenStore?.(file) ?? file, secrets),
      headers: defaultHeaders(app),
      watch: { limits: { idle: DEFAULT_IDLE } },
      isBeingAdded: options.isBeingAdded,
      endpoint: () => knownEndpoint() ?? issuerEndpoint(app),
      api: () => cache?.stored?.meta.api,
      schemes: async () => (cache?.stored?.meta.api ?? (await pins(folders.state).read()))?.schemes ?? {},
    }),
    catalogCache: () => opening,
    catalog: async () => (await opening)?.current(),
    staleness: () => cache?.stale,
    knownEndpoint,
    async endpoint() {
      if (!knownEndpoint()) await session.catalog();
      const endpoint = knownEndpoint();
      if (endpoint) return endpoint;
      throw new ConfigError({
        subtype: "no_base_url",
        message: `Nothing says where the API of ${app.name} is.`,
        hint: `Set ${variables.nameOf("BASE_URL")}.`,
      });
    },
    async presumeApiAt(url) {
      await options.checkPresumed?.(url);
      presumed = { url, source: "app" };
    },
    withProfile(name) {
      if (name === profile?.name) return Promise.resolve(session);
      const other = others.get(name) ?? openSession(app, host, name);
      others.set(name, other);
      return other;
    },
  };

  const hasCache = app.document && !options.isBeingAdded;
  const opening = hasCache ? catalogSource(session).then(createCatalogCache) : Promise.resolve(undefined);
  // A failure, such as a malformed token, is thrown again to the commands that need the catalog.
  cache = await opening.catch(() => undefined);
  return session;
}
