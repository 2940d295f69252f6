/** What installing one entry of `reins.json` would do. It is worked out without the network. */
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { openSession } from "../../app/session.ts";
import type { Call, Session } from "../../app/types.ts";
import { isSafeFor } from "../../auth/oauth/settings.ts";
import { CLIENT_VARIABLES } from "../../auth/sources.ts";
import { ConfigError } from "../../base/errors.ts";
import { joinNames } from "../../base/nearest.ts";
import { isAbsoluteUrl } from "../../base/url.ts";
import { pins } from "../../catalog/source.ts";
import { originOf } from "../../model/http.ts";
import { type AddFlags, type DraftApp, readAddFlags, type Wanted } from "../add-options.ts";
import { apiOrigin, draftApp, type MoveGuard, readEarlierApp } from "../register.ts";
import { foldersOf, type Registration, registeredApp } from "../registry.ts";
import { listLoginOrigins, listVariables } from "./exposure.ts";
import { checkEntry, ENTRY_FIELDS, type ManifestEntry, quoteText } from "./manifest.ts";

/** What the user is shown of an app. */
export interface AppPreview {
  name: string;
  status: "new" | "changed" | "unchanged";
  variables: string[];
  /** Those of `variables` that have a value here. */
  set: string[];
  sent_to: string;
  /** Where the OAuth client's id and secret, and a login, may go. */
  login?: { variables: string[]; origins: string[] };
  /** The app's other settings. */
  settings: Partial<Registration>;
  /** How it differs from the app that is registered under its name. */
  changes?: { setting: string; from: unknown; to: unknown }[];
  warnings?: string[];
}

export interface InstallPlan {
  preview: AppPreview;
  wanted: Wanted;
  before?: Registration;
}

export async function planInstall(call: Call, path: string, name: string, given: unknown): Promise<InstallPlan> {
  const { host, secrets } = call.session;
  const { entry, ignored } = checkEntry(path, name, given);
  const before = await readEarlierApp(call, name);
  const wanted = await readAddFlags({ ...host, cwd: dirname(path) }, name, toAddFlags(entry));
  const { draft, isWhole } = await draftOffline(call, name, wanted);
  const registration = draft?.registration ?? wanted.registration;
  const session = draft?.session ?? (await openSession(registeredApp(name, registration), host, undefined, ADDING));
  const api = draft?.rebuilt.catalog.meta.api;
  const sentTo = findApiOrigin(name, registration);
  const listed = [entry.tokenUrl ?? [], entry.loginOrigins ?? []].flat().map(originOf);
  const origins = [...new Set([...listLoginOrigins(session, api?.schemes ?? {}), ...(isWhole ? [] : listed)])];
  const variables = await listVariables(session, isWhole ? api : undefined);
  const changes =
    before && listChanges(await readSettings(call, name, before), { ...registration, loginOrigins: origins });
  const warnings = listWarnings(session, [sentTo, ...origins], ignored);
  const { untyped, ...settings } = registration;
  const preview: AppPreview = {
    name,
    status: findStatus(changes),
    variables,
    set: variables.filter(session.variables.isSet),
    sent_to: sentTo,
    login: origins.length ? { variables: CLIENT_VARIABLES.map(session.variables.nameOf), origins } : undefined,
    settings: { ...settings, context: settings.context.length ? settings.context : undefined },
    changes: changes?.length ? changes : undefined,
    warnings: warnings.length ? warnings : undefined,
  };
  return { preview: secrets.redact(preview), wanted, before };
}

const ADDING = { isBeingAdded: true };

function listWarnings({ variables }: Session, origins: string[], ignored: string[]): string[] {
  const override = ["GATEWAY_URL", "BASE_URL"].find((suffix) => variables.find(suffix));
  return [
    ...origins.filter((origin) => !isSafeFor(origin)).map((origin) => `${origin} is not encrypted.`),
    ...(override ? [`While ${variables.nameOf(override)} is set, calls go there instead.`] : []),
    ...(ignored.length ? [`These keys are ignored: ${joinNames(ignored.map(quoteText), 5)}.`] : []),
  ];
}

function findStatus(changes: AppPreview["changes"]): AppPreview["status"] {
  if (!changes) return "new";
  return changes.length ? "changed" : "unchanged";
}

/** An entry goes through the same checks as the flags of `reins add`. */
function toAddFlags(entry: ManifestEntry): AddFlags {
  const toPath = (where: string) => (isAbsoluteUrl(where) ? where : where.replaceAll("\\", "/"));
  const headers = Object.entries(entry.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value.trim()]);
  return {
    source: toPath(entry.source),
    overlay: entry.overlay && toPath(entry.overlay),
    "base-url": entry.baseUrl,
    gateway: entry.gateway,
    "token-url": entry.tokenUrl,
    "env-prefix": entry.envPrefix,
    context: entry.context ?? [],
    effect: Object.entries(entry.effects ?? {}).map(([pattern, effect]) => `${pattern}=${effect}`),
    header: Object.fromEntries(headers),
  };
}

const ALLOW_ALL: MoveGuard = { allowApi: async () => {}, allowTokens: async () => {} };

/** Compiles the document with the network cut off. It is not whole if it, its overlay or a `$ref` is remote. */
async function draftOffline(call: Call, name: string, wanted: Wanted): Promise<{ draft?: DraftApp; isWhole: boolean }> {
  const { source, overlay = "" } = wanted.registration;
  if ([source, overlay].some(isAbsoluteUrl)) return { isWhole: false };
  let isWhole = true;
  async function transport(): Promise<never> {
    isWhole = false;
    throw new ConfigError({ message: "Nothing is downloaded before it is confirmed." });
  }
  const session = { ...call.session, host: { ...call.session.host, transport } };
  const draft = await draftApp({ ...call, session }, name, wanted, ALLOW_ALL);
  return { draft, isWhole };
}

/** With no base URL, a remote document's API may be only on the document's own origin. */
function findApiOrigin(name: string, registration: Registration): string {
  const { source } = registration;
  const origin = apiOrigin(registration) ?? (isAbsoluteUrl(source) ? originOf(source) : undefined);
  if (origin) return origin;
  const message = `"${name}" has a remote overlay, so it needs a "baseUrl".`;
  throw new ConfigError({ subtype: "no_base_url", message });
}

type Settings = Registration & Pick<ManifestEntry, "loginOrigins">;

async function readSettings({ session: { host } }: Call, name: string, registration: Registration): Promise<Settings> {
  // Pins that cannot be read are about to be replaced.
  const pinned = await pins(foldersOf(host, name).state)
    .read()
    .catch(() => undefined);
  const app = registeredApp(name, registration);
  return { ...registration, loginOrigins: listLoginOrigins({ app }, pinned?.schemes ?? {}) };
}

function listChanges(before: Settings, after: Settings): NonNullable<AppPreview["changes"]> {
  return ENTRY_FIELDS.map((setting) => ({ setting, from: before[setting] ?? null, to: after[setting] ?? null })).filter(
    ({ from, to }) => !isDeepStrictEqual(from, to),
  );
}
