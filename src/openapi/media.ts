/** Media Type and Encoding Objects, which parameters, bodies and replies share. */

import { isObject, type JsonObject, textOf } from "../base/json.ts";
import type { Serialisation } from "../model/inputs.ts";
import { arrayOf, booleanOf, objectOf, stringOf } from "./parse.ts";
import type { References } from "./references.ts";

/** Returns a parameter, a body or a reply, with its own reference and those of its media types followed. */
export async function followWithContent(node: unknown, references: References): Promise<JsonObject> {
  const holder = await references.follow(node);
  if (!isObject(holder.content)) return holder;
  const content: [string, JsonObject][] = [];
  for (const [type, media] of Object.entries(holder.content)) content.push([type, await references.follow(media)]);
  return { ...holder, content: Object.fromEntries(content) };
}

export const readSerialisation = ({ style, explode, allowReserved, contentType }: JsonObject): Serialisation => ({
  style: stringOf(style),
  explode: booleanOf(explode),
  allowReserved: booleanOf(allowReserved) || undefined,
  contentType: stringOf(contentType),
});

type Encodings = Pick<Serialisation, "encoding" | "prefixEncoding" | "itemEncoding">;

/** Reads how the fields or parts of a value are written: by name, or by position. */
export function readEncodings({ encoding, prefixEncoding, itemEncoding }: JsonObject): Encodings {
  const byName = Object.entries(objectOf(encoding)).filter(([, how]) => isObject(how));
  return {
    encoding: byName.length ? Object.fromEntries(byName.map(([name, how]) => [name, readEncoding(how)])) : undefined,
    prefixEncoding: Array.isArray(prefixEncoding) ? prefixEncoding.map(readEncoding) : undefined,
    itemEncoding: isObject(itemEncoding) ? readEncoding(itemEncoding) : undefined,
  };
}

function readEncoding(node: unknown): Serialisation {
  const raw = objectOf(node);
  // OpenAPI cannot say that a list is sent as `name[]`, so the document that a gateway serves has a key for it.
  const brackets = raw["x-brackets"] === true || undefined;
  return {
    ...readSerialisation(raw),
    ...readEncodings(raw),
    brackets,
    headers: readFixedHeaders(objectOf(raw.headers)),
  };
}

/** No flag can set a part's header, so a header is sent only if its schema allows exactly one value. */
function readFixedHeaders(headers: JsonObject): Record<string, string> | undefined {
  const fixed = Object.entries(headers).flatMap(([name, header]) => {
    const { schema, content } = objectOf(header);
    const rules = objectOf(schema ?? objectOf(Object.values(objectOf(content))[0]).schema);
    const choices = rules.const === undefined ? arrayOf(rules.enum) : [rules.const];
    return choices.length === 1 && !/^content-type$/i.test(name) ? [[name.toLowerCase(), textOf(choices[0])]] : [];
  });
  return fixed.length ? Object.fromEntries(fixed) : undefined;
}
