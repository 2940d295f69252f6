/** Compiles a document and registers it as an app, for `reins add` and `reins install`. */
import { join } from "node:path";
import { catalogSource } from "../app/document.ts";
import { openSession } from "../app/session.ts";
import type { Call, Session } from "../app/types.ts";
import { authorityFor } from "../auth/oauth/settings.ts";
import { ConfigError, toError, ValidationError } from "../base/errors.ts";
import { kebab } from "../base/text.ts";
import { isAbsoluteUrl } from "../base/url.ts";
import { API_BUILTINS } from "../builtins/index.ts";
import { type Rebuilt, rebuild } from "../catalog/rebuild.ts";
import { nameMap } from "../catalog/source.ts";
import { checkBaseUrl, checkTypedUrl, hideCredentialsIn } from "../config/endpoint.ts";
import { addNotice } from "../exec/call.ts";
import { confirm } from "../exec/confirm.ts";
import { remove } from "../host/fs/files.ts";
import { wantsGatewayToken } from "../http/gateway.ts";
import { YIELDING_BUILTINS } from "../model/command.ts";
import { originOf } from "../model/http.ts";
import { toErrorReport } from "../output/report.ts";
import { type AddFlags, checkStoredHeaders, type DraftApp, readAddFlags, type Wanted } from "./add-options.ts";
import { foldersOf, isAppName, launchedApp, type Registration, registeredApp, registrationStore } from "./registry.ts";

const SHOWN_WARNINGS = 10;

export async function addApp(call: Call, { name, save, ...given }: AddFlags & { name: string; save?: boolean }) {
  const { host, secrets } = call.session;
  hideCredentialsIn([given.source, given.overlay], secrets);
  const before = await readEarlierApp(call, name);
  const wanted = await readAddFlags(host, name, { ...given, header: call.options.header }, before);
  const guard = await createMoveGuard(call, name, before);
  const draft = await draftApp(call, name, wanted, guard);
  const entry = save ? await (await import("./project/save.ts")).prepareEntry(draft) : undefined;
  const saved = entry?.path;
  if (entry?.notice) addNotice(call, entry.notice);
  if (call.options.dryRun) return { dry_run: true, ...(await summarise(draft, draft.rebuilt)), saved };

  await guard.allowApi(apiOrigin(draft.registration));
  await guard.allowTokens(await findTokenOrigin(draft.session));
  const summary = await summarise(draft, await storeApp(call, draft, guard, before));
  await entry?.write();
  return { ...summary, saved };
}

/** Checks the name, and returns what is registered under it. */
export async function readEarlierApp(call: Call, name: string): Promise<Registration | undefined> {
  const { host, secrets } = call.session;
  const before = isAppName(name) ? await registrationStore(host, name).read() : undefined;
  // An app keeps its name when Reins gains a command of that name.
  if (!before) checkName(call, name);
  hideCredentialsIn([before?.source, before?.overlay], secrets);
  return before;
}

export async function draftApp(call: Call, name: string, wanted: Wanted, guard: MoveGuard): Promise<DraftApp> {
  const asked = { ...wanted.registration };
  const rebuilt = await readDocument(call, name, asked, guard);
  checkStoredHeaders(name, asked, rebuilt.catalog.meta.api);
  const registration = withBaseUrl(asked, rebuilt);
  return { ...wanted, asked, registration, rebuilt, session: await openNewSession(call, name, registration, rebuilt) };
}

/** Registers the app in place of `before`, and returns the catalog that was stored. */
export async function storeApp(call: Call, draft: DraftApp, guard: MoveGuard, before?: Registration): Promise<Rebuilt> {
  const { host, app } = draft.session;
  const folders = foldersOf(host, app.name);
  const oldOrigin = before && apiOrigin(before);
  const hasMoved = oldOrigin && oldOrigin !== apiOrigin(draft.registration);
  // The old API's names mean nothing to this one, and would keep its commands from their plain names.
  if (hasMoved) remove(nameMap(folders.state).path);
  const final = hasMoved ? await compileApp(call, app.name, draft.asked, guard) : draft.rebuilt;
  remove(folders.cache);
  await final.save();
  await registrationStore(host, app.name).write(draft.registration);
  return final;
}

/** Commands that yield to an app of their name. */
const YIELDING_COMMANDS = [...YIELDING_BUILTINS, "install", "import", "diff", "types"];

function checkName({ session: { app } }: Call, name: string): void {
  const commandWords = [...app.commands.keys()].map((one) => one.split(" ")[0]);
  const reserved = ["help", ...Object.keys({ ...API_BUILTINS, ...app.builtins }), ...commandWords];
  const subtype = "invalid_name";
  if (reserved.includes(name) && !YIELDING_COMMANDS.includes(name))
    throw new ValidationError({ subtype, message: `"${name}" is a built-in command.`, hint: `Try "${name}-api".` });
  if (isAppName(name)) return;
  const message = `"${name}" cannot name an app. Use lower-case letters, digits and hyphens.`;
  throw new ValidationError({ subtype, message, hint: `Try "${kebab(name) || "my"}".` });
}

export const apiOrigin = ({ gateway, baseUrl = gateway }: Registration) => baseUrl && originOf(gateway ?? baseUrl);

/** Where a client's id and secret would go. */
async function findTokenOrigin({ app, credentials, knownEndpoint }: Session): Promise<string | undefined> {
  const endpoint = app.endpoint ?? knownEndpoint();
  // Pins that cannot be read are about to be replaced.
  const schemes = await credentials.setting.schemes().catch(() => ({}));
  const authority =
    endpoint && !endpoint.gateway ? authorityFor(["client_credentials"], app.oauth, schemes, endpoint) : undefined;
  const url = authority?.server.token ?? authority?.discovery;
  return url && originOf(url);
}

/** Asks, once for each origin, before the credentials of a name that is already registered go somewhere new. */
export interface MoveGuard {
  allowApi(origin?: string): Promise<void>;
  allowTokens(origin?: string): Promise<void>;
}

async function createMoveGuard(call: Call, name: string, before?: Registration): Promise<MoveGuard> {
  const api = before && apiOrigin(before);
  const tokens = before && (await findTokenOrigin(await openSession(registeredApp(name, before), call.session.host)));
  const allowed = new Set<string>();
  async function allow(from?: string, to?: string): Promise<void> {
    if (!from || !to || from === to || allowed.has(to)) return;
    await confirm(call, `point "${name}", and its credentials, from ${from} to ${to}`);
    allowed.add(to);
  }
  return { allowApi: (origin) => allow(api, origin), allowTokens: (origin) => allow(tokens ?? api, origin) };
}

/** Compiles the document. If its URL turns out to be a gateway's, that is noted in `wanted`. */
async function readDocument(call: Call, name: string, wanted: Registration, guard: MoveGuard): Promise<Rebuilt> {
  // A download may itself send credentials, so a move is confirmed before it.
  if (isAbsoluteUrl(wanted.source)) {
    await guard.allowApi(apiOrigin(wanted));
    await guard.allowTokens(wanted.tokenUrl && originOf(wanted.tokenUrl));
  }
  try {
    return await compileApp(call, name, wanted, guard);
  } catch (error) {
    if (wanted.gateway || !wantsGatewayToken(toError(error))) throw error;
    wanted.gateway = checkTypedUrl(wanted.source, "The gateway's URL");
    await guard.allowApi(apiOrigin(wanted));
    return compileApp(call, name, wanted, guard);
  }
}

async function compileApp(call: Call, name: string, registration: Registration, guard: MoveGuard): Promise<Rebuilt> {
  const { host } = call.session;
  const app = await launchedApp(host, name, registration);
  const session = await openSession(app, host, undefined, { checkPresumed: guard.allowApi, isBeingAdded: true });
  try {
    return await rebuild(await catalogSource(session), { repin: true });
  } catch (thrown) {
    const error = toError(thrown);
    // The outer session does not know this one's secrets.
    throw Object.assign(error, toErrorReport(error, session.secrets));
  }
}

function withBaseUrl(registration: Registration, { catalog }: Rebuilt): Registration {
  const { source, baseUrl: typed, gateway } = registration;
  const { baseUrl, api } = catalog.meta;
  if (typed ?? gateway) return registration;
  if (baseUrl)
    return {
      ...registration,
      baseUrl: checkBaseUrl(baseUrl, "The document's server"),
      untyped: !isAbsoluteUrl(source) || originOf(source) !== originOf(baseUrl),
    };
  throw new ConfigError({
    subtype: "no_base_url",
    message: `${source} does not say where its API is${api.server ? `: its server is "${api.server}"` : ""}.`,
    hint: `Add --base-url https://HOST${api.server?.startsWith("/") ? api.server.replace(/\/$/, "") : ""}`,
  });
}

function openNewSession(call: Call, name: string, registration: Registration, { catalog }: Rebuilt): Promise<Session> {
  const app = { ...registeredApp(name, registration), document: { prebuilt: () => catalog.file } };
  // A catalog in the cache would win over the new one.
  const folders = foldersOf(call.session.host, name);
  return openSession({ ...app, folders: () => ({ ...folders, cache: join(folders.cache, "new") }) }, call.session.host);
}

async function summarise({ session, kept }: DraftApp, { catalog }: Rebuilt): Promise<object> {
  const { name, bin, endpoint } = session.app;
  const variables = [...new Set((await session.credentials.variables()).flat())];
  const problems = catalog.problems().length;
  const warnings = catalog
    .problems()
    .filter(({ prominent }) => prominent)
    .slice(0, SHOWN_WARNINGS)
    .map(({ where, message }) => `${where}: ${message}`);
  return {
    name,
    base_url: session.secrets.redact(endpoint?.url),
    commands: catalog.meta.commands,
    credentials: {
      variables,
      set: variables.filter(session.variables.isSet),
      sent_to: originOf((await session.endpoint()).url),
      token_origin: await findTokenOrigin(session),
    },
    effects: session.app.effects,
    headers: session.app.headers,
    kept: kept.length ? kept : undefined,
    warnings: warnings.length ? session.secrets.redact(warnings) : undefined,
    problems: problems ? `${problems}: see \`${bin} doctor\`` : undefined,
    next: `${bin} search WORDS`,
  };
}
