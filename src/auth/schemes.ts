import type { Parameter } from "../model/command.ts";
import type { Api } from "../model/operation.ts";

/** Every header, query parameter and cookie that may carry a credential or choose a user. */
export function credentialPlaces(api?: Api, parameters: Parameter[] = []): { in: string; name: string }[] {
  const declared = [...Object.values(api?.schemes ?? {}), ...parameters.filter(({ credential }) => credential)];
  const named = declared.flatMap(({ in: place, name }) => (place && name ? { in: place, name } : []));
  return [...named, { in: "query", name: "access_token" }];
}
