import { join } from "node:path";
import { catalogSource } from "../app/document.ts";
import { openSession, type SessionOptions } from "../app/session.ts";
import type { Call, Session } from "../app/types.ts";
import { authorityFor } from "../auth/oauth/settings.ts";
import { ConfigError, toError, ValidationError } from "../base/errors.ts";
import { kebab } from "../base/text.ts";
import { isAbsoluteUrl } from "../base/url.ts";
import { builtin, optionalWord, text, texts, word } from "../builtins/builtin.ts";
import { API_BUILTINS } from "../builtins/index.ts";
import { type Rebuilt, rebuild } from "../catalog/rebuild.ts";
import { nameMap } from "../catalog/source.ts";
import { checkBaseUrl, checkTypedUrl } from "../config/endpoint.ts";
import { hideCredentialsIn } from "../config/signed-url.ts";
import { confirm } from "../exec/confirm.ts";
import { remove } from "../host/fs/files.ts";
import { wantsGatewayToken } from "../http/gateway.ts";
import { originOf } from "../model/http.ts";
import { toErrorReport } from "../output/report.ts";
import { readAddFlags } from "./add-options.ts";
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
    "It takes OpenAPI 3 and Swagger 2.0, in JSON or YAML. Run the app as `reins NAME`. Adding a name again keeps the options that are not given, and an empty value clears one.",
  effect: "write",
  inputs: {
    name: word("What to call the app"),
    source: optionalWord("The document: a file or a URL. A name that is registered keeps its own"),
    "base-url": text("Where the API is, with its path. The default is the document's server"),
    context: texts("Parameters to set once and not on every call, separated by commas"),
    overlay: text("An OpenAPI Overlay that mends the document"),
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
    const { registration: wanted, kept } = await readAddFlags(host, name, given, before);

    // In a sandbox, a URL is the gateway's, or one that only the gateway can reach.
    if (isAbsoluteUrl(wanted.source))
      wanted.gateway ??= (await impliedRegistration(host, name, wanted.envPrefix))?.gateway;

    const folders = foldersOf(host, name);
    const isDryRun = call.options.dryRun;
    const allow = moveGuard(call, name);
    const from = before && apiOrigin(before);
    const tokensFrom = before && (await tokenOriginOf(await openSession(registeredApp(name, before), host)));

    // Reading the document may itself send credentials, so a move is confirmed before it.
    if (isAbsoluteUrl(wanted.source)) {
      await allow(from, apiOrigin(wanted));
      await allow(tokensFrom ?? from, wanted.tokenUrl && originOf(wanted.tokenUrl));
    }
    const compile = () => compileFor(call, name, wanted, (origin) => allow(from, origin));
    let rebuilt = await compile().catch(async (error) => {
      if (wanted.gateway || !wantsGatewayToken(error)) throw error;
      wanted.gateway = checkTypedUrl(wanted.source, "The gateway's URL");
      await allow(from, apiOrigin(wanted));
      return compile();
    });
    const registration = withBaseUrl(wanted, rebuilt);
    const session = await sessionFor(call, name, registration, rebuilt);
    if (!isDryRun) {
      await allow(from, apiOrigin(registration));
      await allow(tokensFrom ?? from, await tokenOriginOf(session));
      if (from && from !== apiOrigin(registration)) {
        // The old API's names mean nothing to this one, and would keep its commands from their plain names.
        remove(nameMap(folders.state).path);
        rebuilt = await compile();
      }
      remove(folders.cache);
      await rebuilt.save();
      await store.write(registration);
    }
    return { data: { dry_run: isDryRun || undefined, ...(await summary(session, rebuilt, kept)) } };
  },
});

function checkName({ session: { app } }: Call, name: string): void {
  const isTaken =
    name === "help" ||
    name in API_BUILTINS ||
    name in app.builtins ||
    [...app.commands.keys()].some((one) => one.split(" ")[0] === name);
  const problem = isTaken
    ? "is a built-in command"
    : !isAppName(name) && "cannot name an app. Use lower-case letters, digits and hyphens";
  if (problem)
    throw new ValidationError({
      subtype: "invalid_name",
      message: `"${name}" ${problem}.`,
      hint: `Try "${kebab(name) || "my"}${isTaken ? "-api" : ""}".`,
    });
}

const apiOrigin = ({ gateway, baseUrl = gateway }: Registration) => baseUrl && originOf(gateway ?? baseUrl);

/** Where a client's id and secret would go. */
async function tokenOriginOf({ app, credentials, knownEndpoint }: Session): Promise<string | undefined> {
  const endpoint = app.endpoint ?? knownEndpoint();
  // Pins that cannot be read are about to be replaced.
  const schemes = await credentials.setting.schemes().catch(() => ({}));
  const authority =
    endpoint && !endpoint.gateway ? authorityFor(["client_credentials"], app.oauth, schemes, endpoint) : undefined;
  const url = authority?.server.token ?? authority?.discovery;
  return url && originOf(url);
}

/** Asks, once for each origin, before a taken name's credentials go somewhere new. */
function moveGuard(call: Call, name: string): (from?: string, to?: string) => Promise<void> {
  const allowed = new Set<string>();
  return async (from, to) => {
    if (!from || !to || from === to || allowed.has(to)) return;
    await confirm(call, `point "${name}", and its credentials, from ${from} to ${to}`);
    allowed.add(to);
  };
}

async function compileFor(
  call: Call,
  name: string,
  registration: Registration,
  checkPresumed: SessionOptions["checkPresumed"],
): Promise<Rebuilt> {
  const { host } = call.session;
  const session = await openSession(await launchedApp(host, name, registration), host, undefined, { checkPresumed });
  try {
    return await rebuild(await catalogSource(session), { repin: true });
  } catch (thrown) {
    const error = toError(thrown);
    // The usual advice names commands of an app that does not exist yet.
    if (error.hint?.includes("auth login")) error.hint = guardedHint(session);
    // The outer session does not know this one's secrets.
    throw Object.assign(error, toErrorReport(error, session.secrets));
  }
}

const guardedHint = ({ variables: { nameOf } }: Session) =>
  `Set ${nameOf("TOKEN")}, or ${nameOf("USERNAME")} and ${nameOf("PASSWORD")}, or ${nameOf("CLIENT_ID")} and ${nameOf("CLIENT_SECRET")} with --token-url. Or download the document, and add the file.`;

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
async function sessionFor(
  call: Call,
  name: string,
  registration: Registration,
  { catalog }: Rebuilt,
): Promise<Session> {
  const app = { ...registeredApp(name, registration), document: { prebuilt: () => catalog.file } };
  // A catalog in the cache would win over the new one.
  const folders = foldersOf(call.session.host, name);
  const session = await openSession(
    { ...app, folders: () => ({ ...folders, cache: join(folders.cache, "new") }) },
    call.session.host,
  );
  await session.catalogCache();
  return session;
}

async function summary(session: Session, { catalog }: Rebuilt, kept: string[]): Promise<object> {
  const { name, bin, envPrefix, endpoint } = session.app;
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
      set: variables.filter((variable) => session.variables.find(variable.slice(envPrefix.length + 1))),
      sent_to: originOf((await session.endpoint()).url),
      token_origin: await tokenOriginOf(session),
    },
    effects: session.app.effects,
    kept: kept.length ? kept : undefined,
    warnings: warnings.length ? session.secrets.redact(warnings) : undefined,
    problems: problems ? `${problems}: see \`${bin} doctor\`` : undefined,
    next: `${bin} search WORDS`,
  };
}
