import { join } from "node:path";
import type { App } from "../app/types.ts";
import { isObject } from "../base/json.ts";
import { variableName } from "../base/text.ts";
import { isAbsoluteUrl } from "../base/url.ts";
import { API_BUILTINS } from "../builtins/index.ts";
import { endpointFrom } from "../config/endpoint.ts";
import { loadVariables } from "../config/variables.ts";
import { type Stored, stored } from "../host/fs/stored.ts";
import type { Host } from "../host/host.ts";
import { EFFECT_PATTERN, EFFECTS, type StatedEffects } from "../model/effects.ts";

/** What `reins add` stores about an app. */
export interface Registration {
  /** An absolute path, or a URL. */
  source: string;
  /** Absent for an app that is reached only through a gateway. */
  baseUrl?: string;
  /** The base URL is the document's, on an origin that the user did not type. */
  untyped?: boolean;
  context: string[];
  overlay?: string;
  effects?: StatedEffects;
  envPrefix?: string;
  tokenUrl?: string;
  gateway?: string;
  /** The names are in lower case. No value is a secret. */
  headers?: Record<string, string>;
}

export const isAppName = (name: string): boolean => /^[a-z][a-z\d]*([-_][a-z\d]+)*$/.test(name) && name.length <= 48;

export const appsFolder = ({ dirs }: Host): string => join(dirs.config, "apps");

export const foldersOf = (host: Host, name: string): { state: string; cache: string } => ({
  state: join(appsFolder(host), name),
  cache: join(host.dirs.cache, "apps", name),
});

const areEffects = (value: unknown) =>
  isObject(value) &&
  Object.entries(value).every(([key, effect]) => EFFECT_PATTERN.test(key) && EFFECTS.some((known) => known === effect));

const areHeaders = (value: unknown) =>
  isObject(value) && Object.values(value).every((text) => typeof text === "string");

export const registrationStore = (host: Host, name: string): Stored<Registration> =>
  stored(
    join(appsFolder(host), name, "app.json"),
    1,
    ({ source, context, effects = {}, headers = {} }) =>
      typeof source === "string" && Array.isArray(context) && areEffects(effects) && areHeaders(headers),
  );

/** How a registered app was started. */
export interface Launch {
  /** What the user types to run it. */
  bin?: string;
  readOnly?: boolean;
}

function registeredEndpoint({ baseUrl, gateway, untyped }: Registration): App["endpoint"] {
  if (gateway !== undefined) return { url: gateway, source: "app", gateway: true };
  if (baseUrl === undefined) return undefined;
  return { url: baseUrl, source: untyped ? "document" : "app", gateway: false };
}

export function registeredApp(name: string, registration: Registration, { bin, readOnly = false }: Launch = {}): App {
  const { source, overlay, context, tokenUrl } = registration;
  return {
    name,
    context,
    readOnly,
    effects: registration.effects,
    headers: registration.headers,
    isRegistered: true,
    bin: bin ?? `reins ${name}`,
    envPrefix: registration.envPrefix ?? variableName(name),
    endpoint: registeredEndpoint(registration),
    oauth: tokenUrl === undefined ? undefined : { flow: "client_credentials", endpoints: { token: tokenUrl } },
    callsApi: true,
    document: { source, overlay, pinned: true },
    commands: new Map(),
    builtins: API_BUILTINS,
    plugins: [],
    envelope: false,
    confirm: true,
    folders: (host) => foldersOf(host, name),
  };
}

/** A registered app, with its gateway's settings if the gateway also serves its document. */
export async function launchedApp(host: Host, name: string, registration: Registration, launch?: Launch): Promise<App> {
  const app = registeredApp(name, registration, launch);
  if (!registration.gateway || !isAbsoluteUrl(registration.source)) return app;
  return (await import("./gateway-client.ts")).withServedSettings(app, host);
}

/** An app needs no `reins add` where its variables name a gateway and hold a token for it. */
export async function impliedRegistration(
  host: Host,
  name: string,
  envPrefix = variableName(name),
): Promise<Registration | undefined> {
  const variables = await loadVariables(host, envPrefix);
  const endpoint = variables.find("GATEWAY_TOKEN") && endpointFrom(variables);
  return endpoint?.gateway ? { source: endpoint.url, gateway: endpoint.url, context: [] } : undefined;
}

export const findRegistration = async (host: Host, name: string): Promise<Registration | undefined> =>
  (await registrationStore(host, name).read()) ?? impliedRegistration(host, name);
