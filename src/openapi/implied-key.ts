/** Many documents declare their API key as a plain parameter. This adds the security scheme that they lack. */
import type { Parameter } from "../model/inputs.ts";
import type { Api, Operation } from "../model/operation.ts";
import { asCredential, isApiKeyName } from "./parameters.ts";

/** Sendbird's `api-token`, Rocket.Chat's `X-Auth-Token`, and a key that has its vendor's name. */
const LIKELY_KEY = /^(x-)?([a-z]+[-_])?api[-_]?(key|token)$|^x-auth-token$/i;

export function addImpliedKey(api: Api, operations: Operation[]): void {
  if (Object.values(api.schemes).some(({ type }) => type === "apiKey")) return;
  const header = findOnlyKeyHeader(api, operations);
  const isKey = ({ name, in: place, context }: Parameter) =>
    place !== "path" && (isApiKeyName(name) || (place === "header" && !context && name.toLowerCase() === header));
  for (const operation of operations) {
    const key = operation.parameters.find(isKey);
    if (!key) continue;
    if (!key.credential && !key.context) Object.assign(key, asCredential(key));
    // Headers are spelled in any case, and are one scheme all the same.
    const scheme = key.name.toLowerCase() === header ? header : key.name;
    api.schemes[scheme] ??= { type: "apiKey", in: key.in, name: key.name };
    const others = operation.security ?? api.security;
    operation.security = others?.length ? [...others.map((names) => [...names, scheme]), ...others] : [[scheme]];
  }
}

/** Beside a scheme or a second such header, one may hold the key of another service, and must not get this API's. */
function findOnlyKeyHeader(api: Api, operations: Operation[]): string | undefined {
  if (Object.keys(api.schemes).length) return undefined;
  const likely = operations.flatMap(({ parameters }) => parameters.filter(({ name }) => LIKELY_KEY.test(name)));
  const names = new Set(likely.map(({ name }) => name.toLowerCase()));
  const [name] = names;
  const isCommon = likely.length * 2 >= operations.length;
  return name && names.size === 1 && isCommon && !isApiKeyName(name) ? name : undefined;
}
