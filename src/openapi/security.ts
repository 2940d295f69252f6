import { messageOf } from "../base/errors.ts";
import { type JsonObject, own, setOwn } from "../base/json.ts";
import { clip } from "../base/text.ts";
import { decode } from "../base/url.ts";
import type { Api, OAuthFlow, Problem, Requirement, SecurityScheme } from "../model/operation.ts";
import { objectOf, stringOf } from "./parse.ts";
import type { References } from "./references.ts";
import { upgradeScheme } from "./swagger.ts";
import { isAtLeast, isSwagger } from "./version.ts";

export interface Security {
  /** The declared schemes. One that a requirement names by URI is added when that requirement is read. */
  schemes: Api["schemes"];
  readRequirements(security: unknown): Promise<Requirement[] | undefined>;
}

export async function createSecurity(
  document: JsonObject,
  references: References,
  problems: Problem[],
): Promise<Security> {
  const schemes: Api["schemes"] = {};
  const namesByObject = new Map<JsonObject, string>();
  const namesByUri = new Map<string, string>();

  function addScheme(name: string, raw: JsonObject): string {
    setOwn(schemes, name, readScheme(isSwagger(document) ? upgradeScheme(raw) : raw));
    namesByObject.set(raw, name);
    return name;
  }

  /** A scheme that has no name in this document is named after the end of its URI. */
  async function findByUri(uri: string): Promise<string> {
    try {
      const raw = await references.follow({ $ref: references.fromUri(uri) });
      const lastWord = decode(uri.split(/[/#]/).findLast(Boolean) ?? uri).replace(/\.(json|ya?ml)$/, "");
      return namesByObject.get(raw) ?? addScheme(own(schemes, lastWord) ? uri : lastWord, raw);
    } catch (error) {
      const message = `The scheme ${uri} is not declared. ${messageOf(error)}`;
      problems.push({ level: "warning", where: "security", message, fix: "Declare it, or correct its name." });
      return uri;
    }
  }

  /** From OpenAPI 3.2, a name that no component has is a URI. */
  async function resolveName(name: string): Promise<string> {
    if (Object.hasOwn(declared, name) || !isAtLeast(document.openapi, "3.2")) return name;
    const found = namesByUri.get(name) ?? (await findByUri(name));
    namesByUri.set(name, found);
    return found;
  }

  async function readRequirements(security: unknown): Promise<Requirement[] | undefined> {
    if (!Array.isArray(security)) return undefined;
    const requirements: Requirement[] = [];
    for (const requirement of security) {
      const names: Requirement = [];
      for (const name of Object.keys(objectOf(requirement))) names.push(await resolveName(name));
      requirements.push(names);
    }
    return requirements;
  }

  const declared = await references
    .follow(document.securityDefinitions ?? objectOf(document.components).securitySchemes)
    .catch(() => ({}));
  for (const [name, node] of Object.entries(declared)) {
    const raw = await references.follow(node).catch(() => undefined);
    if (raw) addScheme(name, raw);
  }
  return { schemes, readRequirements };
}

function readScheme(raw: JsonObject): SecurityScheme {
  const flows = Object.entries(objectOf(raw.flows)).map(([name, flow]) => [name, readFlow(objectOf(flow))]);
  return {
    type: stringOf(raw.type) ?? "",
    in: stringOf(raw.in)?.toLowerCase(),
    name: stringOf(raw.name),
    scheme: stringOf(raw.scheme)?.toLowerCase(),
    description: clip(stringOf(raw.description) ?? "", 300) || undefined,
    openIdConnectUrl: stringOf(raw.openIdConnectUrl),
    oauth2MetadataUrl: stringOf(raw.oauth2MetadataUrl),
    flows: flows.length ? Object.fromEntries(flows) : undefined,
  };
}

const readFlow = (flow: JsonObject): OAuthFlow => ({
  tokenUrl: stringOf(flow.tokenUrl),
  refreshUrl: stringOf(flow.refreshUrl),
  authorizationUrl: stringOf(flow.authorizationUrl),
  deviceAuthorizationUrl: stringOf(flow.deviceAuthorizationUrl),
});
