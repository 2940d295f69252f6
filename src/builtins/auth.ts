import type { Call } from "../app/types.ts";
import { checkChannel } from "../auth/credentials.ts";
import { canLogin, commandFor, noCredentials } from "../auth/hints.ts";
import type { Invitation } from "../auth/oauth/flows.ts";
import type { Choices } from "../auth/oauth/login.ts";
import { FLOWS } from "../auth/oauth/settings.ts";
import type { Grant } from "../auth/oauth/store.ts";
import { type AuthContext, checkedToken, serviceClient } from "../auth/sources.ts";
import { readAuthStatus } from "../auth/status.ts";
import { ConfigError, messageOf, ValidationError } from "../base/errors.ts";
import { stripControlChars } from "../base/text.ts";
import { checkStorable, checkTypedUrl, type Endpoint, isCallbackUrl } from "../config/endpoint.ts";
import { requestLimits } from "../exec/client.ts";
import { readText } from "../input/files.ts";
import { originOf } from "../model/http.ts";
import { builtin, text, toggle } from "./builtin.ts";

const logins = () => import("../auth/oauth/login.ts");

/** The document is read if it can be, for its schemes. It may itself be behind the login. */
async function open(call: Call): Promise<{ setting: AuthContext; endpoint: Endpoint }> {
  const { session } = call;
  const keeper = await session.catalogCache();
  if (!keeper?.stored && !session.app.oauth) await keeper?.current().catch(() => {});
  return {
    setting: { ...session.credentials.setting, watch: requestLimits(call) },
    endpoint: await session.endpoint(),
  };
}

const CHOICES = {
  issuer: text("The authorization server, where neither the app nor its document names one"),
  flow: text("How to log in. The default is the app's, else the device flow if the server has it", {
    enum: [...FLOWS],
  }),
  scope: text("What to ask for, separated by spaces"),
  "redirect-uri": text("The loopback URL that the browser returns to"),
};

function choicesOf(given: Record<keyof typeof CHOICES, string | undefined>): Choices {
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
    "with-token": toggle("Store a token or an API key that is read from stdin"),
    browser: toggle("With --no-browser, only print the link"),
    "client-id": text("The OAuth client"),
    "client-secret-file": text("A file that holds the client's secret, or - for stdin"),
    ...CHOICES,
  },
  changesFiles: true,
  standalone: true,
  async run(call, given) {
    const { credentials, host } = call.session;
    const resumes = given.resume || given.callback !== undefined;
    if ([given.wait === false, resumes, given["with-token"]].filter(Boolean).length > 1)
      throw new ValidationError({ message: "Give only one of --no-wait, --resume and --with-token." });
    const choices = choicesOf(given);
    const { setting, endpoint } = await open(call);
    checkChannel(setting, endpoint);

    const hasOnlyClient =
      !canLogin(setting) && (setting.oauth?.flow === "client_credentials" || serviceClient(setting));
    const isService = given.flow ? given.flow === "client_credentials" : !given.issuer && hasOnlyClient;
    if (isService && !given["with-token"] && !resumes) {
      await fetchClientToken(call, setting);
      return { data: await readAuthStatus(credentials) };
    }

    checkStorable(endpoint, setting.variables);
    const { saveLogin, resumeLogin, planLogin, beginLogin, awaitLogin } = await logins();
    if (given["with-token"])
      await saveLogin(setting, endpoint, { accessToken: await secretIn(call, "-", "--with-token") });
    else if (resumes) await resumeLogin(setting, endpoint, given.callback);
    else {
      const [id, file] = [given["client-id"], given["client-secret-file"]];
      if (file && !id) throw new ValidationError({ message: "--client-secret-file needs --client-id." });
      const client = id ? { id, secret: file && (await secretIn(call, file, "--client-secret-file")) } : undefined;
      const plan = await planLogin(setting, endpoint, { ...choices, client });
      if (given.wait === false) return { data: await beginLogin(setting, endpoint, plan) };
      await awaitLogin(setting, endpoint, plan, {
        invite: (invitation) => host.stderr.write(invitationText(invitation, host.stderr.isTerminal)),
        pasted: () => (!call.files.isStdinFree() ? (async function* () {})() : call.files.takeStdin("auth login")),
        correct: () => host.stderr.write(correctionText(host.stderr.isTerminal))?.catch(() => {}),
        useBrowser: given.browser !== false,
      });
    }
    const status = await readAuthStatus(credentials);
    const hint = `The login is stored, but ${status.variables?.join(" and ") ?? "the token command"} wins over it.`;
    return { data: status.logged_in && status.source !== "login" ? { ...status, hint } : status };
  },
});

async function secretIn(call: Call, file: string, flag: string): Promise<string> {
  const content = await readText(call.files, file, flag);
  try {
    return checkedToken(content, `What ${flag} read`, call.session.secrets);
  } catch (thrown) {
    throw new ValidationError({ message: messageOf(thrown) });
  }
}

/** Client credentials need no login, so this only proves that they work, with a new token. */
async function fetchClientToken({ session }: Call, setting: AuthContext): Promise<void> {
  const credential = (await session.credentials.choice()).uses[0]?.credential;
  if (!credential) throw noCredentials(setting);
  await credential.renew?.((await credential.grant?.())?.accessToken ?? "", setting.watch);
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
    // With no base URL there is still something to say.
    await open(call).catch(
      (thrown) => (thrown instanceof ConfigError && thrown.subtype === "no_base_url") || Promise.reject(thrown),
    );
    return { data: await readAuthStatus(call.session.credentials) };
  },
});

const logout = builtin({
  name: "auth logout",
  summary: "Revoke the stored login, and forget it and any cached token",
  changesFiles: true,
  standalone: true,
  async run(call) {
    const { setting, endpoint } = await open(call);
    const isHere = ([key]: [string, unknown]) => key.startsWith(`${originOf(endpoint.url)} `);
    const without = <T>(entries: Record<string, T> = {}) =>
      Object.fromEntries(Object.entries(entries).filter((one) => !isHere(one)));
    let ended: Grant[] = [];
    await setting.grants.change(({ grants, pending }) => {
      ended = Object.entries(grants)
        .filter(isHere)
        .map(([, grant]) => grant);
      return { grants: without(grants), pending: without(pending) };
    });
    const revocable = ended.find(({ parties }) => parties);
    // The login is gone from this machine whatever the server says.
    const outcome =
      revocable && (await (await import("../auth/oauth/requests.ts")).revokeGrant(setting, revocable).catch(messageOf));
    const { logged_in, source } = await readAuthStatus(call.session.credentials);
    const warning = typeof outcome === "string" ? setting.secrets.redact(outcome) : undefined;
    return { data: { logged_out: ended.length > 0, revoked: outcome === true, warning, logged_in, source } };
  },
});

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
    const choices = choicesOf(given);
    const { setting, endpoint } = await open(call);
    checkStorable(endpoint, setting.variables);
    const { planLogin, register } = await logins();
    const plan = await planLogin(setting, endpoint, choices, true);
    const client = await register(setting, call.session.app.name, plan);
    return { data: { client_id: client.id, flow: plan.flow, next: commandFor(setting, "auth login") } };
  },
});

export const commands = [login, status, logout, register];
