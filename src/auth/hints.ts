import { AuthenticationError } from "../base/errors.ts";
import { type HttpRequest, originOf } from "../model/http.ts";
import type { Requirement } from "../model/operation.ts";
import { readRequirement } from "./match.ts";
import { authorityFor, type Flow } from "./oauth/settings.ts";
import { isAuthorization, type Slot } from "./slots.ts";
import { type AuthContext, type CredentialSource, ownPlace, schemeSuffix, serviceClient } from "./sources.ts";

const CLIENT = ["CLIENT_ID", "CLIENT_SECRET"];

function offers({ oauth, api, endpoint }: AuthContext, flows: Flow[]): boolean {
  const base = endpoint();
  return !!base && !base.gateway && !!authorityFor(flows, oauth, api()?.schemes ?? {}, base);
}

export const canLogin = (setting: AuthContext): boolean =>
  setting.oauth?.flow !== "client_credentials" && offers(setting, ["device", "authorization_code"]);

/** A built-in as the user would type it, under the profile in use. */
export const commandFor = ({ bin, profile }: AuthContext, words: string): string =>
  `${bin} ${words}${profile ? ` --profile ${profile.name}` : ""}`;

function suffixesOf(slot: Slot, way: Slot[]): string[] {
  if (slot.takes === "basic") return ["USERNAME", "PASSWORD"];
  if (slot.takes !== "key") return slot.takes === "bearer" ? ["TOKEN"] : [];
  if (way.some((other) => other !== slot && other.takes === "key")) return [schemeSuffix(slot.scheme ?? "")];
  return ["API_KEY"];
}

/** The sets of variables that would each satisfy `security`. */
export function variablesFor(setting: AuthContext, security?: Requirement[]): string[][] {
  const { variables, oauth } = setting;
  if (setting.endpoint()?.gateway) return [[variables.nameOf("GATEWAY_TOKEN")]];
  const { ways } = readRequirement(setting.api(), security);
  const declared = ways.map((way) => [...new Set(way.flatMap((slot) => suffixesOf(slot, way)))]);
  const takesToken =
    !ways.length ||
    ways.some(([slot, ...more]) => slot && !more.length && isAuthorization(slot) && slot.takes === "key");
  const isService = oauth ? oauth.flow === "client_credentials" : offers(setting, ["client_credentials"]);
  const sets = [isService ? CLIENT : [], takesToken ? ["TOKEN"] : [], ...declared].filter((set) => set.length);
  return [...new Set(sets.map((set) => set.join()))].map((set) => set.split(",").map(variables.nameOf));
}

/** How to get a credential, for someone who has none that can be used. */
export function missingHint(setting: AuthContext, security?: Requirement[]): string {
  const { variables, profile, oauth } = setting;
  const endpoint = setting.endpoint();
  const sets = variablesFor(setting, security).map((set) => set.join(" and "));
  const set = `Set ${sets.slice(0, 4).join(", or ") || variables.nameOf("TOKEN")}`;
  const login = commandFor(setting, canLogin(setting) ? "auth login" : "auth login --with-token");
  if (!endpoint) return `Set ${variables.nameOf("BASE_URL")}, so that credentials have an origin to go to.`;
  const place = ownPlace(setting);
  if (place === "./.env")
    return `The URL comes from ./.env, so only credentials from that file are used. ${set} there.`;
  if (place) {
    const next =
      endpoint.source === place ? `Run: ${login}` : `${variables.nameOf("BASE_URL")} overrides that URL: unset it.`;
    return `The profile "${profile?.name}" has its own base URL, so it uses only its own credentials. ${next}`;
  }
  if (endpoint.gateway) return `${set}.`;
  if (serviceClient(setting) && !offers(setting, ["client_credentials"]))
    return `Nothing says where ${variables.nameOf("CLIENT_ID")} gets its token. Add the app with --token-url URL, or set ${variables.nameOf("TOKEN")}.`;
  return oauth?.flow === "client_credentials" ? `${set}.` : `${set}, or run: ${login}`;
}

export const noCredentials = (setting: AuthContext, security?: Requirement[]): AuthenticationError =>
  new AuthenticationError({
    subtype: "no_credentials",
    message: "No credential is set.",
    hint: missingHint(setting, security),
  });

/** What to do about a 401 to a request that carried these credentials. */
export function rejectedHint(
  setting: AuthContext,
  { url, headers }: HttpRequest,
  carried: CredentialSource[],
  security?: Requirement[],
): string {
  const [endpoint, [first]] = [setting.endpoint(), carried];
  if (endpoint && originOf(endpoint.url) !== originOf(url))
    return `Credentials go only to ${originOf(endpoint.url)}, and it was ${originOf(url)} that asked for them.`;
  if (!first && headers.authorization) return "The Authorization header that was given was rejected.";
  if (!first && security?.length === 0 && !endpoint?.gateway)
    return "The document says that this operation takes no credentials, so none were sent. An overlay can mend its `security`.";
  if (!first) return missingHint(setting, security);
  if (first.source === "login")
    return `The stored login was rejected. Run: ${commandFor(setting, first.kind === "either" ? "auth login --with-token" : "auth login")}`;
  if (first.source === "token_command")
    return `The token from the command of profile "${setting.profile?.name}" was rejected.`;

  const used = carried.flatMap(({ variables = [] }) => variables);
  const rejected = `The server rejected ${[...new Set(used)].join(" and ")} (from ${first.source}).`;
  const wanted = variablesFor(setting, security);
  const isAsWanted = wanted.some((set) => set.every((name) => used.includes(name)));
  return isAsWanted || !wanted[0]
    ? `${rejected} It may be wrong or expired.`
    : `${rejected} This call takes ${wanted[0].join(" and ")}.`;
}
