import type { JsonObject } from "../model/json.ts";
import type { Api, OAuthFlow, Requirement, SecurityScheme } from "../model/operation.ts";
import { isAbsoluteUrl, PLACEHOLDER } from "../model/path.ts";
import { clip } from "../model/words.ts";
import { arrayOf, objectOf, stringOf } from "./parse.ts";
import type { References } from "./references.ts";
import { upgradeScheme, upgradeServer } from "./swagger.ts";
import { isSwagger } from "./version.ts";

/** What a document says about its API as a whole. */
export async function readApi(document: JsonObject, location: URL, references: References): Promise<Api> {
  const info = objectOf(document.info);
  const declared = document.securityDefinitions ?? objectOf(document.components).securitySchemes;
  const schemes: [string, SecurityScheme][] = [];
  for (const [name, raw] of Object.entries(await references.follow(declared).catch(() => ({})))) {
    const scheme = await references.follow(raw).catch(() => undefined);
    if (scheme) schemes.push([name, readScheme(isSwagger(document) ? upgradeScheme(scheme) : scheme)]);
  }
  return {
    title: clip(stringOf(info.title) ?? "", 120),
    description: clip(stringOf(info.description) ?? "", 1000) || undefined,
    version: stringOf(info.version),
    server: isSwagger(document) ? upgradeServer(document, location) : readServer(document.servers),
    schemes: Object.fromEntries(schemes),
    security: readSecurity(document.security),
  };
}

/** The first server, with its variables filled in, unless the same one is also offered over `https`. */
export function readServer(servers: unknown): string | undefined {
  const urls = arrayOf(servers).flatMap((server) => {
    const { url, variables } = objectOf(server);
    const filled = stringOf(url)?.replace(PLACEHOLDER, (placeholder, name: string) => {
      const variable = objectOf(objectOf(variables)[name]);
      return `${variable.default ?? arrayOf(variable.enum)[0] ?? placeholder}`;
    });
    // A host with no scheme is a common slip, and would be taken for a relative path.
    return filled ? [/^[\w-]+(\.[\w-]+)*\.[a-z]{2,}(:\d+)?(\/|$)/i.test(filled) ? `https://${filled}` : filled] : [];
  });
  const secure = urls[0]?.replace(/^http:/, "https:");
  return urls.find((url) => url === secure) ?? urls[0];
}

/** A server as an absolute URL, where the document's own address allows. */
export function absoluteServer(server = "/", location: URL): string | undefined {
  const base = location.protocol === "file:" ? undefined : location.href;
  const url = !base && server.startsWith("//") ? `https:${server}` : server;
  const absolute = !url.includes("{") && URL.canParse(url, base) ? new URL(url, base).href : "";
  return isAbsoluteUrl(absolute) ? absolute.replace(/\/$/, "") : undefined;
}

export const readSecurity = (security: unknown): Requirement[] | undefined =>
  Array.isArray(security) ? security.map((requirement) => Object.keys(objectOf(requirement))) : undefined;

function readScheme(raw: JsonObject): SecurityScheme {
  const flows = Object.entries(objectOf(raw.flows)).map(([name, flow]) => [name, readFlow(objectOf(flow))]);
  return {
    type: stringOf(raw.type) ?? "",
    in: stringOf(raw.in)?.toLowerCase(),
    name: stringOf(raw.name),
    scheme: stringOf(raw.scheme)?.toLowerCase(),
    description: clip(stringOf(raw.description) ?? "", 300) || undefined,
    openIdConnectUrl: stringOf(raw.openIdConnectUrl),
    flows: flows.length ? Object.fromEntries(flows) : undefined,
  };
}

const readFlow = (flow: JsonObject): OAuthFlow => ({
  tokenUrl: stringOf(flow.tokenUrl),
  refreshUrl: stringOf(flow.refreshUrl),
  authorizationUrl: stringOf(flow.authorizationUrl),
  deviceAuthorizationUrl: stringOf(flow.deviceAuthorizationUrl),
});
