import { memoizeText } from "../base/memoize.ts";

/** A body that is read as it is sent. It can be opened again for a retry or a redirect. */
export interface Upload {
  /** Absent where it is not known in advance. Such a body can be sent only once. */
  length?: number;
  open(): AsyncIterable<Uint8Array>;
  /** A file's name, and the media type that its extension implies. */
  name?: string;
  type?: string;
  /** What `--dry-run` shows in its place. */
  preview?: unknown;
}

export interface HttpRequest {
  /** In upper case. */
  method: string;
  /** Absolute, with its query. */
  url: string;
  /** A plain object with lower-case names. */
  headers: Record<string, string>;
  /** Already serialised: JSON and forms are strings. */
  body?: string | Uint8Array | Upload;
  /** Added with the credentials, after plugins have seen the request. */
  tls?: TlsOptions;
}

/** A client certificate with its key, and the authorities to trust in place of the system's. All are PEM text. */
export interface TlsOptions {
  cert?: string;
  key?: string;
  ca?: string[];
}

export interface HttpResponse {
  status: number;
  statusText?: string;
  /** A plain object with lower-case names. */
  headers: Record<string, string>;
  /** The bytes as they came. Read them to the end, or leave the loop, so that the connection is released. */
  body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  /** Closes the connection, even while a read of `body` waits for bytes. */
  cancel?(): void;
}

export interface Limits {
  /** Milliseconds to wait without progress. */
  idle: number;
  /** The time, as `Date.now()` gives it, by which the whole exchange must be over. */
  deadline?: number;
  /** Abandons the exchange, and any wait before a retry. */
  signal?: AbortSignal;
}

/** One exchange with a server: no retry, no redirect. It fails with a `NetworkError`. */
export type Transport = (request: HttpRequest, limits: Limits) => Promise<HttpResponse>;

/** A final response, decompressed, with as much of its body in memory as can be held back from stdout. */
export interface Reply extends Omit<HttpResponse, "body" | "cancel"> {
  /** Where it came from, after redirects. */
  url: string;
  head: Buffer;
  /** The remainder of a stream, or of a body over 1 MiB. */
  rest?: AsyncIterable<Uint8Array>;
  /**
   * Set where a JSON reply is a stream of values. `maybe` means that one whole value has come, and that the server has
   * then kept the reply open.
   */
  values?: "several" | "maybe";
}

export const isUpload = (body: unknown): body is Upload =>
  body instanceof Object && "open" in body && typeof body.open === "function";

export type MediaKind = "json" | "ndjson" | "events" | "form" | "multipart" | "xml" | "text" | "binary";

const MEDIA_KINDS: [MediaKind, RegExp][] = [
  ["ndjson", /^application\/(x-)?(ndjson|jsonl|json-?lines|stream\+json)$|[/+]json-seq$/],
  ["json", /^[^/]+\/(.+\+|x-)?json$|^application\/x-amz-json/],
  ["events", /^text\/event-stream$/],
  ["form", /^application\/x-www-form-urlencoded$/],
  ["multipart", /^multipart\//],
  ["xml", /[/+]xml$/],
  ["text", /^text\/|[/+-](yaml|graphql|javascript|sql|toml)$/],
];

export const JSON_PATCH = "application/json-patch+json";

/** A `Content-Type` without its parameters. */
export const bareMediaType = (contentType = ""): string => (contentType.split(";", 1)[0] ?? "").trim().toLowerCase();

const findMediaKind = memoizeText((contentType): MediaKind => {
  const essence = bareMediaType(contentType);
  return MEDIA_KINDS.find(([, pattern]) => pattern.test(essence))?.[0] ?? "binary";
});

export const mediaKind = (contentType = ""): MediaKind => findMediaKind(contentType);

/** True for the media types whose bodies are made of named fields. */
export const hasFields = (contentType: string): boolean =>
  ["json", "form", "multipart"].includes(mediaKind(contentType));

export const originOf = memoizeText((url) => new URL(url).origin);
