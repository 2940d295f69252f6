import type { JsonObject } from "../base/json.ts";
import { clip } from "../base/text.ts";
import { isAbsoluteUrl, PLACEHOLDER } from "../base/url.ts";
import type { Api } from "../model/operation.ts";
import { arrayOf, objectOf, stringOf } from "./parse.ts";
import type { Security } from "./security.ts";
import { readSuccess } from "./success.ts";
import { upgradeServer } from "./swagger.ts";
import { isSwagger } from "./version.ts";

/** What a document says about its API as a whole. */
export async function readApi(document: JsonObject, location: URL, security: Security): Promise<Api> {
  const info = objectOf(document.info);
  return {
    title: clip(stringOf(info.title) ?? "", 120),
    description: clip(stringOf(info.description) ?? "", 1000) || undefined,
    version: stringOf(info.version),
    server: isSwagger(document) ? upgradeServer(document, location) : readServer(document.servers),
    schemes: security.schemes,
    security: await security.readRequirements(document.security),
    // `checkExtensions` reports one that is malformed.
    success: readSuccess(document, () => {}),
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
