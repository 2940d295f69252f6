/** From the flags of `reins add`, and what an earlier `add` of the name stored, to a registration. */
import { resolve } from "node:path";
import type { Session } from "../app/types.ts";
import { AUTH_SCHEMES, schemeSlots } from "../auth/schemes.ts";
import { ValidationError } from "../base/errors.ts";
import { isSecretHeader } from "../base/secrets.ts";
import { kebab, variableName } from "../base/text.ts";
import { isAbsoluteUrl } from "../base/url.ts";
import type { Rebuilt } from "../catalog/rebuild.ts";
import { pins } from "../catalog/source.ts";
import { checkTypedUrl } from "../config/endpoint.ts";
import type { Host } from "../host/host.ts";
import { EFFECT_PATTERN, EFFECTS, parseEffect, type StatedEffects } from "../model/effects.ts";
import { isGlobalFlag } from "../model/global-flags.ts";
import { originOf } from "../model/http.ts";
import type { Api } from "../model/operation.ts";
import { hasOverrideHeader } from "../policy/override.ts";
import { foldersOf, impliedRegistration, type Registration } from "./registry.ts";

/** An option that is absent keeps its stored value, and one that is empty clears it. */
export interface AddFlags {
  source?: string;
  "base-url"?: string;
  context: string[];
  overlay?: string;
  effect: string[];
  "env-prefix"?: string;
  "token-url"?: string;
  gateway?: string;
  /** The global `--header` flag. */
  header?: Record<string, string>;
}

/** The flag that sets each stored option. */
const FLAGS = {
  baseUrl: "base-url",
  context: "context",
  overlay: "overlay",
  effects: "effect",
  envPrefix: "env-prefix",
  tokenUrl: "token-url",
  gateway: "gateway",
  headers: "header",
} as const;

export interface Wanted {
  registration: Registration;
  /** The flags that were not given, and whose stored values stay. */
  kept: string[];
}

/** An app whose document has been compiled, and of which nothing is stored yet. */
export interface DraftApp extends Wanted {
  /** The app as it will run once it is registered. */
  session: Session;
  rebuilt: Rebuilt;
  /** The registration without what the document supplied. */
  asked: Registration;
}

export async function readAddFlags(host: Host, name: string, flags: AddFlags, before?: Registration): Promise<Wanted> {
  const locate = (where: string, what: string) =>
    isAbsoluteUrl(where) ? checkTypedUrl(where, what) && where : resolve(host.cwd, where);
  const source = flags.source ? locate(flags.source, "The document's URL") : before?.source;
  if (!source) {
    const message = `"${name}" is not registered yet, so it needs a document.`;
    throw new ValidationError({ subtype: "missing_argument", message, hint: `reins add ${name} FILE_OR_URL` });
  }
  const old = before && (await typedOptions(host, name, before, source));
  const option = (
    field: Exclude<keyof typeof FLAGS, "context" | "effects" | "headers">,
    read: (text: string) => string,
  ) => {
    const text = flags[FLAGS[field]];
    if (text === undefined) return old?.[field];
    return text ? read(text) : undefined;
  };
  const registration: Registration = {
    source,
    baseUrl: option("baseUrl", (url) => checkTypedUrl(url, "--base-url")),
    gateway: option("gateway", (url) => checkTypedUrl(url, "--gateway")),
    tokenUrl: option("tokenUrl", (url) => checkTypedUrl(url, "--token-url") && url),
    context: flags.context.length ? contextNames(flags.context) : (old?.context ?? []),
    overlay: option("overlay", (where) => locate(where, "--overlay")),
    effects: mergeEffects(old?.effects, flags.effect),
    envPrefix: option("envPrefix", (prefix) => prefix.replace(/_$/, "")),
    headers: mergeHeaders(old?.headers, flags.header),
  };
  const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : value !== undefined);
  const kept = Object.entries(FLAGS)
    .filter(([field, flag]) => !isSet(flags[flag]) && isSet(registration[field as keyof typeof FLAGS]))
    .map(([, flag]) => `--${flag}`);
  checkStoredHeaders(name, registration);
  // In a sandbox, a URL is the gateway's, or one that only the gateway can reach.
  if (isAbsoluteUrl(source))
    registration.gateway ??= (await impliedRegistration(host, name, registration.envPrefix))?.gateway;
  return { registration, kept };
}

/** A registration without the URLs that came from its document or its source, which are worked out again. */
async function typedOptions(host: Host, name: string, before: Registration, source: string): Promise<Registration> {
  const { baseUrl, gateway, untyped } = before;
  const pinned = await pins(foldersOf(host, name).state)
    .read()
    .catch(() => undefined);
  const isOnSource = !!baseUrl && isAbsoluteUrl(before.source) && originOf(before.source) === originOf(baseUrl);
  const isDocuments = untyped || (isOnSource && pinned?.baseUrl === baseUrl);
  const wasSource = !!gateway && source !== before.source && before.source.startsWith(gateway) && isAbsoluteUrl(source);
  return { ...before, baseUrl: isDocuments ? undefined : baseUrl, gateway: wasSource ? undefined : gateway };
}

/** Each `--header` joins the stored ones, and one with an empty value removes its own. */
function mergeHeaders(stored: Registration["headers"], given: AddFlags["header"]): Registration["headers"] {
  const entries = Object.entries({ ...stored, ...given }).filter(([, value]) => value !== "");
  return entries.length ? Object.fromEntries(entries) : undefined;
}

/** Names that hold a secret often enough not to be stored: Azure's `Ocp-Apim-Subscription-Key`, `X-Auth`, `apikey`. */
const LIKELY_SECRET = /(key|token|secret|auth|credentials?|session)$/;

/** The variables to use in place of a header that holds a secret. It is absent if the header holds none. */
function findVariablesFor(name: string, value: string, api?: Api): string[] | undefined {
  const slot = schemeSlots(api).find((one) => one.in === "header" && one.name === name && one.takes !== "extra");
  if (/^basic /i.test(value)) return AUTH_SCHEMES.basic.variables;
  if (/^bearer /i.test(value) || (name === "authorization" && !slot)) return AUTH_SCHEMES.bearer.variables;
  if (slot) return AUTH_SCHEMES[slot.takes].variables;
  return isSecretHeader(name) || LIKELY_SECRET.test(name) ? AUTH_SCHEMES.key.variables : undefined;
}

/** Refuses the headers that may not be stored. With `api`, that includes those of the document's security schemes. */
export function checkStoredHeaders(app: string, { headers = {}, envPrefix }: Registration, api?: Api): void {
  if (hasOverrideHeader(headers))
    throw new ValidationError({ subtype: "invalid_header", message: "--header cannot store a method override." });
  for (const [name, value] of Object.entries(headers)) {
    const variables = findVariablesFor(name, value, api)?.map(
      (suffix) => `${envPrefix ?? variableName(app)}_${suffix}`,
    );
    if (!variables) continue;
    throw new ValidationError({
      subtype: "secret_header",
      message: `The header ${name} holds a secret, and \`reins add\` stores none.`,
      hint: `Leave it out, and set ${variables.join(" and ")}. If the document itself needs that header, download it and add the file.`,
    });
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

/** Each `PATTERN=EFFECT` joins the stored effects. `PATTERN=` takes one away, and an empty flag all of them. */
function mergeEffects(stored: StatedEffects | undefined, statements: string[]): StatedEffects | undefined {
  const effects = new Map(Object.entries(stored ?? {}));
  for (const statement of statements) {
    if (!statement) {
      effects.clear();
      continue;
    }
    const [, method = "", path = "", value = ""] = /^\s*(\w+)\s+(\S+?)\s*=\s*(\w*)\s*$/.exec(statement) ?? [];
    const pattern = `${method.toUpperCase()} ${path}`;
    const effect = parseEffect(value);
    if (!EFFECT_PATTERN.test(pattern) || (value && !effect)) throw badEffect(statement, "cannot be read");
    if (effect) effects.set(pattern, effect);
    else if (!effects.delete(pattern))
      throw badEffect(statement, "names no effect, and no stored pattern to take away");
  }
  return effects.size ? Object.fromEntries(effects) : undefined;
}

const badEffect = (statement: string, why: string) =>
  new ValidationError({
    subtype: "invalid_flag",
    message: `--effect ${JSON.stringify(statement)} ${why}.`,
    hint: `Write it as 'POST /*/filter=read'. The effects are ${EFFECTS.join(", ")}.`,
  });
