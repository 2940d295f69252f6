import type { JsonObject } from "../base/json.ts";
import { clip } from "../base/text.ts";
import { isAbsoluteUrl, PLACEHOLDER } from "../base/url.ts";
import type { Api } from "../model/operation.ts";
import { readSuccess } from "./extensions.ts";
import { arrayOf, objectOf, stringOf } from "./parse.ts";
import type { Security } from "./security.ts";
import { upgradeServer } from "./swagger.ts";
import { isSwagger } from "./version.ts";

/** Reads the facts that apply to the whole API. */
export async function readApi(document: JsonObject, location: URL, security: Security): Promise<Api> {
  const info = objectOf(document.info);
  return {
    title: clip(stringOf(info.title) ?? "", 120),
    description: clip(stringOf(info.description) ?? "", 1000) || undefined,
    version: stringOf(info.version),
    server: isSwagger(document) ? upgradeServer(document, location) : readServer(document.servers),
    schemes: security.schemes,
    security: await security.readRequirements(document.security),
    // `checkExtensions` has already reported a malformed value.
    success: readSuccess(document, () => {}),
  };
}

const STARTS_WITH_HOST = /^[\w-]+(\.[\w-]+)*\.[a-z]{2,}(:\d+)?(\/|$)/i;

/** Returns the first server, with its variables filled in. Its `https` form is preferred if that is also listed. */
export function readServer(servers: unknown): string | undefined {
  const urls = arrayOf(servers).flatMap((server) => {
    const { url, variables } = objectOf(server);
    const filled = stringOf(url)?.replace(PLACEHOLDER, (placeholder, name: string) => {
      const variable = objectOf(objectOf(variables)[name]);
      return `${variable.default ?? arrayOf(variable.enum)[0] ?? placeholder}`;
    });
    if (!filled) return [];
    // Documents often give a host with no scheme, which would otherwise be read as a relative path.
    return STARTS_WITH_HOST.test(filled) ? `https://${filled}` : filled;
  });
  const secure = urls[0]?.replace(/^http:/, "https:");
  return urls.find((url) => url === secure) ?? urls[0];
}

/** Resolves a server against the document's address. Returns `undefined` if that gives no absolute URL. */
export function absoluteServer(server = "/", location: URL): string | undefined {
  const base = location.protocol === "file:" ? undefined : location.href;
  const url = !base && server.startsWith("//") ? `https:${server}` : server;
  const absolute = !url.includes("{") && URL.canParse(url, base) ? new URL(url, base).href : "";
  return isAbsoluteUrl(absolute) ? absolute.replace(/\/$/, "") : undefined;
}
