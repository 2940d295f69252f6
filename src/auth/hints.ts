/** What to tell a user whose credentials are missing or were rejected. */
import { AuthenticationError, type ReinsError } from "../base/errors.ts";
import { clip } from "../base/text.ts";
import { type HttpRequest, originOf } from "../model/http.ts";
import type { Requirement } from "../model/operation.ts";
import { type Challenge, parseChallenges } from "./challenge.ts";
import { readRequirement } from "./match.ts";
import { authorityFor, type Flow } from "./oauth/settings.ts";
import { AUTH_SCHEMES } from "./schemes.ts";
import { isAuthorization, type Slot } from "./slots.ts";
import {
  type AuthContext,
  BASIC_VARIABLES,
  CLIENT_VARIABLES,
  type CredentialSource,
  ownPlace,
  schemeSuffix,
  serviceClient,
} from "./sources.ts";

function offers({ oauth, api, endpoint }: AuthContext, flows: Flow[]): boolean {
  const base = endpoint();
  return !!base && !base.gateway && !!authorityFor(flows, oauth, api()?.schemes ?? {}, base);
}

export const canLogin = (setting: AuthContext): boolean =>
  setting.oauth?.flow !== "client_credentials" && offers(setting, ["device", "authorization_code"]);

/** A built-in as the user would type it, under the profile in use. */
export const commandFor = ({ bin, profile }: AuthContext, words: string): string =>
  `${bin} ${words}${profile ? ` --profile ${profile.name}` : ""}`;

const joinVariables = ({ variables }: AuthContext, suffixes: string[]) => suffixes.map(variables.nameOf).join(" and ");

/** `APP_API_KEY` holds one key, so each of several that are needed at once has its own variable. */
function listSuffixes(slots: Slot[]): string[] {
  const hasSeveralKeys = slots.filter(({ takes }) => takes === "key").length > 1;
  const suffixes = slots.flatMap(({ takes, scheme = "" }) =>
    takes === "key" && hasSeveralKeys ? schemeSuffix(scheme) : AUTH_SCHEMES[takes].variables,
  );
  return [...new Set(suffixes)];
}

/** Swagger 2.0 has no bearer scheme, so documents declare a token as a key named `Authorization`. */
const findAuthorizationKey = (alternatives: Slot[][]) =>
  alternatives
    .filter((slots) => slots.length === 1)
    .flat()
    .find((slot) => slot.takes === "key" && isAuthorization(slot));

/** The word that such a key is described with, if it is not the one that a token is sent with. */
const findOtherPrefix = (slot?: Slot) => (/^bearer $/i.test(slot?.prefix ?? "") ? undefined : slot?.prefix?.trim());

/** The sets of variables that would each satisfy `security`. */
export function variablesFor(setting: AuthContext, security?: Requirement[]): string[][] {
  const { variables, oauth } = setting;
  if (setting.endpoint()?.gateway) return [[variables.nameOf("GATEWAY_TOKEN")]];
  const { alternatives } = readRequirement(setting.api(), security);
  const key = findAuthorizationKey(alternatives);
  const token = key || !alternatives.length ? ["TOKEN"] : [];
  const declared = alternatives.map(listSuffixes);
  const isService = oauth ? oauth.flow === "client_credentials" : offers(setting, ["client_credentials"]);
  // Gitea describes the prefix "token" and takes a bearer token too, but most such APIs do not.
  const sets = [
    isService ? CLIENT_VARIABLES : [],
    ...(findOtherPrefix(key) ? [...declared, token] : [token, ...declared]),
  ];
  const distinct = new Map(sets.filter((set) => set.length).map((set) => [set.join(), set]));
  // A token or a key, which can be limited and revoked, goes before a person's password.
  const isPassword = (set: string[]) => Number(set.includes("PASSWORD"));
  const ordered = [...distinct.values()].sort((a, b) => isPassword(a) - isPassword(b));
  return ordered.map((set) => set.map(variables.nameOf));
}

/** Says why the variables' credentials are not used with this endpoint, if they are not. */
function explainIgnoredVariables(setting: AuthContext, set: string, login: string): string | undefined {
  const { profile, variables } = setting;
  const url = setting.endpoint()?.url;
  if (!url) return `Set ${variables.nameOf("BASE_URL")}, so that credentials have an origin to go to.`;
  const place = ownPlace(setting);
  if (place === "./.env")
    return `The URL comes from ./.env, so only credentials from that file are used. ${set} there.`;
  if (profile?.tokenCommand && profile.tokenCommand.origin !== originOf(url)) {
    const unset = variables.nameOf(setting.endpoint()?.gateway ? "GATEWAY_URL" : "BASE_URL");
    return `The token of profile "${profile.name}" goes only to ${profile.tokenCommand.origin}. Unset ${unset}, or use another profile.`;
  }
  return (
    place && `The profile "${profile?.name}" has its own base URL, so it uses only its own credentials. Run: ${login}`
  );
}

/** How to get a credential, for someone who has none that can be used. `sets` replaces the document's variables. */
export function missingHint(
  setting: AuthContext,
  security?: Requirement[],
  sets = variablesFor(setting, security),
): string {
  const { nameOf } = setting.variables;
  const choices = sets.slice(0, 4).map((names) => names.join(" and "));
  const set = `Set ${choices.join(", or ") || nameOf("TOKEN")}`;
  const login = commandFor(setting, canLogin(setting) ? "auth login" : "auth login --with-token");
  const ignored = explainIgnoredVariables(setting, set, login);
  if (ignored) return ignored;
  if (setting.endpoint()?.gateway) return `${set}.`;
  if (serviceClient(setting) && !offers(setting, ["client_credentials"]))
    return `Nothing says where ${nameOf("CLIENT_ID")} gets its token. Add the app with --token-url URL, or set ${nameOf("TOKEN")}.`;
  if (setting.oauth?.flow === "client_credentials") return `${set}.`;
  if (setting.isBeingAdded)
    return `${set}, or ${joinVariables(setting, CLIENT_VARIABLES)} with --token-url. Or download the document, and add the file.`;
  const storable = ["TOKEN", "API_KEY"].map(nameOf);
  const mayStoreToken = !sets.length || sets.flat().some((name) => storable.includes(name) || name.includes("_AUTH_"));
  return mayStoreToken || canLogin(setting) ? `${set}, or run: ${login}` : `${set}.`;
}

export const noCredentials = (setting: AuthContext, security?: Requirement[]): AuthenticationError =>
  new AuthenticationError({
    subtype: "no_credentials",
    message: "No credential is set.",
    hint: missingHint(setting, security),
  });

/** A request that failed, and what it carried. */
export interface Rejection {
  error: ReinsError;
  request: HttpRequest;
  replyHeaders?: Record<string, string>;
  carried: CredentialSource[];
  security?: Requirement[];
}

/** What to do about a 401, a 403 or a failed TLS handshake. It is absent if nothing is known beyond the status. */
export function adviseOnRejection(setting: AuthContext, rejection: Rejection): string | undefined {
  const { error, request, replyHeaders, carried, security } = rejection;
  if (error.subtype === "tls_error") return adviseOnTls(setting, rejection);
  const challenges = parseChallenges(replyHeaders?.["www-authenticate"]);
  const scope = findWantedScope(challenges, rejection);
  if (scope) return adviseOnScope(setting, scope, carried[0]);
  const api = setting.endpoint()?.url;
  const asker = originOf(error.url ?? request.url);
  if (api && originOf(api) !== asker)
    return `Credentials go only to ${originOf(api)}, and it was ${asker} that asked for them.`;
  if (error.status === 401) return adviseOnUnauthorized(setting, rejection, challenges);
  const signedFor = /^AWS4-HMAC-SHA256 .*?\/\d{8}\/(.*?)\/aws4_request/.exec(request.headers.authorization ?? "")?.[1];
  if (signedFor) {
    const settings = `AWS_REGION and ${setting.variables.nameOf("SIGNING_SERVICE")}`;
    return `The AWS key may be wrong or lack a permission. The request was signed for ${signedFor}: ${settings} change that.`;
  }
  // AWS and Kubernetes answer 403 to a request with no credential.
  const isAnonymous = !carried.length && !request.headers.authorization && security?.length !== 0;
  return isAnonymous ? `No credential was sent. ${missingHint(setting, security)}` : undefined;
}

function adviseOnTls(setting: AuthContext, { request }: Rejection): string {
  const { nameOf } = setting.variables;
  const name = setting.profile?.name;
  const authority = request.tls?.ca
    ? `Check that ${setting.profile?.caCert ? "the profile's --ca-cert" : nameOf("CA_CERT")} holds the authority that signed the server's certificate.`
    : `For a private certificate authority, set ${nameOf("CA_CERT")} or NODE_EXTRA_CA_CERTS to its PEM file.`;
  if (request.tls?.cert) return `${authority} The server may also have rejected the client certificate.`;
  const how = name
    ? `run: ${setting.bin} profile set ${name} --client-cert FILE --client-key FILE`
    : `set ${joinVariables(setting, AUTH_SCHEMES.certificate.variables)}.`;
  return `${authority} If the server asks for a client certificate, ${how}`;
}

/** RFC 6750 names the scope in a challenge. GitHub names it in a header of its own, on every reply. */
function findWantedScope(challenges: Challenge[], { error, replyHeaders = {} }: Rejection): string | undefined {
  const isAboutScope = ({ parameters }: Challenge) =>
    parameters.has("scope") && (error.status === 403 || parameters.get("error") === "insufficient_scope");
  const stated = challenges.find(isAboutScope)?.parameters.get("scope");
  if (stated || error.status !== 403) return stated;
  const list = (name: string): string[] => replyHeaders[name]?.match(/[^\s,]+/g) ?? [];
  const accepted = list("x-accepted-oauth-scopes");
  return accepted.some((scope) => list("x-oauth-scopes").includes(scope)) ? undefined : accepted[0];
}

function adviseOnScope(setting: AuthContext, scope: string, credential?: CredentialSource): string {
  const asked = `The server asks for the scope "${clip(scope, 300)}".`;
  if (setting.endpoint()?.gateway) return `${asked} Tell the gateway's operator.`;
  // The command is meant to be run, so it quotes the server only where no shell could misread that.
  const typed = /^[\w:./ -]{1,300}$/.test(scope) ? `'${scope}'` : "SCOPES";
  if (credential?.source === "login" && credential.kind === "bearer")
    return `${asked} Log in again with it, and with any others that you need: ${commandFor(setting, `auth login --scope ${typed}`)}`;
  const isClient = credential?.variables?.includes(setting.variables.nameOf("CLIENT_ID"));
  return `${asked} ${isClient ? `Add it to ${setting.variables.nameOf("SCOPE")}.` : "Use a token that has it."}`;
}

/** The sets of variables that would answer the server's challenges, and then those that the document names. */
function findWantedVariables(setting: AuthContext, challenges: Challenge[], security?: Requirement[]): string[][] {
  const declared = variablesFor(setting, security);
  if (setting.endpoint()?.gateway) return declared;
  const { nameOf } = setting.variables;
  const asks = (scheme: string) => challenges.some((challenge) => challenge.scheme === scheme);
  const basic = asks("basic") || setting.isBeingAdded ? [BASIC_VARIABLES.map(nameOf)] : [];
  const bearer = asks("bearer") ? [[nameOf("TOKEN")]] : [];
  const isGuess = !readRequirement(setting.api(), security).alternatives.length && !setting.oauth;
  if (isGuess && asks("basic")) return [...basic, ...bearer];
  const sets = asks("basic") ? [...basic, ...declared, ...bearer] : [...declared, ...bearer, ...basic];
  return [...new Map(sets.map((set) => [set.join(), set])).values()];
}

const HANDSHAKE_NAMES: Record<string, string> = { digest: "Digest", negotiate: "Negotiate", ntlm: "NTLM" };

function adviseOnUnauthorized(setting: AuthContext, rejection: Rejection, challenges: Challenge[]): string {
  const { request, carried, security } = rejection;
  const handshakes = Object.keys(HANDSHAKE_NAMES).filter((name) => challenges.some(({ scheme }) => scheme === name));
  if (handshakes.length && handshakes.length === challenges.length) {
    const names = handshakes.map((name) => HANDSHAKE_NAMES[name]).join(" or ");
    return `The server asks for ${names} authentication, which Reins does not support. Use a proxy that does.`;
  }
  const wanted = findWantedVariables(setting, challenges, security);
  if (carried.length) return explainRejected(setting, carried, wanted, quoteChallenges(setting, carried, challenges));
  if (request.headers.authorization) return "The Authorization header that was given was rejected.";
  if (security?.length === 0 && !setting.endpoint()?.gateway)
    return "The document says that this operation takes no credentials, so none were sent. An overlay can fix its `security`.";
  return missingHint(setting, security, wanted);
}

/** What the server's challenges add to the bare fact of a rejection. It starts with a space, or is empty. */
function quoteChallenges(setting: AuthContext, carried: CredentialSource[], challenges: Challenge[]): string {
  const sentBasic = carried.some(({ kind }) => kind === "basic" || kind === "username");
  const asksBasic = !sentBasic && challenges.some(({ scheme }) => scheme === "basic");
  const reason = challenges.map(({ parameters }) => parameters.get("error_description")).find(Boolean);
  const why = reason ? ` It says: "${clip(reason, 200)}".` : "";
  return asksBasic ? `${why} It asks for Basic authentication: ${joinVariables(setting, BASIC_VARIABLES)}.` : why;
}

function explainRejected(setting: AuthContext, carried: CredentialSource[], wanted: string[][], said: string): string {
  const [first] = carried;
  if (first?.source === "login") {
    const login = commandFor(setting, first.kind === "either" ? "auth login --with-token" : "auth login");
    return `The server rejected the stored login.${said} Run: ${login}`;
  }
  if (first?.source === "token_command" || first?.source === "profile") {
    const what = first.source === "profile" ? "client certificate" : "token from the command";
    return `The server rejected the ${what} of profile "${setting.profile?.name}".${said}`;
  }
  const used = [...new Set(carried.flatMap(({ variables = [] }) => variables))];
  const rejected = `The server rejected ${used.join(" and ")} (from ${first?.source}).${said}`;
  const { nameOf } = setting.variables;
  const prefix = findOtherPrefix(findAuthorizationKey(readRequirement(setting.api()).alternatives));
  if (prefix && used.includes(nameOf("TOKEN")))
    return `${rejected} It may be wrong or expired. To send it as "${prefix}" and not "Bearer", set ${nameOf("API_KEY")} instead.`;
  if (!wanted[0] || wanted.some((set) => set.every((name) => used.includes(name))))
    return `${rejected} The credential may be wrong or expired.`;
  const takes = wanted[0].join(" and ");
  return said.includes(takes) ? rejected : `${rejected} This call takes ${takes}.`;
}
