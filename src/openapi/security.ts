import { messageOf } from "../base/errors.ts";
import { type JsonObject, own, setOwn } from "../base/json.ts";
import { clip, kebab } from "../base/text.ts";
import { decode } from "../base/url.ts";
import type { Api, OAuthFlow, Operation, Problem, Requirement, SecurityScheme } from "../model/operation.ts";
import { readKeyFormat } from "./key-format.ts";
import { arrayOf, objectOf, stringOf } from "./parse.ts";
import type { References } from "./references.ts";
import { upgradeScheme } from "./swagger.ts";
import { isAtLeast, isSwagger } from "./version.ts";

export interface Security {
  /** The declared schemes. One that a requirement names by URI is added when that requirement is read. */
  schemes: Api["schemes"];
  readRequirements(security: unknown): Promise<Requirement[] | undefined>;
  /** Adds to `api` what is known only once every operation has been read. */
  finish(api: Api, operations: Operation[], context: string[]): void;
}

export async function createSecurity(
  document: JsonObject,
  references: References,
  problems: Problem[],
): Promise<Security> {
  const schemes: Api["schemes"] = {};
  const namesByObject = new Map<JsonObject, string>();
  const namesByUri = new Map<string, string>();
  const scopesByRequirement = new Map<Requirement, string[]>();

  function addScheme(name: string, raw: JsonObject): string {
    setOwn(schemes, name, readScheme(name, isSwagger(document) ? upgradeScheme(raw) : raw, document));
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
      const scopes: string[] = [];
      for (const [given, listed] of Object.entries(objectOf(requirement))) {
        const name = await resolveName(given);
        names.push(name);
        // For any other type of scheme, the list holds roles.
        if (/^(oauth2|openIdConnect)$/i.test(own(schemes, name)?.type ?? ""))
          scopes.push(...arrayOf(listed).flatMap((scope) => stringOf(scope) || []));
      }
      scopesByRequirement.set(names, scopes);
      requirements.push(names);
    }
    return requirements;
  }

  /** Any one alternative is enough, so a login need not ask for the scopes of the others. */
  const listScopes = (alternatives: Requirement[] = []) =>
    alternatives.map((one) => scopesByRequirement.get(one) ?? []).find((scopes) => scopes.length) ?? [];

  function finish(api: Api, operations: Operation[], context: string[]): void {
    const general = listScopes(api.security);
    const scopes = general.length ? general : operations.flatMap(({ security }) => listScopes(security));
    if (scopes.length) api.scopes = [...new Set(scopes)];
    const headers = findContextHeaders(api, operations, context);
    if (headers.length) api.contextHeaders = headers;
  }

  const declared = await references
    .follow(document.securityDefinitions ?? objectOf(document.components).securitySchemes)
    .catch(() => ({}));
  for (const [name, node] of Object.entries(declared)) {
    const raw = await references.follow(node).catch(() => undefined);
    if (raw) addScheme(name, raw);
  }
  return { schemes, readRequirements, finish };
}

/** The document's spelling of each context parameter that it has as a header. An undeclared `X-…` is a header too. */
function findContextHeaders({ schemes }: Api, operations: Operation[], context: string[]): string[] {
  const declared = [...operations.flatMap(({ parameters }) => parameters), ...Object.values(schemes)];
  return context.flatMap((name) => {
    const places = declared.filter((one) => one.name && kebab(one.name) === kebab(name));
    if (!places.length) return /^x-[\w-]+$/i.test(name) ? name : [];
    return places.find((one) => one.in === "header")?.name ?? [];
  });
}

/** The values of `x-amazon-apigateway-authtype` that ask for a signature. S3's own document says `awsS3`. */
const AWS_AUTH_TYPES: Record<string, SecurityScheme["aws"]> = {
  awssigv4: { version: 4 },
  aws_iam: { version: 4 },
  awss3: { version: 4, service: "s3" },
  awssigv2: { version: 2 },
};

const NAMES_SIGV4 = /aws4-hmac-sha256|sigv4|\b(aws|amazon) signature( authorization)? (v|version )4/i;

function readAwsSigning(name: string, raw: JsonObject, document: JsonObject): SecurityScheme["aws"] {
  const stated = stringOf(raw["x-amazon-apigateway-authtype"])?.toLowerCase();
  const isAuthorizationKey = stringOf(raw.name)?.toLowerCase() === "authorization";
  const words = isAuthorizationKey ? `${name} ${stringOf(raw.description)}` : (stringOf(raw.scheme) ?? "");
  const signing = own(AWS_AUTH_TYPES, stated ?? (NAMES_SIGV4.test(words) ? "awssigv4" : ""));
  if (!signing) return undefined;
  const info = objectOf(document.info);
  // The documents that APIs.guru makes from AWS's models name their service in `info`.
  const isOfAws = (stringOf(info["x-providerName"]) ?? "amazonaws.com") === "amazonaws.com";
  const service = stringOf(info["x-aws-signingName"]) ?? (isOfAws ? stringOf(info["x-serviceName"]) : undefined);
  return { service, ...signing };
}

function readScheme(name: string, raw: JsonObject, document: JsonObject): SecurityScheme {
  const flows = Object.entries(objectOf(raw.flows)).map(([flowName, flow]) => [flowName, readFlow(objectOf(flow))]);
  const place = stringOf(raw.in)?.toLowerCase();
  const header = (place ?? "header") === "header" ? stringOf(raw.name) : undefined;
  return {
    type: stringOf(raw.type) ?? "",
    in: place,
    name: stringOf(raw.name),
    scheme: stringOf(raw.scheme)?.toLowerCase(),
    ...(header && readKeyFormat(header, `${name}. ${stringOf(raw.description)?.slice(0, 5000) ?? ""}`)),
    aws: readAwsSigning(name, raw, document),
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
