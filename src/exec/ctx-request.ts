import type { Session } from "../app/types.ts";
import { parseJson, stringifyJson } from "../base/json.ts";
import { isAbsoluteUrl, withQuery } from "../base/url.ts";
import { urlFor, withInputs } from "../http/build.ts";
import type { HttpRequest } from "../model/http.ts";
import type { Args } from "../model/inputs.ts";
import type { RequestOptions } from "../model/plugin.ts";

/** The request that a command's own code asks for. */
export async function requestFor(session: Session, options: RequestOptions): Promise<HttpRequest> {
  const { method = "GET", path, query = {}, headers = {} } = options;
  const base = isAbsoluteUrl(path) ? "" : (await session.endpoint()).url;
  const url = withQuery(urlFor(base, path), query instanceof URLSearchParams ? `${query}` : "");
  const params: Args["params"] = new Map();
  for (const [place, values] of Object.entries({ query, header: headers })) {
    for (const [name, given] of Object.entries(values)) {
      // As JSON has it, so that a date is its ISO text wherever it stands.
      const value = typeof given === "object" ? parseJson(stringifyJson(given)) : given;
      if (value !== undefined && value !== null)
        params.set({ name, in: place as "query" | "header", schema: {} }, value);
    }
  }
  const stated = Object.entries(headers).find(([name]) => name.toLowerCase() === "content-type")?.[1];
  const { mediaType, ...body } = await bodyOf(options.body, stated);
  const args = { params, ...body, content: { mediaType, schema: {} } };
  return withInputs({ method: method.toUpperCase(), url, headers: {} }, args, {
    resolve: () => undefined,
    objectQuery: session.app.objectQuery,
  });
}

/** The platform's own kinds of body, which would all be `{}` as JSON. They are told by name, since touching `FormData` loads `fetch`. */
const PLATFORM_BODIES = /^\[object (FormData|Blob|File|ArrayBuffer|DataView|ReadableStream)\]$/;

async function bodyOf(body: unknown, stated?: string): Promise<Pick<Args, "body" | "raw"> & { mediaType: string }> {
  if (body instanceof Uint8Array) return { raw: body, mediaType: stated ?? "*/*" };
  if (body instanceof URLSearchParams)
    return { raw: `${body}`, mediaType: stated ?? "application/x-www-form-urlencoded" };
  // Text with a stated type is already serialised.
  if (stated && typeof body === "string") return { raw: body, mediaType: stated };
  if (!body || !PLATFORM_BODIES.test(Object.prototype.toString.call(body)))
    return { body, mediaType: stated ?? "application/json" };
  const written = new Response(body as Blob);
  const own = written.headers.get("content-type");
  return {
    raw: Buffer.from(await written.arrayBuffer()),
    mediaType: own?.includes("boundary=") ? own : (stated ?? own ?? "*/*"),
  };
}
