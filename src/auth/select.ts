/** Finds the credentials that are set, and selects those that an operation's requests carry. */
import type { Api, Operation } from "../model/operation.ts";
import { type Choice, choose, readRequirement, type SecurityRequirement } from "./match.ts";
import { fromClient, fromLogin } from "./oauth-sources.ts";
import { AUTH_SCHEMES, schemeSlots } from "./schemes.ts";
import { CERTIFICATE } from "./slots.ts";
import { type AuthContext, type CredentialSource, encodeBasic, readVariable, schemeSuffix } from "./sources.ts";
import { fromProfileCertificate } from "./tls.ts";

/** What an operation says about credentials. Without `security`, it takes the document's. */
export type OperationSecurity = Partial<Pick<Operation, "security" | "parameters">>;

export interface Selector {
  /** The credentials that may be used, in the order in which they win. A login is listed only if it is a profile's. */
  list(): Promise<CredentialSource[]>;
  select(operation: OperationSecurity): Promise<Choice>;
}

/** The credentials that depend only on settings. A login is not among them, since it changes while a process runs. */
interface Configured {
  fromVariables: CredentialSource[];
  fromCommand?: CredentialSource;
  profileCertificate?: CredentialSource;
}

export function createSelector(setting: AuthContext): Selector {
  let cached: { api?: Api; url?: string; configured: Promise<Configured> } | undefined;

  /** A new version of the document may bring other schemes, and a first one the base URL. */
  function configured(): Promise<Configured> {
    const api = setting.api();
    const url = setting.endpoint()?.url;
    if (!cached || cached.api !== api || cached.url !== url) cached = { api, url, configured: readConfigured(setting) };
    return cached.configured;
  }

  async function list(): Promise<CredentialSource[]> {
    const found = await configured();
    return setting.profile ? applyProfile(setting, found) : found.fromVariables;
  }

  async function select({ security, parameters }: OperationSecurity): Promise<Choice> {
    const sources = await list();
    if (setting.endpoint()?.gateway) return choose(readRequirement(undefined), sources);
    const requirement = readRequirement(setting.api(), security, parameters);
    if (security?.length === 0)
      return { ...withCertificate({ uses: [], complete: true }, requirement, sources), complete: true };
    return withCertificate(await chooseWithLogin(setting, requirement, sources), requirement, sources);
  }

  return { list, select };
}

async function readConfigured(setting: AuthContext): Promise<Configured> {
  if (setting.endpoint()?.gateway)
    return { fromVariables: present([readVariable(setting, "bearer", "GATEWAY_TOKEN")]) };
  const { bearer, ...others } = AUTH_SCHEMES;
  const found = present([
    ...readNamed(setting),
    ...[bearer, ...Object.values(others)].map(({ read }) => read?.(setting)),
    await fromClient(setting),
  ]);
  const places = [...setting.variables.layers.map(({ source }) => source), "app"];
  return {
    fromVariables: found.sort((a, b) => places.indexOf(a.source) - places.indexOf(b.source)),
    fromCommand: setting.profile?.tokenCommand && (await import("./token-command.ts")).fromCommand(setting),
    profileCertificate: fromProfileCertificate(setting),
  };
}

const present = (sources: (CredentialSource | undefined)[]) => sources.filter((source) => source !== undefined);

/** `APP_AUTH_<SCHEME>`, for each scheme whose credential is one value that can be copied into a request. */
function readNamed(setting: AuthContext): CredentialSource[] {
  return schemeSlots(setting.api()).flatMap(({ scheme = "", takes }) => {
    if (takes === "unsupported" || AUTH_SCHEMES[takes].apply) return [];
    const encode = takes === "basic" ? (pair: string) => encodeBasic(pair, setting.secrets) : undefined;
    const found =
      readVariable(setting, "named", schemeSuffix(scheme), encode) ??
      readVariable(setting, "named", `AUTH_${scheme.toUpperCase()}`, encode);
    return found ? { ...found, scheme } : [];
  });
}

const isStoredToken = ({ source }: CredentialSource) => source === "token_command" || source === "login";

/** A profile's certificate replaces the variables' certificate, and its token replaces their whole account. */
async function applyProfile(setting: AuthContext, found: Configured): Promise<CredentialSource[]> {
  const { fromVariables, fromCommand, profileCertificate } = found;
  const { tokenCommand, clientCertificate } = setting.profile ?? {};
  const tokens = present([fromCommand, await fromLogin(setting)]);
  // Some operations need an application's key as well as a user's token.
  const keys = fromVariables.filter(({ kind }) => kind === "key" || kind === "named");
  if (tokens.length) return present([...tokens, ...keys, profileCertificate]);
  // The command is for another origin. Sending no token is better than acting as someone else.
  if (tokenCommand) return present([profileCertificate]);
  if (!clientCertificate) return fromVariables;
  return present([...fromVariables.filter(({ kind }) => kind !== "certificate"), profileCertificate]);
}

/** Without a profile, the stored login is read only if the variables are not enough. */
async function chooseWithLogin(
  setting: AuthContext,
  requirement: SecurityRequirement,
  sources: CredentialSource[],
): Promise<Choice> {
  if (setting.profile) return choose(requirement, withUsernameLast(sources), sources.filter(isStoredToken));
  const first = choose(
    requirement,
    sources.filter(({ kind }) => kind !== "username"),
  );
  if (first.complete) return first;
  return choose(requirement, withUsernameLast(present([...sources, await fromLogin(setting)])));
}

/** A user name alone is often set for some other purpose, so it yields to every other credential. */
const withUsernameLast = (sources: CredentialSource[]) =>
  sources.toSorted((a, b) => Number(a.kind === "username") - Number(b.kind === "username"));

/** A client certificate belongs to the connection, so it goes with every request, whatever the document says. */
function withCertificate(choice: Choice, { alternatives }: SecurityRequirement, sources: CredentialSource[]): Choice {
  const credential = sources.find(({ kind }) => kind === "certificate");
  const uses = credential ? [...choice.uses, { slot: CERTIFICATE, credential }] : choice.uses;
  if (!alternatives.length) return { uses, complete: choice.complete || !!credential };
  const complete = alternatives.some((slots) =>
    slots.every(({ takes, scheme }) =>
      takes === "certificate" ? credential : uses.some(({ slot }) => slot.scheme === scheme),
    ),
  );
  return { uses, complete };
}
