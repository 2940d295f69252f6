import { join } from "node:path";
import { catalogSource } from "../app/document.ts";
import { openSession } from "../app/session.ts";
import type { Call, Session } from "../app/types.ts";
import { authorityFor } from "../auth/oauth/settings.ts";
import { ConfigError, toError, ValidationError } from "../base/errors.ts";
import { kebab } from "../base/text.ts";
import { isAbsoluteUrl } from "../base/url.ts";
import { builtin, optionalWord, text, texts, word } from "../builtins/builtin.ts";
import { API_BUILTINS } from "../builtins/index.ts";
import { type Rebuilt, rebuild } from "../catalog/rebuild.ts";
import { nameMap } from "../catalog/source.ts";
import { checkBaseUrl, checkTypedUrl, hideCredentialsIn } from "../config/endpoint.ts";
import { confirm } from "../exec/confirm.ts";
import { remove } from "../host/fs/files.ts";
import { wantsGatewayToken } from "../http/gateway.ts";
import { YIELDING_BUILTINS } from "../model/command.ts";
import { originOf } from "../model/http.ts";
import { toErrorReport } from "../output/report.ts";
import { checkStoredHeaders, readAddFlags } from "./add-options.ts";
import {
  foldersOf,
  impliedRegistration,
  isAppName,
  launchedApp,
  type Registration,
  registeredApp,
  registrationStore,
} from "./registry.ts";

const SHOWN_WARNINGS = 10;

export const add = builtin({
  name: "add",
  summary: "Register an OpenAPI document as an app",
  description:
    "It takes OpenAPI 3 and Swagger 2.0, in JSON or YAML. Run the app as `reins NAME`. Adding a name again keeps the options that are not given, and an empty value clears one. A --header goes with the download and with every call.",
  effect: "write",
  inputs: {
    name: word("What to call the app"),
    source: optionalWord("The document: a file or a URL. A name that is registered keeps its own"),
    "base-url": text("Where the API is, with its path. The default is the document's server"),
    context: texts("Parameters to set once and not on every call, separated by commas"),
    overlay: text("An OpenAPI Overlay that corrects the document"),
    effect: texts("What operations do, where their words mislead: 'POST /*/filter=read', or =write, or =destructive"),
    "env-prefix": text("What the app's variables start with. The default is its name in capitals", {
      pattern: "^([A-Za-z_]\\w*)?$",
    }),
    "token-url": text("Where to fetch tokens with client credentials"),
    gateway: text("A credential gateway to send every call through"),
  },
  async run(call, { name, ...given }) {
    const { host, secrets } = call.session;
    hideCredentialsIn([given.source, given.overlay], secrets);
    checkName(call, name);
    const store = registrationStore(host, name);
    const before = await store.read();
    hideCredentialsIn([before?.source, before?.overlay], secrets);
    const flags = { ...given, header: call.options.header };
    const { registration: wanted, kept } = await readAddFlags(host, name, flags, before);
    checkStoredHeaders(name, wanted);

    // In a sandbox, a URL is the gateway's, or one that only the gateway can reach.
    if (isAbsoluteUrl(wanted.source))
      wanted.gateway ??= (await impliedRegistration(host, name, wanted.envPrefix))?.gateway;

    const guard = await createMoveGuard(call, name, before);
    const rebuilt = await readDocument(call, name, wanted, guard);
    checkStoredHeaders(name, wanted, rebuilt.catalog.meta.api);
    const registration = withBaseUrl(wanted, rebuilt);
    const session = await openNewSession(call, name, registration, rebuilt);
    if (call.options.dryRun) return { data: { dry_run: true, ...(await summarise(session, rebuilt, kept)) } };

    await guard.allowApi(apiOrigin(registration));
    await guard.allowTokens(await findTokenOrigin(session));
    const folders = foldersOf(host, name);
    const oldOrigin = before && apiOrigin(before);
    const hasMoved = oldOrigin && oldOrigin !== apiOrigin(registration);
    // The old API's names mean nothing to this one, and would keep its commands from their plain names.
    if (hasMoved) remove(nameMap(folders.state).path);
    const final = hasMoved ? await compileApp(call, name, wanted, guard) : rebuilt;
    remove(folders.cache);
    await final.save();
    await store.write(registration);
    return { data: await summarise(session, final, kept) };
  },
});

function checkName({ session: { app } }: Call, name: string): void {
  const commandWords = [...app.commands.keys()].map((one) => one.split(" ")[0]);
  const reserved = ["help", ...Object.keys({ ...API_BUILTINS, ...app.builtins }), ...commandWords];
  const subtype = "invalid_name";
  if (reserved.includes(name) && !YIELDING_BUILTINS.includes(name))
    throw new ValidationError({ subtype, message: `"${name}" is a built-in command.`, hint: `Try "${name}-api".` });
  if (isAppName(name)) return;
  const message = `"${name}" cannot name an app. Use lower-case letters, digits and hyphens.`;
  throw new ValidationError({ subtype, message, hint: `Try "${kebab(name) || "my"}".` });
}

const apiOrigin = ({ gateway, baseUrl = gateway }: Registration) => baseUrl && originOf(gateway ?? baseUrl);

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
interface MoveGuard {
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

/** The app as it will run once it is registered. */
function openNewSession(call: Call, name: string, registration: Registration, { catalog }: Rebuilt): Promise<Session> {
  const app = { ...registeredApp(name, registration), document: { prebuilt: () => catalog.file } };
  // A catalog in the cache would win over the new one.
  const folders = foldersOf(call.session.host, name);
  return openSession({ ...app, folders: () => ({ ...folders, cache: join(folders.cache, "new") }) }, call.session.host);
}

async function summarise(session: Session, { catalog }: Rebuilt, kept: string[]): Promise<object> {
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
