import type { ReinsError } from "../base/errors.ts";
import type { HttpRequest } from "./http.ts";
import type { Paging } from "./paging.ts";
import type { Result } from "./result.ts";
import type { CallReply, Operations, TypedCallInputs } from "./typed-call.ts";

/** What a reply's `data` is until a type argument says more. */
// biome-ignore lint/suspicious/noExplicitAny: `unknown` would make every caller cast before reading a field
export type Untyped = any;

/** Query parameters. An array repeats its name, and `undefined` is left out. */
export type Query = Record<string, unknown> | URLSearchParams;

/** A reply with a status below 400. */
export interface ApiResponse<Data = Untyped> {
  /** The HTTP status. */
  status: number;
  /** Parsed JSON, a string for text, bytes for anything else, and `null` for an empty body. */
  data: Data;
  /** A plain object with lower-case names. */
  headers: Record<string, string>;
}

export interface RequestOptions {
  /** The default is `GET`. */
  method?: string;
  /** Appended to the base URL's path. An absolute URL on another origin gets no credential. */
  path: string;
  /** Added to the URL. */
  query?: Query;
  /** Added to the request. A `content-type` here chooses how `body` is written. */
  headers?: Record<string, string>;
  /** Sent as JSON, unless it is bytes, a `Blob`, `FormData` or `URLSearchParams`, or `content-type` names another format. */
  body?: unknown;
}

/** A whole list. Await it for a result that a command can return, or loop over it to take items as they arrive. */
export interface Pages<Item> extends PromiseLike<Result<Item[]>>, AsyncIterable<Item> {}

type UntypedCall = <Data = Untyped>(
  operationId: string,
  params?: Record<string, unknown>,
  body?: unknown,
) => Promise<ApiResponse<Data>>;

type TypedCall = <Id extends keyof Operations>(
  operationId: Id,
  ...inputs: TypedCallInputs<Id>
) => Promise<ApiResponse<CallReply<Id>>>;

/** What a command and a plugin can do. */
export interface Ctx {
  /** The words of the command that is running. */
  readonly command: string;
  /** Sends a GET. */
  get<Data = Untyped>(path: string, query?: Query): Promise<ApiResponse<Data>>;
  /** Sends a POST with a JSON body. */
  post<Data = Untyped>(path: string, body?: unknown): Promise<ApiResponse<Data>>;
  /** Sends a PUT with a JSON body. */
  put<Data = Untyped>(path: string, body?: unknown): Promise<ApiResponse<Data>>;
  /** Sends a PATCH with a JSON body. */
  patch<Data = Untyped>(path: string, body?: unknown): Promise<ApiResponse<Data>>;
  /** Sends a DELETE. */
  delete<Data = Untyped>(path: string): Promise<ApiResponse<Data>>;
  /** Sends any request. */
  request<Data = Untyped>(options: RequestOptions): Promise<ApiResponse<Data>>;
  /**
   * Follows a list to its end. When it is awaited, `--max-items` and `--max-pages` may stop it sooner. Links and next
   * URLs are found without help; name a cursor, page or offset parameter in `paging`.
   * @example return ctx.paginate("/parcels", { limit: 100 }, { style: "cursor", param: "after", next: "meta.after" });
   */
  paginate<Item = Untyped>(target: string | RequestOptions, query?: Query, paging?: Paging): Pages<Item>;
  /**
   * Runs an operation of the app's document, even a hidden one, by its id or `METHOD /path`. Parameters go by exact
   * name, and are validated first. `reins types` gives the id, the inputs and the reply their types.
   */
  call: [keyof Operations] extends [never] ? UntypedCall : TypedCall;
  /** Reads another command's output from stdin: an envelope's `data`, bare JSON, or NDJSON as an array. */
  pipe<Data = Untyped>(): Promise<Data>;
  /** Scratch space that hooks and the command share for one run. */
  readonly state: Record<string, Untyped>;
  /** The values of the app's context parameters that are set. */
  readonly context: Readonly<Record<string, string>>;
  /** Writes a line to stderr, without secrets: on a terminal, or with `--trace`. Otherwise it is silent. */
  readonly log: Log;
}

export interface Log extends Record<"debug" | "info" | "warn" | "error", (message: string, details?: unknown) => void> {
  (message: string, details?: unknown): void;
}

/** One attempt at a request. Credentials are already redacted. */
export interface RequestEvent {
  /** The request's method. */
  method: string;
  /** The request's URL. */
  url: string;
  /** From 1. Retries and redirects count. */
  attempt: number;
  /** Milliseconds until the reply's headers, or the failure. */
  duration: number;
  /** Absent if no reply came. */
  status?: number;
  /** The reply's headers. */
  headers?: Record<string, string>;
  /** Why no reply came. */
  error?: ReinsError;
}

export type UnauthorizedDecision = { action: "retry" | "decline" } | { action: "reject"; error: Error };

export type ErrorDecision =
  { action: "pass" } | { action: "replace"; error: Error } | { action: "recover"; result: Result };

type Awaitable<T> = T | Promise<T>;

export interface Hooks {
  /** Runs before a command. Throw to stop it. A plugin's own commands skip its own hook. */
  beforeCommand?(ctx: Ctx): Awaitable<void>;
  /** Returns the request to send. Credentials are added, and read-only mode is checked, afterwards. */
  beforeRequest?(ctx: Ctx, request: HttpRequest): Awaitable<HttpRequest>;
  /** Sees each attempt at a request once it has ended. */
  observeRequest?(ctx: Ctx, event: RequestEvent): Awaitable<void>;
  /** Answers a 401, once a request. After `retry`, `beforeRequest` runs again. */
  handleUnauthorized?(ctx: Ctx, event: RequestEvent): Awaitable<UnauthorizedDecision>;
  /** Returns the data to print. */
  transformOutput?(ctx: Ctx, data: Untyped): Awaitable<unknown>;
  /** Sees a command's failure, and passes it on, replaces it or recovers from it. */
  handleError?(ctx: Ctx, error: ReinsError): Awaitable<ErrorDecision>;
}
