/** Plans a login, runs it, and stores its result. */
import { randomUUID } from "node:crypto";
import { AuthenticationError, ConfigError, messageOf, ValidationError } from "../../base/errors.ts";
import { isObject } from "../../base/json.ts";
import { isAbsoluteUrl } from "../../base/url.ts";
import type { Endpoint } from "../../config/endpoint.ts";
import { stored } from "../../host/fs/stored.ts";
import { openCallback } from "../../host/net/callback.ts";
import { openBrowser } from "../../host/process/program.ts";
import { originOf } from "../../model/http.ts";
import { commandFor } from "../hints.ts";
import { type AuthContext, clientOf, loginKey, scopeOf } from "../sources.ts";
import { missingEndpoint, resolveLoginServer } from "./discovery.ts";
import * as flows from "./flows.ts";
import { readTokenTarget, registerClient, type TokenTarget } from "./requests.ts";
import {
  type Authority,
  authorityFor,
  type Client,
  FLOW_PARTS,
  type Flow,
  type Parties,
  type Server,
} from "./settings.ts";
import { type DeviceLogin, type Grant, type PendingLogin, type Tokens, UNKNOWN_API, withEntry } from "./store.ts";

type LoginFlow = Exclude<Flow, "client_credentials">;

/** What the user chose for a login. It is remembered, so that the next login needs no flags. */
export interface LoginChoices {
  issuer?: string;
  flow?: LoginFlow;
  client?: Client;
  scope?: string;
  redirectUri?: string;
}

export interface LoginPlan {
  issuer?: string;
  flow: LoginFlow;
  server: Server;
  client?: Client;
  target: TokenTarget;
  redirectUri: string;
  /** Stores the choices for the next login. */
  remember(more?: LoginChoices): Promise<unknown>;
}

/** Decides how to log in: by the flags, else by the last login's, else by the app's settings and its document. */
export async function planLogin(
  context: AuthContext,
  endpoint: Endpoint,
  flags: LoginChoices,
  registers = false,
): Promise<LoginPlan> {
  const { oauth, files } = context;
  const store = stored<{ origins: Record<string, LoginChoices> }>(files.config, 1, ({ origins }) => isObject(origins));
  const origin = originOf(endpoint.url);
  const { origins = {} } = (await store.read()) ?? {};
  const choices = mergeChoices(origins[origin] ?? origins[UNKNOWN_API], flags);
  const { issuer } = choices;
  const appFlow = issuer || oauth?.flow === "client_credentials" ? undefined : oauth?.flow;
  const wanted = choices.flow ?? appFlow;

  const authority = await findAuthority(context, endpoint, issuer, wanted);
  const needed = [wanted && FLOW_PARTS[wanted].start, registers && ("registration" as const)].filter((name) => !!name);
  const server = await resolveLoginServer(context, authority, ["token", ...needed]);
  const flow = wanted ?? chooseFlow(authority.server.token ? authority.server : server);
  if (!server[FLOW_PARTS[flow].start]) throw missingEndpoint(FLOW_PARTS[flow].start, authority.discovery);

  return {
    issuer,
    flow,
    server,
    client: chooseClient(context, choices),
    target: readTokenTarget(context, choices.scope ?? scopeOf(context) ?? context.api()?.scopes?.join(" ")),
    redirectUri: choices.redirectUri ?? oauth?.redirectUri ?? flows.DEFAULT_REDIRECT,
    remember: (more) =>
      store.update((before) => ({ origins: withEntry(before?.origins, origin, { ...choices, ...more }) })),
  };
}

/** What was chosen for one issuer is not carried over to another. */
function mergeChoices(last: LoginChoices | undefined, flags: LoginChoices): LoginChoices {
  const given = Object.fromEntries(Object.entries(flags).filter(([, value]) => value !== undefined));
  const hasOtherIssuer = flags.issuer !== undefined && flags.issuer !== last?.issuer;
  return hasOtherIssuer ? given : { ...last, ...given };
}

async function findAuthority(
  context: AuthContext,
  endpoint: Endpoint,
  issuer: string | undefined,
  flow: LoginFlow | undefined,
): Promise<Authority> {
  if (issuer) return { discovery: issuer, server: {}, typed: [originOf(issuer)] };
  const candidates: Flow[] = flow ? [flow] : ["device", "authorization_code"];
  const authority = authorityFor(candidates, context.oauth, await context.schemes(), endpoint);
  if (authority) return authority;
  throw new ConfigError({
    subtype: "no_issuer",
    message: "Neither the app nor its document names an authorization server.",
    hint: `${commandFor(context, "auth login --with-token")}, or: ${commandFor(context, "auth login --issuer URL --client-id ID")}`,
  });
}

function chooseFlow(server: Server): LoginFlow {
  const prefersCode = !server.device || (server.authorization && flows.findPlainDeviceUrl(server));
  return prefersCode ? "authorization_code" : "device";
}

function chooseClient(context: AuthContext, { issuer, client: chosen }: LoginChoices): Client | undefined {
  const configured = clientOf(context);
  // A flag may name any issuer, so such an issuer never gets a secret from the variables or the app.
  const usual = issuer && configured ? { id: configured.id } : configured;
  const client = chosen && (chosen.id !== usual?.id || chosen.secret) ? chosen : usual;
  context.secrets.add(client?.secret);
  return client;
}

export async function registerLoginClient(context: AuthContext, name: string, plan: LoginPlan): Promise<Client> {
  const isDevice = plan.flow === "device";
  const client = await registerClient(context, plan.server, {
    client_name: name,
    application_type: "native",
    token_endpoint_auth_method: "none",
    scope: plan.target.scope || undefined,
    grant_types: [isDevice ? "urn:ietf:params:oauth:grant-type:device_code" : "authorization_code", "refresh_token"],
    response_types: isDevice ? [] : ["code"],
    redirect_uris: isDevice ? [] : [plan.redirectUri],
  });
  await plan.remember({ client });
  return client;
}

function requireParties(context: AuthContext, { server, client, issuer, target }: LoginPlan): Parties {
  if (client) return { server, client, resources: target.resources };
  throw new ConfigError({
    subtype: "no_client_id",
    message: `There is no client id. Register one, or give it with --client-id or ${context.variables.nameOf("CLIENT_ID")}.`,
    hint: commandFor(context, `auth register${issuer ? ` --issuer ${issuer}` : ""}`),
  });
}

const withLogin = (tokens: Tokens, key: string, grant: Grant): Tokens => ({
  grants: withEntry(tokens.grants, key, { ...grant, account: randomUUID() }),
  pending: withEntry(tokens.pending, key),
});

const withPending = (tokens: Tokens, key: string, login?: PendingLogin): Tokens => ({
  ...tokens,
  pending: withEntry(tokens.pending, key, login),
});

export const saveLogin = ({ grants }: AuthContext, endpoint: Endpoint, grant: Grant): Promise<Tokens> =>
  grants.change((tokens) => withLogin(tokens, loginKey(endpoint), grant));

const bestLink = (invitation: flows.Invitation) => invitation.verification_uri_complete ?? invitation.verification_uri;

/** Starts a login that `resumeLogin` will finish. */
export async function beginLogin(context: AuthContext, endpoint: Endpoint, plan: LoginPlan): Promise<flows.Invitation> {
  const parties = requireParties(context, plan);
  const { login, invitation } = await (plan.flow === "device"
    ? flows.startDevice(context, parties, plan.target)
    : flows.startCode(parties, plan.redirectUri, plan.target));
  await context.grants.change((tokens) => withPending(tokens, loginKey(endpoint), login));
  await plan.remember();
  return { ...invitation, verification_uri_complete: bestLink(invitation) };
}

/** A resumed login that did not end with a grant. `login` is what is left of it to resume again. */
interface Unfinished {
  error: unknown;
  login?: PendingLogin;
}

/** It runs under the store's lock, since a server may end a login whose code is exchanged twice. */
export async function resumeLogin(context: AuthContext, endpoint: Endpoint, address?: string): Promise<void> {
  const key = loginKey(endpoint);
  let unfinished: Unfinished | undefined;
  await context.grants.change(async (tokens) => {
    const login = tokens.pending?.[key];
    if (!login) {
      const hint = commandFor(context, "auth login --no-wait");
      throw new AuthenticationError({ subtype: "no_pending_login", message: "No login has been started.", hint });
    }
    if (login.expiresAt <= Date.now()) throw flows.loginExpired(context);
    context.secrets.add(login.parties.client.secret);
    const outcome = await ("deviceCode" in login
      ? resumeDevice(context, login)
      : flows.finishCode(context, login, parseCallback(context, address)));
    if ("accessToken" in outcome) return withLogin(tokens, key, outcome);
    unfinished = outcome;
    return withPending(tokens, key, outcome.login);
  });
  if (unfinished) throw unfinished.error;
}

/** `--resume` waits this long for its turn to poll. If its turn is further off, it says when to come back. */
const MAX_RESUME_WAIT_MS = 5000;

/** Polls once. The time and the interval are stored, so that the server's pace holds from one process to the next. */
async function resumeDevice(context: AuthContext, login: DeviceLogin): Promise<Grant | Unfinished> {
  const notApproved = (seconds: number) =>
    Object.assign(stillPending(context, "The login has not been approved yet."), { retry_after: Math.ceil(seconds) });
  const now = Date.now();
  const wait = login.polledAt === undefined ? 0 : login.polledAt + login.interval * 1000 - now;
  const timeLeft = (context.watch.limits.deadline ?? Infinity) - now;
  if (wait > Math.min(MAX_RESUME_WAIT_MS, timeLeft)) return { error: notApproved(wait / 1000), login };
  if (wait > 0) await context.host.sleep(wait);
  try {
    const answer = await flows.pollDevice(context, login);
    if ("accessToken" in answer) return answer;
    const { interval, outage } = answer;
    return { error: outage ?? notApproved(interval), login: { ...login, interval, polledAt: Date.now() } };
  } catch (error) {
    return { error };
  }
}

const stillPending = (context: AuthContext, message: string, flags = "") =>
  new AuthenticationError({
    subtype: "authorization_pending",
    message,
    retryable: true,
    hint: commandFor(context, `auth login --resume${flags}`),
  });

function parseCallback(context: AuthContext, address: string | undefined): URL {
  if (!address) {
    const message = "After approval, the browser is sent to a page that does not load. Give that page's address.";
    throw stillPending(context, message, " --callback URL");
  }
  if (URL.canParse(address)) return new URL(address);
  throw new ValidationError({ message: "--callback takes the whole address that the browser was sent to." });
}

/** How a login that waits talks to the user. */
export interface LoginPrompts {
  invite(invitation: flows.Invitation): void | Promise<void>;
  /** The input in which an address can be pasted. */
  pasted(): AsyncIterable<Uint8Array>;
  /** Says that what was pasted is not that address. */
  onWrongPaste(): void;
  useBrowser: boolean;
}

export async function awaitLogin(
  context: AuthContext,
  endpoint: Endpoint,
  plan: LoginPlan,
  prompts: LoginPrompts,
): Promise<void> {
  const parties = requireParties(context, plan);
  if (plan.flow === "device") {
    const started = await flows.startDevice(context, parties, plan.target);
    const until = await invite(context, started, prompts);
    await saveLogin(context, endpoint, await flows.awaitDevice(context, started.login, until));
  } else {
    await saveLogin(context, endpoint, await awaitCode(context, parties, plan, prompts));
  }
  await plan.remember();
}

/** Shows the link, and resolves to the time at which to stop waiting. */
async function invite(
  context: AuthContext,
  { invitation, login }: flows.StartedLogin<PendingLogin>,
  prompts: LoginPrompts,
): Promise<number> {
  await prompts.invite(invitation);
  const link = bestLink(invitation);
  if (prompts.useBrowser && isAbsoluteUrl(link)) openBrowser(link, context.host);
  return Math.min(login.expiresAt, context.watch.limits.deadline ?? Infinity);
}

async function awaitCode(
  context: AuthContext,
  parties: Parties,
  plan: LoginPlan,
  prompts: LoginPrompts,
): Promise<Grant> {
  const callback = await openCallback(plan.redirectUri).catch((cause) => {
    const message = `Reins cannot listen at ${plan.redirectUri}: ${messageOf(cause)}`;
    throw new ConfigError({
      subtype: "no_callback",
      message,
      hint: commandFor(context, "auth login --no-wait"),
      cause,
    });
  });
  try {
    const started = await flows.startCode(parties, callback.url, plan.target);
    const until = await invite(context, started, prompts);
    const address = await callback.wait({
      accepts: (url) => url.searchParams.get("state") === started.login.state,
      pasted: prompts.pasted(),
      onWrongPaste: prompts.onWrongPaste,
      milliseconds: until - Date.now(),
    });
    if (!address) throw flows.loginExpired(context);
    return await flows.finishCode(context, started.login, address);
  } finally {
    callback.close();
  }
}
