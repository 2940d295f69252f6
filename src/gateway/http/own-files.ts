/** What a gateway tells a client that has nothing but its address and a token. */
import { createHash } from "node:crypto";
import type { App } from "../../app/types.ts";
import { stringifyJson } from "../../base/json.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { GATEWAY_PATHS } from "../../http/gateway.ts";
import type { GatewayExchange } from "./exchange.ts";
import { buildServedDocument } from "./served-document.ts";

export interface OwnFile {
  bytes: Buffer;
  etag: string;
}

/** By path. Each is written when it is first asked for. */
export const ownFiles = ({ name, context, objectQuery, success }: App, catalog?: Catalog) =>
  new Map<string, () => OwnFile>([
    [GATEWAY_PATHS.document, jsonFile(() => buildServedDocument(name, catalog))],
    [GATEWAY_PATHS.settings, jsonFile(() => ({ version: 1, name, context, objectQuery, success }))],
  ]);

function jsonFile(value: () => object): () => OwnFile {
  let file: OwnFile | undefined;
  return () => {
    if (file) return file;
    const bytes = Buffer.from(stringifyJson(value()));
    return (file = { bytes, etag: `"${createHash("sha256").update(bytes).digest("base64url")}"` });
  };
}

export function sendFile({ request, answer }: GatewayExchange, { bytes, etag }: OwnFile): void {
  if (request.headers["if-none-match"] === etag) answer(304, { etag }, Buffer.alloc(0));
  else answer(200, { etag, "content-type": "application/json", "content-length": bytes.length }, bytes);
}
