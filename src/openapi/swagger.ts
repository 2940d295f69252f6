/** Converts Swagger 2.0 to OpenAPI 3 one piece at a time, so that an invalid operation does not affect the others. */

import type { JsonObject } from "../base/json.ts";
import { isAbsoluteUrl } from "../base/url.ts";
import { hasFields, mediaKind } from "../model/http.ts";
import { arrayOf, booleanOf, objectOf, stringOf } from "./parse.ts";

const COLLECTIONS: Record<string, JsonObject> = {
  csv: { explode: false },
  multi: { explode: true },
  ssv: { style: "spaceDelimited", explode: false },
  tsv: { style: "tabDelimited", explode: false },
  pipes: { style: "pipeDelimited", explode: false },
};

const FLOWS: Record<string, string> = { application: "clientCredentials", accessCode: "authorizationCode" };

/** Converts an array's `collectionFormat`. A name such as `ids[]` defaults to `multi`, although Swagger says `csv`. */
function readCollectionFormat({ name, type, collectionFormat }: JsonObject): JsonObject | undefined {
  const assumed = stringOf(name)?.endsWith("[]") ? "multi" : "csv";
  return type === "array" ? COLLECTIONS[stringOf(collectionFormat) ?? assumed] : undefined;
}

/** In Swagger, the schema's keywords are on the parameter itself. */
export const upgradeParameter = (parameter: JsonObject): JsonObject => ({
  ...parameter,
  ...readCollectionFormat(parameter),
  schema: parameter.schema ?? { ...parameter, description: undefined },
});

/** Builds the request body that the `body` and `formData` parameters describe. */
export function upgradeBody(parameters: JsonObject[], consumes: unknown): JsonObject | undefined {
  const offered = arrayOf(consumes).map(String);
  const contentFor = (types: string[], media: JsonObject) => Object.fromEntries(types.map((type) => [type, media]));

  const lastOfEachName = (place: string) => [
    ...new Map(parameters.filter((one) => one.in === place).map((one) => [one.name, one])).values(),
  ];

  // Swagger allows one body. Portainer lists several, to say that any one of them will do.
  const bodies = lastOfEachName("body");
  const body = bodies.at(-1);
  if (body) {
    const schema = bodies.length > 1 ? { anyOf: bodies.map((one) => one.schema ?? {}) } : body.schema;
    return {
      required: body.required,
      content: contentFor(offered.length ? offered : ["application/json"], { schema }),
    };
  }
  const fields = lastOfEachName("formData");
  if (!fields.length) return undefined;
  const required = fields.filter((field) => booleanOf(field.required)).map((field) => field.name);
  const media = {
    schema: { type: "object", required, properties: Object.fromEntries(fields.map((field) => [field.name, field])) },
    encoding: Object.fromEntries(fields.map((field) => [field.name, readCollectionFormat(field)])),
  };
  const hasFile = fields.some((field) => field.type === "file" || objectOf(field.items).type === "file");
  const formKinds = hasFile ? ["multipart"] : ["multipart", "form"];
  const forms = offered.filter((type) => formKinds.includes(mediaKind(type)));
  const fallback = hasFile ? "multipart/form-data" : "application/x-www-form-urlencoded";
  const raw = hasFile ? offered.filter((type) => !hasFields(type) && mediaKind(type) === "binary") : [];
  const content = { ...contentFor(forms.length ? forms : [fallback], media), ...contentFor(raw, {}) };
  return { required: required.length > 0, content };
}

/** Builds a reply's `content`, with its schema under each media type. */
export function upgradeReply({ schema }: JsonObject, produces: unknown): JsonObject {
  const assumed = schema ? ["application/json"] : [];
  const types = arrayOf(produces).length ? arrayOf(produces) : assumed;
  return { content: Object.fromEntries(types.map((type) => [type, { schema }])) };
}

export function upgradeServer({ host, basePath, schemes }: JsonObject, location: URL): string {
  const path = stringOf(basePath) ?? "/";
  const name = stringOf(host)?.replace(/^https?:\/\/|\/$/g, "");
  if (isAbsoluteUrl(path)) return path;
  const rooted = path.startsWith("/") ? path : `/${path}`;
  // Documents list schemes that their servers do not serve. The one that served the document is known to work.
  if (!name || name === location.host) return rooted;
  // With no `schemes`, the scheme is the one that the document came by.
  const offered = arrayOf(schemes).length ? arrayOf(schemes) : [location.protocol.slice(0, -1)];
  return `${offered.includes("http") && !offered.includes("https") ? "http" : "https"}://${name}${rooted}`;
}

export function upgradeScheme(scheme: JsonObject): JsonObject {
  if (scheme.type === "basic") return { ...scheme, type: "http", scheme: "basic" };
  const flow = stringOf(scheme.flow);
  return flow ? { ...scheme, flows: { [FLOWS[flow] ?? flow]: scheme } } : scheme;
}
