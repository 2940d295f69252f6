import { resolve } from "node:path";
import { checkBaseUrl } from "../auth/endpoint.ts";
import { builtin, text, texts, word } from "../builtins/builtin.ts";
import { API_BUILTINS } from "../builtins/index.ts";
import { type Rebuilt, rebuild } from "../catalog/rebuild.ts";
import { nameMap } from "../catalog/source.ts";
import { remove } from "../host/files.ts";
import { wantsGatewayToken } from "../http/gateway.ts";
import { ConfigError, messageOf, toError, ValidationError } from "../model/errors.ts";
import { isGlobalFlag } from "../model/global-flags.ts";
import { originOf } from "../model/http.ts";
import { isAbsoluteUrl } from "../model/path.ts";
import { kebab } from "../model/words.ts";
import { reportOf } from "../output/report.ts";
import { type Call, confirm } from "../run/call.ts";
import { catalogSource } from "../run/document.ts";
import { openSession } from "../run/session.ts";
import {
  foldersOf,
  impliedRegistration,
  isAppName,
  launchedApp,
  type Registration,
  registeredApp,
  registrationStore,
} from "./registry.ts";

export const add = builtin({
  name: "add",
  summary: "Register an OpenAPI document as an app",
  description: "It takes OpenAPI 3 and Swagger 2.0, in JSON or YAML. Run the app as `reins NAME`.",
  effect: "write",
  inputs: {
    name: word("What to call the app"),
    source: word("The document: a file or a URL"),
    "base-url": text("Where the API is, with its path. The default is the document's server"),
    context: texts("Parameters to set once and not on every call, separated by commas"),
    overlay: text("An OpenAPI Overlay that mends the document"),
    "env-prefix": text("What the app's variables start with. The default is its name in capitals", {
      pattern: "^[A-Za-z_]\\w*$",
    }),
    "token-url": text("Where to fetch tokens with client credentials"),
    gateway: text("A credential gateway to send every call through"),
  },
  async run(call, { name, ...given }) {
    const { host } = call.session;
    checkName(call, name);
    const locate = (where: string, what: string) =>
      isAbsoluteUrl(where) ? checkedUrl(where, what) && where : resolve(host.cwd, where);
    const [baseUrl, tokenUrl, gateway] = (["base-url", "token-url", "gateway"] as const).map(
      (flag) => given[flag] && checkedUrl(given[flag], `--${flag}`),
    );
    const wanted: Registration = {
      source: locate(given.source, "The document's URL"),
      ...{ baseUrl, gateway },
      tokenUrl: tokenUrl && given["token-url"],
      context: contextNames(given.context),
      overlay: given.overlay && locate(given.overlay, "--overlay"),
      envPrefix: given["env-prefix"]?.replace(/_$/, ""),
    };

    // In a sandbox, a URL is the gateway's, or one that only the gateway can reach.
    if (isAbsoluteUrl(wanted.source))
      wanted.gateway ??= (await impliedRegistration(host, name, wanted.envPrefix))?.gateway;

    let rebuilt = await compileFor(call, name, wanted).catch((error) => {
      if (wanted.gateway || !wantsGatewayToken(error)) throw error;
      wanted.gateway = checkedUrl(wanted.source, "The gateway's URL");
      return compileFor(call, name, wanted);
    });
    const registration = withBaseUrl(wanted, rebuilt);
    const store = registrationStore(host, name);
    const folders = foldersOf(host, name);
    const before = await store.read();
    const [from, to] = [before, registration].map((one) => one && originOf(one.gateway ?? one.baseUrl ?? ""));
    if (!call.line.flags["dry-run"]) {
      if (from && from !== to) {
        await confirm(call, `point "${name}", and its credentials, from ${from} to ${to}`);
        // The old API's names mean nothing to this one, and would keep its commands from their plain names.
        remove(nameMap(folders.state).path);
        rebuilt = await compileFor(call, name, wanted);
      }
      remove(folders.cache);
      await rebuilt.save();
      await store.write(registration);
    }
    return { data: await summary(call, name, registration, rebuilt) };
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

export function checkedUrl(url: string, what: string): string {
  try {
    return checkBaseUrl(url, what);
  } catch (error) {
    throw new ValidationError({ subtype: "invalid_url", message: messageOf(error) });
  }
}

function contextNames(lists: string[]): string[] {
  const names = lists
    .flatMap((list) => list.split(","))
    .map((name) => name.trim())
    .filter(Boolean);
  const taken = names.find((name) => !kebab(name) || isGlobalFlag(kebab(name)));
  if (taken) throw new ValidationError({ message: `--context: "${taken}" cannot be a flag of its own.` });
  return [...new Set(names)];
}

async function compileFor(call: Call, name: string, registration: Registration): Promise<Rebuilt> {
  const { host } = call.session;
  const session = await openSession(await launchedApp(host, name, registration), host);
  try {
    return await rebuild(await catalogSource(session), { repin: true });
  } catch (thrown) {
    const error = toError(thrown);
    // Until the document is read, nothing says where the API is. One that asks for credentials is taken to be on it.
    const isGuarded =
      (error.status === 401 || error.status === 403) && isAbsoluteUrl(registration.source) && !session.knownEndpoint();
    if (isGuarded && !wantsGatewayToken(error))
      return compileFor(call, name, { ...registration, baseUrl: originOf(registration.source) });
    // The outer session does not know this one's secrets.
    throw Object.assign(error, reportOf(error, session.secrets));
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

async function summary(call: Call, name: string, registration: Registration, { catalog }: Rebuilt): Promise<object> {
  const session = await openSession(
    { ...registeredApp(name, registration), document: { prebuilt: () => catalog.file } },
    call.session.host,
  );
  await session.keeper();
  const { bin } = session.app;
  const variables = session.credentials.variables().flat();
  const prefix = `${session.app.envPrefix}_`;
  const problems = catalog.problems().length;
  return {
    dry_run: call.line.flags["dry-run"] || undefined,
    name,
    base_url: registration.gateway ?? registration.baseUrl,
    commands: catalog.meta.commands,
    credentials: {
      variables,
      set: variables.filter((variable) => session.variables.find(variable.slice(prefix.length))),
      sent_to: originOf((await session.endpoint()).url),
    },
    problems: problems ? `${problems}: see \`${bin} doctor\`` : undefined,
    next: `${bin} search WORDS`,
  };
}
