import type { Call, Session } from "../app/types.ts";
import { type Credentials, checkChannel, createCredentials } from "../auth/credentials.ts";
import { canLogin, commandFor, noCredentials } from "../auth/hints.ts";
import type { Invitation } from "../auth/oauth/flows.ts";
import type { LoginChoices, LoginPrompts } from "../auth/oauth/login.ts";
import { FLOWS } from "../auth/oauth/settings.ts";
import { type Grant, UNKNOWN_API } from "../auth/oauth/store.ts";
import { type AuthContext, checkedToken, loginKey, scopeOf, serviceClient } from "../auth/sources.ts";
import { readAuthStatus, type Status } from "../auth/status.ts";
import { messageOf, toError, ValidationError } from "../base/errors.ts";
import { stripControlChars } from "../base/text.ts";
import { checkStorable, checkTypedUrl, type Endpoint, isCallbackUrl } from "../config/endpoint.ts";
import { requestLimits } from "../exec/client.ts";
import { readText } from "../input/files.ts";
import { originOf } from "../model/http.ts";
import { builtin, text, toggle } from "./builtin.ts";

const loadLogin = () => import("../auth/oauth/login.ts");

/** The credentials that an `auth` command works on, and the API that they are for. */
interface Account {
  credentials: Credentials;
  context: AuthContext;
  endpoint: Endpoint;
}

/** The document is read if it can be, for its schemes and scopes. It may itself be behind the login. */
async function openAccount(call: Call, { needsScopes = false } = {}): Promise<Account> {
  const { session } = call;
  const cache = await session.catalogCache();
  const needsDocument = !session.app.oauth || (needsScopes && !scopeOf(session.credentials.setting));
  if (!cache?.stored && needsDocument) await cache?.current().catch(() => {});
  const endpoint = await findEndpoint(session);
  const context = { ...session.credentials.setting, watch: requestLimits(call), endpoint: () => endpoint };
  return { credentials: createCredentials(context), context, endpoint };
}

/** An app that names its issuer can log in before it knows where its API is. */
async function findEndpoint(session: Session): Promise<Endpoint> {
  try {
    return await session.endpoint();
  } catch (thrown) {
    // A document that asks for a login has just shown where the API is.
    const presumed = session.knownEndpoint();
    if (presumed) return presumed;
    const issuer = session.app.oauth?.baseUrl;
    if (!issuer || toError(thrown).subtype !== "no_base_url") throw thrown;
    const atIssuer: Endpoint = { url: issuer, source: "app" };
    const isBound = await session.credentials.setting.grants.find(loginKey(atIssuer));
    return isBound ? atIssuer : { url: UNKNOWN_API, source: "app" };
  }
}

async function describeAccount({ credentials, context, endpoint }: Account): Promise<Status> {
  const status = await readAuthStatus(credentials);
  if (endpoint.url !== UNKNOWN_API || !status.logged_in) return status;
  const hint = `No API base URL is known yet. Set ${context.variables.nameOf("BASE_URL")}.`;
  return { ...status, sent_to: undefined, hint };
}

const CHOICES = {
  issuer: text("The authorization server, where neither the app nor its document names one"),
  flow: text("How to log in. The default is the app's, else the device flow if the server has it", {
    enum: [...FLOWS],
  }),
  scope: text("The scopes to ask for, separated by spaces. The default is what the document requires"),
  "redirect-uri": text("The loopback URL that the browser returns to"),
};

function readChoices(given: Record<keyof typeof CHOICES, string | undefined>): LoginChoices {
  const { issuer, flow, scope, "redirect-uri": redirectUri } = given;
  if (redirectUri !== undefined && !isCallbackUrl(redirectUri))
    throw new ValidationError({
      subtype: "invalid_url",
      message: "--redirect-uri must be an http:// URL on loopback.",
    });
  return {
    issuer: issuer && checkTypedUrl(issuer, "--issuer"),
    flow: flow === "device" || flow === "authorization_code" ? flow : undefined,
    scope,
    redirectUri,
  };
}

const login = builtin({
  name: "auth login",
  summary: "Log in, and store the login for later calls",
  description: "An agent runs it with --no-wait, shows the user the link, and then runs it with --resume.",
  inputs: {
    wait: toggle("With --no-wait, print the link and exit"),
    resume: toggle("Finish the login that --no-wait began"),
    callback: text("With --resume: the address that the browser was sent to", { format: "password" }),
    "with-token": toggle("Store a token or an API key, from a prompt or from stdin"),
    browser: toggle("With --no-browser, only print the link"),
    "client-id": text("The OAuth client"),
    "client-secret-file": text("A file that holds the client's secret, or - for stdin"),
    ...CHOICES,
  },
  changesFiles: true,
  standalone: true,
  async run(call, given) {
    const withToken = given["with-token"];
    const resumes = given.resume || given.callback !== undefined;
    if ([given.wait === false, resumes, withToken].filter(Boolean).length > 1)
      throw new ValidationError({ message: "Give only one of --no-wait, --resume and --with-token." });
    const choices = readChoices(given);
    const isNew = !withToken && !resumes;
    const account = await openAccount(call, { needsScopes: isNew && given.scope === undefined });
    const { context, endpoint } = account;
    checkChannel(context, endpoint);
    if (isNew && usesClientCredentials(context, given)) return { data: await testClientCredentials(account) };

    checkStorable(endpoint, context.variables);
    const { saveLogin, resumeLogin, planLogin, beginLogin, awaitLogin } = await loadLogin();
    if (withToken) {
      const accessToken = await readSecret(call, "-", "--with-token", "token or API key");
      await saveLogin(context, endpoint, { accessToken });
    } else if (resumes) {
      await resumeLogin(context, endpoint, given.callback);
    } else {
      const client = await readClient(call, given["client-id"], given["client-secret-file"]);
      const plan = await planLogin(context, endpoint, { ...choices, client });
      if (given.wait === false) return { data: await beginLogin(context, endpoint, plan) };
      await awaitLogin(context, endpoint, plan, createPrompts(call, given.browser !== false));
    }
    return { data: await describeLogin(account) };
  },
});

async function describeLogin(account: Account): Promise<Status> {
  const status = await describeAccount(account);
  if (!status.logged_in || status.source === "login") return status;
  const winner = status.variables?.join(" and ") ?? "the token command";
  return { ...status, hint: `The login is stored, but ${winner} wins over it.` };
}

function usesClientCredentials(context: AuthContext, { flow, issuer }: { flow?: string; issuer?: string }): boolean {
  if (flow) return flow === "client_credentials";
  return !issuer && !canLogin(context) && (context.oauth?.flow === "client_credentials" || !!serviceClient(context));
}

/** Client credentials need no login, so this only shows that they work, by getting a new token. */
async function testClientCredentials(account: Account): Promise<Status> {
  const { credentials, context } = account;
  const credential = (await credentials.choice()).uses[0]?.credential;
  if (!credential) throw noCredentials(context);
  await credential.renew?.((await credential.grant?.())?.accessToken ?? "", context.watch);
  return describeAccount(account);
}

async function readClient(call: Call, id?: string, secretFile?: string): Promise<LoginChoices["client"]> {
  if (secretFile && !id) throw new ValidationError({ message: "--client-secret-file needs --client-id." });
  if (!id) return undefined;
  return { id, secret: secretFile && (await readSecret(call, secretFile, "--client-secret-file", "client secret")) };
}

/** Reads a file, or stdin for `-`. If stdin is a terminal, it asks for one line and does not show it. */
async function readSecret({ session, files }: Call, file: string, flag: string, noun: string): Promise<string> {
  const { host, secrets } = session;
  const content =
    file === "-" && host.stdin.isTerminal
      ? await host.ask(`Paste the ${noun} (it will not be shown), and press Enter: `, { hidden: true })
      : await readText(files, file, flag);
  try {
    return checkedToken(content, `The ${noun} for ${flag}`, secrets);
  } catch (cause) {
    throw new ValidationError({ message: messageOf(cause), cause });
  }
}

function createPrompts({ session, files }: Call, useBrowser: boolean): LoginPrompts {
  const { stderr } = session.host;
  async function* noInput() {}
  return {
    invite: (invitation) => stderr.write(invitationText(invitation, stderr.isTerminal)),
    pasted: () => (files.isStdinFree() ? files.takeStdin("auth login") : noInput()),
    onWrongPaste: () => stderr.write(correctionText(stderr.isTerminal))?.catch(() => {}),
    useBrowser,
  };
}

function invitationText(invitation: Invitation, isTerminal: boolean): string {
  const { verification_uri, verification_uri_complete: link = verification_uri, user_code: code } = invitation;
  const next = code
    ? `Its code is ${code}.`
    : "If the browser then cannot reach this machine, paste the address that it was sent to.";
  if (isTerminal) return stripControlChars(`To log in, open:\n\n  ${link}\n\n${next}\n`);
  return `${JSON.stringify({ notice: { type: "login", message: `Open verification_uri to log in. ${next}`, ...invitation } })}\n`;
}

function correctionText(isTerminal: boolean): string {
  const message =
    "That is not this login's address. Paste the whole address that the browser was sent to, with its code and state.";
  return `${isTerminal ? message : JSON.stringify({ notice: { type: "login", message } })}\n`;
}

const status = builtin({
  name: "auth status",
  summary: "Show which credential a call would send, without its value",
  async run(call) {
    const account = await openAccount(call).catch((thrown) => {
      // With no base URL there is still a status to show.
      if (toError(thrown).subtype !== "no_base_url") throw thrown;
    });
    return { data: await (account ? describeAccount(account) : readAuthStatus(call.session.credentials)) };
  },
});

const logout = builtin({
  name: "auth logout",
  summary: "Revoke the stored login, and forget it and any cached token",
  changesFiles: true,
  standalone: true,
  async run(call) {
    const { credentials, context, endpoint } = await openAccount(call);
    const forgotten = await forgetGrants(context, endpoint);
    const { revoked, warning } = await revokeLogin(context, forgotten);
    const { logged_in, source } = await readAuthStatus(credentials);
    return { data: { logged_out: forgotten.length > 0, revoked, warning, logged_in, source } };
  },
});

/** Removes the API's grants and its pending login from the store, and returns the grants. */
async function forgetGrants({ grants: store }: AuthContext, endpoint: Endpoint): Promise<Grant[]> {
  const isForApi = (key: string) =>
    [originOf(endpoint.url), UNKNOWN_API].some((origin) => key.startsWith(`${origin} `));
  const keepOthers = <T>(entries: Record<string, T> = {}) =>
    Object.fromEntries(Object.entries(entries).filter(([key]) => !isForApi(key)));
  const forgotten: Grant[] = [];
  await store.change(({ grants, pending }) => {
    for (const [key, grant] of Object.entries(grants)) if (isForApi(key)) forgotten.push(grant);
    return { grants: keepOthers(grants), pending: keepOthers(pending) };
  });
  return forgotten;
}

/** The login is gone from this machine whatever the server says, so a failure is only a warning. */
async function revokeLogin(context: AuthContext, grants: Grant[]): Promise<{ revoked: boolean; warning?: string }> {
  const login = grants.find(({ parties }) => parties);
  if (!login) return { revoked: false };
  const { revokeGrant } = await import("../auth/oauth/requests.ts");
  try {
    return { revoked: await revokeGrant(context, login) };
  } catch (thrown) {
    return { revoked: false, warning: context.secrets.redact(messageOf(thrown)) };
  }
}

const register = builtin({
  name: "auth register",
  summary: "Register an OAuth client for logins from this machine",
  inputs: CHOICES,
  changesFiles: true,
  standalone: true,
  async run(call, given) {
    if (given.flow === "client_credentials")
      throw new ValidationError({
        message: "Only a client for the device or authorization_code flow can be registered.",
      });
    const choices = readChoices(given);
    const { context, endpoint } = await openAccount(call, { needsScopes: given.scope === undefined });
    checkStorable(endpoint, context.variables);
    const { planLogin, registerLoginClient } = await loadLogin();
    const plan = await planLogin(context, endpoint, choices, true);
    const client = await registerLoginClient(context, call.session.app.name, plan);
    return { data: { client_id: client.id, flow: plan.flow, next: commandFor(context, "auth login") } };
  },
});

export const commands = [login, status, logout, register];
