/** What the `auth` commands do to the stored login. */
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
import { missingEndpoint, resolveServer } from "./discovery.ts";
import * as flows from "./flows.ts";
import { registerClient } from "./requests.ts";
import {
  type Authority,
  authorityFor,
  type Client,
  FLOW_PARTS,
  type Flow,
  type Parties,
  type Server,
} from "./settings.ts";
import { type Grant, type PendingLogin, type Tokens, withEntry } from "./store.ts";

/** What the user chose for a login. It is remembered, so that the next one needs no flags. */
export interface Choices {
  issuer?: string;
  flow?: Exclude<Flow, "client_credentials">;
  client?: Client;
  scope?: string;
  redirectUri?: string;
}

export interface LoginPlan extends Choices {
  flow: NonNullable<Choices["flow"]>;
  server: Server;
  redirectUri: string;
  remember(more?: Choices): Promise<unknown>;
}

const choicesStore = ({ files }: AuthContext) =>
  stored<{ origins: Record<string, Choices> }>(files.config, 1, ({ origins }) => isObject(origins));

/** How a login would go: by the flags, else by the last login's, else by the app's settings and its document. */
export async function planLogin(
  setting: AuthContext,
  endpoint: Endpoint,
  flags: Choices,
  registers = false,
): Promise<LoginPlan> {
  const [store, origin, { oauth }] = [choicesStore(setting), originOf(endpoint.url), setting];
  const last = (await store.read())?.origins[origin];
  const given = Object.fromEntries(Object.entries(flags).filter(([, value]) => value !== undefined));
  const choices: Choices = { ...((flags.issuer ?? last?.issuer) === last?.issuer && last), ...given };
  const { issuer } = choices;
  const wanted = choices.flow ?? (issuer || oauth?.flow === "client_credentials" ? undefined : oauth?.flow);

  const authority: Authority | undefined = issuer
    ? { discovery: issuer, server: {}, typed: [originOf(issuer)] }
    : authorityFor(wanted ? [wanted] : ["device", "authorization_code"], oauth, await setting.schemes(), endpoint);
  if (!authority) {
    throw new ConfigError({
      subtype: "no_issuer",
      message: "Nothing says where to log in.",
      hint: `${commandFor(setting, "auth login --with-token")}, or: ${commandFor(setting, "auth login --issuer URL --client-id ID")}`,
    });
  }
  const needed = [wanted && FLOW_PARTS[wanted].start, registers && ("registration" as const)].filter((name) => !!name);
  const server = await resolveServer(setting, authority, ["token", ...needed]);
  const flow = wanted ?? (server.device ? "device" : "authorization_code");
  if (!server[FLOW_PARTS[flow].start]) throw missingEndpoint(FLOW_PARTS[flow].start, authority.discovery);

  // A flag may name any issuer, so such a one never gets a secret from the variables or the app.
  const configured = clientOf(setting);
  const usual = issuer && configured ? { id: configured.id } : configured;
  const client = choices.client && (choices.client.id !== usual?.id || choices.client.secret) ? choices.client : usual;
  setting.secrets.add(client?.secret);
  return {
    issuer,
    flow,
    server,
    client,
    scope: choices.scope ?? scopeOf(setting),
    redirectUri: choices.redirectUri ?? oauth?.redirectUri ?? flows.DEFAULT_REDIRECT,
    remember: (more) =>
      store.update((before) => ({ origins: withEntry(before?.origins, origin, { ...choices, ...more }) })),
  };
}

export async function register(setting: AuthContext, name: string, plan: LoginPlan): Promise<Client> {
  const isDevice = plan.flow === "device";
  const client = await registerClient(setting, plan.server, {
    client_name: name,
    application_type: "native",
    token_endpoint_auth_method: "none",
    scope: plan.scope,
    grant_types: [isDevice ? "urn:ietf:params:oauth:grant-type:device_code" : "authorization_code", "refresh_token"],
    response_types: isDevice ? [] : ["code"],
    redirect_uris: isDevice ? [] : [plan.redirectUri],
  });
  await plan.remember({ client });
  return client;
}

function partiesOf(setting: AuthContext, { server, client, issuer }: LoginPlan): Parties {
  if (client) return { server, client };
  throw new ConfigError({
    subtype: "no_client_id",
    message: `There is no client id. Register one, or give it with --client-id or ${setting.variables.nameOf("CLIENT_ID")}.`,
    hint: commandFor(setting, `auth register${issuer ? ` --issuer ${issuer}` : ""}`),
  });
}

const withLogin = (tokens: Tokens, key: string, grant: Grant): Tokens => ({
  grants: withEntry(tokens.grants, key, { ...grant, account: randomUUID() }),
  pending: withEntry(tokens.pending, key),
});

export const saveLogin = ({ grants }: AuthContext, endpoint: Endpoint, grant: Grant): Promise<Tokens> =>
  grants.change((tokens) => withLogin(tokens, loginKey(endpoint), grant));

const linkOf = (invitation: flows.Invitation) => invitation.verification_uri_complete ?? invitation.verification_uri;

/** Starts a login that `resumeLogin` will finish. */
export async function beginLogin(setting: AuthContext, endpoint: Endpoint, plan: LoginPlan): Promise<flows.Invitation> {
  const parties = partiesOf(setting, plan);
  const { login, invitation } = await (plan.flow === "device"
    ? flows.startDevice(setting, parties, plan.scope)
    : flows.startCode(parties, plan.redirectUri, plan.scope));
  await setting.grants.change((tokens) => ({
    ...tokens,
    pending: withEntry<PendingLogin>(tokens.pending, loginKey(endpoint), login),
  }));
  await plan.remember();
  return { ...invitation, verification_uri_complete: linkOf(invitation) };
}

/** It runs under the store's lock, since a server may end a login whose code is traded twice. */
export async function resumeLogin(setting: AuthContext, endpoint: Endpoint, address?: string): Promise<void> {
  const key = loginKey(endpoint);
  const pending = (message: string, flags = "") =>
    new AuthenticationError({
      subtype: "authorization_pending",
      message,
      retryable: true,
      hint: commandFor(setting, `auth login --resume${flags}`),
    });
  async function finish(login: PendingLogin): Promise<Grant> {
    if ("deviceCode" in login) {
      const answer = await flows.askDevice(setting, login);
      if (typeof answer === "object") return answer;
      throw Object.assign(pending("The login has not been approved yet."), { retry_after: login.interval });
    }
    if (!address)
      throw pending(
        "After approving, the browser is sent to a page that does not load. Give its address.",
        " --callback URL",
      );
    if (!URL.canParse(address))
      throw new ValidationError({ message: "--callback takes the whole address that the browser was sent to." });
    return flows.finishCode(setting, login, new URL(address));
  }
  await setting.grants.change(async (tokens) => {
    const login = tokens.pending?.[key];
    if (!login) {
      const hint = commandFor(setting, "auth login --no-wait");
      throw new AuthenticationError({ subtype: "no_pending_login", message: "No login has been started.", hint });
    }
    if (login.expiresAt <= Date.now()) throw flows.expired(setting);
    setting.secrets.add(login.parties.client.secret);
    return withLogin(tokens, key, { ...(await finish(login)), parties: login.parties });
  });
}

/** How a login that waits reaches its person. */
export interface LoginPrompts {
  invite(invitation: flows.Invitation): void | Promise<void>;
  /** Where an address can be pasted. */
  pasted(): AsyncIterable<Uint8Array>;
  /** Says that what was pasted is not that address. */
  correct(): void;
  useBrowser: boolean;
}

export async function awaitLogin(
  setting: AuthContext,
  endpoint: Endpoint,
  plan: LoginPlan,
  attendant: LoginPrompts,
): Promise<void> {
  const parties = partiesOf(setting, plan);
  /** Shows the link, and tells until when to wait. */
  async function invite({ invitation, login }: flows.Started<PendingLogin>): Promise<number> {
    await attendant.invite(invitation);
    const link = linkOf(invitation);
    if (attendant.useBrowser && isAbsoluteUrl(link)) openBrowser(link, setting.host);
    return Math.min(login.expiresAt, setting.watch.limits.deadline ?? Infinity);
  }
  async function byDevice(): Promise<Grant> {
    const started = await flows.startDevice(setting, parties, plan.scope);
    return flows.awaitDevice(setting, started.login, await invite(started));
  }
  async function byCode(): Promise<Grant> {
    const callback = await openCallback(plan.redirectUri).catch((thrown) => {
      const message = `${plan.redirectUri} cannot be listened on: ${messageOf(thrown)}`;
      throw new ConfigError({ subtype: "no_callback", message, hint: commandFor(setting, "auth login --no-wait") });
    });
    try {
      const started = await flows.startCode(parties, callback.url, plan.scope);
      const isAnswer = (url: URL) => url.searchParams.get("state") === started.login.state;
      const until = await invite(started);
      const address = await callback.wait(isAnswer, attendant.pasted(), until - Date.now(), attendant.correct);
      if (!address) throw flows.expired(setting);
      return await flows.finishCode(setting, started.login, address);
    } finally {
      callback.close();
    }
  }
  await saveLogin(setting, endpoint, { ...(await (plan.flow === "device" ? byDevice() : byCode())), parties });
  await plan.remember();
}
