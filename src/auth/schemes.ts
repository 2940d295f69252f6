/** The kinds of authentication, and so where credentials go. The command line and the gateway both use this table. */
import { memoize } from "../base/memoize.ts";
import type { HttpRequest } from "../model/http.ts";
import type { Parameter } from "../model/inputs.ts";
import type { Api, SecurityScheme } from "../model/operation.ts";
import { BASIC, BEARER, CERTIFICATE, fill, type SchemeKind, type Slot } from "./slots.ts";
import {
  type AuthContext,
  AWS_VARIABLES,
  BASIC_VARIABLES,
  type CredentialSource,
  readAwsKeys,
  readPassword,
  readVariable,
} from "./sources.ts";
import { CERTIFICATE_VARIABLES, readCertificate } from "./tls.ts";

/** A credential, and the slot that it fills. */
export interface Use {
  slot: Slot;
  credential: CredentialSource;
}

export interface AuthScheme {
  /** Where the credential goes, if the document's scheme is of this kind. */
  recognise(declared: SecurityScheme): Omit<Slot, "takes"> | undefined;
  /** The suffixes of the variables that hold the credential. */
  variables: string[];
  read?(setting: AuthContext): CredentialSource | undefined;
  /** Adds the credential to the request that is about to be sent. The default puts `secret` in the slot. */
  apply?(request: HttpRequest, use: Use, secret: string, setting: AuthContext): Promise<HttpRequest>;
  /** `apply` reads the request's body. */
  signsBody?: boolean;
  /** The headers and query parameters that carry it, besides the one that the document names. */
  places?: { header?: string[]; query?: string[] };
}

/** These need a handshake that Reins does not make. */
const HANDSHAKES = ["digest", "negotiate", "ntlm", "hoba", "mutual", "dpop"];

/** Gitea's `Sudo` and `X-Gitea-OTP` prove nothing alone, so only their own variables fill them. */
const EXTRA_NAME = /(^|[-_])(sudo|impersonate|impersonation|otp|totp)($|[-_])/i;

const AWS_NAMES = [
  "Algorithm",
  "Credential",
  "Date",
  "Security-Token",
  "Signature",
  "SignedHeaders",
  "Content-Sha256",
].map((name) => `X-Amz-${name}`);

const AUTHORIZATION = { in: "header", name: "authorization" };

/** The word of an `http` scheme, or else the scheme's type. */
const schemeWord = ({ type, scheme = "bearer" }: SecurityScheme) => (type === "http" ? scheme : type.toLowerCase());

const placeAt = (place: string, name: string) => ({ in: place, name: place === "header" ? name.toLowerCase() : name });

function recogniseKey(declared: SecurityScheme): Omit<Slot, "takes"> | undefined {
  const { type, name, in: place = "header", prefix, suffix } = declared;
  const word = schemeWord(declared);
  if (type !== "http") return word === "apikey" && name ? { ...placeAt(place, name), prefix, suffix } : undefined;
  if (["basic", "bearer", "jwt", "oauth2"].includes(word)) return undefined;
  return { ...AUTHORIZATION, prefix: `${word.charAt(0).toUpperCase()}${word.slice(1)} ` };
}

/** The first row that recognises a document's scheme is its kind. */
export const AUTH_SCHEMES: Record<SchemeKind, AuthScheme> = {
  unsupported: {
    recognise: (declared) =>
      HANDSHAKES.includes(schemeWord(declared)) || declared.aws?.version === 2 ? AUTHORIZATION : undefined,
    variables: [],
  },
  certificate: {
    recognise: (declared) => (schemeWord(declared) === "mutualtls" ? CERTIFICATE : undefined),
    variables: CERTIFICATE_VARIABLES,
    read: readCertificate,
    apply: async (request, { credential }) => ({
      ...request,
      tls: { ...request.tls, ...(await credential.identity?.()) },
    }),
  },
  aws: {
    recognise: ({ aws }) => aws && AUTHORIZATION,
    variables: AWS_VARIABLES,
    read: readAwsKeys,
    apply: async (request, { slot, credential }, secret, setting) =>
      (await import("./sigv4.ts")).signRequest(request, { scheme: slot.scheme, ...credential.aws, secret }, setting),
    signsBody: true,
    places: { header: AWS_NAMES, query: AWS_NAMES },
  },
  extra: {
    recognise: (declared) => (EXTRA_NAME.test(declared.name ?? "") ? recogniseKey(declared) : undefined),
    variables: [],
  },
  key: {
    recognise: recogniseKey,
    variables: ["API_KEY"],
    read: (setting) => readVariable(setting, "key", "API_KEY"),
  },
  basic: {
    recognise: (declared) => (declared.type === "http" && declared.scheme === "basic" ? BASIC : undefined),
    variables: BASIC_VARIABLES,
    read: readPassword,
  },
  bearer: {
    recognise: () => BEARER,
    variables: ["TOKEN"],
    read: (setting) => readVariable(setting, "bearer", "TOKEN"),
  },
};

/** Returns a copy of the request with one credential added. */
export async function applyScheme(
  request: HttpRequest,
  use: Use,
  secret: string,
  setting: AuthContext,
): Promise<HttpRequest> {
  const { apply } = AUTH_SCHEMES[use.slot.takes];
  if (apply) return apply(request, use, secret, setting);
  setting.secrets.add(secret, use.slot.name);
  return fill(request, use.slot, secret);
}

/** The slot of one of the document's schemes. A name that the document does not declare takes a bearer token. */
export function findSlot(scheme: string, declared: SecurityScheme = { type: "" }): Slot {
  const slots = Object.entries(AUTH_SCHEMES).flatMap(([kind, { recognise }]) => {
    const place = recognise(declared);
    return place ? { ...place, takes: kind as SchemeKind, scheme } : [];
  });
  return slots[0] ?? BEARER;
}

const listSlots = memoize((api: Api) => Object.entries(api.schemes).map(([name, one]) => findSlot(name, one)));

/** The slots of all of a document's schemes. */
export const schemeSlots = (api?: Api): Slot[] => (api ? listSlots(api) : []);

/** The slots of the parameters that are really credentials. */
export function parameterSlots(api: Api | undefined, parameters: Parameter[] = []): Slot[] {
  return parameters
    .filter(({ credential }) => credential)
    .map(({ name, in: place }) => {
      const declared = schemeSlots(api).find(
        (slot) => slot.in === place && slot.name.toLowerCase() === name.toLowerCase(),
      );
      return declared ?? { takes: name.endsWith("token") ? "bearer" : "key", ...placeAt(place, name) };
    });
}

/** Every header, query parameter and cookie that may carry a credential or choose a user. */
export function credentialPlaces(api?: Api, parameters?: Parameter[]): Pick<Slot, "in" | "name">[] {
  const slots = [...schemeSlots(api), ...parameterSlots(api, parameters)];
  const further = slots
    .flatMap(({ takes }) => Object.entries(AUTH_SCHEMES[takes].places ?? {}))
    .flatMap(([place, names]) => names.map((name) => placeAt(place, name)));
  // RFC 6750 lets any server that takes a bearer token take it as `access_token`.
  return [...slots.filter((slot) => slot.in !== "tls"), ...further, placeAt("query", "access_token")];
}
