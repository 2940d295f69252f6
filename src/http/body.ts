import type { Content, Resolve, Serialisation } from "../model/command.ts";
import { ValidationError } from "../model/errors.ts";
import { type HttpRequest, isUpload, mediaKind } from "../model/http.ts";
import { isObject, type JsonObject, own, stringifyJson, textOf } from "../model/json.ts";
import { formPairs, joinPairs } from "./serialise.ts";

export interface EncodedBody {
  body: HttpRequest["body"];
  contentType: string;
}

/** True where a form field's encoding names a style. Without one, an object is written as JSON. */
export const isStyled = ({ style, explode, allowReserved }: Serialisation = {}): boolean =>
  style !== undefined || explode !== undefined || allowReserved !== undefined;

/** A value as a body of the given media type. */
export async function encodeBody(value: unknown, content: Content, resolve: Resolve): Promise<EncodedBody> {
  const contentType = content.mediaType;
  if (value instanceof Uint8Array || isUpload(value)) return { body: value, contentType };
  const kind = mediaKind(contentType);
  if (contentType === "*/*" && typeof value !== "string")
    return { body: stringifyJson(value), contentType: "application/json" };
  if (kind === "json") return { body: stringifyJson(value), contentType };
  if (typeof value === "string") return { body: value, contentType };
  if (kind === "ndjson")
    return {
      body: [value]
        .flat()
        .map((item) => `${stringifyJson(item)}\n`)
        .join(""),
      contentType,
    };
  if (kind === "form" && isObject(value)) return { body: formBody(value, content), contentType };
  if (kind === "multipart" && isObject(value)) {
    return (await import("./multipart.ts")).multipartBody(value, content, resolve);
  }
  if (kind === "xml") return { body: (await import("./xml.ts")).xmlBody(value, content.schema, resolve), contentType };
  if (kind === "text" || kind === "binary") return { body: textOf(value), contentType };
  throw new ValidationError({
    subtype: "invalid_body",
    message: `This JSON cannot be written as ${contentType}.`,
    hint: "Give a JSON object of the fields.",
  });
}

/** The name under which a form sends a field. */
export const wireName = (field: string, value: unknown, how: Serialisation): string =>
  how.brackets && Array.isArray(value) ? `${field}[]` : field;

export function formBody(fields: JsonObject, { encoding }: Pick<Content, "encoding">): string {
  const pairs = Object.entries(fields).flatMap(([field, value]) => {
    if (value === undefined) return [];
    const how = own(encoding, field) ?? {};
    const name = wireName(field, value, how);
    if (isStyled(how)) return formPairs(name, value, { ...how, contentType: undefined });
    const isJson = isObject(value) || (typeof value !== "string" && mediaKind(how.contentType) === "json");
    return formPairs(name, value, isJson ? { contentType: "application/json" } : {});
  });
  return joinPairs(pairs);
}
